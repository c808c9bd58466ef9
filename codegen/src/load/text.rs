//! Files as text, within limits.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::diagnostics::{Quoting, Report, Source};

const MIB: u64 = 1024 * 1024;
pub const MAX_YAML_BYTES: u64 = 64 * MIB;
/// Packed or unpacked. The largest real schema is about 15 MB.
pub const MAX_SCHEMA_BYTES: u64 = 256 * MIB;

/// A file that diagnostics can point into.
pub fn source(path: &Path, quoting: Quoting, report: &mut Report) -> Option<Arc<Source>> {
    let text = read_or_report(path, MAX_YAML_BYTES, report)?;
    Some(Source::new(path, text, quoting))
}

/// The same, for a file that may be quoted only if all its documents have one of these kinds.
pub fn source_of_kinds(path: &Path, kinds: &[&str], report: &mut Report) -> Option<Arc<Source>> {
    let text = read_or_report(path, MAX_YAML_BYTES, report)?;
    let quoting = super::quoting::of_kinds(&text, kinds);
    Some(Source::new(path, text, quoting))
}

pub fn read_or_report(path: &Path, limit: u64, report: &mut Report) -> Option<String> {
    read(path, limit)
        .map_err(|error| report.failure(format!("cannot read {}: {error}", path.display())))
        .ok()
}

/// The `.hbs` files of a folder, by name without the extension.
pub fn templates(folder: &Path, report: &mut Report) -> Vec<(String, Arc<Source>)> {
    let Ok(entries) = std::fs::read_dir(folder)
        .map_err(|error| report.failure(format!("cannot read {}: {error}", folder.display())))
    else {
        return Vec::new();
    };
    let template = |entry: std::fs::DirEntry| {
        let file_name = entry.file_name();
        let name = file_name.to_str()?.strip_suffix(".hbs");
        let name = name.filter(|name| !name.starts_with('.'))?;
        Some((
            name.to_owned(),
            source(&entry.path(), Quoting::Allowed, report)?,
        ))
    };
    entries.flatten().filter_map(template).collect()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| {
        extensions
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    })
}

pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gz")
}

/// Reads a file, or standard input for `-`. A `.gz` file is unpacked.
pub fn read(path: &Path, limit: u64) -> io::Result<String> {
    if path == Path::new("-") {
        return decode(io::stdin(), 0, limit);
    }
    let file = File::open(path)?;
    match file.metadata()?.len() {
        size if size > limit => Err(too_large(limit)),
        _ if is_gzip(path) => decode(flate2::read::MultiGzDecoder::new(file), 0, limit)
            .map_err(|error| io::Error::other(format!("cannot unpack it as gzip: {error}"))),
        size => decode(file, size, limit),
    }
}

pub fn decode(reader: impl Read, size: u64, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(size as usize);
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large(limit));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = text
                .lines()
                .position(|line| line.contains(char::REPLACEMENT_CHARACTER))
                .unwrap_or(0)
                + 1;
            Err(io::Error::other(format!(
                "line {line} is not UTF-8 text; save the file as UTF-8"
            )))
        }
    }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is over the limit of {} MiB", limit / MIB))
}
