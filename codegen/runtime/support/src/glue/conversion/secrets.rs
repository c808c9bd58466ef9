//! Values that the next version treats as secret. They are dropped, and never remembered.

use serde_json::Value;

use super::frozen::NewSecret;
use super::memory::Memory;
use super::shape::struct_in;

/// In a path, every entry of a map.
pub const ANY_KEY: &str = "*";

impl NewSecret {
    pub(super) fn withhold(&self, content: &mut Value, memory: &mut Memory) {
        if let Some(observed) = struct_in(content, "status", "atProvider") {
            remove(observed, &self.plain);
        }
        for name in ["forProvider", "initProvider"] {
            let inputs = struct_in(content, "spec", name);
            if inputs.is_some_and(|inputs| remove(inputs, &self.plain))
                && !self.reference.is_empty()
            {
                memory.withheld.insert(self.reference.clone());
            }
        }
    }
}

/// Whether there was anything to remove.
fn remove(value: &mut Value, path: &[String]) -> bool {
    let mut found = false;
    match (value, path) {
        (Value::Array(items), _) => {
            for item in items {
                found |= remove(item, path);
            }
        }
        (Value::Object(members), [key]) => found = members.remove(key).is_some(),
        (Value::Object(entries), [key, rest @ ..]) if key == ANY_KEY => {
            for entry in entries.values_mut() {
                found |= remove(entry, rest);
            }
        }
        (Value::Object(members), [key, rest @ ..]) => {
            found = members
                .get_mut(key)
                .is_some_and(|member| remove(member, rest));
        }
        _ => {}
    }
    found
}

/// Whether a spec has the place for a Secret reference, but no reference there.
pub(super) fn lacks_reference(spec: &Value, path: &[String]) -> bool {
    let has = |path| {
        ["forProvider", "initProvider"]
            .iter()
            .any(|side| exists(&spec[side], path))
    };
    let parents = path.split_last().map_or(path, |(_, parents)| parents);
    (parents.is_empty() || has(parents)) && !has(path)
}

fn exists(value: &Value, path: &[String]) -> bool {
    match (value, path) {
        (Value::Null, _) => false,
        (Value::Array(items), _) => items.iter().any(|item| exists(item, path)),
        (_, []) => true,
        (Value::Object(entries), [key, rest @ ..]) if key == ANY_KEY => {
            entries.values().any(|entry| exists(entry, rest))
        }
        (_, [key, rest @ ..]) => exists(&value[key], rest),
    }
}
