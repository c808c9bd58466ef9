//! Building a freshly generated crate, as its users would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::{json_lines, read, repository, succeed};

/// A workspace that holds a generated crate, in `out`, and a program that uses it.
pub struct Built(PathBuf);

/// Held while a program is built and used, since programs of one name share a file.
pub static PROGRAM_NAMES: std::sync::Mutex<()> = std::sync::Mutex::new(());

/// Cargo, with a target folder that all these builds share, so dependencies compile once.
pub fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", repository("target/generated-crates"));
    command
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0")
        .env("RUSTDOCFLAGS", "-D warnings");
    // This repository's own setting, which a user would not have.
    command.env_remove("K8S_OPENAPI_ENABLED_VERSION");
    command
}

/// A cargo command line in `tests/consumer`, the program that depends on the checked-in crate.
pub fn consumer(line: &str) -> Command {
    let mut command = cargo(&repository("tests/consumer"));
    command.args(line.split(' '));
    command
}

impl Built {
    pub fn new(folder: &Path) -> Self {
        let facade = read(&folder.join("out/Cargo.toml"));
        let name = facade
            .lines()
            .find_map(|line| line.strip_prefix("name = "))
            .unwrap()
            .trim_matches('"');
        let manifest = format!(
            r#"[workspace]
               [package]
               name = "harness-of-{name}"
               edition = "2024"
               [dependencies]
               provider-apis = {{ package = "{name}", path = "out" }}
               k8s-openapi = {{ version = "0.29", features = ["latest"] }}"#
        );
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(
            repository("tests/consumer/examples/round_trip.rs"),
            folder.join("src/main.rs"),
        )
        .unwrap();
        fs::copy(repository("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self(folder.into())
    }

    /// No warning from rustc or clippy, and nothing for rustfmt to do.
    pub fn lint(&self) -> &Self {
        succeed(cargo(&self.0).args(["clippy", "--quiet", "--workspace", "--", "-D", "warnings"]));
        succeed(cargo(&self.0).args(["fmt", "--all", "--check", "--", "-l"]));
        self
    }

    pub fn document(&self) -> &Self {
        succeed(cargo(&self.0).args(["doc", "--quiet", "--workspace", "--no-deps"]));
        self
    }

    /// Each object after it has been read into its Rust type and written again.
    pub fn through_types(&self, objects: &[Value]) -> Vec<Value> {
        let input = self.0.join("objects.jsonl");
        fs::write(
            &input,
            String::from_iter(objects.iter().map(|object| format!("{object}\n"))),
        )
        .unwrap();
        let results = json_lines(
            &succeed(
                cargo(&self.0)
                    .args(["run", "--quiet"])
                    .stdin(fs::File::open(input).unwrap()),
            )
            .0,
        );
        assert_eq!(results.len(), objects.len());
        results
    }

    #[track_caller]
    pub fn assert_round_trips(&self, objects: &[Value]) {
        let results = self.through_types(objects);
        std::iter::zip(objects, &results).for_each(|(object, result)| assert_same(result, object));
    }
}

/// Equal, except that a null member may have been read as unset.
#[track_caller]
fn assert_same(result: &Value, object: &Value) {
    match (result, object) {
        (Value::Object(result), Value::Object(object)) => {
            for key in result
                .keys()
                .chain(object.keys().filter(|key| !object[*key].is_null()))
            {
                assert!(
                    result.contains_key(key) && object.contains_key(key),
                    "`{key}` in {result:?}\nand {object:?}"
                );
            }
            result
                .iter()
                .for_each(|(key, member)| assert_same(member, &object[key]));
        }
        (Value::Array(results), Value::Array(items)) if results.len() == items.len() => {
            std::iter::zip(results, items).for_each(|(result, item)| assert_same(result, item));
        }
        _ => assert_eq!(result, object),
    }
}
