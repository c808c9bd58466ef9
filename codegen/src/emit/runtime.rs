//! The run-time sources, which every output gets a copy of so that it builds anywhere.

use include_dir::{Dir, DirEntry, include_dir};

use crate::tree;

/// A crate's `src` folder, and where the crate goes in the output.
pub struct Sources {
    folder: Dir<'static>,
    destination: &'static str,
}

pub static SUPPORT: Sources = Sources {
    folder: include_dir!("$CARGO_MANIFEST_DIR/runtime/support/src"),
    destination: tree::SUPPORT,
};

pub static DERIVE: Sources = Sources {
    folder: include_dir!("$CARGO_MANIFEST_DIR/runtime/derive/src"),
    destination: tree::DERIVE,
};

pub static CONTROLLER: Sources = Sources {
    folder: include_dir!("$CARGO_MANIFEST_DIR/runtime/controller/src"),
    destination: tree::CONTROLLER,
};

pub static TFPLUGIN: Sources = Sources {
    folder: include_dir!("$CARGO_MANIFEST_DIR/runtime/tfplugin/src"),
    destination: tree::TFPLUGIN,
};

/// Eight hex digits that change with the run-time code, also between releases.
pub fn digest() -> String {
    let crates = [&SUPPORT, &DERIVE, &CONTROLLER, &TFPLUGIN].into_iter();
    let mut files: Vec<_> = crates.flat_map(Sources::files).collect();
    files.sort_unstable();
    let mut sum = flate2::Crc::new();
    for (path, text) in files {
        // A checkout with CRLF endings gives the same.
        let pieces = std::iter::once(path.as_str()).chain(text.split('\r'));
        pieces.for_each(|piece| sum.update(piece.as_bytes()));
    }
    format!("{:08x}", sum.sum())
}

impl Sources {
    /// The output path and the text of each Rust file. Tests stay behind.
    pub fn files(&'static self) -> Vec<(String, &'static str)> {
        let shipped = without_tests(self.rust_files()).into_iter();
        shipped
            .map(|(path, text)| (format!("{}/src/{path}", self.destination), text))
            .collect()
    }

    /// Each Rust file, by its path from `src`.
    fn rust_files(&'static self) -> Vec<(String, &'static str)> {
        let mut files = Vec::new();
        let mut pending: Vec<_> = self.folder.entries().iter().collect();
        while let Some(entry) = pending.pop() {
            pending.extend(entry.children());
            let path = entry.path().to_string_lossy().replace('\\', "/");
            if let DirEntry::File(file) = entry
                && let Some(text) = file.contents_utf8()
                && path.ends_with(".rs")
            {
                files.push((path, text));
            }
        }
        files
    }
}

/// Cuts off the tests, which stand last in each file, and leaves out the modules that they declare.
fn without_tests(mut files: Vec<(String, &str)>) -> Vec<(String, &str)> {
    let mut test_modules = Vec::new();
    for (path, text) in &mut files {
        if let Some((code, tests)) = text.split_once("\n#[cfg(test)]") {
            let folder = folder_of_submodules(path);
            test_modules.extend(declared_modules(tests).map(|name| format!("{folder}{name}")));
            *text = code;
        }
    }
    files.retain(|(path, _)| {
        let mut rests = test_modules.iter().filter_map(|own| path.strip_prefix(own));
        !rests.any(|rest| rest == ".rs" || rest.starts_with('/'))
    });
    files
}

/// Where a file's `mod x;` looks. It is empty, or ends in `/`.
fn folder_of_submodules(path: &str) -> String {
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    match file.trim_end_matches(".rs") {
        "lib" | "mod" => folder.into(),
        module => format!("{folder}{module}/"),
    }
}

/// The name in each `mod x;` at the top level.
fn declared_modules(code: &str) -> impl Iterator<Item = &str> {
    let top_level = code.lines().filter(|line| !line.starts_with([' ', '/']));
    top_level.filter_map(|line| line.split_once("mod ")?.1.trim_end().strip_suffix(';'))
}

#[cfg(test)]
mod tests {
    use quote::ToTokens;

    use super::*;

    #[test]
    fn modules_that_only_tests_declare_stay_behind() {
        let files = [
            ("lib.rs", "mod life;\n\n#[cfg(test)]\nmod simulation;\n"),
            ("simulation/mod.rs", "mod world;\n"),
            ("simulation/world.rs", ""),
            ("simulations.rs", ""),
            ("life/mod.rs", "\n#[cfg(test)]\npub(crate) mod check;\n"),
            ("life/check/mod.rs", ""),
            ("life/step.rs", "\n#[cfg(test)]\r\nmod cases;\r\n"),
            ("life/step/cases.rs", ""),
            ("check.rs", "fn f() {}\n\n#[cfg(test)]\nmod tests {}\n"),
        ];
        let shipped = without_tests(files.map(|(path, text)| (path.into(), text)).into());
        let expected = [
            ("lib.rs", "mod life;\n"),
            ("simulations.rs", ""),
            ("life/mod.rs", ""),
            ("life/step.rs", ""),
            ("check.rs", "fn f() {}\n"),
        ];
        assert_eq!(shipped, expected.map(|(path, text)| (path.into(), text)));
    }

    #[test]
    fn nothing_but_tests_is_cut_off() {
        for sources in [&SUPPORT, &DERIVE, &CONTROLLER, &TFPLUGIN] {
            let whole: std::collections::HashMap<_, _> = sources.rust_files().into_iter().collect();
            for (path, code) in without_tests(sources.rust_files()) {
                for item in syn::parse_file(&whole[&path][code.len()..]).unwrap().items {
                    let item = item.to_token_stream().to_string();
                    assert!(item.starts_with("# [cfg (test)]"), "{path}: {item}");
                }
            }
        }
    }
}
