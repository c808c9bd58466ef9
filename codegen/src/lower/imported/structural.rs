//! The API server's rules for a structural schema.

use serde_json::{Value, json};

use super::Faults;
use crate::model::schema::{JsonType, Keyword, Schema};

pub(super) const JUNCTORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];
/// A junctor may only check values; these keywords say what a value is.
const NOT_IN_JUNCTORS: [&str; 6] = [
    "type",
    "description",
    "title",
    "default",
    "additionalProperties",
    "nullable",
];
const FREE_FORM: &str = "for free-form JSON, use `x-kubernetes-preserve-unknown-fields: true`";

pub(super) fn check_root(schema: &Schema, faults: &mut Faults) {
    if schema.json_type != Some(JsonType::Object)
        && !(schema.json_type.is_none() && schema.is(Keyword::PreserveUnknownFields))
    {
        faults.error("must be a schema of `type: object`");
        return;
    }
    if let Some(metadata) = schema.property("metadata")
        && let Some(other) = metadata
            .properties()
            .iter()
            .find(|p| p.name != "name" && p.name != "generateName")
    {
        faults.error(format!(
            "specifies `metadata.{}`, but only `name` and `generateName` may be",
            other.name
        ));
    }
    check(schema, faults);
}

fn check(schema: &Schema, faults: &mut Faults) {
    if let Some(fault) = fault(schema) {
        faults.error(format!("is not structural: {fault}"));
    }
    for (keyword, value) in &schema.keywords {
        if JUNCTORS.contains(&keyword.as_str())
            && let Some(forbidden) = forbidden_in_junctor(value)
        {
            faults.at(keyword.as_str(), |faults| {
                faults.error(format!(
                    "is not structural: `{forbidden}` is not allowed inside it"
                ));
            });
        }
    }
    if let Some(items) = &schema.items {
        faults.at("items", |faults| check(items, faults));
    }
    if let Some(values) = &schema.values {
        faults.at("additionalProperties", |faults| check(values, faults));
    }
    faults.at("properties", |faults| {
        schema.properties().iter().for_each(|property| {
            faults.at(&property.name, |faults| check(&property.schema, faults))
        });
    });
}

fn fault(schema: &Schema) -> Option<String> {
    let is_closed = *schema.get(Keyword::AdditionalProperties) == false;
    let optional_key = || {
        let items = schema.items.as_deref()?;
        let mut keys = schema
            .list_of(Keyword::ListMapKeys)
            .iter()
            .filter_map(Value::as_str);
        keys.find(|key| {
            !items.requires(key)
                && !items
                    .property(key)
                    .is_some_and(|key| key.has(Keyword::Default))
        })
    };
    Some(match schema.json_type {
        None if !schema.is(Keyword::IntOrString) && !schema.is(Keyword::PreserveUnknownFields) => {
            format!("it has no `type`; {FREE_FORM}")
        }
        Some(JsonType::Array) if schema.items.is_none() => {
            format!("an array needs `items`; {FREE_FORM} there")
        }
        _ if !schema.properties().is_empty() && (schema.values.is_some() || is_closed) => {
            "`properties` and `additionalProperties` exclude each other".into()
        }
        _ if schema.is(Keyword::UniqueItems) => {
            "`uniqueItems` is not allowed; use `x-kubernetes-list-type: set`".into()
        }
        _ if *schema.get(Keyword::PreserveUnknownFields) == false => {
            "`x-kubernetes-preserve-unknown-fields` must be true or absent".into()
        }
        own if own != Some(JsonType::Object) && schema.is(Keyword::EmbeddedResource) => {
            "an embedded resource must be an object".into()
        }
        _ => format!(
            "the list's key `{}` must be required or have a default",
            optional_key()?
        ),
    })
}

/// The one junctor that may name types.
pub(super) fn is_int_or_string(branches: &Value) -> bool {
    *branches == json!([{ "type": "integer" }, { "type": "string" }])
}

/// The first keyword that a junctor's value may not hold.
pub(super) fn forbidden_in_junctor(value: &Value) -> Option<&str> {
    match value {
        Value::Array(_) if is_int_or_string(value) => None,
        Value::Array(branches) => branches.iter().find_map(forbidden_in_junctor),
        Value::Object(members) => members.iter().find_map(|(key, value)| match key.as_str() {
            _ if value.is_null() || *value == false || value == "" => None,
            key if NOT_IN_JUNCTORS.contains(&key)
                || key.starts_with("x-kubernetes-") && key != "x-kubernetes-validations" =>
            {
                Some(key)
            }
            "properties" => value.as_object()?.values().find_map(forbidden_in_junctor),
            key if key == "items" || JUNCTORS.contains(&key) => forbidden_in_junctor(value),
            _ => None,
        }),
        _ => None,
    }
}
