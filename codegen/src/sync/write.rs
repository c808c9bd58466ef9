//! Carrying out a plan. Everything is written aside first and then renamed into place, so a full
//! disk changes nothing and a kill leaves each file whole.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use super::{FileChange, Plan, at, parents};
use crate::tree::File;

const STAGING: &str = ".codegen-staging";

pub fn apply(out: &Path, plan: &Plan) -> io::Result<()> {
    let staging = out.join(STAGING);
    if plan.changes.is_empty() && !staging.exists() {
        return Ok(());
    }
    let is_new = !out.exists();
    fs::create_dir_all(out).map_err(|error| at(out, error))?;
    // Two runs must not share the staging folder. Where a folder cannot be locked, go on.
    let _lock = fs::File::open(out).and_then(|folder| folder.lock().map(|()| folder));
    let written = |change| match change {
        &FileChange::Create(file) | &FileChange::Update { file, .. } => Some(file),
        FileChange::Remove { .. } => None,
    };
    let files = Vec::from_iter(plan.changes.iter().filter_map(written));

    let outcome = clear(&staging)
        .and_then(|()| stage(&staging, &files))
        .and_then(|()| commit(out, &staging, &files, plan));
    let cleared = clear(&staging);
    if is_new && outcome.is_err() {
        fs::remove_dir(out).ok();
    }
    outcome.and(cleared)
}

fn clear(staging: &Path) -> io::Result<()> {
    match fs::remove_dir_all(staging) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(at(staging, error)),
        _ => Ok(()),
    }
}

fn stage(staging: &Path, files: &[&File]) -> io::Result<()> {
    fn folder_of(file: &File) -> &str {
        parents(&file.path).last().unwrap_or_default()
    }
    fs::create_dir(staging).map_err(|error| at(staging, error))?;
    files
        .par_chunk_by(|a, b| folder_of(a) == folder_of(b))
        .try_for_each(|neighbours| {
            let folder = staging.join(folder_of(neighbours[0]));
            fs::create_dir_all(&folder).map_err(|error| at(&folder, error))?;
            neighbours.iter().try_for_each(|file| {
                fs::write(staging.join(&file.path), &file.text)
                    .map_err(|error| at(Path::new(&file.path), error))
            })
        })
}

fn commit(out: &Path, staging: &Path, files: &[&File], plan: &Plan) -> io::Result<()> {
    // A new folder moves in as a whole.
    let outermost_new = |path| {
        parents(path)
            .find(|parent| !plan.folders.contains(*parent))
            .unwrap_or(path)
    };
    for path in BTreeSet::from_iter(files.iter().map(|file| outermost_new(&file.path))) {
        fs::rename(staging.join(path), out.join(path))
            .map_err(|error| at(&out.join(path), error))?;
    }
    for change in &plan.changes {
        if let FileChange::Remove { path, .. } = change {
            fs::remove_file(out.join(path)).map_err(|error| at(&out.join(path), error))?;
            // A folder goes only once it is empty.
            Vec::from_iter(parents(path))
                .into_iter()
                .rev()
                .try_for_each(|parent| fs::remove_dir(out.join(parent)))
                .ok();
        }
    }
    Ok(())
}

/// Writes one file outside a generated tree, whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let write = || {
        let folder = path
            .parent()
            .filter(|folder| *folder != Path::new(""))
            .unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Made by `File`, so that it gets the usual permissions and not a temporary file's.
        let mut file = tempfile::Builder::new()
            .prefix(".codegen-")
            .make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| at(path, error))
}
