//! One document as JSON.
//!
//! serde_yaml is the faster reader, but by itself it hides a key that has two values, leaves merge
//! keys unapplied and expands aliases without a real bound. [`GuardedReader`] sees to those three.

use std::cell::Cell;
use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use serde_json::map::Entry;
use serde_json::{Map, Number, Value};

use super::bare;
use crate::load::document::MAX_NODES;

/// Text counts against [`MAX_NODES`] too, at this many bytes a node.
const BYTES_PER_NODE: usize = 32;

/// What the reader of one file keeps track of.
pub struct GuardedReader<'a> {
    text: &'a str,
    budget: Cell<usize>,
    /// A key has two different values.
    pub has_conflict: Cell<bool>,
    /// A value waits for [`bare::settle`].
    pub has_marks: Cell<bool>,
}

impl<'a> GuardedReader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            budget: MAX_NODES.into(),
            has_conflict: false.into(),
            has_marks: false.into(),
        }
    }
}

impl GuardedReader<'_> {
    fn spend<E: Error>(&self, nodes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(nodes);
        left.map(|left| self.budget.set(left))
            .ok_or_else(|| E::custom(format!("it expands to more than {MAX_NODES} values")))
    }
}

impl<'de> DeserializeSeed<'de> for &GuardedReader<'_> {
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

impl<'de> Visitor<'de> for &GuardedReader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a plain YAML value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64);

    fn visit_i128<E: Error>(self, number: i128) -> Result<Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u128<E: Error>(self, number: u128) -> Result<Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        let finite = Number::from_f64(number).map(Value::Number);
        finite.ok_or_else(|| E::custom("a number must be finite"))
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Value, E> {
        match bare::mark(text).filter(|_| is_bare(text, self.text)) {
            Some(mark) => {
                self.has_marks.set(true);
                Ok(mark)
            }
            None => self.visit_str(text),
        }
    }

    /// Reads a value that has a tag, which means nothing to kubectl.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (IgnoredAny, value) = tagged.variant()?;
        value.newtype_variant_seed(self)
    }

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

    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Self::Value, E> {
        let is_merge = key == "<<" && is_bare(key, self.0);
        Ok((!is_merge).then(|| key.into()))
    }
}

/// Whether a scalar has no quotes. serde_yaml does not say, but lends it from the text, where they show.
fn is_bare(scalar: &str, text: &str) -> bool {
    let start = scalar.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    text.get(..start).is_some_and(|before| {
        !before.ends_with(['"', '\'']) && !before.trim_end().ends_with("!!str")
    })
}
