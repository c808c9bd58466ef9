//! The Handlebars templates: built in from `templates/`, and, but for the Cargo manifests,
//! each replaceable by the user.

use std::sync::Arc;

use handlebars::Handlebars;

use super::emitted::Emitted;
use crate::diagnostics::{Report, Source};
use crate::load::settings::SETTINGS_FILE;

macro_rules! built_in {
    ($($name:literal),*) => {
        const TEMPLATE_NAMES: &[&str] = &[$($name),*];
        const TEXTS: &[&str] = &[$(include_str!(concat!("../../templates/", $name, ".hbs"))),*];
    };
}

built_in!(
    "assemble.sh",
    "cargo-config.toml",
    "controller.toml",
    "crossplane.yaml",
    "deployment.yaml",
    "derive.toml",
    "dockerfile",
    "dockerignore",
    "example.yaml",
    "facade.md",
    "facade.toml",
    "gitattributes",
    "header",
    "kind.md",
    "kustomization.yaml",
    "mapping.yaml",
    "namespace.yaml",
    "plan-rbac.yaml",
    "provider.toml",
    "provider.yaml",
    "rbac.yaml",
    "references.yaml",
    "webhook.yaml",
    "runtime.toml",
    "service.md",
    "service.toml",
    "support.toml",
    "tfplugin.toml"
);

pub struct Templates(Handlebars<'static>);

impl Templates {
    /// The built-in templates, with the user's in place of those of the same name.
    pub fn new(overrides: &[(String, Arc<Source>)], report: &mut Report) -> Self {
        let mut registry = Handlebars::new();
        registry.set_strict_mode(true);
        // Values arrive escaped for their own language.
        registry.register_escape_fn(handlebars::no_escape);
        for (name, text) in std::iter::zip(TEMPLATE_NAMES, TEXTS) {
            if let Err(error) = registry.register_template_string(name, text) {
                report.failure(format!("the built-in template {name} is invalid: {error}"));
            }
        }
        let mut open = TEMPLATE_NAMES.to_vec();
        open.retain(|name| !is_closed(name));
        for (name, source) in overrides {
            if is_closed(name) {
                report
                    .error(&source.span(0..0), format!("the template `{name}` cannot be replaced"))
                    .help(format!(
                        "delete it, and put `crate: {{name: ..., version: ..., license: ...}}` in {SETTINGS_FILE}, \
                         at the top of the mappings folder"
                    ));
            } else if !open.contains(&name.as_str()) {
                report
                    .error(&source.span(0..0), format!("there is no template `{name}`"))
                    .help(format!("the templates are {}", open.join(", ")))
                    .suggest(name, &open);
            } else if let Err(error) = registry.register_template_string(name, &source.text) {
                let (line, column) = error.pos().unwrap_or((1, 1));
                report.error(
                    &source.span_at(line, column),
                    format!("invalid template: {}", error.reason()),
                );
            }
        }
        Self(registry)
    }

    pub fn render(&self, name: &str, data: &impl serde::Serialize) -> Emitted<String> {
        self.0
            .render(name, data)
            .map_err(|error| format!("the template {name}.hbs failed: {error}"))
    }
}

/// Whether a template is part of a Cargo manifest, which must match the run-time sources.
fn is_closed(name: &str) -> bool {
    // `version` held the crates' version, and its error says where that is set now.
    name == "version" || name.ends_with(".toml") && name != "cargo-config.toml"
}
