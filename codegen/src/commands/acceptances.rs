//! Matching and drafting acceptances, for the changes of `diff` and the findings of `takeover` alike.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::load::accepted::{ACCEPTANCE_FORMAT, ACCEPTANCE_KIND, Acceptance};

/// Names one change or finding by its data, so that no rewording can void an acceptance.
pub fn key(what: &impl Serialize, at: &str) -> Value {
    let mut key = json!(what);
    key["at"] = at.into();
    without_nulls(key)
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

/// The reasons that people have given.
#[derive(Default)]
pub struct Reasons<'a> {
    by_key: HashMap<Value, &'a str>,
    /// Those of the acceptances that have no key.
    by_sentence: HashMap<&'a str, &'a str>,
}

impl<'a> Reasons<'a> {
    pub fn new(acceptances: &'a [Acceptance]) -> Self {
        let mut reasons = Self::default();
        for acceptance in acceptances {
            let reason = acceptance.reason.trim();
            if let Some(key) = &acceptance.key {
                reasons.by_key.insert(without_nulls(key.clone()), reason);
            } else if let Some(sentence) = &acceptance.change {
                reasons.by_sentence.insert(sentence.trim(), reason);
            }
        }
        reasons
    }

    /// The reason for what has this key, or else for what one of these sentences says.
    pub fn find(&self, key: &Value, sentences: &[String]) -> Option<String> {
        let by_sentence = || {
            sentences
                .iter()
                .find_map(|it| self.by_sentence.get(it.as_str()))
        };
        let reason = self.by_key.get(key).or_else(by_sentence);
        reason.map(ToString::to_string)
    }
}

/// A file that accepts what has these sentences and keys, once its reasons are filled in.
pub fn draft(entries: impl Iterator<Item = (String, Value)>) -> String {
    let entry = |(sentence, key)| {
        format!(
            "\n  - change: {}\n    key: {key}\n    reason:",
            json!(sentence)
        )
    };
    let entries: String = entries.map(entry).collect();
    let entries = if entries.is_empty() { " []" } else { &entries };
    format!("kind: {ACCEPTANCE_KIND}\nformat: {ACCEPTANCE_FORMAT}\nchanges:{entries}")
}
