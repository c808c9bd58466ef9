//! Provider processes: one per configuration, bounded in number and age.
//!
//! A retired process takes no new work, and ends when the last reconcile lets go of it.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures::future::join_all;
use support::Scope;
use tfplugin::{Binary, Environment, JsonForm, Launch, Provider, ProviderSchema};
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout};

use crate::catalog::Plugin;
use crate::cluster::Address;
use crate::config::Configuration;
use crate::lock;
use crate::options::Options;
use crate::runtime::Served;
use crate::terraform::CALL_TIMEOUT;

/// For this long a failed start is the answer for every object with that configuration.
const FAILURE_LIFETIME: Duration = Duration::from_secs(2);
/// After this long a start that waits for room retires a process that is in use.
const WAIT_FOR_IDLE: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(100);
const STOP_TIMEOUT: Duration = Duration::from_secs(2);
/// Keeps a tenant's process from taking the node's cloud identity by default.
const TENANT_VARIABLES: [(&str, &str); 2] = [
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("GCE_METADATA_HOST", "127.0.0.1:9"),
];

pub struct Pool {
    /// By plugin name.
    installed: HashMap<&'static str, Installed>,
    /// By configuration.
    slots: Mutex<HashMap<Address, Slot>>,
    room: Arc<Semaphore>,
    started: Mutex<Vec<Weak<Process>>>,
    max_age: Duration,
    was_stopped: AtomicBool,
}

struct Installed {
    binary: Binary,
    types: HashSet<&'static str>,
    /// The first process is asked, and the others share its answer.
    schema: OnceCell<Arc<ProviderSchema>>,
}

struct Slot {
    /// Of the arguments that the process was given.
    digest: String,
    last_used: Instant,
    start: Arc<OnceCell<Start>>,
}

enum Start {
    Running(Arc<Process>),
    Failed { message: String, at: Instant },
}

/// A configured provider.
pub struct Process {
    pub provider: Provider,
    pub schema: Arc<ProviderSchema>,
    /// Set once the copy of its configuration is known to be current.
    pub config_copied: OnceCell<()>,
    born: Instant,
    _room: OwnedSemaphorePermit,
}

impl Pool {
    /// Finds the binaries, and refuses one that is not of the snapshot's version.
    pub fn new(served: &Served, options: &Options) -> Result<Self, String> {
        let mut installed = HashMap::new();
        for plugin in &served.plugins {
            let kinds = served
                .kinds
                .iter()
                .filter(|it| it.plugin.name == plugin.name);
            let entry = Installed {
                binary: find_binary(plugin, options)?,
                types: kinds.flat_map(|it| it.terraform_types).copied().collect(),
                schema: OnceCell::new(),
            };
            installed.insert(plugin.name, entry);
        }
        Ok(Self {
            installed,
            slots: Mutex::default(),
            room: Arc::new(Semaphore::new(options.max_provider_processes.into())),
            started: Mutex::default(),
            max_age: options.max_provider_age,
            was_stopped: AtomicBool::new(false),
        })
    }

