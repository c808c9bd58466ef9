//! The generated provider, under its generated RBAC, with real Terraform providers and services.
//!
//! Starting a cluster is dear, so most tests share one, with a namespace to each.
//! Objects are polled every ten minutes unless they ask otherwise, so whatever a scenario waits for
//! has to come from a watch.

mod adoption;
mod approvals;
mod configurations;
mod confinement;
mod crashes;
mod data_sources;
mod deletion;
mod doubts;
mod inherited;
mod lifecycle;
mod limits;
mod moving;
mod operation;
mod places;
mod plan;
mod references;
mod restores;
mod scene;
mod state;
mod updates;
mod upgrade;
mod vault;

use serde_json::{Value, json};

use scene::{Running, Scene};

fn spec(for_provider: Value) -> Value {
    json!({ "forProvider": for_provider })
}

/// The spec of a restapi object that sends this thing.
fn thing(data: Value) -> Value {
    spec(json!({ "path": "/things", "data": data.to_string(), "ignoreServerAdditions": true }))
}

fn using(spec: Value, kind: &str, name: &str) -> Value {
    with(
        spec,
        "providerConfigRef",
        json!({ "kind": kind, "name": name }),
    )
}

/// A spec with one more member.
fn with(mut spec: Value, key: &str, value: Value) -> Value {
    spec[key] = value;
    spec
}
