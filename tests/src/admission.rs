//! What an API server makes of a value under a structural schema, leaving out CEL and formats.

use serde_json::Value;

/// Why the schema refuses or prunes a part of the value, if it does.
pub fn objection(schema: &Value, value: &Value) -> Option<String> {
    let has_type = match schema["type"].as_str() {
        None => return None,
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("number") => value.is_number(),
        Some("integer") => value.is_i64(),
        Some("array") => value.is_array(),
        Some(_) => value.is_object(),
    };
    let allowed = schema["enum"].as_array();
    if !has_type || allowed.is_some_and(|allowed| !allowed.contains(value)) {
        return Some(format!(": {value} is not allowed"));
    }
    let bounded = |size: f64, least: &str, most: &str| {
        let is_outside = schema[least].as_f64().is_some_and(|least| size < least)
            || schema[most].as_f64().is_some_and(|most| size > most);
        is_outside.then(|| format!(": {value} is out of bounds"))
    };
    match value {
        Value::Null | Value::Bool(_) => None,
        Value::Number(number) => bounded(number.as_f64()?, "minimum", "maximum"),
        Value::String(text) => bounded(text.chars().count() as f64, "minLength", "maxLength"),
        Value::Array(items) => bounded(items.len() as f64, "minItems", "maxItems")
            .or_else(|| repeated_item(schema, items))
            .or_else(|| {
                items
                    .iter()
                    .find_map(|own| objection(&schema["items"], own))
            }),
        Value::Object(members) => bounded(members.len() as f64, "minProperties", "maxProperties")
            .or_else(|| of_members(schema, value)),
    }
}

fn repeated_item(schema: &Value, items: &[Value]) -> Option<String> {
    let identity = |item: &Value| match schema["x-kubernetes-list-map-keys"].as_array() {
        Some(keys) => keys
            .iter()
            .map(|key| item[key.as_str().unwrap()].clone())
            .collect(),
        None => item.clone(),
    };
    let distinct: std::collections::HashSet<Value> = items.iter().map(identity).collect();
    let is_keyed = matches!(
        schema["x-kubernetes-list-type"].as_str(),
        Some("set" | "map")
    );
    (is_keyed && distinct.len() < items.len()).then(|| ": an item is repeated".into())
}

fn of_members(schema: &Value, object: &Value) -> Option<String> {
    let mut required = schema["required"].as_array().into_iter().flatten();
    if let Some(name) = required.find(|name| object.get(name.as_str().unwrap()).is_none()) {
        return Some(format!(": {name} is required"));
    }
    object.as_object()?.iter().find_map(|(name, member)| {
        let own = schema["properties"].get(name);
        let fault = match own.or(schema.get("additionalProperties")) {
            _ if name == "metadata" && object.get("apiVersion").is_some() => return None,
            Some(own) => objection(own, member)?,
            None if schema["x-kubernetes-preserve-unknown-fields"] == true => return None,
            None => ": pruned".into(),
        };
        Some(format!(".{name}{fault}"))
    })
}
