//! The entries of the mappings, with the kinds that each gives.

use std::path::{Path, PathBuf};

use crate::commands::diff::KindId;
use crate::diagnostics::Span;
use crate::load::mapping::IamConfig;
use crate::load::{Mappings, Provider};
use crate::lower::managed;

/// An entry in one scope.
pub struct MappedEntry {
    /// Its own kind, and then its IAM kinds.
    pub kinds: Vec<KindId>,
    pub terraform_type: String,
    pub version: String,
    /// The entry's map in its file.
    pub span: Span,
    pub provider_folder: PathBuf,
}

impl MappedEntry {
    /// What stays the same when its file is edited.
    pub fn identity(&self) -> (&KindId, &str) {
        (&self.kinds[0], &self.terraform_type)
    }

    /// What it shares with the same entry in another scope.
    pub fn place(&self) -> (&Path, usize) {
        (&self.span.source.path, self.span.range.start)
    }
}

pub fn folder(provider: &Provider) -> &Path {
    let file = &provider.file.span.source.path;
    file.parent().unwrap_or(Path::new(""))
}

pub fn all(inputs: &Mappings) -> Vec<MappedEntry> {
    let mut entries = Vec::new();
    for provider in &inputs.providers {
        for (_, mapping) in managed::scopes::expand(provider) {
            let group = managed::group(provider, &mapping.metadata.name);
            for resource in mapping.spec.resources.iter().filter(|own| !own.direct) {
                let iam = resource.iam_config.iter().flat_map(IamConfig::kinds);
                let suffixes = std::iter::once("").chain(iam.map(|(own, _)| own.kind_suffix()));
                let kind = |suffix| KindId {
                    kind: format!("{}{suffix}", resource.kind),
                    group: group.clone(),
                };
                let version = resource.version.as_ref().unwrap_or(&mapping.spec.version);
                entries.push(MappedEntry {
                    kinds: suffixes.map(kind).collect(),
                    terraform_type: resource.name.value.clone(),
                    version: version.value.clone(),
                    span: resource.span.clone(),
                    provider_folder: folder(provider).into(),
                });
            }
        }
    }
    entries
}
