//! The run-time half of the generated API: all behaviour lives here, once.
//!
//! - [`Managed`] is what a controller calls on a kind that Terraform manages.
//! - [`Typed`], [`Kind`] and [`Registry`] describe kinds and hand out their CRDs.
//! - [`glue`] does the work on plain JSON.
//! - With the `client` feature, `KubeCluster` and `install_crds` talk to a real cluster.

extern crate self as support;

#[cfg(feature = "client")]
mod client;
mod crossplane;
pub mod glue;
mod kind;
mod managed;
mod meta;
mod plan;
#[doc(hidden)]
pub mod reflect;
mod values;
mod visitor;

#[cfg(feature = "client")]
pub use client::{KubeCluster, install_crds, is_about_an_absent_object};
pub use crossplane::*;
pub use derive::{Choice, Enum, Object, Resource};
pub use glue::descriptor::Scope;
pub use glue::{
    Action, Cluster, Configuration, ConnectionDetails, Descriptor, Error, Id, Inputs,
    MemoryCluster, Owner, Policies, Reach, Resolution, Result, State,
};
pub use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
pub use kind::{Kind, Registry, Typed};
pub use kube::core::ObjectList as List;
pub use managed::Managed;
pub use meta::{IntOrString, MetaCondition, Quantity};
pub use plan::{ChangePolicy, Plan, PlannedChange, ReplacePolicy, UpdatePolicy};
pub use values::{Base64, DateTime, Json, Map, Nullable, Number};
pub use visitor::Visitor;
pub use {k8s_openapi, kube, serde, serde_json};
