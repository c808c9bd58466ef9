//! The rules that the first release wrote. This describes stored files, so it never follows the generator.

use std::collections::{BTreeMap, HashMap};

use super::rule::{Demand, RuleEffect};
use crate::glue::Descriptor;
use crate::glue::descriptor::{Field, Presence};
use crate::model::schema::{Keyword, Schema};
use crate::names::cel_name;

const UNLESS_OBSERVING: &str = "!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)";

/// An input that is in no list or map.
struct RuleInput<'d> {
    /// The field's own name, then those that can stand in for it in any variant.
    keys: Vec<&'d str>,
    is_required: bool,
    parent_sides: &'static [&'static str],
    sides: &'static [&'static str],
}

const BOTH_SIDES: &[&str] = &["forProvider", "initProvider"];
const ONE_SIDE: &[&str] = &["forProvider"];

/// The rules on `spec` that a descriptor can have led to, by expression.
pub fn rules(descriptor: &Descriptor, spec: &Schema) -> HashMap<String, RuleEffect> {
    let mut inputs = BTreeMap::new();
    for variant in &descriptor.variants {
        collect(&variant.fields, &[], BOTH_SIDES, &mut inputs);
    }
    let mut rules = HashMap::new();
    for (names, input) in &inputs {
        let path = || names.join(".");
        let parents = &names[..names.len() - 1];
        if input.is_required
            && let Some(rule) = required_rule(parents, input)
        {
            rules.insert(
                rule,
                RuleEffect::Requires {
                    path: path(),
                    demand: Demand::UnlessObserving,
                },
            );
        }
        if is_immutable(spec, names)
            && let Some(rule) = kept_rule(parents, input)
        {
            rules.insert(rule, RuleEffect::Fixes);
        }
    }
    rules
}

fn collect<'d>(
    fields: &'d [Field],
    parents: &[&'d str],
    parent_sides: &'static [&'static str],
    inputs: &mut BTreeMap<Vec<&'d str>, RuleInput<'d>>,
) {
    for field in fields.iter().filter(|field| field.in_parameters()) {
        let names = [parents, &[field.json_name.as_str()]].concat();
        let sides = if field.in_init_parameters() {
            parent_sides
        } else {
            ONE_SIDE
        };
        if field.is_single() && field.secret.is_none() {
            collect(&field.fields, &names, sides, inputs);
        }
        let input = inputs.entry(names).or_insert(RuleInput {
            keys: Vec::new(),
            is_required: field.presence == Presence::Required,
            parent_sides,
            sides,
        });
        for key in field.keys() {
            if !input.keys.contains(&key) {
                input.keys.push(key);
            }
        }
    }
}

/// The only rule that a field itself could carry was `self == oldSelf`.
fn is_immutable(spec: &Schema, names: &[&str]) -> bool {
    let mut path = std::iter::once(&"forProvider").chain(names);
    path.try_fold(spec, |schema, name| schema.property(name))
        .is_some_and(|schema| schema.has(Keyword::Validations))
}

fn required_rule(parents: &[&str], input: &RuleInput) -> Option<String> {
    let mut terms = vec![UNLESS_OBSERVING.to_owned()];
    if let Some((parent, outer)) = parents.split_last() {
        let has_parent = on_any_side(input.parent_sides, outer, &[parent])?;
        terms.push(format!("!({has_parent})"));
    }
    terms.push(on_any_side(input.sides, parents, &input.keys)?);
    Some(terms.join(" || "))
}

fn kept_rule(parents: &[&str], input: &RuleInput) -> Option<String> {
    let mut terms = Vec::new();
    for side in input.sides {
        let before = has("oldSelf", side, parents, &input.keys[..1])?;
        let after = has("self", side, parents, &input.keys[..1])?;
        terms.push(format!("(!{before} || {after})"));
    }
    Some(terms.join(" && "))
}

fn on_any_side(sides: &[&str], parents: &[&str], keys: &[&str]) -> Option<String> {
    let terms = sides.iter().map(|side| has("self", side, parents, keys));
    Some(terms.collect::<Option<Vec<_>>>()?.join(" || "))
}

fn has(root: &str, side: &str, parents: &[&str], keys: &[&str]) -> Option<String> {
    let mut path = format!("{root}.{side}");
    let mut guards = Vec::new();
    if side == "initProvider" {
        guards.push(format!("has({path})"));
    }
    for parent in parents {
        path = format!("{path}.{}", cel_name(parent)?);
        guards.push(format!("has({path})"));
    }
    let mut tests = Vec::new();
    for key in keys {
        tests.push(format!("has({path}.{})", cel_name(key)?));
    }
    let (guards, any) = (guards.join(" && "), tests.join(" || "));
    Some(if guards.is_empty() {
        any
    } else if keys.len() > 1 {
        format!("({guards} && ({any}))")
    } else {
        format!("({guards} && {any})")
    })
}
