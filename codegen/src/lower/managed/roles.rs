//! The keys of an entry that feed a field from somewhere other than the spec, or take it away.

use super::tree::{FieldNode, ResourceTree, insert};
use crate::diagnostics::{Report, Spanned};
use crate::glue::ValueExpr;
use crate::glue::descriptor::{FieldSource, Layer, Leaf, Locality, Naming, Presence};
use crate::load::mapping::{ParentType, Resource, TemplateKey, Text, is_within};
use crate::lower::clashes::Claims;

/// The field that the external name stands for.
pub struct NameSource {
    pub field: Text,
    pub naming: Naming,
    pub template: TemplateKey,
    /// The entry names no such field, so it is `id`.
    pub is_implied: bool,
}

/// The annotation that a parent field falls back to.
pub struct Fallback {
    pub annotation: String,
    pub template: TemplateKey,
    /// The template is a reference's, so only its `{{value}}` can be filled without a target.
    pub is_borrowed: bool,
}

impl NameSource {
    pub fn of(resource: &Resource) -> Self {
        let generated = resource.server_generated_id_field.as_ref();
        let mapping = resource.metadata_mapping.as_ref();
        let mapped = mapping.and_then(|mapping| mapping.name.as_ref());
        let stated = resource
            .resource_id
            .as_ref()
            .map(|id| &id.target_field)
            .or(generated)
            .or(mapped);
        let naming = if stated.is_none() || stated == generated {
            Naming::Provider
        } else {
            Naming::User
        };
        let name_template = mapping
            .filter(|_| stated == mapped)
            .and_then(|mapping| mapping.name_value_template.clone());
        Self {
            field: stated
                .cloned()
                .unwrap_or_else(|| Spanned::new("id".into(), &resource.name.span)),
            naming,
            template: resource
                .resource_id
                .as_ref()
                .and_then(|id| id.value_template.clone())
                .or(name_template),
            is_implied: stated.is_none(),
        }
    }
}

pub fn apply(tree: &mut ResourceTree, report: &mut Report) {
    let resource = tree.resource.clone();
    locality(tree);
    names(tree, &resource, report);
    for path in &resource.mutable_but_unreadable_fields {
        if let Some(node) = tree.claim(
            path,
            "`mutableButUnreadableFields`",
            "marks the field as unreadable",
            report,
        ) {
            node.field.unreadable = true;
        }
    }
    for (key, paths) in [
        ("`observedFields`", &resource.observed_fields),
        (
            "`ignoredOutputOnlySpecFields`",
            &resource.ignored_output_only_spec_fields,
        ),
    ] {
        for path in paths {
            tree.check_path(path, &path.span, key, report);
        }
    }
    if let Some(path) = resource
        .metadata_mapping
        .as_ref()
        .and_then(|mapping| mapping.labels.as_ref())
    {
        feed(
            tree,
            path,
            "`metadataMapping.labels`",
            FieldSource::Labels,
            None,
            report,
        );
    }
}

