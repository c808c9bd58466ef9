//! Where an object is in the API.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde_json::{Value as Json, json};
use support::Scope;

use crate::catalog::Definition;

/// One object or, with an empty name, all objects of a kind in a namespace.
#[derive(Clone)]
pub struct Address {
    pub definition: &'static Definition,
    /// Empty for a cluster-scoped kind.
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl Address {
    /// The namespace is dropped if the kind has none.
    pub fn new(definition: &'static Definition, namespace: &str, name: &str) -> Self {
        let namespace = match definition.scope {
            Scope::Namespaced => namespace,
            Scope::Cluster => "",
        };
        Self {
            definition,
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    pub fn collection(&self) -> Self {
        Self::new(self.definition, &self.namespace, "")
    }

    /// The URL path of the collection.
    pub fn path(&self) -> String {
        let definition = self.definition;
        let root = if definition.group.is_empty() {
            "api"
        } else {
            "apis"
        };
        let (version, plural) = (definition.api_version(), definition.plural);
        match &*self.namespace {
            "" => format!("/{root}/{version}/{plural}"),
            namespace => format!("/{root}/{version}/namespaces/{namespace}/{plural}"),
        }
    }

    /// Whether an object can be here. Names come from specs, and must not change a URL's meaning.
    pub fn is_valid(&self) -> bool {
        let is_segment = |text: &str| {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:".contains(c);
            !matches!(text, "" | "." | "..") && text.chars().all(is_plain)
        };
        is_segment(&self.name)
            && (self.definition.scope == Scope::Cluster || is_segment(&self.namespace))
    }

    /// An object with nothing but this address.
    pub fn blank(&self) -> Json {
        let mut object = json!({
            "apiVersion": self.definition.api_version(),
            "kind": self.definition.kind,
            "metadata": { "name": &*self.name },
        });
        if !self.namespace.is_empty() {
            object["metadata"]["namespace"] = (*self.namespace).into();
        }
        object
    }

    /// Stays the same across API versions and restarts.
    pub fn key(&self) -> impl Ord + Hash + serde::Serialize {
        (self.definition.key(), &*self.namespace, &*self.name)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &*self.namespace {
            "" => write!(out, "{} {}", self.definition.kind, self.name),
            namespace => write!(out, "{} {namespace}/{}", self.definition.kind, self.name),
        }
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Address {}

impl PartialOrd for Address {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Address {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
