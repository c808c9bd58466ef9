//! From the JSON of a CRD's schema to a [`Schema`], keyword for keyword.

use std::sync::Arc;

use serde_json::Value;

use super::{Faults, well_known};
use crate::diagnostics::Severity;
use crate::load::decode::old_boolean;
use crate::model::schema::{JsonType, Keyword, Property, Schema};

const FORBIDDEN: [&str; 7] = [
    "$ref",
    "$schema",
    "additionalItems",
    "definitions",
    "dependencies",
    "id",
    "patternProperties",
];

pub(super) fn schema(json: &Value, faults: &mut Faults) -> Schema {
    let mut schema = Schema::default();
    let Value::Object(members) = json else {
        if !json.is_null() {
            faults.error("must be a schema");
        }
        return schema;
    };
    // The server reads a null keyword as unset.
    for (key, value) in members.iter().filter(|(_, value)| !value.is_null()) {
        faults.at(key, |faults| keyword(&mut schema, key, value, faults));
    }
    for (keyword, value) in &mut schema.keywords {
        match (keyword, value) {
            (Keyword::Default, value) => retype(value, schema.json_type),
            (Keyword::Enum, Value::Array(values)) => values
                .iter_mut()
                .for_each(|value| retype(value, schema.json_type)),
            _ => {}
        }
    }
    schema.support_type = well_known::support_type(&schema);
    schema
}

fn keyword(schema: &mut Schema, key: &str, value: &Value, faults: &mut Faults) {
    match (key, value) {
        ("type", Value::String(name)) if JsonType::parse(name).is_some() || name.is_empty() => {
            schema.json_type = JsonType::parse(name)
        }
        ("type", _) => {
            faults.error("must be one of string, integer, number, boolean, array and object");
        }
        ("description", Value::String(text)) => schema.description = Some(text.as_str().into()),
        ("description", _) => {
            faults.error("must be text");
        }
        ("items", _) => schema.items = Some(Box::new(self::schema(value, faults))),
        ("additionalProperties", Value::Object(_)) => {
            schema.values = Some(Box::new(self::schema(value, faults)))
        }
        ("properties", Value::Object(members)) => {
            let property = |(name, json): (&String, _)| {
                faults
                    .at(name, |faults| self::schema(json, faults))
                    .named(name)
            };
            let mut properties: Vec<Property> = members.iter().map(property).collect();
            properties.sort_by(|a, b| a.name.cmp(&b.name));
            schema.properties = Some(Arc::new(properties));
        }
        ("properties", _) => {
            faults.error("must be a map");
        }
        _ => match Keyword::parse(key) {
            Some(keyword) if is_flag(keyword) => schema.set(keyword, boolean(value)),
            Some(keyword) => schema.set(keyword, value.clone()),
            None if FORBIDDEN.contains(&key) => {
                faults
                    .error("is not allowed in a CRD")
                    .help("write the schema out in place");
            }
            None => {
                faults.add(
                    Severity::Warning,
                    "is no keyword of a CRD, and is left out as the server would leave it out",
                );
            }
        },
    }
}

fn is_flag(keyword: Keyword) -> bool {
    use Keyword::{
        AdditionalProperties, EmbeddedResource, ExclusiveMaximum, ExclusiveMinimum, IntOrString,
        Nullable, PreserveUnknownFields, UniqueItems,
    };
    matches!(
        keyword,
        Nullable
            | ExclusiveMinimum
            | ExclusiveMaximum
            | UniqueItems
            | AdditionalProperties
            | EmbeddedResource
            | IntOrString
            | PreserveUnknownFields
    )
}

/// kubectl reads a bare `yes` or `off` as a boolean, where our reader gives text.
pub(super) fn boolean(value: &Value) -> Value {
    value
        .as_str()
        .and_then(old_boolean)
        .map_or_else(|| value.clone(), Value::Bool)
}

/// The same for a value of the schema's type, and for an octal number such as `0644`.
fn retype(value: &mut Value, json_type: Option<JsonType>) {
    let octal = value
        .as_str()
        .and_then(|text| i64::from_str_radix(text.strip_prefix('0')?, 8).ok());
    match (json_type, octal) {
        (Some(JsonType::Boolean), _) => *value = boolean(value),
        (Some(JsonType::Integer), Some(number)) => *value = number.into(),
        _ => {}
    }
}
