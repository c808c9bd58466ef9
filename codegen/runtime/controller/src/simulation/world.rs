//! What outlives the provider's crashes, and what the story knows that the provider does not.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fastrand::Rng;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value as Json;
use tokio::time::Instant;

use crate::lock;

/// Every secret value has it.
pub const MARKER: &str = "M4RKER";

thread_local! {
    /// The wall time at which this life of the provider began, and its first instant.
    static EPOCH: Cell<Option<(Timestamp, Instant)>> = const { Cell::new(None) };
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<World>>);

pub struct World {
    pub rng: Rng,
    /// Of a hundred requests, how many go wrong.
    pub fault_rate: u32,
    /// By URL path.
    pub objects: BTreeMap<String, Json>,
    /// The paths that were written since the provider's watches were last told.
    pub changed: Vec<(String, Json)>,
    pub version: u64,
    pub resources: Vec<Resource>,
    /// How many resources each place has made.
    pub made: BTreeMap<String, u32>,
    /// By the name of each object.
    pub accounts: BTreeMap<String, Account>,
    /// The provider's writes, to the cluster or the service.
    pub writes: Vec<String>,
    pub serial: u32,
    pub told: Vec<String>,
    pub broken: Vec<String>,
}

pub struct Resource {
    pub kind: String,
    /// The address and the account.
    pub place: String,
    pub attributes: Json,
    /// Until then it reads as absent.
    pub visible_at: Timestamp,
    /// `None` for a stranger's.
    pub maker: Option<String>,
    /// The objects that may change it.
    pub entitled: Vec<String>,
}

/// What an object has been allowed, and has been heard to say.
#[derive(Default)]
pub struct Account {
    /// How often it has warned of leaving a resource, or run an approved plan.
    pub words: usize,
    /// The approvals that no change has used yet.
    pub approvals: Vec<Approved>,
    /// The places and names under which it has had a resource.
    pub names: Vec<(String, Json)>,
}

pub struct Approved {
    pub plan: Json,
    /// No later password is part of it.
    pub serial: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Luck {
    Fine,
    Refused,
    ReplyLost,
}

impl Shared {
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(World {
            rng: Rng::with_seed(seed),
            fault_rate: 0,
            objects: BTreeMap::new(),
            changed: Vec::new(),
            version: 0,
            resources: Vec::new(),
            made: BTreeMap::new(),
            accounts: BTreeMap::new(),
            writes: Vec::new(),
            serial: 0,
            told: Vec::new(),
            broken: Vec::new(),
        })))
    }

    pub fn get(&self) -> MutexGuard<'_, World> {
        lock(&self.0)
    }

    /// Lets others go first. Now and then it takes long enough to show in a status.
    pub async fn delay(&self) {
        let millis = {
            let rng = &mut self.get().rng;
            if rng.u8(..40) == 0 {
                rng.u64(..3000)
            } else {
                rng.u64(..60)
            }
        };
        tokio::time::sleep(Duration::from_millis(millis)).await;
    }
}

impl World {
    pub fn luck(&mut self) -> Luck {
        match self.rng.u32(..100) < self.fault_rate {
            false => Luck::Fine,
            true if self.rng.bool() => Luck::Refused,
            true => Luck::ReplyLost,
        }
    }

    pub fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    pub fn account(&mut self, object: &str) -> &mut Account {
        self.accounts.entry(object.into()).or_default()
    }

    pub fn tell(&mut self, what: String) {
        self.told.push(format!(
            "{:>8.2}s {what}",
            now().as_millisecond() as f64 / 1e3
        ));
    }

    pub fn check(&mut self, holds: bool, promise: impl FnOnce() -> String) {
        if !holds {
            let promise = promise();
            self.tell(format!("BROKEN: {promise}"));
            self.broken.push(promise);
        }
    }
}

pub fn start_clock(at: Timestamp) {
    EPOCH.set(Some((at, Instant::now())));
}

pub fn now() -> Timestamp {
    EPOCH
        .get()
        .map_or(Timestamp::UNIX_EPOCH, |(at, first)| at + first.elapsed())
}
