//! One entry, two kinds: the mappings as each scope has them.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::diagnostics::Report;
use crate::glue::descriptor::Scope;
use crate::load::Provider;
use crate::load::mapping::{GvkKey, Resource, ServiceMapping};
use crate::load::provider::ProviderFile;
use crate::lower::check_group;

/// Each mapping once for each scope, with that scope's groups, versions and entries.
pub fn expand(provider: &Provider) -> Vec<(Scope, Cow<'_, ServiceMapping>)> {
    let file = &provider.file;
    if file.scopes.is_none() {
        let scope = file.scope.unwrap_or_default();
        return provider
            .mappings
            .iter()
            .map(|it| (scope, Cow::Borrowed(it)))
            .collect();
    }
    let mut cluster_versions = HashMap::new();
    for mapping in &provider.mappings {
        for entry in &mapping.spec.resources {
            let kind = (mapping.metadata.name.as_str(), entry.kind.as_str());
            let is_cluster_only = entry.scope.as_deref() == Some(&Scope::Cluster);
            let own =
                is_cluster_only.then(|| entry.version.as_ref().unwrap_or(&mapping.spec.version));
            let version = entry.cluster_version.as_ref().or(own);
            cluster_versions.extend(version.map(|it| (kind, it.as_str())));
        }
    }
    let scoped = |mapping: &ServiceMapping, scope| {
        let mut own = mapping.clone();
        own.spec
            .resources
            .retain(|it| it.scope.as_deref().is_none_or(|only| *only == scope));
        if scope == Scope::Cluster {
            own.metadata.name.value = group_in(file, &own.metadata.name, scope);
            own.spec.name.value = service_in(file, &own.spec.name, scope);
            for entry in &mut own.spec.resources {
                move_to_cluster(entry, file, &cluster_versions);
            }
        }
        (scope, Cow::Owned(own))
    };
    let of_scope = |scope| provider.mappings.iter().map(move |it| scoped(it, scope));
    file.scopes().into_iter().flat_map(of_scope).collect()
}

fn move_to_cluster(
    entry: &mut Resource,
    file: &ProviderFile,
    versions: &HashMap<(&str, &str), &str>,
) {
    entry.version = entry.cluster_version.take().or(entry.version.take());
    let move_target = |gvk: &mut GvkKey| {
        if let Some(version) = versions.get(&(gvk.group.as_str(), gvk.kind.as_str())) {
            gvk.version.value = (*version).into();
        }
        gvk.group.value = group_in(file, &gvk.group, Scope::Cluster);
    };
    for reference in &mut entry.resource_references {
        let alternatives = reference.types.iter_mut().map(|it| &mut it.0.gvk);
        alternatives
            .chain([&mut reference.gvk])
            .flatten()
            .for_each(move_target);
    }
}

/// What comes before a root in a group that ends in it, with its dot.
pub(super) fn before<'g>(group: &'g str, root: &str) -> Option<&'g str> {
    group
        .strip_suffix(root)
        .filter(|it| it.is_empty() || it.ends_with('.'))
}

/// A group as mappings write it, in one scope. A group outside the provider's stays as it is.
pub fn group_in(file: &ProviderFile, written: &str, scope: Scope) -> String {
    let scopes = file.scopes.as_ref().filter(|_| scope == Scope::Cluster);
    let moved = scopes.and_then(|it| {
        Some(format!(
            "{}{}",
            before(written, &it.namespaced)?,
            it.cluster
        ))
    });
    moved.unwrap_or_else(|| written.into())
}

/// The twins have the same names, so the cluster-scoped ones get a service of their own.
pub fn service_in(file: &ProviderFile, written: &str, scope: Scope) -> String {
    match (&file.scopes, scope) {
        (Some(_), Scope::Cluster) => format!("{written}-cluster"),
        _ => written.into(),
    }
}

/// Reports the keys that need `scopes` or contradict it.
pub fn check(provider: &Provider, report: &mut Report) {
    let entries = provider.mappings.iter().flat_map(|it| &it.spec.resources);
    let Some(scopes) = &provider.file.scopes else {
        let versions = entries
            .clone()
            .filter_map(|it| Some(&it.cluster_version.as_ref()?.span));
        for span in versions.chain(entries.filter_map(|it| Some(&it.scope.as_ref()?.span))) {
            report
                .error(
                    span,
                    "this key has no effect, since the provider has one scope",
                )
                .help("remove it, or set `scopes` in provider.yaml");
        }
        return;
    };
    for root in [&scopes.namespaced, &scopes.cluster] {
        check_group(root, &root.span, report);
    }
    if provider.file.scope.is_some() {
        report
            .error(&scopes.span, "`scope` and `scopes` contradict each other")
            .help("keep one");
    }
    for entry in entries.filter(|it| it.scope.as_deref() == Some(&Scope::Namespaced)) {
        if let Some(version) = &entry.cluster_version {
            report
                .error(
                    &version.span,
                    "this key has no effect, since the kind is only namespaced",
                )
                .help("remove it");
        }
    }
    for mapping in &provider.mappings {
        let group = &mapping.metadata.name;
        let is_shared = mapping.spec.resources.iter().any(|it| it.scope.is_none());
        if is_shared && before(group, &scopes.namespaced).is_none() {
            report
                .error(
                    &group.span,
                    format!(
                        "`{group}` does not end in `{}`, so it has no cluster-scoped twin",
                        scopes.namespaced
                    ),
                )
                .help("name the namespaced group, or give each entry a `scope`");
        }
    }
}
