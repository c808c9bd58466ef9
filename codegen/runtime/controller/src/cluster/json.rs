//! Reading and editing an object that is given as JSON.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value as Json, json};

/// A text at a JSON pointer, unless it is empty.
pub fn text_at<'a>(object: &'a Json, pointer: &str) -> Option<&'a str> {
    let text = object.pointer(pointer)?.as_str()?;
    (!text.is_empty()).then_some(text)
}

pub fn annotation<'a>(object: &'a Json, key: &str) -> Option<&'a str> {
    let value = object["metadata"]["annotations"][key].as_str();
    value.filter(|value| !value.is_empty())
}

pub fn annotate(object: &mut Json, key: &str, value: &str) {
    object["metadata"]["annotations"][key] = value.into();
}

pub fn remove_annotation(object: &mut Json, key: &str) {
    remove(object, "/metadata/annotations", key);
}

/// Removes a member of the object at a JSON pointer.
pub fn remove(object: &mut Json, holder: &str, key: &str) {
    if let Some(Json::Object(members)) = object.pointer_mut(holder) {
        members.remove(key);
    }
}

pub fn uid_of(object: &Json) -> &str {
    text_at(object, "/metadata/uid").unwrap_or_default()
}

pub fn version_of(object: &Json) -> &str {
    text_at(object, "/metadata/resourceVersion").unwrap_or_default()
}

pub fn finalizers_of(object: &Json) -> Vec<&str> {
    let listed = object["metadata"]["finalizers"].as_array();
    listed
        .into_iter()
        .flatten()
        .filter_map(Json::as_str)
        .collect()
}

/// Adds a finalizer or removes it, and leaves an object that is already so untouched.
pub fn set_finalizer(object: &mut Json, name: &str, present: bool) {
    let mut finalizers = finalizers_of(object);
    if finalizers.contains(&name) == present {
        return;
    }
    finalizers.retain(|other| *other != name);
    if present {
        finalizers.push(name);
    }
    object["metadata"]["finalizers"] = json!(finalizers);
}

/// An owner reference, which makes garbage collection remove an object with this one.
pub fn controlled_by(owner: &Json) -> Json {
    json!({
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"],
        "controller": true,
    })
}

/// RFC 3339 in whole seconds.
pub fn format_time(time: Timestamp) -> String {
    format!("{time:.0}")
}
