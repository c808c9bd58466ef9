//! One view of types and blocks, so that each conversion is written once for both.

use std::collections::BTreeMap;

use super::schema::{Block, Nested, Nesting};
use super::types::Type;

/// What a value is converted against: a type, or the part of a schema that implies one.
#[derive(Clone, Copy)]
pub(super) enum Layout<'a> {
    Bool,
    Number,
    String,
    Dynamic,
    List(Element<'a>),
    Set(Element<'a>),
    Map(Element<'a>),
    Tuple(&'a [Type]),
    Object(&'a BTreeMap<String, Type>),
    Block(&'a Block),
}

#[derive(Clone, Copy)]
pub(super) enum Element<'a> {
    Type(&'a Type),
    Block(&'a Block),
}

impl<'a> Layout<'a> {
    pub fn of_type(ty: &'a Type) -> Self {
        match ty {
            Type::Bool => Self::Bool,
            Type::Number => Self::Number,
            Type::String => Self::String,
            Type::Dynamic => Self::Dynamic,
            Type::List(element) => Self::List(Element::Type(element)),
            Type::Set(element) => Self::Set(Element::Type(element)),
            Type::Map(element) => Self::Map(Element::Type(element)),
            Type::Tuple(items) => Self::Tuple(items),
            Type::Object(members) => Self::Object(members),
        }
    }

    pub fn of_nested(nested: &'a Nested) -> Self {
        let element = Element::Block(&nested.block);
        match nested.nesting {
            Nesting::Single | Nesting::Group => Self::Block(&nested.block),
            Nesting::List => Self::List(element),
            Nesting::Set => Self::Set(element),
            Nesting::Map => Self::Map(element),
        }
    }

    /// The layout as an error names it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Dynamic => "a value with its type",
            Self::List(_) | Self::Set(_) => "a list",
            Self::Tuple(_) => "a list of the tuple's length",
            Self::Map(_) | Self::Object(_) | Self::Block(_) => "an object",
        }
    }
}

impl<'a> Element<'a> {
    pub fn layout(self) -> Layout<'a> {
        match self {
            Self::Type(ty) => Layout::of_type(ty),
            Self::Block(block) => Layout::Block(block),
        }
    }
}
