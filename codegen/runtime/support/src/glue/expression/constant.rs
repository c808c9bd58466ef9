//! What an expression can give.

use std::collections::BTreeMap;

/// The value of an expression.
pub(super) enum Constant {
    Null,
    Bool(bool),
    /// As Terraform prints it.
    Number(String),
    Text(String),
    List(Vec<Constant>),
    Map(BTreeMap<String, Constant>),
}