/// Runs after references are planned, since a hierarchical reference is named by its key.
pub fn apply_parents(tree: &mut ResourceTree, domain: &str, report: &mut Report) {
    let resource = tree.resource.clone();
    for path in &resource.directives {
        let annotation = format!("{domain}/{}", path.replace('_', "-"));
        feed(
            tree,
            path,
            "`directives`",
            FieldSource::Directive(annotation),
            None,
            report,
        );
    }
    let mut types = Claims::new();
    for hierarchical in &resource.hierarchical_references {
        let (key, parent_type) = (&hierarchical.key, &hierarchical.parent_type);
        if let Some(first) = types.claim(parent_type.value, &parent_type.span) {
            report
                .error(
                    &parent_type.span,
                    format!(
                        "two hierarchical references have the type {}",
                        parent_type.as_str()
                    ),
                )
                .also(first, "the other one");
        }
        let mut references = resource
            .resource_references
            .iter()
            .filter_map(|reference| Some((reference.tf_field.as_ref()?, reference)));
        match references.find(|(path, reference)| {
            reference.key.as_ref() == Some(key) && !path.contains('.') && !key.contains('.')
        }) {
            Some((path, reference)) => {
                tree.trace(path, &key.span, "makes the field a parent");
                parent(
                    tree,
                    path,
                    fallback(domain, parent_type.value, &reference.value_template, true),
                );
            }
            None => {
                let keys = resource
                    .resource_references
                    .iter()
                    .filter_map(|reference| reference.key.as_deref());
                report
                    .error(
                        &key.span,
                        format!(
                            "`{key}` is not the `key` of a top-level reference of `{}`",
                            resource.name
                        ),
                    )
                    .help("add that reference, or remove this line")
                    .suggest(key, keys);
            }
        }
    }
    for container in &resource.containers {
        let (path, parent_type) = (&container.tf_field, &container.parent_type);
        let has_reference = resource
            .hierarchical_references
            .iter()
            .any(|own| own.parent_type == *parent_type);
        let fault = match tree.claim(
            path,
            "`containers`",
            "gives the field an annotation to fall back to",
            report,
        ) {
            None => continue,
            Some(node) if path.contains('.') || !is_scalar(node) || node.field.secret.is_some() => {
                "must name a top-level scalar that is no secret"
            }
            _ if parent_type.value == ParentType::BillingAccount => {
                "must be a project, a folder or an organization"
            }
            _ if !has_reference && !resource.hierarchical_references.is_empty() => {
                "needs a hierarchical reference of its type, since the entry has some"
            }
            // The reference's template stays, unless the container has its own.
            Some(node) if node.fallback.is_some() && container.value_template.is_none() => continue,
            Some(_) => {
                parent(
                    tree,
                    path,
                    fallback(domain, parent_type.value, &container.value_template, false),
                );
                continue;
            }
        };
        report.error(&path.span, format!("the container `{path}` {fault}"));
    }
    for path in &resource.ignored_fields {
        ignore(tree, path, report);
    }
}

fn fallback(
    domain: &str,
    parent_type: ParentType,
    template: &TemplateKey,
    is_borrowed: bool,
) -> Option<Fallback> {
    let annotation = format!("{domain}/{}-id", parent_type.as_str());
    (parent_type != ParentType::BillingAccount).then(|| Fallback {
        annotation,
        template: template.clone(),
        is_borrowed,
    })
}

fn parent(tree: &mut ResourceTree, path: &str, fallback: Option<Fallback>) {
    let Some(node) = tree
        .node_mut(path)
        .filter(|node| node.field.in_parameters())
    else {
        return;
    };
    if fallback.is_none() && node.field.presence == Presence::Required {
        node.field.presence = Presence::Optional;
    }
    node.fallback = fallback.map(Box::new);
    if !tree.parents.iter().any(|known| known == path) {
        tree.parents.push(path.into());
    }
}

fn ignore(tree: &mut ResourceTree, path: &Text, report: &mut Report) {
    let name = tree.resource.name.clone();
    let Some(node) = tree.claim(path, "`ignoredFields`", "ignores the field", report) else {
        return;
    };
    if node.field.presence == Presence::Required {
        report
            .warning(
                &path.span,
                format!("`{name}` requires `{path}`, which is ignored"),
            )
            .help("such a kind can only observe existing resources");
    }
    (node.field.source, node.reference, node.fallback) = (FieldSource::Ignored, None, None);
    tree.parents.retain(|parent| *parent != path.value);
}

fn locality(tree: &mut ResourceTree) {
    let Some(locality) = tree.resource.locationality.clone() else {
        return;
    };
    for (name, fed_by) in [("region", Locality::Regional), ("zone", Locality::Zonal)] {
        if let Some(node) = tree.node_mut(name) {
            node.field.source = if locality.value == fed_by {
                FieldSource::Name(Box::new(ValueExpr::Input("/location".into())))
            } else {
                FieldSource::Ignored
            };
            tree.trace(name, &locality.span, "replaces the field by `location`");
        }
    }
    let mut location = FieldNode::plain("location", Leaf::String, FieldSource::Location);
    location.description = Some(
        "Where the resource lives: `global`, a region or a zone, as far as the kind supports each."
            .into(),
    );
    insert(&mut tree.nodes, location);
    tree.trace("location", &locality.span, "adds the field");
    if let Some(node) = tree.node_mut("location") {
        if node.field.presence == Presence::ReadOnly {
            node.field.source = FieldSource::Location;
        }
        (node.field.presence, node.field.identifier) = (Presence::Required, true);
    }
}

