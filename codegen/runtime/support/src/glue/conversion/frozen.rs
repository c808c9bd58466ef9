//! The changes between two versions that a rewrite of their JSON does not express.

use serde::{Deserialize, Serialize};

use crate::glue::descriptor::is_default;

/// Where each of two versions has the field that the other's external name stands for.
///
/// Paths start below the three structs. One is empty if that version lacks the field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct NameMove {
    /// Where the older version has what the newer one names resources by.
    #[serde(skip_serializing_if = "is_default")]
    pub in_older: Vec<String>,
    /// The other way round.
    #[serde(skip_serializing_if = "is_default")]
    pub in_newer: Vec<String>,
}

/// A field that is plain in one version and secret in the next.
///
/// Paths start below the three structs, and pass through lists without a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewSecret {
    /// Where the plain value is.
    pub plain: Vec<String>,
    /// Where the next version has its Secret reference; empty for an output.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reference: Vec<String>,
}
