//! The rules on which inputs are set together.
//!
//! A rule may refuse only what the provider refuses. So each field has two tests: whether it is
//! surely sent, and whether it may be.

use super::Place;
use super::place::InputStruct;
use super::rule::{OwnRule, RuleEffect, UNLESS_OBSERVING};
use crate::glue::descriptor::{Field, FieldSource, Leaf, Relation, RelationRule, Variant};

/// The server compiles each rule whenever it loads the CRD.
const MAX_RULES: usize = 200;

/// What a test says, where that does not depend on the object.
#[derive(Clone, PartialEq)]
enum Test {
    Never,
    Always,
    When(String),
}

pub fn rules(variant: &Variant) -> Vec<OwnRule> {
    let confirmed = variant
        .relations
        .iter()
        .filter(|relation| relation.confirmed);
    confirmed
        .filter_map(|relation| rule(&variant.fields, relation))
        .take(MAX_RULES)
        .collect()
}

/// `None` if the relation cannot be written, or would refuse no object or every one.
fn rule(fields: &[Field], relation: &Relation) -> Option<OwnRule> {
    let places: Vec<_> = relation
        .paths()
        .map(|path| Place::at(fields, &path))
        .collect::<Option<_>>()?;
    let demands: Vec<_> = match relation.rule {
        RelationRule::AtLeastOne => vec![at_least_one(&places)],
        RelationRule::ExactlyOne => vec![at_least_one(&places), at_most_one(&places)],
        RelationRule::Conflict => vec![at_most_one(&places)],
        RelationRule::Requires => vec![first_needs_others(&places)],
    };
    let demands: Vec<_> = demands.into_iter().flatten().collect();
    if demands.is_empty() {
        return None;
    }
    let mut terms = vec![UNLESS_OBSERVING.to_owned()];
    if !relation.within.is_empty() {
        let Test::When(is_there) = surely_sent(&Place::at(fields, &relation.within)?) else {
            return None;
        };
        terms.push(format!("!{is_there}"));
    }
    terms.push(demands.join(" && "));
    let names: Vec<_> = places.iter().map(name).collect();
    Some(OwnRule {
        effect: RuleEffect::Relates {
            relation: relation.clone(),
            paths: places.iter().map(Place::path).collect(),
        },
        rule: terms.join(" || "),
        message: relation.rule.sentence(&names),
    })
}

fn name(place: &Place) -> String {
    match place.field.source {
        FieldSource::Name(_) => format!("the object's {}", place.field.terraform_name),
        _ => place.label(),
    }
}

fn at_least_one(places: &[Place]) -> Option<String> {
    let mut terms = Vec::new();
    for place in places {
        match maybe_sent(place) {
            Test::Always => return None,
            Test::When(term) => terms.push(term),
            Test::Never => {}
        }
    }
    (!terms.is_empty()).then(|| format!("({})", terms.join(" || ")))
}

fn at_most_one(places: &[Place]) -> Option<String> {
    let (mut terms, mut always) = (Vec::new(), 0);
    for place in places {
        match surely_sent(place) {
            Test::Always => always += 1,
            Test::When(term) => terms.push(term),
            Test::Never => {}
        }
    }
    match (always, terms.as_slice()) {
        (1, [_, ..]) => Some(format!("!({})", terms.join(" || "))),
        (0, [one, other]) => Some(format!("!({one} && {other})")),
        (0, [_, _, ..]) => Some(format!(
            "[{}].filter(sent, sent).size() <= 1",
            terms.join(", ")
        )),
        _ => None,
    }
}

fn first_needs_others(places: &[Place]) -> Option<String> {
    let (first, others) = places.split_first()?;
    let needed: Vec<_> = others
        .iter()
        .filter_map(|other| at_least_one(std::slice::from_ref(other)))
        .collect();
    match surely_sent(first) {
        _ if needed.is_empty() => None,
        Test::Never => None,
        Test::Always => Some(needed.join(" && ")),
        Test::When(is_sent) => Some(format!("(!{is_sent} || {})", needed.join(" && "))),
    }
}

/// Whether the provider is sure to get the field.
fn surely_sent(place: &Place) -> Test {
    if let FieldSource::Name(expr) = &place.field.source {
        let is_sent = place.parents.is_empty() && **expr != crate::glue::ValueExpr::NotCreated;
        return if is_sent { Test::Always } else { Test::Never };
    }
    if !place
        .chain()
        .all(|field| field.in_parameters() && field.source == FieldSource::Spec)
    {
        return Test::Never;
    }
    let is_list_of_blocks =
        place.field.leaf == Leaf::Block && !place.field.is_single() && place.field.secret.is_none();
    let test = if is_list_of_blocks {
        has_item(place)
    } else {
        is_set(place)
    };
    test.map_or(Test::Never, Test::When)
}

/// Whether the provider may get the field.
fn maybe_sent(place: &Place) -> Test {
    let has_other_source = |field: &Field| {
        field.is_fed()
            || field.default.is_some()
            || field.fallback.is_some()
            || field.implied
            || !field.secret_keys.is_empty()
    };
    // An `xFrom` can fill a whole block.
    if place.chain().any(has_other_source)
        || place
            .parents
            .iter()
            .any(|parent| parent.reference.is_some())
    {
        Test::Always
    } else if place.chain().all(Field::in_parameters) {
        is_set(place).map_or(Test::Always, Test::When)
    } else {
        Test::Never
    }
}

/// Whether the field, its Ref or its Selector is set in either struct. `None` if CEL cannot tell.
fn is_set(place: &Place) -> Option<String> {
    let keys: Vec<_> = place.field.keys().collect();
    let test = place
        .has_on_either_side(&keys)
        .filter(|_| place.is_typed())?;
    Some(format!("({test})"))
}

/// Whether a list of blocks has an item. An empty list in `forProvider` beats `initProvider`'s.
fn has_item(place: &Place) -> Option<String> {
    place
        .structs()
        .iter()
        .rev()
        .try_fold("false".to_owned(), |otherwise, side: &InputStruct| {
            let has = place.has("self", *side, &[&place.field.json_name])?;
            Some(format!(
                "({has} ? size({}) > 0 : {otherwise})",
                place.value(&side.below("self"))?
            ))
        })
}
