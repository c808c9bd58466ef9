//! The keys of the connection Secret, which programs read and no schema shows.

use std::collections::{BTreeMap, HashSet};

use super::change::{Change, ChangeList};
use super::class::Class;
use super::edit::Edit;
use super::fact::{Aspect, Fact};
use crate::glue::descriptor::{Field, Layer, Secret, SecretForm};
use crate::glue::template::Template;
use crate::text::child_path;

/// `of_fields` are the changes that have been found for the same fields.
pub fn compare(old: &[Field], new: &[Field], of_fields: &[Change]) -> Vec<Change> {
    let (old, new) = (keys(old), keys(new));
    let paths_with = |is_wanted: fn(&Edit) -> bool| -> HashSet<&str> {
        let wanted = of_fields.iter().filter(|change| is_wanted(&change.edit));
        wanted
            .filter_map(|own| own.terraform_path.as_deref())
            .collect()
    };
    let gone = paths_with(|edit| matches!(edit, Edit::FieldRemoved | Edit::NoLongerSecret));
    let changed = paths_with(|edit| *edit != Edit::Reworded);

    let mut changes = Vec::new();
    for (key, path) in &old {
        if !new.contains_key(key) && !is_at_or_below(path, &gone) {
            let edit = Edit::ConnectionKeyRemoved { key: key.clone() };
            changes.push(change(Class::Behaviour, edit, path));
        }
    }
    for (key, path) in &new {
        if !old.contains_key(key) && !is_at_or_below(path, &changed) {
            let edit = Edit::ConnectionKeyAdded { key: key.clone() };
            changes.push(change(Class::Safe, edit, path));
        }
    }
    changes
}

/// The keys that an entry's `connectionDetails` adds.
pub fn compare_stated(
    old: &BTreeMap<String, Template>,
    new: &BTreeMap<String, Template>,
    list: &mut ChangeList,
) {
    for (key, before) in old {
        match new.get(key) {
            Some(after) => {
                let [from, to] =
                    [before, after].map(|own| Fact::json(BTreeMap::from([(key, own)])));
                list.compare(Class::Behaviour, Aspect::ConnectionDetail, from, to);
            }
            None => list.add(
                Class::Behaviour,
                Edit::ConnectionKeyRemoved { key: key.clone() },
            ),
        }
    }
    for key in new.keys().filter(|key| !old.contains_key(*key)) {
        list.add(Class::Safe, Edit::ConnectionKeyAdded { key: key.clone() });
    }
}

fn change(class: Class, edit: Edit, terraform_path: &str) -> Change {
    Change {
        terraform_path: Some(terraform_path.into()),
        ..Change::of_kind(class, edit)
    }
}

fn is_at_or_below(path: &str, others: &HashSet<&str>) -> bool {
    let mut parents = path.match_indices('.').map(|(end, _)| &path[..end]);
    others.contains(path) || parents.any(|parent| others.contains(parent))
}

/// The Terraform path behind each key. `N` stands for an index, and `KEY` for a map's key.
fn keys(fields: &[Field]) -> BTreeMap<String, String> {
    let mut keys = BTreeMap::new();
    collect(fields, "attribute", "", &mut keys);
    keys
}

fn collect(fields: &[Field], prefix: &str, parent: &str, keys: &mut BTreeMap<String, String>) {
    let can_hold_secret = |field: &&Field| field.secret.is_some() || !field.fields.is_empty();
    for field in fields
        .iter()
        .filter(|own| own.in_terraform())
        .filter(can_hold_secret)
    {
        let mut key = child_path(prefix, &field.terraform_name);
        let path = child_path(parent, &field.terraform_name);
        match field.secret {
            Some(Secret::WriteOnly) => {}
            Some(Secret::Sensitive) => {
                key.push_str(match field.secret_form() {
                    SecretForm::Text | SecretForm::Json => "",
                    SecretForm::TextList => ".N",
                    SecretForm::TextMap => ".KEY",
                });
                keys.insert(key, path);
            }
            None => {
                key.extend(field.layers.iter().map(|layer| match layer {
                    Layer::List | Layer::Set | Layer::SingletonList | Layer::SingletonSet => ".N",
                    Layer::Map => ".KEY",
                    Layer::Wrapper => "",
                }));
                collect(&field.fields, &key, &path, keys);
            }
        }
    }
}
