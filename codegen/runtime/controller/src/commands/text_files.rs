//! Reading a file that a user names, and writing files without replacing any.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

pub struct NewFile {
    path: PathBuf,
    text: String,
    mode: u32,
}

impl NewFile {
    pub fn plain(path: PathBuf, text: String) -> Self {
        Self {
            path,
            text,
            mode: 0o666,
        }
    }

    /// Only its owner can read it.
    pub fn secret(path: &Path, text: String) -> Self {
        Self {
            path: path.into(),
            text,
            mode: 0o600,
        }
    }
}

/// UTF-8, or UTF-16 with a byte order mark. `largest` is in mebibytes.
pub fn read(name: &str, source: impl Read, largest: u64) -> Result<String, String> {
    let mut bytes = Vec::new();
    let size = source.take((largest << 20) + 1).read_to_end(&mut bytes);
    if size.map_err(|error| format!("{name}: {error}"))? as u64 > largest << 20 {
        return Err(format!("{name} is over the limit of {largest} MiB"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into()),
        _ if bytes.starts_with(b"\x1f\x8b") || bytes.starts_with(b"PK") => {
            Err(format!("{name} is an archive, not text"))
        }
        _ => Err(format!("{name} is not UTF-8 text; save it as UTF-8")),
    }
}

/// Fails unless the place is free. A file that is there may be the only copy of its secrets.
pub fn check_is_new(path: &Path) -> Result<(), String> {
    match fs::symlink_metadata(path) {
        Ok(_) => Err(format!(
            "{} exists already; remove it, or name another",
            path.display()
        )),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(format!("{}: {error}", path.display())),
    }
}

/// Writes all of them, or none.
pub fn write_new(files: &[NewFile]) -> Result<(), String> {
    let mut made = Vec::new();
    for NewFile { path, text, mode } in files {
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, *mode);
        let opened = options
            .write(true)
            .create_new(true)
            .open(path)
            .inspect(|_| made.push(path));
        if let Err(error) = opened.and_then(|mut file| file.write_all(text.as_bytes())) {
            made.iter().for_each(|it| _ = fs::remove_file(it));
            return Err(format!("cannot write {}: {error}", path.display()));
        }
    }
    Ok(())
}
