//! What all reconciles share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use k8s_openapi::jiff::Timestamp;
use support::KubeCluster;

use crate::backend::Connector;
use crate::backend::plugin::{Plugins, Pool};
use crate::catalog::{Catalog, Definition, ManagedKind, Plugin};
use crate::cluster::election::Election;
use crate::cluster::{Address, Api};
use crate::config::Configurations;
use crate::config::usage::Usages;
use crate::hooks::Registry;
use crate::memory::Memories;
use crate::metrics::Metrics;
use crate::options::Options;
use crate::overlay::Overlay;
use crate::reader::{Reader, Watched};
use crate::schedule::Queue;
use crate::state::Store;

pub struct Runtime {
    pub catalog: &'static Catalog,
    pub options: Options,
    /// Where state and the Lease are kept.
    pub namespace: String,
    pub served: Served,
    pub hooks: Registry,
    pub api: Api,
    /// Reads the kinds that the catalog lacks.
    pub discovered: KubeCluster,
    pub connector: Box<dyn Connector>,
    pub clock: fn() -> Timestamp,
    pub election: Option<Election>,
    /// With one, objects are previewed and not reconciled.
    pub overlay: Option<Overlay>,
    pub is_stopping: AtomicBool,
    pub watched: Watched,
    pub queue: Queue,
    pub store: Store,
    pub configurations: Configurations,
    pub usages: Usages,
    pub memories: Memories,
    pub metrics: Arc<Metrics>,
}

/// Why a kind is watched.
#[derive(Clone, Copy)]
pub enum Role {
    Managed(&'static ManagedKind),
    Config(&'static Plugin),
    Usage(&'static Plugin),
}

/// The part of the catalog that `--service` picks.
#[derive(Default)]
pub struct Served {
    pub kinds: Vec<&'static ManagedKind>,
    pub plugins: Vec<&'static Plugin>,
    pub definitions: Vec<&'static Definition>,
    roles: HashMap<(&'static str, &'static str), Role>,
}

impl Runtime {
    /// With no hooks and no election.
    pub fn new(
        catalog: &'static Catalog,
        served: Served,
        options: Options,
        api: Api,
        namespace: &str,
        connector: Box<dyn Connector>,
    ) -> Self {
        Self {
            catalog,
            options,
            namespace: namespace.into(),
            served,
            hooks: Registry::default(),
            discovered: KubeCluster::new(api.client.clone()),
            connector,
            clock: Timestamp::now,
            election: None,
            overlay: None,
            is_stopping: AtomicBool::new(false),
            watched: Watched::default(),
            queue: Queue::default(),
            store: Store::new(api.clone(), catalog, namespace),
            configurations: Configurations::new(namespace),
            usages: Usages::default(),
            memories: Memories::default(),
            metrics: Arc::default(),
            api,
        }
    }

    /// With real Terraform providers, whose processes are the pool's.
    pub fn with_plugins(
        catalog: &'static Catalog,
        hooks: Registry,
        options: Options,
        api: Api,
        namespace: &str,
    ) -> Result<(Self, Arc<Pool>), String> {
        let served = Served::new(catalog, &options.services)?;
        let metrics = Arc::new(Metrics::default());
        let pool = Arc::new(Pool::new(
            &served.plugins,
            &served.kinds,
            &options,
            metrics.processes.clone(),
        )?);
        let plugins = Box::new(Plugins::new(pool.clone(), metrics.clone(), &options));
        let runtime = Self::new(catalog, served, options, api, namespace, plugins);
        Ok((
            Self {
                hooks,
                metrics,
                ..runtime
            },
            pool,
        ))
    }

    /// The cluster as the reconcile of this object reads it.
    pub fn reader<'a>(&'a self, dependent: &'a Address) -> Reader<'a> {
        Reader {
            api: &self.api,
            discovered: &self.discovered,
            catalog: self.catalog,
            queue: &self.queue,
            watched: &self.watched,
            overlay: self.overlay.as_ref(),
            dependent,
        }
    }

    pub fn role_of(&self, definition: &Definition) -> Option<Role> {
        self.served.roles.get(&definition.key()).copied()
    }

    /// `None` for a kind that is not managed, or not served.
    pub fn managed_kind(&self, address: &Address) -> Option<&'static ManagedKind> {
        match self.role_of(address.definition)? {
            Role::Managed(kind) => Some(kind),
            Role::Config(_) | Role::Usage(_) => None,
        }
    }

    /// Whether a change to an external resource may be started.
    pub fn may_apply(&self) -> bool {
        !self.is_stopping.load(Ordering::Relaxed)
            && self.election.as_ref().is_none_or(Election::is_held)
    }
}

impl Served {
    /// With no service named, everything.
    pub fn new(catalog: &'static Catalog, services: &[String]) -> Result<Self, String> {
        let exists = |name: &&String| catalog.kinds.iter().any(|kind| kind.is_in_service(name));
        if let Some(unknown) = services.iter().find(|name| !exists(name)) {
            let mut known: Vec<_> = catalog.kinds.iter().map(|kind| kind.service).collect();
            known.sort_unstable();
            known.dedup();
            let known = known.join(", ");
            return Err(format!(
                "there is no service `{unknown}`; the services are {known}"
            ));
        }
        let mut served = Self::default();
        for kind in catalog.kinds {
            if services.is_empty() || services.iter().any(|name| kind.is_in_service(name)) {
                served.add_kind(kind);
            }
        }
        Ok(served)
    }

    fn add_kind(&mut self, kind: &'static ManagedKind) {
        let plugin = kind.plugin;
        if self
            .plugins
            .iter()
            .all(|known| !std::ptr::eq(*known, plugin))
        {
            self.plugins.push(plugin);
            for config in plugin.config_kinds() {
                self.add(&config.definition, Role::Config(plugin));
            }
            self.add(&plugin.usage, Role::Usage(plugin));
        }
        self.kinds.push(kind);
        self.add(&kind.definition, Role::Managed(kind));
    }

    fn add(&mut self, definition: &'static Definition, role: Role) {
        self.definitions.push(definition);
        self.roles.insert(definition.key(), role);
    }
}
