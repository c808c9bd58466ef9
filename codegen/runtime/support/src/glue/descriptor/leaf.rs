//! The innermost type of a field.

use serde::{Deserialize, Serialize};

/// The innermost type of a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Leaf {
    /// Text.
    #[default]
    String,
    /// Any number.
    Number,
    /// A whole number.
    Integer,
    /// True or false.
    Bool,
    /// Terraform's `dynamic`: any JSON, which a state file wraps with its type.
    Dynamic,
    /// Free-form JSON that uses Terraform's own names: a tuple or an `opaque` subtree.
    Opaque,
    /// A block.
    Block,
    /// An attribute with a `nested_type`.
    Nested,
    /// An `object` type, which Terraform takes only with every member present.
    Object,
}

impl Leaf {
    /// Whether the leaf has named members.
    pub fn is_object(self) -> bool {
        matches!(self, Self::Block | Self::Nested | Self::Object)
    }

    /// Whether the leaf has a text form.
    pub fn is_scalar(self) -> bool {
        matches!(
            self,
            Self::String | Self::Number | Self::Integer | Self::Bool
        )
    }
}
