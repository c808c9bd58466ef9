//! A copy of this repository, as someone else would have it.

use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Project, repository};

/// The working tree without what Git ignores, in `checkout/` of a new folder.
///
/// Builds of `codegen` share one target folder and so one binary. The guard keeps them apart.
pub fn copy() -> (Project, MutexGuard<'static, ()>) {
    static BUILDING: Mutex<()> = Mutex::new(());
    let guard = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
    let (project, root) = (Project::empty(), repository(""));
    let entries = walkdir::WalkDir::new(&root).into_iter();
    let is_source = |entry: &walkdir::DirEntry| {
        !["target", ".git"]
            .iter()
            .any(|name| entry.file_name() == *name)
    };
    for entry in entries.filter_entry(is_source).map(Result::unwrap) {
        let to = project
            .path("checkout")
            .join(entry.path().strip_prefix(&root).unwrap());
        if entry.path_is_symlink() {
            std::os::unix::fs::symlink(fs::read_link(entry.path()).unwrap(), to).unwrap();
        } else if entry.file_type().is_dir() {
            fs::create_dir_all(to).unwrap();
        } else {
            fs::copy(entry.path(), to).unwrap();
        }
    }
    (project, guard)
}
