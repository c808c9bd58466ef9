//! Reading a checkout of an upjet provider, as text. Links are not followed, and nothing is run.

mod build;
mod crds;
mod generated;
mod structs;
mod tree;

use std::collections::BTreeMap;
use std::path::Path;

use super::go::{self, Program};
use super::place::Place;
use crate::diagnostics::Report;
pub use build::{Build, Flag, Package};
pub use crds::{PublishedCrd, PublishedVersion};
pub use generated::{ApiPackage, Engine, Reconciler, Terraformed};
pub use structs::{GoField, GoReference};
use tree::{Tree, is_handwritten};

pub struct Checkout {
    pub build: Build,
    /// Sorted by group and kind.
    pub crds: Vec<PublishedCrd>,
    /// By folder.
    pub packages: BTreeMap<String, ApiPackage>,
    /// By the folder of the API package, and the kind.
    pub reconcilers: BTreeMap<(String, String), Reconciler>,
    pub program: Program,
    pub flags: Vec<Flag>,
    pub package: Package,
    /// Where hand-written code starts a controller or a webhook.
    pub own_controllers: Vec<Place>,
}

pub fn read(root: &Path, report: &mut Report) -> Option<Checkout> {
    let tree = Tree::list(root, report)?;
    let lacking = if !tree.has("go.mod") {
        Some("it has no go.mod")
    } else if !tree.paths().any(generated::is_terraformed_file) {
        Some("it has no zz_*_terraformed.go file")
    } else if !tree.paths().any(crds::is_crd_file) {
        Some("it has no CRD in package/crds")
    } else {
        None
    };
    if let Some(lacking) = lacking {
        report
            .failure(format!(
                "{} is not an upjet provider: {lacking}",
                root.display()
            ))
            .help("name the top folder of a checkout, with its generated files");
        return None;
    }
    let build = build::read(&tree, report)?;
    let handwritten: Vec<_> = tree.paths().filter(|it| is_handwritten(it)).collect();
    let files = report.par_map(handwritten, |path, report| {
        Some(go::parse(path, &tree.read(path, report)?))
    });
    let checkout = Checkout {
        crds: crds::read(&tree, report),
        packages: generated::packages(&tree, report),
        reconcilers: generated::reconcilers(&tree, &build.module, report),
        program: Program::new(&build.module, files.into_iter().flatten().collect()),
        flags: build::flags(&tree, report),
        package: build::package(&tree, report),
        own_controllers: generated::own_controllers(&tree, report),
        build,
    };
    (!report.has_errors()).then_some(checkout)
}

impl Checkout {
    /// The API package that an import path names.
    pub fn package_at(&self, import: &str) -> Option<&ApiPackage> {
        self.packages.get(self.program.folder_of(import)?)
    }
}
