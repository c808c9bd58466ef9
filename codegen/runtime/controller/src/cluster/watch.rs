//! Watches. They receive only metadata and keep none of it, so memory does not grow with the
//! cluster's Secrets or CRDs, and no object's content can upset them.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::StreamExt;
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use kube::core::PartialObjectMeta;
use kube::runtime::watcher::{self, Event};
use tokio::sync::watch;

use super::{Address, CRDS, SECRETS};
use crate::catalog::Definition;
use crate::lock;
use crate::queue::{Lane, backoff};
use crate::runtime::{Role, Runtime};

/// How often a missing kind is tried where CRDs may not be watched.
const BLIND_RETRY: Duration = Duration::from_secs(10);

/// The watches that run, and the CRDs that they wait for.
#[derive(Default)]
pub struct Watches {
    started: Mutex<HashSet<(&'static str, &'static str)>>,
    installed: watch::Sender<Installed>,
}

#[derive(Default)]
struct Installed {
    names: HashSet<String>,
    /// The CRDs may not be listed, so each kind has to be tried.
    is_hidden: bool,
}

/// How a watch came to hear of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notice {
    Listed,
    Changed,
    Deleted,
}

/// Starts to watch a kind, unless that has been done. The watch waits for the kind's CRD.
pub fn ensure(runtime: &Arc<Runtime>, definition: &'static Definition) {
    if lock(&runtime.watches.started).insert(definition.key()) {
        tokio::spawn(follow(runtime.clone(), definition));
    }
}

async fn follow(runtime: Arc<Runtime>, definition: &'static Definition) {
    let mut installed = runtime.watches.installed.subscribe();
    let name = definition.crd_name();
    let mut handler = Handler {
        runtime: &runtime,
        role: runtime.role_of(definition),
        generations: HashMap::new(),
    };
    let mut absences = 0;
    loop {
        let is_built_in = definition.crd.is_empty();
        let may_exist =
            |crds: &Installed| is_built_in || crds.is_hidden || crds.names.contains(&name);
        _ = installed.wait_for(may_exist).await;
        // A new CRD is served a moment after it appears.
        let was_served = until_absent(definition, &mut handler).await;
        absences = if was_served { 1 } else { absences + 1 };
        tokio::time::sleep((backoff(absences) / 4).min(BLIND_RETRY)).await;
    }
}

/// Watches until the kind is not served, and says whether it was at first.
async fn until_absent(definition: &'static Definition, handler: &mut Handler<'_>) -> bool {
    let resource = ApiResource {
        group: definition.group.into(),
        version: definition.version.into(),
        api_version: definition.api_version(),
        kind: definition.kind.into(),
        plural: definition.plural.into(),
    };
    let client = handler.runtime.api.client.clone();
    let api = kube::Api::<PartialObjectMeta<DynamicObject>>::all_with(client, &resource);
    let mut config = watcher::Config::default();
    if definition.key() == SECRETS.key() {
        config = config.fields(&format!("type!={}", crate::record::SECRET_TYPE));
    }
    let mut events = Box::pin(watcher::watcher(api, config));
    let (mut was_served, mut failures) = (false, 0);
    while let Some(event) = events.next().await {
        match event {
            Ok(Event::Init) => {}
            Ok(Event::InitDone) => (was_served, failures) = (true, 0),
            Ok(Event::InitApply(object)) => {
                handler.handle(definition, &object.metadata, Notice::Listed)
            }
            Ok(Event::Apply(object)) => {
                failures = 0;
                handler.handle(definition, &object.metadata, Notice::Changed);
            }
            Ok(Event::Delete(object)) => {
                handler.handle(definition, &object.metadata, Notice::Deleted)
            }
            Err(error) if code_of(&error) == Some(404) => break,
            // The watch has fallen behind, and lists again.
            Err(error) if code_of(&error) == Some(410) => {}
            Err(error) => {
                failures += 1;
                handler.complain(definition, &error);
                tokio::time::sleep(backoff(failures) / 2).await;
            }
        }
    }
    was_served
}

fn code_of(error: &watcher::Error) -> Option<u16> {
    use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(kube::Error::Api(status))
        | WatchStartFailed(kube::Error::Api(status))
        | WatchFailed(kube::Error::Api(status))
        | WatchError(status) => Some(status.code),
        _ => None,
    }
}

struct Handler<'a> {
    runtime: &'a Runtime,
    role: Option<Role>,
    /// Of configurations, whose status is of no interest to those who use them.
    generations: HashMap<Address, Option<i64>>,
}

impl Handler<'_> {
    fn handle(&mut self, definition: &'static Definition, metadata: &ObjectMeta, notice: Notice) {
        let name = metadata.name.as_deref().unwrap_or_default();
        let namespace = metadata.namespace.as_deref().unwrap_or_default();
        if definition.key() == CRDS.key() {
            return self.note_crd(name, notice);
        }
        let address = Address::new(definition, namespace, name);
        let queue = &self.runtime.queue;
        let concerns_dependents = match self.role {
            Some(Role::Usage(plugin)) => {
                return self.runtime.usages.note(queue, plugin, metadata, notice);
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

    fn note_crd(&self, name: &str, notice: Notice) {
        self.runtime.watches.installed.send_if_modified(|crds| {
            if notice == Notice::Deleted {
                crds.names.remove(name)
            } else {
                crds.names.insert(name.into())
            }
        });
    }

    fn complain(&self, definition: &Definition, error: &watcher::Error) {
        if definition.key() == CRDS.key() && code_of(error) == Some(403) {
            let installed = &self.runtime.watches.installed;
            if installed.send_if_modified(|crds| !std::mem::replace(&mut crds.is_hidden, true)) {
                tracing::info!("CRDs may not be watched, so missing kinds are tried in turn");
            }
        } else if code_of(error) == Some(429) {
            // The API server says so of every new CRD, until its cache is ready.
            tracing::debug!(kind = definition.kind, group = definition.group, %error, "a watch has to wait");
        } else {
            tracing::warn!(kind = definition.kind, group = definition.group, %error, "a watch failed");
        }
    }
}
