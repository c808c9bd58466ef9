//! What is kept while the types of one version are built.

use std::collections::HashMap;

use super::tree::ModuleTree;
use crate::model::rust::{Base, Wrapper};
use crate::names::Ident;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KindOrigin {
    Terraform,
    Imported,
}

pub(super) struct TypeBuilder {
    pub(super) kind: Ident,
    pub(super) origin: KindOrigin,
    /// The kind's module, from the crate's root.
    pub(super) root: Vec<Ident>,
    pub(super) tree: ModuleTree,
    /// Each shape's number, and the path of the type that defines it.
    pub(super) shapes: HashMap<Shape, (usize, Vec<Ident>)>,
}

/// What makes two types the same. Descriptions play no part.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Struct(Vec<MemberShape>, bool),
    Choice(Vec<MemberShape>),
    Enum(Vec<String>),
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct MemberShape {
    pub(super) json_name: String,
    pub(super) wrappers: Vec<Wrapper>,
    pub(super) base: BaseShape,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum BaseShape {
    ReadyMade(Base),
    /// The number of a generated type's shape.
    Defined(usize),
}
