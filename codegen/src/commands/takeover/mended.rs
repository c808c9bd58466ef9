//! The findings as they stand for a folder that a maintainer may have edited.

use std::collections::{BTreeSet, HashMap};

use super::checkout::Checkout;
use super::finding::{Finding, Topic};
use crate::commands::diff::KindId;
use crate::glue::descriptor::Scope;
use crate::load::Mappings;
use crate::load::mapping::Resource;
use crate::lower::managed::{group, scopes};
use crate::model::Api;

/// Drops each finding that a line of the folder answers.
pub fn still_open(mut findings: Vec<Finding>, inputs: &Mappings) -> Vec<Finding> {
    let mut entries = HashMap::new();
    let mut arguments = BTreeSet::new();
    for provider in &inputs.providers {
        for (_, mapping) in scopes::expand(provider) {
            let group = group(provider, &mapping.metadata.name);
            let id = |it: &Resource| KindId {
                kind: it.kind.value.clone(),
                group: group.clone(),
            };
            entries.extend(mapping.spec.resources.iter().map(|it| (id(it), it.clone())));
        }
        if let Some(published) = provider
            .file
            .controller()
            .and_then(|it| it.published.as_ref())
        {
            let all = published
                .credentials
                .iter()
                .map(|it| &it.arguments)
                .chain([&published.arguments]);
            arguments.extend(all.flat_map(|it| &it.0).map(|(path, _)| path.as_str()));
        }
    }
    findings.retain_mut(|finding| {
        if let Topic::ArgumentNotFollowed { path } = &finding.topic {
            return !arguments.contains(path.as_str());
        }
        let is_of_provider = finding.kinds.is_empty();
        finding.kinds.retain(|id| {
            !entries
                .get(id)
                .is_some_and(|entry| answers(entry, &finding.topic))
        });
        is_of_provider || !finding.kinds.is_empty()
    });
    findings
}

fn answers(entry: &Resource, topic: &Topic) -> bool {
    let keys = |path: &String| {
        entry
            .fields
            .0
            .iter()
            .find(|(own, _)| own.value == *path)
            .map(|(_, keys)| keys)
    };
    match topic {
        _ if topic.refuses() => true,
        Topic::Naming => entry.id_template.is_some(),
        Topic::FieldMissing { path } | Topic::FieldForGo { path } => {
            keys(path).is_some_and(|it| it.unsupported.is_none())
        }
        Topic::RequiredFieldOmitted { path } => {
            keys(path).is_some_and(|it| it.default.is_some())
                || entry.ignored_fields.iter().all(|it| it.value != *path)
        }
        Topic::SecretInClear { path } => {
            keys(path).is_none_or(|it| it.sensitive.as_deref() != Some(&false))
        }
        Topic::Extractor { path } => entry
            .resource_references
            .iter()
            .any(|it| it.tf_field.as_deref() == Some(path) && !it.unsupported),
        Topic::ConnectionKey { key: Some(key) } => entry
            .connection_details
            .0
            .iter()
            .any(|(own, _)| own.value == *key),
        Topic::Hook { member } => {
            member.starts_with("OperationTimeouts") && entry.timeouts.is_some()
        }
        _ => false,
    }
}

/// What the published configuration kinds admit, and the generated provider would refuse.
pub fn of_configurations(checkout: &Checkout, api: &Api) -> Vec<Finding> {
    let plugins = api.controller.iter().flat_map(|it| &it.plugins);
    let mut findings = Vec::new();
    for plugin in plugins {
        let for_clusters = plugin.cluster_config.descriptor.published.as_deref();
        for config in plugin.config_kinds() {
            let crd = checkout
                .crds
                .iter()
                .find(|it| it.name == config.names.crd_name());
            let Some((crd, published)) = crd.zip(config.descriptor.published.as_deref()) else {
                continue;
            };
            let admitted = crd.credential_sources().unwrap_or(vec!["Secret"]);
            let refused = admitted
                .into_iter()
                .filter(|it| !published.sources.contains_key(*it))
                .map(String::from);
            let is_only_for_tenants = |source: &String| {
                crd.scope == Scope::Namespaced
                    && for_clusters.is_some_and(|it| it.sources.contains_key(source))
            };
            let (for_tenants, sources): (Vec<_>, Vec<_>) = refused.partition(is_only_for_tenants);
            let paths: Vec<_> = published.unread.keys().cloned().collect();
            let topics = [
                (!sources.is_empty()).then_some(Topic::SourcesNotServed { sources }),
                (!for_tenants.is_empty()).then_some(Topic::TenantSources {
                    sources: for_tenants,
                }),
                (!paths.is_empty()).then_some(Topic::UnreadConfiguration { paths }),
            ];
            findings.extend(topics.into_iter().flatten().map(|topic| Finding {
                kinds: vec![crd.id.clone()],
                ..Finding::of_provider(topic, &crd.place)
            }));
        }
    }
    findings
}
