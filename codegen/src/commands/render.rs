//! What manifests mean to Terraform, worked out by the support crate's own code with no cluster.

use std::collections::HashMap;

use pollster::block_on;
use serde::Serialize;
use serde_json::Value;

use crate::diagnostics::Report;
use crate::glue::descriptor::{Gvk, Scope};
use crate::glue::{self, Descriptor, Error, Id, MemoryCluster, Reach, Subject, Unresolved};
use crate::load::document::Node;
use crate::model::schema::{Keyword, Schema};
use crate::model::{Api, Kind};

/// Stands in for a value that a reference cannot give yet.
pub const UNRESOLVED: &str = "(unresolved)";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Meaning {
    api_version: Value,
    kind: Value,
    name: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    namespace: Value,
    terraform_type: String,
    /// Null until the provider has assigned what they need.
    external_name: Option<String>,
    import_id: Option<String>,
    /// What is not known yet, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unresolved: Vec<String>,
    configuration: Value,
}

struct Manifest<'a> {
    node: &'a Node,
    json: Value,
    descriptor: &'a Descriptor,
    unresolved: Vec<Unresolved>,
}

/// One meaning per managed object. Other objects only serve as targets.
pub fn meanings(api: &Api, documents: &[Node], reach: Reach, report: &mut Report) -> Vec<Meaning> {
    let kinds: HashMap<_, _> = api
        .kinds()
        .map(|kind| ((kind.names.group.as_str(), kind.names.kind.as_str()), kind))
        .collect();
    let mut cluster = MemoryCluster::default();
    let mut objects = Vec::new();
    for node in documents.iter().flat_map(Node::listed_items) {
        let Some((json, kind)) = admit(node, api, &kinds, report) else {
            continue;
        };
        cluster.insert(json.clone());
        objects.extend(
            kind.and_then(|kind| kind.terraform.as_ref())
                .map(|own| Manifest {
                    node,
                    json,
                    descriptor: &own.descriptor,
                    unresolved: Vec::new(),
                }),
        );
    }
    // A target's own references may need resolving first, so go round until nothing moves.
    let mut waiting = Vec::from_iter(&mut objects);
    while !waiting.is_empty() {
        let mut moved = false;
        waiting.retain_mut(|object| {
            let before = object.json.clone();
            object.unresolved = match block_on(glue::resolve(
                object.descriptor,
                &mut object.json,
                &cluster,
                reach,
            )) {
                Err(Error::Unresolved(unresolved)) if unresolved != object.unresolved => {
                    moved = true;
                    unresolved
                }
                Err(Error::Unresolved(unresolved)) => unresolved,
                _ => Vec::new(),
            };
            if object.json != before {
                moved |= object.unresolved.is_empty();
                cluster.insert(object.json.clone());
            }
            !object.unresolved.is_empty()
        });
        if !moved {
            break;
        }
    }
    let meanings = report.par_map(objects, |mut object, report| {
        meaning(&mut object, &cluster)
            .map_err(|error| report_fault(&object, error, report))
            .ok()
    });
    meanings.into_iter().flatten().collect()
}

