//! Restoring only what has its version's types.
//!
//! The API server does not validate what a conversion gives, and anyone can edit an annotation.

use serde_json::Value;

use super::names::{KEYS, NAMES};
use super::remainder::Remainder;
use crate::glue::Descriptor;
use crate::glue::descriptor::{Field, Layer, Leaf};

pub(super) const STRUCTS: [(&str, &str); 3] = [
    ("spec", "forProvider"),
    ("spec", "initProvider"),
    ("status", "atProvider"),
];

pub(super) fn struct_in<'c>(
    content: &'c mut Value,
    part: &str,
    name: &str,
) -> Option<&'c mut Value> {
    content.get_mut(part)?.get_mut(name)
}

/// Adds what is remembered to `content`, one part at a time, and leaves out a part that would not
/// fit the version. Says whether all that matters was restored: a status is observed again.
pub(super) fn restore(remainder: Remainder, descriptor: &Descriptor, content: &mut Value) -> bool {
    let (Remainder::In(parts), Value::Object(content)) = (remainder, content) else {
        return false;
    };
    let mut is_whole = true;
    for (part, remainder) in parts {
        let is_within = stays_within(&part, &remainder);
        match remainder.restore(content.get(&part).cloned()) {
            None if is_within => {}
            Some(restored) if is_within && has_types_of(descriptor, &part, &restored) => {
                content.insert(part, restored);
            }
            _ => is_whole &= part == "status",
        }
    }
    is_whole
}

/// Whether a part's remainder reaches no further than the three structs, or the names.
fn stays_within(part: &str, remainder: &Remainder) -> bool {
    let is_known =
        |key: &str| STRUCTS.contains(&(part, key)) || part == NAMES && KEYS.contains(&key);
    matches!(remainder, Remainder::In(members) if members.keys().all(|key| is_known(key)))
}

fn has_types_of(descriptor: &Descriptor, part: &str, value: &Value) -> bool {
    if part == NAMES {
        return (value.as_object()).is_some_and(|names| names.values().all(Value::is_string));
    }
    let mut structs = STRUCTS.iter().filter(|(own, _)| *own == part);
    structs.all(|(_, key)| {
        let mut variants = descriptor.variants.iter();
        value[key].is_null() || variants.all(|variant| is_object_of(&variant.fields, &value[key]))
    })
}

fn is_object_of(fields: &[Field], object: &Value) -> bool {
    let is_reference = |value: &Value| match value {
        Value::Array(items) => items.iter().all(Value::is_object),
        _ => value.is_object(),
    };
    let fits = |field: &Field| {
        let mut references = field.reference_keys().filter_map(|key| object.get(key));
        let own = object.get(&field.json_name);
        references.all(is_reference)
            && own.is_none_or(|value| match field.secret {
                Some(_) => is_reference(value),
                None => is_value_of(field, &field.layers, value),
            })
    };
    object.is_object() && fields.iter().all(fits)
}

fn is_value_of(field: &Field, layers: &[Layer], value: &Value) -> bool {
    let Some((layer, inner)) = layers.split_first() else {
        return match field.leaf {
            Leaf::String => value.is_string(),
            Leaf::Number | Leaf::Integer => value.is_number(),
            Leaf::Bool => value.is_boolean(),
            Leaf::Dynamic | Leaf::Opaque => true,
            Leaf::Block | Leaf::Nested | Leaf::Object => is_object_of(&field.fields, value),
        };
    };
    let fits = |own| is_value_of(field, inner, own);
    match (layer, value) {
        (Layer::SingletonList | Layer::SingletonSet, _) => fits(value),
        (Layer::List | Layer::Set | Layer::Wrapper, Value::Array(items)) => items.iter().all(fits),
        (Layer::Map, Value::Object(entries)) => entries.values().all(fits),
        _ => false,
    }
}
