//! The API server's conversion webhook, as a function from its request to its response.

use serde_json::{Value, json};

use crate::glue::Descriptor;
use crate::glue::descriptor::Gvk;

/// Answers a `ConversionReview`. `find` gives the descriptor of a group and kind.
///
/// Serve this over HTTPS at `/convert`, from every replica and before any leader election.
pub fn review<'d>(mut review: Value, find: impl Fn(&str, &str) -> Option<&'d Descriptor>) -> Value {
    let request = review
        .get_mut("request")
        .map(Value::take)
        .unwrap_or_default();
    let mut response = json!({ "uid": request["uid"], "result": { "status": "Success" } });
    match converted(request, find) {
        Ok(objects) => response["convertedObjects"] = objects.into(),
        Err(message) => response["result"] = json!({ "status": "Failure", "message": message }),
    }
    let mut answer = json!({ "apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview" });
    answer["response"] = response;
    answer
}

/// It fails only for a kind or version that this program does not know.
fn converted<'d>(
    mut request: Value,
    find: impl Fn(&str, &str) -> Option<&'d Descriptor>,
) -> Result<Vec<Value>, String> {
    let Some(Value::Array(mut objects)) = request.get_mut("objects").map(Value::take) else {
        return Err("the request has no `objects`".into());
    };
    let desired = request["desiredAPIVersion"].as_str().unwrap_or_default();
    let version = desired.rsplit('/').next().unwrap_or(desired);
    for object in &mut objects {
        let Gvk { group, kind, .. } = Gvk::of(object).ok_or("an object has no kind")?;
        let descriptor =
            find(&group, &kind).ok_or_else(|| format!("the kind {kind}.{group} is unknown"))?;
        descriptor
            .convert(object, version)
            .map_err(|error| format!("cannot convert a {kind}: {error}"))?;
    }
    Ok(objects)
}
