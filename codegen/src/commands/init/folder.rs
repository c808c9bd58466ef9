//! Where `init` puts things in a provider folder, and its list of what it has drafted.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::load::provider::PROVIDER_FILE;
use crate::load::text;

/// Lists what was ever drafted, so that an entry that a person deleted stays deleted.
pub const DRAFTED_FILE: &str = "drafted.txt";
const DRAFTED_HEADER: &str = "# `codegen init` has drafted these, and will not again. Remove a line to have it drafted anew.\n";

/// The folder of the provider `name`. One that already holds provider folders gets one more.
pub fn provider_folder(mappings: &Path, name: &str) -> PathBuf {
    let mut entries = mappings.read_dir().into_iter().flatten().flatten();
    let holds_providers = !mappings.join(PROVIDER_FILE).exists()
        && entries.any(|entry| entry.path().join(PROVIDER_FILE).exists());
    if holds_providers {
        mappings.join(name)
    } else {
        mappings.into()
    }
}

/// The resource types that were drafted before.
pub fn drafted(folder: &Path) -> io::Result<BTreeSet<String>> {
    let text = match text::read(&folder.join(DRAFTED_FILE), text::MAX_YAML_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        other => other?,
    };
    let lines = text.lines().map(str::trim);
    let names = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(names.map(String::from).collect())
}

pub fn drafted_text(types: &BTreeSet<String>) -> String {
    let lines = types.iter().flat_map(|name| [name, "\n"]);
    [DRAFTED_HEADER].into_iter().chain(lines).collect()
}

/// A new file for a service's new entries, so that no file of a person's is ever rewritten.
pub fn mapping_file(folder: &Path, service: &str) -> PathBuf {
    let mut stem = service.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "");
    if is_reserved(&stem) {
        stem += "-service";
    }
    folder.join(unused_name(folder, &stem, "yaml"))
}

/// Whether a YAML file of this name is read as something other than a mapping, or is skipped.
pub fn is_reserved(stem: &str) -> bool {
    matches!(stem, "provider" | "codegen" | "kustomization")
}

/// The name for a copy of `given` in the folder. A file that is there already is used where it is.
pub fn name_of_copy(given: &Path, folder: &Path, stem: &str) -> String {
    let own = given.file_name().and_then(|name| name.to_str());
    match own.filter(|name| is_same_file(given, &folder.join(name))) {
        Some(own) => own.into(),
        None if text::is_gzip(given) => unused_name(folder, stem, "json.gz"),
        None => unused_name(folder, stem, "json"),
    }
}

pub fn unused_name(folder: &Path, stem: &str, extension: &str) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}.{extension}"));
    let mut names = [format!("{stem}.{extension}")].into_iter().chain(numbered);
    names
        .find(|name| folder.join(name).symlink_metadata().is_err())
        .unwrap_or_default()
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize()
        .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
