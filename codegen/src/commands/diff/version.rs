//! The changes to one version that both sides have.

use serde_json::{Value, json};

use super::attributes::AttributeWalk;
use super::change::{Change, ChangeList};
use super::class::Class;
use super::edit::Edit;
use super::fact::Aspect;
use super::keywords::missing;
use super::published::{PublishedKind, PublishedVersion};
use super::{relations, renames, schema, variant};

use crate::model::crd::CrdVersion;

pub fn compare(
    old: &PublishedKind,
    new: &PublishedKind,
    before: &CrdVersion,
    after: &CrdVersion,
) -> Vec<Change> {
    let origin = new.origin();
    let (old, new) = match (old.descriptor(), new.descriptor()) {
        (Some(old), Some(new)) => {
            let (old, new) = (old.of_version(&before.name), new.of_version(&after.name));
            (
                PublishedVersion::managed(before, old, new),
                PublishedVersion::managed(after, new, old),
            )
        }
        _ => (
            PublishedVersion::plain(before),
            PublishedVersion::plain(after),
        ),
    };
    let findings = schema::compare(&old, &new, origin);
    let mut changes = match (&old.descriptor, &new.descriptor) {
        (Some(old), Some(new)) => variant::compare_all(old, new, AttributeWalk::new(&findings)),
        _ => schema::by_path(&findings),
    };
    changes.extend(relations::compare(&old, &new));
    renames::suggest(&mut changes, &findings);
    changes.extend(settings(before, after));
    changes
}

fn settings(before: &CrdVersion, after: &CrdVersion) -> Vec<Change> {
    let mut list = ChangeList::at("");
    let both = |key| (setting(before, key), setting(after, key));

    let (from, to) = both("subresources");
    // Adding `status` makes the server ignore the status that clients send with an object.
    let breaks =
        from["status"] != to["status"] || !from["scale"].is_null() && from["scale"] != to["scale"];
    list.compare(Class::breaking_if(breaks), Aspect::Subresources, from, to);

    let (from, to) = both("selectableFields");
    let [had, has] = [from, to].map(|own| own.as_array().map_or(&[][..], Vec::as_slice));
    let class = Class::breaking_if(!missing(had, has).is_empty());
    list.compare(class, Aspect::SelectableFields, from, to);

    for (aspect, key) in [
        (Aspect::PrinterColumns, "additionalPrinterColumns"),
        (Aspect::Deprecation, "deprecated"),
    ] {
        let (from, to) = both(key);
        if from != to {
            list.add(Class::Safe, Edit::Adjusted { aspect });
        }
    }
    list.changes
}

/// Null for a setting that is absent, off or empty.
fn setting<'v>(version: &'v CrdVersion, key: &str) -> &'v Value {
    let value = version.settings.get(key);
    value
        .filter(|value| **value != false && **value != json!([]))
        .unwrap_or(&Value::Null)
}
