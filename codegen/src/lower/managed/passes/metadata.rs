//! The fields that labels and annotations feed, and the keys that only mark or check a field.

use crate::diagnostics::Report;
use crate::glue::descriptor::{FieldSource, Presence};
use crate::load::mapping::{TemplateKey, Text};
use crate::lower::managed::tree::{FieldNode, ResourceTree};

pub fn apply(tree: &mut ResourceTree, domain: &str, report: &mut Report) {
    let spec = tree.spec.clone();
    for path in &spec.unreadable {
        if let Some(node) = tree.claim(
            path,
            "`mutableButUnreadableFields`",
            "marks the field as unreadable",
            report,
        ) {
            node.field.unreadable = true;
        }
    }
    for (key, path) in &spec.only_checked {
        tree.check_path(path, &path.span, key, report);
    }
    if let Some(path) = &spec.labels {
        feed(
            tree,
            path,
            "`metadataMapping.labels`",
            FieldSource::Labels,
            None,
            report,
        );
    }
    for path in &spec.directives {
        let annotation = match path.strip_prefix("timeouts.") {
            Some(operation) => format!("{domain}/timeouts-{operation}"),
            None => format!("{domain}/{}", path.replace('_', "-")),
        };
        feed(
            tree,
            path,
            "`directives`",
            FieldSource::Directive(annotation),
            None,
            report,
        );
    }
}

/// Feeds a field from the object's metadata.
pub fn feed(
    tree: &mut ResourceTree,
    path: &Text,
    key: &str,
    source: FieldSource,
    template: TemplateKey,
    report: &mut Report,
) {
    let is_name = matches!(source, FieldSource::Name(_));
    let effect = match source {
        FieldSource::Labels => "feeds the field from `metadata.labels`",
        FieldSource::Directive(_) => "feeds the field from an annotation",
        _ => "feeds the field from the object's name or external name",
    };
    if tree.claim(path, key, effect, report).is_none() {
        return;
    }
    // A name still stands for an ignored field or an output, in the ID and in references.
    let chain = tree.chain(path);
    let is_output = chain
        .iter()
        .any(|node| node.field.presence == Presence::ReadOnly);
    let is_ignored = tree.spec.ignores(path);
    let fault = match source {
        FieldSource::Name(_) if is_ignored => return,
        FieldSource::Labels if is_ignored => Some("is ignored"),
        _ if is_output && !is_name => Some("is an output"),
        _ => obstacle(&chain, &source),
    };
    if let Some(fault) = fault {
        report.error(
            &path.span,
            format!("{key} cannot feed `{path}`, which {fault}"),
        );
    } else if !is_output {
        tree.imply_parents(path);
        if let Some(node) = tree.node_mut(path) {
            node.field.source = source;
            node.template = template.map(Box::new);
        }
    }
}

/// Why metadata cannot feed the last field of a chain.
fn obstacle(chain: &[&FieldNode], source: &FieldSource) -> Option<&'static str> {
    let (node, parents) = chain.split_last()?;
    let is_one_object =
        |parent: &&FieldNode| parent.field.is_single() && parent.field.leaf.is_object();
    if chain.iter().any(|node| node.field.secret.is_some()) {
        Some("is a secret, and metadata is public")
    } else if !parents.iter().all(is_one_object) {
        Some("is inside a list, a map or an opaque field")
    } else if node.field.is_fed()
        && node.field.source != *source
        && !matches!(source, FieldSource::Name(_))
    {
        Some("is fed from elsewhere already")
    } else if *source == FieldSource::Labels {
        (!node.is_text_map()).then_some("is not a map of strings")
    } else {
        (!node.is_scalar()).then_some("is not a string, a number or a boolean")
    }
}
