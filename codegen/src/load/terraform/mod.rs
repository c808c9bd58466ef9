//! The output of `terraform providers schema -json`.
//!
//! A provider's file can be many megabytes, so only the resources in use are parsed in full.

mod block;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::text;
use crate::diagnostics::{Quoting, Report, Severity, Source, Span};
use crate::glue::template::DATA_PREFIX;
pub use block::{Attribute, ResourceSchema};

const BUILT_IN: &str = "terraform.io/builtin/";

/// One provider's resources.
pub struct ProviderSchema {
    pub address: String,
    /// The provider's version, if `codegen schema` saved the file.
    pub version: Option<String>,
    /// The provider's own block, which some snapshots lack.
    pub configuration: Option<ResourceSchema>,
    /// Every resource type of the provider.
    pub names: Vec<String>,
    /// Every data source, as `data.TYPE`.
    pub data_sources: Vec<String>,
    /// The types of both lists that were asked for and could be read.
    pub resources: BTreeMap<String, ResourceSchema>,
    pub identities: BTreeMap<String, IdentitySchema>,
}

/// The attributes that identify a resource, which Terraform 1.12 and later print.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct IdentitySchema {
    pub attributes: BTreeMap<String, IdentityAttribute>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct IdentityAttribute {
    pub required_for_import: bool,
}

pub struct SchemaFile {
    source: Arc<Source>,
    /// Where the file was named.
    named_at: Option<Span>,
}

#[derive(Deserialize)]
struct RawFile<'a> {
    format_version: Option<String>,
    /// How `codegen schema` made the file.
    #[serde(default)]
    snapshot: serde_json::Value,
    #[serde(borrow, default)]
    provider_schemas: BTreeMap<String, RawProvider<'a>>,
}

#[derive(Deserialize)]
pub struct RawProvider<'a> {
    #[serde(borrow, default)]
    provider: Option<&'a RawValue>,
    #[serde(skip)]
    version: Option<String>,
    #[serde(borrow, default)]
    pub resource_schemas: BTreeMap<String, &'a RawValue>,
    #[serde(borrow, default)]
    pub data_source_schemas: BTreeMap<String, &'a RawValue>,
    #[serde(borrow, default)]
    pub resource_identity_schemas: BTreeMap<String, &'a RawValue>,
}

impl ProviderSchema {
    /// Whether the provider has this resource type, or this `data.TYPE`.
    pub fn has(&self, name: &String) -> bool {
        let is_in = |names: &[String]| names.binary_search(name).is_ok();
        is_in(&self.names) || is_in(&self.data_sources)
    }
}

impl SchemaFile {
    pub fn read(path: &Path, named_at: Option<&Span>, report: &mut Report) -> Option<Self> {
        match text::read(path, text::MAX_SCHEMA_BYTES) {
            Ok(text) => Some(Self {
                named_at: named_at.cloned(),
                ..Self::new(path, text)
            }),
            Err(error) => {
                report.add(
                    Severity::Error,
                    named_at,
                    format!("cannot read the schema {}: {error}", path.display()),
                );
                None
            }
        }
    }

