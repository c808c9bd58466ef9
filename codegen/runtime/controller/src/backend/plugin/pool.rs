//! Provider processes: one per configuration, bounded in number, memory and age.
//!
//! A retired process takes no new work, and ends when the last reconcile lets go of it. No tenant's
//! namespace can have more than its share, so one whose calls hang leaves room for the others.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures::future::join_all;
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::OnceCell;
use tokio::time::{Instant, sleep, timeout};

use super::confinement::Confinement;
use super::launch::Installed;
use super::process::{Footprint, Process};
use crate::backend::fault::{Fault, Nature};
use crate::catalog::{ManagedKind, Plugin};
use crate::cluster::Address;
use crate::config::Configuration;
use crate::lock;
use crate::options::Options;

/// For this long a failed start is the answer for every object with that configuration.
const FAILURE_LIFETIME: Duration = Duration::from_secs(2);
/// After this long a start that waits for room retires a process that is in use.
const WAIT_FOR_IDLE: Duration = Duration::from_secs(5);
const WAIT_FOR_ROOM: Duration = Duration::from_secs(20);
const START_TIMEOUT: Duration = Duration::from_secs(180);
const TICK: Duration = Duration::from_millis(100);
const STOP_TIMEOUT: Duration = Duration::from_secs(2);
/// A process's credentials may have lapsed. It is replaced at this age when calls start to fail,
/// and at the second while they go on failing.
const SUSPECT_AGES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(30)];
/// One tenant's share of the processes is one in so many. As many are kept for those that have none.
const SHARES: usize = 4;
/// A process may grow by one in so many parts of the memory of all.
const GROWTH_SHARES: u64 = 4;

pub struct Pool {
    /// By plugin name.
    installed: HashMap<&'static str, Installed>,
    confinement: Confinement,
    state: Mutex<State>,
    max_processes: usize,
    max_memory: u64,
    max_age: Duration,
    max_idle: Duration,
    was_stopped: AtomicBool,
    running: Gauge,
}

#[derive(Default)]
struct State {
    /// By configuration.
    slots: HashMap<Address, Slot>,
    /// One for each process that is starting or alive, retired ones included.
    seats: Vec<Seat>,
    /// When failing calls last made each configuration's process retire.
    distrusted: HashMap<Address, Instant>,
}

struct Slot {
    /// Of the arguments that the process was given.
    digest: String,
    last_used: Instant,
    start: Arc<OnceCell<Start>>,
}

enum Start {
    Running(Arc<Process>),
    Failed { fault: Fault, at: Instant },
}

struct Seat {
    config: Address,
    /// Alive while the process starts.
    starting: Weak<()>,
    process: Weak<Process>,
}

