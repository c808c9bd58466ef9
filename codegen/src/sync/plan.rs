//! Comparing an output folder with the files that it should hold.

use std::collections::{HashMap, HashSet};
use std::fs::{self, FileType};
use std::io::{self, Read};
use std::path::Path;

use rayon::prelude::*;

use super::paths::{at, parents};
use crate::diagnostics::{Report, Severity};
use crate::text::count;
use crate::tree::{BUILD_FOLDER, CRDS, FOLDERS, File, INDEX_FILE, MARKER, marker};

const HEAD_BYTES: u64 = 1024;

/// What must happen for the output folder to hold some files.
pub struct Plan<'f> {
    pub changes: Vec<FileChange<'f>>,
    /// The folders that exist already.
    pub(super) folders: HashSet<String>,
}

impl Plan<'_> {
    /// The first CRD that the plan removes.
    pub fn removed_crd(&self) -> Option<&str> {
        self.changes.iter().find_map(|change| match change {
            FileChange::Remove { path, .. } if path.split('/').nth(2) == Some(CRDS) => {
                Some(path.as_str())
            }
            _ => None,
        })
    }

    /// The message of a check that found changes.
    pub fn out_of_date(&self, out: &Path) -> String {
        let files = count(self.changes.len(), "file");
        format!("{} is out of date in {files}", out.display())
    }
}

pub enum FileChange<'f> {
    Create(&'f File),
    Update { file: &'f File, old: Vec<u8> },
    Remove { path: String, old: Vec<u8> },
}

impl FileChange<'_> {
    /// What a check says of the file, such as `stale: generated/Cargo.toml`.
    pub fn line(&self, out: &Path) -> String {
        let (state, path) = match self {
            Self::Create(file) => ("missing", &file.path),
            Self::Update { file, .. } => ("stale", &file.path),
            Self::Remove { path, .. } => ("left over", path),
        };
        format!("{state}: {}", out.join(path).display())
    }
}

/// How a file of the output stands to what is on the disk.
enum FileState<'f> {
    UpToDate,
    Needs(FileChange<'f>),
    /// The path of something that is not ours.
    BlockedBy(&'f str),
}

pub fn plan<'f>(out: &Path, files: &'f [File], report: &mut Report) -> io::Result<Plan<'f>> {
    let mut present = scan(out)?;
    let index = fs::read(out.join(INDEX_FILE)).unwrap_or_default();
    let index = String::from_utf8_lossy(&index);
    let listed: HashSet<&str> = index.lines().map(str::trim).chain([INDEX_FILE]).collect();

    let states: Vec<_> = files
        .par_iter()
        .map(|file| compare(out, file, &present, &listed))
        .collect::<io::Result<_>>()?;
    let mut changes = Vec::new();
    for state in states {
        match state {
            FileState::UpToDate => {}
            FileState::Needs(change) => changes.push(change),
            FileState::BlockedBy(path) => {
                let path = out.join(path);
                report
                    .failure(format!(
                        "{} is in the way, and codegen did not write it",
                        path.display()
                    ))
                    .help("move it, or choose another `--out`");
            }
        }
    }

    for file in files {
        present.remove(&file.path);
    }
    changes.extend(removals(out, &present, report)?);
    let folders = present.into_iter().filter(|(_, kind)| kind.is_dir());
    Ok(Plan {
        changes,
        folders: folders.map(|(path, _)| path).collect(),
    })
}

fn compare<'f>(
    out: &Path,
    file: &'f File,
    present: &HashMap<String, FileType>,
    listed: &HashSet<&str>,
) -> io::Result<FileState<'f>> {
    let path = file.path.as_str();
    let Some(kind) = present.get(path) else {
        // A link among the parents could lead out of the output folder.
        let is_foreign = |parent: &&str| present.get(*parent).is_some_and(|kind| !kind.is_dir());
        return Ok(match parents(path).find(is_foreign) {
            Some(parent) => FileState::BlockedBy(parent),
            None => FileState::Needs(FileChange::Create(file)),
        });
    };
    if !kind.is_file() {
        return Ok(FileState::BlockedBy(path));
    }
    let old = fs::read(out.join(path)).map_err(|error| at(&out.join(path), error))?;
    Ok(if old == file.text.as_bytes() {
        FileState::UpToDate
    } else if listed.contains(path) || String::from_utf8_lossy(&old).contains(&marker(path)) {
        FileState::Needs(FileChange::Update { file, old })
    } else {
        FileState::BlockedBy(path)
    })
}

/// Which of the files that the output no longer has are ours to remove.
fn removals(
    out: &Path,
    others: &HashMap<String, FileType>,
    report: &mut Report,
) -> io::Result<Vec<FileChange<'static>>> {
    let files = others.iter().filter(|(_, kind)| kind.is_file());
    let mut paths: Vec<_> = files.map(|(path, _)| path).collect();
    paths.sort();
    let mut removals = Vec::new();
    for path in paths {
        let on_disk = out.join(path);
        // A file that we cannot read is not one that we wrote.
        let head = head(&on_disk).unwrap_or_default();
        if head.contains(&marker(path)) {
            removals.push(FileChange::Remove {
                path: path.clone(),
                old: fs::read(on_disk)?,
            });
        } else if head.contains(MARKER) {
            let message = format!(
                "{} is a copy of a generated file; it is left alone",
                on_disk.display()
            );
            report
                .add(Severity::Warning, None, message)
                .help("delete it, or move it out of the generated tree");
        }
    }
    Ok(removals)
}

/// The top of the output folder, and everything in the folders that we write to. Links are not followed.
fn scan(out: &Path) -> io::Result<HashMap<String, FileType>> {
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
                !path.contains('\u{fffd}') && path != BUILD_FOLDER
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
