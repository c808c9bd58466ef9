//! One version in a kind's chain.

use crate::diagnostics::Span;
use crate::glue::Descriptor;
use crate::glue::descriptor::Field;
use crate::model::KindNames;
use crate::model::schema::Schema;

/// The version that the mapping describes, and that objects are stored in.
pub struct StoredVersion<'a> {
    pub names: &'a KindNames,
    pub name: &'a str,
    /// Where the mapping has the `movedFrom` of a Terraform path.
    pub span_of_move: &'a dyn Fn(&str) -> Span,
    pub schema: &'a mut Schema,
    pub descriptor: &'a mut Descriptor,
}

/// One link of the chain, which runs from the oldest version to the stored one.
pub(super) struct ChainVersion<'a> {
    pub(super) name: &'a str,
    pub(super) schema: &'a mut Schema,
    pub(super) descriptor: &'a Descriptor,
    pub(super) fields: Vec<Field>,
}
