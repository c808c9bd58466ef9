//! What holds for the whole provider.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::FieldKeys;
use crate::commands::takeover::api::ManagedKind;
use crate::commands::takeover::checkout::{Checkout, Engine, PublishedCrd};
use crate::commands::takeover::snapshot::Snapshot;
use crate::glue::descriptor::{Argument, Layer, Scope};
use crate::load::published::EnvelopeField;
use crate::load::terraform::short_name;
use crate::names;

pub struct Settings {
    pub name: String,
    pub source: String,
    pub schema_file: String,
    pub has_facts: bool,
    /// What the groups of each scope end in.
    pub roots: BTreeMap<Scope, String>,
    pub envelope: Vec<EnvelopeField>,
    pub marks_sets: bool,
    /// The engine of most kinds.
    pub engine: Engine,
    pub fields: BTreeMap<String, FieldKeys>,
    pub has_controller: bool,
    pub configuration: Option<DraftConfiguration>,
    pub ignored_flags: Vec<String>,
    pub flag_defaults: Vec<(String, String)>,
    pub package_name: Option<String>,
    pub annotations: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct DraftConfiguration {
    /// For each scope, each key with the name of a CRD.
    pub kinds: BTreeMap<Scope, Vec<(&'static str, String)>>,
    /// Those that every source gives.
    pub arguments: Vec<Argument>,
    pub groups: Vec<SourceGroup>,
}

/// The sources that give the same arguments.
pub struct SourceGroup {
    pub sources: Vec<String>,
    pub arguments: Vec<Argument>,
    /// Otherwise the group is only a comment, for the maintainer to complete.
    pub is_served: bool,
}

impl Settings {
    pub fn of(
        checkout: &Checkout,
        kinds: &[&ManagedKind],
        others: &[&PublishedCrd],
        snapshot: &Snapshot,
    ) -> Self {
        let schema = &snapshot.schema;
        let category = most_common(kinds.iter().filter_map(|it| it.crd.categories.get(2)));
        let name = category
            .map(String::as_str)
            .filter(|it| names::is_label(it))
            .unwrap_or(short_name(&schema.address));
        let scopes: BTreeSet<_> = kinds.iter().map(|it| it.crd.scope).collect();
        let root = |scope| {
            let own = kinds.iter().filter(|it| it.crd.scope == scope);
            (
                scope,
                root_of(
                    &Vec::from_iter(own.map(|it| it.crd.id.group.as_str())),
                    others,
                ),
            )
        };
        let versions = || kinds.iter().map(|it| &it.stored);
        let has_member = |field: &EnvelopeField| {
            versions().any(|it| {
                it.published
                    .at(&format!("spec.{}", field.as_str()))
                    .is_some()
            })
        };
        let is_set_of_scalars = |kind: &ManagedKind, path: &str| {
            let attribute = schema
                .resources
                .get(kind.terraform_type())
                .and_then(|it| it.attribute(path));
            attribute.is_some_and(|it| it.layers == [Layer::Set] && it.leaf.is_scalar())
        };
        let marks = kinds.iter().flat_map(|kind| {
            let sets = kind
                .stored
                .all_fields()
                .into_iter()
                .filter(|(path, it)| !it.is_secret && is_set_of_scalars(kind, path));
            sets.map(|(_, field)| field.layers == [Layer::Set])
        });
        let package = &checkout.package;
        let mut annotations = package.annotations.clone();
        annotations.retain(|key, text| names::is_qualified_name(key) && !text.is_empty());
        Self {
            name: name.into(),
            source: schema.address.clone(),
            schema_file: snapshot.file_name.clone(),
            has_facts: snapshot.facts.is_some(),
            roots: scopes.into_iter().map(root).collect(),
            envelope: [
                EnvelopeField::ProviderRef,
                EnvelopeField::PublishConnectionDetailsTo,
            ]
            .into_iter()
            .filter(has_member)
            .collect(),
            marks_sets: most_common(marks).unwrap_or(true),
            engine: most_common(kinds.iter().filter_map(|it| Some(it.reconciler?.engine)))
                .unwrap_or(Engine::Cli),
            fields: BTreeMap::new(),
            has_controller: schema.configuration.is_some(),
            configuration: None,
            ignored_flags: super::program::ignored_flags(checkout),
            flag_defaults: super::program::flag_defaults(checkout),
            package_name: package.name.clone().filter(|it| names::is_subdomain(it)),
            annotations,
        }
    }

    /// The root that mappings write.
    pub fn domain(&self) -> &str {
        self.roots.values().next().map_or("", String::as_str)
    }

    /// A group of one scope, as mappings write it.
    pub fn written_group(&self, group: &str, scope: Scope) -> String {
        let start = self.roots.get(&scope).and_then(|root| before(group, root));
        start.map_or(group.into(), |start| format!("{start}{}", self.domain()))
    }

    pub fn service_of(&self, written_group: &str) -> String {
        let start = before(written_group, self.domain())
            .unwrap_or(written_group)
            .trim_end_matches('.');
        let name = start.replace('.', "-");
        match name.chars().next() {
            None => "core".into(),
            Some('a'..='z') => name,
            Some(_) => format!("x{name}"),
        }
    }
}

fn before<'g>(group: &'g str, root: &str) -> Option<&'g str> {
    group
        .strip_suffix(root)
        .filter(|it| it.is_empty() || it.ends_with('.'))
}

/// The longest group of a configuration that most groups end in, or else what they all end in.
fn root_of(groups: &[&str], others: &[&PublishedCrd]) -> String {
    let is_root = |root: &&str| {
        2 * groups
            .iter()
            .filter(|it| before(it, root).is_some())
            .count()
            > groups.len()
    };
    let of_configs = others
        .iter()
        .filter(|it| it.id.kind.ends_with("ProviderConfig"));
    let first = groups.first().copied().unwrap_or_default();
    let mut endings = first
        .match_indices('.')
        .map(|(at, _)| &first[at + 1..])
        .filter(|it| it.contains('.'));
    let of_config = of_configs
        .map(|it| it.id.group.as_str())
        .filter(is_root)
        .max_by_key(|it| it.len());
    of_config
        .or_else(|| endings.find(|root| groups.iter().all(|it| before(it, root).is_some())))
        .unwrap_or(first)
        .into()
}

pub fn most_common<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .map(|(item, _)| item)
}
