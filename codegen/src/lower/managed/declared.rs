//! Which kinds a provider declares: their names, their versions, and the resources behind each.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::spec::{self, Declaration, KindSpec, ResourceSpec, VersionsSpec};
use super::{agreement, scopes};
use crate::diagnostics::{Report, Span};
use crate::glue::descriptor::Scope;
use crate::load::Provider;
use crate::load::frozen::FrozenInput;
use crate::load::mapping::{ServiceMapping, Text};
use crate::lower::{check_group, check_label, service_id};
use crate::model::{KindNames, ServiceId};
use crate::names::{self, MAX_KIND_LENGTH};

const CONFIG_CONNECTOR: &str = "cnrm.cloud.google.com";
const ALPHA: &str = "v1alpha1";

/// A kind, before its fields are known.
pub struct Declared<'a> {
    pub provider: &'a Provider,
    pub names: KindNames,
    pub scope: Scope,
    pub service: ServiceId,
    pub span: Span,
    /// The versions that the entries describe, the stored one first.
    pub versions: Vec<String>,
    /// The earlier versions that are served too.
    pub frozen: Vec<&'a FrozenInput>,
    /// What each entry says of the kind, sorted by locality.
    pub kinds: Vec<KindSpec>,
    /// Each entry's resource, in the same order.
    pub resources: Vec<Arc<ResourceSpec>>,
}

impl Declared<'_> {
    pub fn has_controller(&self) -> bool {
        self.provider.file.controller.is_some()
    }

    pub fn is_data_source(&self) -> bool {
        self.resources.iter().all(|it| it.is_data_source())
    }
}

/// The prefix of the provider's annotation keys.
pub fn domain(provider: &Provider) -> &str {
    provider
        .file
        .domain
        .as_ref()
        .map_or(CONFIG_CONNECTOR, |domain| domain)
}

/// A group with the provider's `domain` in place of Config Connector's.
pub fn group(provider: &Provider, written: &str) -> String {
    match scopes::before(written, CONFIG_CONNECTOR) {
        Some(service) => format!("{service}{}", domain(provider)),
        None => written.into(),
    }
}

pub fn kinds<'a>(provider: &'a Provider, report: &mut Report) -> Vec<Declared<'a>> {
    let of_mapping = |(scope, mapping): (Scope, Cow<ServiceMapping>), report: &mut Report| {
        let entries = mapping.spec.resources.iter();
        let declarations = entries.flat_map(|entry| spec::declarations(provider, &mapping, entry));
        (
            checked_group(provider, &mapping, report),
            scope,
            declarations.collect::<Vec<_>>(),
        )
    };
    scopes::check(provider, report);
    let mut kinds = BTreeMap::<_, Vec<Declaration>>::new();
    for (group, scope, declarations) in report.par_map(scopes::expand(provider), of_mapping) {
        for own in declarations {
            kinds
                .entry((group.clone(), own.kind.name.value.clone(), scope))
                .or_default()
                .push(own);
        }
    }
    let mut declared: Vec<_> = kinds
        .into_iter()
        .filter_map(|((group, _, scope), entries)| declare(provider, group, scope, entries, report))
        .collect();
    hand_out_frozen(provider, &mut declared, report);
    declared
}

fn checked_group(provider: &Provider, mapping: &ServiceMapping, report: &mut Report) -> String {
    let written = &mapping.metadata.name;
    let group = group(provider, written);
    if scopes::before(&group, CONFIG_CONNECTOR).is_some() {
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

/// `None` for a kind whose CRD is written by hand.
fn declare<'a>(
    provider: &'a Provider,
    group: String,
    scope: Scope,
    mut entries: Vec<Declaration>,
    report: &mut Report,
) -> Option<Declared<'a>> {
    agreement::check(&entries, report);
    entries.sort_by_key(|entry| entry.resource.locality.as_deref().copied());
    let (kinds, resources): (Vec<_>, Vec<_>) = entries
        .into_iter()
        .map(|own| (own.kind, Arc::new(own.resource)))
        .unzip();
    let first = kinds.first().filter(|first| !first.direct)?;
    check_names(first, &kinds, report);
    let name = &first.name;
    let plural = kinds.iter().find_map(|kind| kind.plural.as_ref());
    Some(Declared {
        provider,
        names: KindNames {
            group,
            kind: name.value.clone(),
            list_kind: format!("{name}List"),
            plural: plural.map_or_else(|| names::plural(name), |plural| plural.value.clone()),
            singular: name.to_lowercase(),
            short_names: unique(
                kinds
                    .iter()
                    .flat_map(|kind| &kind.short_names)
                    .map(|name| name.value.clone()),
            ),
        },
        scope,
        service: service_id(provider, &first.service.to_lowercase()),
        span: name.span.clone(),
        versions: versions(&first.versions, report),
        frozen: Vec::new(),
        kinds,
        resources,
    })
}

fn check_names(first: &KindSpec, all: &[KindSpec], report: &mut Report) {
    let kind = &first.name;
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
    let mut check = |names: &[Text], what| {
        for name in names {
            check_label(name, what, &name.span, report);
        }
    };
    for own in all {
        check(own.plural.as_slice(), "plural");
        check(&own.short_names, "short name");
        check(&own.categories, "category");
    }
    check_label(
        &first.service.to_lowercase(),
        "service name",
        &first.service.span,
        report,
    );
}

/// The first of each, in order.
pub fn unique<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut unique = Vec::new();
    for item in items {
        if !unique.contains(&item) {
            unique.push(item);
        }
    }
    unique
}

fn versions(spec: &VersionsSpec, report: &mut Report) -> Vec<String> {
    let own = &spec.own;
    check_label(own, "version", &own.span, report);
    let mut versions = vec![own.value.clone()];
    if spec.also_alpha && own.value != ALPHA {
        versions.push(ALPHA.into());
    }
    if let Some(storage) = &spec.stored {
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

/// Gives each kind its frozen versions. One that belongs to no kind is an error.
fn hand_out_frozen<'a>(provider: &'a Provider, kinds: &mut [Declared<'a>], report: &mut Report) {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for input in &provider.frozen {
        by_kind
            .entry((input.group.clone(), input.kind.clone()))
            .or_default()
            .push(input);
    }
    for kind in kinds {
        let id = (kind.names.group.clone(), kind.names.kind.clone());
        kind.frozen = by_kind.remove(&id).unwrap_or_default();
        if !kind.frozen.is_empty() && kind.versions.len() > 1 {
            let message = format!(
                "{} has frozen versions, so it cannot use `v1alpha1ToV1beta1`",
                id.1
            );
            report.error(&kind.span, message).help("remove that key");
        }
    }
    for input in by_kind.into_values().flatten() {
        let message = format!(
            "no entry has the kind {}.{}, of which this is a version",
            input.kind, input.group
        );
        report.error(&input.span, message).help(
            "a frozen version cannot be served alone; restore the entry, or remove this file",
        );
    }
}
