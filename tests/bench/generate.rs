//! Generating, against kopium on the CRDs that we generated.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Instant;

use e2e::files_in;

use crate::Bench;
use crate::measure::{Cost, cost, faster, medians, row, within};

const MAX_MEGABYTES: f64 = 500.0;

/// Turns each CRD into a Rust file with docs, one process per core.
pub fn kopium(crds: &[PathBuf], out: &Path) -> Cost {
    fs::create_dir_all(out).unwrap();
    let (start, queue) = (Instant::now(), Mutex::new(crds.iter().enumerate()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some((number, crd)) = next() {
                    let mut command =
                        Command::new(std::env::var("KOPIUM").unwrap_or("kopium".into()));
                    command
                        .args(["-d", "-f"])
                        .arg(crd)
                        .stdout(fs::File::create(out.join(format!("kind{number}.rs"))).unwrap());
                    assert!(
                        command
                            .stderr(Stdio::null())
                            .status()
                            .expect("kopium is needed")
                            .success(),
                        "{command:?} failed"
                    );
                }
            });
        }
    });
    Cost {
        seconds: start.elapsed().as_secs_f64(),
        cpu_seconds: 0.0,
        megabytes: 0.0,
    }
}

/// A run into a folder that does not exist yet.
pub fn fresh(bench: &Bench, profile: &str, mappings: &str) -> Cost {
    cost(&bench.codegen_of(
        profile,
        &format!("--mappings {mappings} --out {}", bench.unused_folder()),
    ))
}

pub fn run(bench: &Bench) {
    let crds = files_in(&bench.work.path("out"), "crds");
    bench.work.write("imported/provider.yaml", "name: imported");
    for crd in &crds {
        fs::copy(
            crd,
            bench.work.path("imported").join(crd.file_name().unwrap()),
        )
        .unwrap();
    }
    let stamps = || {
        Vec::from_iter(
            walkdir::WalkDir::new(bench.work.path("out"))
                .into_iter()
                .map(|entry| entry.unwrap().metadata().unwrap().modified().unwrap()),
        )
    };
    let before = stamps();
    let [ours, peer, unchanged, check, imported, dev] = medians([
        &|| fresh(bench, "release", "MAPPINGS"),
        &|| kopium(&crds, &bench.work.path(&bench.unused_folder())),
        &|| cost(&bench.codegen("--mappings MAPPINGS --out out")),
        &|| cost(&bench.codegen("--mappings MAPPINGS --out out --check")),
        &|| fresh(bench, "release", "imported"),
        &|| fresh(bench, "debug", "MAPPINGS"),
    ]);
    assert!(
        stamps() == before,
        "a run with nothing to change touched a file"
    );
    faster("generate into an empty folder", ours, peer, 5.0);
    row(
        "its peak memory",
        format!("{:.0} MB", ours.megabytes),
        "",
        "",
        &format!("under {MAX_MEGABYTES} MB"),
        ours.megabytes < MAX_MEGABYTES,
    );
    within(
        "generate with nothing changed",
        unchanged,
        ("the first run", ours),
        1.0,
    );
    within("`--check`", check, ("the first run", ours), 1.0);
    faster("the generated CRDs as input", imported, peer, 3.5);
    within("the dev profile", dev, ("release", ours), 4.0);
}
