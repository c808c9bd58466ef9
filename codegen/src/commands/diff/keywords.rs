//! Whether a change to one schema keyword can refuse or alter an object that was fine before.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::change::Change;
use super::class::Class;
use super::edit::Edit;
use crate::model::schema::{JsonType, Keyword, Schema, is_same_value};

pub fn compare(path: &str, old: &Schema, new: &Schema) -> Vec<Change> {
    let stated = old.keywords.iter().chain(&new.keywords);
    let keywords: BTreeSet<Keyword> = stated.map(|(keyword, _)| *keyword).collect();
    let mut changes = Vec::new();
    for keyword in keywords {
        let (from, to) = (effective(keyword, old), effective(keyword, new));
        if is_same_value(from, to) {
            continue;
        }
        if let (Keyword::Enum, Some(from), Some(to)) = (keyword, from.as_array(), to.as_array()) {
            changes.extend(allowed_values(path, from, to));
        } else if let Some(class) = class(keyword, old, new) {
            let (from, to) = (from.clone(), to.clone());
            changes.push(Change::at(path, class, Edit::Keyword { keyword, from, to }));
        }
    }
    changes
}

/// Null for a value that only spells out what holds anyway.
fn effective(keyword: Keyword, schema: &Schema) -> &Value {
    let value = schema.get(keyword);
    let is_implied = match keyword {
        Keyword::ListType => value == "atomic",
        Keyword::MapType => value == "granular",
        Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties => *value == 0,
        Keyword::Default | Keyword::Example | Keyword::AdditionalProperties => false,
        _ => *value == false,
    };
    if is_implied { &Value::Null } else { value }
}

/// `None` for a keyword that is judged elsewhere.
fn class(keyword: Keyword, old: &Schema, new: &Schema) -> Option<Class> {
    let (from, to) = (effective(keyword, old), effective(keyword, new));
    let narrows = match keyword {
        Keyword::Required | Keyword::Validations | Keyword::IntOrString => return None,
        Keyword::ListMapKeys if old.get(Keyword::ListType) != new.get(Keyword::ListType) => {
            return None;
        }
        Keyword::Title | Keyword::Example | Keyword::ExternalDocs => {
            return Some(Class::Documentation);
        }
        Keyword::Default
        | Keyword::ListType
        | Keyword::ListMapKeys
        | Keyword::MapType
        | Keyword::EmbeddedResource => true,
        Keyword::Minimum | Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties => {
            !to.is_null() && (from.is_null() || is_below(from, to))
        }
        Keyword::Maximum | Keyword::MaxLength | Keyword::MaxItems | Keyword::MaxProperties => {
            !to.is_null() && (from.is_null() || is_below(to, from))
        }
        Keyword::Nullable | Keyword::PreserveUnknownFields | Keyword::AdditionalProperties => {
            *from == true || *to == false
        }
        Keyword::Format if new.json_type != Some(JsonType::String) => {
            to == "int32" || to == "float"
        }
        Keyword::AllOf => !missing(new.list_of(keyword), old.list_of(keyword)).is_empty(),
        // It only spells out `x-kubernetes-int-or-string`.
        Keyword::AnyOf if new.is(Keyword::IntOrString) && lists_only_types(to) => false,
        Keyword::AnyOf | Keyword::OneOf => !to.is_null() && !only_gains_branches(keyword, old, new),
        Keyword::Format
        | Keyword::Enum
        | Keyword::Pattern
        | Keyword::MultipleOf
        | Keyword::UniqueItems
        | Keyword::ExclusiveMinimum
        | Keyword::ExclusiveMaximum
        | Keyword::Not => !to.is_null(),
    };
    Some(Class::breaking_if(narrows))
}

fn is_below(a: &Value, b: &Value) -> bool {
    match (a.as_i64(), b.as_i64()) {
        (Some(a), Some(b)) => a < b,
        _ => a.as_f64() < b.as_f64(),
    }
}

fn lists_only_types(branches: &Value) -> bool {
    *branches == serde_json::json!([{ "type": "integer" }, { "type": "string" }])
}

/// A new branch of `oneOf` refuses an object that also meets an old one, unless none can meet it.
fn only_gains_branches(keyword: Keyword, old: &Schema, new: &Schema) -> bool {
    let (before, after) = (old.list_of(keyword), new.list_of(keyword));
    if before.is_empty() || !missing(before, after).is_empty() {
        return false;
    }
    let was_pruned = |name: &Value| {
        let is_declared = name
            .as_str()
            .is_some_and(|name| old.property(name).is_some());
        !is_declared && old.values.is_none() && !old.keeps_unknown()
    };
    let needs_new_member = |branch: &Value| {
        let required = branch["required"].as_array();
        required.is_some_and(|names| names.iter().any(was_pruned))
    };
    let gained = missing(after, before);
    let has_no_repeats = after.len() == before.len() + gained.len();
    keyword == Keyword::AnyOf || has_no_repeats && gained.iter().all(needs_new_member)
}

fn allowed_values(path: &str, old: &[Value], new: &[Value]) -> Option<Change> {
    let (lost, gained) = (missing(old, new), missing(new, old));
    if !lost.is_empty() {
        Some(Change::at(
            path,
            Class::Breaking,
            Edit::EnumNarrowed { lost },
        ))
    } else if !gained.is_empty() {
        Some(Change::at(path, Class::Safe, Edit::EnumWidened { gained }))
    } else {
        None
    }
}

/// The values that `others` lacks.
pub fn missing(values: &[Value], others: &[Value]) -> Vec<Value> {
    let others: HashSet<&Value> = others.iter().collect();
    let missing = values.iter().filter(|value| !others.contains(value));
    missing.cloned().collect()
}
