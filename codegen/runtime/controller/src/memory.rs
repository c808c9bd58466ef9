//! What is remembered of an object between reconciles. Losing it does no harm.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use support::glue::AttributePath;
use tokio::time::Instant;

use crate::cluster::Address;
use crate::lock;
use crate::metrics::Counts;

/// So many repairs of one thing in a row are ordinary. One more looks like a fight.
const ORDINARY_REPAIRS: u32 = 3;
const EVENT_BURST: u32 = 25;
const EVENT_PERIOD: Duration = Duration::from_secs(300);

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
    pub repairs: Option<Box<Repairs>>,
    /// Since when the resource of a doubtful create has been absent.
    pub absent_since: Option<Instant>,
    /// The resource was made by this process, and no plan has come out empty since.
    pub is_newly_made: bool,
    /// A digest of the status last written and the version that it made, since the API server may
    /// store a status in another form.
    pub written_status: Option<String>,
    /// When the warnings so far would have been sent at the steady rate.
    pub warned_until: Option<Instant>,
}

/// Applies of the same arguments, one after another.
#[derive(Clone)]
pub struct Repairs {
    /// Of the arguments.
    digest: String,
    /// Empty where the whole resource was made again.
    paths: Vec<AttributePath>,
    count: u32,
    pub last: Instant,
    /// A plan came out empty after the last one.
    pub has_held: bool,
}

impl Memory {
    pub fn of(uid: &str) -> Self {
        Self {
            uid: uid.into(),
            ..Self::default()
        }
    }

    /// The earlier repairs that this one would repeat.
    fn repeated(&self, digest: &str, paths: &[AttributePath], poll: Duration) -> Option<&Repairs> {
        self.repairs.as_deref().filter(|it| {
            let is_recent = it.last.elapsed() <= it.pause(poll).max(poll).saturating_mul(3);
            let is_known = paths.iter().all(|path| it.paths.contains(path));
            it.digest == digest && is_recent && is_known && paths.is_empty() == it.paths.is_empty()
        })
    }

    /// Whether a repair has to wait, because those before it did not hold.
    pub fn is_backing_off(
        &self,
        digest: &str,
        paths: &[AttributePath],
        poll: Duration,
        longest: Duration,
    ) -> bool {
        let earlier = self.repeated(digest, paths, poll);
        earlier.is_some_and(|it| it.last.elapsed() < it.pause(poll).min(longest.max(poll * 2)))
    }

    pub fn note_repair(&mut self, digest: &str, paths: &[AttributePath], poll: Duration) {
        let count = self.repeated(digest, paths, poll).map_or(0, |it| it.count);
        let earlier = self
            .repairs
            .take()
            .filter(|it| it.digest == digest && !paths.is_empty());
        let mut all = earlier.map(|it| it.paths).unwrap_or_default();
        all.retain(|path| !paths.contains(path));
        all.extend_from_slice(paths);
        self.repairs = Some(Box::new(Repairs {
            digest: digest.into(),
            paths: all,
            count: count + 1,
            last: Instant::now(),
            // A resource that is made again is there, whatever comes next.
            has_held: paths.is_empty(),
        }));
    }

    /// Whether another warning may be sent as an event. Kubernetes' own clients keep to this rate.
    pub fn may_warn(&mut self) -> bool {
        let now = Instant::now();
        let until = self.warned_until.map_or(now, |until| until.max(now));
        let has_credit = until < now + EVENT_PERIOD * EVENT_BURST;
        self.warned_until = Some(if has_credit {
            until + EVENT_PERIOD
        } else {
            until
        });
        has_credit
    }
}

impl Repairs {
    /// It doubles with each repair that does not hold.
    fn pause(&self, poll: Duration) -> Duration {
        let futile = match self.has_held {
            true => (self.count + 1).saturating_sub(ORDINARY_REPAIRS),
            false => self.count,
        };
        match futile {
            0 => Duration::ZERO,
            _ => poll.saturating_mul(1 << futile.min(16)),
        }
    }
}

impl Memories {
    pub fn recall(&self, address: &Address) -> Memory {
        lock(&self.0).entry(address.clone()).or_default().clone()
    }

    pub fn keep(&self, address: &Address, memory: Memory) {
        lock(&self.0).insert(address.clone(), memory);
    }

    pub fn forget(&self, address: &Address) {
        lock(&self.0).remove(address);
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::new();
        for (address, memory) in lock(&self.0).iter() {
            let count = counts.entry(address.definition.key()).or_default();
            count.exists += 1;
            count.ready += i64::from(memory.is_ready);
            count.synced += i64::from(memory.is_synced);
        }
        counts
    }
}
