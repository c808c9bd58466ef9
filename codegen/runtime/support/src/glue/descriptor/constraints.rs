//! The rules on one field's value, and whether a value meets them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::omitted::is_default;
use crate::glue::scalar;

/// The rules of the input structs on one field. On a list or map, those for scalars hold for each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Constraints {
    /// A number must be whole, although status shows any number.
    #[serde(skip_serializing_if = "is_default")]
    pub integer: bool,
    /// The values that are allowed. Empty allows any.
    #[serde(rename = "enum", skip_serializing_if = "is_default")]
    pub allowed: Vec<Value>,
    /// An RE2 expression that a string must match.
    #[serde(skip_serializing_if = "is_default")]
    pub pattern: Option<String>,
    /// The same pattern with its classes written out, if `regex-lite` cannot read the first.
    #[serde(skip_serializing_if = "is_default")]
    pub portable_pattern: Option<String>,
    /// An OpenAPI format.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<TextFormat>,
    /// The smallest number.
    #[serde(skip_serializing_if = "is_default")]
    pub minimum: Option<Number>,
    /// The largest number.
    #[serde(skip_serializing_if = "is_default")]
    pub maximum: Option<Number>,
    /// The fewest characters.
    #[serde(skip_serializing_if = "is_default")]
    pub min_length: Option<u32>,
    /// The most characters.
    #[serde(skip_serializing_if = "is_default")]
    pub max_length: Option<u32>,
    /// The fewest items.
    #[serde(skip_serializing_if = "is_default")]
    pub min_items: Option<u32>,
    /// The most items.
    #[serde(skip_serializing_if = "is_default")]
    pub max_items: Option<u32>,
    /// The JSON names of the members that tell a list's items apart.
    #[serde(skip_serializing_if = "is_default")]
    pub list_map_keys: Vec<String>,
}

/// An OpenAPI format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextFormat {
    /// Its name in the CRD.
    pub name: String,
    /// A pattern for its strings. Empty for a format of numbers.
    pub shape: String,
}

impl Constraints {
    /// The mapping key of a rule that the field's whole value breaks, if it breaks one.
    pub fn broken_by(&self, value: &Value) -> Option<&'static str> {
        if let Value::Array(items) = value {
            if let Some(key) = outside(items.len(), self.min_items, self.max_items, ITEMS) {
                return Some(key);
            }
            if !self.has_distinct_keys(items) {
                return Some("listMapKeys");
            }
        }
        self.broken_by_scalars(value)
    }

    fn has_distinct_keys(&self, items: &[Value]) -> bool {
        if self.list_map_keys.is_empty() {
            return true;
        }
        let mut seen = std::collections::HashSet::new();
        items.iter().all(|item| {
            let keys = self.list_map_keys.iter();
            let identity: Option<Vec<_>> = keys.map(|key| scalar::text(&item[key])).collect();
            identity.is_some_and(|identity| seen.insert(identity))
        })
    }

    fn broken_by_scalars(&self, value: &Value) -> Option<&'static str> {
        let is_same = |allowed| scalar::text(allowed) == scalar::text(value);
        match value {
            Value::Null => None,
            Value::Array(items) => items.iter().find_map(|item| self.broken_by_scalars(item)),
            Value::Object(entries) => entries
                .values()
                .find_map(|entry| self.broken_by_scalars(entry)),
            _ if !self.allowed.is_empty() && !self.allowed.iter().any(is_same) => Some("enum"),
            Value::Bool(_) => None,
            Value::Number(number) => self.broken_by_number(number),
            Value::String(text) => self.broken_by_text(text),
        }
    }

    fn broken_by_number(&self, number: &Number) -> Option<&'static str> {
        if self.integer && scalar::whole(number).is_none() {
            return Some("type");
        }
        let bound = |bound: &Option<Number>| bound.as_ref().and_then(Number::as_f64);
        match (number.as_f64()?, bound(&self.minimum), bound(&self.maximum)) {
            (number, Some(minimum), _) if number < minimum => Some("minimum"),
            (number, _, Some(maximum)) if number > maximum => Some("maximum"),
            _ => None,
        }
    }

    /// A pattern that cannot be evaluated counts as broken, since the server might say so.
    fn broken_by_text(&self, text: &str) -> Option<&'static str> {
        let misses = |pattern: &str| !compiled(pattern).is_some_and(|regex| regex.is_match(text));
        let pattern = self.portable_pattern.as_ref().or(self.pattern.as_ref());
        if pattern.is_some_and(|pattern| misses(pattern)) {
            return Some("pattern");
        }
        if self
            .format
            .as_ref()
            .is_some_and(|format| misses(&format.shape))
        {
            return Some("format");
        }
        outside(
            text.chars().count(),
            self.min_length,
            self.max_length,
            LENGTHS,
        )
    }
}

/// Enough for a thousand repetitions of a few Unicode classes.
const MAX_REGEX_BYTES: usize = 64 * 1024 * 1024;
const ITEMS: [&str; 2] = ["minItems", "maxItems"];
const LENGTHS: [&str; 2] = ["minLength", "maxLength"];

/// Patterns come from descriptors, so there are only so many.
fn compiled(pattern: &str) -> Option<Arc<Regex>> {
    static KNOWN: Mutex<BTreeMap<String, Arc<Regex>>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if !known.contains_key(pattern) {
        let regex = RegexBuilder::new(pattern)
            .size_limit(MAX_REGEX_BYTES)
            .build();
        known.insert(pattern.into(), regex.ok()?.into());
    }
    known.get(pattern).cloned()
}

/// The key of the bound that a count is beyond.
fn outside(
    count: usize,
    least: Option<u32>,
    most: Option<u32>,
    [too_few, too_many]: [&'static str; 2],
) -> Option<&'static str> {
    let count = u32::try_from(count).unwrap_or(u32::MAX);
    if least.is_some_and(|least| count < least) {
        Some(too_few)
    } else if most.is_some_and(|most| count > most) {
        Some(too_many)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_rule_is_named_by_its_key() {
        let cases = [
            (json!({ "enum": [1, 2] }), json!([2.0]), json!([3]), "enum"),
            (json!({ "integer": true }), json!(3.0), json!(3.5), "type"),
            (
                json!({ "minimum": 0 }),
                json!({ "a": 0 }),
                json!({ "a": -1 }),
                "minimum",
            ),
            (
                json!({ "maxLength": 2 }),
                json!("éé"),
                json!("abc"),
                "maxLength",
            ),
            (
                json!({ "pattern": "^\\d+$" }),
                json!("12"),
                json!("١٢"),
                "pattern",
            ),
            (json!({ "minItems": 1 }), json!([1]), json!([]), "minItems"),
            (
                json!({ "listMapKeys": ["k"] }),
                json!([{ "k": 1 }, { "k": 2 }]),
                json!([{ "k": 1 }, { "k": 1 }]),
                "listMapKeys",
            ),
        ];
        for (rules, good, bad, key) in cases {
            let rules: Constraints = serde_json::from_value(rules).unwrap();
            assert_eq!(rules.broken_by(&good), None);
            assert_eq!(rules.broken_by(&bad), Some(key));
        }
    }
}
