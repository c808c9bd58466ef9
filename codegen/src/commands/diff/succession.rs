//! What happens to stored objects when their version is frozen, and another takes over.
//!
//! Clients keep the schema that they had, and conversion keeps every object whole. But the
//! controller now acts on the new version, so this compares what is sent and observed.

use std::collections::BTreeMap;

use super::attributes::AttributeWalk;
use super::change::{Change, keep_distinct};
use super::class::Class;
use super::edit::Edit;
use super::fact::Aspect;
use super::placed::PlacedField;
use super::published::{PublishedKind, PublishedVersion};
use super::structs::{AT_PROVIDER, FOR_PROVIDER, key_in_struct};
use super::{rules, variant};
use crate::glue::Descriptor;
use crate::glue::conversion::{FrozenVersion, Rewrite};
use crate::glue::descriptor::Leaf;
use crate::lower::managed::versions::pairing;
use crate::model::schema::Schema;
use crate::text::child_path;

pub fn compare(old: &PublishedKind, new: &PublishedKind) -> Option<Vec<Change>> {
    let (was, is) = (old.stored_version()?, new.stored_version()?);
    let (before, after) = (old.descriptor()?, new.descriptor()?);
    let start = after.frozen.iter().position(|own| own.name == was.name)?;

    let mut changes: Vec<Change> = after.frozen[start..].iter().flat_map(left_behind).collect();
    let (before, after) = (
        PublishedVersion::managed(was, before, after),
        PublishedVersion::managed(is, after, before),
    );
    let mut of_stored = in_descriptors(before.descriptor.as_ref()?, after.descriptor.as_ref()?);
    of_stored.extend(rules::compare("spec", spec(&before)?, spec(&after)?));
    for mut change in of_stored {
        if change.class.needs_acceptance() && !is_converted(&change.edit) {
            change.class = Class::Behaviour;
            change.versions = vec![is.name.clone()];
            changes.push(change);
        }
    }
    Some(changes)
}

fn spec<'v>(version: &'v PublishedVersion) -> Option<&'v Schema> {
    version.schema.property("spec")
}

/// Conversion answers for these, and [`left_behind`] reports where it cannot.
fn is_converted(edit: &Edit) -> bool {
    match edit {
        Edit::Member { edit, .. } => **edit == Edit::BecameSecret,
        Edit::Changed { aspect, .. } => {
            matches!(aspect, Aspect::MovedFrom | Aspect::TerraformShape)
        }
        _ => matches!(edit, Edit::FieldWithdrawn | Edit::BecameSecret),
    }
}

fn in_descriptors(old: &Descriptor, new: &Descriptor) -> Vec<Change> {
    let mut changes = variant::compare_all(old, new, AttributeWalk::across_versions());
    let (old_fields, new_fields) = (pairing::united_fields(old), pairing::united_fields(new));
    let moves: BTreeMap<String, String> = pairing::moves(&new_fields);
    // The walk took each moved field for a new one.
    changes.retain(|change| {
        let path = change.terraform_path.as_ref();
        !matches!(change.edit, Edit::FieldAdded { .. })
            || path.is_none_or(|own| !moves.contains_key(own))
    });
    for (path, from) in &moves {
        if let (Some(before), Some(after)) = (
            PlacedField::at(&old_fields, from),
            PlacedField::at(&new_fields, path),
        ) {
            AttributeWalk::across_versions().attribute(Some(&before), Some(&after), &mut changes);
        }
    }
    changes
}

/// The fields of a frozen version whose values do not all reach the next one.
fn left_behind(step: &FrozenVersion) -> Vec<Change> {
    let mut changes = Vec::new();
    for secret in &step.new_secrets {
        let is_input = !secret.reference.is_empty();
        let root = if is_input { FOR_PROVIDER } else { AT_PROVIDER };
        let path = child_path(root, &secret.plain.join("."));
        changes.push(Change::at(&path, Class::Breaking, Edit::BecameSecret));
    }
    collect_losses(&step.up, "", &step.next, &mut changes);
    // The external name takes over this value.
    let name = step.name_move.as_ref().map(|own| own.in_older.join("."));
    changes.retain(|change| name.is_none() || key_in_struct(&change.path) != name.as_deref());
    // A field is in up to three structs, and the first says the most.
    keep_distinct(&mut changes, |change| {
        let key = key_in_struct(&change.path);
        key.unwrap_or(&change.path).to_owned()
    });
    for change in &mut changes {
        change.versions = vec![step.name.clone()];
    }
    changes
}

fn collect_losses(rewrite: &Rewrite, path: &str, next: &str, changes: &mut Vec<Change>) {
    let mut lost = |edit| changes.push(Change::at(path, Class::Behaviour, edit));
    let next_version = next.to_owned();
    match rewrite {
        Rewrite::Keep | Rewrite::Scalar(Leaf::String) => {}
        Rewrite::Retire => lost(Edit::NoLongerSent),
        Rewrite::Refuse | Rewrite::Scalar(_) | Rewrite::OnlyMembers(_) => {
            lost(Edit::MayNotFit { next_version })
        }
        Rewrite::First(inner) | Rewrite::Checked(_, inner) => {
            lost(Edit::MayNotFit { next_version });
            collect_losses(inner, path, next, changes);
        }
        Rewrite::Items(inner)
        | Rewrite::Entries(inner)
        | Rewrite::Wrap(inner)
        | Rewrite::Distinct(inner) => collect_losses(inner, path, next, changes),
        Rewrite::Members(moves) => {
            for own in moves {
                let path = child_path(path, &own.from.join("."));
                collect_losses(&own.by, &path, next, changes);
            }
        }
    }
}
