//! Whether what was restored has its version's types.
//!
//! The API server does not validate what a conversion gives, and anyone can edit an annotation.

use serde_json::Value;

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

/// Whether a remainder reaches no further than the three structs.
pub(super) fn stays_in_structs(remainder: &Remainder) -> bool {
    let Remainder::In(parts) = remainder else {
        return false;
    };
    parts.iter().all(|(part, own)| match own {
        Remainder::In(members) => members.keys().all(|key| STRUCTS.contains(&(part, key))),
        _ => false,
    })
}

pub(super) fn has_types_of(descriptor: &Descriptor, content: &Value) -> bool {
    STRUCTS.iter().all(|(part, key)| {
        let object = &content[part][key];
        let mut variants = descriptor.variants.iter();
        object.is_null() || variants.all(|variant| is_object_of(&variant.fields, object))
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
