//! Changes to the copied run-time code. They are no part of the API, but decide what a provider
//! does, and pull requests fold them.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::side::Tree;
use crate::text::count;
use crate::tree::{RUNTIME_CRATES, SUPPORT};

const MANIFEST: &str = "Cargo.toml";

#[derive(Serialize)]
pub struct RuntimeChange {
    /// The generator's version on each side. Releases before 0.2.0 did not record it.
    pub from: Option<String>,
    pub to: Option<String>,
    /// Those that were added, removed or changed.
    pub files: Vec<String>,
}

/// The run-time crate whose code a path is.
pub fn crate_of(path: &str) -> Option<&'static str> {
    RUNTIME_CRATES.into_iter().find(|folder| {
        let inside = path
            .strip_prefix(folder)
            .and_then(|it| it.strip_prefix('/'));
        inside.is_some_and(|it| it == MANIFEST || it.starts_with("src/") && it.ends_with(".rs"))
    })
}

/// The code itself is compared, since it also changes between the generator's releases.
pub fn compare(old: &Tree, new: &Tree) -> Option<RuntimeChange> {
    let is_on_both_sides = |folder| {
        let manifest = format!("{folder}/{MANIFEST}");
        old.contains_key(&*manifest) && new.contains_key(&*manifest)
    };
    let paths = old.keys().chain(new.keys()).copied();
    let paths = paths.filter(|path| crate_of(path).is_some_and(is_on_both_sides));
    let changed = paths.filter(|path| {
        let (before, after) = (old.get(path), new.get(path));
        before != after && before.map(|it| code(path, it)) != after.map(|it| code(path, it))
    });
    let files: BTreeSet<&str> = changed.collect();
    (!files.is_empty()).then(|| RuntimeChange {
        from: generator_version(old),
        to: generator_version(new),
        files: files.into_iter().map(String::from).collect(),
    })
}

/// The lines that are the generator's: not the header, nor the user's names and versions.
fn code<'t>(path: &str, text: &'t str) -> Vec<&'t str> {
    let lines = text.lines().skip_while(|line| !line.is_empty());
    if !path.ends_with(MANIFEST) {
        return lines.collect();
    }
    let dependencies = lines.skip_while(|line| *line != "[dependencies]");
    dependencies
        .filter(|line| !line.contains("path = "))
        .collect()
}

fn generator_version(tree: &Tree) -> Option<String> {
    let manifest = tree.get(&*format!("{SUPPORT}/{MANIFEST}"))?.lines();
    let mut stamp = manifest.skip_while(|line| *line != "[package.metadata.codegen]");
    let version = stamp.find_map(|line| line.strip_prefix("version = "))?;
    Some(version.trim_matches('"').into())
}

impl fmt::Display for RuntimeChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = count(self.files.len(), "file");
        write!(f, "The copied run-time code changed in {files}, ")?;
        let [from, to] = [&self.from, &self.to].map(|it| it.as_deref().unwrap_or("0.1"));
        if from == to {
            write!(f, "within codegen {to}.")
        } else {
            write!(f, "from codegen {from} to {to}.")
        }
    }
}
