//! The files that keep an old kind's versions.

use serde_json::json;

use super::Freeze;
use super::entries::MappedEntry;
use crate::commands::diff::published::PublishedKind;
use crate::diagnostics::Report;
use crate::glue::Descriptor;
use crate::load::Mappings;
use crate::load::frozen::{self, FrozenFile};
use crate::model::crd::CrdVersion;

/// Adds a file for each version that the old kind served from its mapping.
pub fn add(
    old: &PublishedKind,
    entry: &MappedEntry,
    next: &str,
    inputs: &Mappings,
    freeze: &mut Freeze,
    report: &mut Report,
) {
    let (id, Some(descriptor)) = (old.id(), old.descriptor()) else {
        return;
    };
    if old.version(next).is_some() {
        report
            .error(&entry.span, format!("{id} already has a version {next}"))
            .help("name another with --next, or freeze the other kinds by name");
        return;
    }
    let mut versions: Vec<&CrdVersion> = old.crd.spec.versions.iter().collect();
    versions.retain(|version| version.served && !descriptor.is_frozen(&version.name));
    versions.sort_by_key(|version| version.storage);

    let names: Vec<&str> = versions
        .iter()
        .map(|own| own.name.as_str())
        .chain([next])
        .collect();
    for (version, next) in versions.iter().zip(&names[1..]) {
        let mut known = inputs
            .providers
            .iter()
            .flat_map(|provider| &provider.frozen);
        let earlier = known
            .find(|own| (&own.group, &own.kind, &own.name) == (&id.group, &id.kind, &version.name));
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
            Ok(text) => drop(freeze.frozen_files.insert(path, text)),
            Err(error) => drop(report.failure(format!("cannot write {id} as JSON: {error}"))),
        }
    }
    let kept = versions.iter().map(|version| version.name.clone());
    freeze.kinds.insert(id, kept.collect());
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
