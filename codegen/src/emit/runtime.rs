//! The run-time sources, which every output gets a copy of so that it builds anywhere.

use include_dir::{Dir, DirEntry, include_dir};

/// A crate's `src` folder, and where that goes in the output.
pub struct Sources {
    folder: Dir<'static>,
    destination: &'static str,
}

pub static SUPPORT: Sources = Sources {
    folder: include_dir!("$CARGO_MANIFEST_DIR/runtime/support/src"),
    destination: "support/src",
};

pub static DERIVE: Sources = Sources {
    folder: include_dir!("$CARGO_MANIFEST_DIR/runtime/derive/src"),
    destination: "support/derive/src",
};

pub static CONTROLLER: Sources = Sources {
    folder: include_dir!("$CARGO_MANIFEST_DIR/runtime/controller/src"),
    destination: "runtime/controller/src",
};

pub static TFPLUGIN: Sources = Sources {
    folder: include_dir!("$CARGO_MANIFEST_DIR/runtime/tfplugin/src"),
    destination: "runtime/tfplugin/src",
};

impl Sources {
    /// The output path and the text of each Rust file. Unit tests stay behind.
    pub fn files(&'static self) -> Vec<(String, &'static str)> {
        let mut files = Vec::new();
        let mut pending: Vec<_> = self.folder.entries().iter().collect();
        while let Some(entry) = pending.pop() {
            pending.extend(entry.children());
            let path = entry.path().to_string_lossy().replace('\\', "/");
            if let DirEntry::File(file) = entry
                && let Some(text) = file.contents_utf8()
                && path.ends_with(".rs")
            {
                files.push((format!("{}/{path}", self.destination), without_tests(text)));
            }
        }
        files
    }
}

/// The text before the test module, which stands last in its file.
fn without_tests(text: &str) -> &str {
    text.split_once("\n#[cfg(test)]")
        .map_or(text, |(code, _)| code)
}
