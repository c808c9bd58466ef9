//! Comparing two generated trees as APIs. It reads their CRDs and descriptors, never their text.

mod accept;
mod behaviour;
mod change;
mod fold;
mod hints;
mod keywords;
mod kind;
mod report;
mod schema;
pub mod sides;

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostics::{Quoting, Report, Source};
use crate::glue::Descriptor;
pub use crate::load::accepted::{ACCEPTANCE_FILE, ACCEPTANCE_KIND, acceptances};
use crate::lower::imported;
use crate::model::KindNames;
use crate::model::crd::Crd;
use crate::tree::{CRDS, DESCRIPTORS, SERVICES};
pub use change::{Cause, Change, Class};
pub use report::Format;

/// The files of an output, by path.
pub type Tree<'a> = BTreeMap<&'a str, &'a str>;

const FACADE_MANIFEST: &str = "Cargo.toml";

pub fn is_api_file(path: &str) -> bool {
    path == FACADE_MANIFEST
        || place_in(path, CRDS)
            .or(place_in(path, DESCRIPTORS))
            .is_some()
}

/// The service and the file stem of a path in one of a service's folders.
fn place_in<'p>(path: &'p str, folder: &str) -> Option<(&'p str, &'p str)> {
    let (service, rest) = path
        .strip_prefix(SERVICES)?
        .strip_prefix('/')?
        .split_once('/')?;
    let (stem, extension) = rest
        .strip_prefix(folder)?
        .strip_prefix('/')?
        .rsplit_once('.')?;
    matches!(extension, "yaml" | "json").then_some((service, stem))
}

pub struct Comparison {
    /// Sorted by class, kind and path. Changes to documentation alone are not among them.
    pub changes: Vec<Change>,
    pub documentation: usize,
}

/// The files of one kind.
#[derive(Clone, Copy, PartialEq)]
struct Files<'a> {
    path: &'a str,
    service: &'a str,
    crd: &'a str,
    descriptor: Option<&'a str>,
}

/// One kind in one of the trees.
struct Side<'a> {
    service: &'a str,
    names: KindNames,
    crd: Crd,
    descriptor: Option<Descriptor>,
}

pub fn compare(old: &Tree, new: &Tree, report: &mut Report) -> Comparison {
    let (old_files, new_files) = (kinds(old), kinds(new));
    let [old_kinds, new_kinds] =
        [(&old_files, &new_files), (&new_files, &old_files)].map(|(own, other)| {
            let changed = Vec::from_iter(
                own.iter()
                    .filter(|(path, files)| other.get(*path) != Some(files))
                    .map(|(_, files)| *files),
            );
            report.par_map(changed, |files, report| (files.path, read(files, report)))
        });
    // A kind that cannot be read on one side is not new or gone on the other.
    let unreadable = BTreeSet::from_iter(
        old_kinds
            .iter()
            .chain(&new_kinds)
            .filter(|(_, side)| side.is_none())
            .map(|(path, _)| *path),
    );
    let mut pairs = BTreeMap::<_, [Option<&Side>; 2]>::new();
    for (index, kinds) in [&old_kinds, &new_kinds].into_iter().enumerate() {
        for side in kinds
            .iter()
            .filter(|(path, _)| !unreadable.contains(path))
            .filter_map(|(_, side)| side.as_ref())
        {
            pairs
                .entry((&side.names.group, &side.names.kind))
                .or_default()[index] = Some(side);
        }
    }
    let added = Vec::from_iter(
        pairs
            .values()
            .filter_map(|pair| pair[1].filter(|_| pair[0].is_none())),
    );
    let per_kind = report.par_map(Vec::from_iter(pairs.values()), |pair, _| {
        kind::compare(pair[0], pair[1], &added)
    });

    let (documentation, mut changes): (Vec<_>, Vec<_>) = per_kind
        .into_iter()
        .flatten()
        .partition(|change| change.class == Class::Documentation);
    hints::suggest_references(&mut changes, &new_files);
    changes.extend(renamed_crate(old, new));
    changes.sort_by(|a, b| {
        (a.class, &a.kind, &a.path, &a.detail).cmp(&(b.class, &b.kind, &b.path, &b.detail))
    });
    Comparison {
        changes,
        documentation: documentation.len(),
    }
}

/// By the path of the CRD.
fn kinds<'a>(tree: &Tree<'a>) -> BTreeMap<&'a str, Files<'a>> {
    let files = |(&path, &crd): (&&'a str, &&'a str)| {
        let (service, stem) = place_in(path, CRDS)?;
        let descriptor = tree
            .get(format!("{SERVICES}/{service}/{DESCRIPTORS}/{stem}.json").as_str())
            .copied();
        Some((
            path,
            Files {
                path,
                service,
                crd,
                descriptor,
            },
        ))
    };
    tree.iter().filter_map(files).collect()
}

fn read<'a>(files: Files<'a>, report: &mut Report) -> Option<Side<'a>> {
    let source = Source::new(files.path, files.crd.into(), Quoting::Allowed);
    let Some(document) = crate::load::crd::read(&source, report)?.crds.pop() else {
        report.failure(format!("{} holds no CRD", files.path));
        return None;
    };
    let crd = imported::crd(&document, report)?;
    let descriptor = files.descriptor.map(serde_json::from_str).transpose();
    let descriptor = descriptor
        .map_err(|error| {
            report.failure(format!(
                "the descriptor beside {} is damaged: {error}",
                files.path
            ))
        })
        .ok()?;
    Some(Side {
        service: files.service,
        names: imported::stated_names(&crd),
        crd,
        descriptor,
    })
}

fn renamed_crate(old: &Tree, new: &Tree) -> Option<Change> {
    let [old, new] = [old, new].map(|tree| {
        tree.get(FACADE_MANIFEST)?
            .lines()
            .find_map(|line| line.strip_prefix("name = "))
    });
    let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
    Some(Change {
        kind: "the crate".into(),
        ..Change::new(
            Class::Rust,
            Cause::Moved,
            "",
            format!("renamed from {old} to {new}"),
        )
    })
}

impl Comparison {
    /// The changes that fail the run.
    pub fn blocking(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|change| change.class.needs_acceptance() && change.accepted.is_none())
    }
}
