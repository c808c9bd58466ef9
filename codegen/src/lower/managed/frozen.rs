//! Joining a kind's frozen versions to the one that its entries describe.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::declared::Declared;
use super::tree::ResourceTree;
use super::versions::{self, StoredVersion};
use crate::diagnostics::Report;
use crate::glue::Descriptor;
use crate::load::Provider;
use crate::model::crd::Crd;
use crate::model::schema::Schema;
use crate::model::{Terraform, Version};

/// Gives each kind its frozen versions. One that belongs to no kind is an error.
pub fn hand_out<'a>(provider: &'a Provider, kinds: &mut [Declared<'a>], report: &mut Report) {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for input in &provider.frozen {
        by_kind
            .entry((input.group.clone(), input.kind.clone()))
            .or_default()
            .push(input);
    }
    for kind in kinds {
        let id = (kind.names.group.clone(), kind.names.kind.clone());
        kind.frozen = by_kind.remove(&id).unwrap_or_default();
        if !kind.frozen.is_empty() && kind.versions.len() > 1 {
            let message = format!(
                "{} has frozen versions, so it cannot use `v1alpha1ToV1beta1`",
                id.1
            );
            report.error(&kind.span, message).help("remove that key");
        }
    }
    for input in by_kind.into_values().flatten() {
        let message = format!(
            "no entry has the kind {}.{}, of which this is a version",
            input.kind, input.group
        );
        report.error(&input.span, message).help(
            "a frozen version cannot be served alone; restore the entry, or remove this file",
        );
    }
}

/// The CRD of all versions. The descriptor gains the conversion between them.
pub fn whole_crd(
    declared: &Declared,
    trees: &[ResourceTree],
    mut schema: Schema,
    descriptor: &mut Descriptor,
    report: &mut Report,
) -> Crd {
    let span_of_move = |path: &str| {
        let rules = trees.iter().filter_map(|tree| tree.spec.fields.get(path));
        let mut spans = rules.filter_map(|own| own.moved_from.as_ref()?.origin.span());
        spans.next().unwrap_or(&declared.span).clone()
    };
    let stored = StoredVersion {
        names: &declared.names,
        name: declared.versions.first().map_or("", String::as_str),
        span_of_move: &span_of_move,
        schema: &mut schema,
        descriptor,
    };
    let frozen = versions::attach(stored, &declared.frozen, report);
    let mut crd = super::crd::crd(declared, &schema, report);
    crd.spec.versions.extend(frozen);
    if descriptor.needs_webhook() {
        let service = format!("provider-{}", declared.provider.file.name);
        crd.spec
            .settings
            .insert("conversion".into(), versions::webhook(&service));
    }
    crd
}

/// A version's own tie to Terraform: a frozen one's, or else the stored one's.
pub fn terraform_of(version: &Version, stored: &Arc<Terraform>) -> Arc<Terraform> {
    let mut frozen = stored.descriptor.frozen.iter();
    match frozen.find(|own| own.name == version.name) {
        Some(own) => Arc::new(Terraform {
            descriptor: own.descriptor.clone(),
            provenance: Vec::new(),
        }),
        None => stored.clone(),
    }
}
