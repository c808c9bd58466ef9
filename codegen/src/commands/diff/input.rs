//! The files of one side: a generated tree or a plain folder of CRDs, on disk or in Git.
//!
//! A side that is missing, incomplete or without CRDs is an error, never an empty API.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::git::{GitError, GitFolder};
use super::published::{is_api_file, marks_generated_tree};
use super::runtime;
use super::side::Tree;
use crate::load::{crd, text};
use crate::tree::{INDEX_FILE, SERVICES, SUPPORT};

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("cannot read {path}: {error}")]
    Unreadable {
        path: PathBuf,
        error: std::io::Error,
    },
    #[error("{0} is not a folder that `codegen generate` wrote, and holds no CRD")]
    NoApi(String),
    #[error("{place} lacks {path}, which its {INDEX_FILE} lists")]
    Incomplete { place: String, path: String },
    #[error("{folder} is not in {revision}")]
    NotInRevision { folder: PathBuf, revision: String },
    #[error(transparent)]
    Git(#[from] GitError),
}

/// The files that say what an API is, by path.
#[derive(Default)]
pub struct ApiFiles {
    texts: BTreeMap<String, String>,
    /// Something that the user should know about how they were found.
    pub warning: Option<String>,
}

impl ApiFiles {
    pub fn tree(&self) -> Tree<'_> {
        let texts = self.texts.iter();
        texts.map(|(path, text)| (&**path, &**text)).collect()
    }

    /// A folder, or one file of CRDs.
    pub fn on_disk(place: &Path) -> Result<Self, InputError> {
        let paths = wanted(list(place)?);
        let read = |path: String| {
            let file = if place.is_file() {
                place.to_owned()
            } else {
                place.join(&path)
            };
            match text::read(&file, text::MAX_YAML_BYTES) {
                Ok(text) => Ok((path, text)),
                Err(error) => Err(InputError::Unreadable { path: file, error }),
            }
        };
        let texts = paths.into_par_iter().map(read).collect::<Result<_, _>>()?;
        Self::checked(texts, place.display().to_string())
    }

    /// The folder as it was at `base`, which is `REF` or `REF:PATH`.
    pub fn in_git(folder: &Path, base: &str) -> Result<Self, InputError> {
        let real = folder
            .canonicalize()
            .map_err(|error| InputError::Unreadable {
                path: folder.into(),
                error,
            })?;
        let Some(found) = GitFolder::find(&real, base)? else {
            return Err(InputError::NotInRevision {
                folder: folder.into(),
                revision: base.into(),
            });
        };
        let texts = found.read(wanted(found.paths()))?;
        let place = format!("{} in {base}", folder.display());
        Ok(Self {
            warning: found.warning,
            ..Self::checked(texts, place)?
        })
    }

    fn checked(mut texts: BTreeMap<String, String>, place: String) -> Result<Self, InputError> {
        if !texts.keys().any(|path| marks_generated_tree(path)) {
            texts.retain(|_, text| declares_crd(text));
        }
        if texts.is_empty() {
            return Err(InputError::NoApi(place));
        }
        // A tree that was saved for its API alone may have left the code out.
        let is_needed = |path| is_api_file(path) && runtime::crate_of(path).is_none();
        let mut listed = texts
            .get(INDEX_FILE)
            .into_iter()
            .flat_map(|own| own.lines());
        if let Some(path) = listed.find(|path| is_needed(path) && !texts.contains_key(*path)) {
            let path = path.into();
            return Err(InputError::Incomplete { place, path });
        }
        let warning = None;
        Ok(Self { texts, warning })
    }
}

/// Whether a text has the CRD's kind as a value of `kind`, and not only in passing.
fn declares_crd(text: &str) -> bool {
    text.match_indices(crd::KIND).any(|(start, _)| {
        let is_filler = |c: char| c.is_whitespace() || matches!(c, ':' | '"' | '\'');
        text[..start].trim_end_matches(is_filler).ends_with("kind")
    })
}

/// The files to read, out of all that a folder has.
fn wanted(mut paths: Vec<String>) -> Vec<String> {
    if paths.iter().any(|path| marks_generated_tree(path)) {
        paths.retain(|path| is_api_file(path));
    } else {
        paths.retain(|path| {
            let mut folders = path.split('/').rev().skip(1);
            text::has_extension(path.as_ref(), &["yaml", "yml", "json"])
                && !folders.any(|it| it.starts_with('.'))
        });
    }
    paths
}

fn list(place: &Path) -> Result<Vec<String>, InputError> {
    // A generated tree's other folders, such as `target`, can be huge.
    let is_generated = place.join(INDEX_FILE).is_file();
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        match entry.depth() {
            0 => true,
            _ if !entry.file_type().is_dir() => true,
            1 if is_generated => [SERVICES, SUPPORT, "runtime"].contains(&&*name),
            _ if is_generated && name == "target" => false,
            _ => !name.starts_with('.'),
        }
    };
    let mut paths = Vec::new();
    let entries = walkdir::WalkDir::new(place).follow_links(true).into_iter();
    for entry in entries.filter_entry(is_searched) {
        let entry = entry.map_err(|error| InputError::Unreadable {
            path: error.path().unwrap_or(place).into(),
            error: error
                .into_io_error()
                .unwrap_or_else(|| std::io::Error::other("its links form a loop")),
        })?;
        if entry.file_type().is_file() {
            let steps = entry.path().iter().rev().take(entry.depth().max(1));
            let mut names: Vec<_> = steps.map(|name| name.to_string_lossy()).collect();
            names.reverse();
            paths.push(names.join("/"));
        }
    }
    Ok(paths)
}
