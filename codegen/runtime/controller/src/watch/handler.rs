//! What a watch's word of an object sets in motion.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use kube::api::ObjectMeta;
use tokio::sync::watch;

use crate::catalog::Definition;
use crate::cluster::{Address, CRDS};
use crate::runtime::{Role, Runtime};
use crate::schedule::Lane;

/// The CRDs that the watches wait for.
#[derive(Default)]
pub struct Installed {
    pub names: HashSet<String>,
    /// The CRDs may not be listed, so each kind has to be tried.
    pub is_hidden: bool,
}

/// How a watch came to hear of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notice {
    Listed,
    Changed,
    Deleted,
}

/// Which objects of a kind a watch is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Among Secrets, all but the records.
    All,
    /// The records, some of which other Deployments write.
    Records,
}

pub struct Handler<'a> {
    pub runtime: &'a Runtime,
    pub installed: watch::Sender<Installed>,
    pub definition: &'static Definition,
    pub part: Part,
    role: Option<Role>,
    /// Of configurations, whose status is of no interest to those who use them.
    generations: HashMap<Address, Option<i64>>,
    /// The usages that were known before this list, and that it has not given yet.
    unlisted: HashSet<Address>,
    /// In a row.
    pub failures: u32,
}

impl<'a> Handler<'a> {
    pub fn new(
        runtime: &'a Runtime,
        installed: watch::Sender<Installed>,
        definition: &'static Definition,
        part: Part,
    ) -> Self {
        Self {
            runtime,
            installed,
            definition,
            part,
            role: runtime.role_of(definition),
            generations: HashMap::new(),
            unlisted: HashSet::new(),
            failures: 0,
        }
    }

    pub fn begin_list(&mut self) {
        if let Some(Role::Usage(plugin)) = self.role {
            self.unlisted = self.runtime.usages.known(plugin).into_iter().collect();
        }
    }

    /// No event tells of what was deleted while nobody watched.
    pub fn end_list(&mut self) {
        self.failures = 0;
        if let Some(Role::Usage(plugin)) = self.role {
            for usage in std::mem::take(&mut self.unlisted) {
                self.runtime
                    .usages
                    .note(&self.runtime.queue, plugin, &usage, None);
            }
        }
    }

    pub fn handle(&mut self, metadata: &ObjectMeta, notice: Notice) {
        let name = metadata.name.as_deref().unwrap_or_default();
        let namespace = metadata.namespace.as_deref().unwrap_or_default();
        if self.definition.key() == CRDS.key() {
            return self.note_crd(name, notice);
        }
        if self.part == Part::Records {
            return self.note_record(metadata, notice);
        }
        let address = Address::new(self.definition, namespace, name);
        let queue = &self.runtime.queue;
        let concerns_dependents = match self.role {
            Some(Role::Usage(plugin)) => {
                self.unlisted.remove(&address);
                let metadata = Some(metadata).filter(|_| notice != Notice::Deleted);
                return self.runtime.usages.note(queue, plugin, &address, metadata);
            }
            Some(Role::Config(_)) if notice == Notice::Deleted => {
                self.generations.remove(&address);
                true
            }
            Some(Role::Config(_)) => {
                let generation = metadata.generation;
                self.generations.insert(address.clone(), generation) != Some(generation)
            }
            Some(Role::Managed(_)) | None => true,
        };
        if concerns_dependents {
            queue.wake_dependents(&address, metadata);
        }
        match notice {
            _ if self.role.is_none() => {}
            Notice::Listed => queue.notice(&address, metadata, Lane::Routine),
            Notice::Changed => queue.notice(&address, metadata, Lane::Prompt),
            Notice::Deleted => queue.wake(&address, Duration::ZERO),
        }
    }

    /// The index is already ahead of the watch for the kinds that this process reconciles.
    fn note_record(&self, metadata: &ObjectMeta, notice: Notice) {
        let store = &self.runtime.store;
        let holder = store.holder_of(metadata);
        match holder.filter(|it| self.runtime.role_of(it.address.definition).is_none()) {
            Some(holder) if notice == Notice::Deleted => store.index.evict(&holder),
            Some(_) => store.note(metadata),
            None => {}
        }
    }

    fn note_crd(&self, name: &str, notice: Notice) {
        self.installed.send_if_modified(|crds| {
            if notice == Notice::Deleted {
                crds.names.remove(name)
            } else {
                crds.names.insert(name.into())
            }
        });
    }
}
