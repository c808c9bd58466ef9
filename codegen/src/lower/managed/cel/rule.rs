//! A rule of ours, and what it stands for.

use serde_json::{Value, json};

use crate::glue::descriptor::Relation;

pub(super) const UNLESS_OBSERVING: &str = "!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)";

/// A rule that the generator writes.
#[derive(Clone, PartialEq)]
pub struct OwnRule {
    pub effect: RuleEffect,
    pub rule: String,
    pub message: String,
}

/// What one of our rules does. Paths are dotted JSON names below `spec.forProvider`.
#[derive(Clone, PartialEq)]
pub enum RuleEffect {
    Requires {
        path: String,
        demand: Demand,
    },
    /// The field cannot change.
    Fixes,
    /// The fields are set together, or not together.
    Relates {
        relation: Relation,
        paths: Vec<String>,
    },
}

/// When the API server refuses an object that lacks a field, from the least strict to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    Never,
    UnlessObserving,
    Always,
    /// Always, and neither a reference nor `initProvider` can stand in for it.
    Itself,
}

impl OwnRule {
    /// The rule as a CRD has it.
    pub fn to_json(&self) -> Value {
        json!({ "rule": self.rule, "message": self.message })
    }
}
