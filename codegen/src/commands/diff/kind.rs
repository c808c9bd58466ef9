//! The changes to one kind: its names, its settings and the versions that it serves.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::change::{Change, ChangeList, KindId};
use super::class::Class;
use super::edit::Edit;
use super::fact::{Aspect, Fact};
use super::keywords::missing;
use super::published::{Kinds, PublishedKind};
use super::shape::ValueShape;
use super::{aliases, hints, schema, succession, version};
use crate::lower::controller::CONFIG_SERVICE;
use crate::model::KindNames;

/// The new kinds, among which a removed one may live on.
pub type AddedKinds<'a> = HashMap<&'a str, &'a KindNames>;

pub fn added_by_terraform_type<'a>(old: &Kinds, new: &'a Kinds) -> AddedKinds<'a> {
    let added = new.iter().filter(|(id, _)| !old.contains_key(id));
    added
        .filter_map(|(_, kind)| Some((kind.terraform_type()?, &kind.names)))
        .collect()
}

pub fn compare(
    id: &KindId,
    old: Option<&PublishedKind>,
    new: Option<&PublishedKind>,
    added: &AddedKinds,
) -> Vec<Change> {
    let mut changes = match (old, new) {
        (Some(old), Some(new)) => kept_kind(old, new),
        (Some(old), None) => {
            let successor = old.terraform_type().and_then(|own| added.get(own));
            let hint = successor.map(|new| hints::keep_kind(&old.names, new));
            vec![Change::of_kind(Class::Breaking, Edit::KindRemoved).with_hint(hint)]
        }
        (None, _) => vec![Change::of_kind(Class::Safe, Edit::KindAdded)],
    };
    let terraform_type = new.or(old).and_then(PublishedKind::terraform_type);
    for change in &mut changes {
        change.kind = Some(id.clone());
        change.terraform_type = terraform_type.map(String::from);
    }
    changes
}

fn kept_kind(old: &PublishedKind, new: &PublishedKind) -> Vec<Change> {
    let mut changes = [names(old, new), settings(old, new), served(old, new)].concat();
    // A new scope changes the envelope and every Ref with it; the scope is the one change.
    if old.setting("scope") != new.setting("scope") {
        return changes;
    }
    changes.extend(shared_versions(old, new));
    if can_freeze(old, new) {
        offer_freezing(old, &mut changes);
    } else if new
        .files
        .service
        .is_some_and(|own| own.contains(CONFIG_SERVICE))
    {
        offer_keeping_arguments(&mut changes);
    }
    changes.extend(succession::compare(old, new).unwrap_or_default());
    changes.extend(newly_pruned(old, new));
    // Worse changes need the same version bump, and split aliases as a matter of course.
    if changes.iter().all(|change| change.class > Class::Rust) {
        changes.extend(aliases::split(old, new));
    }
    changes
}

/// All versions of a kind share one CRD, and conversion needs a descriptor at both ends.
fn can_freeze(old: &PublishedKind, new: &PublishedKind) -> bool {
    old.descriptor().is_some() && new.descriptor().is_some() && old.names.plural == new.names.plural
}

fn offer_freezing(old: &PublishedKind, changes: &mut [Change]) {
    for change in changes
        .iter_mut()
        .filter(|own| own.class == Class::Breaking)
    {
        let is_frozen_already = change.versions.iter().any(|name| old.is_frozen(name));
        let is_in_a_version =
            !change.path.is_empty() || matches!(change.edit, Edit::VersionRemoved { .. });
        change.freezing_helps = is_in_a_version && !is_frozen_already;
    }
}

/// A configuration kind has one version, and `freeze` keeps its shape in another way.
fn offer_keeping_arguments(changes: &mut [Change]) {
    for change in changes {
        let is_kept = match &change.edit {
            Edit::FieldRemoved => true,
            Edit::Retyped { from, .. } => *from == ValueShape::Object,
            _ => false,
        };
        if is_kept && change.path.starts_with("spec.configuration.") {
            change.hint = Some(hints::keep_argument());
        }
    }
}

fn names(old: &PublishedKind, new: &PublishedKind) -> Vec<Change> {
    let mut list = ChangeList::at("");
    let (before, after) = (&old.names, &new.names);
    for (aspect, from, to) in [
        (Aspect::Plural, &before.plural, &after.plural),
        (Aspect::Singular, &before.singular, &after.singular),
        (Aspect::ListKind, &before.list_kind, &after.list_kind),
    ] {
        list.compare_json(Class::Breaking, aspect, from, to);
    }
    if before.plural != after.plural && new.descriptor().is_some() {
        list.changes[0].hint = Some(hints::keep_plural(before));
    }
    let is_packaged = old.files.is_packaged && new.files.is_packaged;
    for (aspect, key) in [
        (Aspect::ShortNames, "shortNames"),
        (Aspect::Categories, "categories"),
    ] {
        let [from, to] = [old, new].map(|kind| {
            let names = kind.setting("names")[key].as_array();
            names.map_or(&[][..], Vec::as_slice)
        });
        let (is_lost, known) = (!missing(from, to).is_empty(), list.changes.len());
        let class = Class::breaking_if(is_lost || is_packaged);
        list.compare_json(class, aspect, from, to);
        if let Some(change) = list.changes.get_mut(known).filter(|_| is_packaged) {
            change.hint = Some(hints::names_are_fixed());
        }
    }
    list.changes
}

