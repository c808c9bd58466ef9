//! What is remembered of an object between reconciles. Losing it does no harm.

use std::collections::HashMap;
use std::sync::Mutex;

use tfplugin::Path;
use tokio::time::Instant;

use crate::cluster::Address;
use crate::lock;

#[derive(Default)]
pub struct Memories(Mutex<HashMap<Address, Memory>>);

#[derive(Clone, Default)]
pub struct Memory {
    pub uid: String,
    /// In a row.
    pub failures: u32,
    pub conflicts: u32,
    pub is_ready: bool,
    pub is_synced: bool,
    pub last_settled: Option<Instant>,
    pub next_poll: Option<Instant>,
    pub unsettled: Option<Box<Unsettled>>,
    /// A digest of the status last written and the version that it made, since the API server may
    /// store a status in another form.
    pub written_status: Option<String>,
}

/// Updates that succeeded, and that no clean plan has followed.
#[derive(Clone)]
pub struct Unsettled {
    /// Of the arguments.
    pub digest: String,
    pub paths: Vec<Path>,
    pub updates: u32,
    pub last_update: Instant,
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub exists: i64,
    pub ready: i64,
    pub synced: i64,
}

impl Memory {
    pub fn of(uid: &str) -> Self {
        Self {
            uid: uid.into(),
            ..Self::default()
        }
    }
}

impl Memories {
    pub(super) fn recall(&self, address: &Address) -> Memory {
        lock(&self.0).entry(address.clone()).or_default().clone()
    }

    pub(super) fn keep(&self, address: &Address, memory: Memory) {
        lock(&self.0).insert(address.clone(), memory);
    }

    pub(super) fn forget(&self, address: &Address) {
        lock(&self.0).remove(address);
    }

    /// By the key of each kind that has objects.
    pub fn counts(&self) -> HashMap<(&'static str, &'static str), Count> {
        let mut counts = HashMap::<_, Count>::new();
        for (address, memory) in lock(&self.0).iter() {
            let count = counts.entry(address.definition.key()).or_default();
            count.exists += 1;
            count.ready += i64::from(memory.is_ready);
            count.synced += i64::from(memory.is_synced);
        }
        counts
    }
}
