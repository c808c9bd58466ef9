//! A value's type, without telling objects apart.

use serde::Serialize;

use crate::glue::descriptor::{Layer, Leaf};
use crate::model::schema::{JsonType, Keyword, Schema};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValueShape {
    List(Box<ValueShape>),
    Map(Box<ValueShape>),
    Object,
    String,
    Integer,
    Number,
    Boolean,
    IntegerOrString,
    Any,
}

impl ValueShape {
    pub(super) fn of(schema: &Schema) -> Self {
        if let Some(items) = &schema.items {
            return Self::List(Box::new(Self::of(items)));
        }
        if let Some(values) = &schema.values {
            return Self::Map(Box::new(Self::of(values)));
        }
        match schema.json_type {
            Some(JsonType::Array) => Self::List(Box::new(Self::Any)),
            Some(JsonType::Object) => Self::Object,
            Some(JsonType::String) => Self::String,
            Some(JsonType::Integer) => Self::Integer,
            Some(JsonType::Number) => Self::Number,
            Some(JsonType::Boolean) => Self::Boolean,
            None if schema.is(Keyword::IntOrString) => Self::IntegerOrString,
            None => Self::Any,
        }
    }

    /// The shape of a descriptor's type in Terraform's JSON.
    pub(super) fn in_terraform(layers: &[Layer], leaf: Leaf) -> Self {
        let leaf = match leaf {
            Leaf::String => Self::String,
            Leaf::Number | Leaf::Integer => Self::Number,
            Leaf::Bool => Self::Boolean,
            Leaf::Dynamic | Leaf::Opaque => Self::Any,
            Leaf::Block | Leaf::Nested | Leaf::Object => Self::Object,
        };
        layers.iter().rev().fold(leaf, |inner, layer| match layer {
            Layer::List | Layer::Set | Layer::SingletonList | Layer::SingletonSet => {
                Self::List(Box::new(inner))
            }
            Layer::Map => Self::Map(Box::new(inner)),
            Layer::Wrapper => inner,
        })
    }

    /// The shapes inside the lists and maps that both have.
    pub(super) fn inside<'s>(&'s self, other: &'s Self) -> (&'s Self, &'s Self) {
        match (self, other) {
            (Self::List(own), Self::List(other)) | (Self::Map(own), Self::Map(other)) => {
                own.inside(other)
            }
            _ => (self, other),
        }
    }

    /// Whether `wider` is another scalar type that takes every value of this one.
    pub(super) fn widens_to(&self, wider: &Self) -> bool {
        matches!(
            self.inside(wider),
            (Self::Integer, Self::Number) | (Self::Integer | Self::String, Self::IntegerOrString)
        )
    }

    pub(super) fn is_text(&self) -> bool {
        match self {
            Self::List(items) => **items == Self::String,
            _ => *self == Self::String,
        }
    }
}
