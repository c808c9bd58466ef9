//! A provider process that is configured, and ready for calls.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use prometheus_client::metrics::gauge::Gauge;
use tfplugin::{IdentitySchema, Provider, ProviderSchema};
use tokio::time::Instant;

/// Dropping it ends the process.
pub struct Process {
    pub provider: Provider,
    pub schemas: Arc<Schemas>,
    pub born: Instant,
    pub calls: Tally,
    /// The calls that change something.
    pub applies: Tally,
    /// The calls that have ended with no answer.
    pub unanswered: AtomicUsize,
    memory_at_birth: u64,
    running: Gauge,
}

/// What every process of one provider would answer.
pub struct Schemas {
    pub provider: ProviderSchema,
    pub identities: BTreeMap<String, IdentitySchema>,
}

/// How many of something are under way.
#[derive(Default)]
pub struct Tally(AtomicUsize);

pub struct Counted<'a>(&'a Tally);

/// Enough to measure a process's memory, without keeping the process alive or in use.
#[derive(PartialEq)]
pub struct Footprint {
    process_id: Option<u32>,
    at_birth: u64,
}

impl Process {
    pub fn new(provider: Provider, schemas: Arc<Schemas>, running: Gauge) -> Self {
        running.inc();
        Self {
            memory_at_birth: memory_of(provider.process_id()),
            provider,
            schemas,
            born: Instant::now(),
            calls: Tally::default(),
            applies: Tally::default(),
            unanswered: AtomicUsize::new(0),
            running,
        }
    }

    pub fn footprint(&self) -> Footprint {
        Footprint {
            process_id: self.provider.process_id(),
            at_birth: self.memory_at_birth,
        }
    }
}

impl Footprint {
    pub fn memory(&self) -> u64 {
        memory_of(self.process_id)
    }

    /// The bytes that it has gained since it was configured.
    pub fn growth(&self) -> u64 {
        self.memory().saturating_sub(self.at_birth)
    }
}

/// The bytes of memory that a process holds. Zero where the system does not say.
fn memory_of(process_id: Option<u32>) -> u64 {
    let resident = || {
        let path = format!("/proc/{}/status", process_id?);
        let status = std::fs::read_to_string(path).ok()?;
        let line = status.lines().find_map(|it| it.strip_prefix("RssAnon:"))?;
        line.split_whitespace().next()?.parse::<u64>().ok()
    };
    resident().unwrap_or_default() * 1024
}

impl Drop for Process {
    fn drop(&mut self) {
        self.running.dec();
    }
}

impl Tally {
    pub fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Counts one more, until the result is dropped.
    pub fn enter(&self) -> Counted<'_> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Counted(self)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Relaxed);
    }
}
