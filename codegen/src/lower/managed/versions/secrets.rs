//! The fields that are plain in one version and secret in the next.

use super::pairing::FieldPair;
use super::slot::{Collection, Slot};
use crate::glue::conversion::{ANY_KEY, NewSecret};
use crate::glue::descriptor::FieldSource;

pub fn new_secrets(pairs: &[FieldPair]) -> Vec<NewSecret> {
    let mut found = Vec::new();
    collect(pairs, &[], &[], &mut found);
    found
}

fn collect(
    pairs: &[FieldPair],
    old_parent: &[String],
    new_parent: &[String],
    found: &mut Vec<NewSecret>,
) {
    for pair in pairs {
        let (Some(older), Some(newer)) = (&pair.older, &pair.newer) else {
            continue;
        };
        if older.secret_form().is_some() {
            continue;
        }
        let plain = [old_parent, &older.path()].concat();
        let new_path = [new_parent, &newer.path()].concat();
        if newer.secret_form().is_some() {
            let is_input = newer.field.in_parameters();
            let reference = if is_input { new_path } else { Vec::new() };
            found.push(NewSecret { plain, reference });
            continue;
        }
        for key in &newer.field.secret_keys {
            if !older.is_typed() || !older.field.secret_keys.contains(key) {
                let entry = entry_field(pairs, newer, key);
                found.push(NewSecret {
                    plain: [&plain[..], std::slice::from_ref(key)].concat(),
                    reference: entry
                        .map(|own| [new_parent, &own.path()].concat())
                        .unwrap_or_default(),
                });
            }
        }
        collect(
            &pair.members,
            &inside(plain, older),
            &inside(new_path, newer),
            found,
        );
    }
}

/// The path to the objects that a field holds.
fn inside(mut path: Vec<String>, slot: &Slot) -> Vec<String> {
    for collection in slot.collections() {
        if collection == Collection::Map {
            path.push(ANY_KEY.into());
        }
    }
    path
}

/// The Secret reference that stands for one key of a plain map.
fn entry_field<'p>(pairs: &'p [FieldPair], map: &Slot, key: &str) -> Option<&'p Slot<'p>> {
    let source = FieldSource::MapEntry {
        map: map.field.terraform_name.clone(),
        key: key.into(),
    };
    let mut slots = pairs.iter().filter_map(|pair| pair.newer.as_ref());
    slots.find(|slot| slot.field.source == source)
}
