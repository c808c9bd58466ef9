//! The threads that all work runs on.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Enough for input that nests to the limit, even in a build that is not optimised.
const STACK_BYTES: usize = 64 * 1024 * 1024;

/// Runs `work`, and the parallel iterators inside it, on a pool of our own.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .build()
            .ok()
    });
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
