//! From the JSON of a CRD's schema to a [`Schema`], keyword for keyword.

use std::sync::Arc;

use serde_json::Value;

use super::{Faults, well_known};
use crate::diagnostics::Severity;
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
