//! `codegen takeover` on checkouts of published providers, which are not in this repository.

#[allow(dead_code, reason = "the provider's own tests use the rest")]
#[path = "../provider/cloud.rs"]
mod cloud;
mod published;
mod swaps;

use std::path::{Path, PathBuf};

use e2e::{codegen, read};
use serde_json::Value;

fn below(variable: &str, path: &str) -> PathBuf {
    PathBuf::from(std::env::var(variable).expect("run this through tests/takeover/run")).join(path)
}

fn checkout(name: &str) -> PathBuf {
    below("CODEGEN_CHECKOUTS", name)
}

fn corpus(path: &str) -> PathBuf {
    below("CODEGEN_CORPUS", "corpus").join(path)
}

/// What a second reading found in a checkout, by the name of each CRD.
fn expected(name: &str) -> serde_json::Map<String, Value> {
    serde_json::from_str(&read(&corpus(&format!("takeover/expected/{name}.json.gz")))).unwrap()
}

/// The report, as JSON. `origin` are the arguments that say where the schema is.
fn take_over(name: &str, mappings: &Path, origin: &[&str]) -> Value {
    let (checkout, mappings) = (
        checkout(name).display().to_string(),
        mappings.display().to_string(),
    );
    let run = codegen(
        &[
            &[
                "takeover",
                &checkout,
                "--mappings",
                &mappings,
                "--format",
                "json",
            ],
            origin,
        ]
        .concat(),
    );
    serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err))
}
