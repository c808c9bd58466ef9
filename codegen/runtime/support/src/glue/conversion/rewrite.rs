//! How the JSON of one version becomes that of its neighbour. The generator works this out.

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
    pub keys: Vec<String>,
    /// Whether the other version has no use for it.
    pub is_retired: bool,
}

impl Rewrite {
    pub(super) fn apply(&self, value: Value, losses: &mut Vec<Loss>) -> Option<Value> {
        match (self, value) {
            (Self::Keep, value) => Some(value),
            (_, Value::Null) => None,
            (Self::Retire | Self::Refuse, value) => {
                if says_something(&value) {
                    lose(losses, *self == Self::Retire);
                }
                None
            }
            (Self::Scalar(leaf), value) => scalar::convert(&value, *leaf).or_else(|| {
                // Providers write an unset number or flag of type string as "".
                if value != "" {
                    lose(losses, false);
                }
                None
            }),
            (Self::Members(moves), Value::Object(mut object)) => {
                let taken = take_members(&mut object, moves, losses);
                Some(put_members(object, taken))
            }
            (Self::OnlyMembers(moves), Value::Object(mut object)) => {
                let taken = take_members(&mut object, moves, losses);
                for (key, _) in object.iter().filter(|(_, own)| says_something(own)) {
                    let (keys, is_retired) = (vec![key.clone()], true);
                    losses.push(Loss { keys, is_retired });
                }
                Some(put_members(JsonMap::new(), taken))
            }
            (Self::Items(each), value) => {
                let items = as_items(value).into_iter();
                items.map(|item| each.apply(item, losses)).collect()
            }
            (Self::Entries(each), Value::Object(entries)) => entries
                .into_iter()
                .map(|(key, entry)| Some((key, each.apply(entry, losses)?)))
                .collect(),
            (Self::Wrap(inner), value) => Some(vec![inner.apply(value, losses)?].into()),
            (Self::First(inner), value) => {
                let items = as_items(value);
                if items.len() > 1 {
                    lose(losses, false);
                }
                inner.apply(items.into_iter().next()?, losses)
            }
            (Self::Distinct(inner), value) => inner.apply(value, losses).map(without_repeats),
            (Self::Checked(rules, inner), value) => {
                let value = inner.apply(value, losses)?;
                if rules.broken_by(&value).is_none() {
                    return Some(value);
                }
                if says_something(&value) {
                    lose(losses, false);
                }
                None
            }
            (Self::Members(_) | Self::OnlyMembers(_) | Self::Entries(_), _) => {
                lose(losses, false);
                None
            }
        }
    }
}

fn lose(losses: &mut Vec<Loss>, is_retired: bool) {
    let keys = Vec::new();
    losses.push(Loss { keys, is_retired });
}

/// An empty list or object, such as one whose members have moved out, is no loss.
fn says_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => true,
    }
}

fn as_items(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        lone => vec![lone],
    }
}

fn without_repeats(mut list: Value) -> Value {
    if let Value::Array(items) = &mut list {
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| seen.insert(scalar::text(item)));
    }
    list
}

/// Takes every member out before any is put back, so that two can swap their names.
///
/// The moves are in order of depth, the deepest first.
fn take_members<'m>(
    object: &mut JsonMap,
    moves: &'m [MemberMove],
    losses: &mut Vec<Loss>,
) -> Vec<(&'m [String], Value)> {
    let mut taken = Vec::new();
    for own in moves {
        let Some((key, parents)) = own.from.split_last() else {
            continue;
        };
        let Some(parent) = parent_at(object, parents) else {
            continue;
        };
        let Some(value) = parent.remove(key) else {
            continue;
        };
        let filled = own.fills.as_ref().and_then(|key| parent.get(key));
        let is_missed = !filled.is_some_and(scalar::is_filled);

        let start = losses.len();
        if let Some(value) = own.by.apply(value, losses) {
            let to = if own.to.is_empty() {
                &own.from
            } else {
                &own.to
            };
            taken.push((to.as_slice(), value));
        }
        if !is_missed {
            losses.truncate(start);
        }
        for loss in &mut losses[start..] {
            loss.keys.extend(own.from.iter().rev().cloned());
        }
    }
    taken
}

fn parent_at<'o>(object: &'o mut JsonMap, keys: &[String]) -> Option<&'o mut JsonMap> {
    keys.iter()
        .try_fold(object, |object, key| object.get_mut(key)?.as_object_mut())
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
