//! The support crate's typed methods, against serde_json reading and writing the same object.

use e2e::built::consumer;
use e2e::random::Random;
use e2e::succeed;
use serde_json::Value;

use crate::Bench;
use crate::measure::row;

const MAX_RATIO: f64 = 3.0;
const RUNS: usize = 5;

pub fn run(_: &Bench) {
    let kinds = e2e::kinds(&e2e::repository("mappings"));
    for (name, fill) in [("Role", 0.3), ("StorageBucket", 0.9)] {
        let kind = kinds.iter().find(|kind| kind.kind == name).unwrap();
        let mut object = kind.example.clone();
        object["spec"]["forProvider"] = Random::parameters(1, fill, kind);
        time(name, &object);
    }
}

fn time(kind: &str, object: &Value) {
    let run = |_| {
        let (printed, _) =
            succeed(consumer("run --release --example timing").arg(object.to_string()));
        e2e::yaml(&printed)
    };
    let runs: Vec<Value> = (0..RUNS).map(run).collect();
    let median = |index: usize| {
        let mut all: Vec<f64> = runs
            .iter()
            .map(|run| run["seconds"][index].as_f64().unwrap())
            .collect();
        all.sort_by(f64::total_cmp);
        all[RUNS / 2]
    };
    let micros = |index: usize| format!("{:.1} µs", median(index) * 1e6);
    for (index, work) in (1..).zip(["configuration", "observation", "import ID"]) {
        let ratio = median(index) / median(0);
        row(
            &format!("{work} of a {kind} of {} bytes", runs[0]["bytes"]),
            micros(index),
            format!("serde_json {}", micros(0)),
            &format!("{ratio:.1}× the time"),
            &format!("at most {MAX_RATIO}×"),
            ratio <= MAX_RATIO,
        );
    }
}
