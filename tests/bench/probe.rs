//! `probe` on whole providers: its wall time, and our CPU time against the provider's.

use std::time::{Duration, Instant};

use crate::Bench;
use crate::measure::{cost, growth, row};

/// Each provider, with the most seconds that it may take on two cores.
const PROVIDERS: [(&str, f64); 2] = [("google", 60.0), ("aws", 300.0)];
const MOST_OWN_SHARE: f64 = 0.25;
const TICKS_PER_SECOND: f64 = 100.0;

pub fn run(bench: &Bench) {
    if std::env::var_os("CODEGEN_CORPUS").is_none() {
        return eprintln!("`probe` is left out: it needs `tests/with-tools` and CODEGEN_CORPUS");
    }
    of_growth(bench);
    for (provider, most_seconds) in PROVIDERS {
        let start = Instant::now();
        let mut command = bench.codegen(&e2e::probed::line(provider, &[]));
        let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        let [own, providers] = cpu_at_exit(child.id());
        let seconds = start.elapsed().as_secs_f64();
        assert!(child.wait().unwrap().success());
        // `probe` does not replace another provider's facts.
        std::fs::remove_file(bench.work.path("facts.json")).unwrap();
        let share = own / providers;
        row(
            &format!("`probe` of all of {provider}"),
            format!("{seconds:.1} s, with {own:.1} s of CPU"),
            format!("the provider's {providers:.1} s of CPU"),
            &format!("{share:.2}× the CPU"),
            &format!("{most_seconds} s and {MOST_OWN_SHARE}×"),
            seconds <= most_seconds && share <= MOST_OWN_SHARE,
        );
    }
}

/// The provider's time and memory count too.
fn of_growth(bench: &Bench) {
    let probe = |types: &[&str]| cost(&bench.codegen(&e2e::probed::line("google", types)));
    let all = probe(&[]);
    let facts = e2e::probed::facts(&bench.work, "facts.json");
    let types = facts.as_object().unwrap().keys().map(String::as_str);
    let tenth: Vec<&str> = types.step_by(10).collect();
    std::fs::remove_file(bench.work.path("facts.json")).unwrap();
    growth("`probe` with ten times the types", probe(&tenth), all);
    std::fs::remove_file(bench.work.path("facts.json")).unwrap();
}

/// The CPU seconds of a child and of its own children. Linux keeps them apart until it is reaped.
fn cpu_at_exit(id: u32) -> [f64; 2] {
    loop {
        let stat = e2e::read(format!("/proc/{id}/stat").as_ref());
        let fields: Vec<&str> = stat.split(' ').collect();
        if fields[2] == "Z" {
            let ticks = |index: usize| fields[index].parse::<f64>().unwrap();
            return [13, 15].map(|user| (ticks(user) + ticks(user + 1)) / TICKS_PER_SECOND);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}
