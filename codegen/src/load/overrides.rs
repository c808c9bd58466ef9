//! `fields`: what a provider schema's JSON cannot say.

use serde_json::{Number, Value};

use super::decode::{decoded_enum, record};
use crate::diagnostics::Spanned;
use crate::glue::descriptor::Leaf;
use crate::string_enum::string_enum;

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
        /// Once the resource exists, the value cannot be changed.
        "immutable" => immutable: Key<bool>,
        /// `false` keeps late initialisation from filling the field.
        "lateInitialize" => late_initialize: Key<bool>,
        /// Keeps a field that the provider has removed, deprecated and unsent. The value is its
        /// old Terraform type, such as `string` or `[list, string]`.
        "removed" => removed: Key<Value>,
        /// Adds a field that Terraform lacks, and that stops an object which sets it. The value is
        /// its Terraform type.
        "unsupported" => unsupported: Key<Value>,
        /// Adds a field that gives its value to the argument of this name beside it.
        "aliasOf" => alias_of: Key<String>,
        /// Adds a boolean field. If it is true, a missing Secret for the argument of this name is made.
        "generates" => generates: Key<String>,
        /// The map also gets Crossplane's tags, which name the object and its configuration.
        "crossplaneTags" => crossplane_tags: Key<bool>,
        /// The Terraform path that the field had in the kind's last frozen version, if the provider
        /// has renamed or moved it since.
        "movedFrom" => moved_from: Key<String>,
        /// The field's name in Kubernetes.
        "rename" => rename: Key<String>,
        /// Replaces the schema's description.
        "description" => description: Key<String>,
        /// The value that is sent when nothing else gives one.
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
        /// The learned facts about the field that are left out.
        "ignoreFacts" => ignore_facts: Vec<FactKey>,
    }
}

string_enum!(
    /// The keys of a [`FieldOverride`] that state a rule.
    FieldKey {
        Required = "required",
        ReadOnly = "readOnly",
        Sensitive = "sensitive",
        Identifier = "identifier",
        Singleton = "singleton",
        ItemLimits = "itemLimits",
        Type = "type",
        Opaque = "opaque",
        Immutable = "immutable",
        LateInitialize = "lateInitialize",
        Removed = "removed",
        Unsupported = "unsupported",
        AliasOf = "aliasOf",
        Generates = "generates",
        CrossplaneTags = "crossplaneTags",
        MovedFrom = "movedFrom",
        Rename = "rename",
        Description = "description",
        Default = "default",
        Format = "format",
        Pattern = "pattern",
        Minimum = "minimum",
        Maximum = "maximum",
        MinLength = "minLength",
        MaxLength = "maxLength",
        MinItems = "minItems",
        MaxItems = "maxItems",
        Enum = "enum",
        ListMapKeys = "listMapKeys",
    }
);

impl FieldKey {
    /// The fact of the same name, if the probe learns one.
    pub fn as_fact(self) -> Option<FactKey> {
        FactKey::parse(self.as_str())
    }
}

decoded_enum! {
    pub enum FactKey {
        "all" => All,
        "type" => Type,
        "enum" => Enum,
        "pattern" => Pattern,
        "minimum" => Minimum,
        "maximum" => Maximum,
        "minLength" => MinLength,
        "maxLength" => MaxLength,
        "immutable" => Immutable,
        "default" => Default,
        "relations" => Relations,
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
