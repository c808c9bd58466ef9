//! What the suites and the benchmark share.

pub mod admission;
pub mod api_server;
pub mod built;
pub mod checkout;
pub mod kinds;
pub mod mutations;
pub mod ports;
pub mod probed;
pub mod project;
pub mod random;
pub mod reaper;
pub mod releases;
pub mod round_trip;
pub mod running;
pub mod shorthand;
pub mod soundness;
pub mod tofu;
pub mod upgrade;
pub mod upjet;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub use kinds::{GeneratedKind, kinds};
pub use project::{Project, Run, codegen};

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap()
        .join(path)
}

pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The files below a folder whose parent folder has this name, sorted.
pub fn files_in(root: &Path, folder: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.is_file() && path.parent().unwrap().ends_with(folder))
        .collect()
}

/// The text of a file, unpacked if its name ends in `.gz`.
pub fn read(path: &Path) -> String {
    let text = std::fs::File::open(path).and_then(|file| {
        if path.extension().is_some_and(|extension| extension == "gz") {
            std::io::read_to_string(flate2::read::MultiGzDecoder::new(file))
        } else {
            std::io::read_to_string(file)
        }
    });
    text.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Runs a program that must succeed, and gives its standard output and error.
pub fn succeed(command: &mut std::process::Command) -> (String, String) {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} failed:\n{out}\n{err}");
    (out, err)
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// A program of this workspace, such as `codegen`, freshly built.
pub fn program(name: &str) -> PathBuf {
    static BUILD: std::sync::Once = std::sync::Once::new();
    BUILD.call_once(|| {
        let mut cargo = std::process::Command::new(env!("CARGO"));
        // Some build scripts watch the variables that cargo set for this test, and would run again.
        for (name, _) in std::env::vars().filter(|(name, _)| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            cargo.env_remove(name);
        }
        // Naming a test turns on the features that `cargo test` had, so nothing is built a second time.
        let line = "build --workspace --bins --test process";
        succeed(cargo.args(line.split(' ')).current_dir(repository("")));
    });
    std::env::current_exe()
        .unwrap()
        .ancestors()
        .nth(2)
        .unwrap()
        .join(name)
}
