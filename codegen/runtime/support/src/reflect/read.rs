//! The one reader. Like the API server, it drops unknown keys unless the schema keeps them.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Choice, Entries, List, Node, Object, Optional, Slot};
use crate::Json;

/// Reads a new node.
pub fn deserialize<'de, T: Node, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let mut node = T::blank();
    fill(&mut node, deserializer)?;
    Ok(node)
}

/// Reads into a node. Optional fields that the input has are replaced whole.
pub fn fill<'de, D: Deserializer<'de>>(
    node: &mut dyn Node,
    deserializer: D,
) -> Result<(), D::Error> {
    match node.slot() {
        Slot::Text(text) => String::deserialize(deserializer).map(|value| *text = value),
        Slot::Json(leaf) => leaf
            .set(Json::deserialize(deserializer)?)
            .map_err(Error::custom),
        Slot::Optional(optional) => deserializer.deserialize_option(Maybe::Field(optional)),
        Slot::List(list) => deserializer.deserialize_seq(Items(list)),
        Slot::Map(map) => deserializer.deserialize_map(Pairs(map)),
        Slot::Object(object) => deserializer.deserialize_map(FieldsVisitor(object)),
        Slot::Choice(choice) => {
            choose(choice, Json::deserialize(deserializer)?).map_err(Error::custom)
        }
    }
}

fn choose(choice: &mut dyn Choice, json: Json) -> serde_json::Result<()> {
    let mut members = json
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null());
    if let (Some((key, value)), None) = (members.next(), members.next())
        && let Some(node) = choice.choose(key)
    {
        return fill(node, value);
    }
    choice.set_other(json);
    Ok(())
}

struct NodeSeed<'a>(&'a mut dyn Node);

impl<'de> DeserializeSeed<'de> for NodeSeed<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        fill(self.0, deserializer)
    }
}

/// A place that is only created if its value is not null.
enum Maybe<'a> {
    Field(&'a mut dyn Optional),
    Entry(&'a mut dyn Entries, String),
}

impl<'de> DeserializeSeed<'de> for Maybe<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for Maybe<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value or null")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.visit_none()
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        match self {
            Self::Field(optional) => optional.set_null(),
            Self::Entry(map, key) => map.insert_null(key),
        }
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self {
            Self::Field(optional) => fill(optional.insert_default(), deserializer),
            Self::Entry(map, key) => fill(map.insert_default(key), deserializer),
        }
    }
}

struct Items<'a>(&'a mut dyn List);

impl<'de> DeserializeSeed<'de> for Items<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        fill(self.0.push_default(), deserializer)
    }
}

impl<'de> Visitor<'de> for Items<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Items(self.0))?.is_some() {}
        Ok(())
    }
}

struct Pairs<'a>(&'a mut dyn Entries);

impl<'de> Visitor<'de> for Pairs<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key()? {
            entries.next_value_seed(Maybe::Entry(self.0, key))?;
        }
        Ok(())
    }
}

struct FieldsVisitor<'a>(&'a mut dyn Object);

impl<'de> Visitor<'de> for FieldsVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let Self(object) = self;
        while let Some(key) = members.next_key_seed(NameSeed(object.names()))? {
            let name = match key {
                MemberKey::Field(index) => {
                    let field = object
                        .field_mut(index)
                        .ok_or_else(|| Error::custom("no such field"))?;
                    members.next_value_seed(NodeSeed(field))?;
                    continue;
                }
                MemberKey::Other(name) => name,
            };
            match (object.header(), name.as_str(), object.unknown_mut()) {
                (Some((_, kind)), "kind", _) => {
                    let found: Option<String> = members.next_value()?;
                    if let Some(found) = found.filter(|found| found != kind) {
                        return Err(Error::custom(format!(
                            "expected kind {kind}, found {found}"
                        )));
                    }
                }
                (Some(_), "apiVersion", _) | (_, _, None) => {
                    members.next_value::<IgnoredAny>()?;
                }
                (_, _, Some(unknown)) => {
                    unknown.insert(name, members.next_value()?);
                }
            }
        }
        Ok(())
    }
}

enum MemberKey {
    Field(usize),
    /// No field has this name.
    Other(String),
}

/// Reads a key of a struct that has these fields.
struct NameSeed(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for NameSeed {
    type Value = MemberKey;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NameSeed {
    type Value = MemberKey;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a field name")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        let index = self.0.iter().position(|name| *name == key);
        Ok(index.map_or_else(|| MemberKey::Other(key.into()), MemberKey::Field))
    }
}
