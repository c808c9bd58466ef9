//! Masking a message, for secrets of three sizes. It happens only when there is an error.

use std::hint::black_box;
use std::time::Instant;

use support::glue::redact;

use crate::Bench;
use crate::measure::{Cost, medians, row};

const REASON: &str = "is refused, because the request has more than 1048576 bytes (code 413)";

pub fn run(_: &Bench) {
    let [password, small, large] = [20, 80_000, 800_000].map(|length| {
        let mut random = fastrand::Rng::with_seed(1);
        String::from_iter(std::iter::repeat_with(|| random.alphanumeric()).take(length))
    });
    let costs = medians([&|| timed(&password), &|| timed(&small), &|| timed(&large)]);
    for (secret, cost) in [&password, &small, &large].into_iter().zip(&costs) {
        let what = format!("mask a secret of {} bytes in an error", secret.len());
        let time = format!("{:.2} ms", cost.seconds * 1e3);
        row(&what, time, String::new(), "", "", true);
    }
}

fn timed(secret: &str) -> Cost {
    let text = format!("value \"{secret}\" {REASON}");
    let start = Instant::now();
    black_box(redact(&text, [secret].into_iter()));
    Cost {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: 0.0,
        cpu_seconds: 0.0,
    }
}
