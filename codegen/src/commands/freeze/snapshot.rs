//! The files that keep an old kind's versions.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::json;

use super::entries::MappedEntry;
use crate::commands::diff::published::{self, PublishedKind};
use crate::commands::diff::{KindId, Tree};
use crate::diagnostics::{Quoting, Report, Source};
use crate::glue::Descriptor;
use crate::load::Mappings;
use crate::load::frozen::{self, FrozenFile, FrozenInput};
use crate::model::crd::CrdVersion;

/// What is kept of one kind: each version that it served from its mapping.
pub struct Snapshot {
    pub kind: KindId,
    pub versions: Vec<String>,
    pub files: Vec<Arc<Source>>,
}

/// The versions that are frozen already, by group, kind and name.
type Known<'a> = HashMap<[&'a str; 3], &'a FrozenInput>;

/// One for each kind of these entries that the old side manages.
pub fn of_entries(
    old: &Tree,
    moving: &[&MappedEntry],
    next: &str,
    inputs: &Mappings,
    report: &mut Report,
) -> Vec<Snapshot> {
    let entries: HashMap<&KindId, &MappedEntry> = (moving.iter())
        .flat_map(|entry| entry.kinds.iter().map(move |kind| (kind, *entry)))
        .collect();
    let known: Known = (inputs.providers.iter().flat_map(|own| &own.frozen))
        .map(|own| ([&*own.group, &*own.kind, &*own.name], own))
        .collect();
    let files: Vec<_> = published::files(old, report).into_values().collect();
    let snapshots = report.par_map(files, |files, report| {
        let old = published::kinds(&files, report)?.pop()?;
        of_kind(&old, entries.get(&old.id())?, next, &known, report)
    });
    snapshots.into_iter().flatten().collect()
}

fn of_kind(
    old: &PublishedKind,
    entry: &MappedEntry,
    next: &str,
    known: &Known,
    report: &mut Report,
) -> Option<Snapshot> {
    let (id, descriptor) = (old.id(), old.descriptor()?);
    if old.version(next).is_some() {
        report
            .error(&entry.span, format!("{id} already has a version {next}"))
            .help("name another with --next, or freeze the other kinds by name");
        return None;
    }
    let mut versions: Vec<&CrdVersion> = old.crd.spec.versions.iter().collect();
    versions.retain(|version| version.served && !descriptor.is_frozen(&version.name));
    versions.sort_by_key(|version| version.storage);

    let names: Vec<&str> = versions
        .iter()
        .map(|own| own.name.as_str())
        .chain([next])
        .collect();
    let mut files = Vec::new();
    for (version, next) in versions.iter().zip(&names[1..]) {
        let earlier = known.get(&[&*id.group, &*id.kind, &*version.name]);
        let name = format!(
            "{}.{}{}",
            old.names.file_stem(),
            version.name,
            frozen::ENDING
        );
        let path = match earlier {
            Some(earlier) if earlier.next != *next && entry.version != version.name => {
                let message = format!(
                    "{} of {id} is frozen already, and leads to {}",
                    version.name, earlier.next
                );
                report
                    .error(&earlier.span, message)
                    .help("name a later tree as the old side");
                continue;
            }
            Some(earlier) => earlier.span.source.path.clone(),
            None => entry.provider_folder.join(frozen::FOLDER).join(name),
        };
        match text(old, version, descriptor, next) {
            Ok(text) => files.push(Source::new(path, text, Quoting::Never)),
            Err(error) => drop(report.failure(format!("cannot write {id} as JSON: {error}"))),
        }
    }
    Some(Snapshot {
        kind: id,
        versions: versions.iter().map(|own| own.name.clone()).collect(),
        files,
    })
}

fn text(
    old: &PublishedKind,
    version: &CrdVersion,
    descriptor: &Descriptor,
    next: &str,
) -> serde_json::Result<String> {
    let mut crd = old.crd.clone();
    crd.spec.settings.remove("conversion");
    crd.spec.versions = vec![CrdVersion {
        storage: true,
        ..version.clone()
    }];
    let file = FrozenFile {
        format: frozen::FORMAT,
        next: next.into(),
        descriptor: Descriptor {
            frozen: Vec::new(),
            ..descriptor.clone()
        },
        crd: json!(crd),
    };
    Ok(serde_json::to_string_pretty(&file)? + "\n")
}
