//! The cluster as one reconcile reads it. A change to anything that it read starts another.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;

use serde_json::Value as Json;
use support::glue::descriptor::Gvk;
use support::{Cluster, Error, KubeCluster};
use tokio::sync::Notify;

use crate::catalog::{Catalog, Definition};
use crate::cluster::{Address, Api, ApiError, SECRETS, version_of};
use crate::lock;
use crate::overlay::Overlay;
use crate::schedule::Queue;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub api: &'a Api,
    /// Reads the kinds that the catalog lacks.
    pub discovered: &'a KubeCluster,
    pub catalog: &'static Catalog,
    pub queue: &'a Queue,
    pub watched: &'a Watched,
    pub overlay: Option<&'a Overlay>,
    /// The object that is being reconciled.
    pub dependent: &'a Address,
}

/// The kinds that are to be watched.
#[derive(Default)]
pub struct Watched {
    all: Mutex<HashSet<(&'static str, &'static str)>>,
    /// Those whose watch has not been started.
    waiting: Mutex<Vec<&'static Definition>>,
    added: Notify,
}

impl Watched {
    pub fn add(&self, definition: &'static Definition) {
        if lock(&self.all).insert(definition.key()) {
            lock(&self.waiting).push(definition);
            self.added.notify_one();
        }
    }

    /// Waits for kinds that no earlier call has given.
    pub async fn newly_added(&self) -> Vec<&'static Definition> {
        self.added.notified().await;
        std::mem::take(&mut lock(&self.waiting))
    }
}

impl Reader<'_> {
    pub async fn read(&self, address: &Address) -> Result<Option<Json>, ApiError> {
        if let Some(overlay) = self.overlay {
            return self.read_through(overlay, address).await;
        }
        // Before the request, so that no change can slip in between.
        self.depend_on(address, &BTreeMap::new());
        let object = self.api.get(address).await?;
        object.iter().for_each(|object| self.saw(object));
        Ok(object)
    }

    async fn read_through(
        &self,
        overlay: &Overlay,
        address: &Address,
    ) -> Result<Option<Json>, ApiError> {
        if let Some(answer) = overlay.get(address, self.dependent) {
            return answer;
        }
        let object = self.api.get(address).await?;
        overlay.remember(address, object.clone());
        Ok(object)
    }

    /// Says that this version of an object, read or written, needs no further reconcile.
    pub fn saw(&self, object: &Json) {
        self.queue.saw(self.dependent, version_of(object));
    }

    pub fn depend_on(&self, address: &Address, labels: &BTreeMap<String, String>) {
        self.queue.depend(self.dependent, address, labels);
        self.watched.add(address.definition);
    }

    /// `None` for a kind that this program cannot watch, since it does not know it.
    pub fn address(&self, kind: &Gvk, namespace: Option<&str>, name: &str) -> Option<Address> {
        let definition = match *kind == Gvk::core(SECRETS.kind) {
            true => &SECRETS,
            false => &self.catalog.find(&kind.group, &kind.kind)?.definition,
        };
        Some(Address::new(
            definition,
            namespace.unwrap_or_default(),
            name,
        ))
    }
}

impl Cluster for Reader<'_> {
    async fn get(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        name: &str,
    ) -> support::Result<Option<Json>> {
        let Some(address) = self.address(kind, namespace, name) else {
            return self.discovered.get(kind, namespace, name).await;
        };
        self.read(&address).await.map_err(|error| match error {
            ApiError::NotServed => Error::NotServed(kind.kind.clone()),
            error => Error::Cluster(error.into()),
        })
    }

    async fn list(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        labels: &BTreeMap<String, String>,
    ) -> support::Result<Vec<Json>> {
        let collection = self.address(kind, namespace, "");
        collection.iter().for_each(|it| self.depend_on(it, labels));
        let objects = self.discovered.list(kind, namespace, labels).await;
        if let (Some(overlay), Some(collection)) = (self.overlay, &collection) {
            // A manifest may be of a kind whose CRD is not installed yet.
            let listed = objects.or_else(|error| {
                matches!(error, Error::NotServed(_))
                    .then(Vec::new)
                    .ok_or(error)
            })?;
            let objects = overlay.list(collection, labels, listed, self.dependent);
            return objects.map_err(|error| Error::Cluster(error.into()));
        }
        let objects = objects?;
        // One that loses its label no longer wakes those who wait for the label.
        for object in &objects {
            let name = object["metadata"]["name"].as_str().unwrap_or_default();
            if let Some(address) = self.address(kind, namespace, name) {
                self.depend_on(&address, &BTreeMap::new());
                self.saw(object);
            }
        }
        Ok(objects)
    }
}
