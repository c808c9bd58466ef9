//! Resolving references among manifests, where a target may wait for references of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use pollster::block_on;
use serde_json::Value;

use super::manifest::Manifest;
use crate::glue::descriptor::Gvk;
use crate::glue::{self, Cluster, Error, MemoryCluster, Reach};

/// Resolves all that can be. An object is tried again only when one that it read has changed.
pub(super) fn resolve_all(objects: &mut [Manifest], cluster: &mut MemoryCluster, reach: Reach) {
    let mut readers = HashMap::<ObjectId, Vec<usize>>::new();
    let mut due: BTreeSet<usize> = (0..objects.len()).collect();
    while let Some(index) = due.pop_first() {
        let object = &mut objects[index];
        let before = object.json.clone();
        let watched = Watched {
            cluster,
            read: Mutex::default(),
        };
        let unresolved = match block_on(glue::resolve(
            object.descriptor,
            &mut object.json,
            &watched,
            reach,
        )) {
            Err(Error::Unresolved(unresolved)) => unresolved,
            _ => Vec::new(),
        };
        if !unresolved.is_empty() {
            for target in watched
                .read
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner)
            {
                readers.entry(target).or_default().push(index);
            }
        }
        // A cycle of `resolve: Always` could change values for ever, so only progress wakes others.
        let has_advanced = unresolved.is_empty() || unresolved != object.unresolved;
        object.unresolved = unresolved;
        if object.json != before {
            cluster.insert(object.json.clone());
            if has_advanced {
                due.extend(
                    readers
                        .remove(&ObjectId::of(&object.json))
                        .unwrap_or_default(),
                );
            }
        }
    }
}

/// Tells objects apart well enough: two that share one only wake each other's readers.
#[derive(PartialEq, Eq, Hash)]
struct ObjectId([Value; 3]);

impl ObjectId {
    fn of(object: &Value) -> Self {
        let metadata = &object["metadata"];
        Self([&object["kind"], &metadata["namespace"], &metadata["name"]].map(Value::clone))
    }
}

/// A cluster that notes which objects it gave out.
struct Watched<'a> {
    cluster: &'a MemoryCluster,
    read: Mutex<Vec<ObjectId>>,
}

impl Watched<'_> {
    fn note(&self, objects: &[Value]) {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        read.extend(objects.iter().map(ObjectId::of));
    }
}

impl Cluster for Watched<'_> {
    async fn get(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        name: &str,
    ) -> glue::Result<Option<Value>> {
        let found = self.cluster.get(kind, namespace, name).await?;
        self.note(found.as_slice());
        Ok(found)
    }

    async fn list(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        labels: &BTreeMap<String, String>,
    ) -> glue::Result<Vec<Value>> {
        let found = self.cluster.list(kind, namespace, labels).await?;
        self.note(&found);
        Ok(found)
    }
}
