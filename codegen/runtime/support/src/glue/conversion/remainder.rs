//! What an object had beyond what the other version shows of it.
//!
//! A remainder is the difference between an object and its trip there and back. Each part of it
//! applies only where the trip still gives the same, so an edit in the other version wins.
//!
//! Remainders are stored in objects, so their serialised form never changes.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) enum Remainder {
    /// The other version shows nothing of this value.
    Only(Value),
    /// It shows another value, or one where there was none.
    Was {
        /// A list of one, or of none; `null` is a value too.
        value: Vec<Value>,
        shown: Fingerprint,
    },
    /// It shows the object, but not all of its members.
    In(BTreeMap<String, Remainder>),
    /// It shows the list, or its first item.
    Items {
        shown: Vec<Fingerprint>,
        /// By position in `shown`.
        at: BTreeMap<usize, Remainder>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        more: Vec<Value>,
    },
}

/// Tells whether a value is still the one that was shown. It is no defence against forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Fingerprint(u32);

impl Remainder {
    /// What must be added to `shown` to give `original`.
    pub fn between(original: Option<Value>, shown: Option<&Value>) -> Option<Self> {
        match (original, shown) {
            (None, None) => None,
            (Some(original), None) => Some(Self::Only(original)),
            (Some(original), Some(shown)) if original == *shown => None,
            (Some(Value::Object(original)), Some(Value::Object(shown))) => {
                let mut members = BTreeMap::new();
                for (key, shown) in shown.iter().filter(|(key, _)| !original.contains_key(*key)) {
                    members.extend(Self::between(None, Some(shown)).map(|own| (key.clone(), own)));
                }
                for (key, own) in original {
                    let own = Self::between(Some(own), shown.get(&key));
                    members.extend(own.map(|own| (key, own)));
                }
                Some(Self::In(members))
            }
            (Some(Value::Array(original)), Some(Value::Array(shown)))
                if are_aligned(&original, shown) =>
            {
                Some(Self::of_items(original, shown))
            }
            (original, Some(shown)) => Some(Self::Was {
                value: original.into_iter().collect(),
                shown: Fingerprint::of(shown),
            }),
        }
    }

    fn of_items(mut original: Vec<Value>, shown: &[Value]) -> Self {
        let more = original.split_off(shown.len());
        let pairs = original.into_iter().zip(shown).enumerate();
        let at = pairs.filter_map(|(position, (original, shown))| {
            Some((position, Self::between(Some(original), Some(shown))?))
        });
        Self::Items {
            at: at.collect(),
            shown: shown.iter().map(Fingerprint::of).collect(),
            more,
        }
    }

    /// The value with what is remembered of it, as far as that still applies.
    pub fn restore(self, current: Option<Value>) -> Option<Value> {
        match (self, current) {
            (Self::Only(value), None) => Some(value),
            (Self::Was { mut value, shown }, Some(current))
                if Fingerprint::of(&current) == shown =>
            {
                value.pop()
            }
            (Self::In(members), Some(Value::Object(mut object))) => {
                for (key, own) in members {
                    if let Some(value) = own.restore(object.remove(&key)) {
                        object.insert(key, value);
                    }
                }
                Some(object.into())
            }
            (
                Self::Items {
                    shown,
                    mut at,
                    more,
                },
                Some(Value::Array(items)),
            ) => {
                let positions = earlier_positions(&shown, &items);
                let restored = items
                    .into_iter()
                    .zip(positions)
                    .filter_map(|(item, position)| {
                        match position.and_then(|position| at.remove(&position)) {
                            Some(own) => own.restore(Some(item)),
                            None => Some(item),
                        }
                    });
                Some(restored.chain(more).collect())
            }
            (_, current) => current,
        }
    }
}

/// Whether each shown item stands for the original one at its position.
fn are_aligned(original: &[Value], shown: &[Value]) -> bool {
    let is_first_of_many = shown.len() == 1 && original.first().is_some_and(Value::is_object);
    original.len() == shown.len() || is_first_of_many
}

/// For each item, where it was when the list was shown, so that no item gets another's members.
///
/// Unchanged items are found wherever they have moved. The rest were edited: in order if as many
/// are left as before, and otherwise only where they stayed in place.
fn earlier_positions(shown: &[Fingerprint], items: &[Value]) -> Vec<Option<usize>> {
    let mut unclaimed = HashMap::<Fingerprint, Vec<usize>>::new();
    for (position, print) in shown.iter().enumerate().rev() {
        unclaimed.entry(*print).or_default().push(position);
    }
    let mut positions: Vec<_> = items
        .iter()
        .map(|item| unclaimed.get_mut(&Fingerprint::of(item))?.pop())
        .collect();

    let mut gone: Vec<usize> = unclaimed.into_values().flatten().collect();
    gone.sort_unstable();
    let edited: Vec<usize> = (0..items.len())
        .filter(|own| positions[*own].is_none())
        .collect();
    for (order, position) in edited.iter().copied().enumerate() {
        if edited.len() == gone.len() {
            positions[position] = Some(gone[order]);
        } else if gone.binary_search(&position).is_ok() {
            positions[position] = Some(position);
        }
    }
    positions
}

