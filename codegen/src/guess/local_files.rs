//! Which arguments name a file on the machine that the provider runs on.

/// Whether the name alone is reason to try the argument with a real file.
pub fn may_name_file(name: &str) -> bool {
    let mut words = name.rsplit('_');
    let last = words.next().unwrap_or_default();
    matches!(last, "source" | "path" | "paths" | "dir" | "directory")
        || ["file", "files", "filename", "filenames", "filepath"].contains(&last)
}
