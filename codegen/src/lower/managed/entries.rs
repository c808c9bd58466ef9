//! Which kinds a provider declares: their names, their versions, and the entries behind each.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostics::{Report, Span, Spanned};
use crate::glue::descriptor::Scope;
use crate::load::Provider;
use crate::load::decode::Decode;
use crate::load::document::{Node, Yaml};
use crate::load::mapping::{
    GvkKey, IamConfig, IamReferenceForm, Resource, ResourceReference, ServiceMapping, Text,
};
use crate::lower::{check_group, check_label, service_id};
use crate::model::{KindNames, ServiceId};
use crate::names::{self, MAX_KIND_LENGTH};

const CONFIG_CONNECTOR: &str = "cnrm.cloud.google.com";
const ALPHA: &str = "v1alpha1";

pub struct Declared<'a> {
    pub provider: &'a Provider,
    pub names: KindNames,
    pub scope: Scope,
    pub service: ServiceId,
    pub span: Span,
    /// The served versions, the stored one first.
    pub versions: Vec<String>,
    /// Sorted by locality.
    pub entries: Vec<Entry<'a>>,
}

pub struct Entry<'a> {
    pub mapping: &'a ServiceMapping,
    pub resource: Arc<Resource>,
    /// For an IAM kind, what its one reference reads.
    pub iam_form: Option<IamReferenceForm>,
}

impl Entry<'_> {
    fn version(&self) -> &Text {
        self.resource
            .version
            .as_ref()
            .unwrap_or(&self.mapping.spec.version)
    }
}

pub fn domain(provider: &Provider) -> &str {
    provider
        .file
        .domain
        .as_ref()
        .map_or(CONFIG_CONNECTOR, |domain| domain)
}

/// A group with the provider's `domain` in place of Config Connector's.
pub fn group(provider: &Provider, written: &str) -> String {
    match written
        .strip_suffix(CONFIG_CONNECTOR)
        .filter(|service| service.is_empty() || service.ends_with('.'))
    {
        Some(service) => format!("{service}{}", domain(provider)),
        None => written.into(),
    }
}

pub fn declared_kinds<'a>(provider: &'a Provider, report: &mut Report) -> Vec<Declared<'a>> {
    let mut kinds = BTreeMap::<_, Vec<Entry>>::new();
    for mapping in &provider.mappings {
        let group = checked_group(provider, mapping, report);
        for resource in &mapping.spec.resources {
            let own = Entry {
                mapping,
                resource: Arc::new(resource.clone()),
                iam_form: None,
            };
            let iam = resource
                .iam_config
                .iter()
                .filter(|_| !resource.direct)
                .flat_map(|config| iam_entries(provider, &own, config));
            for entry in Vec::from_iter(iam).into_iter().chain([own]) {
                kinds
                    .entry((group.clone(), entry.resource.kind.value.clone()))
                    .or_default()
                    .push(entry);
            }
        }
    }
    kinds
        .into_iter()
        .filter_map(|((group, _), entries)| declare(provider, group, entries, report))
        .collect()
}

fn checked_group(provider: &Provider, mapping: &ServiceMapping, report: &mut Report) -> String {
    let written = &mapping.metadata.name;
    let group = group(provider, written);
    if group == CONFIG_CONNECTOR || group.ends_with(&format!(".{CONFIG_CONNECTOR}")) {
        report
            .error(
                &written.span,
                format!("CRDs in `{group}` would replace Config Connector's in a cluster"),
            )
            .help("set a `domain` of your own in provider.yaml");
    } else if names::is_protected_group(&group) {
        report
            .error(
                &written.span,
                format!("the group `{group}` belongs to the Kubernetes project"),
            )
            .help("use a domain of your own");
    } else {
        check_group(&group, &written.span, report);
    }
    group
}

