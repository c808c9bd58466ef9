//! How a configuration kind of any shape gives a provider its arguments.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::omitted::is_default;

/// What a provider must do to stand in for one that was published before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Published {
    /// Where each argument comes from, by the value of `spec.credentials.source`. Any other
    /// source is refused.
    pub sources: BTreeMap<String, Vec<Argument>>,
    /// The fields of the spec that nothing reads, by dotted path, each with its default or null.
    /// A configuration that gives one another value is refused.
    #[serde(skip_serializing_if = "is_default")]
    pub unread: BTreeMap<String, Value>,
    /// The flags that the program accepts and ignores.
    #[serde(skip_serializing_if = "is_default")]
    pub ignored_flags: Vec<String>,
    /// The flags whose defaults are not the program's own.
    #[serde(skip_serializing_if = "is_default")]
    pub flag_defaults: BTreeMap<String, String>,
}

/// One argument of the provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Argument {
    /// Its dotted Terraform path.
    pub path: String,
    /// Where its value is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Option<Origin>,
    /// The spec's reference to a Secret that stands in for the credentials.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secret_ref: Option<String>,
    /// Its value when the origin has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<Value>,
}

/// Where an argument's value is. A dotted path passes through the first item of a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// At this path of the configuration's spec.
    Spec(String),
    /// At this path of the credentials, which are JSON.
    Key(String),
    /// It is the whole text of the credentials.
    Whole,
    /// At this key of the credentials' Secret.
    SecretKey(String),
    /// In this file of the pod.
    File(String),
}
