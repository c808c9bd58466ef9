//! Making a draft generate. It is tried in a scratch folder, and each line that is refused is given
//! up and reported. So what `takeover` writes and what `generate` demands cannot drift apart.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::draft::mapping_text::{self, Mapping};
use super::draft::provider_text::{self, DESCRIPTIONS_FILE, FACTS_FILE};
use super::draft::{Draft, Files, Piece};
use super::finding::{Finding, Topic};
use super::frozen;
use super::snapshot::Snapshot;
use crate::diagnostics::{Diagnostic, Remedy, Report, Severity};
use crate::load::provider::PROVIDER_FILE;
use crate::{load, lower};

const COPIES: &str = "crds";
/// A piece is weakened at most twice. After this many rounds, an entry with a fault is refused whole.
const PATIENT_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 10;

/// The folder's files, but for the schema.
pub fn files(draft: &mut Draft, snapshot: &Snapshot, report: &mut Report) -> Option<Files> {
    let mut failed = |error: std::io::Error| {
        _ = report.failure(format!("cannot use a temporary folder: {error}"))
    };
    let scratch = tempfile::tempdir().map_err(&mut failed).ok()?;
    let mut folder = Folder {
        root: scratch.path(),
        files: Files::new(),
    };
    let schema_file = folder.root.join(&snapshot.file_name);
    let packed = crate::commands::snapshot::encode(&snapshot.text, &schema_file);
    packed
        .and_then(|bytes| std::fs::write(&schema_file, bytes))
        .map_err(&mut failed)
        .ok()?;

    let mut fixed = Files::from([(DESCRIPTIONS_FILE.into(), draft.descriptions.to_text())]);
    fixed.extend(snapshot.facts.clone().map(|text| (FACTS_FILE.into(), text)));
    let mut frozen: Option<Files> = None;
    let mut faults = Vec::new();
    for round in 0..MAX_ROUNDS {
        let mappings = mapping_text::mappings(
            &draft.entries,
            &draft.settings,
            draft.settings.roots.len() > 1,
        );
        let mut files = drafted(draft, &mappings);
        files.extend(fixed.clone());
        files.extend(frozen.clone().unwrap_or_default());
        folder.hold(files).map_err(&mut failed).ok()?;
        if frozen.is_none() && !draft.earlier.is_empty() {
            let versions = frozen.insert(frozen::files(draft, folder.root));
            let files = folder.files.clone().into_iter().chain(versions.clone());
            folder.hold(files.collect()).map_err(&mut failed).ok()?;
        }
        let mut trial = Report::default();
        let api = lower::api(load::inputs(folder.root, &mut trial), &mut trial);
        rayon::spawn(move || drop(api));
        faults = trial.finish();
        faults.retain(|it| it.severity == Severity::Error);
        if faults.is_empty() {
            if let (fields @ 1.., Some(first)) = (draft.plain_secrets, draft.entries.first()) {
                let finding = Finding::of_provider(Topic::SecretsInClear { fields }, &first.place);
                draft.findings.push(finding);
            }
            return Some(folder.files);
        }
        let mut mender = Mender {
            draft,
            mappings: &mappings,
            root: folder.root,
            frozen: frozen.as_mut(),
        };
        if !mender.mend(&faults, round >= PATIENT_ROUNDS) {
            break;
        }
    }
    for fault in faults {
        report.failure(format!(
            "no mapping that generates can be written: {}",
            fault.message
        ));
    }
    None
}

fn drafted(draft: &Draft, mappings: &BTreeMap<String, Mapping>) -> Files {
    let unreconciled = draft
        .copies
        .iter()
        .filter(|(_, is_unreconciled)| *is_unreconciled);
    let unreconciled: BTreeSet<_> = unreconciled.map(|(crd, _)| crd.name.clone()).collect();
    let mut files = Files::from([(
        PROVIDER_FILE.into(),
        provider_text::provider(&draft.settings, &Vec::from_iter(unreconciled)),
    )]);
    files.extend(
        mappings
            .iter()
            .map(|(name, it)| (name.clone(), it.text.clone())),
    );
    files.extend(
        draft
            .copies
            .iter()
            .map(|(crd, _)| (format!("{COPIES}/{}.yaml", crd.name), crd.text().into())),
    );
    files
}

