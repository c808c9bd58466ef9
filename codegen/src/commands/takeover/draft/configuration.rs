//! The published configuration kinds, and the arguments that each of their sources gives.

use std::collections::BTreeSet;

use super::folder::Draft;
use super::settings::{DraftConfiguration, SourceGroup};
use crate::commands::takeover::checkout::PublishedCrd;
use crate::commands::takeover::finding::{Finding, Topic};
use crate::commands::takeover::go::Reader;
use crate::commands::takeover::written::credentials::{self, Given};
use crate::glue::descriptor::{Argument, Origin, Scope};
use crate::load::terraform::{ProviderSchema, ResourceSchema};

const WITH_TEXT: [&str; 3] = ["Secret", "Environment", "Filesystem"];
const WITHOUT_ARGUMENTS: [&str; 2] = ["None", "InjectedIdentity"];

pub fn draft<'c>(
    draft: &mut Draft<'c>,
    reader: &mut Reader,
    others: &[&'c PublishedCrd],
    schema: &ProviderSchema,
) {
    let mut configuration = DraftConfiguration::default();
    let mut used = Vec::<&PublishedCrd>::new();
    for (scope, root) in &draft.settings.roots {
        let find = |kind: &str, own_scope| {
            let found = others
                .iter()
                .copied()
                .filter(|it| it.id.kind == kind && it.scope == own_scope);
            found.max_by_key(|it| it.id.group == *root)
        };
        let (cluster, tenant) = match scope {
            Scope::Cluster => (find("ProviderConfig", Scope::Cluster), None),
            Scope::Namespaced => (
                find("ClusterProviderConfig", Scope::Cluster),
                find("ProviderConfig", Scope::Namespaced),
            ),
        };
        if let (Some(_), Some(usage)) = (cluster, find("ProviderConfigUsage", *scope)) {
            let named = [
                ("configuration", cluster),
                ("tenantConfiguration", tenant),
                ("usage", Some(usage)),
            ];
            let named: Vec<_> = named
                .into_iter()
                .filter_map(|(key, crd)| Some((key, crd?)))
                .collect();
            used.extend(named.iter().map(|(_, crd)| crd));
            configuration.kinds.insert(
                *scope,
                named
                    .iter()
                    .map(|(key, crd)| (*key, crd.name.clone()))
                    .collect(),
            );
        }
    }
    let is_whole = configuration.kinds.len() == draft.settings.roots.len();
    let anywhere = others
        .first()
        .map_or(&draft.kinds[0].crd.place, |it| &it.place)
        .clone();
    match (&schema.configuration, is_whole) {
        (None, _) => draft
            .findings
            .push(Finding::of_provider(Topic::NoProviderBlock, &anywhere)),
        (Some(_), false) => draft
            .findings
            .push(Finding::of_provider(Topic::NoConfiguration, &anywhere)),
        (Some(block), true) => {
            draft.copies.extend(used.iter().map(|it| (*it, false)));
            used.retain(|it| !it.id.kind.ends_with("Usage"));
            arguments(
                &mut configuration,
                reader,
                &used,
                block,
                &mut draft.findings,
            );
            draft.settings.configuration = Some(configuration);
        }
    }
    for crd in others {
        if draft.copies.iter().any(|(copied, _)| copied.id == crd.id) {
            continue;
        }
        // A copy would clash with the kind that is generated in its place.
        if is_whole || !crd.id.kind.contains("ProviderConfig") {
            draft.copies.push((crd, true));
        }
        // Nothing has ever reconciled Crossplane's StoreConfig, or a usage.
        if !matches!(&*crd.id.kind, "StoreConfig" | "ClusterProviderConfigUsage") {
            draft.findings.push(Finding {
                topic: Topic::NoTerraformType,
                about: crd.id.to_string(),
                kinds: vec![crd.id.clone()],
                place: crd.place.clone(),
            });
        }
    }
}

fn arguments(
    configuration: &mut DraftConfiguration,
    reader: &mut Reader,
    configs: &[&PublishedCrd],
    block: &ResourceSchema,
    findings: &mut Vec<Finding>,
) {
    let specs: Vec<_> = configs
        .iter()
        .filter_map(|it| it.newest().at("spec"))
        .collect();
    let mut sources = Vec::<String>::new();
    for config in configs {
        let usual = || [&WITH_TEXT[..], &WITHOUT_ARGUMENTS].concat();
        for source in config.credential_sources().unwrap_or_else(usual) {
            if sources.iter().all(|known| known != source) {
                sources.push(source.to_owned());
            }
        }
    }
    let Some(mut setup) = credentials::setup(reader, &specs, &sources) else {
        let topic = Topic::ArgumentNotFollowed { path: "*".into() };
        return findings.extend(
            configs
                .first()
                .map(|it| Finding::of_provider(topic, &it.place)),
        );
    };
    let reads_text = |it: &Argument| {
        matches!(
            it.origin,
            Some(Origin::Key(_) | Origin::Whole | Origin::SecretKey(_))
        )
    };
    for (source, given) in &mut setup.sources {
        // The Terraform provider never saw an argument that its schema lacks, and only some
        // sources have a text to read.
        given.arguments.retain(|it| {
            block.attribute(&it.path).is_some()
                && (WITH_TEXT.contains(&&**source) || !reads_text(it))
        });
    }
    let all = || setup.sources.values();
    let is_common = |it: &Argument| {
        !matches!(it.origin, Some(Origin::File(_)))
            && !reads_text(it)
            && all().all(|own| own.arguments.contains(it))
    };
    configuration.arguments = all()
        .next()
        .iter()
        .flat_map(|it| &it.arguments)
        .filter(|it| is_common(it))
        .cloned()
        .collect();
    for source in &sources {
        let Given {
            arguments,
            not_followed,
        } = &setup.sources[source];
        let own: Vec<_> = arguments
            .iter()
            .filter(|it| !is_common(it))
            .cloned()
            .collect();
        let needs_nothing = WITHOUT_ARGUMENTS.contains(&&**source)
            && setup.sources.values().any(|it| !it.arguments.is_empty());
        let is_served = not_followed.is_empty()
            && (!own.is_empty() || needs_nothing || block.attributes.is_empty());
        match configuration
            .groups
            .iter_mut()
            .find(|it| it.arguments == own && it.is_served == is_served)
        {
            Some(group) => group.sources.push(source.clone()),
            None => configuration.groups.push(SourceGroup {
                sources: vec![source.clone()],
                arguments: own,
                is_served,
            }),
        }
    }
    for (path, place) in all().flat_map(|it| &it.not_followed) {
        findings.push(Finding::of_provider(
            Topic::ArgumentNotFollowed { path: path.clone() },
            place,
        ));
    }
    let given: BTreeSet<_> = all()
        .flat_map(|it| &it.arguments)
        .map(|it| it.path.clone())
        .collect();
    let arguments = given.into_iter().collect();
    findings.push(Finding::of_provider(
        Topic::Credentials { arguments },
        &setup.place,
    ));
}
