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

impl Constant {
    /// `None` unless it is a flag, a number or a text.
    pub(super) fn text(&self) -> Option<String> {
        match self {
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Number(text) | Self::Text(text) => Some(text.clone()),
            Self::Null | Self::List(_) | Self::Map(_) => None,
        }
    }
}
