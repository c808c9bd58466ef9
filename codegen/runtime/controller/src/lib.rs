//! A Kubernetes provider for generated kinds: one reconciler over JSON and descriptors, which
//! speaks to Terraform provider processes.
//!
//! [`Provider`] is the whole program, and [`Hooks`] extend it for one kind.
//!
//! A `watch` keeps only metadata, and puts addresses in the `schedule`. A worker runs `reconcile`,
//! which reads the object afresh, asks `lifecycle` what to do, has a `backend` do it, and keeps the
//! result in `state`.

mod backend;
mod backoff;
pub mod catalog;
mod cluster;
mod commands;
mod config;
mod config_guard;
mod digest;
mod hooks;
mod lifecycle;
mod memory;
mod metrics;
mod options;
mod overlay;
mod program;
mod published_flags;
mod reader;
mod reconcile;
mod redact;
mod runtime;
mod schedule;
mod server;
mod state;
mod values;
mod versions;
mod watch;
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

#[cfg(test)]
mod simulation;
