//! The files of a checkout.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::diagnostics::Report;
use crate::load::text;

/// Top folders that hold nothing of the provider's own program.
const UNREAD: [&str; 9] = [
    "_output",
    "build",
    "cluster",
    "e2e",
    "examples",
    "examples-generated",
    "test",
    "tests",
    "vendor",
];

pub struct Tree {
    root: PathBuf,
    /// From the root, with `/`.
    paths: BTreeSet<String>,
}

impl Tree {
    pub fn list(root: &Path, report: &mut Report) -> Option<Self> {
        if !root.is_dir() {
            report.failure(format!("{} is not a folder", root.display()));
            return None;
        }
        let is_searched = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !name.starts_with('.') && (entry.depth() > 1 || !UNREAD.contains(&&*name))
        };
        let mut paths = BTreeSet::new();
        for entry in WalkDir::new(root).into_iter().filter_entry(is_searched) {
            let entry = entry
                .map_err(|error| report.failure(format!("cannot read the checkout: {error}")))
                .ok()?;
            let inner = entry.path().strip_prefix(root).unwrap_or(entry.path());
            let path = Vec::from_iter(inner.iter().map(|it| it.to_string_lossy())).join("/");
            let could_count = path.ends_with(".go")
                || ["apis", "config", "internal", "package"]
                    .iter()
                    .any(|it| inner.starts_with(it));
            if entry.file_type().is_file() {
                paths.insert(path);
            } else if entry.path_is_symlink() && entry.depth() > 0 && could_count {
                report
                    .failure(format!(
                        "{} is a link, and links are not followed",
                        entry.path().display()
                    ))
                    .help("put a copy of its target there");
            }
        }
        let root = root.into();
        Some(Self { root, paths })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    pub fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub fn on_disk(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn read(&self, path: &str, report: &mut Report) -> Option<String> {
        text::read_or_report(&self.on_disk(path), text::MAX_YAML_BYTES, report)
    }

    /// An empty text for a file that is not there.
    pub fn read_if_any(&self, path: &str, report: &mut Report) -> String {
        let text = self.has(path).then(|| self.read(path, report));
        text.flatten().unwrap_or_default()
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The text between the first `start` and the next `end`.
pub fn between<'t>(text: &'t str, start: &str, end: &str) -> Option<&'t str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// Whether a file is Go that a person wrote, and that is part of the provider.
pub fn is_handwritten(path: &str) -> bool {
    let name = file_name(path);
    name.ends_with(".go") && !name.starts_with("zz_") && !name.ends_with("_test.go")
}
