//! [`Node`] for the types that hold other nodes.

use std::borrow::Cow;

use super::{Entries, List, Node, Optional, Slot, View};
use crate::{Json, Map, Nullable};

impl<T: Node> Node for Option<T> {
    fn blank() -> Self {
        Self::default()
    }

    fn view(&self) -> View<'_> {
        match self {
            Some(value) => value.view(),
            None => View::Unset,
        }
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Optional(self)
    }
}

impl<T: Node> Optional for Option<T> {
    fn set_null(&mut self) {
        *self = T::null();
    }

    fn insert_default(&mut self) -> &mut dyn Node {
        self.insert(T::blank())
    }

    fn get_or_default(&mut self) -> &mut dyn Node {
        self.get_or_insert_with(T::blank)
    }
}

impl<T: Node> Node for Nullable<T> {
    fn blank() -> Self {
        Self::default()
    }

    fn view(&self) -> View<'_> {
        self.0
            .as_ref()
            .map_or(View::Json(Cow::Owned(Json::Null)), T::view)
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Optional(&mut self.0)
    }

    fn null() -> Option<Self> {
        Some(Self(None))
    }
}

impl<T: Node> Node for Vec<T> {
    fn blank() -> Self {
        Self::default()
    }

    fn view(&self) -> View<'_> {
        View::List(self)
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::List(self)
    }
}

impl<T: Node> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn item(&self, index: usize) -> Option<&dyn Node> {
        Some(self.get(index)?)
    }

    fn push_default(&mut self) -> &mut dyn Node {
        self.push_mut(T::blank())
    }
}

impl<T: Node> Node for Map<T> {
    fn blank() -> Self {
        Self::default()
    }

    fn view(&self) -> View<'_> {
        View::Map(self)
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Map(self)
    }
}

impl<T: Node> Entries for Map<T> {
    fn entries(&self) -> Vec<(&str, &dyn Node)> {
        self.iter()
            .map(|(key, value)| (key.as_str(), value as &dyn Node))
            .collect()
    }

    fn insert_null(&mut self, key: String) {
        self.extend(T::null().map(|null| (key, null)));
    }

    fn insert_default(&mut self, key: String) -> &mut dyn Node {
        self.entry(key).or_insert_with(T::blank)
    }
}
