//! Comparing two trees as APIs: their CRDs and descriptors, never their text.
//!
//! [`input`] finds the files, and [`published`] reads them. The comparing modules give each
//! difference as an [`Edit`], which is plain data. [`wording`] gives each its sentence.

mod accept;
mod aliases;
mod attribute;
mod attributes;
mod change;
mod connection;
mod edit;
mod fact;
mod field;
mod format1;
mod format2;
mod git;
mod hints;
pub mod input;
mod keywords;
mod kind;
mod members;
pub mod published;
mod references;
mod relations;
mod renames;
mod report;
mod rules;
mod runtime;
mod schema;
mod shape;
mod succession;
mod suggest;
mod unchecked;
mod unshown;
mod variant;
mod version;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::diagnostics::Report;
use crate::load::accepted::{ACCEPTANCE_FILE, ACCEPTANCE_KIND};
pub use change::{Change, Class, KindId};
pub use edit::{Cause, Edit};
use published::{KindFiles, Kinds, by_id};
pub use report::ReportFormat;

/// The text of an output's files, or of a plain folder's, by path.
pub type Tree<'a> = BTreeMap<&'a str, &'a str>;

pub struct Comparison {
    /// Sorted by class, kind and path. Changes to documentation alone are not among them.
    pub changes: Vec<Change>,
    pub documentation: usize,
    pub runtime: Option<runtime::RuntimeChange>,
}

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

impl Comparison {
    /// The kinds with a break that keeping their old version would mend.
    pub fn kinds_to_freeze(&self) -> BTreeSet<KindId> {
        let breaks = self.blocking().filter(|change| change.freezing_helps);
        breaks.filter_map(|change| change.kind.clone()).collect()
    }

    /// The changes that fail the run.
    pub fn blocking(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|change| change.class.needs_acceptance() && change.accepted.is_none())
    }
}
