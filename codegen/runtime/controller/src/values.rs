//! Questions about any JSON value.

use serde_json::Value as Json;

/// Visits each text that is not empty, and each number as text.
pub fn each_text(value: &Json, visit: &mut dyn FnMut(&str)) {
    match value {
        Json::String(text) if !text.is_empty() => visit(text),
        Json::Number(number) => visit(&number.to_string()),
        Json::Array(items) => items.iter().for_each(|item| each_text(item, visit)),
        Json::Object(members) => members.values().for_each(|item| each_text(item, visit)),
        Json::Null | Json::Bool(_) | Json::String(_) => {}
    }
}

pub fn has_text(value: &Json, test: &dyn Fn(&str) -> bool) -> bool {
    let mut found = false;
    each_text(value, &mut |text| found = found || test(text));
    found
}

/// A text as it is, and any other value as JSON.
pub fn unquoted(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

/// Null, or an empty list or object.
pub fn is_hollow(value: &Json) -> bool {
    match value {
        Json::Null => true,
        Json::Array(items) => items.is_empty(),
        Json::Object(members) => members.is_empty(),
        Json::Bool(_) | Json::Number(_) | Json::String(_) => false,
    }
}

/// Neither hollow nor an empty text. `false` and `0` are set.
pub fn is_set(value: &Json) -> bool {
    !is_hollow(value) && *value != ""
}
