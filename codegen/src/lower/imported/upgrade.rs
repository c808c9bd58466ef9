//! `apiextensions.k8s.io/v1beta1` to v1, keeping all the data that the old CRD kept.

use serde_json::{Value, json};

use super::Faults;
use super::structural::{JUNCTORS, forbidden_in_junctor, is_int_or_string};
use crate::diagnostics::Severity;
use crate::glue::JsonMap;

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unknown {
    Kept,
    Pruned,
}

pub(super) fn spec(old: &Value, metadata: &mut JsonMap, faults: &mut Faults) -> Value {
    let mut spec = old.as_object().cloned().unwrap_or_default();
    let unknown = if spec.remove("preserveUnknownFields") == Some(false.into()) {
        Unknown::Pruned
    } else {
        Unknown::Kept
    };
    let only_version = spec
        .remove("version")
        .map(|name| json!({ "name": name, "served": true, "storage": true }));
    let shared = [
        ("validation", "schema"),
        ("subresources", "subresources"),
        ("additionalPrinterColumns", "additionalPrinterColumns"),
    ];
    let shared = shared.map(|(old, new)| (new, spec.remove(old).filter(|value| !value.is_null())));
    let mut versions = match spec.remove("versions") {
        Some(Value::Array(versions)) if !versions.is_empty() => versions,
        _ => Vec::from_iter(only_version),
    };
    for version in versions.iter_mut().filter_map(Value::as_object_mut) {
        version.retain(|_, value| !value.is_null());
        for (key, value) in shared
            .iter()
            .filter_map(|(key, value)| Some((key, value.as_ref()?)))
        {
            version.entry(*key).or_insert_with(|| value.clone());
        }
        let columns = version
            .get_mut("additionalPrinterColumns")
            .and_then(Value::as_array_mut);
        for column in columns
            .into_iter()
            .flatten()
            .filter_map(Value::as_object_mut)
        {
            rename(column, "JSONPath", "jsonPath");
        }
        let old_schema = version
            .get("schema")
            .and_then(|schema| schema["openAPIV3Schema"].as_object());
        let schema = faults.at("spec", |faults| {
            faults.at("validation", |faults| {
                root(old_schema.cloned().unwrap_or_default(), unknown, faults)
            })
        });
        version.insert("schema".into(), json!({ "openAPIV3Schema": schema }));
    }
    spec.insert("versions".into(), versions.into());
    spec.entry("scope").or_insert("Namespaced".into());
    if let Some(Value::Object(conversion)) = spec.get_mut("conversion") {
        super::conversion::upgrade(conversion);
    }
    if old["group"]
        .as_str()
        .is_some_and(crate::names::is_protected_group)
        && let Value::Object(annotations) = metadata.entry("annotations").or_insert(json!({}))
    {
        annotations
            .entry("api-approved.kubernetes.io")
            .or_insert("unapproved, upgraded from v1beta1".into());
    }
    spec.into()
}

fn rename(object: &mut JsonMap, old: &str, new: &str) {
    if let Some(value) = object.remove(old) {
        object.insert(new.into(), value);
    }
}

fn root(mut schema: JsonMap, unknown: Unknown, faults: &mut Faults) -> Value {
    schema.insert("type".into(), "object".into());
    let metadata = schema
        .get_mut("properties")
        .and_then(|properties| properties.as_object_mut()?.remove("metadata"));
    let mut schema = Value::Object(schema);
    repair(&mut schema, unknown, faults);
    // The server owns the root's metadata, and lets a schema restrict only the name.
    if let (Some(old), Some(Value::Object(properties))) = (metadata, schema.get_mut("properties")) {
        let mut metadata = json!({ "type": "object" });
        for name in ["name", "generateName"]
            .into_iter()
            .filter(|name| old["properties"][name].is_object())
        {
            metadata["properties"][name] = old["properties"][name].clone();
            metadata["properties"][name]["type"] = "string".into();
        }
        properties.insert("metadata".into(), metadata);
    }
    schema
}

fn repair(json: &mut Value, unknown: Unknown, faults: &mut Faults) {
    if json.is_null() {
        *json = json!({});
    }
    let Value::Object(schema) = json else { return };
    schema.retain(|key, value| !(value.is_null() || key == PRESERVE && *value == false));
    repair_junctors(schema, faults);
    let implied = match (
        schema
            .get("properties")
            .or(schema.get("additionalProperties")),
        schema.get("items"),
    ) {
        (Some(_), _) => Some("object"),
        (None, items) => items.map(|_| "array"),
    };
    schema.extend(
        implied
            .filter(|_| !schema.contains_key("type"))
            .map(|name| ("type".into(), name.into())),
    );
    // In v1, `additionalProperties: true` keeps the keys but prunes what is inside their values.
    let was_open = schema.get("additionalProperties") == Some(&true.into())
        && schema.remove("additionalProperties").is_some();
    let keeps = match schema.get("type").and_then(Value::as_str) {
        None => !schema.contains_key(INT_OR_STRING),
        Some("object") => {
            was_open || unknown == Unknown::Kept && !schema.contains_key("additionalProperties")
        }
        Some("array") => {
            schema.entry("items").or_insert(json!({}));
            false
        }
        Some(_) => false,
    };
    schema.extend(keeps.then(|| (PRESERVE.into(), true.into())));
    for (key, child) in schema.iter_mut() {
        match (key.as_str(), child) {
            ("properties", Value::Object(properties)) => {
                properties.iter_mut().for_each(|(name, child)| {
                    faults.at(name, |faults| repair(child, unknown, faults))
                });
            }
            ("items" | "additionalProperties", child) => repair(child, unknown, faults),
            _ => {}
        }
    }
}

fn repair_junctors(schema: &mut JsonMap, faults: &mut Faults) {
    for key in JUNCTORS {
        let Some(mut value) = schema.remove(key) else {
            continue;
        };
        strip_prose(&mut value);
        let reversed: Value = value
            .as_array()
            .into_iter()
            .flatten()
            .rev()
            .cloned()
            .collect();
        if matches!(key, "anyOf" | "oneOf")
            && (is_int_or_string(&value) || is_int_or_string(&reversed))
        {
            schema.insert(
                "anyOf".into(),
                if is_int_or_string(&value) {
                    value
                } else {
                    reversed
                },
            );
            schema.insert(INT_OR_STRING.into(), true.into());
            schema.remove("type");
        } else if let Some(forbidden) = forbidden_in_junctor(&value) {
            faults.add(Severity::Warning, &format!("loses its `{key}`, because v1 allows no `{forbidden}` there; the CRD admits more than before"));
        } else {
            declare_checked_fields(schema, &value);
            schema.insert(key.into(), value);
        }
    }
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
                    _ if key == "items" || JUNCTORS.contains(&key.as_str()) => strip_prose(child),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// A field that a junctor checks must also be declared outside it.
fn declare_checked_fields(schema: &mut JsonMap, junctor: &Value) {
    for branch in junctor
        .as_array()
        .map_or(std::slice::from_ref(junctor), Vec::as_slice)
    {
        for (name, checks) in branch["properties"].as_object().into_iter().flatten() {
            if let Value::Object(properties) = schema.entry("properties").or_insert(json!({}))
                && let Value::Object(field) = properties.entry(name).or_insert(json!({}))
            {
                declare_checked_fields(field, checks);
            }
        }
        JUNCTORS
            .iter()
            .filter_map(|key| branch.get(key))
            .for_each(|inner| declare_checked_fields(schema, inner));
    }
}
