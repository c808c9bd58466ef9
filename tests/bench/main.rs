//! The benchmark: us and kopium in one run, on any provider folder. See docs/performance.md.
//!
//! ```sh
//! cargo run --release -p e2e --example bench -- MAPPINGS [SECTION]...
//! ```
//!
//! The sections are `generate`, `commands`, `scale`, `growth`, `probe`, `support`, `conversion`, `masking`, `compile` and `cold`; the
//! default is all. `KOPIUM` names the peer's binary, `SERVICE` the crate to compile (default: the largest),
//! and `RUNS` how many runs a median is taken over.

mod cold;
mod commands;
mod compile;
mod conversion;
mod generate;
mod growth;
mod masking;
mod measure;
mod probe;
mod scale;
mod support;

use std::path::PathBuf;
use std::process::Command;

use e2e::{Project, repository, succeed};

/// What every section works on.
pub struct Bench {
    pub mappings: PathBuf,
    /// Holds `out`, generated from the mappings.
    pub work: Project,
}

impl Bench {
    /// The release binary, in the work folder.
    pub fn codegen(&self, line: &str) -> Command {
        self.codegen_of("release", line)
    }

    /// `MAPPINGS` in the line stands for the folder under test.
    pub fn codegen_of(&self, profile: &str, line: &str) -> Command {
        let mut command = Command::new(repository("target").join(profile).join("codegen"));
        command.args(line.split(' ').map(|arg| {
            if arg == "MAPPINGS" {
                self.mappings.as_os_str()
            } else {
                arg.as_ref()
            }
        }));
        command.current_dir(self.work.path(""));
        command
    }

    /// Nothing is deleted between runs, since the file system would still be busy with that.
    pub fn unused_folder(&self) -> String {
        (0..)
            .map(|number| format!("run{number}"))
            .find(|name| !self.work.path(name).exists())
            .unwrap()
    }
}

type Section = (&'static str, fn(&Bench));

const SECTIONS: [Section; 10] = [
    ("generate", generate::run),
    ("commands", commands::run),
    ("scale", scale::run),
    ("probe", probe::run),
    ("growth", growth::run),
    ("support", support::run),
    ("conversion", conversion::run),
    ("masking", masking::run),
    ("compile", compile::run),
    ("cold", cold::run),
];

fn main() {
    let mut args = std::env::args().skip(1).peekable();
    if args.next_if_eq(measure::HELPER).is_some() {
        return measure::run_as_helper(args);
    }
    let mappings = std::fs::canonicalize(args.next().expect("name a provider folder"))
        .expect("no such folder");
    let chosen = Vec::from_iter(args);
    assert!(
        chosen
            .iter()
            .all(|name| SECTIONS.iter().any(|(known, _)| known == name)),
        "unknown section in {chosen:?}"
    );
    for profile in ["release", "dev"] {
        succeed(
            Command::new(env!("CARGO"))
                .args(["build", "--package", "codegen", "--profile", profile])
                .current_dir(repository("")),
        );
    }
    let bench = Bench {
        mappings,
        work: Project::empty(),
    };
    print!(
        "{}",
        succeed(&mut bench.codegen("--mappings MAPPINGS --out out"))
            .1
            .lines()
            .last()
            .unwrap_or_default()
    );
    println!("\n\n| Work | Ours | Against | Ratio | Target |\n|---|---|---|---|---|");
    for (_, section) in SECTIONS
        .iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|own| own == name))
    {
        section(&bench);
    }
}
