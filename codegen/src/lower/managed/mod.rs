//! Kinds that Terraform manages: ServiceMapping entries over a provider's schema.
//!
//! Each entry first becomes a [`ResourceTree`] by itself. References are bound once all trees exist.

mod bind;
mod cel;
mod constraints;
mod descriptor;
mod entries;
mod envelope;
mod outline;
mod overrides;
mod references;
mod roles;
mod secrets;
mod size_budget;
mod tree;
mod views;

use std::collections::HashMap;

use super::example;
use super::rust_types::{self, KindOrigin};
use crate::diagnostics::Report;
use crate::glue::Descriptor;
use crate::glue::descriptor::DescriptorFormat;
use crate::glue::descriptor::Locality;
use crate::load::Provider;
use crate::model::{Kind, Terraform};
use bind::BindTarget;
use entries::Declared;
use tree::ResourceTree;

/// A kind whose entries have been applied to their schemas.
struct KindTrees<'a> {
    declared: Declared<'a>,
    /// One per entry whose Terraform type exists.
    trees: Vec<ResourceTree>,
}

/// What a reference can name, by group and kind.
type Targets<'a> = HashMap<(&'a str, &'a str), Target<'a>>;

#[derive(Clone, Copy)]
enum Target<'a> {
    Managed(&'a KindTrees<'a>),
    Imported(&'a Kind),
}

pub fn kinds(providers: &[Provider], imported: &[Kind], report: &mut Report) -> Vec<Kind> {
    let declared: Vec<_> = providers
        .iter()
        .flat_map(|provider| entries::declared_kinds(provider, report))
        .collect();
    let trees = report.par_map(declared, |declared, report| {
        let trees = declared
            .entries
            .iter()
            .filter_map(|entry| ResourceTree::new(declared.provider, entry, report))
            .collect();
        KindTrees { declared, trees }
    });
    providers
        .iter()
        .for_each(|provider| overrides::check_provider_wide(provider, report));

    let managed = trees
        .iter()
        .map(|kind| (&kind.declared.names, Target::Managed(kind)));
    let targets = imported
        .iter()
        .map(|kind| (&kind.names, Target::Imported(kind)))
        .chain(managed);
    let targets: Targets = targets
        .map(|(names, target)| ((names.group.as_str(), names.kind.as_str()), target))
        .collect();
    report
        .par_map(&trees, |tree, report| kind(tree, &targets, report))
        .into_iter()
        .flatten()
        .collect()
}

fn kind(kind: &KindTrees, targets: &Targets, report: &mut Report) -> Option<Kind> {
    let KindTrees { declared, trees } = kind;
    let (first, storage) = (trees.first()?, declared.versions.first()?);
    let variants = trees
        .iter()
        .map(|tree| descriptor::variant(tree, declared.provider, targets, report))
        .collect();
    let descriptor = Descriptor {
        format: DescriptorFormat::CURRENT,
        provider: declared.provider.schema.as_ref()?.address.clone(),
        domain: entries::domain(declared.provider).into(),
        scope: declared.scope,
        variants,
    };

    let own: Vec<_> = trees
        .iter()
        .map(|tree| views::of(tree, declared.scope, report))
        .collect();
    let example = example_of(declared, first, storage, &own);
    // Entries that no locality tells apart have been reported, and are not meant to be united.
    if trees.len() > 1
        && trees
            .iter()
            .any(|tree| tree.resource.locationality.is_none())
    {
        return None;
    }
    let structs = views::united(own, declared, report)?;
    let schema = envelope::schema(declared, trees, structs, cel::of(trees, report));
    let (crd, apply) = size_budget::crd(declared, trees, &schema, report);
    let schemas = declared
        .versions
        .iter()
        .map(|version| (version.clone(), schema.clone()))
        .collect();
    Some(Kind {
        names: declared.names.clone(),
        scope: declared.scope,
        service: declared.service.clone(),
        span: declared.span.clone(),
        versions: rust_types::versions(&declared.names, KindOrigin::Terraform, schemas),
        terraform: Some(Terraform {
            descriptor,
            traces: trees.iter().map(|tree| tree.traces.clone()).collect(),
        }),
        crd,
        apply,
        example,
    })
}

/// The example suits the first variant, which may require more than the CRD can.
fn example_of(
    declared: &Declared,
    first: &ResourceTree,
    version: &str,
    structs: &[views::Structs],
) -> serde_json::Value {
    use crate::model::schema::{Property, Schema};
    let parameters = structs.first().map(|own| Property {
        needed: true,
        ..own.parameters.clone().named("forProvider")
    });
    let schema = Schema::object([Schema::object(parameters).named("spec")]);
    let mut manifest = example::manifest(&declared.names, version, declared.scope, &schema);
    if let Some(locality) = first.resource.locationality.as_deref() {
        manifest["spec"]["forProvider"]["location"] = match locality {
            Locality::Global => "global",
            Locality::Regional => "europe-west1",
            Locality::Zonal => "europe-west1-b",
        }
        .into();
    }
    manifest
}

impl Target<'_> {
    fn versions(&self) -> Vec<&str> {
        match self {
            Self::Managed(kind) => kind.declared.versions.iter().map(String::as_str).collect(),
            Self::Imported(kind) => kind
                .versions
                .iter()
                .map(|version| version.name.as_str())
                .collect(),
        }
    }

    /// The forms that an object of the kind can take, with the locality of each.
    fn readables(&self, version: &str) -> Vec<(Option<Locality>, BindTarget<'_>)> {
        match self {
            Self::Managed(kind) => kind
                .trees
                .iter()
                .map(|tree| {
                    (
                        tree.resource.locationality.as_deref().copied(),
                        BindTarget::Managed(tree),
                    )
                })
                .collect(),
            Self::Imported(kind) => {
                let own = kind.versions.iter().filter(|own| own.name == version);
                own.map(|own| (None, BindTarget::Imported(&kind.names.kind, &own.schema)))
                    .collect()
            }
        }
    }
}
