//! Finding a provider's executable, and its version, without running anything.

use std::path::{Path, PathBuf};

use super::version::{allows, precedence};

const PREFIX: &str = "terraform-provider-";

/// A provider's executable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary {
    pub path: PathBuf,
    /// The last part of the provider's address, such as `aws`.
    pub name: String,
    /// `HOST/NAMESPACE/NAME`, if the folders show it.
    pub address: Option<String>,
    /// The version, if a folder or the file's name shows it.
    pub version: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("cannot read {}: {error}", path.display())]
    Unreadable {
        path: PathBuf,
        error: std::io::Error,
    },
    #[error("{} holds no unpacked binary of {address} for {}", folder.display(), platform())]
    NoProvider { folder: PathBuf, address: String },
    #[error("{} has no version {wanted} of {address}, only {}", folder.display(), present.join(", "))]
    NoVersion {
        folder: PathBuf,
        address: String,
        wanted: String,
        present: Vec<String>,
    },
}

impl Binary {
    /// Finds `[[HOST/]NAMESPACE/]NAME` at the newest release that `version` allows. That is a
    /// version, or a constraint such as `~> 6.0`.
    ///
    /// `place` is the binary itself, a folder that holds it, or a plugin folder laid out as
    /// `HOST/NAMESPACE/NAME/VERSION/OS_ARCH/`.
    pub fn find(place: &Path, address: &str, version: Option<&str>) -> Result<Self, FindError> {
        let address = address.to_lowercase();
        let mut found = if metadata(place)?.is_file() {
            vec![Self::at(place)?]
        } else {
            candidates(place, &address)
        };
        if found.is_empty() {
            let folder = place.into();
            return Err(FindError::NoProvider { folder, address });
        }
        found.sort_by_key(|binary| std::cmp::Reverse(binary.version.as_deref().map(precedence)));
        let Some(wanted) = version else {
            return Ok(found.remove(0));
        };
        let is_allowed = |it: &&Self| it.version.as_deref().is_some_and(|own| allows(wanted, own));
        let allowed = found.iter().find(is_allowed);
        let unversioned = found.iter().find(|it| it.version.is_none());
        match allowed.or(unversioned) {
            Some(binary) => Ok(binary.clone()),
            None => Err(FindError::NoVersion {
                folder: place.into(),
                address,
                wanted: wanted.into(),
                present: found.into_iter().filter_map(|it| it.version).collect(),
            }),
        }
    }

    /// The executable at `path`, described by its name and the folders above it.
    pub fn at(path: &Path) -> Result<Self, FindError> {
        metadata(path)?;
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let file = file_name(&path);
        let stem = file.trim_start_matches(PREFIX).trim_end_matches(".exe");
        let mut parts = stem.split('_');
        let name = parts.next().unwrap_or_default().to_owned();
        let in_name = parts.next().map(|part| part.trim_start_matches('v'));
        let mut version = in_name.filter(|it| is_version(it)).map(String::from);

        let mut address = None;
        let folders: Vec<String> = path.ancestors().skip(1).take(5).map(file_name).collect();
        if let [target, folder_version, folder_name, namespace, host] = &folders[..]
            && *target == platform()
            && is_version(folder_version)
        {
            version = Some(folder_version.clone());
            address = Some(format!("{host}/{namespace}/{folder_name}"));
        }
        Ok(Self {
            path,
            name,
            address,
            version,
        })
    }
}

fn candidates(folder: &Path, address: &str) -> Vec<Binary> {
    let mut parts = address.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let namespace = parts.next().unwrap_or("hashicorp");
    // Terraform and OpenTofu assume different hosts, so an address without one takes any.
    let hosts = match parts.next() {
        Some(host) => vec![folder.join(host)],
        None => children(folder),
    };
    let versions = hosts
        .iter()
        .flat_map(|host| children(&host.join(namespace).join(name)));
    let unpacked = versions.flat_map(|version| children(&version.join(platform())));
    unpacked
        .chain(children(folder))
        .filter(|path| file_name(path).starts_with(PREFIX) && is_executable(path))
        .filter_map(|path| Binary::at(&path).ok())
        .filter(|binary| binary.name == name)
        .collect()
}

fn metadata(path: &Path) -> Result<std::fs::Metadata, FindError> {
    path.metadata().map_err(|error| FindError::Unreadable {
        path: path.into(),
        error,
    })
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into()
}

/// Archives and checksums lie beside binaries, under much the same name.
fn is_executable(path: &Path) -> bool {
    let name = file_name(path);
    let other = [".zip", ".sig", ".json", "SUMS"];
    path.is_file() && !other.iter().any(|ending| name.ends_with(ending))
}

fn is_version(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit()) && text.contains('.')
}

/// This machine, as Go names it.
fn platform() -> String {
    let os = match std::env::consts::OS {
        "macos" => "darwin",
        other => other,
    };
    let arch = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{os}_{arch}")
}
