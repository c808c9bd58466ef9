//! What a freeze is asked to do.

use std::path::Path;

use crate::commands::diff::Tree;
use crate::load::accepted::Acceptance;

pub struct FreezeRequest<'a> {
    pub mappings: &'a Path,
    /// The tree that holds the APIs to keep.
    pub old: &'a Tree<'a>,
    /// The version that kinds move to. Lines for a configuration need none.
    pub next: Option<&'a str>,
    /// Empty means those that break.
    pub kinds: &'a [String],
    /// Breaks that need no new version.
    pub acceptances: &'a [Acceptance],
}
