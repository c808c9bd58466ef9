//! The repository's own rules: imports go one way, and each manifest agrees with its template.

use std::collections::{BTreeMap, BTreeSet};

use e2e::{read, repository};
use toml::{Table, Value};

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The first segment of each path that follows `prefix` in a text, inside braces too.
fn first_segments(text: &str, prefix: &str) -> Vec<String> {
    let word = |text: &str| -> String {
        let chars = text.trim_start().chars();
        chars
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect()
    };
    let mut segments = Vec::new();
    for rest in text.split(prefix).skip(1) {
        segments.push(word(rest));
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => segments.push(word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    segments
}

/// Which of the modules directly below a folder each one imports. `path` is the folder's, in Rust.
fn imports(folder: &str, path: &str) -> Imports {
    let root = repository(folder);
    let mut imports = Imports::new();
    for file in walkdir::WalkDir::new(&root).into_iter().flatten() {
        let local = file.path().strip_prefix(&root).unwrap().with_extension("");
        let Some(module) = local.iter().next().filter(|_| file.file_type().is_file()) else {
            continue;
        };
        let text = read(file.path());
        let code = text.split("#[cfg(test)]").next().unwrap().lines();
        let code: String = code
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        let depth = file.depth() - usize::from(local.ends_with("mod") && file.depth() > 1);
        let own = imports.entry(module.display().to_string()).or_default();
        own.extend(first_segments(&code, &format!("{path}::")));
        own.extend(first_segments(&code, &"super::".repeat(depth)));
    }
    imports
}

/// The modules that are left once those that import none of the rest are taken away, again and again.
fn in_or_above_a_cycle(mut imports: Imports) -> Imports {
    loop {
        let left: BTreeSet<_> = imports.keys().cloned().collect();
        imports.retain(|module, used| {
            used.retain(|other| other != module && left.contains(other));
            !used.is_empty()
        });
        if imports.len() == left.len() {
            return imports;
        }
    }
}

#[test]
fn no_module_is_in_an_import_cycle() {
    let mut top = imports("codegen/src", "crate");
    assert!(top["lower"].contains("load") && top["cli"].contains("commands"));
    assert_eq!(in_or_above_a_cycle(top.clone()), Imports::new());
    for group in ["commands", "emit", "guess", "load", "lower", "model"] {
        let inner = imports(&format!("codegen/src/{group}"), &format!("crate::{group}"));
        assert_eq!(in_or_above_a_cycle(inner), Imports::new(), "in {group}");
    }

    top.entry("load".into()).or_default().insert("lower".into());
    assert!(in_or_above_a_cycle(top).contains_key("load"));
}

/// A folder's `mod.rs` stands above its files, so one that takes a name from there closes a circle.
#[test]
fn no_file_of_these_folders_is_in_an_import_cycle() {
    for (folder, path) in [
        ("src/commands/diff", "crate::commands::diff"),
        ("src/commands/freeze", "crate::commands::freeze"),
        ("src/guess/secrets", "crate::guess::secrets"),
        ("runtime/controller/src/versions", "crate::versions"),
        (
            "runtime/support/src/glue/conversion",
            "crate::glue::conversion",
        ),
        ("runtime/support/src/glue/masking", "crate::glue::masking"),
    ] {
        let mut files = imports(&format!("codegen/{folder}"), path);
        files.remove("mod");
        for (file, used) in &files {
            let is_from_above = |name: &&String| !name.is_empty() && !files.contains_key(*name);
            assert_eq!(used.iter().find(is_from_above), None, "{folder}/{file}.rs");
        }
        assert_eq!(in_or_above_a_cycle(files), Imports::new(), "in {folder}");
    }
}

/// The dependencies of a manifest or its template. Only the place of a sibling may differ.
fn dependencies(manifest: &str) -> Table {
    let (_, section) = manifest.split_once("\n[dependencies]\n").unwrap();
    let mut table: Table = section.split("\n[").next().unwrap().parse().unwrap();
    for (_, dependency) in table.iter_mut() {
        if let Value::Table(keys) = dependency
            && keys.contains_key("path")
        {
            keys.retain(|key, _| !["path", "package", "version"].contains(&key));
        }
    }
    table
}

#[test]
fn each_run_time_crate_has_the_dependencies_of_its_template() {
    let mut compared = Vec::new();
    for entry in repository("codegen/crates").read_dir().unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        let template = repository(&format!("templates/{name}.toml.hbs"));
        if template.exists() {
            let own = dependencies(&read(&entry.path().join("Cargo.toml")));
            assert_eq!(own, dependencies(&read(&template)), "{name}");
            compared.push(name);
        }
    }
    assert!(compared.contains(&"support".into()) && compared.contains(&"derive".into()));
}
