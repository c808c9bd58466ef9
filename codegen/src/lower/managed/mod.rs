//! Kinds that Terraform manages: ServiceMapping entries over a provider's schema.
//!
//! 1. [`spec`] says what is asked of each resource, and [`declared`] groups those into kinds.
//! 2. The [`passes`] apply a spec to its schema, which gives a [`ResourceTree`].
//! 3. Once all trees exist, [`descriptor`] binds their templates and references.
//! 4. [`views`] and [`cel`] give the three structs and their rules, and [`crd`] puts them together.

mod agreement;
mod bind;
mod block;
pub mod cel;
mod crd;
mod declared;
mod descriptor;
mod envelope;
mod frozen;
mod lookup;
mod passes;
mod prose;
mod sample;
pub mod scopes;
mod size_budget;
mod spec;
mod targets;
mod tree;
mod union;
pub mod versions;
mod views;

use std::sync::Arc;

use super::rust_types::{self, KindOrigin};
use super::size::Size;
use crate::diagnostics::Report;
use crate::glue::Descriptor;
use crate::glue::descriptor::DescriptorFormat;
use crate::load::Provider;
use crate::model::{Apply, Kind, Terraform};
pub use block::plain_block;
pub use crd::{age_column, column, named_crd};
use declared::Declared;
pub use declared::{domain, group};
pub use envelope::{Shared, conditions};
use spec::{ResourceSpec, Strictness};
use targets::Targets;
use tree::{KindTrees, ResourceTree};

pub fn kinds(providers: &[Provider], imported: &[Kind], report: &mut Report) -> Vec<Kind> {
    let mut declared = Vec::new();
    for provider in providers {
        declared.extend(declared::kinds(provider, report));
        passes::check_provider_wide(provider, report);
    }
    let managed = report.par_map(declared, |declared, report| {
        let tree = |spec: &Arc<ResourceSpec>| tree(declared.provider, spec.clone(), report);
        let trees = declared.resources.iter().filter_map(tree).collect();
        KindTrees { declared, trees }
    });
    let targets = Targets::new(providers, &managed, imported);
    let kinds = report.par_map(&managed, |own, report| {
        kind_that_fits(own, &targets, report)
    });
    for provider in providers {
        lookup::warn_of_gaps(provider, &managed, &kinds, report);
    }
    kinds.into_iter().flatten().collect()
}

/// `None` if the provider lacks the Terraform type.
fn tree(provider: &Provider, spec: Arc<ResourceSpec>, report: &mut Report) -> Option<ResourceTree> {
    let (schema, name) = (provider.schema.as_ref()?, &spec.terraform_type);
    if !schema.has(name) {
        report
            .error(&name.span, format!("the provider's schema has no resource type `{name}`"))
            .help("remove the entry; or, if the snapshot is older or cut, refresh it with `codegen schema`")
            .suggest(name, schema.names.iter().chain(&schema.data_sources));
    }
    let resource = schema.resources.get(name.as_str())?;
    Some(passes::run(spec, resource, provider, report))
}

/// The kind with its facts or, if those make its CRD too large for a server, without them.
fn kind_that_fits(own: &KindTrees, targets: &Targets, report: &mut Report) -> Option<Kind> {
    let KindTrees { declared, trees } = own;
    let mut attempt = report.branch();
    let whole = kind(declared, trees, targets, &mut attempt);
    let is_too_large = |kind: &Kind| {
        kind.apply == Apply::ServerSide && Size::of(&kind.crd).fraction_of_limit() > 1.0
    };
    if !trees.iter().any(|tree| tree.spec.has_facts) || !whole.as_ref().is_some_and(is_too_large) {
        report.absorb(attempt);
        return whole;
    }
    // The passes have reported their faults already.
    let lean = |own: &ResourceTree| {
        let mut spec = ResourceSpec::clone(&own.spec);
        spec.forget_facts();
        tree(declared.provider, Arc::new(spec), &mut Report::default())
    };
    let trees: Vec<_> = trees.iter().filter_map(lean).collect();
    kind(declared, &trees, targets, report)
}

fn kind(
    declared: &Declared,
    trees: &[ResourceTree],
    targets: &Targets,
    report: &mut Report,
) -> Option<Kind> {
    let variant = |tree| descriptor::variant(tree, declared.provider, targets, report);
    let mut descriptor = Descriptor {
        format: DescriptorFormat::CURRENT,
        provider: declared.provider.schema.as_ref()?.address.clone(),
        domain: declared::domain(declared.provider).into(),
        scope: declared.scope,
        shows_plans: declared.has_controller(),
        published: None,
        variants: trees.iter().map(variant).collect(),
        frozen: Vec::new(),
    };
    // Entries that no locality tells apart have been reported, and are not meant to be united.
    if trees.len() > 1 && trees.iter().any(|tree| tree.spec.locality.is_none()) {
        return None;
    }
    let structs: Vec<_> = trees
        .iter()
        .map(|tree| views::of(tree, declared.scope))
        .collect();
    let example = sample::manifest(
        declared,
        trees.first()?,
        declared.versions.first()?,
        &structs.first()?.parameters,
    );
    let structs = union::united(structs, declared, report)?;
    let schema = crd::schema(
        declared,
        trees,
        structs,
        &cel::enforced(
            &descriptor,
            Strictness::of(declared.provider.file.admission.as_ref()).required,
        ),
    );
    let whole = frozen::whole_crd(declared, trees, schema, &mut descriptor, report);
    let served = whole.spec.versions.iter();
    let schemas = served
        .map(|own| (own.name.clone(), own.schema.clone()))
        .collect();
    let (crd, apply) = size_budget::crd(declared, trees, whole, report);

    let mut versions = rust_types::versions(&declared.names, KindOrigin::Terraform, schemas);
    let provenance = trees.iter().map(|tree| tree.provenance.clone()).collect();
    let terraform = Arc::new(Terraform {
        descriptor,
        provenance,
    });
    for version in &mut versions {
        version.terraform = Some(frozen::terraform_of(version, &terraform));
    }
    Some(Kind {
        names: declared.names.clone(),
        scope: declared.scope,
        service: declared.service.clone(),
        span: declared.span.clone(),
        versions,
        crd,
        apply,
        example,
    })
}
