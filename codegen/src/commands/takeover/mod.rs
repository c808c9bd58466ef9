//! Taking over a provider that was published with upjet.
//!
//! 1. [`checkout`] reads the files, and [`api`] joins each CRD to its generated Go.
//! 2. [`written`] works out what the hand-written Go does, through the reader in [`go`].
//! 3. [`draft`] says all that as a provider folder, and [`settle`] makes sure that it generates.
//! 4. [`verdict`] compares what a folder generates with the published CRDs, and [`report`] prints that.
//!
//! Whatever a step cannot carry over becomes a [`finding`].

mod api;
pub mod checkout;
mod draft;
mod finding;
mod frozen;
mod go;
mod mended;
mod place;
mod report;
mod settle;
mod verdict;
mod written;

use std::collections::BTreeSet;

pub use draft::{Files, Snapshot};
pub use report::TakeoverFormat;
pub use verdict::judge;

use crate::diagnostics::Report;
use checkout::Checkout;
use finding::Finding;

/// A provider folder that generates, and what it lacks of the published provider.
pub struct Takeover {
    /// The provider's short name.
    pub name: String,
    pub files: Files,
    findings: Vec<Finding>,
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
