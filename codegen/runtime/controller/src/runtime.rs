//! What all reconciles share.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use support::KubeCluster;

use crate::catalog::{Catalog, Definition, ManagedKind, Plugin};
use crate::claims::Claims;
use crate::cluster::Api;
use crate::cluster::election::Election;
use crate::cluster::watch::Watches;
use crate::config::usage::Usages;
use crate::hooks::Registry;
use crate::metrics::Metrics;
use crate::naming::IdForms;
use crate::options::Options;
use crate::pool::Pool;
use crate::queue::Queue;
use crate::reconcile::Memories;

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
    pub election: Option<Election>,
    pub is_stopping: AtomicBool,
    pub watches: Watches,
    pub queue: Queue,
    pub pool: Pool,
    pub claims: Claims,
    pub id_forms: IdForms,
    pub usages: Usages,
    pub memories: Memories,
    pub metrics: Metrics,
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
    pub fn role_of(&self, definition: &Definition) -> Option<Role> {
        self.served.roles.get(&definition.key()).copied()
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
        if self.plugins.iter().all(|known| known.name != plugin.name) {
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
