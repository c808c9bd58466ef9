//! The passes that turn a resource's schema into a kind's fields. Their order is the precedence.

mod connection;
mod constraints;
mod data_source;
mod defaults;
mod described;
mod effects;
mod extra_fields;
mod identity;
mod ignored;
mod immutable;
mod location;
mod metadata;
mod names;
mod outline;
mod parents;
mod purposes;
mod references;
mod relations;
mod secrets;
mod shape;
mod twins;

use std::sync::Arc;

use super::spec::ResourceSpec;
use super::tree::ResourceTree;
use crate::diagnostics::Report;
use crate::load::Provider;
use crate::load::terraform::ResourceSchema;
pub use connection::check_argument;
pub use effects::check_provider_wide;
pub use extra_fields::keep_removed;
pub use identity::chosen_name;
pub use secrets::name_secret_refs;

/// Applies a spec to its schema.
pub fn run(
    spec: Arc<ResourceSpec>,
    schema: &ResourceSchema,
    provider: &Provider,
    report: &mut Report,
) -> ResourceTree {
    let domain = super::declared::domain(provider);
    let mut resource = ResourceTree::new(spec, schema);
    let tree = &mut resource;
    tree.trace(
        "",
        &tree.spec.terraform_type.span.clone(),
        "maps the resource",
    );

    // Which fields there are, and their shapes. Later passes need the final types and secrets.
    extra_fields::add(tree, provider, report);
    purposes::add(tree, report);
    shape::apply(tree, report);
    twins::pair(&mut tree.nodes);

    // Where each value comes from. A later pass beats an earlier one.
    location::apply(tree, report);
    identity::apply(tree, report);
    metadata::apply(tree, domain, report);
    references::plan(tree, report);
    parents::apply(tree, domain, report); // A parent is named by its reference's key.
    ignored::apply(tree, report);

    // From here on a secret's JSON name is its `xSecretRef`, and the names are final.
    secrets::apply(tree, provider, report);
    names::check(tree, report);

    // The rules on values, which depend on each field's role.
    constraints::apply_stated(tree, report);
    defaults::apply(tree, provider, report); // A default must meet the stated constraints.
    constraints::apply_learned(tree); // A fact gives way to both.
    immutable::apply(tree, report);
    relations::apply(tree);
    identity::keep_name_in_spec(tree, report); // Its rivals follow from the relations.
    identity::mark_id_parts(tree); // A field with a default or a fallback is not needed.
    data_source::apply(tree, report);
    connection::check(tree, provider, report);
    purposes::finish(tree, report);
    effects::check(tree, report);
    described::apply(tree, provider);
    resource
}
