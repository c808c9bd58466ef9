//! How a resource that a create would take over is looked for.
//!
//! The generator decides this, so the running provider guesses no ID.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::omitted::is_default;
use crate::glue::template::{DATA_PREFIX, PROVIDER_PREFIX, Template};

/// How a resource that a create would take over is looked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Lookup {
    /// Nothing is known, so the resource is created as Terraform would create it.
    #[default]
    Unchecked,
    /// The ID is assigned, and each create makes another resource or is refused.
    Needless,
    /// The ID is made of inputs, or is constant.
    ById(IdLookup),
    /// The ID is assigned, and a create takes over what has the name.
    BySearch(Search),
}

impl Lookup {
    /// The resource's fields that each give one text: the parts of an ID, or a search's arguments.
    pub fn values(&self) -> Vec<&str> {
        match self {
            Self::ById(lookup) => {
                let names = lookup.id.iter().flat_map(Template::placeholders);
                let is_own = |name: &&str| {
                    !name.starts_with(PROVIDER_PREFIX) && !name.starts_with(DATA_PREFIX)
                };
                names.filter(is_own).collect()
            }
            Self::BySearch(search) => search.arguments.values().map(String::as_str).collect(),
            Self::Needless | Self::Unchecked => Vec::new(),
        }
    }

    /// The Terraform types of the data sources that it reads.
    pub fn data_sources(&self) -> Vec<&str> {
        match self {
            Self::ById(lookup) => {
                let names = lookup.id.iter().flat_map(Template::placeholders);
                names
                    .filter_map(|name| name.strip_prefix(DATA_PREFIX)?.split('.').next())
                    .collect()
            }
            Self::BySearch(search) => vec![&search.data_source],
            Self::Needless | Self::Unchecked => Vec::new(),
        }
    }

    /// The [`key`](IdLookup::key), if the lookup has one.
    pub fn key(&self) -> Vec<&str> {
        match self {
            Self::ById(lookup) => lookup.key.iter().map(String::as_str).collect(),
            Self::BySearch(_) | Self::Needless | Self::Unchecked => Vec::new(),
        }
    }

    /// What happens before a create, as words for people. `code` sets a name apart.
    pub fn describe(&self, code: impl Fn(&str) -> String) -> String {
        match self {
            Self::Unchecked => {
                "nothing is looked for, so what has the name may be taken over".into()
            }
            Self::Needless => "nothing is looked for, since each create makes another".into(),
            Self::BySearch(search) => {
                format!("the data source {} is asked", code(&search.data_source))
            }
            Self::ById(lookup) => {
                let key = Vec::from_iter(lookup.key.iter().map(|path| code(path))).join(", ");
                let what = match (lookup.read, &lookup.id) {
                    (Reading::PlannedState, _) if key.is_empty() => "the only one".into(),
                    (Reading::PlannedState, _) => format!("the one with the same {key}"),
                    (Reading::Import, Some(id)) => code(id.text()),
                    (Reading::Import, None) => "the import ID".into(),
                };
                let taken = match lookup.setting {
                    None => "",
                    Some(Setting::Asks) => {
                        ", and taken if it is empty or this provider made its parent"
                    }
                    Some(Setting::IfEmpty) => ", and taken if it is empty",
                    Some(Setting::Ours) => ", and taken whatever it holds",
                };
                format!("{what} is read{taken}")
            }
        }
    }
}

/// Reads the ID that the resource would get.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct IdLookup {
    /// The ID. A placeholder is a Terraform path in the planned state of the create, an
    /// argument of the provider, or `data.TYPE.ATTRIBUTE` of a data source that takes no arguments.
    /// `None` stands for the kind's import ID.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<Template>,
    /// How the ID is read.
    #[serde(skip_serializing_if = "is_default")]
    pub read: Reading,
    /// The inputs that locate the resource, as Terraform paths that may pass through lists.
    /// The ID and these are its identity, also between two objects.
    #[serde(skip_serializing_if = "is_default")]
    pub key: Vec<String>,
    /// Set if the resource reads as present on every parent.
    #[serde(skip_serializing_if = "is_default")]
    pub setting: Option<Setting>,
    /// The Terraform types that the parent of a setting may have, where no reference says so.
    #[serde(skip_serializing_if = "is_default")]
    pub parent_types: Vec<String>,
    /// Words of the error that the provider gives for a missing resource, where they are its own.
    #[serde(skip_serializing_if = "is_default")]
    pub absence: Option<String>,
}

/// How an ID is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reading {
    /// The importer takes the ID, and what it gives is read.
    #[default]
    Import,
    /// A state that is made of the ID and the [`key`](IdLookup::key) inputs is read.
    PlannedState,
}

/// Whose a setting is, when an object first asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Setting {
    /// Ours if it is empty, or if this provider created the parent, which is a
    /// [`key`](IdLookup::key) input with a reference or of one of the
    /// [`parent_types`](IdLookup::parent_types). Otherwise a person approves.
    Asks,
    /// Ours only if it is empty. It has a name of its own, and a missing one reads as empty.
    IfEmpty,
    /// The mapping says to take it.
    Ours,
}

/// Asks a data source for the resource that has the name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Search {
    /// The Terraform type of the data source.
    pub data_source: String,
    /// Each argument of the data source, and the resource's Terraform path that gives its value.
    pub arguments: BTreeMap<String, String>,
    /// The attribute of the data source that gives the import ID.
    pub id: String,
}
