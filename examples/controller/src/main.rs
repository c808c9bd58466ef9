//! A controller for every kind of the tls, random and local providers.
//!
//! It keeps nothing on disk: each reconcile rebuilds Terraform's state from the object's status
//! and its connection Secret. `TOFU_PLUGIN_DIR` names a folder of providers, if there is one.

mod reconcile;
mod store;
mod tofu;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::runtime::controller::{Action, Config};
use kube::runtime::{Controller, watcher};
use kube::{Api, Client};
use provider_apis::support::{Managed, Visitor, install_crds};
use provider_apis::{REGISTRY, local, random, tls};
use store::Store;
use tokio::task::JoinSet;

const RESYNC: Duration = Duration::from_secs(600);
const RETRY: Duration = Duration::from_secs(2);

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let client = Client::try_default().await?;
    install_crds(&client, store::MANAGER, REGISTRY.crds()).await?;
    let mut starter = Starter {
        store: Arc::new(Store::new(client)),
        running: JoinSet::new(),
    };
    tls::core::visit(&mut starter);
    random::core::visit(&mut starter);
    local::core::visit(&mut starter);
    starter.running.join_all().await;
    Ok(())
}

struct Starter {
    store: Arc<Store>,
    running: JoinSet<()>,
}

impl Visitor for Starter {
    fn managed<K: Managed>(&mut self) {
        let controller = Controller::new(
            Api::<K>::all(self.store.client.clone()),
            watcher::Config::default(),
        );
        let reconcile = |object: Arc<K>, store: Arc<Store>| async move {
            let label = format!(
                "{} {}",
                K::info().kind,
                object.meta().name.as_deref().unwrap_or_default()
            );
            let outcome = reconcile::reconcile(&*object, &store).await;
            eprintln!(
                "{label}: {}",
                outcome
                    .as_ref()
                    .map_or_else(|error| format!("{error:#}"), |()| "reconciled".into())
            );
            Ok::<_, std::convert::Infallible>(Action::requeue(if outcome.is_ok() {
                RESYNC
            } else {
                RETRY
            }))
        };
        let results = controller
            .with_config(Config::default().concurrency(2))
            .run(reconcile, |_, never, _| match *never {}, self.store.clone());
        self.running.spawn(results.for_each(|_| async {}));
    }
}
