//! The API server's rules for the parts of a CRD around its schemas.

use std::collections::HashSet;

use serde_json::Value;

use super::faults::Faults;
use super::members::list;
use super::{conversion, structural};
use crate::load::mapping::{ColumnFormat, ColumnType};
use crate::lower::{check_group, check_label, json_path};
use crate::model::KindNames;
use crate::model::crd::{APPROVAL, Crd, CrdVersion, MAX_WARNING_BYTES};
use crate::model::schema::{JsonType, Schema};
use crate::names::{is_group, is_label, is_label_value, is_protected_group, is_qualified_name};

const MAX_ANNOTATION_BYTES: usize = 256 * 1024;
const MAX_SELECTABLE_FIELDS: usize = 8;

pub fn check(crd: &Crd, names: &KindNames, faults: &mut Faults) {
    let setting = |key: &str| crd.spec.settings.get(key).unwrap_or(&Value::Null);
    faults.at("metadata", |faults| metadata(&crd.metadata, names, faults));
    faults.at("spec", |faults| {
        if !is_group(&names.group) {
            faults.at("group", |faults| {
                check_group(&names.group, &faults.span(), faults.report)
            });
        }
        faults.at("names", |faults| {
            kind_names(names, &setting("names")["categories"], faults)
        });
        faults.at("conversion", |faults| {
            conversion::check(setting("conversion"), faults)
        });
        faults.at("versions", |faults| {
            for (index, own) in crd.spec.versions.iter().enumerate() {
                faults.at(&index.to_string(), |faults| version(own, faults));
            }
        });
    });
}

fn metadata(metadata: &Value, names: &KindNames, faults: &mut Faults) {
    if metadata["name"] != names.crd_name() {
        faults.error_at(
            "name",
            format!("must be `{}`: the plural and the group", names.crd_name()),
        );
    }
    let entries = |key: &str| {
        let members = metadata[key].as_object().into_iter().flatten();
        members.map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()))
    };
    faults.at("labels", |faults| {
        for (key, value) in entries("labels").filter(|(key, value)| !is_qualified_name(key) || !is_label_value(value)) {
            faults.at(key, |faults| {
                faults.error("is not a valid label").help(if value.contains("{{") {
                    "this looks like a Helm template; use the output of `helm template --include-crds`"
                } else {
                    "a key's name and a value are at most 63 letters, digits and inner `-`, `_` and `.`"
                });
            });
        }
    });
    faults.at("annotations", |faults| {
        for (key, _) in
            entries("annotations").filter(|(key, _)| !is_qualified_name(&key.to_lowercase()))
        {
            faults.error_at(key, "is not a valid key");
        }
        if entries("annotations")
            .map(|(key, value)| key.len() + value.len())
            .sum::<usize>()
            > MAX_ANNOTATION_BYTES
        {
            faults.error("are over 256 KiB");
        }
        let approval = metadata["annotations"][APPROVAL]
            .as_str()
            .unwrap_or_default();
        let is_url = conversion::url_host(approval, "https")
            .or(conversion::url_host(approval, "http"))
            .is_some();
        if is_protected_group(&names.group) && !approval.starts_with("unapproved") && !is_url {
            faults
                .error(format!(
                    "must have `{APPROVAL}`, because the group is Kubernetes' own"
                ))
                .help("its value is the URL of the approval, or starts with `unapproved`");
        }
    });
    if !list(&metadata["finalizers"])
        .iter()
        .filter_map(Value::as_str)
        .all(is_qualified_name)
    {
        faults.error_at("finalizers", "must be names such as `example.org/cleanup`");
    }
}

fn kind_names(names: &KindNames, categories: &Value, faults: &mut Faults) {
    label("kind", &names.kind.to_lowercase(), "kind", faults);
    label("plural", &names.plural, "plural", faults);
    // The other two default to forms of the kind, and would only repeat its fault.
    if is_label(&names.kind.to_lowercase()) {
        label(
            "listKind",
            &names.list_kind.to_lowercase(),
            "list kind",
            faults,
        );
        label("singular", &names.singular, "singular", faults);
    }
    if names.list_kind == names.kind {
        faults.error_at("listKind", "must differ from the kind");
    }
    for name in &names.short_names {
        label("shortNames", name, "short name", faults);
    }
    for name in list(categories).iter().filter_map(Value::as_str) {
        label("categories", name, "category", faults);
    }
}

