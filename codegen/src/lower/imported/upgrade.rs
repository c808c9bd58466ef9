//! `apiextensions.k8s.io/v1beta1` to v1: what was shared moves into each version.

use serde_json::{Value, json};

use super::faults::Faults;
use super::repair::{self, Unknown};
use crate::glue::JsonMap;

pub(super) fn spec(old: &Value, metadata: &mut JsonMap, faults: &mut Faults) -> Value {
    let mut spec = old.as_object().cloned().unwrap_or_default();
    let unknown = if spec.remove("preserveUnknownFields") == Some(false.into()) {
        Unknown::Pruned
    } else {
        Unknown::Kept
    };
    let only_version = spec
        .remove("version")
        .map(|name| json!({ "name": name, "served": true, "storage": true }));
    let shared = [
        ("validation", "schema"),
        ("subresources", "subresources"),
        ("additionalPrinterColumns", "additionalPrinterColumns"),
    ];
    let shared = shared.map(|(old, new)| (new, spec.remove(old).filter(|value| !value.is_null())));
    let mut versions = match spec.remove("versions") {
        Some(Value::Array(versions)) if !versions.is_empty() => versions,
        _ => only_version.into_iter().collect(),
    };
    for version in versions.iter_mut().filter_map(Value::as_object_mut) {
        version.retain(|_, value| !value.is_null());
        for (key, value) in shared
            .iter()
            .filter_map(|(key, value)| Some((key, value.as_ref()?)))
        {
            version.entry(*key).or_insert_with(|| value.clone());
        }
        let columns = version
            .get_mut("additionalPrinterColumns")
            .and_then(Value::as_array_mut);
        for column in columns
            .into_iter()
            .flatten()
            .filter_map(Value::as_object_mut)
        {
            rename(column, "JSONPath", "jsonPath");
        }
        let old_schema = version
            .get("schema")
            .and_then(|schema| schema["openAPIV3Schema"].as_object());
        let schema = faults.at("spec", |faults| {
            faults.at("validation", |faults| {
                repair::root(old_schema.cloned().unwrap_or_default(), unknown, faults)
            })
        });
        version.insert("schema".into(), json!({ "openAPIV3Schema": schema }));
    }
    spec.insert("versions".into(), versions.into());
    spec.entry("scope").or_insert("Namespaced".into());
    if let Some(Value::Object(conversion)) = spec.get_mut("conversion") {
        super::conversion::upgrade(conversion);
    }
    if old["group"]
        .as_str()
        .is_some_and(crate::names::is_protected_group)
        && let Value::Object(annotations) = metadata.entry("annotations").or_insert(json!({}))
    {
        annotations
            .entry(crate::model::crd::APPROVAL)
            .or_insert("unapproved, upgraded from v1beta1".into());
    }
    spec.into()
}

fn rename(object: &mut JsonMap, old: &str, new: &str) {
    if let Some(value) = object.remove(old) {
        object.insert(new.into(), value);
    }
}
