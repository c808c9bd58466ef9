//! The fields that name a parent, and fall back to a project, folder or organization annotation.

use crate::diagnostics::Report;
use crate::glue::descriptor::Presence;
use crate::load::mapping::{Container, HierarchicalReference, ParentType, TemplateKey};
use crate::lower::clashes::Claims;
use crate::lower::managed::tree::{Fallback, ParentFallback, ResourceTree};

pub fn apply(tree: &mut ResourceTree, domain: &str, report: &mut Report) {
    let spec = tree.spec.clone();
    let mut types = Claims::new();
    for parent in &spec.hierarchical_references {
        let parent_type = &parent.parent_type;
        if let Some(first) = types.claim(parent_type.value, &parent_type.span) {
            let message = format!(
                "two hierarchical references have the type {}",
                parent_type.as_str()
            );
            report
                .error(&parent_type.span, message)
                .also(first, "the other one");
        }
        hierarchical_reference(tree, parent, domain, report);
    }
    for own in &spec.containers {
        container(tree, own, domain, report);
    }
}

fn hierarchical_reference(
    tree: &mut ResourceTree,
    parent: &HierarchicalReference,
    domain: &str,
    report: &mut Report,
) {
    let (spec, key) = (tree.spec.clone(), &parent.key);
    let found = spec.references.iter().find_map(|reference| {
        let path = reference.tf_field.as_ref()?;
        let is_named = reference.key.as_ref() == Some(key) && !key.contains('.');
        (is_named && !path.contains('.')).then_some((path, reference))
    });
    let Some((path, reference)) = found else {
        let message = format!(
            "`{key}` is not the `key` of a top-level reference of `{}`",
            spec.terraform_type
        );
        let keys = spec
            .references
            .iter()
            .filter_map(|reference| reference.key.as_deref());
        report
            .error(&key.span, message)
            .help("add that reference, or remove this line")
            .suggest(key, keys);
        return;
    };
    tree.trace(path, &key.span, "makes the field a parent");
    // Deleting a project deletes what is in it.
    let plan = tree.node_mut(path).and_then(|node| node.reference.as_mut());
    for target in plan.into_iter().flat_map(|plan| &mut plan.targets) {
        target.declared.parent = true;
    }
    let fallback = fallback(domain, *parent.parent_type, &reference.value_template);
    make_parent(
        tree,
        path,
        fallback.map(|own| ParentFallback {
            is_borrowed: true,
            ..own
        }),
    );
}

fn container(tree: &mut ResourceTree, container: &Container, domain: &str, report: &mut Report) {
    let spec = tree.spec.clone();
    let (path, parent_type) = (&container.tf_field, &container.parent_type);
    let Some(node) = tree.claim(
        path,
        "`containers`",
        "gives the field an annotation to fall back to",
        report,
    ) else {
        return;
    };
    let parents = &spec.hierarchical_references;
    let fault = if path.contains('.') || !node.is_scalar() || node.field.secret.is_some() {
        "must name a top-level scalar that is no secret"
    } else if **parent_type == ParentType::BillingAccount {
        "must be a project, a folder or an organization"
    } else if !parents.is_empty() && parents.iter().all(|own| own.parent_type != *parent_type) {
        "needs a hierarchical reference of its type, since the entry has some"
    } else if spec.iam.is_none() && (!node.field.in_parameters() || spec.ignores(path)) {
        "is not in the spec"
    } else {
        // The reference's template stays, unless the container has its own.
        if node.fallback.is_none() || container.value_template.is_some() {
            make_parent(
                tree,
                path,
                fallback(domain, **parent_type, &container.value_template),
            );
        }
        return;
    };
    report.error(&path.span, format!("the container `{path}` {fault}"));
}

/// The annotation of a type of parent. A billing account has none.
fn fallback(
    domain: &str,
    parent_type: ParentType,
    template: &TemplateKey,
) -> Option<ParentFallback> {
    (parent_type != ParentType::BillingAccount).then(|| ParentFallback {
        annotation: format!("{domain}/{}-id", parent_type.as_str()),
        template: template.clone(),
        is_borrowed: false,
    })
}

fn make_parent(tree: &mut ResourceTree, path: &str, fallback: Option<ParentFallback>) {
    let Some(node) = tree
        .node_mut(path)
        .filter(|node| node.field.in_parameters())
    else {
        return;
    };
    if fallback.is_none() && node.field.presence == Presence::Required {
        node.field.presence = Presence::Optional;
        node.field.provider_requires = true;
    }
    node.fallback = fallback.map(|own| Box::new(Fallback::Parent(own)));
    if !tree.parents.iter().any(|known| known == path) {
        tree.parents.push(path.into());
    }
}
