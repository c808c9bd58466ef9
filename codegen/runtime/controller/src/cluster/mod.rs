//! The Kubernetes side: requests, watches, CRDs and the Lease.

mod address;
mod api;
pub mod conditions;
pub mod crds;
pub mod election;
mod reader;
pub mod secret;
pub mod watch;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value as Json, json};
use support::Scope::{Cluster, Namespaced};

use crate::catalog::Definition;
pub use address::Address;
pub use api::{Api, ApiError};
pub use reader::Reader;
pub use support::glue::is_being_deleted;

pub static SECRETS: Definition = Definition::built_in(("", "v1"), "Secret", "secrets", Namespaced);
/// Crossplane grants the core group's events, and not those of `events.k8s.io`.
pub static EVENTS: Definition = Definition::built_in(("", "v1"), "Event", "events", Namespaced);
pub static LEASES: Definition =
    Definition::built_in(("coordination.k8s.io", "v1"), "Lease", "leases", Namespaced);
pub static CRDS: Definition = Definition::built_in(
    ("apiextensions.k8s.io", "v1"),
    "CustomResourceDefinition",
    "customresourcedefinitions",
    Cluster,
);

/// A text at a JSON pointer, unless it is empty.
pub fn text_at<'a>(object: &'a Json, pointer: &str) -> Option<&'a str> {
    let text = object.pointer(pointer)?.as_str()?;
    (!text.is_empty()).then_some(text)
}

pub fn uid_of(object: &Json) -> &str {
    text_at(object, "/metadata/uid").unwrap_or_default()
}

pub fn version_of(object: &Json) -> &str {
    text_at(object, "/metadata/resourceVersion").unwrap_or_default()
}

pub fn finalizers_of(object: &Json) -> Vec<&str> {
    let listed = object["metadata"]["finalizers"].as_array();
    listed
        .into_iter()
        .flatten()
        .filter_map(Json::as_str)
        .collect()
}

/// Adds a finalizer or removes it, and leaves an object that is already so untouched.
pub fn set_finalizer(object: &mut Json, name: &str, present: bool) {
    let mut finalizers = finalizers_of(object);
    if finalizers.contains(&name) == present {
        return;
    }
    finalizers.retain(|other| *other != name);
    if present {
        finalizers.push(name);
    }
    object["metadata"]["finalizers"] = json!(finalizers);
}

/// An owner reference, which makes garbage collection remove an object with this one.
pub fn controlled_by(owner: &Json) -> Json {
    json!({
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"],
        "controller": true,
    })
}

/// RFC 3339 in whole seconds.
pub fn format_time(time: Timestamp) -> String {
    format!("{time:.0}")
}
