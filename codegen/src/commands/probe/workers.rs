//! Sharing the resource types out among workers, each with a provider process of its own.

use std::sync::{Mutex, PoisonError};

/// A large provider takes some hundred megabytes in each process.
const MOST_WORKERS: usize = 16;
/// Starting a process costs as much as probing a few types.
const TYPES_PER_WORKER: usize = 4;

/// Runs `work` on several threads, which take the `jobs` from the end.
pub fn share<Job: Send, Done: Send>(
    jobs: Vec<Job>,
    work: impl Fn(&mut (dyn Iterator<Item = Job> + Send)) -> Result<Done, String> + Sync,
) -> Result<Vec<Done>, String> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // One more than there are cores, since providers sleep in some calls.
    let workers = (cores + 1)
        .min(MOST_WORKERS)
        .min(jobs.len().div_ceil(TYPES_PER_WORKER));
    let pending = Mutex::new(jobs);
    let next = || pending.lock().unwrap_or_else(PoisonError::into_inner).pop();
    std::thread::scope(|scope| {
        let start = |_| scope.spawn(|| work(&mut std::iter::from_fn(next)));
        let running: Vec<_> = (0..workers).map(start).collect();
        let results = running.into_iter().map(|worker| worker.join());
        results
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
