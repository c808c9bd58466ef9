//! Making a v1beta1 schema structural, so that it keeps all the data that it kept.

use serde_json::{Value, json};

use super::faults::Faults;
use super::junctors::{self, is_int_or_string};
use super::structural::HEADER;
use crate::diagnostics::Severity;
use crate::glue::JsonMap;
use crate::model::schema::Keyword;

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const EMBEDDED: &str = "x-kubernetes-embedded-resource";

/// What the old CRD did with fields that its schema does not name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknown {
    Kept,
    Pruned,
}

pub fn root(mut schema: JsonMap, unknown: Unknown, faults: &mut Faults) -> Value {
    schema.insert("type".into(), "object".into());
    open_up(&mut schema, faults);
    // The server owns the root's metadata, and lets a schema restrict only the name.
    if let Some(old) = schema
        .get_mut("properties")
        .and_then(|own| own.get_mut("metadata"))
    {
        let mut metadata = json!({});
        for name in ["name", "generateName"] {
            if old["properties"][name].is_object() {
                metadata["properties"][name] = old["properties"][name].clone();
                metadata["properties"][name]["type"] = "string".into();
            }
        }
        *old = metadata;
    }
    let mut schema = Value::Object(schema);
    repair(&mut schema, true, unknown, faults);
    if let Some(Value::Object(metadata)) = schema.pointer_mut("/properties/metadata") {
        metadata.remove(PRESERVE);
    }
    schema
}

/// Replaces the `additionalProperties` of a whole object, where v1 allows none.
fn open_up(resource: &mut JsonMap, faults: &mut Faults) {
    if let Some(old) = resource
        .remove("additionalProperties")
        .filter(|old| !old.is_null())
    {
        if old != true {
            lose(
                "additionalProperties",
                "a whole object cannot have it",
                faults,
            );
        }
        resource.insert(PRESERVE.into(), true.into());
    }
}

fn lose(key: &str, why: &str, faults: &mut Faults) {
    let rest = format!("loses its `{key}`, because in v1 {why}; the CRD admits more than before");
    faults.add(Severity::Warning, &rest);
}

fn repair(json: &mut Value, is_root: bool, unknown: Unknown, faults: &mut Faults) {
    if json.is_null() {
        *json = json!({});
    }
    let Value::Object(schema) = json else { return };
    schema.retain(|key, value| {
        !(value.is_null() || key.starts_with("x-kubernetes-") && *value == false)
    });
    for junctor in Keyword::JUNCTORS {
        repair_junctor(schema, junctor, faults);
    }
    if is_root || schema.contains_key(EMBEDDED) {
        repair_resource(schema, faults);
    }
    repair_type(schema, unknown);
    for (key, child) in schema.iter_mut() {
        match (key.as_str(), child) {
            ("properties", Value::Object(properties)) => {
                for (name, child) in properties {
                    faults.at(name, |faults| repair(child, false, unknown, faults));
                }
            }
            ("items" | "additionalProperties", child) => repair(child, false, unknown, faults),
            _ => {}
        }
    }
}

/// Gives a whole object, and its `apiVersion`, `kind` and `metadata`, the types that they must have.
fn repair_resource(schema: &mut JsonMap, faults: &mut Faults) {
    schema.insert("type".into(), "object".into());
    open_up(schema, faults);
    for (name, json_type) in HEADER {
        if let Some(member) = schema
            .get_mut("properties")
            .and_then(|own| own.get_mut(name))
            && (member.is_object() || member.is_null())
        {
            member["type"] = json_type.as_str().into();
        }
    }
}

/// States the type that other keywords imply, and keeps what the schema does not describe.
fn repair_type(schema: &mut JsonMap, unknown: Unknown) {
    if schema.contains_key(INT_OR_STRING) {
        schema.remove(PRESERVE);
        return;
    }
    if schema.contains_key("properties") || schema.contains_key("additionalProperties") {
        schema.entry("type").or_insert("object".into());
    } else if schema.contains_key("items") {
        schema.entry("type").or_insert("array".into());
    }
    // In v1, `additionalProperties: true` keeps the keys but prunes what is inside their values.
    let was_open = schema.get("additionalProperties") == Some(&true.into());
    if was_open {
        schema.remove("additionalProperties");
    }
    let keeps = match schema.get("type").and_then(Value::as_str) {
        None => true,
        Some("object") => {
            was_open || unknown == Unknown::Kept && !schema.contains_key("additionalProperties")
        }
        Some("array") => {
            schema.entry("items").or_insert(json!({}));
            false
        }
        Some(_) => false,
    };
    if keeps {
        schema.insert(PRESERVE.into(), true.into());
    }
}

fn repair_junctor(schema: &mut JsonMap, junctor: Keyword, faults: &mut Faults) {
    let key = junctor.as_str();
    let Some(mut value) = schema.remove(key) else {
        return;
    };
    strip_prose(&mut value);
    let reversed: Value = super::list(&value).iter().rev().cloned().collect();
    let int_or_string = [&value, &reversed]
        .into_iter()
        .find(|own| is_int_or_string(own));
    if let (Keyword::AnyOf | Keyword::OneOf, Some(branches)) = (junctor, int_or_string) {
        schema.insert("anyOf".into(), branches.clone());
        schema.insert(INT_OR_STRING.into(), true.into());
        schema.remove("type");
    } else if let Some(fault) = junctors::fault(junctor, &value) {
        lose(key, &fault, faults);
    } else {
        declare_checked_fields(schema, &value);
        schema.insert(key.into(), value);
    }
}

fn is_junctor(key: &str) -> bool {
    Keyword::parse(key).is_some_and(|keyword| Keyword::JUNCTORS.contains(&keyword))
}

fn strip_prose(junctor: &mut Value) {
    match junctor {
        Value::Array(branches) => branches.iter_mut().for_each(strip_prose),
        Value::Object(schema) => {
            schema.retain(|key, _| key != "description" && key != "title");
            for (key, child) in schema {
                match child {
                    Value::Object(properties) if key == "properties" => {
                        properties.values_mut().for_each(strip_prose)
                    }
                    _ if key == "items" || is_junctor(key) => strip_prose(child),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// Declares, outside a junctor, the fields and the items that it checks.
fn declare_checked_fields(schema: &mut JsonMap, junctor: &Value) {
    let branches = junctor
        .as_array()
        .map_or(std::slice::from_ref(junctor), Vec::as_slice);
    // A map declares all its keys already.
    let is_map = schema
        .get("additionalProperties")
        .is_some_and(|own| *own != true);
    for (key, checks) in branches.iter().filter_map(Value::as_object).flatten() {
        match checks {
            Value::Object(checked) if key == "properties" && !is_map => {
                for (name, checks) in checked {
                    if let Value::Object(properties) =
                        schema.entry("properties").or_insert(json!({}))
                    {
                        declare(properties, name, checks);
                    }
                }
            }
            Value::Object(_) if key == "items" => declare(schema, key, checks),
            _ if is_junctor(key) => declare_checked_fields(schema, checks),
            _ => {}
        }
    }
}

fn declare(parent: &mut JsonMap, key: &str, checks: &Value) {
    if let Value::Object(declared) = parent.entry(key).or_insert(json!({})) {
        declare_checked_fields(declared, checks);
    }
}
