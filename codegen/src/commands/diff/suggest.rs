//! Asks `init`'s guesswork whether each new text input is a reference.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::change::{Change, Hint};
use super::published::{self, KindFiles};
use crate::diagnostics::Report;
use crate::glue::descriptor::{Field, FieldSource, Variant};
use crate::guess::references::{Candidate, CandidateField, Catalog};
use crate::text::yaml::{gvk, scalar};

pub fn references(changes: &mut [Change], kinds: &BTreeMap<&str, KindFiles>) {
    if !changes.iter().any(|change| change.may_refer) {
        return;
    }
    let mut variants = Vec::new();
    // Each type's files and, once they have been parsed, its `gvk`.
    let mut targets = HashMap::new();
    for files in kinds.values() {
        for variant in files.descriptor.iter().flat_map(|own| &own.variants) {
            variants.push(variant);
            let terraform_type = variant.terraform_type.as_str();
            let target = (files, OnceLock::new());
            targets.entry(terraform_type).or_insert(target);
        }
    }
    let catalog = catalog(&variants);
    let hint = |change: &Change| {
        let path = change.terraform_path.as_deref()?;
        let field = CandidateField {
            terraform_type: change.terraform_type.as_deref()?,
            path,
            description: None,
        };
        let proposal = catalog.propose(&field).filter(|own| own.doubt.is_none())?;
        let (files, gvk) = targets.get(proposal.target)?;
        Some(Hint {
            advice: "it looks like a reference; to make it one".into(),
            lines: format!(
                "resourceReferences:\n  - tfField: {}\n    gvk: {}\n    targetField: {}",
                scalar(path),
                gvk.get_or_init(|| stored_gvk(files)).as_ref()?,
                scalar(proposal.target_field)
            ),
        })
    };
    changes
        .par_iter_mut()
        .filter(|change| change.may_refer)
        .for_each(|change| change.hint = hint(change));
}

fn stored_gvk(files: &KindFiles) -> Option<String> {
    let kind = published::kinds(files, &mut Report::default())?.pop()?;
    let version = &kind.stored_version()?.name;
    Some(gvk(&kind.names.group, version, &kind.names.kind))
}

fn catalog<'d>(variants: &[&'d Variant]) -> Catalog<'d> {
    let names = |variant: &'d Variant, is_wanted: fn(&Field) -> bool| {
        let fields = variant.fields.iter().filter(move |field| is_wanted(field));
        fields.map(|field| field.terraform_name.as_str())
    };
    let candidates = variants.iter().map(|variant| Candidate {
        terraform_type: &variant.terraform_type,
        attributes: names(variant, can_be_target).collect(),
    });
    let inputs = variants.iter().flat_map(|variant| {
        let terraform_type = variant.terraform_type.as_str();
        names(variant, Field::in_parameters).map(move |name| (terraform_type, name))
    });
    Catalog::new(candidates, inputs)
}

fn can_be_target(field: &Field) -> bool {
    field.layers.is_empty()
        && field.leaf.is_scalar()
        && field.secret.is_none()
        && field.source != FieldSource::Ignored
}