fn settings(old: &PublishedKind, new: &PublishedKind) -> Vec<Change> {
    let mut list = ChangeList::at("");
    let (from, to) = (old.setting("scope"), new.setting("scope"));
    list.compare(Class::Breaking, Aspect::Scope, from, to);
    let (from, to) = (conversion(old), conversion(new));
    if old.descriptor().is_none() || new.descriptor().is_none() {
        list.compare(Class::Behaviour, Aspect::Conversion, from, to);
    } else if from != to {
        // Our own webhook comes and goes with the frozen versions.
        let aspect = Aspect::Conversion;
        list.add(Class::Safe, Edit::Adjusted { aspect });
    }

    // A plain folder says nothing of crates, or of what acts on its kinds.
    if old.is_generated() && new.is_generated() {
        let [from, to] = [old, new].map(|kind| Fact::json(kind.files.service));
        list.compare(Class::Rust, Aspect::Service, from, to);
        let [from, to] = [old, new].map(|kind| kind.descriptor().is_some());
        list.compare(Class::Behaviour, Aspect::Managed, from, to);
    }
    let differs = |key: &str| old.crd.metadata[key] != new.crd.metadata[key];
    if differs("labels") || differs("annotations") {
        list.add(Class::Documentation, Edit::Reworded);
    }
    list.changes
}

/// Null if the server converts by changing `apiVersion` alone.
fn conversion<'k>(kind: &'k PublishedKind) -> &'k Value {
    let conversion = kind.setting("conversion");
    if conversion["strategy"] == "Webhook" {
        conversion
    } else {
        &Value::Null
    }
}

fn served(old: &PublishedKind, new: &PublishedKind) -> Vec<Change> {
    let mut list = ChangeList::at("");
    for before in &old.crd.spec.versions {
        // Objects may still be stored in a version that is not served.
        let is_gone = new.version(&before.name).is_none();
        let version = before.name.clone();
        if is_gone && old.is_frozen(&version) {
            let hint = Some(hints::before_retiring(&old.names, &version));
            let change = Change::of_kind(Class::Breaking, Edit::VersionRetired { version });
            list.changes.push(change.with_hint(hint));
        } else if is_gone || before.served && !new.serves(&version) {
            list.add(Class::Breaking, Edit::VersionRemoved { version });
        }
    }
    for after in &new.crd.spec.versions {
        if after.served && !old.serves(&after.name) {
            let version = after.name.clone();
            list.add(Class::Safe, Edit::VersionAdded { version });
        }
    }
    if list.changes.is_empty() {
        let [from, to] =
            [old, new].map(|kind| Fact::json(kind.stored_version().map(|own| &own.name)));
        list.compare(Class::Safe, Aspect::StoredVersion, from, to);
    }
    list.changes
}

/// What changes alike in several versions is one change.
fn shared_versions(old: &PublishedKind, new: &PublishedKind) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut positions = HashMap::new();
    let mut shared = 0;
    for before in &old.crd.spec.versions {
        let after = new.version(&before.name);
        let Some(after) = after.filter(|after| after.served || !before.served) else {
            continue;
        };
        shared += 1;
        for change in version::compare(old, new, before, after) {
            let key = (change.path.clone(), change.edit.clone(), change.class);
            let position = *positions.entry(key).or_insert(changes.len());
            if position == changes.len() {
                changes.push(change);
            }
            let versions = &mut changes[position].versions;
            if versions.last() != Some(&after.name) {
                versions.push(after.name.clone());
            }
        }
    }
    for change in &mut changes {
        if change.versions.len() == shared {
            change.versions.clear();
        }
    }
    changes
}

/// With no webhook, the server keeps only those fields of a write that the stored version has.
fn newly_pruned(old: &PublishedKind, new: &PublishedKind) -> Vec<Change> {
    let Some(stored) = new.stored_version() else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    for version in &new.crd.spec.versions {
        let before = pruned(old, &version.name);
        for path in pruned(new, &version.name).difference(&before) {
            let stored_version = stored.name.clone();
            changes.push(Change {
                versions: vec![version.name.clone()],
                ..Change::at(
                    path,
                    Class::Breaking,
                    Edit::FieldNotStored { stored_version },
                )
            });
        }
    }
    changes
}

fn pruned(kind: &PublishedKind, version: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    if let (Some(own), Some(stored)) = (kind.version(version), kind.stored_version())
        && own.served
        && !own.storage
        && conversion(kind).is_null()
    {
        schema::pruned_paths(&own.schema, &stored.schema, "", &mut paths);
    }
    paths
}
