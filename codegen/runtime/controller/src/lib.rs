//! A Kubernetes provider for generated kinds: one reconciler over JSON and descriptors, which
//! speaks to Terraform provider processes.
//!
//! [`Provider`] is the whole program, and [`Hooks`] extend it for one kind.
//!
//! Watches keep only metadata, and put addresses in the `queue`. A worker reads the object afresh
//! and runs `reconcile`, which gets a process from the `pool`, does through `terraform` what
//! Terraform's core would, and keeps the state in a `record`.

pub mod catalog;
mod claims;
mod cluster;
mod config;
mod digest;
mod hooks;
mod metrics;
mod naming;
mod options;
mod pool;
mod program;
mod queue;
mod reconcile;
mod record;
mod redact;
mod runtime;
mod server;
mod terraform;
mod versions;
mod workers;

pub use hooks::{HookResult, Hooks};
pub use program::Provider;
pub use support;

/// Locks a mutex. Its data stays usable after a panic, which ends only one reconcile.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
