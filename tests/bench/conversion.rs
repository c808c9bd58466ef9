//! Conversion, against serde_json reading and writing the same objects.

use std::hint::black_box;
use std::time::Instant;

use e2e::random::Random;
use e2e::upgrade;
use serde_json::Value;

use crate::Bench;
use crate::measure::{Cost, medians, row};

const OBJECTS: u64 = 1000;
const MAX_RATIO: f64 = 3.0;

/// Nearly every field of this kind differs between its versions, and most objects need the
/// annotation. Real kinds differ in a few.
pub fn run(_: &Bench) {
    let kind = e2e::kinds(&upgrade::frozen().path("mappings")).remove(0);
    let descriptor = kind.descriptor.as_ref().unwrap();
    for (from, to) in [(1, 0), (0, 1)].map(|(from, to)| (&kind.versions[from], &kind.versions[to]))
    {
        let texts: Vec<String> = (0..OBJECTS)
            .map(|seed| Random::new(seed).manifest(&kind, from).to_string())
            .collect();
        let timed = |change: &dyn Fn(&mut Value)| {
            let start = Instant::now();
            for text in &texts {
                let mut object = serde_json::from_str(text).unwrap();
                change(&mut object);
                black_box(serde_json::to_string(&object).unwrap());
            }
            Cost {
                seconds: start.elapsed().as_secs_f64(),
                megabytes: 0.0,
                cpu_seconds: 0.0,
            }
        };
        let convert = |object: &mut Value| descriptor.convert(object, &to.name).unwrap();
        let [ours, plain] = medians([&|| timed(&convert), &|| timed(&|_| {})]);
        let ratio = ours.seconds / plain.seconds;
        row(
            &format!("read, convert to {} and write {OBJECTS} objects", to.name),
            format!("{:.1} ms", ours.seconds * 1e3),
            format!("serde_json {:.1} ms", plain.seconds * 1e3),
            &format!("{ratio:.1}× the time"),
            &format!("at most {MAX_RATIO}×"),
            ratio <= MAX_RATIO,
        );
    }
}