struct Folder<'a> {
    root: &'a Path,
    files: Files,
}

impl Folder<'_> {
    /// Makes the folder hold these files in place of the ones before.
    fn hold(&mut self, files: Files) -> std::io::Result<()> {
        for gone in self.files.keys().filter(|it| !files.contains_key(*it)) {
            std::fs::remove_file(self.root.join(gone))?;
        }
        for (path, text) in files
            .iter()
            .filter(|(path, text)| self.files.get(*path) != Some(text))
        {
            crate::sync::write_file(&self.root.join(path), text.as_bytes())?;
        }
        self.files = files;
        Ok(())
    }
}

struct Mender<'a, 'c> {
    draft: &'a mut Draft<'c>,
    mappings: &'a BTreeMap<String, Mapping>,
    root: &'a Path,
    frozen: Option<&'a mut Files>,
}

impl Mender<'_, '_> {
    /// Whether anything was changed.
    fn mend(&mut self, faults: &[Diagnostic], is_impatient: bool) -> bool {
        let mut has_changed = false;
        let mut refused = BTreeSet::new();
        for fault in faults {
            let Some(span) = &fault.span else { continue };
            let file = span
                .source
                .path
                .strip_prefix(self.root)
                .unwrap_or(&span.source.path)
                .to_string_lossy();
            let owner = self
                .mappings
                .get(&*file)
                .and_then(|it| it.owners.get(span.line() - 1)?.clone());
            has_changed |= match owner {
                Some((index, _)) if !fault.fixes.is_empty() && !is_impatient => {
                    self.fix(index, fault);
                    true
                }
                Some((index, piece)) => {
                    refused.insert((index, if is_impatient { Piece::Whole } else { piece }))
                }
                None => self.give_up_file(&file),
            };
        }
        // A fault of the whole entry may only follow from one of its pieces.
        let has_pieces = |index: &usize| {
            refused
                .range((*index, Piece::Naming)..(*index, Piece::Whole))
                .next()
                .is_some()
        };
        for (index, piece) in refused
            .iter()
            .filter(|(index, piece)| *piece != Piece::Whole || !has_pieces(index))
        {
            let kinds = self.draft.entries[*index].kinds.clone();
            if *piece == Piece::Whole
                && self.give_up_versions(|kind| kinds.contains(&kind.crd.id))
                && !is_impatient
            {
                continue;
            }
            self.draft.weaken(*index, piece);
        }
        has_changed
    }

    /// Takes the overrides that a fault asks for. A field that only looks secret stays as published.
    fn fix(&mut self, index: usize, fault: &Diagnostic) {
        let fields = &mut self.draft.entries[index].body.fields;
        for fix in &fault.fixes {
            let (key, value) = match &fix.remedy {
                Remedy::Sensitive => ("sensitive", false.to_string()),
                Remedy::Opaque => ("opaque", true.to_string()),
                Remedy::Rename(name) => ("rename", crate::text::yaml::scalar(name)),
            };
            let is_new = fields
                .entry(fix.path.clone())
                .or_default()
                .insert(key, value)
                .is_none();
            self.draft.plain_secrets += usize::from(is_new && fix.remedy == Remedy::Sensitive);
        }
    }

    fn give_up_file(&mut self, file: &str) -> bool {
        let copies = &mut self.draft.copies;
        let before = copies.len();
        copies.retain(|(crd, is_unreconciled)| {
            !is_unreconciled || file != format!("{COPIES}/{}.yaml", crd.name)
        });
        copies.len() < before
            || self.give_up_versions(|kind| file.starts_with(&frozen::file_start(kind.crd)))
    }

    fn give_up_versions(&mut self, is_it: impl Fn(&super::api::ManagedKind) -> bool) -> bool {
        let lost: Vec<_> = self
            .draft
            .earlier
            .extract_if(.., |(kind, _)| is_it(kind))
            .collect();
        for (kind, _) in &lost {
            self.draft
                .findings
                .push(kind.finding(Topic::VersionLost, &kind.crd.place));
            let start = frozen::file_start(kind.crd);
            if let Some(files) = &mut self.frozen {
                files.retain(|path, _| !path.starts_with(&start));
            }
        }
        !lost.is_empty()
    }
}
