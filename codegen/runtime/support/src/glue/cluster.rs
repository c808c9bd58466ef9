//! The little that the support code asks of a cluster, and a cluster in memory.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Result;
use super::descriptor::Gvk;
use super::subject::namespace_of;

/// Read access to objects as JSON. `namespace` is ignored for a cluster-scoped kind.
pub trait Cluster: Sync {
    /// One object, or `None` if it does not exist.
    fn get(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        name: &str,
    ) -> impl Future<Output = Result<Option<Value>>> + Send;

    /// The objects that have all these labels, in any order.
    fn list(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        labels: &BTreeMap<String, String>,
    ) -> impl Future<Output = Result<Vec<Value>>> + Send;
}

/// A [`Cluster`] for tests and for `codegen render`. It serves an object at every version.
///
/// It may hold Secrets, so it has no `Debug`.
#[derive(Clone, Default)]
pub struct MemoryCluster {
    /// By group and kind.
    kinds: BTreeMap<(String, String), Objects>,
}

#[derive(Clone, Default)]
struct Objects {
    all: BTreeMap<ObjectKey, Value>,
    /// Those that have, or once had, each label and value.
    by_label: BTreeMap<(String, String), BTreeSet<ObjectKey>>,
}

impl Objects {
    /// The objects that may have all these labels: those that have the rarest of them.
    fn candidates(&self, labels: &BTreeMap<String, String>) -> Vec<&Value> {
        let holders = labels
            .clone()
            .into_iter()
            .map(|label| self.by_label.get(&label));
        match holders.min_by_key(|keys| keys.map(BTreeSet::len)) {
            Some(keys) => keys
                .into_iter()
                .flatten()
                .filter_map(|key| self.all.get(key))
                .collect(),
            None => self.all.values().collect(),
        }
    }
}

/// A name and a namespace.
type ObjectKey = (String, Option<String>);

impl MemoryCluster {
    /// Adds or replaces an object. One without a type or a name cannot be found, and is dropped.
    pub fn insert(&mut self, object: Value) {
        if let (Some(gvk), Some(name)) = (Gvk::of(&object), object["metadata"]["name"].as_str()) {
            let key: ObjectKey = (name.into(), namespace_of(&object).map(String::from));
            let objects = self.kinds.entry((gvk.group, gvk.kind)).or_default();
            for (label, value) in object["metadata"]["labels"]
                .as_object()
                .into_iter()
                .flatten()
            {
                let label = (label.clone(), value.as_str().unwrap_or_default().into());
                objects
                    .by_label
                    .entry(label)
                    .or_default()
                    .insert(key.clone());
            }
            objects.all.insert(key, object);
        }
    }

    fn objects(&self, kind: &Gvk) -> Option<&Objects> {
        self.kinds.get(&(kind.group.clone(), kind.kind.clone()))
    }
}

impl FromIterator<Value> for MemoryCluster {
    fn from_iter<I: IntoIterator<Item = Value>>(objects: I) -> Self {
        let mut cluster = Self::default();
        objects
            .into_iter()
            .for_each(|object| cluster.insert(object));
        cluster
    }
}

impl Cluster for MemoryCluster {
    async fn get(&self, kind: &Gvk, namespace: Option<&str>, name: &str) -> Result<Option<Value>> {
        let find = |namespace: Option<&str>| {
            self.objects(kind)?
                .all
                .get(&(name.into(), namespace.map(String::from)))
        };
        Ok(find(namespace).or_else(|| find(None)).cloned())
    }

    async fn list(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        labels: &BTreeMap<String, String>,
    ) -> Result<Vec<Value>> {
        let matches = |object: &&Value| {
            namespace_of(object).is_none_or(|own| Some(own) == namespace)
                && labels
                    .iter()
                    .all(|(key, value)| object["metadata"]["labels"][key] == *value)
        };
        Ok(self
            .objects(kind)
            .into_iter()
            .flat_map(|objects| objects.candidates(labels))
            .filter(matches)
            .cloned()
            .collect())
    }
}

/// The annotations of an object's namespace; null if there are none.
pub(super) async fn namespace_annotations(cluster: &impl Cluster, object: &Value) -> Result<Value> {
    let Some(name) = namespace_of(object) else {
        return Ok(Value::Null);
    };
    let namespace = cluster.get(&Gvk::core("Namespace"), None, name).await?;
    Ok(namespace
        .map(|namespace| namespace["metadata"]["annotations"].clone())
        .unwrap_or_default())
}
