//! A provider's schema, saved in a form that is stable and diffs well.

mod dump;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::plugin::LoadedPlugin;

/// How a snapshot was made. It is kept in the file, so that a refresh makes it the same way.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub provider_version: Option<String>,
    pub only_mapped: bool,
    pub no_descriptions: bool,
}

impl Settings {
    pub fn of_snapshot(text: &str) -> Self {
        #[derive(Default, Deserialize)]
        struct Snapshot {
            snapshot: Settings,
        }
        serde_json::from_str::<Snapshot>(text)
            .unwrap_or_default()
            .snapshot
    }
}

/// The snapshot's text. `mapped` counts if the settings keep only those types.
pub fn text(plugin: &LoadedPlugin, settings: &Settings, mapped: &BTreeSet<String>) -> String {
    let kept = settings.only_mapped.then_some(mapped);
    let mut provider = dump::provider(plugin, kept);
    if settings.no_descriptions {
        strip_descriptions(&mut provider);
    }
    let settings = Settings {
        provider_version: plugin.binary.version.clone(),
        ..settings.clone()
    };
    let mut snapshot = json!({ "format_version": "1.0", "snapshot": settings });
    snapshot["provider_schemas"][&plugin.address] = provider;
    snapshot.sort_all_objects();
    let mut text = String::new();
    push_json(&snapshot, 0, &mut text);
    text + "\n"
}

/// The output of `terraform providers schema -json`, with the provider's version noted in it.
pub fn with_version(text: &str, version: Option<&str>) -> String {
    let is_plain = || {
        serde_json::from_str::<BTreeMap<String, IgnoredAny>>(text)
            .is_ok_and(|it| !it.is_empty() && !it.contains_key("snapshot"))
    };
    match version.filter(|_| is_plain()) {
        Some(version) => text.replacen(
            '{',
            &format!("{{\"snapshot\":{},", json!({ "provider_version": version })),
            1,
        ),
        None => text.into(),
    }
}

/// The bytes of a file of this name: compressed if it ends in `.gz`.
pub fn encode(text: &str, path: &Path) -> std::io::Result<Vec<u8>> {
    if !crate::load::text::is_gzip(path) {
        return Ok(text.into());
    }
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes())?;
    encoder.finish()
}

/// An attribute that is itself named `description` is an object, or a member of a type.
fn strip_descriptions(value: &mut Value) {
    if let Value::Object(members) = value {
        members.retain(|key, member| {
            !(member.is_string() && matches!(key.as_str(), "description" | "description_kind"))
        });
        members.values_mut().for_each(strip_descriptions);
    }
}

/// One attribute to a line.
fn push_json(value: &Value, depth: usize, out: &mut String) {
    let Some(members) = value
        .as_object()
        .filter(|members| members.values().any(Value::is_object))
    else {
        return out.push_str(&value.to_string());
    };
    for (index, (key, member)) in members.iter().enumerate() {
        out.extend([
            if index == 0 { "{\n" } else { ",\n" },
            &" ".repeat(depth + 1),
            &json!(key).to_string(),
            ": ",
        ]);
        push_json(member, depth + 1, out);
    }
    out.extend(["\n", &" ".repeat(depth), "}"]);
}
