//! The changes to values and rules that no schema shows: those of ignored fields, of fields that
//! metadata feeds, and of one variant alone.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::change::Change;
use super::class::Class;
use super::edit::Edit;
use super::keywords;
use super::placed::PlacedField;
use crate::glue::descriptor::{Constraints, Field};
use crate::model::schema::{Keyword, Schema};
use crate::text::child_path;

/// The values that are sent for an ignored field and its members, such as `timeouts`.
pub fn fixed_values(before: Option<&PlacedField>, after: Option<&PlacedField>) -> Vec<Change> {
    let was_ignored = before.is_some_and(|own| !own.is_exposed());
    let is_ignored = after.is_some_and(|own| !own.is_exposed());
    if !was_ignored && !is_ignored {
        return Vec::new();
    }
    let [old, new] = [before, after].map(|side| {
        let mut defaults = BTreeMap::new();
        if let Some(side) = side {
            collect_defaults(side.field, &side.terraform_path, &mut defaults);
        }
        defaults
    });
    let mut changes = Vec::new();
    for attribute in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let [from, to] = [&old, &new].map(|own| own.get(attribute).cloned().unwrap_or_default());
        if from != to {
            let attribute = attribute.clone();
            let edit = Edit::FixedValue {
                attribute,
                from,
                to,
            };
            changes.push(Change::of_kind(Class::Behaviour, edit));
        }
    }
    changes
}

fn collect_defaults(field: &Field, path: &str, defaults: &mut BTreeMap<String, Value>) {
    if let Some(default) = &field.default {
        defaults.insert(path.into(), Value::clone(default));
    }
    for member in &field.fields {
        collect_defaults(member, &child_path(path, &member.terraform_name), defaults);
    }
}

/// The constraints that the controller checks.
pub fn constraints(old: &Field, new: &Field, path: &str) -> Vec<Change> {
    if old.constraints == new.constraints {
        return Vec::new();
    }
    let [old, new] = [old, new].map(|field| as_schema(field.constraints.as_deref()));
    let mut changes = keywords::compare(path, &old, &new);
    for change in &mut changes {
        change.class = change.class.max(Class::Behaviour);
    }
    changes
}

fn as_schema(constraints: Option<&Constraints>) -> Schema {
    let Constraints {
        integer,
        allowed,
        pattern,
        portable_pattern: _,
        format,
        minimum,
        maximum,
        min_length,
        max_length,
        min_items,
        max_items,
        list_map_keys,
    } = constraints.cloned().unwrap_or_default();
    let keywords = [
        (Keyword::MultipleOf, json!(integer.then_some(1))),
        (Keyword::Enum, json!(allowed)),
        (Keyword::Pattern, json!(pattern)),
        (Keyword::Format, json!(format.map(|own| own.name))),
        (Keyword::Minimum, json!(minimum)),
        (Keyword::Maximum, json!(maximum)),
        (Keyword::MinLength, json!(min_length)),
        (Keyword::MaxLength, json!(max_length)),
        (Keyword::MinItems, json!(min_items)),
        (Keyword::MaxItems, json!(max_items)),
        (Keyword::ListMapKeys, json!(list_map_keys)),
    ];
    let mut schema = Schema::of(crate::model::schema::JsonType::String);
    for (keyword, value) in keywords {
        if !value.is_null() && value != json!([]) {
            schema.set(keyword, value);
        }
    }
    schema
}