fn names(tree: &mut ResourceTree, resource: &Resource, report: &mut Report) {
    if let Some(path) = &resource.server_generated_id_field {
        tree.claim(
            path,
            "`serverGeneratedIDField`",
            "says that the server picks the value",
            report,
        );
    }
    let NameSource {
        field,
        naming,
        template,
        ..
    } = &tree.name_source;
    let (named, naming, template) = (field.clone(), *naming, template.clone());
    let mapping = resource.metadata_mapping.as_ref();
    let mapped = mapping.and_then(|mapping| mapping.name.as_ref());
    if let Some(path) = mapped.filter(|path| **path != named || tree.node(path).is_none()) {
        let template = mapping.and_then(|mapping| mapping.name_value_template.clone());
        feed(
            tree,
            path,
            "`metadataMapping.name`",
            FieldSource::Name(Box::new(ValueExpr::ObjectName)),
            template,
            report,
        );
    }
    let is_required = tree
        .node(&named)
        .is_some_and(|node| node.field.presence == Presence::Required);
    let recipe = match naming {
        Naming::User => chosen_name(),
        // A name that the server picks is not sent, unless the provider demands it all the same.
        Naming::Provider if is_required => chosen_name(),
        Naming::Provider => ValueExpr::NotCreated,
    };
    if resource.resource_id.is_some() || mapped == Some(&named) && tree.node(&named).is_some() {
        feed(
            tree,
            &named,
            "`resourceID`",
            FieldSource::Name(Box::new(recipe)),
            template,
            report,
        );
    }
}

/// The external name, where the user chooses it.
pub fn chosen_name() -> ValueExpr {
    ValueExpr::First(vec![ValueExpr::ExternalName, ValueExpr::ObjectName])
}

fn is_scalar(node: &FieldNode) -> bool {
    node.field.layers.is_empty() && node.field.leaf.is_scalar()
}

/// Feeds a field from the object's metadata. An output is only noted, and stays in status.
fn feed(
    tree: &mut ResourceTree,
    path: &Text,
    key: &str,
    source: FieldSource,
    template: TemplateKey,
    report: &mut Report,
) {
    let is_ignored = tree.resource.ignores(path);
    let effect = match source {
        FieldSource::Labels => "feeds the field from `metadata.labels`",
        FieldSource::Directive(_) => "feeds the field from an annotation",
        _ => "feeds the field from the object's name or external name",
    };
    if tree.claim(path, key, effect, report).is_none() || is_ignored {
        return;
    }
    let chain = tree.chain(path);
    let Some((node, parents)) = chain.split_last() else {
        return;
    };
    let fault = match source {
        _ if chain.iter().any(|node| node.field.secret.is_some()) => {
            Some("is a secret, and metadata is public")
        }
        _ if parents
            .iter()
            .any(|parent| !parent.field.is_single() || !parent.field.leaf.is_object()) =>
        {
            Some("is inside a list, a map or an opaque field")
        }
        FieldSource::Labels => (node.field.layers != [Layer::Map]
            || node.field.leaf != Leaf::String)
            .then_some("is not a map of strings"),
        _ => (!is_scalar(node)).then_some("is not a string, a number or a boolean"),
    };
    if let Some(fault) = fault {
        report.error(
            &path.span,
            format!("{key} cannot feed `{path}`, which {fault}"),
        );
    } else if chain
        .iter()
        .all(|node| node.field.presence != Presence::ReadOnly)
    {
        for (end, _) in path.match_indices('.') {
            if let Some(parent) = tree.node_mut(&path[..end]) {
                parent.field.implied = !parent.children.iter().any(|child| {
                    child.is_needed() && !is_within(&path[end + 1..], &child.field.terraform_name)
                });
            }
        }
        if let Some(node) = tree.node_mut(path) {
            (node.field.source, *node.template, node.reference) = (source, template, None);
        }
    }
}
