//! The support crate's typed methods, against serde_json reading and writing the same object.

use std::hint::black_box;
use std::time::Instant;

use e2e::random::Random;
use provider_apis::aws::iam::v1alpha1::Role;
use provider_apis::gcp::storage::v1beta1::StorageBucket;
use provider_apis::support::{Inputs, Json, Managed, State};

use crate::Bench;
use crate::measure::{Cost, medians, row};

const CALLS: u32 = 5_000;
const MAX_RATIO: f64 = 3.0;

pub fn run(_: &Bench) {
    let api = e2e::api(&e2e::repository("mappings"));
    of::<Role>(&api, 0.3);
    of::<StorageBucket>(&api, 0.9);
}

fn timed<T>(call: impl Fn() -> T) -> Cost {
    let start = Instant::now();
    (0..CALLS).for_each(|_| drop(black_box(call())));
    Cost {
        seconds: start.elapsed().as_secs_f64() / f64::from(CALLS),
        megabytes: 0.0,
    }
}

/// An object as a controller meets it: `fill` of its inputs are set, and it has been observed.
fn of<K: Managed>(api: &codegen::model::Api, fill: f64) {
    let kind = api
        .kinds()
        .find(|kind| kind.names.kind == K::info().kind)
        .unwrap();
    let mut json = kind.example.clone();
    json["spec"]["forProvider"] = Random::parameters(1, fill, kind);
    let (mut object, inputs) = (
        serde_json::from_value::<K>(json).unwrap(),
        Inputs::default(),
    );
    let state = State::from_values(
        object
            .configuration(&inputs)
            .unwrap()
            .expose()
            .as_object()
            .unwrap()
            .clone(),
    );
    object.observe(&state).unwrap();
    let text = serde_json::to_string(&object).unwrap();
    let observed = std::cell::RefCell::new(object.clone());

    let [base, ours @ ..] = medians([
        &|| timed(|| serde_json::to_string(&serde_json::from_str::<Json>(&text).unwrap()).unwrap()),
        &|| timed(|| object.configuration(&inputs).unwrap()),
        &|| timed(|| observed.borrow_mut().observe(&state).unwrap()),
        &|| timed(|| object.import_id(&inputs).unwrap()),
    ]);
    let micros = |cost: Cost| format!("{:.1} µs", cost.seconds * 1e6);
    for (work, ours) in std::iter::zip(["configuration", "observation", "import ID"], ours) {
        let (work, ratio) = (
            format!("{work} of a {} of {} bytes", K::info().kind, text.len()),
            ours.seconds / base.seconds,
        );
        row(
            &work,
            micros(ours),
            format!("serde_json {}", micros(base)),
            &format!("{ratio:.1}× the time"),
            &format!("at most {MAX_RATIO}×"),
            ratio <= MAX_RATIO,
        );
    }
}