impl Pool {
    pub fn new(
        plugins: &[&'static Plugin],
        kinds: &[&'static ManagedKind],
        options: &Options,
        running: Gauge,
    ) -> Result<Self, String> {
        let folder = options.plugin_folder()?;
        let mut installed = HashMap::new();
        for plugin in plugins {
            installed.insert(plugin.name, Installed::find(plugin, kinds, folder)?);
        }
        Ok(Self {
            installed,
            confinement: Confinement::new(&options.provider_files),
            state: Mutex::default(),
            max_processes: options.max_provider_processes.into(),
            max_memory: u64::from(options.max_provider_memory) << 20,
            max_age: options.max_provider_age,
            max_idle: options.max_provider_idle,
            was_stopped: AtomicBool::new(false),
            running,
        })
    }

    /// The process that all objects of a configuration share.
    pub(super) async fn shared(&self, config: &Configuration) -> Result<Arc<Process>, Fault> {
        let cell = {
            let slots = &mut lock(&self.state).slots;
            let usable = slots.remove(&config.address);
            let usable = usable.filter(|slot| slot.digest == config.digest && !slot.is_dead());
            let start = usable.map(|slot| slot.start).unwrap_or_default();
            let slot = Slot {
                digest: config.digest.clone(),
                last_used: Instant::now(),
                start: start.clone(),
            };
            slots.insert(config.address.clone(), slot);
            start
        };
        let start = cell.get_or_init(async || match Box::pin(self.start(config)).await {
            Ok(process) => Start::Running(process),
            Err(fault) => Start::Failed {
                fault,
                at: Instant::now(),
            },
        });
        match start.await {
            Start::Running(process) => Ok(process.clone()),
            Start::Failed { fault, .. } => Err(fault.clone()),
        }
    }

    /// A new process, which ends when the caller drops it.
    pub(super) async fn start(&self, config: &Configuration) -> Result<Arc<Process>, Fault> {
        let plugin = config.plugin.name;
        let installed = self.installed.get(plugin);
        let installed =
            installed.ok_or_else(|| Fault::new(Nature::Unusable, "its provider is not served"))?;
        let launch = self.confinement.launch(&installed.binary, config);
        let launch = launch.map_err(|refusal| Fault::new(Nature::Unusable, refusal))?;
        let Ok(starting) = timeout(WAIT_FOR_ROOM, self.take_seat(&config.address)).await else {
            let text =
                "every provider process that it may have is busy; raise --max-provider-processes";
            return Err(Fault::new(Nature::Busy, text));
        };
        let started = timeout(START_TIMEOUT, installed.start(&launch, config)).await;
        let started =
            started.unwrap_or_else(|_| Err(format!("it did not answer in {START_TIMEOUT:?}")));
        let (provider, schemas) = started.map_err(|said| Fault::new(Nature::Refused, said))?;
        let pid = provider.process_id();
        tracing::info!(plugin, pid, config = %config.address, "started a provider process");
        let process = Arc::new(Process::new(provider, schemas, self.running.clone()));
        let (mut state, starting) = (lock(&self.state), Arc::downgrade(&starting));
        for seat in state
            .seats
            .iter_mut()
            .filter(|it| it.starting.ptr_eq(&starting))
        {
            seat.process = Arc::downgrade(&process);
        }
        Ok(process)
    }

    /// Retires a process whose call has failed, unless it is new. Says whether it is out of use.
    pub(super) fn distrust(&self, config: &Address, process: &Arc<Process>) -> bool {
        let mut state = lock(&self.state);
        if !state
            .slots
            .get(config)
            .is_some_and(|slot| slot.has(process))
        {
            return true;
        }
        let last = state.distrusted.get(config);
        let goes_on = last.is_some_and(|at| at.elapsed() < SUSPECT_AGES[1] * 4);
        // The slot has one reference and the caller has two, so with no more its seat comes free.
        let has_successor = self.has_room(&mut state, config) || Arc::strong_count(process) <= 3;
        let retires = process.born.elapsed() >= SUSPECT_AGES[usize::from(goes_on)] && has_successor;
        if retires {
            state.slots.remove(config);
            state.distrusted.insert(config.clone(), Instant::now());
        }
        retires
    }

    /// Retires processes that are worn, and ends those that nothing uses. It never returns.
    pub async fn retire_old_processes(&self) {
        loop {
            sleep((self.max_age.min(self.max_idle) / 10).max(TICK)).await;
            // Providers are written for one run of Terraform, and some keep memory from every call.
            let mut grown = self.footprints();
            grown.retain(|it| it.growth() > self.max_memory / GROWTH_SHARES);
            let is_worn =
                |it: &Process| it.born.elapsed() >= self.max_age || grown.contains(&it.footprint());
            // A provider's locks hold within one process, so none is replaced while it applies.
            let is_old = |it: &Arc<Process>| is_worn(it) && it.applies.count() == 0;
            let mut state = lock(&self.state);
            state.slots.retain(|_, slot| {
                !slot.is_dead()
                    && !slot.is_idle_for(self.max_idle)
                    && !slot.process().is_some_and(is_old)
            });
            state.distrusted.retain(|_, at| at.elapsed() < self.max_age);
        }
    }

    /// Reading a process's memory can block, so it is done through these, with the lock let go.
    fn footprints(&self) -> Vec<Footprint> {
        let state = lock(&self.state);
        state.processes().iter().map(|it| it.footprint()).collect()
    }

    fn memory(&self) -> u64 {
        self.footprints().iter().map(Footprint::memory).sum()
    }

    pub(super) fn was_stopped(&self) -> bool {
        self.was_stopped.load(Ordering::Relaxed)
    }

    pub async fn stop_calls(&self) {
        self.was_stopped.store(true, Ordering::Relaxed);
        let processes = lock(&self.state).processes();
        let stops = processes
            .iter()
            .map(|it| timeout(STOP_TIMEOUT, it.provider.stop()));
        join_all(stops).await;
    }

    pub async fn shut_down(&self) {
        let processes = lock(&self.state).processes();
        join_all(processes.iter().map(|it| it.provider.shutdown())).await;
    }

    /// The seat is held for as long as the result lives, and then by the process.
    async fn take_seat(&self, config: &Address) -> Arc<()> {
        let mut since = Instant::now();
        loop {
            while self.memory() > self.max_memory && lock(&self.state).retire_one(|_| true, false) {
            }
            {
                let mut state = lock(&self.state);
                if self.has_room(&mut state, config) {
                    let starting = Arc::new(());
                    state.seats.push(Seat {
                        config: config.clone(),
                        starting: Arc::downgrade(&starting),
                        process: Weak::new(),
                    });
                    return starting;
                }
                // Whoever has its share makes room among its own.
                let is_sated = state.seats_of(config) >= self.share();
                let may_go = |other: &Address| !is_sated || is_same_owner(config, other);
                if state.retire_one(may_go, since.elapsed() > WAIT_FOR_IDLE) {
                    since = Instant::now();
                }
            }
            sleep(TICK).await;
        }
    }

    fn has_room(&self, state: &mut State, config: &Address) -> bool {
        state
            .seats
            .retain(|it| it.starting.strong_count() + it.process.strong_count() > 0);
        let own = state.seats_of(config);
        let kept_for_others = if own == 0 {
            0
        } else {
            self.max_processes / SHARES
        };
        own < self.share() && state.seats.len() + kept_for_others < self.max_processes
    }

    /// The most processes that one owner may have. A second one lets a successor start beside a process that is busy.
    fn share(&self) -> usize {
        (self.max_processes / SHARES).max(2)
    }
}

/// A tenant's configurations count together, and each of the cluster's by itself.
fn is_same_owner(config: &Address, other: &Address) -> bool {
    config == other || !config.namespace.is_empty() && config.namespace == other.namespace
}

impl State {
    fn processes(&self) -> Vec<Arc<Process>> {
        self.seats
            .iter()
            .filter_map(|it| it.process.upgrade())
            .collect()
    }

    fn seats_of(&self, config: &Address) -> usize {
        self.seats
            .iter()
            .filter(|it| is_same_owner(config, &it.config))
            .count()
    }

    /// Retires the process that has gone unused for longest, and says whether there was one.
    fn retire_one(&mut self, may_go: impl Fn(&Address) -> bool, even_if_busy: bool) -> bool {
        let candidates = self.slots.iter().filter_map(|(address, slot)| {
            let is_busy = Arc::strong_count(slot.process()?) > 1;
            let fits = may_go(address) && (even_if_busy || !is_busy);
            fits.then(|| ((is_busy, slot.last_used), address.clone()))
        });
        let chosen = candidates.min();
        chosen.is_some_and(|(_, address)| self.slots.remove(&address).is_some())
    }
}

impl Slot {
    fn process(&self) -> Option<&Arc<Process>> {
        match self.start.get()? {
            Start::Running(process) => Some(process),
            Start::Failed { .. } => None,
        }
    }

    fn has(&self, process: &Arc<Process>) -> bool {
        self.process().is_some_and(|own| Arc::ptr_eq(own, process))
    }

    fn is_idle_for(&self, time: Duration) -> bool {
        let is_unused = self.process().is_some_and(|it| Arc::strong_count(it) == 1);
        is_unused && self.last_used.elapsed() >= time
    }

    fn is_dead(&self) -> bool {
        match self.start.get() {
            Some(Start::Running(process)) => !process.provider.is_running(),
            Some(Start::Failed { at, .. }) => at.elapsed() > FAILURE_LIFETIME,
            None => false,
        }
    }
}
