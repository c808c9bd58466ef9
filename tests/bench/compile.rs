//! Compiling one service, against kopium's output for the same CRDs.

use std::path::Path;
use std::process::Command;

use e2e::{files_in, read, repository, succeed};

use crate::Bench;
use crate::generate::kopium;
use crate::measure::{cost, medians, row};

const PEER_MANIFEST: &str = r#"[workspace]
[package]
name = "peer"
edition = "2024"
[dependencies]
k8s-openapi = { version = "0.29", features = ["latest"] }
kube = { version = "5.3", default-features = false, features = ["derive"] }
serde = { version = "1", features = ["derive"] }
serde_json = "1"
"#;

/// Cargo with its default settings, and a target folder that keeps the dependencies between runs.
fn cargo(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command
        .args(line.split(' '))
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", repository("target/bench"));
    command
}

pub fn run(bench: &Bench) {
    let (out, peer) = (bench.work.path("out"), bench.work.path("peer"));
    let services = out
        .join("services")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let largest = services
        .max_by_key(|service| files_in(service, "crds").len())
        .unwrap();
    let service =
        std::env::var("SERVICE").unwrap_or(largest.file_name().unwrap().display().to_string());
    let crds = files_in(&out.join("services").join(&service), "crds");
    kopium(&crds, &peer.join("src"));
    bench.work.write("peer/Cargo.toml", PEER_MANIFEST);
    bench.work.write(
        "peer/src/lib.rs",
        String::from_iter((0..crds.len()).map(|number| format!("pub mod kind{number};\n"))),
    );

    for verb in ["check", "build"] {
        let jobs = [
            (
                &out,
                format!("{verb} --no-default-features --features {service}"),
                service.as_str(),
            ),
            (&peer, verb.into(), "peer"),
        ];
        let [ours, theirs] = jobs.each_ref().map(|(folder, line, package)| {
            succeed(&mut cargo(folder, line));
            move || {
                succeed(&mut cargo(folder, &format!("clean --package {package}")));
                cost(&cargo(folder, line))
            }
        });
        let [ours, theirs] = medians([&ours, &theirs]);
        let (time, memory) = (
            theirs.seconds / ours.seconds,
            theirs.megabytes / ours.megabytes,
        );
        let (work, ratio) = (
            format!("`cargo {verb}` of {service}, {} kinds", crds.len()),
            format!("{time:.1}× faster, 1/{memory:.1} of the memory"),
        );
        row(
            &work,
            ours,
            format!("kopium {theirs}"),
            &ratio,
            "10× faster, 1/3 of the memory",
            time >= 10.0 && memory >= 3.0,
        );
    }
    rebuild(bench, &service);
}

/// Changes one kind's files, with a second service built beside it, and lets `generate` put them back.
fn rebuild(bench: &Bench, service: &str) {
    let out = bench.work.path("out");
    let names = out
        .join("services")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().display().to_string());
    let line = format!(
        "build --no-default-features --features {service},{}",
        names
            .filter(|name| name != service)
            .min()
            .unwrap_or_default()
    );
    let crd = &files_in(&out.join("services").join(service), "crds")[0];
    std::fs::write(crd, read(crd) + "# changed\n").unwrap();
    succeed(&mut cargo(&out, &line));
    succeed(&mut bench.codegen("--mappings MAPPINGS --out out"));
    let log = succeed(&mut cargo(&out, &line)).1;
    let compiled = Vec::from_iter(
        log.lines()
            .filter_map(|line| line.trim().strip_prefix("Compiling ")?.split(' ').next()),
    );
    row(
        "rebuild after a change to one kind",
        compiled.join(", "),
        "",
        "",
        "its service and the facade",
        compiled.len() == 2,
    );
}
