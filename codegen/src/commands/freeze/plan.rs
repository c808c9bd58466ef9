//! The steps of a freeze.
//!
//! A whole provider's APIs take much memory, so each step lets go of those that it has read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::entries::{self, MappedEntry};
use super::request::FreezeRequest;
use super::write::Freeze;
use super::{configuration, edit, select, settings, snapshot};
use crate::commands::diff::{KindId, published};
use crate::diagnostics::{Quoting, Report, Source};
use crate::load::{self, Mappings, frozen};
use crate::lower;

/// `None` means that the report has an error.
pub fn plan(request: &FreezeRequest, report: &mut Report) -> Option<Freeze> {
    let mut inputs = report.quietly(|report| load::inputs(request.mappings, report))?;
    let mut freeze = Freeze::default();
    keep_configurations(request, &mut inputs, &mut freeze, report);
    let entries = entries::all(&inputs);
    let wanted = select::kinds(request, &inputs, &entries, report)?;

    // An entry's IAM kinds, its other localities and its other scope move with it.
    let places: BTreeSet<_> = entries
        .iter()
        .filter(|entry| entry.kinds.iter().any(|kind| wanted.contains(kind)))
        .map(MappedEntry::place)
        .collect();
    let moving: Vec<&MappedEntry> = entries
        .iter()
        .filter(|entry| places.contains(&entry.place()))
        .collect();
    let moved: BTreeSet<&KindId> = moving.iter().flat_map(|entry| &entry.kinds).collect();
    if let Some(next) = request.next {
        for snapshot in snapshot::of_entries(request.old, &moving, next, &inputs, report) {
            freeze.kinds.insert(snapshot.kind, snapshot.versions);
            let files = snapshot.files.into_iter().map(|it| (it.path.clone(), it));
            freeze.frozen_files.extend(files);
        }
        freeze.edited_mappings = edit::mappings(&inputs, &moving, &moved, next, report);
    } else if let Some(first) = moved.first() {
        report
            .failure(format!("{first} needs a version to move to"))
            .help("name one with --next, such as `--next v1beta2`");
    }
    if !request.kinds.is_empty() && !report.has_errors() {
        for id in wanted.iter().filter(|id| !freeze.kinds.contains_key(id)) {
            report.failure(format!("the old side has no managed kind {id} to freeze"));
        }
    }
    if report.has_errors() {
        return None;
    }
    report.quietly(|report| {
        let changed = as_written(inputs, &freeze, report);
        let after = entries::all(&changed);
        check_versions(&entries, &after, &moved, request.next, report);
        lower::api(changed, report);
    })?;
    Some(freeze)
}

/// Also gives `inputs` the new lines, without which a key that names a dropped argument is an error.
fn keep_configurations(
    request: &FreezeRequest,
    inputs: &mut Mappings,
    freeze: &mut Freeze,
    report: &mut Report,
) {
    // The comparison reports one that cannot be read.
    let old = published::configurations(request.old, &mut Report::default());
    let missing = |provider: &_| configuration::missing_lines(provider, &old, request.acceptances);
    for provider in &mut inputs.providers {
        let Some(lines) = missing(provider) else {
            continue;
        };
        let (span, mut trial) = (provider.file.span.clone(), Report::default());
        let (path, described) = (&span.source.path, settings::described(&lines));
        let text = settings::with_lines(&span.source, &lines, &mut trial);
        let edited = Source::new(path, text.clone(), Quoting::Never);
        if let Some(file) = load::provider::parse(&edited, &mut trial) {
            provider.file = file;
        }
        // An anchor or a merge key can send an edit astray.
        if missing(provider).is_some() {
            let lines = described.join("; ");
            report
                .error(&span, "cannot add the lines that keep the configuration")
                .help(format!("add them yourself, and freeze again: {lines}"));
        }
        freeze.settings.insert(path.clone(), described);
        freeze.edited_settings.insert(path.clone(), text);
    }
}

/// The inputs as they will be read once the files are written.
fn as_written(mut inputs: Mappings, freeze: &Freeze, report: &mut Report) -> Mappings {
    let (mappings, frozen) = (&freeze.edited_mappings, &freeze.frozen_files);
    for provider in &mut inputs.providers {
        let folder = entries::folder(provider).to_owned();
        let is_own = |path: &Path| path.starts_with(&folder);
        (provider.mappings).retain(|own| !mappings.contains_key(&own.span.source.path));
        (provider.frozen).retain(|own| !frozen.contains_key(&own.span.source.path));
        for (path, text) in mappings.iter().filter(|(path, _)| is_own(path)) {
            let source = Source::new(path, text.clone(), Quoting::Never);
            let documents = load::parse_documents(&source, report);
            provider.mappings.extend(documents.mappings);
        }
        let files: Vec<_> = frozen.values().filter(|it| is_own(&it.path)).collect();
        let read = report.par_map(files, frozen::parse);
        provider.frozen.extend(read.into_iter().flatten());
    }
    inputs
}

/// Anchors and merge keys can make one edit reach another entry, or miss its own.
fn check_versions(
    before: &[MappedEntry],
    after: &[MappedEntry],
    moved: &BTreeSet<&KindId>,
    next: Option<&str>,
    report: &mut Report,
) {
    let versions: BTreeMap<_, _> = after
        .iter()
        .map(|own| (own.identity(), &*own.version))
        .collect();
    for entry in before {
        let is_moved = moved.contains(&entry.kinds[0]);
        let expected = next.filter(|_| is_moved).unwrap_or(&entry.version);
        if versions.get(&entry.identity()) != Some(&expected) {
            let message = format!("cannot edit the mappings so that this entry is at {expected}");
            report
                .error(&entry.span, message)
                .help("give the entry a `version` of its own, without an anchor, and freeze again");
        }
    }
}
