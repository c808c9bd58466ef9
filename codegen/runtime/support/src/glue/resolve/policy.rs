//! The `policy` of a Ref or Selector.

use serde_json::Value;

/// Whether a Ref, a Selector, an `xFrom` or a list of them must yield a value.
pub fn is_binding(link: &Value) -> bool {
    match link {
        Value::Array(items) => items.iter().any(is_binding),
        Value::Object(members) => !is_optional(link) && !members.values().any(is_optional),
        _ => false,
    }
}

pub fn is_optional(link: &Value) -> bool {
    link["policy"]["resolution"] == "Optional"
}

pub fn is_always(link: &Value) -> bool {
    link["policy"]["resolve"] == "Always"
}
