//! What an object says of the changes that wait for a person, and what its provider shows of them.

use crate::{Enum, Json, Object};

/// Which changes wait for a person.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct ChangePolicy {
    /// The default is `Refused`, unless the kind's mapping has `replace: true`.
    pub replace: Option<ReplacePolicy>,
    /// The default is `Automatic`.
    pub update: Option<UpdatePolicy>,
}

/// Whether a change may delete the resource and create another.
#[derive(Clone, Debug, PartialEq, Eq, Enum)]
pub enum ReplacePolicy {
    /// It may not.
    Refused,
    /// Once a person has approved its plan.
    Approved,
    /// At once.
    Automatic,
    /// A value that this crate does not know.
    #[json(unknown)]
    Unknown_(String),
}

/// When an update is applied.
#[derive(Clone, Debug, PartialEq, Eq, Enum)]
pub enum UpdatePolicy {
    /// At once.
    Automatic,
    /// Once a person has approved its plan.
    Approved,
    /// A value that this crate does not know.
    #[json(unknown)]
    Unknown_(String),
}

/// What would happen next to the resource of an object that waits.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct Plan {
    /// Such as `Adopt`, `Update` or `Replace`.
    pub action: Option<String>,
    /// The fields that would change.
    pub changes: Option<Vec<PlannedChange>>,
    /// The value for the annotation [`Plan::APPROVE`]. Without one, no approval can help.
    pub digest: Option<String>,
}

impl Plan {
    /// The annotation that lets a plan run, once.
    pub const APPROVE: &str = "provider.codegen/approve";
}

/// One field that would change. A secret shows only that it would.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct PlannedChange {
    /// The change cannot be made in place.
    #[json = "forcesReplacement"]
    pub forces_replacement: Option<bool>,
    /// The value that the resource has.
    pub from: Option<Json>,
    /// Below `spec.forProvider`, such as `rule[0].days`.
    pub path: Option<String>,
    /// The value that it would get.
    pub to: Option<Json>,
}
