//! The runnable provider: the kinds that configure each Terraform provider, and what it must read.

mod kinds;
mod published;

use std::collections::{BTreeMap, BTreeSet};

use super::managed::scopes;
use super::provider_arguments;
use crate::diagnostics::Report;
use crate::glue::descriptor::{Field, Gvk, Scope};
use crate::load::Provider;
use crate::load::provider::ControllerSettings;
use crate::model::controller::{Controller, Package, Plugin};
use crate::model::{Kind, KindNames};
pub use kinds::CONFIG_SERVICE;
pub use published::is_period;

/// The controller, if any provider asks for one. Its own kinds are added to `kinds`.
pub fn lower(
    providers: &[Provider],
    package: &str,
    kinds: &mut Vec<Kind>,
    report: &mut Report,
) -> Option<Controller> {
    let (mut plugins, mut unreconciled) = (Vec::new(), Vec::new());
    for provider in providers {
        if let Some(settings) = provider.file.controller() {
            let own = plugins_of(provider, settings, kinds, &mut unreconciled, report);
            plugins.extend(own.into_iter().flatten());
        }
    }
    plugins.sort_by(|a, b| a.name.cmp(&b.name));
    let name = match (plugins.first()?, plugins.last()?) {
        (first, last) if first.name == last.name => first.name.clone(),
        _ => package.trim_end_matches("-apis").replace('_', "-"),
    };
    let mut name = format!("provider-{name}");
    // It names a namespace.
    name.truncate(name.floor_char_boundary(63));
    Some(Controller {
        name: name
            .trim_end_matches('-')
            .trim_end_matches("-provider")
            .into(),
        referenced: referenced(&plugins, kinds),
        package: package_of(providers, report),
        plugins,
        unreconciled,
    })
}

/// The names of a provider's `ClusterProviderConfig`.
pub fn cluster_config_names(provider: &Provider, settings: &ControllerSettings) -> KindNames {
    kinds::config_names(group(provider, settings), Scope::Cluster)
}

fn group<'a>(provider: &'a Provider, settings: &'a ControllerSettings) -> &'a str {
    let stated = settings.group.as_ref().map(|group| group.as_str());
    stated.unwrap_or_else(|| super::managed::domain(provider))
}

/// One for each scope.
fn plugins_of(
    provider: &Provider,
    settings: &ControllerSettings,
    all: &mut Vec<Kind>,
    unreconciled: &mut Vec<String>,
    report: &mut Report,
) -> Option<Vec<Plugin>> {
    if provider.file.schema.is_none() {
        report
            .error(
                &settings.span,
                "`controller` needs a Terraform provider, and no `schema` is named",
            )
            .help("remove it: nothing reconciles a CRD that is only imported");
    }
    let schema = provider.schema.as_ref()?;
    if let Some(group) = &settings.group
        && !super::check_group(group, &group.span, report)
    {
        return None;
    }
    let Some(arguments) = provider_arguments::of(provider, report) else {
        report
            .error(
                &settings.span,
                "`controller` needs the provider's own block, which the schema lacks",
            )
            .help("refresh the snapshot with `codegen schema`, or remove `controller`");
        return None;
    };
    let (scopes, files) = (provider.file.scopes(), files(settings, report));
    let of_scope = |scope: Scope| {
        let (cluster_config, tenant_config, usage) = match &settings.published {
            Some(_) => published::Site::new(provider, &arguments, all)?.kinds_for(scope, report)?,
            None => {
                let site = kinds::Site {
                    provider,
                    group: &scopes::group_in(&provider.file, group(provider, settings), scope),
                    span: &settings.span,
                    serves: scope,
                };
                let cluster = site.config(Scope::Cluster, arguments.clone(), all, report);
                let has_tenants = scope == Scope::Namespaced || scopes.len() == 1;
                let tenant = has_tenants
                    .then(|| {
                        provider_arguments::for_tenants(arguments.clone(), settings, scope, report)
                    })
                    .flatten()
                    .map(|arguments| site.config(Scope::Namespaced, arguments, all, report));
                (cluster, tenant, site.usage(scope, all))
            }
        };
        Some(Plugin {
            name: provider.file.name.value.clone(),
            scope,
            source: schema.address.clone(),
            version: schema.version.clone(),
            files: files.clone(),
            cluster_config,
            tenant_config,
            usage,
        })
    };
    let plugins = scopes.iter().copied().filter_map(of_scope).collect();
    if let Some(site) = published::Site::new(provider, &arguments, all) {
        site.check(settings, report);
        unreconciled.extend(site.unreconciled(report));
    }
    Some(plugins)
}

