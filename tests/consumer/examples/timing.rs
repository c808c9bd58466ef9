//! Times the typed methods on one object, given as JSON, for the benchmark. It prints the seconds
//! that serde_json, `configuration`, `observe` and `import_id` take.

use std::hint::black_box;
use std::time::Instant;

use provider_apis::support::{Inputs, Json, Managed, State, Visitor};

const CALLS: u32 = 5_000;

fn timed<T>(mut call: impl FnMut() -> T) -> f64 {
    let start = Instant::now();
    for _ in 0..CALLS {
        black_box(call());
    }
    start.elapsed().as_secs_f64() / f64::from(CALLS)
}

struct Timer(Json);

impl Visitor for Timer {
    fn managed<K: Managed>(&mut self) {
        if self.0["kind"] != K::info().kind {
            return;
        }
        let mut object: K = serde_json::from_value(self.0.clone()).unwrap();
        let inputs = Inputs::default();
        let configuration = object.configuration(&inputs).unwrap();
        let state = State::from_values(configuration.expose().as_object().unwrap().clone());
        object.observe(&state).unwrap();
        let text = serde_json::to_string(&object).unwrap();
        let seconds = [
            timed(|| serde_json::from_str::<Json>(&text).unwrap().to_string()),
            timed(|| object.configuration(&inputs).unwrap()),
            timed(|| object.observe(&state).unwrap()),
            timed(|| object.import_id(&inputs).unwrap()),
        ];
        println!(
            "{}",
            serde_json::json!({ "bytes": text.len(), "seconds": seconds })
        );
    }
}

fn main() {
    let object = std::env::args().nth(1).expect("give an object as JSON");
    provider_apis::visit(&mut Timer(serde_json::from_str(&object).unwrap()));
}