    /// A state file given by mistake holds secrets, so no line is ever quoted.
    pub fn new(path: &Path, text: String) -> Self {
        Self {
            source: Source::new(path, text, Quoting::Never),
            named_at: None,
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Parses the `wanted` resources of the provider `source`, or of the only one.
    pub fn provider(
        &self,
        source: Option<&str>,
        wanted: &(impl Fn(&str) -> bool + Sync),
        report: &mut Report,
    ) -> Option<ProviderSchema> {
        let (address, raw) = self.raw_provider(source, report)?;
        let data_sources = raw.data_source_schemas.iter();
        let data_sources: BTreeMap<_, _> = data_sources
            .map(|(name, json)| (format!("{DATA_PREFIX}{name}"), *json))
            .collect();
        let chosen: Vec<_> = raw
            .resource_schemas
            .iter()
            .chain(&data_sources)
            .filter(|(name, _)| wanted(name))
            .collect();
        let resources = report.par_map(chosen, |(name, json), report| {
            let schema = ResourceSchema::parse(json.get());
            let fault = |cause| {
                self.fault(
                    format!("the schema of `{name}` is invalid: {cause}"),
                    report,
                )
            };
            Some((name.clone(), schema.map_err(fault).ok()?))
        });
        let identity = |(name, json): (&String, &&RawValue)| {
            Some((name.clone(), serde_json::from_str(json.get()).ok()?))
        };
        Some(ProviderSchema {
            address,
            configuration: raw
                .provider
                .and_then(|json| ResourceSchema::parse(json.get()).ok()),
            version: raw.version,
            resources: resources.into_iter().flatten().collect(),
            identities: raw
                .resource_identity_schemas
                .iter()
                .filter_map(identity)
                .collect(),
            names: raw.resource_schemas.into_keys().collect(),
            data_sources: data_sources.into_keys().collect(),
        })
    }

    pub fn raw_provider(
        &self,
        source: Option<&str>,
        report: &mut Report,
    ) -> Option<(String, RawProvider<'_>)> {
        let mut providers = self.providers(report)?;
        providers.retain(|address, _| !address.starts_with(BUILT_IN) || source.is_some());
        let all = providers.keys().cloned().collect::<Vec<_>>().join(", ");
        if let Some(source) = source {
            providers.retain(|address, _| is_source_of(source, address));
        }
        let cause = match (providers.len(), source) {
            (1, _) => return providers.pop_first(),
            (0, None) => {
                "it holds no provider; run `init` in the Terraform folder before dumping it".into()
            }
            (0, Some(source)) => format!("it has no provider `{source}`, only {all}"),
            (_, _) => format!("it holds several providers; choose one as the `source`: {all}"),
        };
        self.fault(cause, report);
        None
    }

    fn providers(&self, report: &mut Report) -> Option<BTreeMap<String, RawProvider<'_>>> {
        const NOT_A_SCHEMA: &str = "it is not the output of `terraform providers schema -json`";
        let cause = match serde_json::from_str::<RawFile>(self.text()) {
            Ok(RawFile {
                format_version: Some(version),
                snapshot,
                mut provider_schemas,
            }) => match version.split('.').next() {
                Some("0" | "1") => {
                    for provider in provider_schemas.values_mut() {
                        provider.version = snapshot["provider_version"].as_str().map(String::from);
                    }
                    return Some(provider_schemas);
                }
                _ => format!("its format_version is {version}, and only 0.x and 1.x are known"),
            },
            Ok(_) => format!("{NOT_A_SCHEMA}: it has no `format_version`"),
            Err(_) if self.text().trim().is_empty() => "it is empty".into(),
            Err(error) if error.is_eof() => format!("it is cut short: {error}"),
            Err(error) if error.is_data() => format!(
                "{NOT_A_SCHEMA}: see line {} column {}",
                error.line(),
                error.column()
            ),
            Err(error) => format!("it is not JSON: {error}"),
        };
        self.fault(cause, report);
        None
    }

    fn fault(&self, cause: String, report: &mut Report) {
        report.add(
            Severity::Error,
            self.named_at.as_ref(),
            format!(
                "cannot use the schema {}: {cause}",
                self.source.path.display()
            ),
        );
    }
}

pub fn is_data_source(terraform_type: &str) -> bool {
    terraform_type.starts_with(DATA_PREFIX)
}

/// The last part of a provider's address.
pub fn short_name(address: &str) -> &str {
    address.rsplit('/').next().unwrap_or_default()
}

/// Whether a `source`, which may leave out the host and the namespace, names this address.
pub fn is_source_of(source: &str, address: &str) -> bool {
    format!("/{address}").ends_with(&format!("/{}", source.to_lowercase()))
}
