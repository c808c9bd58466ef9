//! The Rust types of one version of a kind.

use std::sync::Arc;

use super::schema::SupportType;
use crate::names::Ident;

/// A kind's module, or the module of one field's types.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub items: Vec<Item>,
    /// Sorted by name.
    pub children: Vec<Child>,
}

#[derive(Clone, Debug)]
pub struct Child {
    pub name: Ident,
    /// The field whose types the module holds.
    pub json_name: String,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Own(Module),
    /// The same as the module at this path from the crate's root.
    SameAs(Vec<Ident>),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub name: Ident,
    pub description: Option<Arc<str>>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// The kind itself.
    Resource(Record),
    /// A list of the kind.
    List,
    Struct(Record),
    /// An open enum of strings: each variant and its text.
    Enum(Vec<(Ident, String)>),
    /// An object with exactly one member.
    Choice(Vec<Member>),
    /// The same as the type at this path from the crate's root.
    Alias(Vec<Ident>),
}

#[derive(Clone, Debug)]
pub struct Record {
    pub members: Vec<Member>,
    /// The field that keeps keys that the schema does not name.
    pub unknown: Option<Ident>,
}

/// A field, or a variant of a [`Body::Choice`].
#[derive(Clone, Debug)]
pub struct Member {
    pub name: Ident,
    pub json_name: String,
    pub description: Option<Arc<str>>,
    pub rust_type: RustType,
}

/// A base type inside wrappers, such as `Option<Vec<String>>`.
#[derive(Clone, Debug)]
pub struct RustType {
    /// Innermost first.
    pub wrappers: Vec<Wrapper>,
    pub base: Base,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrapper {
    Option,
    Nullable,
    Vec,
    Map,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    String,
    Bool,
    I32,
    I64,
    Support(SupportType),
    /// A type of this module or, with a module's name, of a child.
    Own(Option<Ident>, Ident),
}