    /// The process for a configuration. An error may quote the configuration's secrets.
    pub async fn get(&self, config: &Configuration) -> Result<Arc<Process>, String> {
        let cell = {
            let mut slots = lock(&self.slots);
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
            Err(message) => Start::Failed {
                message,
                at: Instant::now(),
            },
        });
        match start.await {
            Start::Running(process) => Ok(process.clone()),
            Start::Failed { message, .. } => Err(message.clone()),
        }
    }

    /// Retires a process of at least this age, and says whether it is now out of use.
    pub fn retire(&self, process: &Arc<Process>, age: Duration) -> bool {
        let mut slots = lock(&self.slots);
        let is_it = |slot: &Slot| slot.process().is_some_and(|it| Arc::ptr_eq(it, process));
        // One user is the caller.
        if process.born.elapsed() >= age && self.can_replace(process, 1) {
            slots.retain(|_, slot| !is_it(slot));
        }
        !slots.values().any(is_it)
    }

    /// Never returns.
    pub async fn retire_old_processes(&self) {
        loop {
            tokio::time::sleep((self.max_age / 10).max(TICK)).await;
            lock(&self.slots).retain(|_, slot| {
                let is_old = |it: &Arc<Process>| {
                    it.born.elapsed() >= self.max_age && self.can_replace(it, 0)
                };
                !slot.is_dead() && !slot.process().is_some_and(is_old)
            });
        }
    }

    /// Retired ones included.
    pub fn processes(&self) -> Vec<Arc<Process>> {
        let mut started = lock(&self.started);
        started.retain(|process| process.strong_count() > 0);
        started.iter().filter_map(Weak::upgrade).collect()
    }

    pub fn was_stopped(&self) -> bool {
        self.was_stopped.load(Ordering::Relaxed)
    }

    pub async fn stop_calls(&self) {
        self.was_stopped.store(true, Ordering::Relaxed);
        let processes = self.processes();
        let stops = processes
            .iter()
            .map(|it| timeout(STOP_TIMEOUT, it.provider.stop()));
        join_all(stops).await;
    }

    pub async fn shut_down(&self) {
        let processes = self.processes();
        join_all(processes.iter().map(|it| it.provider.shutdown())).await;
    }

    /// A long apply keeps a retired process alive, and must not leave its successor without room.
    fn can_replace(&self, process: &Arc<Process>, known_users: usize) -> bool {
        self.room.available_permits() > 0 || Arc::strong_count(process) <= 1 + known_users
    }

    async fn start(&self, config: &Configuration) -> Result<Arc<Process>, String> {
        let plugin = config.plugin.name;
        let installed = self
            .installed
            .get(plugin)
            .ok_or("its provider is not served")?;
        let room = timeout(CALL_TIMEOUT, self.make_room()).await.ok().flatten();
        let room = room.ok_or("all provider processes are busy; raise --max-provider-processes")?;
        let mut launch = Launch::new(installed.binary.clone(), Environment::Inherited);
        if config.address.definition.scope == Scope::Namespaced {
            launch.environment = Environment::Empty;
            launch.variables = TENANT_VARIABLES
                .map(|(name, value)| (name.into(), value.into()))
                .into();
        }
        let provider = Provider::start(&launch)
            .await
            .map_err(|it| it.to_string())?;
        let schema = match timeout(CALL_TIMEOUT, installed.configure(&provider, config)).await {
            Ok(configured) => configured.map_err(|error| error.to_string())?,
            Err(_) => return Err(format!("it did not answer in {CALL_TIMEOUT:?}")),
        };
        let pid = provider.process_id();
        tracing::info!(plugin, pid, config = %config.address, "started a provider process");
        let process = Arc::new(Process {
            provider,
            schema,
            config_copied: OnceCell::new(),
            born: Instant::now(),
            _room: room,
        });
        let mut started = lock(&self.started);
        started.retain(|process| process.strong_count() > 0);
        started.push(Arc::downgrade(&process));
        Ok(process)
    }

    async fn make_room(&self) -> Option<OwnedSemaphorePermit> {
        let mut permit = std::pin::pin!(self.room.clone().acquire_owned());
        let mut since = Instant::now();
        loop {
            if let Ok(permit) = timeout(TICK, &mut permit).await {
                return permit.ok();
            }
            let is_overdue = since.elapsed() > WAIT_FOR_IDLE;
            let mut slots = lock(&self.slots);
            let candidates = slots.iter().filter_map(|(address, slot)| {
                let is_busy = Arc::strong_count(slot.process()?) > 1;
                (is_overdue || !is_busy).then(|| ((is_busy, slot.last_used), address.clone()))
            });
            if let Some((_, address)) = candidates.min() {
                slots.remove(&address);
                since = Instant::now();
            }
        }
    }
}

impl Slot {
    fn process(&self) -> Option<&Arc<Process>> {
        match self.start.get()? {
            Start::Running(process) => Some(process),
            Start::Failed { .. } => None,
        }
    }

    fn is_dead(&self) -> bool {
        match self.start.get() {
            Some(Start::Running(process)) => !process.provider.is_running(),
            Some(Start::Failed { at, .. }) => at.elapsed() > FAILURE_LIFETIME,
            None => false,
        }
    }
}

impl Installed {
    async fn configure(
        &self,
        provider: &Provider,
        config: &Configuration,
    ) -> Result<Arc<ProviderSchema>, tfplugin::Error> {
        let mut was_asked = false;
        let ask = async || {
            was_asked = true;
            provider
                .schema_of(&|name| self.types.contains(name))
                .await
                .map(Arc::new)
        };
        let schema = self.schema.get_or_try_init(ask).await?;
        if !was_asked {
            provider.prepare(schema.capabilities).await?;
        }
        let block = &schema.provider.block;
        let arguments = block.value_from_json(&config.arguments, JsonForm::Plain)?;
        provider.validate_config(block, &arguments).await?;
        provider.configure(block, &arguments).await?;
        Ok(schema.clone())
    }
}

fn find_binary(plugin: &Plugin, options: &Options) -> Result<Binary, String> {
    let folder = &options.plugin_dir;
    // Terraform and OpenTofu keep one provider under different hosts.
    let without_host = plugin
        .source
        .split_once('/')
        .map_or(plugin.source, |(_, rest)| rest);
    let found = Binary::find(folder, plugin.source, plugin.version)
        .or_else(|error| Binary::find(folder, without_host, plugin.version).map_err(|_| error));
    found.map_err(|error| {
        let version = plugin.version.map(|version| format!(" {version}"));
        format!(
            "{error}; the kinds were generated from {}{}, so put that in --plugin-dir",
            plugin.source,
            version.unwrap_or_default()
        )
    })
}
