//! `fields`: what a provider schema's JSON cannot say.

use serde_json::{Number, Value};

use super::decode::{decoded_enum, record};
use crate::diagnostics::Spanned;
use crate::glue::descriptor::Leaf;

type Key<T> = Option<Spanned<T>>;

record! {
    pub struct FieldOverride {
        /// Replaces what the schema says.
        "required" => required: Key<bool>,
        /// `true` moves an input to status; `false` undoes a provider-wide `true`.
        "readOnly" => read_only: Key<bool>,
        /// Whether the value is a secret. Replaces what the schema says.
        "sensitive" => sensitive: Key<bool>,
        /// The field locates the resource, so `initProvider` lacks it.
        "identifier" => identifier: Key<bool>,
        /// Whether the list or set of objects is shown as one object.
        "singleton" => singleton: Key<bool>,
        /// `false` leaves the provider's limits on the number of items out of the CRD.
        "itemLimits" => item_limits: Key<bool>,
        /// The scalar type in Kubernetes. Values are converted to and from Terraform's.
        "type" => scalar: Key<ScalarType>,
        /// The subtree becomes free-form JSON that uses Terraform's names.
        "opaque" => opaque: Key<bool>,
        /// Once set, the value cannot be changed or removed.
        "immutable" => immutable: Key<bool>,
        /// `false` keeps late initialisation from filling the field.
        "lateInitialize" => late_initialize: Key<bool>,
        /// Keeps a field that the provider has removed, deprecated and unsent. The value is its
        /// old Terraform type, such as `string` or `[list, string]`.
        "removed" => removed: Key<Value>,
        /// The field's name in Kubernetes.
        "rename" => rename: Key<String>,
        /// Replaces the schema's description.
        "description" => description: Key<String>,
        /// The value that the API server fills in.
        "default" => default: Key<Value>,
        /// The values that are allowed.
        "enum" => allowed: Key<Vec<Value>>,
        /// An RE2 expression that a string must match.
        "pattern" => pattern: Key<String>,
        /// An OpenAPI format that the API server knows.
        "format" => format: Key<String>,
        /// The smallest number.
        "minimum" => minimum: Key<Number>,
        /// The largest number.
        "maximum" => maximum: Key<Number>,
        /// The shortest string.
        "minLength" => min_length: Key<u32>,
        /// The longest string.
        "maxLength" => max_length: Key<u32>,
        /// The fewest items.
        "minItems" => min_items: Key<u32>,
        /// The most items.
        "maxItems" => max_items: Key<u32>,
        /// The members that identify an item of a list. They become required.
        "listMapKeys" => list_map_keys: Key<Vec<Spanned<String>>>,
    }
}

impl FieldOverride {
    /// These keys, and those of `base` that they leave out.
    pub fn over(&self, base: &Self) -> Self {
        macro_rules! merged {
            ($($key:ident)*) => {
                Self { span: self.span.clone(), $($key: self.$key.as_ref().or(base.$key.as_ref()).cloned()),* }
            };
        }
        merged!(required read_only sensitive identifier singleton item_limits scalar opaque immutable late_initialize removed rename
            description default allowed pattern format minimum maximum min_length max_length min_items max_items list_map_keys)
    }
}

decoded_enum! {
    pub enum ScalarType {
        "string" => String,
        "number" => Number,
        "integer" => Integer,
        "boolean" => Boolean,
    }
}

impl From<ScalarType> for Leaf {
    fn from(scalar: ScalarType) -> Self {
        match scalar {
            ScalarType::String => Self::String,
            ScalarType::Number => Self::Number,
            ScalarType::Integer => Self::Integer,
            ScalarType::Boolean => Self::Bool,
        }
    }
}
