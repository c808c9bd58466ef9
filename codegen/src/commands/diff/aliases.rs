//! Rust paths that named one type and now name two. Code that mixes them stops compiling.

use std::collections::{BTreeMap, HashMap};

use super::change::Change;
use super::class::Class;
use super::edit::Edit;
use super::published::PublishedKind;
use crate::lower::rust_types;
use crate::model::rust::{Body, Content, Module};
use crate::names::Ident;

/// The path that defines each type, by the type's own path.
type Definitions = BTreeMap<String, String>;

pub fn split(old: &PublishedKind, new: &PublishedKind) -> Vec<Change> {
    if !old.is_generated() || !new.is_generated() {
        return Vec::new();
    }
    let (before, after) = (definitions(old), definitions(new));
    // For each old type, the first of its paths that lead to each new type.
    let mut successors = HashMap::<&str, Vec<&str>>::new();
    let mut changes = Vec::new();
    for (path, was) in &before {
        let Some(is) = after.get(path) else { continue };
        let known = successors.entry(was).or_default();
        if known.iter().any(|other| after[*other] == *is) {
            continue;
        }
        if let Some(first) = known.first() {
            let (alias, original) = (path.clone(), first.to_string());
            let edit = Edit::AliasSplit { alias, original };
            changes.push(Change::of_kind(Class::Rust, edit));
        }
        known.push(path);
    }
    changes
}

fn definitions(kind: &PublishedKind) -> Definitions {
    let origin = kind.origin();
    let served = kind.crd.spec.versions.iter().filter(|own| own.served);
    let schemas = served.map(|own| (own.name.clone(), own.schema.clone()));
    let mut definitions = Definitions::new();
    for version in rust_types::versions(&kind.names, origin, schemas.collect()) {
        let root = joined(&[Ident::module(&version.name), kind.names.rust_module()]);
        collect(&version.types, &root, &mut definitions);
    }
    definitions
}

fn collect(module: &Module, path: &str, definitions: &mut Definitions) {
    for item in &module.items {
        let own = format!("{path}::{}", item.name.bare());
        let definition = match &item.body {
            Body::Alias(original) => joined(original),
            _ => own.clone(),
        };
        definitions.insert(own, definition);
    }
    for child in &module.children {
        let own = format!("{path}::{}", child.name.bare());
        match &child.content {
            Content::Own(module) => collect(module, &own, definitions),
            Content::SameAs(original) => repeat(&joined(original), &own, definitions),
        }
    }
}

/// Gives a module that re-exports an earlier one all of that one's types.
fn repeat(original: &str, copy: &str, definitions: &mut Definitions) {
    let prefix = format!("{original}::");
    let repeated: Vec<_> = definitions
        .range(prefix.clone()..)
        .map_while(|(path, definition)| {
            let rest = path.strip_prefix(&prefix)?;
            Some((format!("{copy}::{rest}"), definition.clone()))
        })
        .collect();
    definitions.extend(repeated);
}

fn joined(path: &[Ident]) -> String {
    path.iter().map(Ident::bare).collect::<Vec<_>>().join("::")
}
