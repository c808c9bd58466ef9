//! Keeping one watch alive for each kind.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::api::{ApiResource, DynamicObject};
use kube::core::PartialObjectMeta;
use kube::runtime::watcher::{self, Event};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout_at};

use super::handler::{Handler, Installed, Notice, Part};
use crate::backoff::backoff;
use crate::catalog::Definition;
use crate::cluster::{CRDS, SECRETS};
use crate::runtime::Runtime;
use crate::state::SECRET_TYPE;

/// How often a missing kind is tried where CRDs may not be watched.
const BLIND_RETRY: Duration = Duration::from_secs(10);

/// Why a watch has to list again.
enum Break {
    NotServed,
    /// The server may have come back with an earlier history, in which a watch would hear nothing.
    Failed,
    Routine,
}

/// Starts a watch for each kind that comes to be wanted. It never returns.
pub async fn keep_watching(runtime: &Arc<Runtime>) {
    let installed = watch::Sender::<Installed>::default();
    if runtime.served.kinds.len() < runtime.catalog.kinds.len() {
        tokio::spawn(follow(
            runtime.clone(),
            installed.clone(),
            &SECRETS,
            Part::Records,
        ));
    }
    loop {
        for definition in runtime.watched.newly_added().await {
            tokio::spawn(follow(
                runtime.clone(),
                installed.clone(),
                definition,
                Part::All,
            ));
        }
    }
}

async fn follow(
    runtime: Arc<Runtime>,
    installed: watch::Sender<Installed>,
    definition: &'static Definition,
    part: Part,
) {
    let (mut crds, name) = (installed.subscribe(), definition.crd_name());
    let mut handler = Handler::new(&runtime, installed, definition, part);
    loop {
        let is_built_in = definition.crd.is_empty();
        let may_exist =
            |crds: &Installed| is_built_in || crds.is_hidden || crds.names.contains(&name);
        _ = crds.wait_for(may_exist).await;
        let pause = match watch_once(&mut handler).await {
            // A new CRD is served a moment after it appears.
            Break::NotServed => (backoff(handler.failures) / 4).min(BLIND_RETRY),
            Break::Failed => backoff(handler.failures).mul_f64(0.25 + fastrand::f64() / 2.0),
            Break::Routine => Duration::ZERO,
        };
        sleep(pause).await;
    }
}

/// Lists, and watches from there.
async fn watch_once(handler: &mut Handler<'_>) -> Break {
    let (runtime, definition) = (handler.runtime, handler.definition);
    let resource = ApiResource {
        group: definition.group.into(),
        version: definition.version.into(),
        api_version: definition.api_version(),
        kind: definition.kind.into(),
        plural: definition.plural.into(),
    };
    let (client, mut config) = (runtime.api.client.clone(), watcher::Config::default());
    let api = match handler.part {
        Part::All => kube::Api::<PartialObjectMeta<DynamicObject>>::all_with(client, &resource),
        Part::Records => kube::Api::namespaced_with(client, &runtime.namespace, &resource),
    };
    if definition.key() == SECRETS.key() {
        let operator = if handler.part == Part::Records {
            "="
        } else {
            "!="
        };
        config = config.fields(&format!("type{operator}{SECRET_TYPE}"));
    }
    let mut events = Box::pin(watcher::watcher(api, config));
    let until = Instant::now()
        + runtime
            .options
            .sync
            .max(BLIND_RETRY)
            .mul_f64(1.0 + fastrand::f64());
    while let Ok(Some(event)) = timeout_at(until, events.next()).await {
        match event {
            Ok(Event::Init) => handler.begin_list(),
            Ok(Event::InitDone) => handler.end_list(),
            Ok(Event::InitApply(object)) => handler.handle(&object.metadata, Notice::Listed),
            Ok(Event::Apply(object)) => handler.handle(&object.metadata, Notice::Changed),
            Ok(Event::Delete(object)) => handler.handle(&object.metadata, Notice::Deleted),
            // The watch has fallen behind, and lists again.
            Err(error) if code_of(&error) == Some(410) => {}
            Err(error) => {
                handler.failures += 1;
                if code_of(&error) == Some(404) {
                    return Break::NotServed;
                }
                complain(handler, &error);
                return Break::Failed;
            }
        }
    }
    Break::Routine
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

fn complain(handler: &Handler, error: &watcher::Error) {
    let (definition, installed) = (handler.definition, &handler.installed);
    if definition.key() == CRDS.key() && code_of(error) == Some(403) {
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
