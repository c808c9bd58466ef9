//! `immutable`: which fields the CRD keeps from changing once the resource exists.

use super::constraints::exceeds_any_request;
use crate::diagnostics::Report;
use crate::glue::descriptor::{FieldSource, Immutability};
use crate::lower::managed::tree::{FieldNode, ResourceTree, Role};

/// Comparing an unbounded value costs about a three-hundredth of a CRD's budget, and a strict
/// rule compares up to three times.
const MAX_STRICT: usize = 100;
/// Learned rules use at most half of the budget, which leaves room for the entry's `validations`.
const MAX_COMPARISONS: usize = 150;

pub fn apply(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    let wanted = || {
        spec.rules(|rules| &rules.immutable)
            .filter(|(_, rule)| rule.value)
    };
    let mut strict = 0;
    for (path, rule) in wanted() {
        let Some(span) = rule
            .origin
            .span()
            .filter(|_| tree.role(path) == Some(Role::Input))
        else {
            continue;
        };
        if let Some(obstacle) = obstacle(&tree.chain(path)) {
            let name = path.rsplit('.').next().unwrap_or(path);
            report.error(
                span,
                format!("`{name}` cannot be immutable, because {obstacle}"),
            );
        } else if let Some(node) = tree.node_mut(path) {
            strict += mark_strict(node);
            tree.applied(path, "immutable", &rule.origin);
        }
    }
    if strict > MAX_STRICT {
        let message = format!(
            "more than {MAX_STRICT} `immutable` fields are over the API server's cost budget"
        );
        report.error(&spec.terraform_type.span, message);
    }

    let mut left = MAX_COMPARISONS.saturating_sub(3 * strict);
    for (path, rule) in wanted().filter(|(_, rule)| rule.origin.is_learned()) {
        let fits = left > 0
            && tree.role(path) == Some(Role::Input)
            && obstacle(&tree.chain(path)).is_none();
        if let Some(node) = tree
            .node_mut(path)
            .filter(|node| fits && is_compared_as_sent(node))
        {
            node.field.immutable = Some(Immutability::Lenient);
            tree.applied(path, "immutable", &rule.origin);
            left -= 1;
        }
    }
}

/// Whether another value in the spec is always another value to the provider. Objects can differ
/// in a member that only spells out a default, and a secret can move to another Secret.
fn is_compared_as_sent(node: &FieldNode) -> bool {
    let field = &node.field;
    field.leaf.is_scalar()
        && field.secret.is_none()
        && field.source == FieldSource::Spec
        && field.immutable.is_none()
}

/// Why no rule can keep the last field of a chain from changing.
fn obstacle(chain: &[&FieldNode]) -> Option<String> {
    let (node, parents) = chain.split_last()?;
    if let Some(collection) = parents.iter().find(|parent| !parent.field.is_single()) {
        let name = &collection.field.terraform_name;
        return Some(format!(
            "it is inside the list or map `{name}`; make `{name}` immutable as a whole"
        ));
    }
    own_obstacle(node).map(String::from)
}

fn own_obstacle(node: &FieldNode) -> Option<&'static str> {
    if node.field.is_free_form() {
        Some("CEL cannot see a free-form value")
    } else if node
        .field
        .constraints
        .as_deref()
        .is_some_and(exceeds_any_request)
    {
        Some(
            "the API server finds comparing values of its `maxLength` or `maxItems` too costly; remove that bound",
        )
    } else if !holds_references(node) {
        None
    } else if node.field.is_single() {
        inputs(node).find_map(own_obstacle)
    } else {
        Some("a list or map in it holds references, whose values are written later")
    }
}

fn holds_references(node: &FieldNode) -> bool {
    node.shown_children()
        .iter()
        .any(|child| child.any(&|inner| inner.reference.is_some()))
}

fn inputs(node: &FieldNode) -> impl Iterator<Item = &FieldNode> {
    node.shown_children()
        .iter()
        .filter(|child| child.field.in_parameters())
}

/// Marks the field or, so that references inside it can be resolved, its members. Gives their number.
fn mark_strict(node: &mut FieldNode) -> usize {
    if !holds_references(node) {
        return usize::from(node.field.immutable.replace(Immutability::Strict).is_none());
    }
    let members = node
        .children
        .iter_mut()
        .filter(|child| child.field.in_parameters());
    members.map(mark_strict).sum()
}