fn declare<'a>(
    provider: &'a Provider,
    group: String,
    mut entries: Vec<Entry<'a>>,
    report: &mut Report,
) -> Option<Declared<'a>> {
    check_agreement(&entries, report);
    entries.sort_by_key(|entry| entry.resource.locationality.as_deref().copied());
    let first = entries.first().filter(|first| !first.resource.direct)?;
    let kind = &first.resource.kind;
    if kind.len() > MAX_KIND_LENGTH {
        report
            .error(
                &kind.span,
                format!("the kind {kind} is over {MAX_KIND_LENGTH} characters"),
            )
            .help("choose a shorter `kind`");
    } else if !kind.starts_with(|c: char| c.is_ascii_uppercase())
        || !kind.chars().all(|c| c.is_ascii_alphanumeric())
    {
        report
            .error(&kind.span, format!("`{kind}` is not a valid kind"))
            .help("use letters and digits, and start with a capital");
    }
    let resources = || entries.iter().map(|entry| &entry.resource);
    let plural = resources().find_map(|resource| resource.plural.as_ref());
    let short_names = resources().flat_map(|resource| &resource.short_names);
    let labels = plural
        .map(|plural| (plural, "plural"))
        .into_iter()
        .chain(short_names.clone().map(|name| (name, "short name")));
    for (name, what) in labels.chain(
        resources()
            .flat_map(|resource| &resource.categories)
            .map(|name| (name, "category")),
    ) {
        check_label(name, what, &name.span, report);
    }
    let service = &first.mapping.spec.name;
    check_label(
        &service.to_lowercase(),
        "service name",
        &service.span,
        report,
    );
    Some(Declared {
        provider,
        names: KindNames {
            group,
            kind: kind.value.clone(),
            list_kind: format!("{kind}List"),
            plural: plural.map_or_else(|| names::plural(kind), |plural| plural.value.clone()),
            singular: kind.to_lowercase(),
            short_names: unique(short_names),
        },
        scope: provider.file.scope.unwrap_or_default(),
        service: service_id(provider, &service.to_lowercase()),
        span: kind.span.clone(),
        versions: versions(first, report),
        entries,
    })
}

pub fn unique<'t>(texts: impl Iterator<Item = &'t Text>) -> Vec<String> {
    let mut unique = Vec::new();
    for text in texts {
        unique.extend((!unique.contains(&text.value)).then(|| text.value.clone()));
    }
    unique
}

fn versions(entry: &Entry, report: &mut Report) -> Vec<String> {
    let own = entry.version();
    check_label(own, "version", &own.span, report);
    let mut versions = vec![own.value.clone()];
    versions
        .extend((entry.resource.v1alpha1_to_v1beta1 && own.value != ALPHA).then(|| ALPHA.into()));
    if let Some(storage) = &entry.resource.storage_version {
        if !versions.contains(storage) {
            report
                .error(
                    &storage.span,
                    format!("the storage version {storage} is not served"),
                )
                .help(format!(
                    "the entry serves {}; `v1alpha1ToV1beta1: true` adds {ALPHA}",
                    versions.join(" and ")
                ));
        }
        versions.sort_by_key(|version| *version != storage.value);
    }
    versions
}

/// The entries of one kind become one CRD, so they must differ in locality and agree on the rest.
fn check_agreement(entries: &[Entry], report: &mut Report) {
    for (index, entry) in entries.iter().enumerate().skip(1) {
        let (own, first) = (&entry.resource, &entries[0].resource);
        let (name, kind) = (&own.name, &own.kind);
        let same_place = entries[..index]
            .iter()
            .map(|earlier| &earlier.resource)
            .find(|earlier| {
                earlier.locationality == own.locationality
                    || earlier.locationality.is_none()
                    || own.locationality.is_none()
            });
        if let Some(earlier) = same_place {
            // An IAM kind repeats the fault of the kind that it belongs to.
            if entry.iam_form.is_none() || entries[0].iam_form.is_none() {
                report
                    .error(&name.span, format!("`{name}` is a second entry of the kind {kind}, and no `locationality` tells them apart"))
                    .also(&earlier.name.span, "the other entry")
                    .help("give each entry its own `locationality`, or its own `kind`");
            }
        } else if let Some(key) = disagreement(&entries[0], entry) {
            report
                .error(
                    &name.span,
                    format!("the entries of the kind {kind} disagree on {key}"),
                )
                .also(&first.name.span, "the other entry");
        }
    }
}

