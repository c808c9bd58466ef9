//! The CEL rules that a descriptor stands for: required inputs, relations and immutable fields.
//!
//! Rules stop at lists and maps, where their cost would be multiplied past the server's budget.

mod immutable;
mod place;
mod relations;
mod required;

use serde_json::{Value, json};

use crate::glue::Descriptor;
use place::Place;

const UNLESS_OBSERVING: &str = "!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)";

/// A rule that the generator writes.
#[derive(Clone, PartialEq)]
pub struct OwnRule {
    pub topic: RuleTopic,
    pub rule: String,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleTopic {
    /// On `spec`.
    Required,
    /// On `spec`.
    Relation,
    /// On the root, where status shows whether the resource exists.
    Immutable,
}

impl OwnRule {
    /// The rule as a CRD has it.
    pub fn to_json(&self) -> Value {
        json!({ "rule": self.rule, "message": self.message })
    }
}

/// The rules that hold for every variant of a kind.
pub fn rules(descriptor: &Descriptor) -> Vec<OwnRule> {
    let variants = &descriptor.variants;
    let places: Vec<_> = variants
        .iter()
        .map(|variant| Place::all(&variant.fields))
        .collect();
    let mut rules = required::rules(&places);
    let mut others = std::iter::zip(variants, &places).map(|(variant, places)| {
        let mut own = relations::rules(variant);
        own.extend(places.iter().filter_map(immutable::rule));
        own
    });
    let mut shared = others.next().unwrap_or_default();
    for own in others {
        shared.retain(|rule| own.contains(rule));
    }
    rules.extend(shared);
    rules
}