/// The object as a server would store it, and its kind if that is ours.
fn admit<'a>(
    node: &Node,
    api: &Api,
    kinds: &HashMap<(&str, &str), &'a Kind>,
    report: &mut Report,
) -> Option<(Value, Option<&'a Kind>)> {
    let mut json = node.to_json();
    let Some(gvk) = Gvk::of(&json).filter(|_| json["metadata"]["name"].is_string()) else {
        report
            .error(&node.span, "this is not a Kubernetes object")
            .help("it needs `apiVersion`, `kind` and `metadata.name`, each as text");
        return None;
    };
    let Some(kind) = kinds.get(&(gvk.group.as_str(), gvk.kind.as_str())).copied() else {
        let neighbours = Vec::from_iter(
            api.kinds()
                .filter(|kind| kind.names.group == gvk.group)
                .map(|kind| &kind.names.kind),
        );
        let message = format!("no mapping has the kind {} in `{}`", gvk.kind, gvk.group);
        if !neighbours.is_empty() {
            report
                .error(&node.locate(&["kind"]), message)
                .suggest(&gvk.kind, neighbours);
        } else if gvk.group.contains('.') {
            let groups = api.kinds().map(|kind| &kind.names.group);
            report
                .warning(&node.locate(&["apiVersion"]), message)
                .help("it can only be the target of a reference")
                .suggest(&gvk.group, groups);
        }
        return Some((json, None));
    };
    let Some(version) = kind
        .versions
        .iter()
        .find(|version| version.name == gvk.version)
    else {
        report.error(
            &node.locate(&["apiVersion"]),
            format!("the kind {} has no version {}", gvk.kind, gvk.version),
        );
        return None;
    };
    if let Value::Object(metadata) = &mut json["metadata"] {
        let namespace = metadata
            .remove("namespace")
            .filter(Value::is_string)
            .unwrap_or("default".into());
        metadata.extend((kind.scope == Scope::Namespaced).then(|| ("namespace".into(), namespace)));
    }
    let unknown = json["spec"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| key);
    if let Some(spec) = version
        .schema
        .property("spec")
        .filter(|_| kind.terraform.is_some())
    {
        for key in unknown.filter(|key| spec.property(key).is_none()) {
            let known = spec.properties().iter().map(|property| &property.name);
            report
                .error(
                    &node.locate(&["spec", key]),
                    format!("a {} has no `spec.{key}`", gvk.kind),
                )
                .suggest(key, known);
        }
    }
    fill_defaults(&version.schema, &mut json);
    Some((json, Some(kind)))
}

fn fill_defaults(schema: &Schema, value: &mut Value) {
    match (value, &schema.items) {
        (Value::Array(items), Some(item)) => items
            .iter_mut()
            .for_each(|value| fill_defaults(item, value)),
        (Value::Object(members), _) => {
            for property in schema
                .properties()
                .iter()
                .filter(|property| property.schema.has(Keyword::Default))
            {
                if members.get(&property.name).is_none_or(Value::is_null) {
                    members.insert(
                        property.name.clone(),
                        property.schema.get(Keyword::Default).clone(),
                    );
                }
            }
            for (name, member) in members {
                schema
                    .property(name)
                    .or(schema.values.as_deref())
                    .into_iter()
                    .for_each(|own| fill_defaults(own, member));
            }
        }
        _ => {}
    }
}

fn meaning(object: &mut Manifest, cluster: &MemoryCluster) -> glue::Result<Meaning> {
    let mut unresolved = Vec::from_iter(object.unresolved.iter().map(ToString::to_string));
    let subject = Subject::new(object.descriptor, &object.json)?;
    let inputs = block_on(subject.inputs(cluster))?.masked();
    let mut known = |id: glue::Result<Id>, what: &str| match id {
        Ok(Id::Known(id)) => Some(id),
        Ok(Id::NotCreated) => None,
        Err(error) => {
            unresolved.push(format!("the {what} is not known: {error}"));
            None
        }
    };
    let (external_name, import_id) = (
        known(subject.external_name(), "external name"),
        known(subject.import_id(&inputs), "import ID"),
    );

    for Unresolved {
        holder,
        key,
        is_list,
        ..
    } in &object.unresolved
    {
        if let Some(Value::Object(holder)) = object.json.pointer_mut(holder) {
            holder.insert(
                key.clone(),
                if *is_list {
                    vec![UNRESOLVED].into()
                } else {
                    UNRESOLVED.into()
                },
            );
        }
    }
    let json = &object.json;
    let configuration = Subject::new(object.descriptor, json)?.configuration(&inputs)?;
    Ok(Meaning {
        api_version: json["apiVersion"].clone(),
        kind: json["kind"].clone(),
        name: json["metadata"]["name"].clone(),
        namespace: json["metadata"]["namespace"].clone(),
        terraform_type: configuration.terraform_type().into(),
        external_name,
        import_id,
        unresolved,
        configuration: configuration.expose().clone(),
    })
}

fn report_fault(object: &Manifest, error: Error, report: &mut Report) {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let label = format!(
        "{} `{}`",
        text(&object.json["kind"]),
        text(&object.json["metadata"]["name"])
    );
    let Error::Invalid(problems) = error else {
        report.error(&object.node.span, format!("{label}: {error}"));
        return;
    };
    for problem in problems {
        let steps = Vec::from_iter(
            problem
                .path
                .split(['.', '[', ']', '"'])
                .filter(|step| !step.is_empty()),
        );
        report.error(&object.node.locate(&steps), format!("{label}: {problem}"));
    }
}
