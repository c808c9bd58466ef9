//! From a checkout to a provider folder.

use std::collections::BTreeSet;

use super::checkout::Checkout;
use super::draft::{self, Files};
use super::finding::Finding;
use super::snapshot::Snapshot;
use super::{api, settle};
use crate::diagnostics::Report;

/// A provider folder that generates, and what it lacks of the published provider.
pub struct Takeover {
    /// The provider's short name.
    pub name: String,
    pub files: Files,
    pub(super) findings: Vec<Finding>,
}

/// The Terraform types that a checkout publishes.
pub fn terraform_types(checkout: &Checkout) -> BTreeSet<String> {
    let kinds = checkout
        .packages
        .values()
        .flat_map(|it| it.terraformed.values());
    kinds.map(|it| it.terraform_type.clone()).collect()
}

pub fn derive(checkout: &Checkout, snapshot: &Snapshot, report: &mut Report) -> Option<Takeover> {
    let (kinds, others) = api::kinds(checkout);
    let mut draft = draft::of(checkout, &kinds, &others, snapshot, report)?;
    let files = settle::files(&mut draft, snapshot, report)?;
    Some(Takeover {
        name: draft.settings.name.clone(),
        files,
        findings: draft.findings,
    })
}
