//! The CEL rules that a descriptor accounts for. Their changes are reported with their fields.
//!
//! A rule is ours only if its whole expression is one that the descriptor gives rise to. Any other
//! stays in the schema, and is compared as a rule.

use std::collections::HashMap;

use super::format1;
use super::schema::Demand;
use crate::glue::Descriptor;
use crate::model::schema::{Keyword, Schema};

/// What one of our rules does to the field at a dotted path.
pub struct RuleEffect {
    pub path: String,
    pub demand: Demand,
}

/// Removes our rules from a root schema, and gives what they require.
pub fn take(root: &mut Schema, descriptor: &Descriptor) -> HashMap<String, Demand> {
    let mut demands = HashMap::new();
    let Some(spec) = root.property_mut("spec") else {
        return demands;
    };
    if !spec.has(Keyword::Validations) {
        return demands;
    }
    let ours = format1::rules(descriptor, spec);
    let mut others = Vec::new();
    for rule in spec.list_of(Keyword::Validations) {
        let expression = rule["rule"].as_str().unwrap_or_default();
        match ours.get(expression) {
            Some(effect) if effect.demand == Demand::Never => {}
            Some(effect) => {
                demands.insert(effect.path.clone(), effect.demand);
            }
            None => others.push(rule.clone()),
        }
    }
    spec.set(Keyword::Validations, others);
    demands
}
