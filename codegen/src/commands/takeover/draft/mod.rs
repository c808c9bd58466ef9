//! The provider folder that says what a checkout says, as data that can still be mended.

mod configuration;
mod entry;
mod fields;
mod naming;
mod program;
mod references;
mod settings;
mod shared;
pub mod text;

use std::collections::BTreeMap;

use super::api::ManagedKind;
use super::checkout::{Checkout, Engine, PublishedCrd};
use super::finding::{Finding, Topic};
use super::go::Reader;
use super::written::{Configuration, strays};
use crate::diagnostics::Report;
use crate::load::descriptions::Descriptions;
use crate::load::terraform::ProviderSchema;
pub use configuration::SOURCES_FIELD;
pub use entry::{Entry, Piece};
pub use fields::schema_of;
pub use settings::Settings;

/// Texts by their paths in the folder.
pub type Files = BTreeMap<String, String>;

/// The Terraform provider's schema, and the names that its files get in the folder.
pub struct Snapshot {
    pub schema: ProviderSchema,
    pub file_name: String,
    pub text: String,
    /// The text of the facts, if the provider was probed.
    pub facts: Option<String>,
}

pub struct Draft<'c> {
    pub settings: Settings,
    pub entries: Vec<Entry>,
    /// For each kind with several versions, the entries of the earlier ones, the oldest first.
    pub earlier: Vec<(&'c ManagedKind<'c>, Vec<Entry>)>,
    /// The CRDs that are copied as they are, and whether each is one that nothing reconciles.
    pub copies: Vec<(&'c PublishedCrd, bool)>,
    pub descriptions: Descriptions,
    pub findings: Vec<Finding>,
    /// How many fields look secret, and stay plain.
    pub plain_secrets: usize,
    kinds: &'c [ManagedKind<'c>],
}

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
    let mut drafter = entry::Drafter::new(checkout, kinds, schema);
    for kind in known {
        let engine = kind.reconciler.map_or(Engine::Cli, |it| it.engine);
        let configured = configuration.of(
            &mut reader,
            kind.terraform_type(),
            &kind.crd.id.group,
            kind.crd.scope,
            engine,
        );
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

impl Draft<'_> {
    /// Leaves out what does not generate, or says the least that does.
    pub fn weaken(&mut self, index: usize, piece: &Piece) {
        let entry = &mut self.entries[index];
        let Some((topic, place)) = entry.weaken(piece) else {
            return;
        };
        if topic.refuses() {
            let own = self
                .kinds
                .iter()
                .filter(|it| entry.kinds.contains(&it.crd.id));
            self.copies.extend(own.map(|it| (it.crd, true)));
            self.earlier
                .retain(|(kind, _)| !entry.kinds.contains(&kind.crd.id));
        }
        self.findings.push(Finding {
            topic,
            about: entry.terraform_type.clone(),
            kinds: entry.kinds.clone(),
            place,
        });
    }
}
