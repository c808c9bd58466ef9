//! The second stage: typed inputs become the API model. Every decision is made here.

mod admission;
mod clashes;
pub mod controller;
mod example;
mod formats;
pub mod imported;
mod json_path;
pub mod managed;
mod package;
pub mod pattern;
mod provider_arguments;
pub mod rust_types;
mod size;

use std::collections::BTreeMap;

use crate::diagnostics::{Report, Span};
use crate::load::{Mappings, Provider};
use crate::model::{Api, Kind, Service, ServiceId};
use crate::names;

/// Makes the model. It takes the inputs, so that the memory of each is reused as soon as it has been lowered.
pub fn api(mut inputs: Mappings, report: &mut Report) -> Api {
    clashes::check_providers(&inputs.providers, report);
    let mut kinds = Vec::new();
    for provider in &mut inputs.providers {
        let crds = std::mem::take(&mut provider.crds);
        kinds.extend(
            report
                .par_map(crds, |crd, report| imported::kind(provider, crd, report))
                .into_iter()
                .flatten(),
        );
    }
    kinds.extend(managed::kinds(&inputs.providers, &kinds, report));

    let package = package::name(&inputs, report);
    let api = Api {
        controller: controller::lower(&inputs.providers, &package, &mut kinds, report),
        package,
        version: package::version(&inputs, report),
        license: package::license(&inputs, report),
        services: services(kinds),
    };
    rayon::spawn(move || drop(inputs));
    clashes::check_api(&api, report);
    api
}

fn services(mut kinds: Vec<Kind>) -> Vec<Service> {
    kinds.sort_by(|a, b| (&a.names.kind, &a.names.group).cmp(&(&b.names.kind, &b.names.group)));
    let mut services = BTreeMap::<_, Vec<Kind>>::new();
    for kind in kinds {
        services.entry(kind.service.clone()).or_default().push(kind);
    }
    services
        .into_iter()
        .map(|(id, mut kinds)| {
            rust_types::choose_exports(&mut kinds);
            Service { id, kinds }
        })
        .collect()
}

/// Reports a name that Kubernetes would refuse. Passing also makes it safe in a path.
fn check_label(name: &str, what: &str, span: &Span, report: &mut Report) -> bool {
    let is_label = names::is_label(name);
    if !is_label {
        report
            .error(span, format!("`{name}` is not a valid {what}"))
            .help("use at most 63 lower-case letters, digits and inner hyphens, and start with a letter");
    }
    is_label
}

fn check_group(group: &str, span: &Span, report: &mut Report) -> bool {
    let is_group = names::is_group(group);
    if !is_group {
        report
            .error(span, format!("`{group}` is not a valid API group"))
            .help("use a lower-case DNS name with a dot, such as `storage.example.org`");
    }
    is_group
}

fn service_id(provider: &Provider, name: &str) -> ServiceId {
    ServiceId {
        provider: provider.file.name.value.clone(),
        name: name.into(),
    }
}
