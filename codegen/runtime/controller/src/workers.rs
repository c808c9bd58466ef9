//! Hands due objects to tasks, within the limits on rate and concurrency.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until, timeout};

use crate::cluster::Address;
use crate::queue::Next;
use crate::runtime::{Role, Runtime};
use crate::{config, reconcile};

/// A reconcile that takes longer is waiting for a service, and makes room for another.
const PATIENCE: Duration = Duration::from_secs(10);
/// For each worker, how many reconciles may be under way, slow ones included.
const SLOW_PER_WORKER: u32 = 25;
const BURST: Duration = Duration::from_secs(10);
const AFTER_A_PANIC: Duration = Duration::from_secs(60);

pub struct Workers {
    runtime: Arc<Runtime>,
    quick: Arc<Semaphore>,
    all: Arc<Semaphore>,
    capacity: u32,
}

impl Workers {
    pub fn new(runtime: Arc<Runtime>) -> Self {
        let workers = runtime.options.workers;
        let capacity = u32::from(workers) * SLOW_PER_WORKER;
        Self {
            runtime,
            quick: Arc::new(Semaphore::new(workers.into())),
            all: Arc::new(Semaphore::new(capacity as usize)),
            capacity,
        }
    }

    /// Never returns. Dropping it starts no more reconciles, and cancels none.
    pub async fn dispatch(&self) {
        let interval = Duration::from_secs(1) / self.runtime.options.max_reconcile_rate;
        // When the reconciles so far would have been done at the steady rate.
        let mut paid_until = Instant::now();
        loop {
            sleep_until(paid_until.checked_sub(BURST).unwrap_or(paid_until)).await;
            let running = self.all.clone().acquire_owned().await;
            let quick = self.quick.clone().acquire_owned().await;
            let address = self.runtime.queue.next().await;
            paid_until = paid_until.max(Instant::now()) + interval;
            let runtime = self.runtime.clone();
            tokio::spawn(async move {
                work(&runtime, &address, quick.ok()).await;
                drop(running);
            });
        }
    }

    /// Whether every reconcile ended within `limit`.
    pub async fn drain(&self, limit: Duration) -> bool {
        let everything = self.all.acquire_many(self.capacity);
        timeout(limit, everything).await.is_ok()
    }
}

async fn work(runtime: &Arc<Runtime>, address: &Address, quick: Option<OwnedSemaphorePermit>) {
    let task = async {
        match runtime.role_of(address.definition) {
            Some(Role::Managed(kind)) => reconcile::run(runtime, kind, address).await,
            Some(Role::Config(plugin)) => config::guard::run(runtime, plugin, address).await,
            Some(Role::Usage(_)) | None => Next::Forget,
        }
    };
    let mut task = Box::pin(std::panic::AssertUnwindSafe(task).catch_unwind());
    let outcome = match timeout(PATIENCE, &mut task).await {
        Ok(outcome) => outcome,
        Err(_) => {
            drop(quick);
            task.await
        }
    };
    let next = outcome.unwrap_or_else(|_| {
        tracing::error!(object = %address, "a reconcile panicked");
        Next::Retry(AFTER_A_PANIC)
    });
    runtime.queue.finish(address, next);
}
