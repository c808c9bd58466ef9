//! An object on its way through `render`.

use serde_json::Value;

use crate::glue::{Descriptor, Unresolved};
use crate::load::document::Node;

pub(super) struct Manifest<'a> {
    pub(super) node: &'a Node,
    pub(super) json: Value,
    pub(super) descriptor: &'a Descriptor,
    pub(super) unresolved: Vec<Unresolved>,
}
