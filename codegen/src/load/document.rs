//! YAML documents as trees in which every key and value has a position.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Number, Value};
use serde_saphyr::{DuplicateKeyPolicy, Location, Spanned as Located};

use super::syntax;
use crate::diagnostics::{Quoting, Report, Source, Span, Spanned};

pub const MAX_DEPTH: usize = 128;
/// Values in one file, counting each alias as what it stands for.
pub const MAX_NODES: usize = 4_000_000;
/// A map with more entries gets an index, since each fault in it looks up its place.
const MAX_SCANNED_ENTRIES: usize = 64;
const MAX_REPLAYED_EVENTS: usize = 500_000;

/// How bare words are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `no`, `y` and `012` are text, since they may be names.
    Mapping,
    /// As kubectl reads them: booleans and octal numbers.
    Manifest,
}

#[derive(Debug)]
pub struct Node {
    pub span: Span,
    pub value: Yaml<Spanned<String>, Node>,
    /// For a large map, the positions of its entries in the order of their keys.
    by_key: Vec<usize>,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

#[derive(Debug, PartialEq)]
pub enum Yaml<K, N> {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<N>),
    Map(Vec<(K, N)>),
}

/// The documents of a file, up to its first syntax error. Empty ones are skipped.
pub fn parse(source: &Arc<Source>, dialect: Dialect, report: &mut Report) -> Vec<Node> {
    let options = serde_saphyr::options! {
        strict_booleans: dialect == Dialect::Mapping,
        leading_zero_numbers_as_strings: dialect == Dialect::Mapping,
        legacy_octal_numbers: dialect == Dialect::Manifest,
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        with_snippet: false,
        emit_comments: false,
        strict_indentation: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_REPLAYED_EVENTS },
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES,
            max_events: 2 * MAX_NODES,
            max_documents: MAX_NODES,
            enforce_alias_anchor_ratio: false,
        },
    };
    let mut documents = Vec::new();
    for document in serde_saphyr::iter_from_str_with_options::<Located<Raw>>(&source.text, options)
    {
        match document {
            Ok(Located {
                value: Raw(Yaml::Null),
                ..
            }) => {}
            Ok(raw) => documents.push(Node::new(raw, source, report)),
            Err(error) => {
                let span = error
                    .location()
                    .map_or(source.span(0..0), |location| span(&location, source));
                syntax::report(
                    &span,
                    &error.render_with_formatter(&serde_saphyr::UserMessageFormatter),
                    report,
                );
                break;
            }
        }
    }
    documents
}

/// The objects in some manifests. They may be Secrets, so no diagnostic quotes them.
pub fn manifests(files: &[PathBuf], report: &mut Report) -> Vec<Node> {
    let read = |file: &PathBuf, report: &mut Report| {
        let source = super::text::source(file, Quoting::Never, report)?;
        if source.text.trim().is_empty() {
            report.warning(&source.span(0..0), format!("{} is empty", file.display()));
        }
        Some(parse(&source, Dialect::Manifest, report))
    };
    let documents = report.par_map(files, read).into_iter().flatten();
    documents.flatten().collect()
}

fn span(location: &Location, source: &Arc<Source>) -> Span {
    match (location.span().byte_offset(), location.span().byte_len()) {
        (Some(start), Some(length)) => source.span(start as usize..(start + length) as usize),
        _ => source.span_at(location.line() as usize, location.column() as usize),
    }
}

impl Node {
    fn new(raw: Located<Raw>, source: &Arc<Source>, report: &mut Report) -> Self {
        let own_span = span(&raw.defined, source);
        let value = match raw.value.0 {
            Yaml::Null => Yaml::Null,
            Yaml::Bool(flag) => Yaml::Bool(flag),
            Yaml::Number(number) => {
                check_digits(&number, &own_span, report);
                Yaml::Number(number)
            }
            Yaml::Text(text) => Yaml::Text(text),
            Yaml::List(items) => Yaml::List(
                items
                    .into_iter()
                    .map(|item| Self::new(item, source, report))
                    .collect(),
            ),
            Yaml::Map(entries) => {
                let entry = |(key, value): (Located<String>, _)| {
                    let span = span(&key.defined, source);
                    (
                        Spanned {
                            span,
                            value: key.value,
                        },
                        Self::new(value, source, report),
                    )
                };
                let entries = entries.into_iter().map(entry).collect();
                Yaml::Map(without_repeats(entries, report))
            }
        };
        let mut by_key = Vec::new();
        if let Yaml::Map(entries) = &value
            && entries.len() > MAX_SCANNED_ENTRIES
        {
            by_key.extend(0..entries.len());
            by_key.sort_by_key(|index| entries[*index].0.as_str());
        }
        Self {
            by_key,
            span: own_span,
            value,
        }
    }

