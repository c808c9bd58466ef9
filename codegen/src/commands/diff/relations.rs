//! The changes to the rules on which inputs are set together.

use std::collections::BTreeSet;

use super::change::Change;
use super::class::Class;
use super::edit::Edit;
use super::placed::PlacedField;
use super::published::PublishedVersion;
use crate::glue::descriptor::{Relation, RelationRule};

pub fn compare(old: &PublishedVersion, new: &PublishedVersion) -> Vec<Change> {
    let could_be_set = |path: &String| {
        let mut variants = old.descriptor.iter().flat_map(|own| &own.variants);
        variants.any(|variant| PlacedField::at(&variant.fields, path).is_some())
    };
    let mut changes = Vec::new();
    for relation in new
        .relations
        .iter()
        .filter(|own| !old.relations.contains(own))
    {
        let is_met = holds_for_stored_objects(relation, &old.relations, could_be_set);
        let edit = Edit::RelationAdded {
            rule: relation.rule,
            fields: relation.paths().collect(),
        };
        changes.push(Change::at("spec", Class::breaking_if(!is_met), edit));
    }
    for relation in old
        .relations
        .iter()
        .filter(|own| !new.relations.contains(own))
    {
        let edit = Edit::RelationRemoved {
            rule: relation.rule,
            fields: relation.paths().collect(),
        };
        changes.push(Change::at("spec", Class::Safe, edit));
    }
    changes
}

/// Stored objects have no new field set, so only the rule's old fields matter to them.
fn holds_for_stored_objects(
    relation: &Relation,
    old_relations: &[Relation],
    could_be_set: impl Fn(&String) -> bool,
) -> bool {
    use RelationRule::{AtLeastOne, Conflict, ExactlyOne, Requires};
    if !relation.within.is_empty() && !could_be_set(&relation.within) {
        return true;
    }
    let fields: BTreeSet<String> = relation.paths().filter(&could_be_set).collect();
    let had = |rules: [RelationRule; 2],
               covers: fn(&BTreeSet<String>, &BTreeSet<String>) -> bool| {
        let mut same_place = old_relations
            .iter()
            .filter(|own| own.within == relation.within);
        same_place.any(|own| rules.contains(&own.rule) && covers(&own.paths().collect(), &fields))
    };
    let has_at_least_one = || had([AtLeastOne, ExactlyOne], BTreeSet::is_subset);
    let has_at_most_one = || fields.len() < 2 || had([Conflict, ExactlyOne], BTreeSet::is_superset);
    match relation.rule {
        AtLeastOne => has_at_least_one(),
        Conflict => has_at_most_one(),
        ExactlyOne => has_at_least_one() && has_at_most_one(),
        Requires => relation
            .paths()
            .next()
            .is_some_and(|first| !could_be_set(&first)),
    }
}
