//! The real type behind an opaque field, for telling when the provider has changed it.

use serde::{Deserialize, Serialize};

use super::{Field, Layer, Leaf, Presence, is_default};

/// A member of one of the object types in a field's [`outline`](Field::outline).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct OutlineMember {
    /// The Terraform name.
    pub name: String,
    /// The collections around the leaf, outermost first.
    #[serde(rename = "in", skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Layer>,
    /// The innermost type.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub leaf: Leaf,
    /// Whether a value must or may be given.
    #[serde(skip_serializing_if = "is_default")]
    pub presence: Presence,
    /// The position in the outline of the member's own object type.
    #[serde(skip_serializing_if = "is_default")]
    pub object: Option<usize>,
}

impl OutlineMember {
    /// The outline of a field whose members, if it has any, are the object type at `object`.
    pub fn of(field: &Field, object: Option<usize>) -> Self {
        Self {
            name: field.terraform_name.clone(),
            layers: field.layers.clone(),
            leaf: field.sent_as.unwrap_or(field.leaf),
            presence: field.presence,
            object,
        }
    }
}
