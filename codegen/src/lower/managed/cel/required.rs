//! The rules that demand a required input, or a key that stands in for it.

use super::Place;
use super::rule::{Demand, OwnRule, RuleEffect, UNLESS_OBSERVING};

/// One rule per field that every variant requires, with the stand-ins of any of them.
pub fn rules(variants: &[Vec<Place>]) -> Vec<OwnRule> {
    let Some((first, others)) = variants.split_first() else {
        return Vec::new();
    };
    let shared = |place: &Place| {
        let mut keys: Vec<_> = place.field.keys().collect();
        let mut is_for_all = place.field.needed_by_id;
        for places in others {
            let other = places
                .iter()
                .find(|other| needs_rule(other) && other.label() == place.label())?;
            is_for_all &= other.field.needed_by_id;
            for key in other.field.keys() {
                if !keys.contains(&key) {
                    keys.push(key);
                }
            }
        }
        rule(place, &keys, is_for_all)
    };
    first
        .iter()
        .filter(|place| needs_rule(place))
        .filter_map(shared)
        .collect()
}

fn needs_rule(place: &Place) -> bool {
    place.field.is_needed() && !place.field.is_always_needed() && place.is_typed()
}

/// With `is_for_all`, the rule also binds an object that only observes.
fn rule(place: &Place, keys: &[&str], is_for_all: bool) -> Option<OwnRule> {
    let mut terms = Vec::new();
    if !is_for_all {
        terms.push(UNLESS_OBSERVING.to_owned());
    }
    if let Some(parent) = place.parent() {
        terms.push(format!(
            "!({})",
            parent.has_on_either_side(&[&parent.field.json_name])?
        ));
    }
    terms.push(place.has_on_either_side(keys)?);
    let label = place.label();
    let message = match &keys[1..] {
        [] => format!("{label} is a required parameter"),
        [others @ .., last] => format!(
            "{} or {last} is required",
            [&[label.as_str()], others].concat().join(", ")
        ),
    };
    Some(OwnRule {
        effect: RuleEffect::Requires {
            path: place.path(),
            demand: if is_for_all {
                Demand::Always
            } else {
                Demand::UnlessObserving
            },
        },
        rule: terms.join(" || "),
        message,
    })
}
