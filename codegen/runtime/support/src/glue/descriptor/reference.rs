//! References: the kinds that can supply a field's value, and what is read from them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Leaf;
use super::omitted::is_default;
use crate::glue::ValueExpr;
use crate::glue::template::Template;

/// How other objects can supply a field's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FieldReference {
    /// A Ref and a Selector beside the field.
    Direct(Box<ReferenceTarget>),
    /// An `xFrom` object with exactly one member.
    OneOf {
        /// The name of that object.
        key: String,
        /// The members that refer to objects.
        #[serde(rename = "referents")]
        targets: Vec<ReferenceTarget>,
        /// The members that hold a value.
        literals: Vec<Literal>,
    },
}

impl FieldReference {
    /// The kinds that the field can refer to.
    pub fn targets(&self) -> &[ReferenceTarget] {
        match self {
            Self::Direct(referent) => std::slice::from_ref(referent),
            Self::OneOf { targets, .. } => targets,
        }
    }
}

/// A kind that a field can refer to, and what is read from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReferenceTarget {
    /// The name of the Ref.
    pub ref_key: String,
    /// The name of the Selector.
    pub selector_key: String,
    /// The referenced kind.
    pub target: Gvk,
    /// The mapping's `targetField`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target_field: Option<String>,
    /// The mapping's `valueTemplate`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value_template: Option<Template>,
    /// The mapping's `extract`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extract: Option<Template>,
    /// Gives the value from the referenced object, whose own descriptor is then not needed.
    pub value: ValueExpr,
    /// The other fields of `forProvider` that say where the target is, such as its project, by JSON name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub companions: BTreeMap<String, ValueExpr>,
    /// Deleting the target deletes this resource too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: bool,
    /// The mapping says that Terraform does not manage the target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dcl_based_resource: bool,
}

/// A member of an `xFrom` object that holds a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    /// The member's name.
    pub key: String,
    /// The member's type; [`Leaf::Block`] is the field's own.
    #[serde(rename = "type")]
    pub leaf: Leaf,
    /// Wraps the value, which it reads as [`ValueExpr::Given`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<ValueExpr>,
}

/// A group, version and kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gvk {
    /// The API group; empty for the core group.
    pub group: String,
    /// The API version.
    pub version: String,
    /// The kind.
    pub kind: String,
}

impl Gvk {
    /// A kind of the core `v1` API.
    pub fn core(kind: &str) -> Self {
        Self {
            group: String::new(),
            version: "v1".into(),
            kind: kind.into(),
        }
    }

    /// The type that a manifest states.
    pub fn of(object: &serde_json::Value) -> Option<Self> {
        let api_version = object["apiVersion"].as_str()?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let kind = object["kind"].as_str()?;
        Some(Self {
            group: group.into(),
            version: version.into(),
            kind: kind.into(),
        })
    }
}
