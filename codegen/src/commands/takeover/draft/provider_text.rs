//! A draft's settings as `provider.yaml`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::flow::{engine_keys, field_line};
use super::settings::{DraftConfiguration, Settings};
use crate::commands::spelling::{list, map};
use crate::glue::descriptor::{Argument, Origin, Scope};
use crate::text::printable;
use crate::text::yaml::scalar;

pub const DESCRIPTIONS_FILE: &str = "descriptions.json";
pub const FACTS_FILE: &str = "facts.json";

/// `unreconciled` are the names of CRDs.
pub fn provider(settings: &Settings, unreconciled: &[String]) -> String {
    let mut lines = vec![
        format!("name: {}", scalar(&settings.name)),
        format!("schema: {}", scalar(&settings.schema_file)),
    ];
    lines.extend(settings.has_facts.then(|| format!("facts: {FACTS_FILE}")));
    lines.push(format!("descriptions: {DESCRIPTIONS_FILE}"));
    lines.push(format!("source: {}", scalar(&settings.source)));
    lines.push(format!("domain: {}", scalar(settings.domain())));
    lines.push(match Vec::from_iter(&settings.roots)[..] {
        [(scope, _)] => format!("scope: {scope:?}"),
        _ => format!(
            "scopes: {}",
            map(settings
                .roots
                .iter()
                .map(|(scope, root)| (scope_key(*scope), Some(scalar(root)))))
        ),
    });
    let admission = [
        ("required", Some("topLevel")),
        ("itemLimits", Some("false")),
        ("sets", (!settings.marks_sets).then_some("false")),
        ("facts", Some("false")),
    ];
    lines.push("# The CRDs refuse no more than the published ones did.".into());
    lines.push(format!(
        "admission: {}",
        map(admission.map(|(key, value)| (key, value.map(String::from))))
    ));
    let envelope: Vec<_> = settings
        .envelope
        .iter()
        .map(|it| it.as_str().to_owned())
        .collect();
    lines.extend((!envelope.is_empty()).then(|| format!("envelope: {}", list(&envelope))));
    lines.extend(
        [
            "# Objects are treated as upjet treated them.",
            "resourceDefaults:",
        ]
        .map(String::from),
    );
    lines.extend(engine_keys(settings.engine).map(|(key, value)| format!("  {key}: {value}")));
    lines.push("  connectionKeys: upjet".into());
    lines.extend(
        settings
            .roots
            .contains_key(&Scope::Namespaced)
            .then(|| "  crossNamespaceReferences: true".into()),
    );
    lines.extend((!settings.fields.is_empty()).then(|| "fields:".into()));
    lines.extend(
        settings
            .fields
            .iter()
            .map(|(path, keys)| format!("  {}", field_line(path, keys))),
    );
    if settings.has_controller {
        let mut controller = package(settings);
        controller.extend(
            settings
                .configuration
                .iter()
                .flat_map(|it| published(it, settings, unreconciled)),
        );
        lines.push(
            if controller.is_empty() {
                "controller: {}"
            } else {
                "controller:"
            }
            .into(),
        );
        lines.extend(controller.iter().map(|line| format!("  {line}")));
    }
    lines.join("\n") + "\n"
}

fn scope_key(scope: Scope) -> &'static str {
    match scope {
        Scope::Namespaced => "Namespaced",
        Scope::Cluster => "Cluster",
    }
}

fn package(settings: &Settings) -> Vec<String> {
    let mut lines = Vec::from_iter(
        settings
            .package_name
            .iter()
            .map(|it| format!("  name: {}", scalar(it))),
    );
    lines.extend((!settings.annotations.is_empty()).then(|| "  annotations:".into()));
    lines.extend(
        settings
            .annotations
            .iter()
            .map(|(key, text)| format!("    {}: {}", scalar(key), Value::from(&*printable(text)))),
    );
    if !lines.is_empty() {
        lines.insert(0, "package:".into());
    }
    lines
}

fn published(
    configuration: &DraftConfiguration,
    settings: &Settings,
    unreconciled: &[String],
) -> Vec<String> {
    let mut lines = vec!["published:".to_owned()];
    for (scope, kinds) in &configuration.kinds {
        lines.push(format!("  {}:", scope_key(*scope)));
        lines.extend(
            kinds
                .iter()
                .map(|(key, name)| format!("    {key}: {}", scalar(name))),
        );
    }
    lines.extend(arguments(&configuration.arguments).map(|line| format!("  {line}")));
    lines.push("  credentials:".into());
    for group in &configuration.groups {
        let off = if group.is_served { "" } else { "# " };
        lines.extend(
            (!group.is_served)
                .then(|| "    # These are not served until their arguments are complete.".into()),
        );
        lines.push(format!("    {off}- sources: {}", list(&group.sources)));
        lines.extend(arguments(&group.arguments).map(|line| format!("    {off}  {line}")));
    }
    let defaults = settings
        .flag_defaults
        .iter()
        .map(|(flag, value)| (flag.as_str(), Some(value.clone())));
    lines.extend(
        (!settings.flag_defaults.is_empty()).then(|| format!("  flagDefaults: {}", map(defaults))),
    );
    for (key, words) in [
        ("ignoredFlags", &settings.ignored_flags[..]),
        ("unreconciled", unreconciled),
    ] {
        lines.extend((!words.is_empty()).then(|| format!("  {key}:")));
        lines.extend(words.iter().map(|word| format!("    - {}", scalar(word))));
    }
    lines
}

fn arguments(arguments: &[Argument]) -> impl Iterator<Item = String> {
    let line = |own: &Argument| {
        let origin = own.origin.as_ref().map(|origin| match origin {
            Origin::Spec(path) => ("spec", Some(scalar(path))),
            Origin::Key(path) => ("key", Some(scalar(path))),
            Origin::Whole => ("whole", Some(true.to_string())),
            Origin::SecretKey(key) => ("secretKey", Some(scalar(key))),
            Origin::File(path) => ("file", Some(scalar(path))),
        });
        let rest = [
            ("secretRef", own.secret_ref.as_deref().map(scalar)),
            ("default", own.default.as_ref().map(Value::to_string)),
        ];
        format!(
            "  {}: {}",
            scalar(&own.path),
            map(origin.into_iter().chain(rest))
        )
    };
    let by_path: BTreeMap<_, _> = arguments.iter().map(|it| (&it.path, line(it))).collect();
    (!arguments.is_empty())
        .then(|| "arguments:".to_owned())
        .into_iter()
        .chain(by_path.into_values())
}
