//! Reading the lists and members of a CRD as it was written.

use serde_json::Value;

use crate::glue::JsonMap;

/// The items of a list, and none of anything else.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn without(object: &Value, keys: &[&str]) -> JsonMap {
    let members = object.as_object().into_iter().flatten();
    members
        .filter(|(key, _)| !keys.contains(&key.as_str()))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}
