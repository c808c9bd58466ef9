//! Drafting mappings for a provider's resources.
//!
//! A draft is run through `lower`, and takes the overrides that its diagnostics ask for. So what
//! `init` writes and what `generate` demands cannot drift apart.

mod entry;
pub mod folder;
mod identity;
mod known;
mod lookup;
mod naming;
mod references;
mod services;
mod usage;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::diagnostics::{Fix, Quoting, Remedy, Report, Source};
use crate::emit::Templates;
use crate::facts::Facts;
use crate::guess::references::Catalog;
use crate::load::{self, Provider};
use entry::DraftEntry;
use naming::Names;
use services::Services;

/// Secrets and names settle in the first round, and each later one cuts an oversized CRD further.
const MAX_ROUNDS: usize = 6;

/// One new ServiceMapping.
pub struct Draft {
    pub service: String,
    pub text: String,
    /// How many of its entries say `lookup: unchecked`.
    pub unchecked: usize,
}

/// Mappings for `wanted`, which the provider's present mappings are taken to lack.
pub fn drafts(
    mut provider: Provider,
    facts: &Facts,
    wanted: &BTreeSet<String>,
    domain: &str,
    templates: &Templates,
) -> Result<Vec<Draft>, String> {
    let Some(schema) = &provider.schema else {
        return Ok(Vec::new());
    };
    let mut naming = Names::new(
        Services::new(&schema.names, facts),
        &provider.mappings,
        domain,
    );
    wanted.iter().for_each(|name| naming.add(name));
    let catalog = Catalog::of_schema(schema, facts, |name| naming.places.contains_key(name));
    let mut entries: Vec<_> = wanted
        .par_iter()
        .filter_map(|name| DraftEntry::new(name, schema, facts, &naming, &catalog))
        .collect();

    let mut unsettled = wanted.clone();
    for _ in 0..MAX_ROUNDS {
        let trial = render(
            entries
                .iter()
                .filter(|entry| unsettled.contains(&entry.name)),
            templates,
        )?;
        let mut fixes = fixes(&mut provider, trial);
        unsettled.clear();
        for entry in &mut entries {
            let (cuts, others): (Vec<_>, Vec<_>) = fixes
                .remove(&entry.name)
                .into_iter()
                .flatten()
                .partition(|fix| fix.remedy == Remedy::Opaque);
            let needs_retrial =
                !cuts.is_empty() || others.iter().any(|fix| fix.remedy != Remedy::Sensitive);
            unsettled.extend(needs_retrial.then(|| entry.name.clone()));
            // What is cut must hold no secret, so those are marked first.
            entry
                .fixes
                .extend(if others.is_empty() { cuts } else { others });
        }
        if unsettled.is_empty() {
            break;
        }
    }
    render(entries.iter(), templates)
}

fn render<'e>(
    entries: impl Iterator<Item = &'e DraftEntry>,
    templates: &Templates,
) -> Result<Vec<Draft>, String> {
    let mut services = BTreeMap::<_, Vec<&DraftEntry>>::new();
    for entry in entries {
        let service = &entry.place.service;
        services.entry(service).or_default().push(entry);
    }
    let draft = |(service, entries): (&naming::DraftService, Vec<&DraftEntry>)| {
        let text = templates.render("mapping.yaml", &entry::mapping(service, &entries))?;
        Ok(Draft {
            service: service.name.to_lowercase(),
            text,
            unchecked: entries.iter().filter(|it| it.is_unchecked()).count(),
        })
    };
    services.into_par_iter().map(draft).collect()
}

/// The overrides that `lower` asks for, by Terraform type.
fn fixes(provider: &mut Provider, trial: Vec<Draft>) -> BTreeMap<String, Vec<Fix>> {
    let mut report = Report::default();
    let parse = |draft: Draft, report: &mut Report| {
        load::parse_documents(
            &Source::new(draft.service, draft.text, Quoting::Allowed),
            report,
        )
        .mappings
    };
    provider.mappings = report.par_map(trial, parse).into_iter().flatten().collect();
    let kinds = crate::lower::managed::kinds(std::slice::from_ref(provider), &[], &mut report);
    rayon::spawn(move || drop(kinds));
    let mut fixes = BTreeMap::<_, Vec<Fix>>::new();
    for fix in report
        .finish()
        .into_iter()
        .flat_map(|diagnostic| diagnostic.fixes)
    {
        fixes
            .entry(fix.terraform_type.clone())
            .or_default()
            .push(fix);
    }
    fixes
}
