//! Checks on real providers and real CRDs, which this repository does not hold.
//!
//! Run them with `tests/corpus/run FOLDER`. Those in [`whole`] take most of an hour.

mod config_connector;
mod crds;
mod drafts;
mod package;
mod probe;
mod upjet;
mod validate;
mod versions;
mod whole;

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use e2e::{Project, json_lines, read, succeed};
use serde_json::Value;

fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("CODEGEN_CORPUS").expect("run this through tests/corpus/run"))
        .join(path)
}

fn corpus(path: &str) -> PathBuf {
    shared("corpus").join(path)
}

fn manifests(path: &str) -> Vec<Value> {
    json_lines(&read(&corpus(path)))
}

/// A project whose `out` is generated from a corpus's mappings.
fn generated(name: &str) -> Project {
    let project = Project::empty();
    project
        .run(&format!(
            "--mappings {} --out @out",
            corpus(name).join("mappings").display()
        ))
        .ok();
    project
}

/// A project drafted from a schema file, and generated.
fn drafted(schema: &str) -> Project {
    let project = Project::empty();
    let name = schema
        .trim_start_matches("schemas/")
        .split('-')
        .next()
        .unwrap();
    project
        .run(&format!(
            "init --schema {} --name {name} --mappings @mappings",
            corpus(schema).display()
        ))
        .ok();
    project.generated()
}

/// Installs a project's CRDs with the outside check, which then tries manifests against them.
fn install_check(project: &Project, accept: &[Value], refuse: &[Value]) {
    let mut command = Command::new(shared("tools/with-apiserver"));
    command
        .arg(shared("tools/install_check.py"))
        .arg(project.path("out"));
    for (flag, manifests) in [("accept", accept), ("refuse", refuse)] {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        manifests
            .iter()
            .for_each(|manifest| writeln!(encoder, "{manifest}").unwrap());
        project.write(flag, encoder.finish().unwrap());
        command.arg(format!("--{flag}")).arg(project.path(flag));
    }
    print!("{}", succeed(&mut command).0);
}

fn examples(project: &Project) -> Vec<Value> {
    e2e::files_in(&project.path("out"), "examples")
        .iter()
        .map(|path| e2e::yaml(&read(path)))
        .collect()
}