impl Fingerprint {
    const START: Self = Self(0x811c_9dc5);

    /// FNV-1a, written out since it is stored. The order of members and `1.0` for `1` play no part,
    /// because the API server keeps neither.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::START,
            Value::Bool(flag) => Self::START.with(&[b'b', u8::from(*flag)]),
            Value::Number(own) => Self::of_number(own.as_f64().unwrap_or_default()),
            Value::String(text) => Self::START.with(b"s").with(text.as_bytes()),
            Value::Array(items) => Self::of_list(items.iter().map(Self::of)),
            Value::Object(members) => {
                Self::of_object(members.iter().map(|(key, own)| (key, Self::of(own))))
            }
        }
    }

    /// That of these remainders' serialised form, which is costly to build.
    pub fn of_remainders<'r, Key: AsRef<str>>(
        members: impl IntoIterator<Item = (Key, &'r Remainder)>,
    ) -> Self {
        let members = members.into_iter();
        Self::of_object(members.map(|(key, own)| (key, Self::of_remainder(own))))
    }

    fn of_remainder(remainder: &Remainder) -> Self {
        let of_values = |values: &[Value]| Self::of_list(values.iter().map(Self::of));
        let of_print = |print: &Self| Self::of_number(print.0.into());
        Self::of_object([match remainder {
            Remainder::Only(value) => ("only", Self::of(value)),
            Remainder::Was { value, shown } => {
                let members = [("value", of_values(value)), ("shown", of_print(shown))];
                ("was", Self::of_object(members))
            }
            Remainder::In(members) => ("in", Self::of_remainders(members)),
            Remainder::Items { shown, at, more } => {
                let shown = Self::of_list(shown.iter().map(of_print));
                let at = Self::of_remainders(at.iter().map(|(key, own)| (key.to_string(), own)));
                let more = (!more.is_empty()).then(|| ("more", of_values(more)));
                let members = [("shown", shown), ("at", at)].into_iter().chain(more);
                ("items", Self::of_object(members))
            }
        }])
    }

    pub fn of_object(members: impl IntoIterator<Item = (impl AsRef<str>, Self)>) -> Self {
        let members = members.into_iter();
        let prints = members.map(|(key, own)| own.with(key.as_ref().as_bytes()).0);
        Self::START
            .with(b"{")
            .with_number(prints.fold(0, u32::wrapping_add))
    }

    fn of_list(items: impl Iterator<Item = Self>) -> Self {
        let prints = items.map(|item| item.0);
        prints.fold(Self::START.with(b"["), Self::with_number)
    }

    fn of_number(float: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self::START.with(b"n").with(&(float + 0.0).to_le_bytes())
    }

    fn with_number(self, number: u32) -> Self {
        self.with(&number.to_le_bytes())
    }

    fn with(self, bytes: &[u8]) -> Self {
        let step = |hash: u32, byte: &u8| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
        Self(bytes.iter().fold(self.0, step))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Two rules, of which the other version does not show `deny`.
    fn restored(edited: Value) -> Value {
        let original = json!([{ "port": 1, "deny": true }, { "port": 2 }]);
        let shown = json!([{ "port": 1 }, { "port": 2 }]);
        let remainder = Remainder::between(Some(original), Some(&shown)).unwrap();
        remainder.restore(Some(edited)).unwrap()
    }

    #[test]
    fn hidden_members_follow_their_item() {
        let (first, second) = (json!({ "port": 1, "deny": true }), json!({ "port": 2 }));
        let moved = json!([{ "port": 3 }, { "port": 2 }, { "port": 1.0 }]);
        assert_eq!(restored(moved)[2]["deny"], true);
        assert_eq!(restored(json!([second])), json!([second]));
        assert_eq!(restored(json!([{ "port": 1 }])), json!([first]));
        assert_eq!(
            restored(json!([second, { "port": 9 }])),
            json!([second, { "port": 9, "deny": true }])
        );
    }

    #[test]
    fn the_stored_form_is_fixed() {
        let original = json!({ "a": 1, "b": "01", "c": [{ "d": 1 }, {}] });
        let shown = json!({ "b": "1", "c": [{}] });
        let remainder = Remainder::between(Some(original), Some(&shown));
        let items = json!({ "shown": [595_450_298], "at": { "0": { "in": { "d": { "only": 1 } } } }, "more": [{}] });
        let was = json!({ "value": ["01"], "shown": 139_573_449 });
        let stored =
            json!({ "in": { "a": { "only": 1 }, "b": { "was": was }, "c": { "items": items } } });
        assert_eq!(json!(remainder), stored);
        assert_eq!(
            Fingerprint::of_remainder(&remainder.unwrap()),
            Fingerprint::of(&stored)
        );
    }
}
