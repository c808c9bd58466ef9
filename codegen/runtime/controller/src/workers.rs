//! Hands due objects to tasks, within the limits on rate and concurrency.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::cluster::Address;
use crate::runtime::{Role, Runtime};
use crate::schedule::{Limits, Next};
use crate::{config_guard, reconcile};

/// A reconcile that takes longer is waiting for a service, and makes room for another.
const PATIENCE: Duration = Duration::from_secs(2);
const BURST: Duration = Duration::from_secs(10);
const AFTER_A_PANIC: Duration = Duration::from_secs(60);

/// Never returns. Dropping it starts no more reconciles, and cancels none.
pub async fn dispatch(runtime: &Arc<Runtime>) {
    let options = &runtime.options;
    let limits = Limits {
        quick: options.workers.into(),
        all: options.most_reconciles(),
    };
    let interval = Duration::from_secs(1) / options.max_reconcile_rate;
    // When the reconciles so far would have been done at the steady rate.
    let mut paid_until = Instant::now();
    loop {
        sleep_until(paid_until.checked_sub(BURST).unwrap_or(paid_until)).await;
        let address = runtime.queue.next(limits).await;
        paid_until = paid_until.max(Instant::now()) + interval;
        tokio::spawn(work(runtime.clone(), address));
    }
}

/// Whether every reconcile ended within `limit`.
pub async fn drain(runtime: &Runtime, limit: Duration) -> bool {
    let until_idle = async {
        while !runtime.queue.is_idle() {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(limit, until_idle).await.is_ok()
}

async fn work(runtime: Arc<Runtime>, address: Address) {
    let task = async {
        match runtime.role_of(address.definition) {
            Some(Role::Managed(kind)) => reconcile::run(&runtime, kind, &address).await,
            Some(Role::Config(plugin)) => config_guard::run(&runtime, plugin, &address).await,
            Some(Role::Usage(_)) | None => Next::Forget,
        }
    };
    let mut task = Box::pin(std::panic::AssertUnwindSafe(task).catch_unwind());
    let outcome = match timeout(PATIENCE, &mut task).await {
        Ok(outcome) => outcome,
        Err(_) => {
            runtime.queue.become_slow(&address);
            task.await
        }
    };
    let next = outcome.unwrap_or_else(|_| {
        tracing::error!(object = %address, "a reconcile panicked");
        Next::Retry(AFTER_A_PANIC)
    });
    runtime.queue.finish(&address, next);
}
