//! Reading manifests as kubectl does. They may be Secrets, so no error quotes them.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use walkdir::WalkDir;

use crate::commands::text_files;

/// In mebibytes.
const LARGEST_FILE: u64 = 64;
const MOST_NODES: usize = 4_000_000;

pub struct Document {
    /// Such as `app/db.yaml:12`.
    pub origin: String,
    pub object: Json,
}

/// A folder is read with all below it, except what is hidden.
pub fn documents(paths: &[PathBuf]) -> Result<Vec<Document>, String> {
    let mut documents = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            documents.extend(parse("standard input", std::io::stdin())?);
            continue;
        }
        let entries = WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        for entry in entries.filter_entry(|it| {
            it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
        }) {
            let entry = entry.map_err(|error| error.to_string())?;
            let extension = entry
                .path()
                .extension()
                .unwrap_or_default()
                .to_ascii_lowercase();
            let is_manifest =
                entry.depth() == 0 || ["json", "yaml", "yml"].iter().any(|it| extension == *it);
            if is_manifest && !entry.file_type().is_dir() {
                let name = entry.path().display().to_string();
                let file = std::fs::File::open(entry.path())
                    .map_err(|error| format!("{name}: {error}"))?;
                documents.extend(parse(&name, file)?);
            }
        }
    }
    Ok(documents)
}

fn parse(name: &str, source: impl Read) -> Result<Vec<Document>, String> {
    let text = text_files::read(name, source, LARGEST_FILE)?;
    let options = serde_saphyr::options! {
        legacy_octal_numbers: true,
        with_snippet: false,
        emit_comments: false,
        strict_indentation: false,
        budget: serde_saphyr::budget! {
            max_nodes: MOST_NODES,
            max_events: 2 * MOST_NODES,
            max_documents: MOST_NODES,
            enforce_alias_anchor_ratio: false,
        },
    };
    let mut documents = Vec::new();
    for document in
        serde_saphyr::iter_from_str_with_options::<serde_saphyr::Spanned<Json>>(&text, options)
    {
        let mut document = document.map_err(|error| {
            let line = error.location().map_or(1, |it| it.line());
            format!("{name}:{line}: this is not valid YAML, or gives a key twice")
        })?;
        let is_list = document.value["kind"]
            .as_str()
            .is_some_and(|it| it.ends_with("List"));
        let objects = match document.value.get_mut("items") {
            Some(Json::Array(items)) if is_list => std::mem::take(items),
            _ => vec![document.value],
        };
        let origin = format!("{name}:{}", document.defined.line());
        let objects = objects.into_iter().filter(|it| !it.is_null());
        documents.extend(objects.map(|object| Document {
            origin: origin.clone(),
            object,
        }));
    }
    Ok(documents)
}
