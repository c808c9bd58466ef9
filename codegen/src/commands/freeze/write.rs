//! Writing a freeze: all of its files, or none.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::commands::diff::KindId;
use crate::diagnostics::Source;
use crate::sync::write_file;

/// Reading a file drops its byte order mark, and an edit should not.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub struct Freeze {
    /// Each frozen kind, with the versions that are kept of it.
    pub kinds: BTreeMap<KindId, Vec<String>>,
    /// The lines that each `provider.yaml` gains, such as `controller.removed.token: string`.
    pub settings: BTreeMap<PathBuf, Vec<String>>,
    /// These are large, so the trial of the new inputs shares their texts.
    pub(super) frozen_files: BTreeMap<PathBuf, Arc<Source>>,
    /// The new texts, by path.
    pub(super) edited_mappings: BTreeMap<PathBuf, String>,
    pub(super) edited_settings: BTreeMap<PathBuf, String>,
}

/// A file as it was before it was written.
struct Earlier<'f> {
    path: &'f Path,
    /// `None` if it is new.
    bytes: Option<Vec<u8>>,
}

impl Freeze {
    /// The frozen files go first, so that an interrupted run has dropped no version, and running
    /// it again completes it.
    pub fn write(&self) -> io::Result<()> {
        let mut written = Vec::new();
        let edits = self.edited_settings.iter().chain(&self.edited_mappings);
        let frozen = self.frozen_files.values().map(|it| (&it.path, &it.text));
        for (path, text) in frozen.chain(edits) {
            match replace(path, text) {
                Ok(bytes) => written.push(Earlier { path, bytes }),
                Err(error) => {
                    written.iter().rev().for_each(Earlier::restore);
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

/// Gives what the file held. A link is followed, and permissions are kept.
fn replace(path: &Path, text: &str) -> io::Result<Option<Vec<u8>>> {
    if !path.exists() {
        return write_file(path, text.as_bytes()).map(|()| None);
    }
    let earlier = fs::read(path)?;
    let has_mark = earlier.starts_with(BYTE_ORDER_MARK);
    let mark = if has_mark { BYTE_ORDER_MARK } else { &[] };
    overwrite(path, &[mark, text.as_bytes()].concat())?;
    Ok(Some(earlier))
}

fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let real = path.canonicalize()?;
    let permissions = fs::metadata(&real)?.permissions();
    write_file(&real, bytes)?;
    fs::set_permissions(&real, permissions)
}

impl Earlier<'_> {
    /// The first error is the one to report, so those of putting things back are dropped.
    fn restore(&self) {
        if let Some(bytes) = &self.bytes {
            overwrite(self.path, bytes).ok();
            return;
        }
        fs::remove_file(self.path).ok();
        // It goes only if it is empty.
        if let Some(folder) = self.path.parent() {
            fs::remove_dir(folder).ok();
        }
    }
}
