//! What manifests mean to Terraform, worked out by the support crate's own code with no cluster.

mod admit;
mod manifest;
mod references;

use pollster::block_on;
use serde::Serialize;
use serde_json::Value;

use crate::diagnostics::Report;
use crate::glue::{self, Error, Id, MemoryCluster, Reach, Subject, Unresolved};
use crate::load::document::Node;
use crate::model::Api;
use admit::KindIndex;
use manifest::Manifest;

/// Stands in for a value that a reference cannot give yet.
const UNRESOLVED: &str = "(unresolved)";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RenderedObject {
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

/// One meaning per managed object. Other objects only serve as targets.
pub fn meanings(
    api: &Api,
    documents: &[Node],
    reach: Reach,
    report: &mut Report,
) -> Vec<RenderedObject> {
    let kinds = KindIndex::of(api);
    let mut cluster = MemoryCluster::default();
    let mut objects = Vec::new();
    for node in documents.iter().flat_map(Node::listed_items) {
        let Some((json, kind)) = kinds.admit(node, report) else {
            continue;
        };
        cluster.insert(json.clone());
        if let Some(terraform) = kind.and_then(|kind| kind.terraform()) {
            objects.push(Manifest {
                node,
                json,
                descriptor: &terraform.descriptor,
                unresolved: Vec::new(),
            });
        }
    }
    references::resolve_all(&mut objects, &mut cluster, reach);
    let meanings = report.par_map(objects, |mut object, report| {
        meaning(&mut object, &cluster)
            .map_err(|error| report_fault(&object, error, report))
            .ok()
    });
    meanings.into_iter().flatten().collect()
}

fn meaning(object: &mut Manifest, cluster: &MemoryCluster) -> glue::Result<RenderedObject> {
    let mut unresolved: Vec<_> = object.unresolved.iter().map(ToString::to_string).collect();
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
    let (external_name, import_id) = match subject.variant().data_source() {
        Some(_) => (None, None),
        None => (
            known(subject.external_name(), "external name"),
            known(subject.import_id(&inputs), "import ID"),
        ),
    };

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
    Ok(RenderedObject {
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
        let steps: Vec<_> = problem
            .path
            .split(['.', '[', ']', '"'])
            .filter(|step| !step.is_empty())
            .collect();
        report.error(&object.node.locate(&steps), format!("{label}: {problem}"));
    }
}
