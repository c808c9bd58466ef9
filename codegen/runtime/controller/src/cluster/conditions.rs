//! `status.conditions` of an object that is given as JSON.

use serde_json::{Value as Json, json};
use support::Condition;

pub fn find<'a>(object: &'a Json, r#type: &str) -> Option<&'a Json> {
    let conditions = object["status"]["conditions"].as_array()?;
    conditions
        .iter()
        .find(|condition| condition["type"] == r#type)
}

pub fn holds(object: &Json, r#type: &str) -> bool {
    find(object, r#type).is_some_and(|condition| condition["status"] == "True")
}

/// Sets a condition for the current generation. Its time moves only if its status does.
pub fn set(object: &mut Json, mut condition: Condition) {
    condition.observed_generation = object["metadata"]["generation"].as_i64();
    let mut new = json!(condition);
    let conditions = &mut object["status"]["conditions"];
    let mut all = conditions
        .as_array_mut()
        .map(std::mem::take)
        .unwrap_or_default();
    match all.iter_mut().find(|old| old["type"] == new["type"]) {
        Some(old) => {
            if old["status"] == new["status"] {
                new["lastTransitionTime"] = old["lastTransitionTime"].take();
            }
            *old = new;
        }
        None => all.push(new),
    }
    *conditions = all.into();
}

pub fn remove(object: &mut Json, r#type: &str) {
    if let Some(Json::Array(all)) = object.pointer_mut("/status/conditions") {
        all.retain(|condition| condition["type"] != r#type);
    }
}
