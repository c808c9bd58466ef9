//! The first stage: files become typed inputs that know where they were written.

pub mod accepted;
pub mod crd;
pub mod decode;
pub mod descriptions;
mod discover;
mod dispatch;
pub mod document;
pub mod facts;
pub mod frozen;
mod guard;
mod lookup;
pub mod mapping;
pub mod overrides;
pub mod provider;
pub mod published;
mod quoting;
pub mod settings;
mod syntax;
pub mod terraform;
pub mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::diagnostics::Report;
use crd::CrdDocument;
pub use discover::{FolderLayout, provider_folders};
pub use dispatch::{Documents, parse_documents};
pub use document::manifests;
pub use guard::InputFiles;
use mapping::ServiceMapping;
use provider::{PROVIDER_FILE, ProviderFile};
use settings::{PackageSettings, SETTINGS_FILE};
use terraform::ProviderSchema;
pub use text::templates;

/// Everything under `--mappings`.
pub struct Mappings {
    pub layout: FolderLayout,
    pub providers: Vec<Provider>,
    pub package: Option<PackageSettings>,
    pub files: InputFiles,
}

/// One provider folder.
pub struct Provider {
    pub file: ProviderFile,
    pub mappings: Vec<ServiceMapping>,
    pub crds: Vec<CrdDocument>,
    pub frozen: Vec<frozen::FrozenInput>,
    /// `None` if the folder needs none, or if it could not be read.
    pub schema: Option<ProviderSchema>,
    pub facts: Option<crate::facts::Facts>,
    pub descriptions: descriptions::Descriptions,
}

/// Reads a provider folder, or a folder of them.
pub fn inputs(mappings: &Path, report: &mut Report) -> Mappings {
    let (layout, folders) = provider_folders(mappings, report);
    let read = report.par_map(folders, |folder, report| provider(&folder, report));
    let mut providers = Vec::new();
    let mut files = InputFiles {
        root: mappings.into(),
        ..InputFiles::default()
    };
    for (provider, own) in read.into_iter().flatten() {
        providers.push(provider);
        files.used.extend(own.used);
        files.blank.extend(own.blank);
    }
    providers.sort_by(|a, b| a.file.name.value.cmp(&b.file.name.value));
    Mappings {
        layout,
        providers,
        package: settings::read(mappings, report),
        files,
    }
}

fn provider(folder: &Path, report: &mut Report) -> Option<(Provider, InputFiles)> {
    let file = provider::read(folder, report)?;
    let (mut own, mut other) = (report.branch(), report.branch());
    let schema_path = file.schema.as_ref().map(|path| folder.join(&path.value));
    let read_folder = || {
        let facts = file
            .facts
            .as_ref()
            .and_then(|name| facts::read(folder, name, &mut own));
        (
            documents_except(folder, schema_path.as_deref(), &mut own),
            facts,
        )
    };
    let ((documents, facts), schema_file) = rayon::join(read_folder, || {
        file.schema.as_ref().and_then(|path| {
            terraform::SchemaFile::read(&folder.join(&path.value), Some(&path.span), &mut other)
        })
    });
    report.absorb(own);
    report.absorb(other);
    let mut used = vec![folder.join(PROVIDER_FILE)];
    used.extend(documents.files().into_iter().map(PathBuf::from));
    let Documents {
        mappings,
        crds,
        frozen,
        blank_files,
    } = documents;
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
    if let (Some(facts), Some(schema), Some(name)) = (&facts, &schema, &file.facts) {
        facts::check_match(facts, schema, name, report);
    }
    let descriptions = file.descriptions.as_ref();
    let descriptions = descriptions.and_then(|name| descriptions::read(folder, name, report));
    let provider = Provider {
        descriptions: descriptions.unwrap_or_default(),
        file,
        mappings,
        crds,
        frozen,
        schema,
        facts,
    };
    let files = InputFiles {
        root: folder.into(),
        used,
        blank: blank_files,
    };
    Some((provider, files))
}

/// The mappings and the CRDs of a provider folder.
pub fn documents(folder: &Path, report: &mut Report) -> Documents {
    documents_except(folder, None, report)
}

/// The same, without reading the schema, which is large, to find that it is neither.
fn documents_except(folder: &Path, schema: Option<&Path>, report: &mut Report) -> Documents {
    let mut files = discover::files(folder, report);
    let own = [PROVIDER_FILE, SETTINGS_FILE].map(|name| folder.join(name));
    files.retain(|file| !own.contains(file) && Some(&**file) != schema);
    let frozen: Vec<_> = files
        .extract_if(.., |file| frozen::is_frozen_file(file))
        .collect();
    Documents {
        frozen: frozen::read_all(&frozen, report),
        ..dispatch::documents_in(&files, report)
    }
}
