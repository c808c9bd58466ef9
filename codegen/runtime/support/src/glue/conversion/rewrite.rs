//! How the JSON of one version becomes that of its neighbour. The generator works this out.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::glue::descriptor::{Constraints, Leaf, is_default};
use crate::glue::{JsonMap, scalar};

/// What happens to one value. A rewrite that cannot give a value gives none, and never fails.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Rewrite {
    /// It stays as it is.
    #[default]
    Keep,
    /// The other version has no use for it.
    Retire,
    /// The other version has the attribute, but no place for this.
    Refuse,
    /// A scalar becomes one of this type.
    Scalar(Leaf),
    /// Some members of an object move or change, and the others stay.
    Members(Vec<MemberMove>),
    /// The same for free-form JSON, of which only these members are taken.
    OnlyMembers(Vec<MemberMove>),
    /// Each item of a list is rewritten. A lone value counts as a list of one.
    Items(Box<Rewrite>),
    /// Each entry of a map is rewritten.
    Entries(Box<Rewrite>),
    /// The value is rewritten, and becomes a list of one.
    Wrap(Box<Rewrite>),
    /// A list becomes its first item, rewritten.
    First(Box<Rewrite>),
    /// The result is a set, so repeated items go.
    Distinct(Box<Rewrite>),
    /// The result counts only if it meets the other version's rules.
    Checked(Box<Constraints>, Box<Rewrite>),
}

/// A member that is not the same in both versions. Paths lead through objects, never lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct MemberMove {
    /// Where it is.
    pub from: Vec<String>,
    /// Where it goes; empty if that is the same place.
    #[serde(skip_serializing_if = "is_default")]
    pub to: Vec<String>,
    /// What happens to its value.
    #[serde(skip_serializing_if = "is_default")]
    pub by: Rewrite,
    /// For a Ref or Selector, the key beside it that it fills. Once that is set, it is not missed.
    #[serde(skip_serializing_if = "is_default")]
    pub fills: Option<String>,
}

/// A value that a rewrite left behind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Loss {
    /// The keys that lead to it, innermost first.
    keys: Vec<String>,
    /// Whether the other version has no use for it.
    pub is_retired: bool,
}

impl Loss {
    /// Its keys with dots between them, without list positions.
    pub fn path(&self) -> String {
        let keys: Vec<_> = self.keys.iter().rev().map(String::as_str).collect();
        keys.join(".")
    }
}

/// Notes what rewrites leave behind, for a caller that asks.
pub(super) struct Losses(pub Option<Vec<Loss>>);

impl Losses {
    fn note(&mut self, key: Option<&str>, is_retired: bool) {
        if let Some(losses) = &mut self.0 {
            let keys = key.into_iter().map(String::from).collect();
            losses.push(Loss { keys, is_retired });
        }
    }

    fn count(&self) -> usize {
        self.0.as_ref().map_or(0, Vec::len)
    }

    /// Says that the losses from `start` on were below `path`.
    fn place(&mut self, start: usize, path: &[String]) {
        for loss in self.0.iter_mut().flatten().skip(start) {
            loss.keys.extend(path.iter().rev().cloned());
        }
    }
}

impl Rewrite {
    pub(super) fn apply(&self, value: &Value, losses: &mut Losses) -> Option<Value> {
        match (self, value) {
            (Self::Keep, value) => Some(value.clone()),
            (_, Value::Null) => None,
            (Self::Retire | Self::Refuse, value) => {
                if says_something(value) {
                    losses.note(None, *self == Self::Retire);
                }
                None
            }
            (Self::Scalar(leaf), value) => scalar::convert(value, *leaf).or_else(|| {
                // Providers write an unset number or flag of type string as "".
                if value != "" {
                    losses.note(None, false);
                }
                None
            }),
            (Self::Members(moves), Value::Object(object)) => {
                let mut rest = Rest::of(object);
                let moved = rest.take_all(moves, losses);
                let mut kept = JsonMap::new();
                kept.extend(
                    rest.0
                        .into_iter()
                        .map(|(key, own)| (key.into(), own.into_owned())),
                );
                Some(put_members(kept, moved))
            }
            (Self::OnlyMembers(moves), Value::Object(object)) => {
                let mut rest = Rest::of(object);
                let moved = rest.take_all(moves, losses);
                for (key, _) in rest.0.iter().filter(|(_, own)| says_something(own)) {
                    losses.note(Some(key), true);
                }
                Some(put_members(JsonMap::new(), moved))
            }
            (Self::Items(each), value) => {
                let items = as_items(value).iter();
                items.map(|item| each.apply(item, losses)).collect()
            }
            (Self::Entries(each), Value::Object(entries)) => entries
                .iter()
                .map(|(key, entry)| Some((key, each.apply(entry, losses)?)))
                .collect(),
            (Self::Wrap(inner), value) => Some(Value::Array(vec![inner.apply(value, losses)?])),
            (Self::First(inner), value) => {
                let items = as_items(value);
                if items.len() > 1 {
                    losses.note(None, false);
                }
                inner.apply(items.first()?, losses)
            }
            (Self::Distinct(inner), value) => inner.apply(value, losses).map(without_repeats),
            (Self::Checked(rules, inner), value) => {
                let value = inner.apply(value, losses)?;
                if rules.broken_by(&value).is_none() {
                    return Some(value);
                }
                if says_something(&value) {
                    losses.note(None, false);
                }
                None
            }
            (Self::Members(_) | Self::OnlyMembers(_) | Self::Entries(_), _) => {
                losses.note(None, false);
                None
            }
        }
    }
}

