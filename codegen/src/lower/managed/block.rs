//! A block that no mapping shapes, such as a provider's own.

use std::sync::Arc;

use super::spec::ResourceSpec;
use super::targets::Targets;
use super::tree::ResourceTree;
use super::{declared, descriptor, passes, views};
use crate::diagnostics::Report;
use crate::glue::Descriptor;
use crate::glue::descriptor::{DescriptorFormat, Scope, Secret};
use crate::load::Provider;
use crate::load::mapping::Text;
use crate::load::terraform::{Attribute, ResourceSchema};
use crate::model::schema::Schema;

/// The schema that a `forProvider` with these attributes would have, and its descriptor.
///
/// `removed` are kept beside them, by path and old type. `removed_secrets` are the secrets in those.
pub fn plain_block(
    provider: &Provider,
    label: &Text,
    attributes: Vec<Attribute>,
    removed: &[&(Text, serde_json::Value)],
    removed_secrets: &[&Text],
    scope: Scope,
    report: &mut Report,
) -> (Schema, Descriptor) {
    let schema = ResourceSchema {
        version: 0,
        description: None,
        attributes,
    };
    let mut tree = ResourceTree::new(Arc::new(ResourceSpec::plain(label)), &schema);
    for (path, old_type) in removed {
        passes::keep_removed(&mut tree, path, old_type, &path.span, report);
    }
    for path in removed_secrets {
        match tree.node_mut(path) {
            Some(node) => node.field.secret = Some(Secret::Sensitive),
            None => _ = report.error(&path.span, format!("no removed argument has `{path}`")),
        }
    }
    passes::name_secret_refs(&mut tree.nodes);
    let no_targets = Targets::new(&[], &[], &[]);
    let descriptor = Descriptor {
        format: DescriptorFormat::CURRENT,
        provider: provider
            .schema
            .iter()
            .map(|schema| schema.address.as_str())
            .collect(),
        domain: declared::domain(provider).into(),
        scope,
        shows_plans: false,
        published: None,
        frozen: Vec::new(),
        variants: vec![descriptor::variant(&tree, provider, &no_targets, report)],
    };
    (views::of(&tree, scope).parameters, descriptor)
}
