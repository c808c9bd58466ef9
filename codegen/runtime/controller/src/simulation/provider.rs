//! One life of the provider: its real queue and workers, with watches that are fed from memory.

use std::sync::Arc;
use std::time::Duration;

use clap::Parser;

use tokio::time::sleep;

use super::cluster::client;
use super::kinds::CATALOG;
use super::service::Service;
use super::world::{Shared, now};
use crate::cluster::{Api, SECRETS};
use crate::options::Options;
use crate::runtime::{Runtime, Served};
use crate::watch::handler::{Handler, Notice, Part};
use crate::workers;

pub const NAMESPACE: &str = "system";
pub const POLL: Duration = Duration::from_secs(40);
const WATCH_DELAY: Duration = Duration::from_millis(500);

/// It runs until its executor is dropped, which is a crash.
pub async fn run(world: Shared) {
    let options = Options::parse_from(["provider", "--plugin-dir=.", "--poll=40s", "--sync=80s"]);
    let (api, served) = (
        Api::new(client(world.clone()), CATALOG.name),
        Served::new(&CATALOG, &[]).unwrap(),
    );
    let service = Box::new(Service(world.clone()));
    let runtime = Arc::new(Runtime {
        clock: now,
        ..Runtime::new(&CATALOG, served, options, api, NAMESPACE, service)
    });
    while runtime.store.open().await.is_err() {}
    {
        let mut world = world.get();
        let listed = world
            .objects
            .iter()
            .map(|(path, it)| (path.clone(), it["metadata"].clone()));
        world.changed = listed.collect();
    }
    tokio::join!(workers::dispatch(&runtime), watch(&world, &runtime));
}

async fn watch(world: &Shared, runtime: &Runtime) {
    let definitions = runtime.served.definitions.iter().copied().chain([&SECRETS]);
    let handler = |definition| Handler::new(runtime, Default::default(), definition, Part::All);
    let mut handlers: Vec<_> = definitions.map(handler).collect();
    loop {
        let changed = std::mem::take(&mut world.get().changed);
        for (path, metadata) in changed {
            let notice = match world.get().objects.contains_key(&path) {
                true => Notice::Changed,
                false => Notice::Deleted,
            };
            let is_its_own =
                |it: &&mut Handler| path.contains(&format!("/{}/", it.definition.plural));
            let handler = handlers.iter_mut().find(is_its_own).unwrap();
            handler.handle(&serde_json::from_value(metadata).unwrap(), notice);
        }
        sleep(WATCH_DELAY).await;
    }
}
