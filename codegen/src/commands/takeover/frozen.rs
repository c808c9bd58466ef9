//! The earlier versions of a kind, as `freeze` would have saved them.
//!
//! Each is lowered like a stored version, from an entry and a schema of its own.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use super::checkout::PublishedCrd;
use super::draft::{Draft, Entry, Files, mapping_text, schema_of};
use crate::diagnostics::{Quoting, Report, Source};
use crate::glue::descriptor::Scope;
use crate::load::decode::Keyed;
use crate::load::frozen::{ENDING, FOLDER, FORMAT, FrozenFile};
use crate::model::Kind;
use crate::{load, lower};

pub fn file_start(crd: &PublishedCrd) -> String {
    format!("{FOLDER}/{}_{}.", crd.id.group, crd.plural)
}

/// `folder` holds the draft. Faults are left for the trial of the whole folder to find.
pub fn files(draft: &Draft, folder: &Path) -> Files {
    let mut files = Files::new();
    let ranks = draft
        .earlier
        .iter()
        .map(|(_, entries)| entries.len())
        .max()
        .unwrap_or(0);
    for (scope, rank) in draft
        .settings
        .roots
        .keys()
        .flat_map(|scope| (0..ranks).map(move |rank| (*scope, rank)))
    {
        let own = draft
            .earlier
            .iter()
            .filter(|(kind, _)| kind.crd.scope == scope);
        let own: Vec<_> = own
            .filter_map(|(kind, entries)| {
                Some((*kind, kind.earlier.as_ref()?.get(rank)?, entries.get(rank)?))
            })
            .collect();
        if own.is_empty() {
            continue;
        }
        let mut report = Report::default();
        let Some(mut provider) = load::inputs(folder, &mut report).providers.pop() else {
            continue;
        };
        for (kind, version, _) in &own {
            if let Some(schema) = &mut provider.schema
                && let Some(resource) = schema.resources.get_mut(kind.terraform_type())
            {
                *resource = schema_of(version, resource);
            }
        }
        // The entries are those of one scope, each with all its own keys.
        provider.file.scopes = None;
        provider.file.scope = Some(scope);
        provider.file.fields = Keyed(Vec::new());
        let entries = with_targets(draft, scope, own.iter().map(|(_, _, entry)| *entry));
        let texts = mapping_text::mappings(&entries, &draft.settings, false).into_iter();
        let parsed = texts.flat_map(|(name, it)| {
            load::parse_documents(&Source::new(name, it.text, Quoting::Allowed), &mut report)
                .mappings
        });
        provider.mappings = parsed.collect();
        let kinds = lower::managed::kinds(std::slice::from_ref(&provider), &[], &mut report);
        let kinds: HashMap<_, _> = kinds.iter().map(|it| (it.names.crd_name(), it)).collect();
        let saved = own.par_iter().filter_map(|(kind, version, _)| {
            let (name, next) = (
                &version.published.name,
                &kind.crd.versions.get(rank + 1)?.name,
            );
            let text = saved(kinds.get(&kind.crd.name)?, name, next)?;
            Some((format!("{}{name}{ENDING}", file_start(kind.crd)), text))
        });
        files.par_extend(saved);
    }
    files
}

/// The earlier entries, and the stored ones of all other kinds as bare targets for their references.
fn with_targets<'e>(
    draft: &Draft,
    scope: Scope,
    earlier: impl Iterator<Item = &'e Entry>,
) -> Vec<Entry> {
    let mut entries: HashMap<_, _> = earlier
        .map(|it| (it.kinds[0].clone(), it.clone()))
        .collect();
    let wanted = entries.values().flat_map(|it| it.body.references.values());
    let wanted: std::collections::HashSet<_> = wanted
        .map(|it| (it.target.group.clone(), it.target.kind.clone()))
        .collect();
    for stored in draft
        .entries
        .iter()
        .filter(|it| it.scope.is_none_or(|own| own == scope))
    {
        let own = if scope == Scope::Cluster {
            stored.kinds.last()
        } else {
            stored.kinds.first()
        };
        if let Some(id) = own.filter(|it| wanted.contains(&(it.group.clone(), it.kind.clone()))) {
            let mut target = stored.clone();
            target.group.clone_from(&id.group);
            let version = target
                .cluster_version
                .take()
                .filter(|_| scope == Scope::Cluster);
            target.version = version.unwrap_or(target.version);
            target.body.references.clear();
            entries.entry(id.clone()).or_insert(target);
        }
    }
    entries.into_values().collect()
}

fn saved(kind: &Kind, name: &str, next: &str) -> Option<String> {
    let mut crd = kind.crd.clone();
    crd.spec.versions.first_mut()?.name = name.into();
    let file = FrozenFile {
        format: FORMAT,
        next: next.into(),
        descriptor: kind.terraform()?.descriptor.clone(),
        crd: serde_json::json!(crd),
    };
    Some(serde_json::to_string_pretty(&file).ok()? + "\n")
}
