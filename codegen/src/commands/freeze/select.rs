//! Which kinds to freeze: those that are named, or else those that break.

use std::collections::{BTreeMap, BTreeSet};

use super::entries::{self, MappedEntry};
use super::request::FreezeRequest;
use crate::commands::diff::{self, KindId, published};
use crate::diagnostics::{Report, Severity};
use crate::emit::{self, Templates};
use crate::load::{self, Mappings};
use crate::lower;

pub fn kinds(
    request: &FreezeRequest,
    inputs: &Mappings,
    entries: &[MappedEntry],
    report: &mut Report,
) -> Option<BTreeSet<KindId>> {
    if !request
        .old
        .keys()
        .any(|path| published::is_descriptor(path))
    {
        report
            .failure("the old side has no kind that Terraform manages")
            .help("name a folder that `codegen generate` wrote; conversion needs its descriptors");
    }
    if report.has_errors() {
        return None;
    }
    if request.kinds.is_empty() {
        return broken(request, inputs, report);
    }
    let named: Vec<_> = request
        .kinds
        .iter()
        .map(|name| named(name, entries, report))
        .collect();
    named.into_iter().collect()
}

/// A name is `Kind`, `Kind.group`, or `service/Kind` with the start of the group.
fn named(name: &str, entries: &[MappedEntry], report: &mut Report) -> Option<KindId> {
    let is_named = |id: &&KindId| match name.split_once('/') {
        Some((start, kind)) => {
            id.kind == kind && format!("{}.", id.group).starts_with(&format!("{start}."))
        }
        None => id.kind == name || id.to_string() == name,
    };
    // The kinds that one entry gives in two scopes count as one.
    let mut places = BTreeSet::new();
    let found: BTreeSet<&KindId> = entries
        .iter()
        .filter_map(|entry| {
            entry
                .kinds
                .iter()
                .find(is_named)
                .filter(|_| places.insert(entry.place()))
        })
        .collect();
    let mapped = entries.iter().flat_map(|entry| &entry.kinds);
    match Vec::from_iter(found)[..] {
        [id] => return Some(id.clone()),
        [] => report
            .failure(format!("no entry has the kind {name}"))
            .suggest(name, mapped.map(|id| &id.kind)),
        [first, ..] => report
            .failure(format!("several groups have the kind {name}"))
            .help(format!("add the group, as in {first}")),
    };
    None
}

fn broken(
    request: &FreezeRequest,
    known: &Mappings,
    report: &mut Report,
) -> Option<BTreeSet<KindId>> {
    let files = report.quietly(|report| {
        let mut inputs = before_freezing(load::inputs(request.mappings, report));
        for (provider, known) in inputs.providers.iter_mut().zip(&known.providers) {
            provider.file = known.file.clone();
        }
        let api = lower::api(inputs, report);
        let templates = Templates::new(&[], report);
        if report.has_errors() {
            return Vec::new();
        }
        let files = emit::definitions(&api, &templates);
        files
            .map_err(|fault| report.failure(fault))
            .unwrap_or_default()
    })?;
    let new = files
        .iter()
        .map(|file| (&*file.path, &*file.text))
        .collect();
    let mut comparison = diff::compare(request.old, &new, report);
    comparison.accept(request.acceptances);
    if report.has_errors() {
        return None;
    }

    let kinds = comparison.kinds_to_freeze();
    let others = comparison
        .blocking()
        .filter(|change| change.class == diff::Class::Breaking);
    let left = others
        .filter(|change| !change.freezing_helps || change.edit == diff::Edit::BecameSecret)
        .count();
    if left > 0 {
        let message = format!(
            "{} will stay, which no new version can mend",
            crate::text::count(left, "break")
        );
        report
            .add(Severity::Warning, None, message)
            .help("`codegen diff` lists them");
    }
    Some(kinds)
}

/// Leaves out what is only valid once the freeze is whole: `movedFrom`, which may be written
/// first, and the files of a freeze that was interrupted before it edited the mappings.
fn before_freezing(mut inputs: Mappings) -> Mappings {
    let entries = entries::all(&inputs);
    let mut versions = BTreeMap::new();
    for entry in &entries {
        for id in &entry.kinds {
            versions.insert((&id.group, &id.kind), &entry.version);
        }
    }
    for provider in &mut inputs.providers {
        provider
            .frozen
            .retain(|own| versions.get(&(&own.group, &own.kind)) != Some(&&own.name));
        let resources = provider
            .mappings
            .iter_mut()
            .flat_map(|own| &mut own.spec.resources);
        for (_, rule) in resources.flat_map(|resource| &mut resource.fields.0) {
            rule.moved_from = None;
        }
    }
    inputs
}
