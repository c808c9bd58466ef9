//! Existing CRDs, as JSON.

mod bare;
mod reading;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::de::{DeserializeSeed, IgnoredAny};
use serde_json::Value;

use super::document::{self, Dialect, MAX_DEPTH, Node};
use super::syntax;
use crate::diagnostics::{Report, Source, Span};
use reading::GuardedReader;

pub const KIND: &str = "CustomResourceDefinition";

pub struct CrdDocument {
    pub json: Value,
    pub locator: Locator,
}

impl CrdDocument {
    /// A CRD that is a part of some other file.
    pub fn within(json: Value, source: &Arc<Source>) -> Self {
        Self::new(json, source, Arc::default())
    }

    fn new(json: Value, source: &Arc<Source>, documents: Arc<OnceLock<Vec<Node>>>) -> Self {
        let locator = Locator {
            source: source.clone(),
            name: json["metadata"]["name"].as_str().unwrap_or_default().into(),
            documents,
        };
        Self { json, locator }
    }
}

/// Finds places in a CRD's file. It reads the file again, and only when there is a fault.
#[derive(Clone)]
pub struct Locator {
    source: Arc<Source>,
    name: String,
    documents: Arc<OnceLock<Vec<Node>>>,
}

impl Locator {
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    pub fn name(&self) -> &str {
        if self.name.is_empty() {
            "without a name"
        } else {
            &self.name
        }
    }

    /// The line that names the CRD.
    pub fn span(&self) -> Span {
        let name = format!("name: {}", self.name);
        self.source.span(
            self.source
                .text
                .find(&name)
                .map_or(0..0, |start| start..start + name.len()),
        )
    }

    pub fn locate<S: AsRef<str>>(&self, path: &[S]) -> Span {
        let documents = self.documents.get_or_init(|| {
            document::parse(&self.source, Dialect::Mapping, &mut Report::default())
        });
        let is_ours = |item: &&Node| {
            item.get("metadata")
                .and_then(|metadata| metadata.get("name")?.as_text())
                == Some(&self.name)
        };
        documents
            .iter()
            .flat_map(Node::listed_items)
            .find(is_ours)
            .map_or_else(|| self.span(), |item| item.locate(path))
    }
}

/// The CRDs of one file.
pub struct CrdFile {
    pub crds: Vec<CrdDocument>,
    /// The file has other kinds, or a key with two values. Both are for [`document::parse`].
    pub needs_positions: bool,
}

/// Reads a YAML or JSON file. `None` means that a syntax error has been reported.
pub fn read(source: &Arc<Source>, report: &mut Report) -> Option<CrdFile> {
    let (documents, has_conflict) = match as_json(&source.text) {
        Some(read) => read,
        None => as_yaml(source, report)?,
    };
    let mut file = CrdFile {
        crds: Vec::new(),
        needs_positions: has_conflict,
    };
    let positions = Arc::default();
    for json in documents.into_iter().flat_map(listed_items) {
        if json["kind"] == KIND {
            file.crds
                .push(CrdDocument::new(json, source, Arc::clone(&positions)));
        } else if !json.is_null() {
            file.needs_positions = true;
        }
    }
    Some(file)
}

/// Whether a text is a JSON object that is no manifest.
pub fn is_json_without_kind(text: &str) -> bool {
    serde_json::from_str::<HashMap<String, IgnoredAny>>(text)
        .is_ok_and(|members| !members.keys().any(|key| key.eq_ignore_ascii_case("kind")))
}

/// The document of a JSON text, and whether a key has two values. YAML lacks some of JSON's escapes.
fn as_json(text: &str) -> Option<(Vec<Value>, bool)> {
    let reading = GuardedReader::new(text);
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let document = reading.deserialize(&mut deserializer).ok()?;
    deserializer.end().ok()?;
    Some((vec![document], reading.has_conflict.get()))
}

/// The documents of a YAML text, and whether a key has two values.
fn as_yaml(source: &Arc<Source>, report: &mut Report) -> Option<(Vec<Value>, bool)> {
    if let Some(at) = bracket_overflow(&source.text) {
        let cause = format!("it nests more than {MAX_DEPTH} levels deep");
        syntax::report(&source.span(at..at + 1), &cause, report);
        return None;
    }
    let reading = GuardedReader::new(&source.text);
    let mut documents = Vec::new();
    for document in serde_yaml::Deserializer::from_str(&source.text) {
        match reading.deserialize(document) {
            Ok(json) => documents.push(json),
            Err(error) => {
                let at = error.location().map_or(0, |location| location.index());
                syntax::report(&source.span(at..at), &error.to_string(), report);
                return None;
            }
        }
    }
    if reading.has_marks.get() {
        documents.iter_mut().for_each(bare::settle);
    }
    Some((documents, reading.has_conflict.get()))
}

/// The items of a `List`, or else the document itself.
fn listed_items(mut json: Value) -> Vec<Value> {
    let listed_kind = json["kind"]
        .as_str()
        .and_then(|kind| kind.strip_suffix("List"));
    let is_crd_list = listed_kind == Some(KIND);
    let is_list = is_crd_list || listed_kind == Some("");
    let api_version = json["apiVersion"].clone();
    let mut items = match json.get_mut("items") {
        Some(Value::Array(items)) if is_list => std::mem::take(items),
        _ => return vec![json],
    };
    // The API's own list leaves the type out of its items.
    if is_crd_list {
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            item.entry("kind").or_insert(KIND.into());
            item.entry("apiVersion").or_insert(api_version.clone());
        }
    }
    items
}

/// Where too many brackets are open. serde_yaml takes quadratic time over open brackets before it checks their depth.
fn bracket_overflow(text: &str) -> Option<usize> {
    // Prose has unmatched brackets too, so this is far above the real limit.
    const MAX_OPEN: usize = 32 * MAX_DEPTH;
    if text.matches('[').count() + text.matches('{').count() <= MAX_OPEN {
        return None;
    }
    let mut open = 0_usize;
    text.bytes().position(|byte| {
        // `[` and `{` differ in one bit, as do `]` and `}`.
        open = (open + usize::from(byte | 0x20 == b'{'))
            .saturating_sub(usize::from(byte | 0x20 == b'}'));
        open > MAX_OPEN
    })
}
