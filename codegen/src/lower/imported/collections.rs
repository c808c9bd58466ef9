//! The API server's rules for the keywords that say how lists and maps merge.

use std::collections::HashSet;

use serde_json::Value;

use crate::model::schema::{JsonType, Keyword, Schema};

pub fn fault(schema: &Schema) -> Option<String> {
    if schema.is(Keyword::UniqueItems) {
        return Some("`uniqueItems` is not allowed; use `x-kubernetes-list-type: set`".into());
    }
    let kinds = [
        (
            Keyword::MapType,
            JsonType::Object,
            &["atomic", "granular"][..],
        ),
        (
            Keyword::ListType,
            JsonType::Array,
            &["atomic", "set", "map"],
        ),
    ];
    for (keyword, json_type, words) in kinds {
        if let Some(word) = schema.get(keyword).as_str()
            && (schema.json_type != Some(json_type) || !words.contains(&word))
        {
            let (keyword, json_type) = (keyword.as_str(), json_type.as_str());
            return Some(format!(
                "`{keyword}` goes on an {json_type}, and is one of {}",
                words.join(", ")
            ));
        }
    }
    let keys = schema.list_of(Keyword::ListMapKeys);
    match (
        schema.get(Keyword::ListType).as_str(),
        schema.items.as_deref(),
    ) {
        (Some("set" | "map"), Some(items)) if items.is(Keyword::Nullable) => {
            Some("the items of a set or a map list cannot be nullable".into())
        }
        (Some("map"), Some(items)) => map_list_fault(keys, items),
        _ if !keys.is_empty() => {
            Some("`x-kubernetes-list-map-keys` needs `x-kubernetes-list-type: map`".into())
        }
        (Some("set"), Some(items)) if !is_atomic(items) => {
            Some("the items of a set must be scalars, or else atomic lists or objects".into())
        }
        _ => None,
    }
}

fn is_atomic(schema: &Schema) -> bool {
    match schema.json_type {
        Some(JsonType::Object) => schema.get(Keyword::MapType) == "atomic",
        Some(JsonType::Array) => {
            !schema.has(Keyword::ListType) || schema.get(Keyword::ListType) == "atomic"
        }
        _ => true,
    }
}

fn map_list_fault(keys: &[Value], items: &Schema) -> Option<String> {
    if keys.is_empty() || items.json_type != Some(JsonType::Object) {
        return Some(
            "a map list needs `x-kubernetes-list-map-keys`, and objects as its items".into(),
        );
    }
    let mut seen = HashSet::new();
    keys.iter().filter_map(Value::as_str).find_map(|name| {
        let why = match items.property(name) {
            None => "is no property of its items",
            Some(_) if !seen.insert(name) => "is named twice",
            Some(key) if matches!(key.json_type, Some(JsonType::Array | JsonType::Object)) => {
                "must be a scalar"
            }
            Some(key) if key.is(Keyword::Nullable) => "cannot be nullable",
            Some(key) if !items.requires(name) && !key.has(Keyword::Default) => {
                "must be required or have a default"
            }
            Some(_) => return None,
        };
        Some(format!("the list's key `{name}` {why}"))
    })
}
