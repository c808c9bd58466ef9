//! The kinds of Kubernetes itself that the provider uses.

use support::Scope::{Cluster, Namespaced};

use crate::catalog::Definition;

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
