//! The first stage: files become typed inputs that know where they were written.

pub mod accepted;
pub mod crd;
pub mod decode;
pub mod document;
pub mod mapping;
pub mod overrides;
pub mod provider;
pub mod terraform;
pub mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostics::{Quoting, Report, Severity, Source, closest};
use crd::CrdDocument;
use decode::Decode;
use document::{Dialect, Node};
use mapping::ServiceMapping;
use provider::{PROVIDER_FILE, ProviderFile};
use terraform::ProviderSchema;

/// Everything under `--mappings`.
pub struct Mappings {
    pub layout: Layout,
    pub providers: Vec<Provider>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    OneProvider,
    FolderOfProviders,
}

/// One provider folder.
pub struct Provider {
    pub file: ProviderFile,
    pub mappings: Vec<ServiceMapping>,
    pub crds: Vec<CrdDocument>,
    /// `None` if the folder needs none, or if it could not be read.
    pub schema: Option<ProviderSchema>,
}

pub fn inputs(mappings: &Path, report: &mut Report) -> Mappings {
    let (layout, folders) = provider_folders(mappings, report);
    let providers = report.par_map(folders, |folder, report| provider(&folder, report));
    let mut providers: Vec<_> = providers.into_iter().flatten().collect();
    providers.sort_by(|a, b| a.file.name.value.cmp(&b.file.name.value));
    Mappings { layout, providers }
}

pub fn provider_folders(mappings: &Path, report: &mut Report) -> (Layout, Vec<PathBuf>) {
    if mappings.join(PROVIDER_FILE).exists() {
        return (Layout::OneProvider, vec![mappings.into()]);
    }
    let files = yaml_files(mappings, report);
    let is_provider = |file: &&PathBuf| file.ends_with(PROVIDER_FILE);
    let folders: Vec<PathBuf> = files
        .iter()
        .filter(is_provider)
        .filter_map(|file| Some(file.parent()?.into()))
        .collect();
    if folders.is_empty() && mappings.is_dir() {
        let message = format!(
            "{} holds no {PROVIDER_FILE}, and no folder that does",
            mappings.display()
        );
        report
            .failure(message)
            .help("name another folder with `--mappings`, or start one with `codegen init`");
    }
    let is_stray = |file: &&PathBuf| {
        !folders.is_empty() && !folders.iter().any(|folder| file.starts_with(folder))
    };
    for file in files.iter().filter(is_stray) {
        let Documents { mappings, crds } = documents_in(file, report);
        if !mappings.is_empty() || !crds.is_empty() {
            let message = format!("{} is in no provider folder", file.display());
            report
                .failure(message)
                .help(format!("move it beside a {PROVIDER_FILE}"));
        }
    }
    (Layout::FolderOfProviders, folders)
}

fn provider(folder: &Path, report: &mut Report) -> Option<Provider> {
    let file = provider::read(folder, report)?;
    let (mut own, mut other) = (Report::default(), Report::default());
    let (Documents { mappings, crds }, schema_file) = rayon::join(
        || documents(folder, &mut own),
        || {
            file.schema.as_ref().and_then(|path| {
                terraform::SchemaFile::read(&folder.join(&path.value), Some(&path.span), &mut other)
            })
        },
    );
    report.absorb(own);
    report.absorb(other);
    if let (None, Some(mapping)) = (&file.schema, mappings.first()) {
        report
            .error(
                &file.span,
                "the folder has ServiceMappings, but no `schema` is named",
            )
            .also(&mapping.span, "this needs one")
            .help("save one with `codegen schema`, and name it here");
    }
    let wanted: BTreeSet<&str> = mappings
        .iter()
        .flat_map(ServiceMapping::terraform_types)
        .collect();
    let source = file.source.as_ref().map(|source| source.as_str());
    let schema = schema_file
        .and_then(|schema| schema.provider(source, &|name| wanted.contains(name), report));
    Some(Provider {
        file,
        mappings,
        crds,
        schema,
    })
}

/// The documents of some YAML files, by kind.
#[derive(Default)]
pub struct Documents {
    pub mappings: Vec<ServiceMapping>,
    pub crds: Vec<CrdDocument>,
}

pub fn documents(folder: &Path, report: &mut Report) -> Documents {
    let mut files = yaml_files(folder, report);
    files.retain(|file| *file != folder.join(PROVIDER_FILE));
    let mut all = Documents::default();
    for found in report.par_map(files, |file, report| documents_in(&file, report)) {
        all.mappings.extend(found.mappings);
        all.crds.extend(found.crds);
    }
    all
}

fn documents_in(file: &Path, report: &mut Report) -> Documents {
    text::source(file, Quoting::Allowed, report)
        .map(|source| parse_documents(&source, report))
        .unwrap_or_default()
}