    /// A member of a map. Keys match without regard to case, as Config Connector's do.
    pub fn entry(&self, key: &str) -> Option<&(Spanned<String>, Self)> {
        let Yaml::Map(entries) = &self.value else {
            return None;
        };
        if let Ok(found) = self
            .by_key
            .binary_search_by_key(&key, |index| &entries[*index].0)
        {
            return entries.get(self.by_key[found]);
        }
        let exact = entries.iter().find(|(own, _)| own.value == key);
        exact.or_else(|| {
            entries
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(key))
        })
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|(_, node)| node)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Yaml::Text(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    /// The items of a `List`, as `kubectl get -o yaml` prints it, or else the document itself.
    pub fn listed_items(&self) -> &[Self] {
        match (
            self.get("kind").and_then(Self::as_text),
            self.get("items").map(|items| &items.value),
        ) {
            (Some(kind), Some(Yaml::List(items))) if kind.ends_with("List") => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The key that is nearest to a path of keys and indices.
    pub fn locate<S: AsRef<str>>(&self, path: &[S]) -> Span {
        let (mut node, mut span) = (self, &self.span);
        for step in path.iter().map(AsRef::as_ref) {
            let next = match &node.value {
                Yaml::List(items) => step
                    .parse()
                    .ok()
                    .and_then(|index: usize| items.get(index))
                    .map(|item| (&item.span, item)),
                _ => node.entry(step).map(|(key, value)| (&key.span, value)),
            };
            let Some(next) = next else { break };
            (span, node) = next;
        }
        span.clone()
    }

    pub fn to_json(&self) -> Value {
        match &self.value {
            Yaml::Null => Value::Null,
            Yaml::Bool(flag) => (*flag).into(),
            Yaml::Number(number) => number.clone().into(),
            Yaml::Text(text) => text.as_str().into(),
            Yaml::List(items) => items.iter().map(Self::to_json).collect(),
            Yaml::Map(entries) => entries
                .iter()
                .map(|(key, node)| (key.value.clone(), node.to_json()))
                .collect(),
        }
    }
}

/// Reports a whole number that loses digits as a float, which is how Kubernetes holds large ones.
fn check_digits(number: &Number, span: &Span, report: &mut Report) {
    let written = span.source.text[span.range.clone()].trim_start_matches(['+', '-']);
    if number.is_f64()
        && written.bytes().all(|byte| byte.is_ascii_digit())
        && number
            .as_f64()
            .is_some_and(|float| float.abs() > 1e18 && float.abs().to_string() != written)
    {
        report
            .error(span, "this number has more digits than Kubernetes keeps")
            .help("write it in quotes, in a field that the mapping gives `type: string`");
    }
}

/// Drops each key that is given again. The same value, as a careless merge leaves it, is no fault.
fn without_repeats(
    mut entries: Vec<(Spanned<String>, Node)>,
    report: &mut Report,
) -> Vec<(Spanned<String>, Node)> {
    let mut firsts = HashMap::with_capacity(entries.len());
    let is_first = |(index, (key, node)): (usize, &(Spanned<String>, Node))| {
        let first = *firsts.entry(entries[index].0.as_str()).or_insert(index);
        let (first_key, first_node) = &entries[first];
        if first != index && first_node != node {
            report
                .error(
                    &key.span,
                    format!("`{key}` is given twice, with different values"),
                )
                .without_values()
                .also(&first_key.span, "the other one");
        }
        first == index
    };
    let kept: Vec<_> = entries.iter().enumerate().map(is_first).collect();
    let mut kept = kept.into_iter();
    entries.retain(|_| kept.next() == Some(true));
    entries
}

struct Raw(Yaml<Located<String>, Located<Raw>>);

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a plain YAML value")
    }

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw(Yaml::Null))
    }

    fn visit_none<E>(self) -> Result<Raw, E> {
        Ok(Raw(Yaml::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Raw, E> {
        Ok(Raw(Yaml::Bool(flag)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Raw, E> {
        Ok(Raw(Yaml::Number(number.into())))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Raw, E> {
        Ok(Raw(Yaml::Number(number.into())))
    }

    fn visit_i128<E: Error>(self, number: i128) -> Result<Raw, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u128<E: Error>(self, number: u128) -> Result<Raw, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Raw, E> {
        Number::from_f64(number)
            .map(|number| Raw(Yaml::Number(number)))
            .ok_or_else(|| E::custom("a number must be finite"))
    }

    fn visit_str<E>(self, text: &str) -> Result<Raw, E> {
        Ok(Raw(Yaml::Text(text.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items
            .collect::<Result<_, _>>()
            .map(|items| Raw(Yaml::List(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Raw, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries
            .collect::<Result<_, _>>()
            .map(|entries| Raw(Yaml::Map(entries)))
    }
}
