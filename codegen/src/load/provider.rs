//! `provider.yaml`.

use std::path::Path;

use super::decode::{Decode, Enabled, Keyed, decoded_enum, record};
use super::document::{self, Dialect};
use super::overrides::{FieldOverride, ScalarType};
use super::published::{
    Admission, EnvelopeField, PackageMetadata, PublishedSettings, ResourceDefaults, Scopes,
};
use crate::diagnostics::{Report, Source, Spanned};
use crate::glue::descriptor::Scope;

pub const PROVIDER_FILE: &str = "provider.yaml";

record! {
    pub struct ProviderFile {
        /// A short name: the prefix of crates and features, and the third CRD category.
        "name" => name: Spanned<String>,
        /// The output of `terraform providers schema -json`, relative to this file: `.json` or `.json.gz`.
        "schema" => schema: Option<Spanned<String>>,
        /// What `codegen probe` learned from the provider's binary, relative to this file.
        "facts" => facts: Option<Spanned<String>>,
        /// Prose for the fields, relative to this file. `--docs` and `codegen takeover` write it.
        "descriptions" => descriptions: Option<Spanned<String>>,
        /// Which provider, when the schema file holds several.
        "source" => source: Option<Spanned<String>>,
        /// Where objects live. The default is `Namespaced`.
        "scope" => scope: Option<Scope>,
        /// Makes each entry a kind of both scopes, in groups with these endings.
        "scopes" => scopes: Option<Scopes>,
        /// What the CRDs leave to the provider to check.
        "admission" => admission: Option<Admission>,
        /// The members of `spec` from earlier releases of Crossplane that the CRDs keep.
        "envelope" => envelope: Vec<EnvelopeField>,
        /// Keys for each entry that does not state them.
        "resourceDefaults" => resource_defaults: Option<ResourceDefaults>,
        /// Replaces `cnrm.cloud.google.com` in groups and annotation keys.
        "domain" => domain: Option<Spanned<String>>,
        /// Overrides for every resource that has the path. A resource's own win, key by key.
        "fields" => fields: Keyed<FieldOverride>,
        /// `plain` takes the schema's word on which fields are secret. The default is `error`.
        "unmarkedSecrets" => unmarked_secrets: Option<UnmarkedSecrets>,
        /// Fields of `forProvider` that are never sent to Terraform.
        "injectedFields" => injected_fields: Keyed<InjectedField>,
        /// Also generate a provider that is ready to deploy. `{}` takes the defaults.
        "controller" => controller: Option<Enabled<ControllerSettings>>,
        /// What the provider needs in order to start when it is probed. Never real credentials.
        "probe" => probe: Option<ProbeSettings>,
    }
}

record! {
    pub struct ControllerSettings {
        /// The API group of the configuration kinds. The default is `domain`.
        "group" => group: Option<Spanned<String>>,
        /// The provider's arguments that a namespaced `ProviderConfig` has. Without this, there is none.
        "tenantArguments" => tenant_arguments: Option<Spanned<Vec<Spanned<String>>>>,
        /// Files and folders that the processes of cluster configurations may read, as absolute paths.
        "files" => files: Vec<Spanned<String>>,
        /// Whether an argument of the provider, by its path, is a secret.
        "sensitive" => sensitive: Keyed<bool>,
        /// Whether a block of the provider, by its path, is one object and not a list.
        "singleton" => singleton: Keyed<bool>,
        /// Keeps an argument that the provider has removed, by its path, deprecated and unsent. The
        /// value is its old Terraform type.
        "removed" => removed: Keyed<serde_json::Value>,
        /// Serves configuration CRDs from this folder, in place of generated ones.
        "published" => published: Option<PublishedSettings>,
        /// The name and the annotations of the Crossplane package.
        "package" => package: Option<PackageMetadata>,
    }
}

record! {
    pub struct ProbeSettings {
        /// Arguments of the provider's own block. `{{listener}}` and `{{port}}` stand for the
        /// address that refuses its requests.
        "configuration" => configuration: Keyed<serde_json::Value>,
        /// Variables for its otherwise empty environment.
        "environment" => environment: Keyed<String>,
    }
}

record! {
    pub struct InjectedField {
        /// The field's type.
        "type" => scalar: ScalarType,
        /// Every object must set it.
        "required" => required: bool,
        /// What the field means.
        "description" => description: Option<String>,
    }
}

decoded_enum! {
    /// What happens to a field that looks secret, and that neither the schema nor the mapping marks.
    pub enum UnmarkedSecrets {
        "error" => Error,
        "plain" => Plain,
    }
}

decoded_enum!(Scope { "Namespaced" => Namespaced, "Cluster" => Cluster, });

impl ProviderFile {
    /// The scopes that the entries give kinds of.
    pub fn scopes(&self) -> Vec<Scope> {
        match self.scopes {
            Some(_) => vec![Scope::Namespaced, Scope::Cluster],
            None => vec![self.scope.unwrap_or_default()],
        }
    }

    pub fn controller(&self) -> Option<&ControllerSettings> {
        self.controller.as_ref().map(|enabled| &enabled.0)
    }
}

pub fn read(folder: &Path, report: &mut Report) -> Option<ProviderFile> {
    let path = folder.join(PROVIDER_FILE);
    let text = super::text::read_or_report(&path, super::text::MAX_YAML_BYTES, report)?;
    let quoting = super::quoting::of_settings(&text);
    parse(&Source::new(path, text, quoting), report)
}

pub fn parse(source: &std::sync::Arc<Source>, report: &mut Report) -> Option<ProviderFile> {
    let mut own = Report::default();
    let documents = document::parse(source, Dialect::Mapping, &mut own);
    let file = match documents.as_slice() {
        _ if own.has_errors() => None,
        [document] => ProviderFile::decode(document, &mut own),
        [] => {
            own.error(&source.span(0..0), format!("{PROVIDER_FILE} is empty"))
                .help("it needs at least a `name`");
            None
        }
        [_, second, ..] => {
            own.error(
                &second.span,
                format!("{PROVIDER_FILE} holds more than one document"),
            )
            .help("move this one to a file of its own");
            None
        }
    };
    report.absorb(own);
    file
}
