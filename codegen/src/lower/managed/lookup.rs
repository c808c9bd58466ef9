//! How a resource that a create would take over is looked for.

use super::tree::{FieldNode, ResourceTree};
use crate::glue::ValueExpr;
use crate::glue::descriptor::{IdLookup, Lookup, Presence};
use crate::guess::own_name::LOCATORS;

pub fn decide(tree: &ResourceTree, import_id: &ValueExpr) -> Lookup {
    if tree.spec.hints.unreadable {
        Lookup::Unchecked
    } else if is_known_before_create(import_id) {
        let key = tree.nodes.iter().filter(|node| locates(node));
        Lookup::ById(IdLookup {
            key: key.map(|node| node.field.terraform_name.clone()).collect(),
            ..IdLookup::default()
        })
    } else if tree.spec.identity.id_template.is_some() {
        Lookup::Needless
    } else {
        Lookup::Unchecked
    }
}

fn locates(node: &FieldNode) -> bool {
    let field = &node.field;
    (field.identifier || LOCATORS.contains(&field.terraform_name.as_str()))
        && node.is_scalar()
        && field.in_terraform()
        && field.presence != Presence::ReadOnly
        && field.secret.is_none()
}

/// Whether an object with no external name and no status can give the expression a value.
fn is_known_before_create(expr: &ValueExpr) -> bool {
    match expr {
        ValueExpr::ObjectName
        | ValueExpr::Given
        | ValueExpr::Text(_)
        | ValueExpr::Annotation(_)
        | ValueExpr::Provider(_)
        | ValueExpr::Input(_)
        | ValueExpr::Inherited { .. } => true,
        ValueExpr::ExternalName
        | ValueExpr::Path(_)
        | ValueExpr::Output(_)
        | ValueExpr::NotCreated
        | ValueExpr::Awaiting(_)
        | ValueExpr::NameInId => false,
        ValueExpr::First(parts) => parts.iter().any(is_known_before_create),
        ValueExpr::ByLocality(parts) => parts.values().all(is_known_before_create),
        ValueExpr::Unless { then: inner, .. }
        | ValueExpr::Extract(_, inner)
        | ValueExpr::LastSegment(inner)
        | ValueExpr::Before { text: inner, .. } => is_known_before_create(inner),
        ValueExpr::Expand(template, parts) => {
            let is_known = |name: &str| parts.get(name).is_some_and(is_known_before_create);
            let value = |name: &str| Ok::<_, ()>(is_known(name).then(|| name.to_owned()));
            template.expand(value).is_ok()
        }
    }
}
