//! Moving entries, and the references to their kinds, by changing only the words that must change.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::entries::MappedEntry;
use crate::commands::diff::KindId;
use crate::diagnostics::{Report, Source};
use crate::load::document::{self, Dialect, Node, Yaml};
use crate::load::{Mappings, Provider};
use crate::lower::managed;

/// The new text of each mapping file that changes.
pub fn mappings(
    inputs: &Mappings,
    moving: &[&MappedEntry],
    moved_kinds: &BTreeSet<&KindId>,
    next: &str,
    report: &mut Report,
) -> BTreeMap<PathBuf, String> {
    let (mut texts, mut starts) = (BTreeMap::new(), HashMap::<_, HashSet<_>>::new());
    for MappedEntry { span, .. } in moving {
        let of_file = starts.entry(&span.source.path).or_default();
        of_file.insert(span.range.start);
    }
    for provider in &inputs.providers {
        let sources = provider.mappings.iter().map(|own| &own.span.source);
        let sources: BTreeMap<_, _> = sources.map(|own| (&own.path, own)).collect();
        for (path, source) in sources {
            let editor = FileEditor {
                provider,
                source,
                next,
                moved_kinds,
                moving_starts: starts.remove(path).unwrap_or_default(),
                replacements: BTreeMap::new(),
                staying: HashSet::new(),
            };
            let text = editor.edited(report);
            if text != source.text {
                texts.insert(path.clone(), text);
            }
        }
    }
    texts
}

struct FileEditor<'a> {
    provider: &'a Provider,
    source: &'a Arc<Source>,
    next: &'a str,
    moved_kinds: &'a BTreeSet<&'a KindId>,
    /// Where the entries that move start.
    moving_starts: HashSet<usize>,
    /// By where each starts.
    replacements: BTreeMap<usize, Replacement>,
    /// Where the versions are that must stay. An alias can share one with a version that moves.
    staying: HashSet<usize>,
}

struct Replacement {
    range: Range<usize>,
    text: String,
}

fn items<'n>(node: &'n Node, key: &str) -> &'n [Node] {
    match node.get(key).map(|list| &list.value) {
        Some(Yaml::List(items)) => items,
        _ => &[],
    }
}

impl FileEditor<'_> {
    fn edited(mut self, report: &mut Report) -> String {
        let documents = document::parse(self.source, Dialect::Mapping, report);
        let specs = documents
            .iter()
            .flat_map(Node::listed_items)
            .filter_map(|own| own.get("spec"));
        for spec in specs {
            self.version(spec.get("version"), false);
            for entry in items(spec, "resources") {
                self.entry(entry);
            }
        }
        let mut text = String::new();
        let mut end = 0;
        for (start, replacement) in &self.replacements {
            if *start >= end && !self.staying.contains(start) {
                text.push_str(&self.source.text[end..*start]);
                text.push_str(&replacement.text);
                end = replacement.range.end;
            }
        }
        text + &self.source.text[end..]
    }

    fn entry(&mut self, entry: &Node) {
        let moves = self.moving_starts.contains(&entry.span.range.start);
        self.version(entry.get("version"), moves);
        self.version(entry.get("clusterVersion"), moves);
        self.version(entry.get("storageVersion"), moves);
        if moves && entry.get("version").is_none() {
            self.add_version(entry);
        }
        // `v1alpha1` is frozen with the other version, and served from there.
        if let Some(flag) = entry.get("v1alpha1ToV1beta1").filter(|_| moves) {
            self.replace(flag.span.range.clone(), "false".into());
        }
        for reference in items(entry, "resourceReferences") {
            for own in std::iter::once(reference).chain(items(reference, "types")) {
                self.reference(own);
            }
        }
    }

    fn reference(&mut self, reference: &Node) {
        let Some(gvk) = reference.get("gvk") else {
            return;
        };
        let text = |key| gvk.get(key).and_then(Node::as_text).unwrap_or_default();
        let target = KindId {
            kind: text("kind").into(),
            group: managed::group(self.provider, text("group")),
        };
        self.version(gvk.get("version"), self.moved_kinds.contains(&target));
    }

    /// Changes the word inside any quotes.
    fn version(&mut self, node: Option<&Node>, moves: bool) {
        let Some(node) = node else { return };
        let range = node.span.range.clone();
        match node.as_text() {
            Some(version) if moves => {
                let text = self.source.text[range.clone()].replacen(version, self.next, 1);
                self.replace(range, text);
            }
            _ => drop(self.staying.insert(range.start)),
        }
    }

    /// Adds `version` after `kind`, in the same style.
    fn add_version(&mut self, entry: &Node) {
        let Some((key, kind)) = entry.entry("kind") else {
            return;
        };
        let text = &self.source.text;
        let next = self.next;
        let is_json = text[key.span.range.start..].starts_with('"');
        let member = match is_json {
            true => format!("\"version\": \"{next}\""),
            false => format!("version: {}", crate::text::yaml::scalar(next)),
        };
        let after_kind = kind.span.range.end;
        if text[entry.span.range.start..].starts_with('{') {
            return self.replace(after_kind..after_kind, format!(", {member}"));
        }
        let rest_of_line = text[after_kind..].lines().next().unwrap_or_default();
        let end = after_kind + rest_of_line.len();
        let first_line = text.split_inclusive('\n').next().unwrap_or_default();
        let line_break = if first_line.ends_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let indent = " ".repeat(key.span.column() - 1);
        self.replace(end..end, format!("{line_break}{indent}{member}"));
    }

    fn replace(&mut self, range: Range<usize>, text: String) {
        self.replacements
            .insert(range.start, Replacement { range, text });
    }
}
