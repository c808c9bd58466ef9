//! One run at a time in an output folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::mode::Mode;
use super::paths::at;

/// Holds an output folder until it is dropped. A folder that it made and nobody filled goes with it.
pub struct FolderLock {
    /// Innermost first.
    created: Vec<PathBuf>,
    _folder: Option<fs::File>,
}

impl FolderLock {
    /// Waits for other runs. Where a folder cannot be locked, as on Windows, it goes on without.
    pub fn take(out: &Path, mode: Mode) -> io::Result<Self> {
        if mode == Mode::Check {
            let folder = fs::File::open(out).ok();
            return Ok(Self {
                created: Vec::new(),
                _folder: folder.filter(|folder| folder.lock_shared().is_ok()),
            });
        }
        let is_missing = |folder: &&Path| *folder != Path::new("") && !folder.exists();
        let created = out.ancestors().take_while(is_missing);
        let created = created.map(PathBuf::from).collect();
        fs::create_dir_all(out).map_err(|error| at(out, error))?;
        let folder = fs::File::open(out).ok();
        Ok(Self {
            created,
            _folder: folder.filter(|folder| folder.lock().is_ok()),
        })
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Only an empty folder can be removed, so this undoes no more than a failed first run.
        self.created.iter().try_for_each(fs::remove_dir).ok();
    }
}
