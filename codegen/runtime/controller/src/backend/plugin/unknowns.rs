//! Between Terraform's unknown values and the text that stands for them.

use tfplugin::{Type, Value};

use crate::backend::unknown;

pub fn from_text(value: &mut Value) {
    match value {
        Value::String(text) if unknown::is_in_text(text) => *value = Value::Unknown,
        Value::List(items) | Value::Set(items) => items.iter_mut().for_each(from_text),
        Value::Map(members) => members.values_mut().for_each(from_text),
        Value::Dynamic(_, inner) => from_text(inner),
        _ => {}
    }
}

/// Only an unknown string can become text. The others stay as they are.
pub fn to_text(value: &mut Value, ty: &Type, text: &str) {
    match (&mut *value, ty) {
        (Value::Unknown, Type::String) => *value = text.into(),
        (Value::List(items) | Value::Set(items), Type::List(ty) | Type::Set(ty)) => {
            items.iter_mut().for_each(|it| to_text(it, ty, text));
        }
        (Value::Map(entries), Type::Map(ty)) => {
            entries.values_mut().for_each(|it| to_text(it, ty, text));
        }
        (Value::Map(members), Type::Object(types)) => {
            for (name, member) in members {
                types
                    .get(name)
                    .into_iter()
                    .for_each(|ty| to_text(member, ty, text));
            }
        }
        _ => {}
    }
}
