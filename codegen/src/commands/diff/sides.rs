//! The files of a generated tree that say what its API is, from a folder or from Git.

use std::io::{BufRead, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use rayon::prelude::*;

use super::is_api_file;
use crate::load::text;
use crate::sync::scan;
use crate::tree::INDEX_FILE;

/// Each file's path in the tree, and its text.
type Files = Result<Vec<(String, String)>, String>;

pub fn in_folder(out: &Path) -> Files {
    let entries = scan(out).map_err(|error| format!("cannot read {error}"))?;
    if !entries.contains_key(INDEX_FILE)
        && !entries
            .keys()
            .any(|path| path.contains('/') && is_api_file(path))
    {
        return Err(format!(
            "{} is not a folder that `codegen generate` wrote",
            out.display()
        ));
    }
    let read = |path: String| {
        let file = out.join(&path);
        text::read(&file, text::MAX_YAML_BYTES)
            .map(|text| (path, text))
            .map_err(|error| format!("cannot read {}: {error}", file.display()))
    };
    Vec::from_iter(entries.into_keys().filter(|path| is_api_file(path)))
        .into_par_iter()
        .map(read)
        .collect()
}

/// The same folder at a revision. If it was not there yet, it has no files.
pub fn at_revision(out: &Path, revision: &str) -> Files {
    let listing = git(
        out,
        &["ls-tree", "-r", "-z", "--end-of-options", revision, "."],
        Stdio::null(),
    )?;
    let listing = String::from_utf8_lossy(&listing);
    let entries = listing
        .split('\0')
        .filter_map(|entry| entry.split_once('\t'))
        .filter(|(_, path)| is_api_file(path));
    let (hashes, paths): (Vec<_>, Vec<_>) = entries
        .filter_map(|(details, path)| Some((details.rsplit(' ').next()?, path)))
        .unzip();

    // The list goes through a file, since two pipes could fill up and wait for each other.
    let requests = tempfile::tempfile().and_then(|mut file| {
        file.write_all(hashes.join("\n").as_bytes())
            .and_then(|()| file.rewind())
            .map(|()| file)
    });
    let blobs = git(
        out,
        &["cat-file", "--batch=%(objectsize)"],
        requests
            .map_err(|error| format!("cannot write a temporary file: {error}"))?
            .into(),
    )?;
    let mut rest = blobs.as_slice();
    let blob = |path: &str| {
        let (mut size, mut text) = (String::new(), String::new());
        rest.read_line(&mut size).ok()?;
        rest.by_ref()
            .take(size.trim().parse().ok()?)
            .read_to_string(&mut text)
            .ok()?;
        rest.skip_until(b'\n').ok()?;
        Some((path.to_owned(), text))
    };
    paths
        .into_iter()
        .map(blob)
        .collect::<Option<_>>()
        .ok_or_else(|| format!("cannot read the files of {revision}"))
}

fn git(folder: &Path, args: &[&str], input: Stdio) -> Result<Vec<u8>, String> {
    let output = Command::new("git")
        .arg("-C")
        .arg(folder)
        .args(args)
        .stdin(input)
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(format!(
            "git failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))
    }
}
