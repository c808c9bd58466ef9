//! Kinds that Terraform manages: ServiceMapping entries over a provider's schema.
//!
//! Each entry first becomes a [`Draft`] by itself. References are bound once all drafts exist.

mod constraints;
mod describe;
mod draft;
mod entries;
mod envelope;
mod fit;
mod links;
mod overrides;
mod recipes;
mod roles;
mod rules;
mod secrets;
mod structs;

use std::collections::HashMap;

use super::example;
use super::rust_types::{self, Origin};
use crate::diagnostics::Report;
use crate::glue::Descriptor;
use crate::glue::descriptor::Locality;
use crate::load::Provider;
use crate::model::{Kind, Terraform};
use draft::Draft;
use entries::Declared;
use recipes::Readable;
pub use secrets::looks_secret;

/// A kind whose entries have been applied to their schemas.
struct KindDraft<'a> {
    declared: Declared<'a>,
    /// One per entry whose Terraform type exists.
    drafts: Vec<Draft>,
}

/// What a reference can name, by group and kind.
type Targets<'a> = HashMap<(&'a str, &'a str), Target<'a>>;

#[derive(Clone, Copy)]
enum Target<'a> {
    Managed(&'a KindDraft<'a>),
    Imported(&'a Kind),
}

pub fn kinds(providers: &[Provider], imported: &[Kind], report: &mut Report) -> Vec<Kind> {
    let declared: Vec<_> = providers
        .iter()
        .flat_map(|provider| entries::declared_kinds(provider, report))
        .collect();
    let drafts = report.par_map(declared, |declared, report| {
        let drafts = declared
            .entries
            .iter()
            .filter_map(|entry| Draft::new(declared.provider, entry, report))
            .collect();
        KindDraft { declared, drafts }
    });
    providers
        .iter()
        .for_each(|provider| overrides::check_provider_wide(provider, report));

    let managed = drafts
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
        .par_map(&drafts, |draft, report| kind(draft, &targets, report))
        .into_iter()
        .flatten()
        .collect()
}

fn kind(kind: &KindDraft, targets: &Targets, report: &mut Report) -> Option<Kind> {
    let KindDraft { declared, drafts } = kind;
    let (first, storage) = (drafts.first()?, declared.versions.first()?);
    let variants = drafts
        .iter()
        .map(|draft| describe::variant(draft, declared.provider, targets, report))
        .collect();
    let descriptor = Descriptor {
        provider: declared.provider.schema.as_ref()?.address.clone(),
        domain: entries::domain(declared.provider).into(),
        scope: declared.scope,
        variants,
    };

    let own: Vec<_> = drafts
        .iter()
        .map(|draft| structs::of(draft, declared.scope, report))
        .collect();
    let example = example_of(declared, first, storage, &own);
    // Entries that no locality tells apart have been reported, and are not meant to be united.
    if drafts.len() > 1
        && drafts
            .iter()
            .any(|draft| draft.resource.locationality.is_none())
    {
        return None;
    }
    let structs = structs::united(own, declared, report)?;
    let schema = envelope::schema(declared, drafts, structs, rules::of(drafts, report));
    let (crd, apply) = fit::crd(declared, drafts, &schema, report);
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
        versions: rust_types::versions(&declared.names, Origin::Terraform, schemas),
        terraform: Some(Terraform {
            descriptor,
            traces: drafts.iter().map(|draft| draft.traces.clone()).collect(),
        }),
        crd,
        apply,
        example,
    })
}

/// The example suits the first variant, which may require more than the CRD can.
fn example_of(
    declared: &Declared,
    first: &Draft,
    version: &str,
    structs: &[structs::Structs],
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
    fn readables(&self, version: &str) -> Vec<(Option<Locality>, Readable<'_>)> {
        match self {
            Self::Managed(kind) => kind
                .drafts
                .iter()
                .map(|draft| {
                    (
                        draft.resource.locationality.as_deref().copied(),
                        Readable::Managed(draft),
                    )
                })
                .collect(),
            Self::Imported(kind) => {
                let own = kind.versions.iter().filter(|own| own.name == version);
                own.map(|own| (None, Readable::Imported(&kind.names.kind, &own.schema)))
                    .collect()
            }
        }
    }
}
