//! Existing CRDs, as JSON.
//!
//! serde_yaml is the faster reader, but by itself it hides a key that has two values, leaves merge
//! keys unapplied and expands aliases without a real bound. [`Guarded`] sees to those three.

use std::cell::Cell;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::document::{self, Dialect, MAX_DEPTH, MAX_NODES, Node};
use crate::diagnostics::{Report, Source, Span};

pub const KIND: &str = "CustomResourceDefinition";

/// Text counts against [`MAX_NODES`] too, at this many bytes a node.
const BYTES_PER_NODE: usize = 32;

pub struct CrdDocument {
    pub json: Value,
    pub locator: Locator,
}

/// Finds places in a CRD's file. It reads the file again, and only when there is a fault.
#[derive(Clone)]
pub struct Locator {
    source: Arc<Source>,
    name: String,
    documents: Arc<OnceLock<Vec<Node>>>,
}

impl Locator {
    /// The line that names the CRD.
    pub fn span(&self) -> Span {
        let name = format!("name: {}", self.name);
        self.source.span(
            self.source
                .text
                .find(&name)
                .map_or(0..0, |start| start..start + name.len()),
        )
    }

    pub fn locate<S: AsRef<str>>(&self, path: &[S]) -> Span {
        let documents = self.documents.get_or_init(|| {
            document::parse(&self.source, Dialect::Mapping, &mut Report::default())
        });
        let is_ours = |item: &&Node| {
            item.get("metadata")
                .and_then(|metadata| metadata.get("name")?.as_text())
                == Some(&self.name)
        };
        documents
            .iter()
            .flat_map(Node::listed_items)
            .find(is_ours)
            .map_or_else(|| self.span(), |item| item.locate(path))
    }
}

pub struct Read {
    pub crds: Vec<CrdDocument>,
    /// The file has other kinds, or a key with two values. Both are for [`document::parse`].
    pub needs_positions: bool,
}

pub fn read(source: &Arc<Source>, report: &mut Report) -> Option<Read> {
    if let Some(at) = bracket_overflow(&source.text) {
        document::syntax_error(
            &source.span(at..at + 1),
            &format!("it nests more than {MAX_DEPTH} levels deep"),
            report,
        );
        return None;
    }
    let mut read = Read {
        crds: Vec::new(),
        needs_positions: false,
    };
    let documents = Arc::default();
    let (budget, has_conflict) = (Cell::new(MAX_NODES), Cell::new(false));
    let guarded = Guarded {
        budget: &budget,
        has_conflict: &has_conflict,
        text: &source.text,
    };
    for document in serde_yaml::Deserializer::from_str(&source.text) {
        let mut json = match guarded.deserialize(document) {
            Ok(json) => json,
            Err(error) => {
                let at = error.location().map_or(0, |location| location.index());
                document::syntax_error(&source.span(at..at), &error.to_string(), report);
                return None;
            }
        };
        // The API's own list leaves the type out of its items.
        let is_crd_list = json["kind"]
            .as_str()
            .and_then(|kind| kind.strip_suffix("List"))
            == Some(KIND);
        let api_version = json["apiVersion"].clone();
        let items = match (json["kind"] == "List" || is_crd_list, json.get_mut("items")) {
            (true, Some(Value::Array(items))) => std::mem::take(items),
            _ => vec![json],
        };
        for mut json in items.into_iter().filter(|item| !item.is_null()) {
            if let (true, Value::Object(item)) = (is_crd_list, &mut json) {
                item.entry("kind").or_insert(KIND.into());
                item.entry("apiVersion").or_insert(api_version.clone());
            }
            if json["kind"] == KIND {
                let name = json["metadata"]["name"].as_str().unwrap_or_default().into();
                read.crds.push(CrdDocument {
                    json,
                    locator: Locator {
                        source: source.clone(),
                        name,
                        documents: Arc::clone(&documents),
                    },
                });
            } else {
                read.needs_positions = true;
            }
        }
    }
    read.needs_positions |= has_conflict.get();
    Some(read)
}

/// serde_yaml takes quadratic time over open brackets before it checks their depth.
fn bracket_overflow(text: &str) -> Option<usize> {
    // Prose has unmatched brackets too, so this is far above the real limit.
    const MAX_OPEN: usize = 32 * MAX_DEPTH;
    let mut open = 0_usize;
    text.bytes().position(|byte| {
        // `[` and `{` differ in one bit, as do `]` and `}`.
        open = (open + usize::from(byte | 0x20 == b'{'))
            .saturating_sub(usize::from(byte | 0x20 == b'}'));
        open > MAX_OPEN
    })
}

#[derive(Clone, Copy)]
struct Guarded<'a> {
    budget: &'a Cell<usize>,
    has_conflict: &'a Cell<bool>,
    text: &'a str,
}

impl Guarded<'_> {
    fn spend<E: Error>(self, nodes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(nodes);
        left.map(|left| self.budget.set(left))
            .ok_or_else(|| E::custom(format!("it expands to more than {MAX_NODES} values")))
    }
}

impl<'de> DeserializeSeed<'de> for Guarded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(1)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Guarded<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a plain YAML value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len() / BYTES_PER_NODE)
            .map(|()| text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let (mut map, mut bases) = (Map::new(), Vec::new());
        while let Some(key) = entries.next_key_seed(KeySeed(self.text))? {
            let Some(key) = key else {
                match entries.next_value_seed(self)? {
                    Value::Array(several) => bases.extend(several),
                    base => bases.push(base),
                }
                continue;
            };
            self.spend(key.len() / BYTES_PER_NODE)?;
            let value = entries.next_value_seed(self)?;
            match map.entry(key) {
                Entry::Vacant(slot) => {
                    slot.insert(value);
                }
                Entry::Occupied(slot) if *slot.get() != value => self.has_conflict.set(true),
                Entry::Occupied(_) => {}
            }
        }
        for base in bases {
            let Value::Object(base) = base else {
                return Err(Error::custom("`<<` must merge maps"));
            };
            for (key, value) in base {
                map.entry(key).or_insert(value);
            }
        }
        Ok(map.into())
    }
}

/// Reads a key of this text. `None` is the merge key: a `<<` that has no quotes.
struct KeySeed<'a>(&'a str);

impl<'de> DeserializeSeed<'de> for KeySeed<'_> {
    type Value = Option<String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for KeySeed<'_> {
    type Value = Option<String>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(Some(key.into()))
    }

    /// serde_yaml does not tell a scalar's style, but lends it from the text, where a quote shows.
    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Self::Value, E> {
        let before = self
            .0
            .get(..key.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr()));
        let is_merge = key == "<<" && before.is_some_and(|before| !before.ends_with(['"', '\'']));
        Ok((!is_merge).then(|| key.into()))
    }
}
