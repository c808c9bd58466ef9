//! Text that stands for a value which is known only after an apply.
//!
//! A plan passes it from one object to the next, through references and Secrets, as any other text.

use serde_json::Value as Json;

/// A code point that Unicode keeps out of all texts.
const MARK: char = '\u{FDD0}';

/// Two with different labels are different values.
pub fn text(label: &str) -> String {
    format!("{MARK}{label}")
}

pub fn is_in_text(text: &str) -> bool {
    text.contains(MARK)
}

pub fn is_in(value: &Json) -> bool {
    match value {
        Json::String(text) => is_in_text(text),
        Json::Array(items) => items.iter().any(is_in),
        Json::Object(members) => members.values().any(is_in),
        Json::Null | Json::Bool(_) | Json::Number(_) => false,
    }
}
