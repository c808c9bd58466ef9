//! Which resource an object has, in a form that two objects can compare.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use support::glue::descriptor::{Field, Lookup, Presence, Variant};

use crate::backend::LOCATORS;
use crate::config::Configuration;
use crate::digest::{self, Key};

/// Outputs that name one resource, and stay the same through its life.
const WITNESSES: [&str; 7] = [
    "accessor",
    "arn",
    "id",
    "self_link",
    "uid",
    "unique_id",
    "uuid",
];

/// As JSON. A shorter one may be the same in two resources by chance.
const SHORTEST_TELLING_SECRET: usize = 8;

/// One external resource. It holds only digests, so it can be an annotation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub(super) resource: Name,
    /// Of the configuration's address, and of where it leads. A match of either means one service.
    config: [String; 2],
    /// Of each further value that tells two resources apart, where it is known.
    location: BTreeMap<String, String>,
    /// Set if each create of the type makes another resource, and one of ours made this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    birth: Option<String>,
    /// If this provider made the resource, the names by which a setting on it may refer to it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) made: Vec<Name>,
    /// Keyed digests of its secret values, which no other spelling of its ID can hide.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) secrets: Vec<Name>,
}

/// A digest of a Terraform type and an ID.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name(String);

impl Name {
    pub fn new(terraform_type: &str, id: &str) -> Self {
        Self(digest::of(&(terraform_type, id)))
    }

    /// For a value such as an ARN, which no resource of another type has.
    pub fn of_any_type(id: &str) -> Self {
        Self::new("", id)
    }
}

impl Claim {
    /// `values` are the resource's state, or its plan.
    pub fn new(
        variant: &Variant,
        id: &str,
        values: &Json,
        config: &Configuration,
        key: &Key,
    ) -> Self {
        let mut location = BTreeMap::new();
        if let Lookup::ById(lookup) = &variant.identity.lookup {
            for path in &lookup.key {
                let mut found = Vec::new();
                collect(values, path, &mut found);
                found.sort_by_key(|it| it.to_string());
                match found[..] {
                    [] => {}
                    [only] => _ = location.insert(path.clone(), digest::of(only)),
                    _ => _ = location.insert(path.clone(), digest::of(&found)),
                }
            }
        }
        let is_by_id = matches!(variant.identity.lookup, Lookup::ById(_));
        for field in &variant.fields {
            let value = &values[&field.terraform_name];
            if is_blank(value) {
                continue;
            }
            // An ID may be constant, as a password's is. Then only the other values tell.
            let is_fixed = field.immutable.is_some() && field.is_single() && field.leaf.is_scalar();
            let digest = match field.secret {
                None if locates(field) || !is_by_id && is_fixed => digest::of(value),
                Some(_) if !is_by_id && field.presence == Presence::ReadOnly => key.digest(value),
                None | Some(_) => continue,
            };
            location.insert(field.terraform_name.clone(), digest);
        }
        let place = &config.place;
        Self {
            resource: Name::new(&variant.terraform_type, id),
            config: [
                digest::of(&config.address.key()),
                digest::of(&(&*config.address.namespace, &place.location, &place.access)),
            ],
            location,
            birth: None,
            made: Vec::new(),
            secrets: Vec::new(),
        }
    }

    /// The same, for a resource that this create of ours made.
    pub fn made_by(
        mut self,
        attempt: &str,
        variant: &Variant,
        name: Option<&str>,
        values: &Json,
    ) -> Self {
        let names = name.into_iter().chain(values["id"].as_str());
        self.made
            .extend(names.map(|it| Name::new(&variant.terraform_type, it)));
        let outputs =
            witnesses(variant, values).filter(|(name, _)| ["arn", "self_link"].contains(name));
        self.made
            .extend(outputs.map(|(_, value)| Name::of_any_type(value)));
        self.made.dedup();
        if matches!(
            variant.identity.lookup,
            Lookup::Needless | Lookup::Unchecked
        ) {
            self.birth = Some(attempt.into());
        }
        self
    }

    pub fn with_secrets(mut self, values: &[Json], key: &Key) -> Self {
        const MOST: usize = 8;
        let telling = values
            .iter()
            .filter(|it| it.to_string().len() > SHORTEST_TELLING_SECRET);
        self.secrets = telling.take(MOST).map(|it| Name(key.digest(it))).collect();
        self
    }

    pub fn digest_without_place(&self) -> String {
        digest::of(&(&self.resource, &self.location))
    }

    /// What is not known to differ is taken to be the same.
    pub fn overlaps(&self, other: &Self) -> bool {
        let agrees = |(name, own)| other.location.get(name).is_none_or(|theirs| theirs == own);
        let are_born_apart = matches!((&self.birth, &other.birth), (Some(a), Some(b)) if a != b);
        self.resource == other.resource
            && self.is_of_one_service(other)
            && self.location.iter().all(agrees)
            && !are_born_apart
    }

    pub(super) fn is_of_one_service(&self, other: &Self) -> bool {
        std::iter::zip(&self.config, &other.config).any(|(own, theirs)| own == theirs)
    }
}

/// The outputs of a resource that name it.
pub fn witnesses<'a>(
    variant: &'a Variant,
    values: &'a Json,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let outputs = variant
        .fields
        .iter()
        .filter(|it| it.presence == Presence::ReadOnly && it.secret.is_none());
    let names = outputs
        .map(|it| it.terraform_name.as_str())
        .filter(|it| WITNESSES.contains(it));
    names.filter_map(|name| Some((name, values[name].as_str().filter(|it| !it.is_empty())?)))
}

fn locates(field: &Field) -> bool {
    field.identifier || LOCATORS.contains(&field.terraform_name.as_str())
}

/// What providers report for a value that they do not know.
fn is_blank(value: &Json) -> bool {
    value.is_null() || *value == "" || *value == false || *value == 0
}

/// The values at a dotted path, which may pass through lists.
fn collect<'a>(value: &'a Json, path: &str, found: &mut Vec<&'a Json>) {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        Json::Array(items) => items.iter().for_each(|item| collect(item, path, found)),
        _ if !path.is_empty() => value
            .get(name)
            .into_iter()
            .for_each(|it| collect(it, rest, found)),
        _ => found.extend(Some(value).filter(|it| !it.is_null() && **it != "")),
    }
}
