//! The API server's notes of who wrote which field of an object.

use serde_json::Value as Json;

use super::json::annotation;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// One for each manager and operation.
pub fn entries(object: &Json) -> impl Iterator<Item = &Json> {
    object["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten()
}

/// The manifest of the last client-side apply, or null.
pub fn last_applied(object: &Json) -> Json {
    let parsed = annotation(object, LAST_APPLIED).and_then(|it| serde_json::from_str(it).ok());
    parsed.unwrap_or_default()
}

/// Whether an entry has the field at a JSON pointer, or the list that holds it.
pub fn owns(entry: &Json, pointer: &str) -> bool {
    let mut set = &entry["fieldsV1"];
    for token in pointer.split('/').skip(1) {
        let name = token.replace("~1", "/").replace("~0", "~");
        match set.get(format!("f:{name}")) {
            Some(inner) => set = inner,
            None => return name.parse::<usize>().is_ok(),
        }
    }
    true
}
