//! Files as text, within limits.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::diagnostics::{Quoting, Report, Severity, Source};

const MIB: u64 = 1024 * 1024;
pub const MAX_YAML_BYTES: u64 = 64 * MIB;
/// Packed or unpacked. The largest real schema is about 15 MB.
pub const MAX_SCHEMA_BYTES: u64 = 256 * MIB;

pub fn source(path: &Path, quoting: Quoting, report: &mut Report) -> Option<Arc<Source>> {
    match read(path, MAX_YAML_BYTES) {
        Ok(text) => {
            // A failed export leaves such a file, and its kinds would vanish without a word.
            if text.is_empty() && path.extension().is_none_or(|extension| extension != "hbs") {
                report.add(
                    Severity::Warning,
                    None,
                    format!("{} is empty", path.display()),
                );
            }
            Some(Source::new(path, text, quoting))
        }
        Err(error) => {
            report.failure(format!("cannot read {}: {error}", path.display()));
            None
        }
    }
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

fn decode(reader: impl Read, size: u64, limit: u64) -> io::Result<String> {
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
