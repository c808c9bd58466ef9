//! Terraform's values: configurations, plans and states.

use std::collections::BTreeMap;
use std::fmt;

use super::diagnostic::{Path, Step};
use super::number::Number;
use super::types::Type;

/// Sets compare without order, and numbers by value. `Debug` shows the shape and no content,
/// because any value may be a secret.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    /// Not known until the change is applied.
    Unknown,
    Bool(bool),
    Number(Number),
    String(String),
    /// A list or a tuple.
    List(Vec<Value>),
    Set(Vec<Value>),
    /// A map or an object. An object that is sent may leave out what is unset.
    Map(BTreeMap<String, Value>),
    /// The value of a `dynamic` attribute, with the type that it has this time.
    Dynamic(Box<Type>, Box<Value>),
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self.untyped(), Self::Null)
    }

    /// Whether nothing in it is unknown, at any depth.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::List(items) | Self::Set(items) => items.iter().all(Self::is_known),
            Self::Map(members) => members.values().all(Self::is_known),
            Self::Dynamic(_, value) => value.is_known(),
            Self::Null | Self::Bool(_) | Self::Number(_) | Self::String(_) => true,
        }
    }

    /// The value itself, without the wrapping of a `dynamic` attribute.
    pub fn untyped(&self) -> &Self {
        match self {
            Self::Dynamic(_, value) => value.untyped(),
            other => other,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self.untyped() {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list, tuple or set. Anything else has none.
    pub fn items(&self) -> &[Self] {
        match self.untyped() {
            Self::List(items) | Self::Set(items) => items,
            _ => &[],
        }
    }

    /// A member of an object or a map.
    pub fn get(&self, name: &str) -> Option<&Self> {
        match self.untyped() {
            Self::Map(members) => members.get(name),
            _ => None,
        }
    }

    /// What `path` leads to, if it resolves.
    pub fn at(&self, path: &Path) -> Option<&Self> {
        path.0.iter().try_fold(self, |value, step| match step {
            Step::Attribute(name) | Step::Key(name) => value.get(name),
            Step::Index(index) => value.items().get(*index),
        })
    }

    /// A set of these items, each kept once.
    pub fn set(items: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct = Vec::new();
        for item in items {
            if !item.is_known() || !distinct.contains(&item) {
                distinct.push(item);
            }
        }
        Self::Set(distinct)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self.untyped(), other.untyped()) {
            (Self::Null, Self::Null) | (Self::Unknown, Self::Unknown) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::String(left), Self::String(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            (Self::Set(left), Self::Set(right)) => left == right || same_items(left, right),
            (Self::Map(left), Self::Map(right)) => left == right,
            _ => false,
        }
    }
}

fn same_items(left: &[Value], right: &[Value]) -> bool {
    left.iter().all(|item| right.contains(item)) && right.iter().all(|item| left.contains(item))
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.untyped() {
            Self::Null => out.write_str("null"),
            Self::Unknown => out.write_str("<unknown>"),
            Self::Bool(_) => out.write_str("<bool>"),
            Self::Number(_) => out.write_str("<number>"),
            Self::String(_) => out.write_str("<string>"),
            Self::Map(members) => write!(out, "<{} members>", members.len()),
            other => write!(out, "<{} items>", other.items().len()),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Number(integer.into())
    }
}
