//! The annotation in which an object keeps what its present version cannot hold.
//!
//! Anyone can edit an annotation, and to take a damaged one for an empty one would reset the
//! resource. So it has a checksum, and damage is remembered until the annotation is removed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::remainder::{Fingerprint, Remainder};
use crate::glue::JsonMap;

const FORMAT: u32 = 1;
const CHECKSUM: &str = "checksum";
/// The API server refuses more in all of an object's annotations, and a whole list with it.
const MAX_ANNOTATION_BYTES: usize = 256 * 1024;
/// Enough for an annotation that holds no value, and only says that some were lost.
const OVERFLOW_NOTE_BYTES: usize = 128;

/// It is serialised as a part of [`Written`].
#[derive(Debug, Default, Serialize)]
pub(super) struct Memory {
    /// For each version that the object has passed through, what the next one did not show.
    #[serde(skip)]
    pub versions: BTreeMap<String, Remainder>,
    /// The Secret references that replace values which were dropped, as paths from `spec`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub withheld: BTreeSet<Vec<String>>,
    /// Something of the spec was too large to be kept.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub overflowed: bool,
    /// The annotation as it was when it was first found damaged, for a person to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    damaged: Option<String>,
    /// Releases before 0.2.0 wrote none.
    #[serde(skip)]
    pub has_checksum: bool,
    /// What this was read from.
    #[serde(skip)]
    text: String,
}

/// The annotation's JSON. The remainders are most of it, so they are written without a copy.
#[derive(Serialize)]
struct Written<'m> {
    #[serde(flatten)]
    members: JsonMap,
    #[serde(skip_serializing_if = "Option::is_none")]
    versions: Option<&'m BTreeMap<String, Remainder>>,
}

impl Memory {
    /// Reads all that can be read.
    pub fn read(object: &Value, key: &str) -> Self {
        let text = match &object["metadata"]["annotations"][key] {
            Value::Null => return Self::default(),
            Value::String(text) => text.clone(),
            // A manifest's editor has unquoted it.
            other => other.to_string(),
        };
        let members = serde_json::from_str(text.trim().trim_start_matches('\u{feff}'));
        let mut memory = Self {
            text,
            ..Self::default()
        };
        if !members.is_ok_and(|members| memory.take_members(members)) {
            memory.mark_damaged();
        }
        memory
    }

    /// Whether they are all as some release of this format wrote them.
    fn take_members(&mut self, mut members: JsonMap) -> bool {
        let checksum = members.remove(CHECKSUM).map(|own| own.as_f64());
        self.has_checksum = checksum.is_some();
        let mut is_whole = checksum.is_none_or(|own| own == checksum_of(&members, None).as_f64());
        if members.remove("format").and_then(|own| own.as_f64()) != Some(FORMAT.into()) {
            return false;
        }
        let mut versions = JsonMap::new();
        for (key, value) in members {
            is_whole &= match key.as_str() {
                "versions" => read_into(&mut versions, value),
                "withheld" => read_into(&mut self.withheld, value),
                "overflowed" => read_into(&mut self.overflowed, value),
                "damaged" => read_into(&mut self.damaged, value),
                _ => false,
            };
        }
        for (name, value) in versions {
            match serde_json::from_value(value) {
                Ok(remainder) => _ = self.versions.insert(name, remainder),
                Err(_) => is_whole = false,
            }
        }
        // An empty one is never written.
        is_whole && !self.is_empty()
    }

    pub fn mark_damaged(&mut self) {
        self.damaged.get_or_insert_with(|| self.text.clone());
    }

    pub fn is_damaged(&self) -> bool {
        self.damaged.is_some()
    }

    fn is_empty(&self) -> bool {
        self.versions.is_empty()
            && self.withheld.is_empty()
            && !self.overflowed
            && !self.is_damaged()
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
        if let Some(text) = self.text_within(room_beside(&annotations, key)) {
            annotations.insert(key.into(), text.into());
        }
        if !annotations.is_empty() {
            metadata.insert("annotations".into(), annotations.into());
        }
    }

    /// Whether the object's other annotations may have left no room even to note a loss.
    pub fn is_crowded_out(object: &Value, key: &str) -> bool {
        let annotations = object["metadata"]["annotations"].as_object();
        annotations.is_some_and(|own| {
            !own.contains_key(key) && room_beside(own, key) < OVERFLOW_NOTE_BYTES
        })
    }

    /// Gives up what matters least first: a damaged text, then the status, which the controller
    /// observes again, and then the spec.
    fn text_within(&mut self, room: usize) -> Option<String> {
        let cuts: [fn(&mut Self); 5] = [
            |_| {},
            |memory| memory.damaged.iter_mut().for_each(String::clear),
            Self::forget_status,
            |memory| (memory.versions, memory.overflowed) = (BTreeMap::new(), true),
            |memory| memory.withheld.clear(),
        ];
        for cut in cuts {
            cut(self);
            let text = self.to_text()?;
            if text.len() <= room {
                return Some(text);
            }
        }
        None
    }

    fn forget_status(&mut self) {
        self.versions.retain(|_, remainder| match remainder {
            Remainder::In(parts) => {
                parts.remove("status");
                !parts.is_empty()
            }
            _ => true,
        });
    }

    /// `None` if there is nothing to remember.
    fn to_text(&self) -> Option<String> {
        if self.is_empty() {
            return None;
        }
        let Ok(Value::Object(mut members)) = serde_json::to_value(self) else {
            return None;
        };
        members.insert("format".into(), FORMAT.into());
        let versions = Some(&self.versions).filter(|own| !own.is_empty());
        members.insert(CHECKSUM.into(), checksum_of(&members, versions));
        serde_json::to_string(&Written { members, versions }).ok()
    }
}

/// How long the text of the annotation `key` may be, beside these others.
fn room_beside(others: &JsonMap, key: &str) -> usize {
    let sizes = others.iter();
    let sizes = sizes.map(|(key, text)| key.len() + text.as_str().map_or(0, str::len));
    MAX_ANNOTATION_BYTES.saturating_sub(sizes.sum::<usize>() + key.len())
}

/// It is of the values, so spacing and the order of members play no part.
///
/// `versions` counts as one more member.
fn checksum_of(members: &JsonMap, versions: Option<&BTreeMap<String, Remainder>>) -> Value {
    let members = members.iter();
    let prints = members.map(|(key, own)| (key.as_str(), Fingerprint::of(own)));
    let versions = versions.map(|own| ("versions", Fingerprint::of_remainders(own)));
    json!(Fingerprint::of_object(prints.chain(versions)))
}

/// Whether the value has the target's type.
fn read_into<T: DeserializeOwned>(target: &mut T, value: Value) -> bool {
    let read = serde_json::from_value(value);
    read.map(|own| *target = own).is_ok()
}
