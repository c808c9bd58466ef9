//! Whether a change to one schema keyword can refuse or alter an object that was fine before.

use serde_json::Value;

use super::{Cause, Class};
use crate::model::schema::{JsonType, Keyword, Schema};

pub type Verdict = (Class, Cause, String);

/// `required`, the rules and the type's own keywords are judged with the schema's structure.
pub fn judge(keyword: Keyword, old: &Schema, new: &Schema) -> Option<Verdict> {
    let (before, after) = (effective(keyword, old), effective(keyword, new));
    let is_same = before == after
        || before
            .as_f64()
            .is_some_and(|number| after.as_f64() == Some(number));
    if is_same {
        return None;
    }
    let name = keyword.as_str();
    let detail = match (before, after) {
        (Value::Null, _) => format!("{name} {after} added"),
        (_, Value::Null) => format!("{name} {before} removed"),
        _ => format!("{name} changed from {before} to {after}"),
    };
    let moved = |inwards: fn(&f64, &f64) -> bool| {
        after.as_f64().is_some_and(|after| {
            before
                .as_f64()
                .is_none_or(|before| inwards(&after, &before))
        })
    };
    let narrows = match keyword {
        Keyword::Required | Keyword::Validations | Keyword::IntOrString => return None,
        Keyword::Title | Keyword::Example | Keyword::ExternalDocs => {
            return Some((Class::Documentation, Cause::Reworded, String::new()));
        }
        Keyword::Default => return Some((Class::Breaking, Cause::DefaultChanged, detail)),
        Keyword::ListMapKeys if old.get(Keyword::ListType) != new.get(Keyword::ListType) => {
            return None;
        }
        Keyword::ListType | Keyword::ListMapKeys | Keyword::MapType => {
            return Some((Class::Breaking, Cause::ListTypeChanged, detail));
        }
        Keyword::Enum if before.is_array() && after.is_array() => return allowed_values(old, new),
        Keyword::Minimum | Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties => {
            moved(f64::gt)
        }
        Keyword::Maximum | Keyword::MaxLength | Keyword::MaxItems | Keyword::MaxProperties => {
            moved(f64::lt)
        }
        Keyword::Nullable | Keyword::PreserveUnknownFields | Keyword::AdditionalProperties => {
            *before == true || *after == false
        }
        Keyword::EmbeddedResource => true,
        Keyword::Format if new.json_type != Some(JsonType::String) => {
            after == "int32" || after == "float"
        }
        Keyword::Format
        | Keyword::Enum
        | Keyword::Pattern
        | Keyword::MultipleOf
        | Keyword::UniqueItems
        | Keyword::ExclusiveMinimum
        | Keyword::ExclusiveMaximum
        | Keyword::AllOf
        | Keyword::AnyOf
        | Keyword::OneOf
        | Keyword::Not => !after.is_null(),
    };
    Some(bounded(narrows, detail))
}

fn bounded(narrows: bool, detail: String) -> Verdict {
    (
        Class::breaking_if(narrows),
        if narrows {
            Cause::Narrowed
        } else {
            Cause::Widened
        },
        detail,
    )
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

fn allowed_values(old: &Schema, new: &Schema) -> Option<Verdict> {
    let missing = |from: &Schema, own: &Schema| {
        Value::from_iter(
            own.list_of(Keyword::Enum)
                .iter()
                .filter(|value| !from.list_of(Keyword::Enum).contains(value))
                .cloned(),
        )
    };
    match (missing(new, old), missing(old, new)) {
        (lost, _) if lost.get(0).is_some() => {
            Some(bounded(true, format!("enum no longer allows {lost}")))
        }
        (_, gained) if gained.get(0).is_some() => {
            Some(bounded(false, format!("enum also allows {gained}")))
        }
        _ => None,
    }
}
