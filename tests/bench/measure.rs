//! Medians of wall time and peak memory, and the rows that show them.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// User and system time, which other work on the machine hardly changes.
    pub cpu_seconds: f64,
    /// Of the largest process.
    pub megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} s, {:.0} MB", self.seconds, self.megabytes)
    }
}

/// The first argument of the helper process that [`cost_ending_in`] starts.
pub const HELPER: &str = "--measure";

/// A child's peak memory starts at its parent's, so a fresh, small process runs the command.
pub fn cost_ending_in(statuses: &[i32], command: &Command) -> Cost {
    let mut helper = Command::new(std::env::current_exe().unwrap());
    helper
        .arg(HELPER)
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(command.get_current_dir().unwrap());
    helper.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    let (status, seconds, cpu_seconds, megabytes) =
        serde_json::from_str(&e2e::succeed(&mut helper).0).unwrap();
    assert!(statuses.contains(&status), "{command:?} failed");
    Cost {
        seconds,
        cpu_seconds,
        megabytes,
    }
}

pub fn cost(command: &Command) -> Cost {
    cost_ending_in(&[0], command)
}

pub fn run_as_helper(mut args: impl Iterator<Item = String>) {
    let (mut command, start) = (Command::new(args.next().unwrap()), Instant::now());
    let usage = command
        .args(args)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
        .wait4()
        .unwrap();
    println!(
        "[{}, {}, {}, {}]",
        usage.status.code().unwrap_or(-1),
        start.elapsed().as_secs_f64(),
        (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        usage.rusage.maxrss as f64 / 1e6
    );
}

/// The medians of several jobs. They take turns, so that a busy moment hits all alike.
pub fn medians<const N: usize>(jobs: [&dyn Fn() -> Cost; N]) -> [Cost; N] {
    let runs = std::env::var("RUNS").map_or(5, |runs| runs.parse().unwrap());
    let rounds = Vec::from_iter((0..runs).map(|_| jobs.map(|job| job())));
    std::array::from_fn(|job| {
        let median = |part: fn(&Cost) -> f64| {
            let mut values = Vec::from_iter(rounds.iter().map(|round| part(&round[job])));
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        Cost {
            seconds: median(|cost| cost.seconds),
            cpu_seconds: median(|cost| cost.cpu_seconds),
            megabytes: median(|cost| cost.megabytes),
        }
    })
}

pub fn row(
    work: &str,
    ours: impl fmt::Display,
    against: impl fmt::Display,
    ratio: &str,
    target: &str,
    is_met: bool,
) {
    println!(
        "| {work} | {ours} | {against} | {ratio} | {target}: {} |",
        if is_met { "met" } else { "**missed**" }
    );
}

pub fn faster(work: &str, ours: Cost, peer: Cost, target: f64) {
    let ratio = peer.seconds / ours.seconds;
    row(
        work,
        ours,
        format!("kopium {:.3} s", peer.seconds),
        &format!("{ratio:.1}× faster"),
        &format!("{target}× faster"),
        ratio >= target,
    );
}

pub fn within(work: &str, ours: Cost, (name, base): (&str, Cost), target: f64) {
    let ratio = ours.seconds / base.seconds;
    row(
        work,
        ours,
        format!("{name} {:.3} s", base.seconds),
        &format!("{ratio:.2}× the time"),
        &format!("at most {target}×"),
        ratio <= target,
    );
}

/// What ten times the input may cost.
const MAX_GROWTH: f64 = 12.0;

/// In CPU time, since a small input cannot keep two cores busy.
pub fn growth(work: &str, small: Cost, large: Cost) {
    let time = large.cpu_seconds / small.cpu_seconds;
    let memory = large.megabytes / small.megabytes;
    let shown = |it: Cost| format!("{:.3} s of CPU, {:.0} MB", it.cpu_seconds, it.megabytes);
    row(
        work,
        shown(large),
        shown(small),
        &format!("{time:.1}× the time, {memory:.1}× the memory"),
        &format!("at most {MAX_GROWTH}×"),
        time.max(memory) <= MAX_GROWTH,
    );
}
