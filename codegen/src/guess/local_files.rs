//! Which arguments name a file on the machine that the provider runs on.

use crate::glue::descriptor::{Leaf, Presence};
use crate::load::terraform::Attribute;

const FILES: [&str; 5] = ["file", "filename", "filenames", "filepath", "files"];
/// These are as often places in the service.
const PLACES: [&str; 5] = ["dir", "directory", "path", "paths", "source"];
const LOCAL_PHRASES: [&str; 7] = [
    "config file",
    "local file",
    "local path",
    "on disk",
    "path to a directory",
    "path to a file",
    "paths to",
];

/// Whether the name alone is reason to try the argument with a real file.
pub fn may_name_file(name: &str) -> bool {
    FILES.contains(&last_word(name)) || PLACES.contains(&last_word(name))
}

/// What the schema alone suggests, for an argument that no rehearsal has tried.
pub fn looks_like_file(argument: &Attribute, siblings: &[Attribute]) -> bool {
    let description = argument.description.as_deref().unwrap_or_default();
    let is_described = || {
        LOCAL_PHRASES
            .iter()
            .any(|it| description.to_lowercase().contains(it))
    };
    let is_instead_of_content =
        || argument.name == "source" && siblings.iter().any(|it| it.name == "content");
    let is_path =
        argument.name.ends_with("file_path") || FILES.contains(&last_word(&argument.name));
    argument.leaf == Leaf::String
        && argument.presence != Presence::ReadOnly
        && (is_path || may_name_file(&argument.name) && (is_described() || is_instead_of_content()))
}

fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}
