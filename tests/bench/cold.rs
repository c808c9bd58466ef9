//! The README's two commands from a clean checkout, against the last release. Each runs once.

use std::process::Command;

use e2e::{repository, succeed};

use crate::Bench;
use crate::measure::{Cost, cost, within};

const LAST_RELEASE: &str = "98dcebd";

pub fn run(bench: &Bench) {
    for (line, target) in [("run -p codegen", 1.1), ("test --workspace", 1.3)] {
        let [now, last] = ["HEAD", LAST_RELEASE].map(|commit| from_clean(bench, commit, line));
        let work = format!("`cargo {line}` from a clean checkout");
        within(&work, now, (LAST_RELEASE, last), target);
    }
}

/// The crates are downloaded before the clock starts.
fn from_clean(bench: &Bench, commit: &str, line: &str) -> Cost {
    let checkout = bench.work.path(&bench.unused_folder());
    let command = |program: &str, line: &str| {
        let mut command = Command::new(program);
        command.args(line.split(' ')).current_dir(&checkout);
        command
    };
    succeed(
        Command::new("git")
            .arg("clone")
            .arg(repository(""))
            .arg(&checkout),
    );
    succeed(&mut command("git", &format!("checkout {commit}")));
    succeed(&mut command(env!("CARGO"), "fetch"));
    let cost = cost(&command(env!("CARGO"), line));
    std::fs::remove_dir_all(&checkout).unwrap();
    cost
}
