//! Carrying out a plan. Everything is written aside first and then renamed into place, so a kill
//! leaves each file whole. If a step fails, the steps before it are undone.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use super::paths::{at, parents};
use super::{FileChange, Plan};
use crate::tree::File;

const STAGING: &str = ".codegen-staging";

pub fn apply(out: &Path, plan: &Plan) -> io::Result<()> {
    let staging = out.join(STAGING);
    if plan.changes.is_empty() && !staging.exists() {
        return Ok(());
    }
    let written = |change| match change {
        &FileChange::Create(file) | &FileChange::Update { file, .. } => Some(file),
        FileChange::Remove { .. } => None,
    };
    let files: Vec<_> = plan.changes.iter().filter_map(written).collect();
    let folders = Folders {
        out,
        new: &staging.join("new"),
        old: &staging.join("old"),
    };
    clear(&staging)?;
    let outcome = stage(&folders, &files).and_then(|()| commit(&folders, plan));
    // The output is right or untouched by now, and the next run clears what this cannot.
    clear(&staging).ok();
    outcome
}

struct Folders<'a> {
    out: &'a Path,
    /// The files to move in, by their paths.
    new: &'a Path,
    /// The files that were replaced or removed, by the number of their move.
    old: &'a Path,
}

/// One step of a commit, with the path that it changes.
enum Move<'p> {
    /// A new file, or a new folder as a whole.
    Add(&'p str),
    Replace(&'p str),
    Remove(&'p str),
}

fn clear(staging: &Path) -> io::Result<()> {
    match fs::remove_dir_all(staging) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(at(staging, error)),
        _ => Ok(()),
    }
}

fn stage(folders: &Folders, files: &[&File]) -> io::Result<()> {
    fn folder_of(file: &File) -> &str {
        parents(&file.path).next_back().unwrap_or_default()
    }
    fs::create_dir_all(folders.old).map_err(|error| at(folders.old, error))?;
    files
        .par_chunk_by(|a, b| folder_of(a) == folder_of(b))
        .try_for_each(|neighbours| {
            let folder = folders.new.join(folder_of(neighbours[0]));
            fs::create_dir_all(&folder).map_err(|error| at(&folder, error))?;
            neighbours.iter().try_for_each(|file| {
                fs::write(folders.new.join(&file.path), &file.text)
                    .map_err(|error| at(Path::new(&file.path), error))
            })
        })
}

fn commit(folders: &Folders, plan: &Plan) -> io::Result<()> {
    let moves = moves(plan);
    for (number, step) in moves.iter().enumerate() {
        if let Err(error) = step.make(folders, number) {
            for (number, made) in moves[..number].iter().enumerate().rev() {
                made.undo(folders, number).ok();
            }
            return Err(at(&folders.out.join(step.path()), error));
        }
    }
    for step in &moves {
        if let Move::Remove(path) = step {
            // A folder goes only once it is empty.
            let remove = |parent| fs::remove_dir(folders.out.join(parent));
            parents(path).rev().try_for_each(remove).ok();
        }
    }
    Ok(())
}

fn moves<'p>(plan: &'p Plan) -> Vec<Move<'p>> {
    let mut added = BTreeSet::new();
    let mut moves = Vec::new();
    for change in &plan.changes {
        match change {
            FileChange::Create(file) => {
                let new_folder = parents(&file.path).find(|own| !plan.folders.contains(*own));
                let outermost = new_folder.unwrap_or(&file.path);
                if added.insert(outermost) {
                    moves.push(Move::Add(outermost));
                }
            }
            FileChange::Update { file, .. } => moves.push(Move::Replace(&file.path)),
            FileChange::Remove { path, .. } => moves.push(Move::Remove(path)),
        }
    }
    moves
}

impl Move<'_> {
    fn path(&self) -> &str {
        match self {
            Self::Add(path) | Self::Replace(path) | Self::Remove(path) => path,
        }
    }

    fn make(&self, folders: &Folders, number: usize) -> io::Result<()> {
        let (place, new) = (folders.out.join(self.path()), folders.new.join(self.path()));
        let old = folders.old.join(number.to_string());
        match self {
            Self::Add(_) => fs::rename(new, place),
            Self::Replace(_) => {
                // The old file stays in place until the rename, so that a kill cannot lose it.
                fs::hard_link(&place, &old).or_else(|_| fs::copy(&place, &old).map(drop))?;
                fs::rename(new, place)
            }
            Self::Remove(_) => fs::rename(place, old),
        }
    }

    fn undo(&self, folders: &Folders, number: usize) -> io::Result<()> {
        let place = folders.out.join(self.path());
        match self {
            Self::Add(path) => fs::rename(place, folders.new.join(path)),
            Self::Replace(_) | Self::Remove(_) => {
                fs::rename(folders.old.join(number.to_string()), place)
            }
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostics::Report;
    use crate::sync::{Mode, plan, run};
    use crate::tree::marker;

    fn files(paths: &[&str], body: &str) -> Vec<File> {
        let file = |path: &&str| File {
            path: (*path).into(),
            text: format!("{}\n{body}", marker(path)),
        };
        paths.iter().map(file).collect()
    }

    #[test]
    fn a_failed_step_undoes_the_steps_before_it() {
        let out = tempfile::tempdir().unwrap();
        let report = &mut Report::default();
        let old = files(&["src/kept", "src/x/gone", "src/z"], "old");
        run(out.path(), &old, Mode::Write, |_, _| {}, report).unwrap();

        let new = files(&["services/a/b", "src/added", "src/kept"], "new");
        let plan = plan::plan(out.path(), &new, report).unwrap();
        // The last step, which removes this file, can no longer be made.
        fs::remove_file(out.path().join("src/z")).unwrap();
        assert!(apply(out.path(), &plan).is_err());

        let left = run(out.path(), &old[..2], Mode::Check, |_, _| {}, report).unwrap();
        assert!(left.changes.is_empty());
        assert_eq!(fs::read_dir(out.path()).unwrap().count(), 1);
    }
}