/// One program has one package, whichever of its providers describes that.
fn package_of(providers: &[Provider], report: &mut Report) -> Package {
    let mut stated = providers
        .iter()
        .filter_map(|it| it.file.controller()?.package.as_ref());
    let Some(first) = stated.next() else {
        return Package::default();
    };
    for other in stated {
        report
            .error(&other.span, "these providers share one package")
            .also(&first.span, "which this describes already");
    }
    if let Some(name) = first
        .name
        .as_ref()
        .filter(|it| !crate::names::is_subdomain(it))
    {
        report.error(
            &name.span,
            format!("`{name}` is not a valid name for a package"),
        );
    }
    let annotations = &first.annotations.0;
    for (key, _) in annotations
        .iter()
        .filter(|(key, _)| !crate::names::is_qualified_name(key))
    {
        report.error(
            &key.span,
            format!("`{key}` is not a valid key of an annotation"),
        );
    }
    Package {
        name: first.name.as_deref().cloned(),
        annotations: annotations
            .iter()
            .map(|(key, text)| (key.value.clone(), text.clone()))
            .collect(),
    }
}

fn files(settings: &ControllerSettings, report: &mut Report) -> Vec<String> {
    for path in settings.files.iter().filter(|it| !it.starts_with('/')) {
        report
            .error(&path.span, format!("`{path}` is not an absolute path"))
            .help("give the path that the file has in the pod");
    }
    settings.files.iter().map(|it| it.value.clone()).collect()
}

/// What references and containers read, beyond the kinds that are reconciled.
fn referenced(plugins: &[Plugin], kinds: &[Kind]) -> BTreeMap<String, BTreeSet<String>> {
    let is_reconciled = |kind: &&Kind| {
        kind.terraform().is_some()
            && plugins
                .iter()
                .any(|plugin| plugin.name == kind.service.provider)
    };
    let mut targets = BTreeSet::new();
    let terraforms = kinds
        .iter()
        .filter(is_reconciled)
        .filter_map(Kind::terraform);
    for variant in terraforms.flat_map(|terraform| &terraform.descriptor.variants) {
        collect_targets(&variant.fields, &mut targets);
        if !variant.parents.is_empty() {
            targets.insert(Gvk::core("Namespace"));
        }
    }
    let by_name: BTreeMap<_, _> = kinds
        .iter()
        .map(|it| ((&it.names.group, &it.names.kind), it))
        .collect();
    let mut plurals = BTreeMap::<_, BTreeSet<_>>::new();
    for Gvk { group, kind, .. } in &targets {
        let plural = match by_name.get(&(group, kind)) {
            Some(known) if is_reconciled(known) => continue,
            Some(known) => known.names.plural.clone(),
            None => crate::names::plural(kind),
        };
        plurals.entry(group.clone()).or_default().insert(plural);
    }
    plurals
}

fn collect_targets(fields: &[Field], targets: &mut BTreeSet<Gvk>) {
    for field in fields {
        for to in field
            .reference
            .iter()
            .flat_map(|reference| reference.targets())
        {
            targets.insert(to.target.clone());
            if to.value.reads_namespace() {
                targets.insert(Gvk::core("Namespace"));
            }
        }
        collect_targets(&field.fields, targets);
    }
}
