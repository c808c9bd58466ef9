//! The runnable provider: `runtime/` and `provider/` build it, and `deploy/` and `package/` ship it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::rust::{self, CatalogPlugin};
use super::{Emitted, Emitter, descriptor, layout, manifests, runtime};
use crate::model::controller::Controller;
use crate::model::{Api, Kind, KindNames};
use crate::text::yaml::scalar;
use crate::tree::File;

/// The values for the templates of `deploy/` and `package/`.
#[derive(Serialize)]
struct Shipping<'a> {
    name: &'a str,
    version: &'a str,
    license: Option<&'a str>,
    /// Each source, with its version.
    plugins: Vec<String>,
    /// Paths in the output.
    crds: Vec<String>,
    crd_names: Vec<String>,
    /// Those with several versions, whose stored objects are migrated.
    migrated_crd_names: Vec<String>,
    /// Whether some kind's versions differ. Only users' templates ask.
    has_webhook: bool,
    reconciled: Vec<Resources>,
    usages: Vec<Resources>,
    referenced: Vec<Resources>,
}

/// Finished YAML for an RBAC rule.
#[derive(Serialize)]
struct Resources {
    group: String,
    plurals: Vec<String>,
    statuses: Vec<String>,
}

pub fn files(emitter: &Emitter, controller: &Controller) -> Emitted<Vec<File>> {
    let (api, header) = (emitter.api, &emitter.header);
    let plugins = catalog(api, controller)?;
    let mut files = vec![
        header.file(
            "runtime/src/lib.rs".into(),
            &rust::catalog(&controller.name, &plugins)?,
        ),
        header.file("provider/src/main.rs".into(), &rust::provider_main()?),
        header.file("provider/.gitignore".into(), "/target\n"),
        header.file("provider/Dockerfile.dockerignore".into(), "**/target\n"),
    ];
    for config in controller
        .plugins
        .iter()
        .flat_map(|plugin| plugin.config_kinds())
    {
        files.push(descriptor::file(
            layout::config_descriptor(&config.names),
            &config.descriptor,
        )?);
    }
    for sources in [&runtime::CONTROLLER, &runtime::TFPLUGIN] {
        for (path, text) in sources.files() {
            files.push(header.file(path, text));
        }
    }
    for (folder, part) in [
        ("provider", "provider"),
        ("runtime", "runtime"),
        ("runtime/controller", "controller"),
        ("runtime/tfplugin", "tfplugin"),
    ] {
        let package = manifests::package(emitter, api.part_package(part));
        files.push(emitter.rendered(
            format!("{folder}/Cargo.toml"),
            &format!("{part}.toml"),
            &package,
        )?);
    }
    let shipping = shipping(api, controller, &plugins);
    for (path, template) in [
        ("deploy/deployment.yaml", "deployment.yaml"),
        ("deploy/kustomization.yaml", "kustomization.yaml"),
        ("deploy/namespace.yaml", "namespace.yaml"),
        ("deploy/plan-rbac.yaml", "plan-rbac.yaml"),
        ("deploy/rbac.yaml", "rbac.yaml"),
        ("deploy/webhook.yaml", "webhook.yaml"),
        ("package/assemble.sh", "assemble.sh"),
        ("package/crossplane.yaml", "crossplane.yaml"),
        ("provider/Dockerfile", "dockerfile"),
    ] {
        files.push(emitter.rendered(path.into(), template, &shipping)?);
    }
    Ok(files)
}

fn catalog<'a>(api: &'a Api, controller: &'a Controller) -> Emitted<Vec<CatalogPlugin<'a>>> {
    let find = |names: &KindNames| {
        let found = api
            .kinds()
            .find(|kind| kind.names.crd_name() == names.crd_name());
        found.ok_or_else(|| format!("the kind {} is missing", names.kind))
    };
    let mut plugins = Vec::new();
    for plugin in &controller.plugins {
        let is_managed =
            |kind: &&Kind| kind.terraform().is_some() && kind.service.provider == plugin.name;
        plugins.push(CatalogPlugin {
            plugin,
            cluster_config: find(&plugin.cluster_config.names)?,
            tenant_config: plugin
                .tenant_config
                .as_ref()
                .map(|it| find(&it.names))
                .transpose()?,
            usage: find(&plugin.usage)?,
            managed: api.kinds().filter(is_managed).collect(),
        });
    }
    Ok(plugins)
}

fn shipping<'a>(
    api: &'a Api,
    controller: &'a Controller,
    plugins: &[CatalogPlugin],
) -> Shipping<'a> {
    let mut reconciled = Vec::new();
    for plugin in plugins {
        reconciled.push(plugin.cluster_config);
        reconciled.extend(plugin.tenant_config);
        reconciled.extend(&plugin.managed);
    }
    let usages: Vec<_> = plugins.iter().map(|plugin| plugin.usage).collect();
    let all = || reconciled.iter().chain(&usages);
    let sources = controller
        .plugins
        .iter()
        .map(|plugin| match &plugin.version {
            Some(version) => format!("{} {version}", plugin.source),
            None => plugin.source.clone(),
        });
    Shipping {
        name: &controller.name,
        version: &api.version,
        license: api.license.as_deref(),
        plugins: sources
            .map(|source| source.escape_default().to_string())
            .collect(),
        crds: all().map(|kind| layout::crd(kind)).collect(),
        crd_names: all().map(|kind| scalar(&kind.names.crd_name())).collect(),
        migrated_crd_names: all()
            .filter(|kind| kind.versions.len() > 1)
            .map(|kind| scalar(&kind.names.crd_name()))
            .collect(),
        has_webhook: all()
            .filter_map(|kind| kind.terraform())
            .any(|own| own.descriptor.needs_webhook()),
        reconciled: rules(&by_group(&reconciled)),
        usages: rules(&by_group(&usages)),
        referenced: rules(&controller.referenced),
    }
}

fn by_group(kinds: &[&Kind]) -> BTreeMap<String, BTreeSet<String>> {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for KindNames { group, plural, .. } in kinds.iter().map(|kind| &kind.names) {
        groups
            .entry(group.clone())
            .or_default()
            .insert(plural.clone());
    }
    groups
}

fn rules(groups: &BTreeMap<String, BTreeSet<String>>) -> Vec<Resources> {
    let rule = |(group, plurals): (&String, &BTreeSet<String>)| Resources {
        group: scalar(group),
        plurals: plurals.iter().map(|plural| scalar(plural)).collect(),
        statuses: plurals
            .iter()
            .map(|plural| format!("{plural}/status"))
            .collect(),
    };
    groups.iter().map(rule).collect()
}
