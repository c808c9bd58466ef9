//! Terraform's types, and their JSON notation.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Number,
    String,
    /// Any type. The value says which.
    Dynamic,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Object(BTreeMap<String, Type>),
    Tuple(Vec<Type>),
}

impl Type {
    /// Reads a type such as `"string"` or `["list", "number"]`.
    pub fn from_json(json: &Json) -> Option<Self> {
        if let Some(name) = json.as_str() {
            return match name {
                "bool" => Some(Self::Bool),
                "number" => Some(Self::Number),
                "string" => Some(Self::String),
                "dynamic" => Some(Self::Dynamic),
                _ => None,
            };
        }
        let inner = json.get(1)?;
        let element = || Self::from_json(inner).map(Box::new);
        match json.get(0)?.as_str()? {
            "list" => element().map(Self::List),
            "set" => element().map(Self::Set),
            "map" => element().map(Self::Map),
            "object" => {
                let members = inner.as_object()?.iter();
                let members = members.map(|(name, ty)| Some((name.clone(), Self::from_json(ty)?)));
                members.collect::<Option<_>>().map(Self::Object)
            }
            "tuple" => {
                let items = inner.as_array()?.iter().map(Self::from_json);
                items.collect::<Option<_>>().map(Self::Tuple)
            }
            _ => None,
        }
    }

    pub fn to_json(&self) -> Json {
        match self {
            Self::Bool => json!("bool"),
            Self::Number => json!("number"),
            Self::String => json!("string"),
            Self::Dynamic => json!("dynamic"),
            Self::List(element) => json!(["list", element.to_json()]),
            Self::Set(element) => json!(["set", element.to_json()]),
            Self::Map(element) => json!(["map", element.to_json()]),
            Self::Object(members) => {
                let members = members.iter().map(|(name, ty)| (name, ty.to_json()));
                json!(["object", members.collect::<BTreeMap<_, _>>()])
            }
            Self::Tuple(items) => {
                json!(["tuple", items.iter().map(Self::to_json).collect::<Json>()])
            }
        }
    }

    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        // Most attributes are strings, and a large schema has a hundred thousand of them.
        if text == b"\"string\"" {
            return Some(Self::String);
        }
        Self::from_json(&serde_json::from_slice(text).ok()?)
    }
}
