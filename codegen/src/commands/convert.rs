//! Manifests in another version, by the code that the webhook runs.

use std::collections::HashMap;

use serde_json::Value;

use crate::diagnostics::Report;
use crate::glue::Descriptor;
use crate::glue::conversion::Unsent;
use crate::glue::descriptor::Gvk;
use crate::load::document::Node;
use crate::model::{Api, Kind};

/// Every object of the documents, in order. One of another kind, or of a kind that does not
/// serve `to`, stays as it is.
pub fn objects(api: &Api, documents: &[Node], to: &str, report: &mut Report) -> Vec<Value> {
    let serves = |kind: &Kind, name: &str| kind.versions.iter().any(|own| own.name == name);
    if !api.kinds().any(|kind| serves(kind, to)) {
        let versions = api.kinds().flat_map(|kind| &kind.versions);
        report
            .failure(format!("no kind has the version {to}"))
            .suggest(to, versions.map(|version| &version.name));
    }
    let kinds: HashMap<_, _> = api
        .kinds()
        .map(|kind| ((kind.names.group.clone(), kind.names.kind.clone()), kind))
        .collect();
    let mut objects = Vec::new();
    for node in documents.iter().flat_map(Node::listed_items) {
        let mut object = node.to_json();
        if let Some(Gvk {
            group,
            version,
            kind: name,
        }) = Gvk::of(&object)
            && let Some(kind) = kinds.get(&(group, name.clone()))
            && let Some(terraform) = kind.terraform()
        {
            let span = node.locate(&["apiVersion"]);
            if !serves(kind, &version) {
                report.error(&span, format!("the kind {name} has no version {version}"));
            } else if !serves(kind, to) {
                report.warning(
                    &span,
                    format!("the kind {name} has no version {to}, so this stays as it is"),
                );
            } else {
                convert(&terraform.descriptor, &mut object, to, node, report);
            }
        }
        objects.push(object);
    }
    objects
}

/// Also warns of each thing that the provider will not be sent.
pub fn convert(
    descriptor: &Descriptor,
    object: &mut Value,
    to: &str,
    node: &Node,
    report: &mut Report,
) {
    if let Err(error) = descriptor.convert(object, to) {
        report.error(&node.locate(&["apiVersion"]), error.to_string());
        return;
    }
    if descriptor.is_frozen(to) {
        return;
    }
    for unsent in descriptor.unsent(object) {
        let span = match &unsent {
            Unsent::Retired { path, .. }
            | Unsent::Unfit { path, .. }
            | Unsent::LeftBehind { path, .. }
            | Unsent::Renamed { path, .. } => node.locate(&path.split('.').collect::<Vec<_>>()),
            Unsent::Damaged { annotation } | Unsent::Misnamed { annotation, .. } => {
                node.locate(&["metadata", "annotations", annotation])
            }
            Unsent::Withheld { .. } | Unsent::Overflowed => node.locate(&["spec"]),
        };
        report.warning(&span, unsent.to_string());
    }
}
