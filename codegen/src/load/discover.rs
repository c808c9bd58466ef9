//! Finding the provider folders, and the files in them that may be input.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::dispatch;
use super::provider::PROVIDER_FILE;
use super::settings::SETTINGS_FILE;
use super::text::has_extension;
use crate::diagnostics::Report;
use crate::tree::{FOLDERS, INDEX_FILE};

/// What `--mappings` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderLayout {
    OneProvider,
    FolderOfProviders,
}

/// The folders that hold a `provider.yaml`. Input outside all of them is an error.
pub fn provider_folders(mappings: &Path, report: &mut Report) -> (FolderLayout, Vec<PathBuf>) {
    if mappings.join(PROVIDER_FILE).exists() {
        return (FolderLayout::OneProvider, vec![mappings.into()]);
    }
    let mut files = files(mappings, report);
    let folders: Vec<PathBuf> = files
        .iter()
        .filter(|file| file.ends_with(PROVIDER_FILE))
        .filter_map(|file| Some(file.parent()?.into()))
        .collect();
    if folders.is_empty() {
        if mappings.is_dir() {
            let message = format!(
                "{} holds no {PROVIDER_FILE}, and no folder that does",
                mappings.display()
            );
            report
                .failure(message)
                .help("name another folder with `--mappings`, or start one with `codegen init`");
        }
        return (FolderLayout::FolderOfProviders, folders);
    }
    files.retain(|file| *file != mappings.join(SETTINGS_FILE));
    files.retain(|file| !folders.iter().any(|folder| file.starts_with(folder)));
    let frozen: Vec<_> = files
        .extract_if(.., |file| super::frozen::is_frozen_file(file))
        .collect();
    let documents = dispatch::documents_in(&files, report);
    for stray in documents
        .files()
        .into_iter()
        .chain(frozen.iter().map(PathBuf::as_path))
    {
        report
            .failure(format!("{} is in no provider folder", stray.display()))
            .help(format!("move it beside a {PROVIDER_FILE}"));
    }
    (FolderLayout::FolderOfProviders, folders)
}

/// The YAML and JSON files below a folder, sorted.
pub fn files(folder: &Path, report: &mut Report) -> Vec<PathBuf> {
    let is_searched =
        |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path()) && !is_generated(entry);
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in entries.into_iter().filter_entry(is_searched) {
        match entry {
            Ok(entry) if !entry.file_type().is_file() => {}
            Ok(entry) if entry.depth() == 0 => {
                report.failure(format!(
                    "{} is a file, and a folder is needed",
                    folder.display()
                ));
            }
            Ok(entry) if has_extension(entry.path(), &["yaml", "yml", "json"]) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            // An editor's lock file is a link to nowhere.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => {}
            Err(error) => {
                let cause = error
                    .io_error()
                    .map_or_else(|| error.to_string(), ToString::to_string);
                let path = error.path().unwrap_or(folder).display();
                report.failure(format!("cannot read {path}: {cause}"));
            }
        }
    }
    files
}

/// Whether an entry is an editor's or Git's.
fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether an entry is one of the folders that a run wrote. What stands beside them is searched.
fn is_generated(entry: &DirEntry) -> bool {
    FOLDERS.iter().any(|folder| entry.file_name() == *folder)
        && entry.path().with_file_name(INDEX_FILE).exists()
}
