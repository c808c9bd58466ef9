//! Secret inputs get their `xSecretRef` names, and fields that only look secret get a warning.

use super::tree::{FieldNode, ResourceTree};
use crate::diagnostics::{Fix, Remedy, Report};
use crate::glue::descriptor::{Leaf, Presence};
use crate::guess::secrets::looks_secret;
use crate::load::mapping::Text;

pub fn finish(tree: &mut ResourceTree, report: &mut Report) {
    visit(
        &mut tree.nodes,
        &mut String::new(),
        &tree.resource.name,
        report,
    );
}

fn visit(level: &mut [FieldNode], prefix: &mut String, resource: &Text, report: &mut Report) {
    for node in level {
        let length = prefix.len();
        prefix.push_str(&node.field.terraform_name);
        let field = &mut node.field;
        let is_settled = node.reference.is_some()
            || node
                .overrides
                .as_ref()
                .is_some_and(|rule| rule.sensitive.is_some());
        if field.secret.is_some() && field.presence != Presence::ReadOnly {
            field.json_name.push_str("SecretRef");
        } else if field.leaf == Leaf::String
            && field.in_observation()
            && !is_settled
            && looks_secret(prefix, node.description.as_deref())
        {
            let message = format!(
                "`{prefix}` of `{resource}` looks like a secret, but would be in clear text in objects"
            );
            let fix = Fix {
                terraform_type: resource.value.clone(),
                path: prefix.clone(),
                remedy: Remedy::Sensitive,
            };
            let warning = report.warning(&resource.span, message).fix(vec![fix]);
            warning.help(format!(
                "{}\nor `sensitive: false`, if it is none",
                warning.help.as_deref().unwrap_or_default()
            ));
        } else if field.in_observation() {
            prefix.push('.');
            visit(&mut node.children, prefix, resource, report);
        }
        prefix.truncate(length);
    }
}
