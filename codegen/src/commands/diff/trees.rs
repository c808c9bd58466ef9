//! Comparing two whole trees, kind by kind.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::change::{Change, KindId};
use super::class::Class;
use super::comparison::Comparison;
use super::edit::Edit;
use super::published::{self, KindFiles, Kinds, by_id};
use super::side::Tree;
use super::{configurations, kind, references, runtime, suggest, unchecked};
use crate::diagnostics::Report;

pub fn compare(old: &Tree, new: &Tree, report: &mut Report) -> Comparison {
    let (old_files, new_files) = (published::files(old, report), published::files(new, report));
    let (old_kinds, new_kinds) = differing_kinds(&old_files, &new_files, report);

    let added = kind::added_by_terraform_type(&old_kinds, &new_kinds);
    let ids: BTreeSet<&KindId> = old_kinds.keys().chain(new_kinds.keys()).collect();
    let (documentation, mut changes): (Vec<_>, Vec<_>) = ids
        .into_par_iter()
        .flat_map_iter(|id| kind::compare(id, old_kinds.get(id), new_kinds.get(id), &added))
        .partition(|change| change.class == Class::Documentation);

    references::excuse_served_versions(&mut changes, &new_kinds);
    suggest::references(&mut changes, &new_files);
    changes.extend(unchecked::kinds(old, &old_kinds, &new_kinds));
    changes.extend(configurations::compare(old, new, &new_files));
    changes.extend(renamed_crate(old, new));
    changes.sort_by_cached_key(|change| (change.class, change.place(), change.edit.to_string()));
    Comparison {
        changes,
        documentation: documentation.len(),
        runtime: runtime::compare(old, new),
    }
}

/// Generated files that are the same on both sides are not read. A plain folder may hold a kind twice.
fn differing_kinds<'a>(
    old: &'a BTreeMap<&str, KindFiles>,
    new: &'a BTreeMap<&str, KindFiles>,
    report: &mut Report,
) -> (Kinds<'a>, Kinds<'a>) {
    let paths: BTreeSet<&str> = old.keys().chain(new.keys()).copied().collect();
    let differing: Vec<_> = paths
        .into_iter()
        .map(|path| (old.get(path), new.get(path)))
        .filter(|(old, new)| old != new || old.is_some_and(|own| own.service.is_none()))
        .collect();
    let read = report.par_map(differing, |(old, new), report| {
        let mut read = |files: Option<&'a KindFiles>| match files {
            Some(files) => published::kinds(files, report),
            None => Some(Vec::new()),
        };
        // A kind that cannot be read on one side is not new or gone on the other.
        read(old).zip(read(new))
    });
    let (old, new): (Vec<_>, Vec<_>) = read.into_iter().flatten().unzip();
    (by_id(old, report), by_id(new, report))
}

fn renamed_crate(old: &Tree, new: &Tree) -> Option<Change> {
    let (from, to) = (published::crate_name(old)?, published::crate_name(new)?);
    if from == to {
        return None;
    }
    let (from, to) = (from.into(), to.into());
    Some(Change::of_kind(
        Class::Rust,
        Edit::CrateRenamed { from, to },
    ))
}
