//! `default` and `timeouts`: the values that are sent when nothing else gives one.

use serde_json::Value;

use crate::diagnostics::Report;
use crate::glue::descriptor::{FieldSource, Leaf};
use crate::load::Provider;
use crate::load::mapping::Text;
use crate::lower::admission;
use crate::lower::managed::tree::{ResourceTree, Role};
use crate::lower::managed::views;

pub fn apply(tree: &mut ResourceTree, provider: &Provider, report: &mut Report) {
    let spec = tree.spec.clone();
    for (path, rule) in spec.rules(|rules| &rules.default) {
        let (Some(role), Some(node), Some(span)) =
            (tree.role(path), tree.node(path), rule.origin.span())
        else {
            continue;
        };
        if matches!(role, Role::Output | Role::Hidden)
            || matches!(node.field.source, FieldSource::Name(_))
        {
            continue;
        }
        let scope = provider.file.scope.unwrap_or_default();
        let fault = obstacle(tree, path, role)
            .map(String::from)
            .or_else(|| admission::refusal(&views::input(node, scope), &rule.value));
        match fault {
            Some(fault) => {
                report.error(
                    span,
                    format!("the default of `{}` {fault}", node.field.terraform_name),
                );
            }
            None => {
                set_default(tree, path, rule.value.clone(), role == Role::Ignored);
                tree.applied(path, "default", &rule.origin);
            }
        }
    }
    for (operation, duration) in &spec.timeouts {
        timeout(tree, operation, duration, report);
    }
}

/// Why a field can have no default, whatever its value.
fn obstacle(tree: &ResourceTree, path: &str, role: Role) -> Option<&'static str> {
    let chain = tree.chain(path);
    let (node, parents) = chain.split_last()?;
    let mut ignored_parents = parents
        .iter()
        .skip_while(|parent| parent.field.source != FieldSource::Ignored);
    if node.field.secret.is_some() {
        Some("would be a secret in a CRD")
    } else if tree.parents.len() > 1 && tree.parents.iter().any(|parent| parent == path) {
        Some("would be a second parent, beside the one that an object names")
    } else if role == Role::Ignored && ignored_parents.any(|parent| !parent.field.is_single()) {
        Some("has no item to go in, because the list or map around it is ignored")
    } else {
        None
    }
}

/// With `is_fixed`, the objects around the field are sent for its sake.
fn set_default(tree: &mut ResourceTree, path: &str, value: Value, is_fixed: bool) {
    if let Some(node) = tree.node_mut(path) {
        node.field.default = Some(Box::new(value));
    }
    if is_fixed
        && tree
            .chain(path)
            .iter()
            .rev()
            .skip(1)
            .all(|parent| parent.field.is_single())
    {
        tree.imply_parents(path);
    }
}

fn timeout(tree: &mut ResourceTree, operation: &str, duration: &Text, report: &mut Report) {
    let path = format!("timeouts.{operation}");
    if tree
        .node(&path)
        .is_none_or(|node| node.field.leaf != Leaf::String)
    {
        let message = format!(
            "`{}` has no timeout for {operation}",
            tree.spec.terraform_type
        );
        report
            .error(&duration.span, message)
            .help("remove this key");
    } else if !is_duration(duration) {
        report
            .error(&duration.span, format!("`{duration}` is not a duration"))
            .help("write numbers with the units h, m, s or ms, such as `1h30m`");
    } else {
        tree.trace(&path, &duration.span, "sets the timeout");
        set_default(tree, &path, duration.as_str().into(), true);
    }
}

/// Whether Go reads the text as a duration, such as `90s` or `1.5h`.
fn is_duration(text: &str) -> bool {
    let is_unit = |unit: &str| ["h", "m", "s", "ms", "us", "ns"].contains(&unit);
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let mut numbers = text.split(|c| !is_digit(c)).filter(|part| !part.is_empty());
    let mut units = text.split(is_digit).filter(|part| !part.is_empty());
    text.starts_with(is_digit)
        && !text.ends_with(is_digit)
        && numbers.all(|number| number.parse::<f64>().is_ok())
        && units.all(is_unit)
}