/// An empty list or object, such as one whose members have moved out, is no loss.
pub(super) fn says_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => true,
    }
}

fn as_items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        lone => std::slice::from_ref(lone),
    }
}

fn without_repeats(mut list: Value) -> Value {
    if let Value::Array(items) = &mut list
        && items.len() > 1
    {
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| seen.insert(scalar::text(item)));
    }
    list
}

/// The members of an object that no move has taken. One is copied only to take from inside it.
struct Rest<'v>(Vec<(&'v str, Cow<'v, Value>)>);

impl<'v> Rest<'v> {
    fn of(object: &'v JsonMap) -> Self {
        let members = object.iter();
        Self(
            members
                .map(|(key, own)| (key.as_str(), Cow::Borrowed(own)))
                .collect(),
        )
    }

    /// Takes every member out before any is put back, so that two can swap their names.
    ///
    /// The moves are in order of depth, the deepest first.
    fn take_all<'m>(
        &mut self,
        moves: &'m [MemberMove],
        losses: &mut Losses,
    ) -> Vec<(&'m [String], Value)> {
        let mut moved = Vec::with_capacity(moves.len());
        for own in moves {
            let Some(value) = self.take(&own.from) else {
                continue;
            };
            let start = losses.count();
            let value = if self.has_filled(own) {
                own.by.apply(&value, &mut Losses(None))
            } else {
                own.by.apply(&value, losses)
            };
            losses.place(start, &own.from);
            let to = if own.to.is_empty() {
                &own.from
            } else {
                &own.to
            };
            moved.extend(value.map(|value| (to.as_slice(), value)));
        }
        moved
    }

    fn take(&mut self, path: &[String]) -> Option<Cow<'v, Value>> {
        let (first, below) = path.split_first()?;
        let position = self.0.iter().position(|(key, _)| key == first)?;
        let Some((last, parents)) = below.split_last() else {
            return Some(self.0.swap_remove(position).1);
        };
        let outermost = self.0[position].1.to_mut();
        let parent = parents
            .iter()
            .try_fold(outermost, |value, key| value.get_mut(key))?;
        parent.as_object_mut()?.remove(last).map(Cow::Owned)
    }

    /// Whether the field that a Ref or Selector fills has a value.
    fn has_filled(&self, reference: &MemberMove) -> bool {
        let filled = || {
            let (field, (_, parents)) = (reference.fills.as_ref()?, reference.from.split_last()?);
            let mut path = parents.iter().chain([field]);
            let first = path.next()?;
            let (_, outermost) = self.0.iter().find(|(key, _)| key == first)?;
            path.try_fold(&**outermost, |value, key| value.get(key))
        };
        filled().is_some_and(scalar::is_filled)
    }
}

fn put_members(mut object: JsonMap, mut taken: Vec<(&[String], Value)>) -> Value {
    taken.sort_by_key(|(path, _)| path.len());
    for (path, value) in taken {
        put(&mut object, path, value);
    }
    object.into()
}

fn put(object: &mut JsonMap, path: &[String], value: Value) {
    match path {
        [] => {}
        [key] => {
            object.insert(key.clone(), value);
        }
        [key, rest @ ..] => {
            let parent = object.entry(key).or_insert_with(|| JsonMap::new().into());
            if let Value::Object(parent) = parent {
                put(parent, rest, value);
            }
        }
    }
}
