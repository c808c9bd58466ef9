//! Which provider a command asks for.

use std::path::Path;

/// Which provider, and where to look for it.
pub struct Wanted<'a> {
    /// Its address, or the path of its binary.
    pub source: &'a str,
    /// A version or a constraint.
    pub version: Option<&'a str>,
    /// A plugin folder, or the binary.
    pub plugin_dir: Option<&'a Path>,
    /// What downloads it, if there is no `plugin_dir`.
    pub program: Option<&'a Path>,
}
