//! The provider folder that says what a checkout says, as data that can still be mended.

mod configuration;
mod drafter;
mod entry;
mod fields;
mod flow;
mod folder;
pub mod mapping_text;
mod naming;
mod program;
pub mod provider_text;
mod references;
mod settings;
mod shared;

use super::api::ManagedKind;
use super::checkout::{Checkout, PublishedCrd};
use super::finding::Topic;
use super::go::Reader;
use super::snapshot::Snapshot;
use super::written::{Configuration, strays};
use crate::diagnostics::Report;
use crate::load::descriptions::Descriptions;
pub use entry::{Entry, Piece};
pub use fields::schema_of;
pub use folder::{Draft, Files};
use settings::Settings;

pub fn of<'c>(
    checkout: &'c Checkout,
    kinds: &'c [ManagedKind<'c>],
    others: &[&'c PublishedCrd],
    snapshot: &Snapshot,
    report: &mut Report,
) -> Option<Draft<'c>> {
    let schema = &snapshot.schema;
    let (known, missing): (Vec<_>, Vec<_>) = kinds
        .iter()
        .partition(|it| schema.resources.contains_key(it.terraform_type()));
    if known.is_empty() {
        let (message, help) = match kinds.first() {
            Some(kind) => (
                format!(
                    "the schema of {} has none of the provider's types, such as `{}`",
                    schema.address,
                    kind.terraform_type()
                ),
                "use the Terraform provider that the checkout's Makefile names",
            ),
            None => (
                "no CRD in package/crds has generated Go types".into(),
                "run the checkout's `make generate` first",
            ),
        };
        report.failure(message).help(help);
        return None;
    }
    let mut reader = Reader::new(&checkout.program);
    let mut configuration = Configuration::find(&mut reader);
    let mut draft = Draft {
        settings: Settings::of(checkout, &known, others, snapshot),
        entries: Vec::new(),
        earlier: Vec::new(),
        copies: Vec::new(),
        descriptions: Descriptions::default(),
        findings: std::mem::take(&mut configuration.findings),
        plain_secrets: 0,
        kinds,
    };
    let mut drafter = drafter::Drafter::new(checkout, kinds, schema);
    for kind in known {
        let configured = configuration.of(&mut reader, kind);
        let drafted = drafter.kind(&mut reader, kind, &configured);
        draft.findings.extend(drafted.findings);
        fields::describe(&kind.stored, schema, &mut draft.descriptions);
        draft.entries.push(drafted.stored);
        if !drafted.earlier.is_empty() {
            draft.earlier.push((kind, drafted.earlier));
        }
    }
    for kind in missing {
        draft
            .findings
            .push(kind.finding(Topic::TypeMissing, &kind.stored.terraformed.place));
        draft.copies.push((kind.crd, true));
    }
    configuration::draft(&mut draft, &mut reader, others, schema);
    draft
        .findings
        .extend(strays::find(&mut reader, &configuration, kinds));
    draft.findings.extend(program::findings(checkout, schema));
    shared::gather(&mut draft.entries, &mut draft.settings);
    Some(draft)
}
