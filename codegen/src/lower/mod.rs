//! The second stage: typed inputs become the API model. Every decision is made here.

mod admission;
mod clashes;
pub mod controller;
mod example;
mod formats;
mod groups;
pub mod imported;
mod json_path;
pub mod managed;
mod package;
pub mod pattern;
mod provider_arguments;
pub mod rust_types;
mod size;

use std::collections::BTreeMap;

use crate::diagnostics::Report;
use crate::load::Mappings;
use crate::model::{Api, Kind, Service};
use groups::{check_group, check_label, service_id};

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
