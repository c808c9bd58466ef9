//! Joining a kind's frozen versions to the one that its entries describe.

use std::sync::Arc;

use super::declared::Declared;
use super::tree::ResourceTree;
use super::versions::{self, StoredVersion};
use crate::diagnostics::Report;
use crate::glue::Descriptor;
use crate::model::crd::Crd;
use crate::model::schema::Schema;
use crate::model::{Terraform, Version};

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