fn label(key: &str, name: &str, what: &str, faults: &mut Faults) {
    if !is_label(name) {
        faults.at(key, |faults| {
            check_label(name, what, &faults.span(), faults.report)
        });
    }
}

fn version(version: &CrdVersion, faults: &mut Faults) {
    let setting = |key: &str| version.settings.get(key).unwrap_or(&Value::Null);
    label("name", &version.name, "version", faults);
    if let Some(warning) = setting("deprecationWarning").as_str() {
        let is_printable = |c: char| c == ' ' || !c.is_control() && !c.is_whitespace();
        if *setting("deprecated") != true {
            faults.error_at("deprecationWarning", "needs `deprecated: true`");
        } else if !(1..=MAX_WARNING_BYTES).contains(&warning.len())
            || !warning.chars().all(is_printable)
        {
            faults.error_at("deprecationWarning", "must be one line of 1 to 256 bytes");
        }
    }
    faults.at("additionalPrinterColumns", |faults| {
        for (index, own) in list(setting("additionalPrinterColumns")).iter().enumerate() {
            faults.at(&index.to_string(), |faults| column(own, faults));
        }
    });
    faults.at("selectableFields", |faults| {
        selectable_fields(list(setting("selectableFields")), &version.schema, faults)
    });
    let subresources = setting("subresources");
    if !subresources["scale"].is_null() {
        faults.at("subresources", |faults| {
            faults.at("scale", |faults| scale(&subresources["scale"], faults))
        });
    }
    faults.at("schema", |faults| {
        faults.at("openAPIV3Schema", |faults| {
            structural::check_root(&version.schema, faults);
            if !subresources["status"].is_null() {
                structural::check_root_with_status(&version.schema, faults);
            }
        });
    });
}

fn column(column: &Value, faults: &mut Faults) {
    let text = |key: &str| column[key].as_str().unwrap_or_default();
    if text("name").is_empty() {
        faults.error("needs a `name`");
    }
    if !ColumnType::WORDS.contains(&text("type")) {
        faults.error_at(
            "type",
            format!("must be one of {}", ColumnType::WORDS.join(", ")),
        );
    }
    if !text("format").is_empty() && !ColumnFormat::WORDS.contains(&text("format")) {
        faults.error_at(
            "format",
            format!("must be one of {}", ColumnFormat::WORDS.join(", ")),
        );
    }
    if column["priority"]
        .as_i64()
        .is_some_and(|priority| i32::try_from(priority).is_err())
    {
        faults.error_at("priority", "is too large");
    }
    if let Some(why) = json_path::refusal(text("jsonPath")) {
        faults.error_at("jsonPath", why);
    }
}

fn scale(scale: &Value, faults: &mut Faults) {
    let path = |key: &str| scale[key].as_str().unwrap_or_default();
    for (key, start) in [
        ("specReplicasPath", ".spec."),
        ("statusReplicasPath", ".status."),
    ] {
        if !path(key).starts_with(start) {
            faults.error_at(key, format!("must start with `{start}`"));
        }
    }
    let selector = path("labelSelectorPath");
    if !selector.is_empty() && !selector.starts_with(".spec.") && !selector.starts_with(".status.")
    {
        faults.error_at(
            "labelSelectorPath",
            "must start with `.spec.` or `.status.`",
        );
    }
}

fn selectable_fields(fields: &[Value], root: &Schema, faults: &mut Faults) {
    if fields.len() > MAX_SELECTABLE_FIELDS {
        faults.error(format!("may be at most {MAX_SELECTABLE_FIELDS}"));
    }
    let mut seen = HashSet::new();
    for (index, field) in fields.iter().enumerate() {
        let path = field["jsonPath"].as_str().unwrap_or_default();
        let json_type = structural::at_field_path(root, path).and_then(|schema| schema.json_type);
        let is_selectable = matches!(
            json_type,
            Some(JsonType::String | JsonType::Integer | JsonType::Boolean)
        );
        if !is_selectable || path.starts_with(".metadata.") || path.contains('[') {
            faults.error_at(
                &index.to_string(),
                "must name a string, integer or boolean outside `metadata`, as in `.spec.size`",
            );
        } else if !seen.insert(path) {
            faults.error_at(&index.to_string(), "repeats a field");
        }
    }
}
