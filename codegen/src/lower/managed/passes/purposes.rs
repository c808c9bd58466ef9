//! `unsupported`, `aliasOf` and `generates`, which add fields that Terraform lacks, and `crossplaneTags`.

use super::extra_fields::add_unsent;
use crate::diagnostics::{Report, Span};
use crate::glue::descriptor::{FieldSource, Leaf, Presence, Purpose, SecretForm};
use crate::lower::managed::tree::{FieldNode, ResourceTree, Role, insert};
use crate::model::RuleOrigin;
use crate::text::child_path;

/// Adds the fields, so that later passes can shape them and give them references.
pub fn add(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    for (path, rules) in &spec.fields {
        let origins = [
            rules.unsupported.as_ref().map(|it| &it.origin),
            rules.alias_of.as_ref().map(|it| &it.origin),
            rules.generates.as_ref().map(|it| &it.origin),
        ];
        let span = match origins.into_iter().flatten().next() {
            Some(RuleOrigin::Entry(span)) => span,
            Some(RuleOrigin::Provider(span)) => {
                report.error(span, "this key adds a field, which only an entry can do");
                continue;
            }
            _ => continue,
        };
        if let Some(rule) = &rules.unsupported
            && let Some(node) = add_unsent(tree, path, &rule.value, "unsupported", span, report)
        {
            node.field.purpose = Some(Purpose::Unsupported.into());
            node.description = Some("Not supported: an object that sets this stops.".into());
        }
        if let Some(rule) = &rules.alias_of {
            add_beside(
                tree,
                path,
                Purpose::AliasOf(rule.value.clone()),
                span,
                report,
            );
        }
        if let Some(rule) = &rules.generates {
            add_beside(
                tree,
                path,
                Purpose::Generates(rule.value.clone()),
                span,
                report,
            );
        }
    }
}

fn beside(path: &str, name: &str) -> String {
    child_path(path.rsplit_once('.').map_or("", |(parent, _)| parent), name)
}

fn add_beside(
    tree: &mut ResourceTree,
    path: &str,
    purpose: Purpose,
    span: &Span,
    report: &mut Report,
) {
    let (Purpose::AliasOf(name) | Purpose::Generates(name)) = &purpose else {
        return;
    };
    let argument = beside(path, name);
    if !tree.check_path(&argument, span, "this key", report) {
        return;
    }
    let Some(argument) = tree.node_mut(&argument).map(|it| &mut it.field) else {
        return;
    };
    let own_name = path.rsplit('.').next().unwrap_or(path);
    let mut node = FieldNode::plain(own_name, Leaf::Bool, FieldSource::Unsent);
    let described = match purpose {
        Purpose::AliasOf(_) => {
            (node.field.leaf, node.field.secret) = (argument.leaf, argument.secret);
            node.field.layers.clone_from(&argument.layers);
            if argument.presence == Presence::Required {
                (argument.presence, argument.provider_requires) = (Presence::Optional, true);
            }
            format!("Another way to give `{}`.", argument.json_name)
        }
        _ => format!(
            "If true, a missing Secret for `{}` is made, with a random value.",
            argument.json_name
        ),
    };
    node.description = Some(described.into());
    node.field.purpose = Some(purpose.into());
    if tree
        .siblings_mut(path)
        .is_some_and(|level| !insert(level, node))
    {
        let message = format!(
            "`{}` already has a field `{path}`",
            tree.spec.terraform_type
        );
        report
            .error(span, message)
            .help("give the added field another name");
    }
}

/// Checks each against its argument, now that roles are final, and marks the maps that gain tags.
pub fn finish(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    let sent_input = |tree: &'_ ResourceTree, path: &str, test: fn(&FieldNode) -> bool| {
        let node = tree.node(path).filter(|it| it.field.in_terraform());
        tree.role(path) == Some(Role::Input) && node.is_some_and(test)
    };
    let mut refuse = |origin: &RuleOrigin, message: String| {
        if let RuleOrigin::Entry(span) = origin {
            report.error(span, message);
        }
    };
    for (path, rule) in spec.rules(|rules| &rules.alias_of) {
        let argument = beside(path, &rule.value);
        let is_secret = |path: &str| tree.node(path).map(|it| it.field.secret.is_some());
        let fits = sent_input(tree, &argument, |it| it.field.leaf.is_scalar())
            && is_secret(path) == is_secret(&argument);
        if tree.node(&argument).is_some() && !fits {
            let message =
                "an alias needs an input of scalars, and is a secret exactly if that is one";
            refuse(
                &rule.origin,
                format!("`{path}` cannot stand for `{argument}`: {message}"),
            );
        }
    }
    for (path, rule) in spec.rules(|rules| &rules.generates) {
        let is_text = |it: &FieldNode| {
            it.field.secret.is_some() && it.field.secret_form() == SecretForm::Text
        };
        if tree.node(path).is_some()
            && (path.contains('.') || !sent_input(tree, &rule.value, is_text))
        {
            refuse(
                &rule.origin,
                format!("`{}` is not a secret string at the top level", rule.value),
            );
        }
    }
    for (path, rule) in spec
        .rules(|rules| &rules.crossplane_tags)
        .filter(|(_, it)| it.value)
    {
        let is_map = |it: &FieldNode| it.is_text_map() && it.field.secret.is_none();
        let fits = sent_input(tree, path, is_map);
        match tree.node_mut(path) {
            Some(node) if fits => node.field.crossplane_tags = true,
            Some(_) => refuse(
                &rule.origin,
                format!("`{path}` is not a plain map of strings in the spec"),
            ),
            None => {}
        }
    }
}
