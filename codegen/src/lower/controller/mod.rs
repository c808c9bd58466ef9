//! The runnable provider: the kinds that configure each Terraform provider, and what it must read.

mod kinds;

use std::collections::{BTreeMap, BTreeSet};

use super::provider_arguments;
use crate::diagnostics::Report;
use crate::glue::descriptor::{Field, Gvk, Scope};
use crate::load::Provider;
use crate::load::provider::ControllerSettings;
use crate::model::controller::{Controller, Plugin};
use crate::model::{Kind, KindNames};
pub use kinds::CONFIG_SERVICE;

/// The controller, if any provider asks for one. Its own kinds are added to `kinds`.
pub fn lower(
    providers: &[Provider],
    package: &str,
    kinds: &mut Vec<Kind>,
    report: &mut Report,
) -> Option<Controller> {
    let mut plugins = Vec::new();
    for provider in providers {
        if let Some(settings) = provider.file.controller() {
            plugins.extend(plugin(provider, settings, kinds, report));
        }
    }
    plugins.sort_by(|a, b| a.name.cmp(&b.name));
    let name = match plugins.as_slice() {
        [] => return None,
        [only] => only.name.clone(),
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
        plugins,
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

fn plugin(
    provider: &Provider,
    settings: &ControllerSettings,
    all: &mut Vec<Kind>,
    report: &mut Report,
) -> Option<Plugin> {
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
    let site = kinds::Site {
        provider,
        group: group(provider, settings),
        span: &settings.span,
    };
    let scope = provider.file.scope.unwrap_or_default();
    let Some(arguments) = provider_arguments::of(provider, report) else {
        report
            .error(
                &settings.span,
                "`controller` needs the provider's own block, which the schema lacks",
            )
            .help("refresh the snapshot with `codegen schema`, or remove `controller`");
        return None;
    };
    let cluster_config = site.config(Scope::Cluster, arguments.clone(), all, report);
    let tenant_config = provider_arguments::for_tenants(arguments, settings, scope, report)
        .map(|arguments| site.config(Scope::Namespaced, arguments, all, report));
    Some(Plugin {
        name: provider.file.name.value.clone(),
        source: schema.address.clone(),
        version: schema.version.clone(),
        files: files(settings, report),
        cluster_config,
        tenant_config,
        usage: site.usage(scope, all),
    })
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
