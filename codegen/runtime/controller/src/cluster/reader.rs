//! The cluster as one reconcile reads it. A change to anything that it read starts another.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;
use support::glue::descriptor::Gvk;
use support::{Cluster, Error};

use super::{Address, ApiError, SECRETS, version_of};
use crate::runtime::Runtime;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub runtime: &'a Arc<Runtime>,
    /// The object that is being reconciled.
    pub dependent: &'a Address,
}

impl Reader<'_> {
    pub async fn read(&self, address: &Address) -> Result<Option<Json>, ApiError> {
        // Before the request, so that no change can slip in between.
        self.depend_on(address);
        let object = self.runtime.api.get(address).await?;
        object.iter().for_each(|object| self.saw(object));
        Ok(object)
    }

    /// Says that this version of an object, read or written, needs no further reconcile.
    pub fn saw(&self, object: &Json) {
        self.runtime.queue.saw(self.dependent, version_of(object));
    }

    fn depend_on(&self, address: &Address) {
        self.runtime.queue.depend(self.dependent, address);
        super::watch::ensure(self.runtime, address.definition);
    }

    /// `None` for a kind that this program cannot watch, since it does not know it.
    fn address(&self, kind: &Gvk, namespace: Option<&str>, name: &str) -> Option<Address> {
        let definition = if *kind == Gvk::core(SECRETS.kind) {
            &SECRETS
        } else {
            &self
                .runtime
                .catalog
                .find(&kind.group, &kind.kind)?
                .definition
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
        match self.address(kind, namespace, name) {
            Some(address) => {
                let object = self.read(&address).await;
                object.map_err(|error| Error::Cluster(error.into()))
            }
            None => self.runtime.discovered.get(kind, namespace, name).await,
        }
    }

    async fn list(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        labels: &BTreeMap<String, String>,
    ) -> support::Result<Vec<Json>> {
        if let Some(collection) = self.address(kind, namespace, "") {
            self.depend_on(&collection);
        }
        self.runtime.discovered.list(kind, namespace, labels).await
    }
}
