//! The annotation in which an object keeps what its present version cannot hold.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::remainder::Remainder;

const FORMAT: u32 = 1;
/// The API server refuses more in all of an object's annotations, and a whole list with it.
const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    format: u32,
    /// For each version that the object has passed through, what the next one did not show.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: BTreeMap<String, Remainder>,
    /// The Secret references that replace values which were dropped, as paths from `spec`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub withheld: BTreeSet<Vec<String>>,
    /// Something of the spec was too large to be kept.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub overflowed: bool,
}

impl Memory {
    /// Anyone can edit an annotation, so one that makes no sense is an empty one.
    pub fn read(object: &Value, key: &str) -> Self {
        let text = object["metadata"]["annotations"][key].as_str();
        let memory = text.and_then(|text| serde_json::from_str::<Self>(text).ok());
        memory
            .filter(|own| own.format == FORMAT)
            .unwrap_or_default()
    }

    pub fn write(mut self, object: &mut Value, key: &str) {
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
            return;
        };
        let mut annotations = match metadata.remove("annotations") {
            Some(Value::Object(annotations)) => annotations,
            _ => serde_json::Map::new(),
        };
        annotations.remove(key);
        let sizes = annotations.iter();
        let used: usize = sizes
            .map(|(key, text)| key.len() + text.as_str().map_or(0, str::len))
            .sum();
        if let Some(text) = self.text_within(MAX_ANNOTATION_BYTES.saturating_sub(used + key.len()))
        {
            annotations.insert(key.into(), text.into());
        }
        if !annotations.is_empty() {
            metadata.insert("annotations".into(), annotations.into());
        }
    }

    /// Gives up the status first, which the controller observes again, and then the spec.
    fn text_within(&mut self, room: usize) -> Option<String> {
        self.format = FORMAT;
        let text = self.text()?;
        if text.len() <= room {
            return Some(text);
        }
        self.versions.retain(|_, remainder| match remainder {
            Remainder::In(parts) => {
                parts.remove("status");
                !parts.is_empty()
            }
            _ => true,
        });
        let text = self.text()?;
        if text.len() <= room {
            return Some(text);
        }
        self.versions.clear();
        self.overflowed = true;
        self.text().filter(|text| text.len() <= room)
    }

    /// `None` if there is nothing to remember.
    fn text(&self) -> Option<String> {
        if self.versions.is_empty() && self.withheld.is_empty() && !self.overflowed {
            return None;
        }
        serde_json::to_string(self).ok()
    }
}