pub fn parse_documents(source: &Arc<Source>, report: &mut Report) -> Documents {
    let mut found = Documents::default();
    // CRDs are large and need no positions, so the faster reader goes first where it may apply.
    if source.text.contains(crd::KIND) {
        let Some(read) = crd::read(source, report) else {
            return found;
        };
        found.crds = read.crds;
        if !read.needs_positions {
            return found;
        }
    }
    for document in document::parse(source, Dialect::Mapping, report) {
        for item in document.listed_items() {
            found.mappings.extend(by_kind(item, report));
        }
    }
    found
}

fn by_kind(document: &Node, report: &mut Report) -> Option<ServiceMapping> {
    const KINDS: [&str; 2] = [mapping::KIND, crd::KIND];
    let help = "a provider folder holds ServiceMappings and CustomResourceDefinitions";
    let Some((node, kind)) = document
        .get("kind")
        .and_then(|node| Some((node, node.as_text()?)))
    else {
        report
            .error(&document.span, "this document has no `kind`")
            .help(help);
        return None;
    };
    // Skipping a mistyped mapping would take its kinds out of the API.
    let api_version = document
        .get("apiVersion")
        .and_then(Node::as_text)
        .unwrap_or_default();
    let is_slip = ["core.cnrm.", "apiextensions."]
        .iter()
        .any(|group| api_version.starts_with(group))
        || closest(kind, KINDS).is_some()
        || KINDS.iter().any(|known| known.starts_with(kind));
    match kind {
        mapping::KIND => return ServiceMapping::decode(document, report),
        crd::KIND | accepted::ACCEPTANCE_KIND => {}
        _ if is_slip => {
            report
                .error(&node.span, format!("unknown kind `{kind}`"))
                .help(help)
                .suggest(kind, KINDS);
        }
        // An operator's bundle also holds its Deployment, and maybe a Secret, so nothing is quoted.
        _ => {
            let message = format!(
                "the `{kind}` at {} is not an input, and is skipped",
                node.span
            );
            report.add(Severity::Warning, None, message).help(help);
        }
    }
    None
}

/// Hidden entries are editors' and Git's, and a generated tree is never input.
fn yaml_files(folder: &Path, report: &mut Report) -> Vec<PathBuf> {
    let is_input = |entry: &walkdir::DirEntry| {
        let is_output =
            || entry.file_type().is_dir() && entry.path().join(crate::tree::INDEX_FILE).exists();
        entry.depth() == 0
            || !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_output()
    };
    let is_yaml = |path: &Path| {
        path.extension()
            .is_some_and(|e| e.eq_ignore_ascii_case("yaml") || e.eq_ignore_ascii_case("yml"))
    };
    let is_hidden = |path: &Path| {
        path != folder
            && path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_input)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_yaml(entry.path()) => {
                files.push(entry.into_path())
            }
            Ok(entry) if entry.depth() == 0 && entry.file_type().is_file() => {
                report.failure(format!(
                    "{} is a file, and a folder is needed",
                    folder.display()
                ));
            }
            Ok(_) => {}
            // An editor's lock file is a link to nowhere.
            Err(error) if error.path().is_some_and(is_hidden) => {}
            Err(error) => {
                let cause = error
                    .io_error()
                    .map_or_else(|| error.to_string(), ToString::to_string);
                report.failure(format!(
                    "cannot read {}: {cause}",
                    error.path().unwrap_or(folder).display()
                ));
            }
        }
    }
    files
}

/// The `.hbs` files of a folder, by name without the extension.
pub fn templates(folder: &Path, report: &mut Report) -> Vec<(String, Arc<Source>)> {
    let entries = std::fs::read_dir(folder)
        .map_err(|error| report.failure(format!("cannot read {}: {error}", folder.display())));
    let paths = Vec::from_iter(
        entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path()),
    );
    let template = |path: &PathBuf| {
        let name = path
            .file_name()?
            .to_str()?
            .strip_suffix(".hbs")
            .filter(|name| !name.starts_with('.'))?;
        Some((
            name.to_owned(),
            text::source(path, Quoting::Allowed, report)?,
        ))
    };
    paths.iter().filter_map(template).collect()
}

/// The objects in some manifests. They may be Secrets, so no diagnostic quotes them.
pub fn manifests(files: &[PathBuf], report: &mut Report) -> Vec<Node> {
    let read = |file: &PathBuf, report: &mut Report| {
        let source = text::source(file, Quoting::Never, report)?;
        Some(document::parse(&source, Dialect::Manifest, report))
    };
    report
        .par_map(files, read)
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}
