//! An object as it would be after its manifest is applied.

use serde_json::Value as Json;
use support::glue::pointer_token;

use crate::cluster::annotate;
use crate::cluster::owners::{self, LAST_APPLIED};

/// Helm removes what its last release had, though it writes as a plain update.
const HELM: &str = "helm";

/// What a manifest leaves out goes if an earlier apply had it, and stays if someone else wrote it.
pub fn applied(live: &Json, manifest: &Json) -> Json {
    let applies = |it: &&Json| it["operation"] == "Apply" || it["manager"] == HELM;
    let (appliers, last) = (
        Vec::from_iter(owners::entries(live).filter(applies)),
        owners::last_applied(live),
    );
    let was_applied = |pointer: &str| {
        last.pointer(pointer).is_some() || appliers.iter().any(|it| owners::owns(it, pointer))
    };
    let mut object = live.clone();
    for part in [
        "/spec",
        "/data",
        "/metadata/labels",
        "/metadata/annotations",
    ] {
        let (holder, key) = part.rsplit_once('/').unwrap_or_default();
        let given = manifest.pointer(part).unwrap_or(&Json::Null);
        if let (Some(holder), Some(value)) = (
            object.pointer_mut(holder),
            merged(live.pointer(part), given, part, &was_applied),
        ) {
            holder[key] = value;
        } else {
            crate::cluster::remove(&mut object, holder, key);
        }
    }
    // What the manifest states is the user's, whoever wrote it first.
    annotate(&mut object, LAST_APPLIED, &manifest.to_string());
    object
}

fn merged(
    live: Option<&Json>,
    given: &Json,
    pointer: &str,
    was_applied: &dyn Fn(&str) -> bool,
) -> Option<Json> {
    match (live, given) {
        (Some(Json::Object(old)), Json::Object(_) | Json::Null) => {
            let mut members = given.as_object().cloned().unwrap_or_default();
            for (key, member) in old {
                let below = format!("{pointer}{}", pointer_token(key));
                members.extend(
                    merged(Some(member), &given[key], &below, was_applied)
                        .map(|it| (key.clone(), it)),
                );
            }
            let is_removed =
                given.is_null() && members.is_empty() && (was_applied(pointer) || !old.is_empty());
            (!is_removed).then_some(members.into())
        }
        (_, Json::Null) => live.filter(|_| !was_applied(pointer)).cloned(),
        _ => Some(given.clone()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_an_apply_had_is_removed() {
        let owner = |operation: &str, key: &str| json!({ "operation": operation, "fieldsV1": { "f:spec": { format!("f:{key}"): {} } } });
        let live = json!({
            "metadata": {
                "annotations": { LAST_APPLIED: r#"{"spec":{"client":{"a":1},"list":[1,2]}}"#, "ours": "x" },
                "managedFields": [owner("Apply", "server"), owner("Update", "edited")],
            },
            "spec": { "client": { "a": 1 }, "server": 1, "edited": 1, "list": [1, 2] },
        });
        let object = applied(&live, &json!({ "spec": { "list": [3], "new": 1 } }));
        assert_eq!(
            object["spec"],
            json!({ "edited": 1, "list": [3], "new": 1 })
        );
        assert_eq!(object["metadata"]["annotations"]["ours"], "x");
    }
}
