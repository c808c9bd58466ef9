//! The keys of an entry that feed a field from somewhere other than the spec, or take it away.

use super::draft::{Draft, Node, insert};
use crate::diagnostics::{Report, Spanned};
use crate::glue::Recipe;
use crate::glue::descriptor::{Layer, Leaf, Locality, Naming, Presence, Source};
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

pub fn apply(draft: &mut Draft, report: &mut Report) {
    let resource = draft.resource.clone();
    locality(draft);
    names(draft, &resource, report);
    for path in &resource.mutable_but_unreadable_fields {
        if let Some(node) = draft.claim(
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
            draft.check_path(path, &path.span, key, report);
        }
    }
    if let Some(path) = resource
        .metadata_mapping
        .as_ref()
        .and_then(|mapping| mapping.labels.as_ref())
    {
        feed(
            draft,
            path,
            "`metadataMapping.labels`",
            Source::Labels,
            None,
            report,
        );
    }
}

/// Runs after references are planned, since a hierarchical reference is named by its key.
pub fn apply_parents(draft: &mut Draft, domain: &str, report: &mut Report) {
    let resource = draft.resource.clone();
    for path in &resource.directives {
        let annotation = format!("{domain}/{}", path.replace('_', "-"));
        feed(
            draft,
            path,
            "`directives`",
            Source::Directive(annotation),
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
                draft.trace(path, &key.span, "makes the field a parent");
                parent(
                    draft,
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
        let fault = match draft.claim(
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
                    draft,
                    path,
                    fallback(domain, parent_type.value, &container.value_template, false),
                );
                continue;
            }
        };
        report.error(&path.span, format!("the container `{path}` {fault}"));
    }
    for path in &resource.ignored_fields {
        ignore(draft, path, report);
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

fn parent(draft: &mut Draft, path: &str, fallback: Option<Fallback>) {
    let Some(node) = draft
        .node_mut(path)
        .filter(|node| node.field.in_parameters())
    else {
        return;
    };
    if fallback.is_none() && node.field.presence == Presence::Required {
        node.field.presence = Presence::Optional;
    }
    node.fallback = fallback.map(Box::new);
    if !draft.parents.iter().any(|known| known == path) {
        draft.parents.push(path.into());
    }
}

fn ignore(draft: &mut Draft, path: &Text, report: &mut Report) {
    let name = draft.resource.name.clone();
    let Some(node) = draft.claim(path, "`ignoredFields`", "ignores the field", report) else {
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
    (node.field.source, node.link, node.fallback) = (Source::Ignored, None, None);
    draft.parents.retain(|parent| *parent != path.value);
}

fn locality(draft: &mut Draft) {
    let Some(locality) = draft.resource.locationality.clone() else {
        return;
    };
    for (name, fed_by) in [("region", Locality::Regional), ("zone", Locality::Zonal)] {
        if let Some(node) = draft.node_mut(name) {
            node.field.source = if locality.value == fed_by {
                Source::Name(Box::new(Recipe::Input("/location".into())))
            } else {
                Source::Ignored
            };
            draft.trace(name, &locality.span, "replaces the field by `location`");
        }
    }
    let mut location = Node::plain("location", Leaf::String, Source::Location);
    location.description = Some(
        "Where the resource lives: `global`, a region or a zone, as far as the kind supports each."
            .into(),
    );
    insert(&mut draft.nodes, location);
    draft.trace("location", &locality.span, "adds the field");
    if let Some(node) = draft.node_mut("location") {
        if node.field.presence == Presence::ReadOnly {
            node.field.source = Source::Location;
        }
        (node.field.presence, node.field.identifier) = (Presence::Required, true);
    }
}

fn names(draft: &mut Draft, resource: &Resource, report: &mut Report) {
    if let Some(path) = &resource.server_generated_id_field {
        draft.claim(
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
    } = &draft.name_source;
    let (named, naming, template) = (field.clone(), *naming, template.clone());
    let mapping = resource.metadata_mapping.as_ref();
    let mapped = mapping.and_then(|mapping| mapping.name.as_ref());
    if let Some(path) = mapped.filter(|path| **path != named || draft.node(path).is_none()) {
        let template = mapping.and_then(|mapping| mapping.name_value_template.clone());
        feed(
            draft,
            path,
            "`metadataMapping.name`",
            Source::Name(Box::new(Recipe::ObjectName)),
            template,
            report,
        );
    }
    let is_required = draft
        .node(&named)
        .is_some_and(|node| node.field.presence == Presence::Required);
    let recipe = match naming {
        Naming::User => chosen_name(),
        // A name that the server picks is not sent, unless the provider demands it all the same.
        Naming::Provider if is_required => chosen_name(),
        Naming::Provider => Recipe::NotCreated,
    };
    if resource.resource_id.is_some() || mapped == Some(&named) && draft.node(&named).is_some() {
        feed(
            draft,
            &named,
            "`resourceID`",
            Source::Name(Box::new(recipe)),
            template,
            report,
        );
    }
}

/// The external name, where the user chooses it.
pub fn chosen_name() -> Recipe {
    Recipe::First(vec![Recipe::ExternalName, Recipe::ObjectName])
}

fn is_scalar(node: &Node) -> bool {
    node.field.layers.is_empty() && node.field.leaf.is_scalar()
}

/// Feeds a field from the object's metadata. An output is only noted, and stays in status.
fn feed(
    draft: &mut Draft,
    path: &Text,
    key: &str,
    source: Source,
    template: TemplateKey,
    report: &mut Report,
) {
    let is_ignored = draft.resource.ignores(path);
    let effect = match source {
        Source::Labels => "feeds the field from `metadata.labels`",
        Source::Directive(_) => "feeds the field from an annotation",
        _ => "feeds the field from the object's name or external name",
    };
    if draft.claim(path, key, effect, report).is_none() || is_ignored {
        return;
    }
    let chain = draft.chain(path);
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
        Source::Labels => (node.field.layers != [Layer::Map] || node.field.leaf != Leaf::String)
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
            if let Some(parent) = draft.node_mut(&path[..end]) {
                parent.field.implied = !parent.children.iter().any(|child| {
                    child.is_needed() && !is_within(&path[end + 1..], &child.field.name)
                });
            }
        }
        if let Some(node) = draft.node_mut(path) {
            (node.field.source, *node.template, node.link) = (source, template, None);
        }
    }
}
