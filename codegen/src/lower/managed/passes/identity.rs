//! The fields that the external name and the object's name stand for, and those that the ID needs.

use std::collections::BTreeSet;

use super::metadata::feed;
use crate::diagnostics::Report;
use crate::glue::ValueExpr;
use crate::glue::descriptor::{FieldSource, Naming, Presence, RelationRule};
use crate::load::published::Demanded;
use crate::lower::managed::spec::NameKey;
use crate::lower::managed::tree::{Fallback, ResourceTree, Role};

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
    if !named.in_spec && (is_mapped || named.stated_by == NameKey::ResourceId) {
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

/// With `inSpec`, the name's field stays an input, and falls back to the object's names.
pub fn keep_name_in_spec(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    let named = &spec.identity.external_name;
    let path = &named.field;
    if !named.in_spec {
        return;
    }
    let excluding = tree.relations.iter().filter(|it| {
        let excludes = matches!(it.rule, RelationRule::Conflict | RelationRule::ExactlyOne);
        excludes && it.within.is_empty() && it.fields.contains(path)
    });
    let mut rivals = BTreeSet::from_iter(excluding.flat_map(|it| it.fields.clone()));
    rivals.insert(format!("{path}_prefix"));
    rivals.retain(|rival| *rival != path.value && tree.role(rival) == Some(Role::Input));

    let effect = "lets the field fall back to the object's external name and name";
    let Some(node) = tree.claim(path, "`resourceID`", effect, report) else {
        return;
    };
    let field = &node.field;
    let fault = if named.template.is_some() {
        "has a template, so its value is not the external name"
    } else if named.naming == Naming::Provider || field.presence == Presence::ReadOnly {
        "is assigned by the provider"
    } else if path.contains('.') || !node.is_scalar() || field.secret.is_some() {
        "is not a top-level scalar that is no secret"
    } else if field.source != FieldSource::Spec
        || field.default.is_some()
        || node.reference.is_some()
        || node.fallback.is_some()
    {
        "gets its value in another way already"
    } else {
        node.fallback = Some(Box::new(Fallback::Name {
            rivals: rivals.into_iter().collect(),
        }));
        return;
    };
    report
        .error(
            &path.span,
            format!("`inSpec` cannot apply to `{path}`, which {fault}"),
        )
        .help("remove `inSpec`, or the other rule");
}

/// Marks the required inputs without which there is no import ID, and so nothing to observe.
pub fn mark_id_parts(tree: &mut ResourceTree) {
    let spec = tree.spec.clone();
    if spec.strictness.required == Demanded::TopLevel {
        return;
    }
    let identity = &spec.identity;
    // The external name can then be the whole ID.
    if identity.external_name.in_spec {
        return;
    }
    let mut parts: Vec<&str> = identity
        .id_template
        .iter()
        .flat_map(|template| template.needed_placeholders())
        .collect();
    let named = &identity.external_name;
    let is_through_name = match identity.id_template {
        Some(_) => parts.contains(&named.field.as_str()),
        None => identity.is_server_generated(&named.field),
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
        if identity.is_server_generated(path)
            || !tree.chain(path).iter().all(|node| node.is_needed())
        {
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
