//! The fields that the external name and the object's name stand for, and those that the ID needs.

use super::metadata::feed;
use crate::diagnostics::Report;
use crate::glue::ValueExpr;
use crate::glue::descriptor::{FieldSource, Naming, Presence};
use crate::lower::managed::spec::NameKey;
use crate::lower::managed::tree::ResourceTree;

/// The external name, where the user chooses it.
pub fn chosen_name() -> ValueExpr {
    ValueExpr::First(vec![ValueExpr::ExternalName, ValueExpr::ObjectName])
}

pub fn apply(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    let identity = &spec.identity;
    if let Some(path) = &identity.server_generated {
        tree.claim(
            path,
            "`serverGeneratedIDField`",
            "says that the server picks the value",
            report,
        );
    }
    let named = &identity.external_name;
    let mut is_mapped = false;
    if let Some((path, template)) = &identity.object_name {
        is_mapped = *path == named.field && tree.node(path).is_some();
        if !is_mapped {
            let source = FieldSource::Name(Box::new(ValueExpr::ObjectName));
            feed(
                tree,
                path,
                "`metadataMapping.name`",
                source,
                template.clone(),
                report,
            );
        }
    }
    if is_mapped || named.stated_by == NameKey::ResourceId {
        // A name that the server picks is not sent, unless the provider demands it all the same.
        let is_required = tree
            .node(&named.field)
            .is_some_and(|node| node.field.presence == Presence::Required);
        let expr = if named.naming == Naming::User || is_required {
            chosen_name()
        } else {
            ValueExpr::NotCreated
        };
        let source = FieldSource::Name(Box::new(expr));
        feed(
            tree,
            &named.field,
            "`resourceID`",
            source,
            named.template.clone(),
            report,
        );
    }
}

/// Marks the required inputs without which there is no import ID, and so nothing to observe.
pub fn mark_id_parts(tree: &mut ResourceTree) {
    let spec = tree.spec.clone();
    let identity = &spec.identity;
    let mut parts: Vec<&str> = identity
        .id_template
        .iter()
        .flat_map(|template| template.needed_placeholders())
        .collect();
    let named = &identity.external_name;
    let is_through_name = match identity.id_template {
        Some(_) => parts.contains(&named.field.as_str()),
        None => identity.server_generated.as_ref() == Some(&named.field),
    };
    if is_through_name {
        parts.extend(
            named
                .template
                .iter()
                .flat_map(|template| template.needed_placeholders()),
        );
    }
    for path in parts {
        let is_generated = identity
            .server_generated
            .as_ref()
            .is_some_and(|field| field.value == path);
        if is_generated || !tree.chain(path).iter().all(|node| node.is_needed()) {
            continue;
        }
        for end in path
            .match_indices('.')
            .map(|(end, _)| end)
            .chain([path.len()])
        {
            if let Some(node) = tree.node_mut(&path[..end]) {
                node.field.needed_by_id = !node.is_always_needed();
            }
        }
    }
}
