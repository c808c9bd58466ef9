//! Which Refs the fields' values came from, kept in an annotation. It tells a Ref that was edited,
//! and is resolved again, from one that stands beside a value of the user's own.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::glue::{Descriptor, nesting};

/// A fingerprint of each field's Refs, by the field's path.
#[derive(Clone, Default, PartialEq)]
pub(super) struct History(pub BTreeMap<String, String>);

impl History {
    pub fn read(descriptor: &Descriptor, object: &Value) -> Self {
        let text = object["metadata"]["annotations"][key(descriptor)].as_str();
        Self(
            text.and_then(|text| serde_json::from_str(text).ok())
                .unwrap_or_default(),
        )
    }

    pub fn write(&self, descriptor: &Descriptor, object: &mut Value) {
        let key = key(descriptor);
        if !self.0.is_empty() {
            let text = serde_json::json!(self.0).to_string();
            nesting::set(object, &["metadata", "annotations", &key], text.into());
        } else if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations")
        {
            annotations.remove(&key);
        }
    }
}

/// The format's version is in the name.
fn key(descriptor: &Descriptor) -> String {
    format!("{}/resolved-references-v1", descriptor.domain)
}

/// FNV-1a, which no release of a library can change.
pub(super) fn fingerprint(text: &str) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
