//! Resolving references among manifests, where a target may wait for references of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use pollster::block_on;
use serde_json::Value;

use super::manifest::Manifest;
use crate::glue::descriptor::Gvk;
use crate::glue::{self, Cluster, Error, MemoryCluster, Reach};

/// A cycle of `resolve: Always` could replace values for ever. So an object that gains no value wakes
/// its readers only this many times.
const MOST_REPLACEMENTS: usize = 8;

/// Resolves all that can be. An object is tried again only when one that it read has changed.
pub(super) fn resolve_all(objects: &mut [Manifest], cluster: &mut MemoryCluster, reach: Reach) {
    let mut readers = HashMap::<ObjectId, Vec<usize>>::new();
    let mut replacements = vec![0; objects.len()];
    let mut due: BTreeSet<usize> = (0..objects.len()).collect();
    while !due.is_empty() {
        // In rounds, so that an object with many targets is not tried again after each.
        for index in std::mem::take(&mut due) {
            let object = &mut objects[index];
            let before = object.json.clone();
            for target in resolve_one(object, cluster, reach) {
                readers.entry(target).or_default().push(index);
            }
            if object.json == before {
                continue;
            }
            cluster.insert(object.json.clone());
            let has_gained = scalars(&object.json) > scalars(&before);
            replacements[index] += usize::from(!has_gained);
            if replacements[index] <= MOST_REPLACEMENTS {
                let waiting = readers.remove(&ObjectId::of(&object.json));
                due.extend(waiting.unwrap_or_default());
            }
        }
    }
}

/// Gives the objects that were read.
fn resolve_one(object: &mut Manifest, cluster: &MemoryCluster, reach: Reach) -> Vec<ObjectId> {
    let watched = Watched {
        cluster,
        read: Mutex::default(),
    };
    let resolving = glue::resolve(object.descriptor, &mut object.json, &watched, reach);
    object.unresolved = match block_on(resolving) {
        Err(Error::Unresolved(unresolved)) => unresolved,
        _ => Vec::new(),
    };
    let read = watched.read.into_inner();
    read.unwrap_or_else(PoisonError::into_inner)
}

fn scalars(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(scalars).sum(),
        Value::Object(members) => members.values().map(scalars).sum(),
        _ => 1,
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
