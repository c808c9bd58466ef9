//! Facts to and from their file: sorted JSON, with one field or relation to a line.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Facts, ResourceFacts};
use crate::glue::template::Template;

/// Format 1 lacks what rehearsals show, and does not escape the bars in an ID.
const FORMAT: u64 = 2;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("this is not a facts file: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("these facts have format {0}, and this codegen reads formats 1 to {FORMAT}")]
    OtherFormat(u64),
}

impl Facts {
    /// Keys that this version does not know are ignored, since a missing fact is never wrong.
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        match serde_json::from_str::<Header>(text)?.format {
            1 => {
                let mut facts: Self = serde_json::from_str(text)?;
                let resources = facts.resources.values_mut();
                for template in resources.filter_map(|it| it.id_template.as_mut()) {
                    *template = Template::literal(template);
                }
                Ok(facts)
            }
            FORMAT => Ok(serde_json::from_str(text)?),
            other => Err(ReadError::OtherFormat(other)),
        }
    }

    pub fn to_text(&self) -> String {
        let mut members = vec![member("format", FORMAT)];
        if let Some(version) = &self.provider_version {
            members.push(member("providerVersion", json!(version)));
        }
        let resources = self.resources.iter();
        let resources = resources.map(|(name, facts)| member(name, resource_text(facts)));
        members.push(member("resources", lines("{", resources.collect(), "}", 1)));
        if let Some(source) = &self.source {
            members.push(member("source", json!(source)));
        }
        lines("{", members, "}", 0) + "\n"
    }
}

fn resource_text(facts: &ResourceFacts) -> String {
    let mut members = Vec::new();
    if !facts.fields.is_empty() {
        let fields = facts.fields.iter();
        let fields = fields.map(|(path, field)| member(path, one_line(field)));
        members.push(member("fields", lines("{", fields.collect(), "}", 3)));
    }
    if let Some(example) = &facts.id_example {
        members.push(member("idExample", json!(example)));
    }
    if let Some(template) = &facts.id_template {
        members.push(member("idTemplate", json!(template)));
    }
    if let Some(importable) = facts.importable {
        members.push(member("importable", importable));
    }
    if let Some(lookup) = &facts.lookup {
        let mut lookup = json!(lookup);
        lookup.sort_all_objects();
        members.push(member("lookup", lookup));
    }
    if !facts.relations.is_empty() {
        let relations = facts.relations.iter().map(|it| one_line(it).to_string());
        members.push(member("relations", lines("[", relations.collect(), "]", 3)));
    }
    if let Some(host) = &facts.service_host {
        members.push(member("serviceHost", json!(host)));
    }
    lines("{", members, "}", 2)
}

/// The record without its keys that say nothing.
fn one_line(record: &impl Serialize) -> Value {
    let mut record = json!(record);
    if let Value::Object(keys) = &mut record {
        let is_unsaid = |value: &Value| value.is_null() || *value == false || *value == "";
        let keeps_zero = |key: &str| matches!(key, "default" | "localFile");
        keys.retain(|key, value| !is_unsaid(value) || keeps_zero(key) && !value.is_null());
        keys.sort_keys();
    }
    record
}

fn member(key: &str, text: impl std::fmt::Display) -> String {
    format!("{}: {text}", json!(key))
}

fn lines(open: &str, items: Vec<String>, close: &str, depth: usize) -> String {
    if items.is_empty() {
        return format!("{open}{close}");
    }
    let indent = " ".repeat(depth);
    let items = items.join(&format!(",\n{indent} "));
    format!("{open}\n{indent} {items}\n{indent}{close}")
}
