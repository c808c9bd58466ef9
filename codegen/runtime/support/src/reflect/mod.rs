//! Serde for generated types, through a few trait objects.
//!
//! Serde's derives write a parser per struct, which is most of what generated APIs cost to
//! compile. Here a struct only lists its fields, and one reader and one writer serve them all.

mod containers;
mod leaves;
mod read;
mod write;

use std::borrow::Cow;

pub use read::{deserialize, fill};
pub use write::{serialize, to_json};

use crate::{Json, Map};

/// A value that can be written, and read in place.
pub trait Node {
    fn view(&self) -> View<'_>;
    fn slot(&mut self) -> Slot<'_>;

    /// A value to read into.
    fn blank() -> Self
    where
        Self: Sized;

    /// What `null` reads as, if not as "unset".
    fn null() -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

pub enum View<'a> {
    Unset,
    Text(&'a str),
    Json(Cow<'a, Json>),
    List(&'a dyn List),
    Map(&'a dyn Entries),
    Object(&'a dyn Object),
    /// An object with one member.
    Entry(&'static str, &'a dyn Node),
}

pub enum Slot<'a> {
    Text(&'a mut String),
    Json(&'a mut dyn FromJson),
    Optional(&'a mut dyn Optional),
    List(&'a mut dyn List),
    Map(&'a mut dyn Entries),
    Object(&'a mut dyn Object),
    Choice(&'a mut dyn Choice),
}

pub trait FromJson {
    fn set(&mut self, json: Json) -> serde_json::Result<()>;
}

pub trait Optional {
    fn set_null(&mut self);
    fn insert_default(&mut self) -> &mut dyn Node;
    fn get_or_default(&mut self) -> &mut dyn Node;
}

pub trait List {
    fn count(&self) -> usize;
    fn item(&self, index: usize) -> Option<&dyn Node>;
    fn push_default(&mut self) -> &mut dyn Node;
}

pub trait Entries {
    fn entries(&self) -> Vec<(&str, &dyn Node)>;
    fn insert_null(&mut self, key: String);
    fn insert_default(&mut self, key: String) -> &mut dyn Node;
}

/// A struct.
pub trait Object {
    /// The JSON name of each field.
    fn names(&self) -> &'static [&'static str];
    fn field(&self, index: usize) -> Option<&dyn Node>;
    fn field_mut(&mut self, index: usize) -> Option<&mut dyn Node>;

    /// The `apiVersion` and `kind` of a whole object.
    fn header(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// The keys that the schema does not name but the server keeps.
    fn unknown(&self) -> Option<&Map<Json>> {
        None
    }

    fn unknown_mut(&mut self) -> Option<&mut Map<Json>> {
        None
    }
}

/// An enum for an object with exactly one member.
pub trait Choice {
    /// Switches to the variant for a key.
    fn choose(&mut self, key: &str) -> Option<&mut dyn Node>;
    fn set_other(&mut self, json: Json);
}

impl<T: Object + Default> Node for T {
    #[inline]
    fn blank() -> Self {
        Self::default()
    }

    #[inline]
    fn view(&self) -> View<'_> {
        View::Object(self)
    }

    #[inline]
    fn slot(&mut self) -> Slot<'_> {
        Slot::Object(self)
    }
}

/// Reads the text of an open enum.
pub fn text(json: Json) -> serde_json::Result<String> {
    serde_json::from_value(json)
}

/// Parses an embedded descriptor.
pub fn descriptor(json: &str) -> crate::Descriptor {
    serde_json::from_str(json)
        .expect("the generator writes this crate and its descriptors together")
}