fn disagreement(first: &Entry, second: &Entry) -> Option<&'static str> {
    fn both_stated<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
        a.is_some() && b.is_some() && a != b
    }
    let (a, b) = (&*first.resource, &*second.resource);
    let resource_id = |r: &Resource| {
        r.resource_id
            .clone()
            .map(|id| (id.target_field, id.value_template))
    };
    let parents = |r: &Resource| {
        BTreeMap::from_iter(
            r.hierarchical_references
                .iter()
                .map(|h| (*h.parent_type, h.key.value.clone())),
        )
    };
    let iam = |r: &Resource| {
        r.iam_config
            .as_ref()
            .map(|iam| (iam.supports_conditions, iam.audit_config_name.is_some()))
    };
    let described_apart = |own: &ResourceReference| {
        b.resource_references
            .iter()
            .any(|other| own.tf_field == other.tf_field && own.description != other.description)
    };
    let checks = [
        (
            "`version`",
            first.version() != second.version()
                || a.v1alpha1_to_v1beta1 != b.v1alpha1_to_v1beta1
                || a.storage_version != b.storage_version,
        ),
        ("`plural`", both_stated(&a.plural, &b.plural)),
        ("`resourceID`", resource_id(a) != resource_id(b)),
        ("`hierarchicalReferences`", parents(a) != parents(b)),
        ("`direct`", a.direct != b.direct),
        (
            "`reconciliationIntervalInSeconds`",
            both_stated(
                &a.reconciliation_interval_in_seconds,
                &b.reconciliation_interval_in_seconds,
            ),
        ),
        ("`iamConfig`", iam(a) != iam(b)),
        (
            "the `description` of a reference",
            a.resource_references.iter().any(described_apart),
        ),
    ];
    checks
        .into_iter()
        .find_map(|(key, differs)| differs.then_some(key))
}

/// The entries that an `iamConfig` stands for, as if a user had written them.
fn iam_entries<'a>(provider: &Provider, of: &Entry<'a>, config: &IamConfig) -> Vec<Entry<'a>> {
    let entry = |(suffix, name): (&str, &Text)| {
        let text = |value: &str| Spanned::new(value.to_owned(), &name.span);
        let gvk = GvkKey {
            span: name.span.clone(),
            group: of.mapping.metadata.name.clone(),
            version: of.version().clone(),
            kind: of.resource.kind.clone(),
        };
        let reference = ResourceReference {
            tf_field: Some(config.reference_field.name.clone()),
            gvk: Some(gvk),
            ..with_keys(&[], &name.span)?
        };
        let schema = provider
            .schema
            .as_ref()
            .and_then(|schema| schema.resources.get(name.as_str()));
        let has_condition = schema.is_some_and(|schema| {
            schema
                .attributes
                .iter()
                .any(|attribute| attribute.name == "condition")
        });
        let resource = Resource {
            version: of.resource.version.clone(),
            v1alpha1_to_v1beta1: of.resource.v1alpha1_to_v1beta1,
            storage_version: of.resource.storage_version.clone(),
            locationality: of.resource.locationality.clone(),
            resource_references: vec![reference],
            ignored_fields: Vec::from_iter(
                (has_condition && !config.supports_conditions).then(|| text("condition")),
            ),
            ..with_keys(
                &[
                    ("name", name),
                    ("kind", &format!("{}{suffix}", of.resource.kind)),
                ],
                &name.span,
            )?
        };
        Some(Entry {
            mapping: of.mapping,
            resource: Arc::new(resource),
            iam_form: Some(config.reference_field.form),
        })
    };
    config.kinds().filter_map(entry).collect()
}

/// A record with these keys, and the defaults for the rest.
fn with_keys<T: Decode>(keys: &[(&str, &str)], span: &Span) -> Option<T> {
    let entry = |(key, text): &(&str, &str)| {
        (
            Spanned::new(key.to_string(), span),
            Node {
                by_key: Vec::new(),
                span: span.clone(),
                value: Yaml::Text(text.to_string()),
            },
        )
    };
    T::decode(
        &Node {
            by_key: Vec::new(),
            span: span.clone(),
            value: Yaml::Map(keys.iter().map(entry).collect()),
        },
        &mut Report::default(),
    )
}
