//! The fields that the API has and the schema lacks, and the two that the SDK adds to every resource.

use crate::diagnostics::{Report, Span};
use crate::glue::descriptor::{FieldSource, Leaf, Presence};
use crate::load::Provider;
use crate::load::terraform::Attribute;
use crate::lower::managed::tree::{FieldNode, ResourceTree, insert};
use crate::model::RuleOrigin;

pub fn add(tree: &mut ResourceTree, provider: &Provider, report: &mut Report) {
    settle_built_ins(tree);
    inject(tree, provider, report);
    let spec = tree.spec.clone();
    for (path, rule) in spec.rules(|rules| &rules.removed) {
        if let RuleOrigin::Entry(span) = &rule.origin {
            keep_removed(tree, path, &rule.value, span, report);
        }
    }
}

/// Makes `id` an output, and leaves the `timeouts` block out of the API.
fn settle_built_ins(tree: &mut ResourceTree) {
    if let Some(timeouts) = tree.node_mut("timeouts")
        && timeouts.field.leaf == Leaf::Block
    {
        timeouts.field.source = FieldSource::Ignored;
    }
    // Many data sources can be asked by it.
    let is_output = !tree.spec.is_data_source();
    match tree.node_mut("id") {
        Some(id) if is_output && id.field.presence == Presence::Defaulted => {
            id.field.presence = Presence::ReadOnly
        }
        Some(_) => {}
        None => {
            let mut id = FieldNode::plain("id", Leaf::String, FieldSource::Unsent);
            id.field.presence = Presence::ReadOnly;
            insert(&mut tree.nodes, id);
        }
    }
}

fn inject(tree: &mut ResourceTree, provider: &Provider, report: &mut Report) {
    for (name, injected) in &provider.file.injected_fields.0 {
        let mut node = FieldNode::plain(name, injected.scalar.into(), FieldSource::Injected);
        if !name.contains('_') {
            node.field.json_name.clone_from(name);
        }
        node.field.presence = if injected.required {
            Presence::Required
        } else {
            Presence::Optional
        };
        node.default_in_crd = true;
        node.description = injected.description.as_deref().map(Into::into);
        tree.trace(name, &name.span, "injects the field");
        if !insert(&mut tree.nodes, node) {
            report
                .error(
                    &name.span,
                    format!(
                        "`{}` has a field `{name}` of its own",
                        tree.spec.terraform_type
                    ),
                )
                .help("shape the real field under `fields` instead");
        }
    }
}

/// Adds a field that the provider has removed, from its old type.
pub fn keep_removed(
    tree: &mut ResourceTree,
    path: &str,
    old_type: &serde_json::Value,
    span: &Span,
    report: &mut Report,
) {
    if let Some(node) = add_unsent(tree, path, old_type, "removed", span, report) {
        (node.deprecated, node.field.skip_late_init) = (true, true);
        node.description =
            Some("The provider no longer has this field, so its value is not used.".into());
    }
}

/// Adds a field that Terraform lacks, from the type that a mapping's `key` gives it.
pub fn add_unsent<'t>(
    tree: &'t mut ResourceTree,
    path: &str,
    own_type: &serde_json::Value,
    key: &str,
    span: &Span,
    report: &mut Report,
) -> Option<&'t mut FieldNode> {
    let name = path.rsplit('.').next().unwrap_or(path);
    let mut node = match Attribute::of_type(name.into(), own_type) {
        Ok(attribute) => FieldNode::new(&attribute),
        Err(cause) => {
            report
                .error(span, cause)
                .help("write a Terraform type, such as `string`, `bool` or `[list, number]`");
            return None;
        }
    };
    node.field.source = FieldSource::Unsent;
    if insert(tree.siblings_mut(path)?, node) {
        return tree.node_mut(path);
    }
    let message = format!(
        "`{}` still has the field `{path}`",
        tree.spec.terraform_type
    );
    report
        .error(span, message)
        .help(format!("take `{key}` out"));
    None
}
