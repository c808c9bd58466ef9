//! The whole reconciler against a cluster and a service in memory, on a clock that skips ahead.
//!
//! A seed gives one story: people edit, delete, approve and restore, while requests fail and the
//! provider crashes. Then the faults cease, and everything has to come right.
//!
//! `SEEDS=100000` runs more stories, and `SEED=7` replays one that fails, and prints what happened.

mod cluster;
mod kinds;
mod people;
mod provider;
mod service;
mod story;
mod world;

use std::sync::Mutex;

use crate::lock;

fn setting(name: &str) -> Option<u64> {
    Some(std::env::var(name).ok()?.parse().unwrap())
}

#[test]
fn no_story_duplicates_harms_loses_or_leaks_anything() {
    if let Some(seed) = setting("SEED") {
        let story = story::run(seed);
        return assert!(story.broken.is_empty(), "{}", story.told.join("\n"));
    }
    let seeds = setting("SEEDS").unwrap_or(300);
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let failures = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for first in 0..threads as u64 {
            let failures = &failures;
            scope.spawn(move || {
                for seed in (first..seeds).step_by(threads) {
                    let broken = story::run(seed).broken.into_iter().take(1);
                    lock(failures).extend(broken.map(|it| format!("SEED={seed}: {it}")));
                }
            });
        }
    });
    let failures = lock(&failures).join("\n");
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_story_replays_from_its_seed() {
    for seed in 0..3 {
        let told = story::run(seed).told;
        assert!(told.len() > 10);
        assert_eq!(told, story::run(seed).told);
    }
}

/// In these stories a second object once took a resource: while a search did not show it yet, or
/// after the reply to the first one's claim was lost.
#[test]
fn a_resource_stays_with_the_object_that_claimed_it() {
    for seed in [30843, 37563, 63167, 64149, 77603, 95617] {
        assert_eq!(story::run(seed).broken, [""; 0], "SEED={seed}");
    }
}
