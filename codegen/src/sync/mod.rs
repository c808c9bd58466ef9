//! The last stage, and the one writer. It compares first, and only touches files that differ.
//!
//! A file is ours if its header names its own path. The index lists those paths too, so that a
//! file that lost its header to a merge is still replaced. Nothing else is ever changed.

mod write;

use std::collections::{HashMap, HashSet};
use std::fs::{self, FileType};
use std::io::{self, Read};
use std::path::Path;

use rayon::prelude::*;

use crate::diagnostics::{Report, Severity};
use crate::tree::{FOLDERS, File, INDEX_FILE, MARKER, marker};
pub use write::{apply, write_file};

const HEAD_BYTES: u64 = 1024;

/// What must happen for the output folder to hold some files.
pub struct Plan<'f> {
    pub changes: Vec<FileChange<'f>>,
    /// The folders that exist already.
    folders: HashSet<String>,
}

pub enum FileChange<'f> {
    Create(&'f File),
    Update { file: &'f File, old: Vec<u8> },
    Remove { path: String, old: Vec<u8> },
}

pub fn plan<'f>(out: &Path, files: &'f [File], report: &mut Report) -> io::Result<Plan<'f>> {
    let mut present = scan(out)?;
    let index = fs::read(out.join(INDEX_FILE)).unwrap_or_default();
    let index = String::from_utf8_lossy(&index);
    let listed: HashSet<&str> = index.lines().map(str::trim).chain([INDEX_FILE]).collect();

    let compared: Vec<_> = files
        .par_iter()
        .map(|file| compare(out, file, &present, &listed))
        .collect::<io::Result<_>>()?;
    let mut changes = Vec::new();
    for outcome in compared {
        match outcome {
            Ok(change) => changes.extend(change),
            Err(path) => {
                report
                    .failure(format!(
                        "{} is in the way, and codegen did not write it",
                        out.join(path).display()
                    ))
                    .help("move it, or choose another `--out`");
            }
        }
    }

    files.iter().for_each(|file| {
        present.remove(&file.path);
    });
    let mut others = Vec::from_iter(
        present
            .iter()
            .filter(|(_, kind)| kind.is_file())
            .map(|(path, _)| path),
    );
    others.sort();
    for path in others {
        // A file that we cannot read is not one that we wrote.
        match head(&out.join(path)).unwrap_or_default() {
            head if head.contains(&marker(path)) => changes.push(FileChange::Remove {
                path: path.clone(),
                old: fs::read(out.join(path))?,
            }),
            head if head.contains(MARKER) => {
                let message = format!(
                    "{} is a copy of a generated file; it is left alone",
                    out.join(path).display()
                );
                report
                    .add(Severity::Warning, None, message)
                    .help("delete it, or move it out of the generated tree");
            }
            _ => {}
        }
    }
    Ok(Plan {
        changes,
        folders: present
            .into_iter()
            .filter(|(_, kind)| kind.is_dir())
            .map(|(path, _)| path)
            .collect(),
    })
}

/// The change that one file needs, or the path of something foreign that stands in its way.
fn compare<'f>(
    out: &Path,
    file: &'f File,
    present: &HashMap<String, FileType>,
    listed: &HashSet<&str>,
) -> io::Result<Result<Option<FileChange<'f>>, &'f str>> {
    let path = file.path.as_str();
    Ok(match present.get(path) {
        // A link among the parents could lead out of the output folder.
        None => match parents(path)
            .find(|parent| present.get(*parent).is_some_and(|kind| !kind.is_dir()))
        {
            Some(parent) => Err(parent),
            None => Ok(Some(FileChange::Create(file))),
        },
        Some(kind) if !kind.is_file() => Err(path),
        Some(_) => match fs::read(out.join(path)).map_err(|error| at(&out.join(path), error))? {
            old if old == file.text.as_bytes() => Ok(None),
            old if listed.contains(path)
                || String::from_utf8_lossy(&old).contains(&marker(path)) =>
            {
                Ok(Some(FileChange::Update { file, old }))
            }
            _ => Err(path),
        },
    })
}

/// The folders of a path, outermost first.
fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// The top of the output folder, and everything in the folders that we write to. Links are not followed.
pub fn scan(out: &Path) -> io::Result<HashMap<String, FileType>> {
    fn list(out: &Path, prefix: &str) -> io::Result<Vec<(String, FileType)>> {
        let mut found = Vec::new();
        for entry in fs::read_dir(out.join(prefix)).map_err(|error| at(&out.join(prefix), error))? {
            let entry = entry?;
            found.push((
                format!("{prefix}{}", entry.file_name().to_string_lossy()),
                entry.file_type()?,
            ));
        }
        let is_ours = |path: &str| {
            if prefix.is_empty() {
                FOLDERS.contains(&path)
            } else {
                !path.contains('\u{fffd}')
            }
        };
        let inner = found
            .par_iter()
            .filter(|(path, kind)| kind.is_dir() && is_ours(path))
            .map(|(path, _)| list(out, &format!("{path}/")));
        found.extend(inner.collect::<io::Result<Vec<_>>>()?.into_iter().flatten());
        Ok(found)
    }
    Ok(if out.exists() {
        list(out, "")?.into_iter().collect()
    } else {
        HashMap::new()
    })
}

fn head(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    fs::File::open(path)?
        .take(HEAD_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// An error that names its file.
pub fn at(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
