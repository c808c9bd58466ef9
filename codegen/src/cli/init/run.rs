//! What the steps of one `init` share.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::cli::args::Init;
use crate::cli::console::Console;
use crate::cli::saves::Saves;

/// One run: the folder, and what will be written to it if all goes well.
pub(super) struct Run<'a, 'c> {
    pub(super) args: &'a Init,
    pub(super) folder: PathBuf,
    /// The types that the folder's mappings use.
    pub(super) mapped: BTreeSet<String>,
    pub(super) saves: Saves,
    pub(super) console: &'a mut Console<'c>,
}
