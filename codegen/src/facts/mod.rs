//! The facts file: what `codegen probe` learned from a provider's binary that its schema omits.
//!
//! A path is Terraform names joined by dots, as in a mapping's `fields`. A rule here refuses only
//! what the provider was seen to refuse; what is absent is not known.

pub mod shipped;
mod text;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::glue::descriptor::Lookup;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    /// The provider's address.
    pub source: Option<String>,
    pub provider_version: Option<String>,
    /// By Terraform type.
    pub resources: BTreeMap<String, ResourceFacts>,
}

impl Facts {
    /// On a machine that cannot rehearse, what another machine learned of this version stays.
    pub fn keep_rehearsed(&mut self, earlier: Self) {
        let is_same =
            self.source == earlier.source && self.provider_version == earlier.provider_version;
        if !is_same {
            return;
        }
        for (name, earlier) in earlier.resources {
            let Some(facts) = self
                .resources
                .get_mut(&name)
                .filter(|it| it.lookup.is_none())
            else {
                continue;
            };
            facts.lookup = earlier.lookup;
            for (path, field) in earlier
                .fields
                .into_iter()
                .filter(|(_, it)| it.local_file.is_some())
            {
                facts.fields.entry(path).or_default().local_file = field.local_file;
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceFacts {
    /// Inputs only.
    pub fields: BTreeMap<String, FieldFacts>,
    /// An import ID that is a path, as the importer shows one when it refuses another.
    pub id_example: Option<String>,
    /// The import ID, over top-level attributes.
    pub id_template: Option<String>,
    /// `false` if the type has no importer.
    pub importable: Option<bool>,
    /// How a resource that a create would take over is looked for, if the type was rehearsed.
    pub lookup: Option<Lookup>,
    pub relations: Vec<LearnedRelation>,
    /// The host that a read asks, without its region.
    pub service_host: Option<String>,
}

/// On a list, set or map of scalars, the rules for scalars hold for each one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FieldFacts {
    /// What the provider plans when the field is unset.
    pub default: Option<Value>,
    /// Strings or numbers. It holds `""` if the provider takes that.
    #[serde(rename = "enum")]
    pub allowed: Option<Vec<Value>>,
    /// A string that the provider takes, where it refuses a plain word.
    pub example: Option<String>,
    /// Changing the value replaces the resource. On a block: so does changing any member.
    pub immutable: bool,
    /// The value names a file on the provider's machine. `false` if its name suggests that, and a
    /// rehearsal sent the value to the service as it is.
    pub local_file: Option<bool>,
    pub max_length: Option<u32>,
    pub maximum: Option<Number>,
    pub min_length: Option<u32>,
    pub minimum: Option<Number>,
    /// An RE2 expression.
    pub pattern: Option<String>,
    #[serde(rename = "type")]
    pub number_type: Option<NumberType>,
}

impl FieldFacts {
    pub fn takes_only_arn(&self) -> bool {
        self.example
            .as_ref()
            .is_some_and(|it| it.starts_with("arn:"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NumberType {
    Integer,
}

/// A rule on which fields are set together.
///
/// An attribute is set if it is not null, even to `false`, `""` or `[]`. A block is set if it has
/// an item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LearnedRelation {
    /// The rule holds in each object at this path, and says nothing where there is none. Empty
    /// means the resource itself.
    #[serde(default)]
    pub within: String,
    pub rule: LearnedRule,
    /// Paths from `within`. One with dots passes only through blocks of at most one item.
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LearnedRule {
    AtLeastOne,
    ExactlyOne,
    /// Of two fields, at most one is set.
    Conflict,
    /// Of two fields, the first needs the second.
    Requires,
}
