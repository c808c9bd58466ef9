//! Marking the changes that people have accepted.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::change::Change;
use super::comparison::Comparison;
use super::format1;
use crate::load::accepted::{ACCEPTANCE_FORMAT, ACCEPTANCE_KIND, Acceptance};

impl Change {
    /// Names this very change by its data, so that no rewording can void an acceptance.
    pub fn key(&self) -> Value {
        let mut key = json!(self.edit);
        key["at"] = self.place().into();
        without_nulls(key)
    }
}

/// An absent value and a null are the same to a YAML reader.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(members) => members
            .into_iter()
            .filter(|(_, member)| !member.is_null())
            .map(|(name, member)| (name, without_nulls(member)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        scalar => scalar,
    }
}

impl Comparison {
    pub fn accept(&mut self, acceptances: &[Acceptance]) {
        let (mut by_key, mut by_sentence) = (HashMap::new(), HashMap::new());
        for acceptance in acceptances {
            let reason = acceptance.reason.trim();
            match (&acceptance.key, &acceptance.change) {
                (Some(key), _) => by_key.insert(without_nulls(key.clone()), reason),
                (None, Some(sentence)) => by_sentence.insert(sentence.trim(), reason),
                (None, None) => None,
            };
        }
        for change in &mut self.changes {
            if change.class.needs_acceptance() {
                let reason = by_key
                    .get(&change.key())
                    .or_else(|| by_sentence.get(change.to_string().as_str()))
                    .or_else(|| by_sentence.get(format1::sentence(change).as_str()));
                change.accepted = reason.map(ToString::to_string);
            }
        }
    }
}

/// A file that accepts these changes once its reasons are filled in.
pub fn draft<'c>(changes: impl Iterator<Item = &'c Change>) -> String {
    draft_acceptances(changes.map(|change| (change.to_string(), change.key())))
}

/// The same, for whatever has a sentence and a key.
pub fn draft_acceptances(entries: impl Iterator<Item = (String, Value)>) -> String {
    let mut text = format!("kind: {ACCEPTANCE_KIND}\nformat: {ACCEPTANCE_FORMAT}\nchanges:");
    let empty_length = text.len();
    for (sentence, key) in entries {
        let sentence = json!(sentence);
        text.push_str(&format!(
            "\n  - change: {sentence}\n    key: {key}\n    reason:"
        ));
    }
    if text.len() == empty_length {
        text.push_str(" []");
    }
    text
}
