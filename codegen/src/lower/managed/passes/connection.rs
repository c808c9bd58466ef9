//! Checks `connectionDetails`, and the provider's arguments that templates read.

use crate::diagnostics::{Report, Span};
use crate::glue::descriptor::Secret;
use crate::glue::template::PROVIDER_PREFIX;
use crate::load::Provider;
use crate::load::terraform::Attribute;
use crate::lower::managed::tree::ResourceTree;
use crate::lower::provider_arguments;

const LONGEST_KEY: usize = 253;

pub fn check(tree: &ResourceTree, provider: &Provider, report: &mut Report) {
    for (key, template) in &tree.spec.connection_details {
        if !is_secret_key(key) {
            report
                .error(&key.span, format!("`{key}` cannot be a key of the connection Secret"))
                .help("use letters, digits, `-`, `_` and `.`, and start with neither `.` nor `attribute.`");
        }
        for name in template.placeholders() {
            if name.starts_with(PROVIDER_PREFIX) {
                check_argument(name, &template.span, provider, report);
            } else {
                check_field(tree, name, &template.span, report);
            }
        }
    }
    if let Some(template) = &tree.spec.identity.id_template {
        for name in template.placeholders() {
            if name.starts_with(PROVIDER_PREFIX) && tree.node(name).is_none() {
                check_argument(name, &template.span, provider, report);
            }
        }
    }
}

fn is_secret_key(key: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let is_reserved = key.starts_with('.') || key.starts_with("attribute.");
    (1..=LONGEST_KEY).contains(&key.len()) && key.chars().all(is_allowed) && !is_reserved
}

/// Any one scalar that the state holds will do, secret or ignored.
fn check_field(tree: &ResourceTree, path: &str, span: &Span, report: &mut Report) {
    if !tree.check_path(path, span, "`connectionDetails`", report) {
        return;
    }
    let chain = tree.chain(path);
    let fault = if chain.iter().any(|node| !node.field.is_single()) {
        "is a list or a map, or inside one"
    } else if chain
        .iter()
        .any(|node| node.field.secret == Some(Secret::WriteOnly) || !node.field.in_terraform())
    {
        "is not in the state"
    } else if chain
        .last()
        .is_some_and(|node| !node.field.leaf.is_scalar())
    {
        "is no scalar"
    } else {
        return;
    };
    let resource = &tree.spec.terraform_type;
    report.error(
        span,
        format!("`connectionDetails` cannot read `{path}` of `{resource}`, which {fault}"),
    );
}

pub fn check_argument(placeholder: &str, span: &Span, provider: &Provider, report: &mut Report) {
    let name = &placeholder[PROVIDER_PREFIX.len()..];
    let Some(block) = provider
        .schema
        .as_ref()
        .and_then(|it| it.configuration.as_ref())
    else {
        report
            .error(
                span,
                format!("`{placeholder}` needs the provider's own block, which the schema lacks"),
            )
            .help("refresh the snapshot with `codegen schema`");
        return;
    };
    let arguments = &block.attributes;
    let is_secret =
        |it: &Attribute| it.is_write_only() || provider_arguments::is_secret(it, name, provider);
    let fault = match arguments.iter().find(|argument| argument.name == name) {
        Some(argument) if is_secret(argument) => "is a secret",
        Some(argument) if !argument.layers.is_empty() || !argument.leaf.is_scalar() => {
            "is no scalar"
        }
        Some(_) => return,
        None => {
            report
                .error(span, format!("the provider has no argument `{name}`"))
                .suggest(name, arguments.iter().map(|argument| &argument.name));
            return;
        }
    };
    report.error(
        span,
        format!("a template cannot read the provider's `{name}`, which {fault}"),
    );
}
