//! The CEL rules that a descriptor stands for: required inputs, relations and immutable fields.
//!
//! Rules stop at lists and maps, where their cost would be multiplied past the server's budget.

mod format1;
mod immutable;
mod place;
mod relations;
mod required;
mod rule;

use std::collections::HashMap;

use serde_json::Value;

use crate::glue::Descriptor;
use crate::glue::descriptor::DescriptorFormat;
use crate::load::published::Demanded;
use crate::model::schema::Schema;
use place::Place;
pub use rule::{Demand, OwnRule, RuleEffect};

/// The rules that hold for every variant of a kind.
fn rules(descriptor: &Descriptor) -> Vec<OwnRule> {
    let variants = &descriptor.variants;
    let places: Vec<_> = variants
        .iter()
        .map(|variant| Place::all(&variant.fields))
        .collect();
    let mut rules = required::rules(&places);
    let mut others = std::iter::zip(variants, &places).map(|(variant, places)| {
        let mut own = relations::rules(variant);
        own.extend(
            places
                .iter()
                .filter_map(|place| immutable::rule(place, descriptor.shows_plans)),
        );
        own
    });
    let mut shared = others.next().unwrap_or_default();
    for own in others {
        shared.retain(|rule| own.contains(rule));
    }
    rules.extend(shared);
    rules
}

/// The rules that a CRD gets: all, less the demands that `admission` leaves to the provider.
pub fn enforced(descriptor: &Descriptor, demanded: Demanded) -> Vec<OwnRule> {
    let mut rules = rules(descriptor);
    let fields = || descriptor.variants.iter().flat_map(|it| &it.fields);
    let is_plain = |path: &str| fields().any(|it| it.json_name == path && it.reference.is_none());
    rules.retain(|rule| match (&rule.effect, demanded) {
        (RuleEffect::Requires { path, .. }, Demanded::TopLevel) => is_plain(path),
        (RuleEffect::Requires { .. }, Demanded::All)
        | (RuleEffect::Fixes | RuleEffect::Relates { .. }, _) => true,
    });
    rules
}

/// The rules that a descriptor of any format can have put in this root schema, by expression.
///
/// A rule is ours only if its whole expression is among them. So a change to an expression above
/// needs a new [`DescriptorFormat`], and a module like `format1` for the old one.
pub fn recognise(descriptor: &Descriptor, root: &Schema) -> HashMap<String, RuleEffect> {
    if descriptor.format == DescriptorFormat::FIRST {
        let spec = root.property("spec");
        return spec
            .map(|spec| format1::rules(descriptor, spec))
            .unwrap_or_default();
    }
    let all = rules(descriptor).into_iter();
    all.map(|own| (own.rule, own.effect)).collect()
}

/// The expression of a rule in a CRD.
pub fn expression(rule: &Value) -> &str {
    rule["rule"].as_str().unwrap_or_default()
}
