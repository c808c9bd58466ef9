//! Conversion, against serde_json reading and writing the same objects.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use e2e::random::Random;
use e2e::upgrade;
use serde_json::Value;
use support::glue::Descriptor;

use crate::Bench;
use crate::measure::{Cost, medians, row};

const OBJECTS: u64 = 1000;
const MAX_RATIO: f64 = 3.0;

pub fn run(bench: &Bench) {
    // Nearly every field of this kind differs between its versions, and most objects need the annotation.
    measure("of a hard kind", &upgrade::frozen().path("mappings"));
    measure("of the frozen kinds", &bench.mappings);
}

/// A random object as JSON, with its kind's descriptor and the version that it goes to.
type Job<'a> = (String, &'a Descriptor, &'a str);

fn measure(what: &str, mappings: &Path) {
    let mut kinds = e2e::kinds(mappings);
    kinds.retain(|kind| {
        kind.descriptor
            .as_ref()
            .is_some_and(Descriptor::needs_webhook)
    });
    if kinds.is_empty() {
        return;
    }
    for (direction, from, to) in [("up", 1, 0), ("down", 0, 1)] {
        let jobs = std::iter::zip(0..OBJECTS, kinds.iter().cycle()).map(|(seed, kind)| {
            let text = Random::new(seed)
                .manifest(kind, &kind.versions[from])
                .to_string();
            (
                text,
                kind.descriptor.as_ref().unwrap(),
                kind.versions[to].name.as_str(),
            )
        });
        let jobs: Vec<Job> = jobs.collect();
        let convert =
            |object: &mut Value, (_, descriptor, to): &Job| descriptor.convert(object, to).unwrap();
        let [whole, plain] = medians([&|| timed(&jobs, convert), &|| timed(&jobs, |_, _| {})]);
        let [whole, plain] = [whole, plain].map(|cost| cost.seconds * 1e3);
        let ratio = (whole - plain) / plain;
        row(
            &format!("convert {OBJECTS} objects {what} {direction}"),
            format!(
                "{:.1} ms, and {whole:.1} with reading and writing",
                whole - plain
            ),
            format!("serde_json {plain:.1} ms"),
            &format!("{ratio:.1}× the time"),
            &format!("at most {MAX_RATIO}×"),
            ratio <= MAX_RATIO,
        );
    }
}

fn timed(jobs: &[Job], change: impl Fn(&mut Value, &Job)) -> Cost {
    let start = Instant::now();
    for job in jobs {
        let mut object = serde_json::from_str(&job.0).unwrap();
        change(&mut object, job);
        black_box(serde_json::to_string(&object).unwrap());
    }
    Cost {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: 0.0,
        cpu_seconds: 0.0,
    }
}
