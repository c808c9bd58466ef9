//! No two fields of one struct may take the same name.

use std::collections::HashMap;

use crate::diagnostics::{Fix, Remedy, Report};
use crate::load::mapping::Text;
use crate::lower::managed::tree::{FieldNode, ResourceTree};

pub fn check(tree: &ResourceTree, report: &mut Report) {
    check_names(&tree.nodes, "", &tree.spec.terraform_type, report);
}

/// Casing can give two fields one name, and a field can take the name of another's Ref.
fn check_names(level: &[FieldNode], prefix: &str, resource: &Text, report: &mut Report) {
    let mut owners = HashMap::with_capacity(level.len());
    for node in level
        .iter()
        .filter(|node| node.field.in_parameters() || node.field.in_observation())
    {
        for key in node.keys() {
            let Some(first) = owners.insert(key, node) else {
                continue;
            };
            let (a, b) = (&first.field.terraform_name, &node.field.terraform_name);
            let span = node
                .reference
                .iter()
                .chain(&first.reference)
                .map(|plan| &plan.span)
                .next()
                .unwrap_or(&resource.span);
            let error = report.error(
                span,
                format!(
                    "in `{resource}`, `{prefix}{a}` and `{prefix}{b}` both take the name `{key}`"
                ),
            );
            let can_rename = |node: &&FieldNode| {
                node.field.json_name == key
                    && node.field.terraform_name != key
                    && node.field.secret.is_none()
            };
            match [node, first]
                .into_iter()
                .find(can_rename)
                .map(|node| &node.field.terraform_name)
            {
                Some(name) => error.fix(vec![Fix {
                    terraform_type: resource.value.clone(),
                    path: format!("{prefix}{name}"),
                    remedy: Remedy::Rename(name.clone()),
                }]),
                None => error.help(
                    "give the reference another `key` or `selectorKey`, or `rename` one field",
                ),
            };
        }
        if !node.shown_children().is_empty() {
            check_names(
                &node.children,
                &format!("{prefix}{}.", node.field.terraform_name),
                resource,
                report,
            );
        }
    }
}
