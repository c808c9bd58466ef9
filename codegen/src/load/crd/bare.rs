//! The bare words that kubectl reads as booleans and numbers, and YAML 1.2 as text.
//!
//! kubectl follows YAML 1.1, where `yes`, `0644` and `1_000` are not text. The reader marks them,
//! and [`settle`] reads each as kubectl does, unless only text can stand in its place.

use serde_json::{Map, Value, json};

const MARK: &str = "\0bare";
/// The keys of a CRD whose values are booleans or numbers.
const NOT_TEXT: [&str; 24] = [
    "additionalProperties",
    "deprecated",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "nullable",
    "optionalOldSelf",
    "port",
    "preserveUnknownFields",
    "priority",
    "served",
    "storage",
    "uniqueItems",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-preserve-unknown-fields",
];

/// The mark for a bare word, if the two versions of YAML differ on it.
pub fn mark(word: &str) -> Option<Value> {
    as_kubectl_reads(word).map(|_| json!({ MARK: word }))
}

/// Replaces every mark in a part of a CRD.
pub fn settle(part: &mut Value) {
    if let Some(word) = marked(part) {
        *part = word.into();
    }
    match part {
        Value::Array(items) => items.iter_mut().for_each(settle),
        Value::Object(members) => settle_members(members),
        _ => {}
    }
}

fn settle_members(members: &mut Map<String, Value>) {
    let values = ["default", "enum", "example"].map(|key| members.remove_entry(key));
    for (key, member) in members.iter_mut() {
        match member {
            _ if NOT_TEXT.contains(&key.as_str()) && marked(member).is_some() => {
                settle_value(member, &Value::Null);
            }
            // The keys of these are names, whatever they spell.
            Value::Object(named)
                if ["properties", "labels", "annotations"].contains(&key.as_str())
                    && !named.contains_key(MARK) =>
            {
                named.values_mut().for_each(settle);
            }
            _ => settle(member),
        }
    }
    let mut schema = Value::Object(std::mem::take(members));
    for (key, mut value) in values.into_iter().flatten() {
        match &mut value {
            Value::Array(allowed) if key == "enum" => {
                allowed
                    .iter_mut()
                    .for_each(|own| settle_value(own, &schema));
            }
            value => settle_value(value, &schema),
        }
        schema[key] = value;
    }
    if let Value::Object(settled) = schema {
        *members = settled;
    }
}

/// Replaces every mark in a value that a schema describes.
fn settle_value(value: &mut Value, schema: &Value) {
    if let Some(word) = marked(value) {
        *value = as_kubectl_reads(word)
            .filter(|_| schema["type"] != "string")
            .unwrap_or_else(|| word.into());
    }
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| settle_value(item, &schema["items"])),
        Value::Object(members) => {
            for (name, member) in members {
                let own = schema["properties"].get(name);
                settle_value(member, own.unwrap_or(&schema["additionalProperties"]));
            }
        }
        _ => {}
    }
}

fn marked(value: &Value) -> Option<&str> {
    value.get(MARK)?.as_str()
}

/// The boolean or the number that a bare word is to kubectl.
fn as_kubectl_reads(word: &str) -> Option<Value> {
    match word {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false.into()),
        _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+') => {
            number(&word.replace('_', "").to_ascii_lowercase())
        }
        _ => None,
    }
}

fn number(word: &str) -> Option<Value> {
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
    let (digits, radix) = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8), ("", 10)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix)))?;
    if digits.chars().all(|c| c.is_digit(radix))
        && let Ok(whole) = i64::from_str_radix(digits, radix)
    {
        return Some(if word.starts_with('-') { -whole } else { whole }.into());
    }
    serde_json::Number::from_f64(word.parse().ok()?).map(Value::Number)
}
