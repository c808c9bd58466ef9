//! `codegen freeze`: keeping kinds' old APIs as input, and moving their entries to a new version.
//!
//! Everything is worked out and checked in memory. [`Freeze::write`] alone touches the disk.

mod configuration;
mod edit;
mod entries;
mod select;
mod settings;
mod snapshot;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::diff::{KindId, Tree, published};
use crate::diagnostics::{Quoting, Report, Source};
use crate::load::accepted::Acceptance;
use crate::load::{self, Mappings, frozen};
use crate::lower;
use entries::MappedEntry;

pub struct FreezeRequest<'a> {
    pub mappings: &'a Path,
    /// The tree that holds the APIs to keep.
    pub old: &'a Tree<'a>,
    pub next: &'a str,
    /// Empty means those that break.
    pub kinds: &'a [String],
    /// Breaks that need no new version.
    pub acceptances: &'a [Acceptance],
}

#[derive(Default)]
pub struct Freeze {
    /// Each frozen kind, with the versions that are kept of it.
    pub kinds: BTreeMap<KindId, Vec<String>>,
    /// The lines that each `provider.yaml` gains, such as `controller.removed.token: string`.
    pub settings: BTreeMap<PathBuf, Vec<String>>,
    /// The files to write, by path.
    frozen_files: BTreeMap<PathBuf, String>,
    edited_mappings: BTreeMap<PathBuf, String>,
    edited_settings: BTreeMap<PathBuf, String>,
}

/// `None` means that the report has an error.
pub fn plan(request: &FreezeRequest, report: &mut Report) -> Option<Freeze> {
    let mut inputs = report.quietly(|report| load::inputs(request.mappings, report))?;
    let mut freeze = Freeze::default();
    freeze.keep_configurations(request, &mut inputs, report);
    let entries = entries::all(&inputs);
    let old_files = published::files(request.old, report);
    let read = report.par_map(old_files.values().collect::<Vec<_>>(), |files, report| {
        published::kinds(files, report)
    });
    let old_kinds = published::by_id(read.into_iter().flatten().collect(), report);
    let wanted = select::kinds(request, &inputs, &entries, &old_kinds, report)?;

    // An entry's IAM kinds, and its other localities, share its version.
    let moving: Vec<&MappedEntry> = entries
        .iter()
        .filter(|entry| entry.kinds.iter().any(|kind| wanted.contains(kind)))
        .collect();
    for entry in &moving {
        for old in entry.kinds.iter().filter_map(|kind| old_kinds.get(kind)) {
            snapshot::add(old, entry, request.next, &inputs, &mut freeze, report);
        }
    }
    let moved: BTreeSet<&KindId> = moving.iter().flat_map(|entry| &entry.kinds).collect();
    freeze.edited_mappings = edit::mappings(&inputs, &moving, &moved, request.next, report);
    if report.has_errors() {
        return None;
    }
    report.quietly(|report| {
        let changed = freeze.applied_to(inputs, report);
        check_versions(
            &entries,
            &entries::all(&changed),
            &moved,
            request.next,
            report,
        );
        lower::api(changed, report);
    })?;
    Some(freeze)
}

impl Freeze {
    /// Also gives `inputs` the new lines, without which a key that names a dropped argument is an error.
    fn keep_configurations(
        &mut self,
        request: &FreezeRequest,
        inputs: &mut Mappings,
        report: &mut Report,
    ) {
        let old = published::configurations(request.old, &mut report.branch());
        for provider in &mut inputs.providers {
            let missing =
                |provider: &_| configuration::missing_lines(provider, &old, request.acceptances);
            let Some(lines) = missing(provider) else {
                continue;
            };
            let (span, mut trial) = (provider.file.span.clone(), Report::default());
            let path = &span.source.path;
            let text = settings::with_lines(&span.source, &lines, &mut trial);
            let edited = Source::new(path, text.clone(), Quoting::Never);
            if let Some(file) = load::provider::parse(&edited, &mut trial) {
                provider.file = file;
            }
            let mut described = Vec::new();
            for (key, lines) in &lines {
                let line = |(path, value)| {
                    format!(
                        "controller.{}.{path}: {}",
                        key.as_str(),
                        settings::value_text(value)
                    )
                };
                described.extend(lines.iter().map(line));
            }
            // An anchor or a merge key can send an edit astray.
            if missing(provider).is_some() {
                report
                    .error(
                        &span,
                        "cannot add the lines that keep the configuration kinds as they were",
                    )
                    .help(format!(
                        "add them yourself, and freeze again: {}",
                        described.join("; ")
                    ));
            }
            self.settings.insert(path.clone(), described);
            self.edited_settings.insert(path.clone(), text);
        }
    }

    /// The inputs as they will be read once the files are written.
    fn applied_to(&self, mut inputs: Mappings, report: &mut Report) -> Mappings {
        for provider in &mut inputs.providers {
            let folder = entries::folder(provider).to_owned();
            let is_own = |(path, _): &(&PathBuf, &String)| path.starts_with(&folder);
            let source =
                |(path, text): (&PathBuf, &String)| Source::new(path, text.clone(), Quoting::Never);
            provider
                .mappings
                .retain(|own| !self.edited_mappings.contains_key(&own.span.source.path));
            provider
                .frozen
                .retain(|own| !self.frozen_files.contains_key(&own.span.source.path));
            for source in self.edited_mappings.iter().filter(is_own).map(source) {
                provider
                    .mappings
                    .extend(load::parse_documents(&source, report).mappings);
            }
            for source in self.frozen_files.iter().filter(is_own).map(source) {
                provider.frozen.extend(frozen::parse(&source, report));
            }
        }
        inputs
    }
}

/// Anchors and merge keys can make one edit reach another entry, or miss its own.
fn check_versions(
    before: &[MappedEntry],
    after: &[MappedEntry],
    moved: &BTreeSet<&KindId>,
    next: &str,
    report: &mut Report,
) {
    let versions: BTreeMap<_, _> = after
        .iter()
        .map(|own| (own.identity(), &*own.version))
        .collect();
    for entry in before {
        let is_moved = moved.contains(&entry.kinds[0]);
        let expected = if is_moved { next } else { &entry.version };
        if versions.get(&entry.identity()) != Some(&expected) {
            let message = format!("cannot edit the mappings so that this entry is at {expected}");
            report
                .error(&entry.span, message)
                .help("give the entry a `version` of its own, without an anchor, and freeze again");
        }
    }
}
