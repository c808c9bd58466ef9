//! How a kind's objects are treated, where a published provider has set its users' expectations.

use serde::{Deserialize, Serialize};

use super::omitted::is_default;

/// How the objects of a kind are treated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Handling {
    /// What `${…}` means in a string.
    #[serde(skip_serializing_if = "is_default")]
    pub strings: Strings,
    /// The provider plans without validating first.
    #[serde(skip_serializing_if = "is_default")]
    pub skips_validation: bool,
    /// How the keys of the connection Secret are spelled.
    #[serde(skip_serializing_if = "is_default")]
    pub connection_keys: ConnectionKeys,
    /// A Ref or a Selector may name another namespace.
    #[serde(skip_serializing_if = "is_default")]
    pub crosses_namespaces: bool,
}

/// What `${…}` means in a string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Strings {
    /// Nothing: it is text.
    #[default]
    Literal,
    /// A string that holds `${function(…)}` is read as if it stood in quotes in HCL.
    Calls,
    /// Each string, and each key of a map, is a template, as in a `.tf.json` file.
    Templates,
}

/// How the keys for the items of a secret list or map are spelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ConnectionKeys {
    /// The attribute's name, and the item's key with its punctuation escaped.
    #[default]
    Escaped,
    /// The attribute's name without a final `s`, and the item's key as it is.
    Upjet,
}

/// What a field is for that the API has and Terraform lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// It gives its value to the field beside it that has this Terraform name.
    AliasOf(String),
    /// If it is true, a missing Secret is made for the field beside it that has this Terraform name.
    Generates(String),
    /// Nothing acts on it, so an object that sets it stops.
    Unsupported,
}
