//! Adding lines under `controller` in a `provider.yaml`, whose comments and layout stay.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::configuration::Lines;
use crate::diagnostics::{Report, Source};
use crate::load::document::{self, Dialect, Node, Yaml};
use crate::text::yaml::scalar;

const INDENT: usize = 2;

/// New text for a part of the file.
type Replacement = (Range<usize>, String);

/// What is to stand under one key.
enum Addition<'l> {
    Members(Vec<(&'l str, Addition<'l>)>),
    Value(&'l Value),
}

/// The file's text with these lines.
pub fn with_lines(source: &Arc<Source>, lines: &Lines, report: &mut Report) -> String {
    let keys = lines.iter().map(|(key, lines)| {
        let lines = lines
            .iter()
            .map(|(path, own)| (&**path, Addition::Value(own)));
        (key.as_str(), Addition::Members(lines.collect()))
    });
    let editor = Editor { text: &source.text };
    let mut replacements = Vec::new();
    if let Some(root) = document::parse(source, Dialect::Mapping, report).first() {
        editor.add(root, "controller", keys.collect(), &mut replacements);
    }
    replacements.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    let mut text = source.text.clone();
    for (range, new) in replacements {
        text.replace_range(range, &new);
    }
    text
}

/// Each line by its whole path, for people.
pub fn described(lines: &Lines) -> Vec<String> {
    let each = lines.iter().flat_map(|(key, lines)| {
        let line = |(path, own)| format!("controller.{}.{path}: {}", key.as_str(), value_text(own));
        lines.iter().map(line)
    });
    each.collect()
}

struct Editor<'t> {
    text: &'t str,
}

impl Editor<'_> {
    /// Adds members to the map that `parent` has under `key`.
    fn add(
        &self,
        parent: &Node,
        key: &str,
        members: Vec<(&str, Addition)>,
        out: &mut Vec<Replacement>,
    ) {
        let Some((key, map)) = parent.entry(key) else {
            return;
        };
        let mut new = Vec::new();
        for (name, addition) in members {
            match addition {
                Addition::Members(inner) if map.entry(name).is_some() => {
                    self.add(map, name, inner, out)
                }
                addition => new.push((name, addition)),
            }
        }
        if new.is_empty() {
            return;
        }
        let first = match &map.value {
            Yaml::Map(entries) => entries.first().map(|(own, _)| &own.span),
            _ => None,
        };
        let line_end = self.line_end(key.span.range.end);
        match first {
            Some(first) if self.is_flow(map) => {
                let start = first.range.start;
                out.push((start..start, format!("{}, ", flow(&new))));
            }
            Some(first) => out.push((line_end..line_end, self.block(&new, first.column() - 1))),
            None => {
                let empty = self.empty_value(key.span.range.end);
                if self.is_flow(parent) {
                    out.push((empty, format!(" {{{}}}", flow(&new))));
                } else {
                    let indent = key.span.column() - 1 + INDENT;
                    let rest = self.text.get(empty.end..line_end).unwrap_or_default();
                    let text = format!("{rest}{}", self.block(&new, indent));
                    out.push((empty.start..line_end.max(empty.end), text));
                }
            }
        }
    }

    fn is_flow(&self, map: &Node) -> bool {
        self.text[map.span.range.start..].starts_with('{')
    }

    fn line_end(&self, position: usize) -> usize {
        position + self.text[position..].lines().next().map_or(0, str::len)
    }

    /// What stands for nothing after the colon of the key that ends here.
    fn empty_value(&self, key_end: usize) -> Range<usize> {
        let start = key_end + self.text[key_end..].find(':').map_or(0, |colon| colon + 1);
        let rest = self.text[start..].trim_start_matches(' ');
        let mut spellings = ["{}", "{ }", "null", "~"].into_iter();
        let after = spellings.find_map(|own| rest.strip_prefix(own));
        start..after.map_or(start, |after| self.text.len() - after.len())
    }

    /// Each line comes after a line break.
    fn block(&self, members: &[(&str, Addition)], indent: usize) -> String {
        let line_break = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let line = |(name, addition): &(&str, Addition)| {
            let below = match addition {
                Addition::Members(inner) => self.block(inner, indent + INDENT),
                Addition::Value(value) => format!(" {}", value_text(value)),
            };
            format!("{line_break}{:indent$}{}:{below}", "", scalar(name))
        };
        members.iter().map(line).collect()
    }
}

fn flow(members: &[(&str, Addition)]) -> String {
    let each = members.iter().map(|(name, addition)| match addition {
        Addition::Members(inner) => format!("{}: {{{}}}", scalar(name), flow(inner)),
        Addition::Value(value) => format!("{}: {}", scalar(name), value_text(value)),
    });
    each.collect::<Vec<_>>().join(", ")
}

/// On one line.
fn value_text(value: &Value) -> String {
    let joined = |each: &mut dyn Iterator<Item = String>| each.collect::<Vec<_>>().join(", ");
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", joined(&mut items.iter().map(value_text))),
        Value::Object(members) => {
            let member =
                |(name, own): (&String, _)| format!("{}: {}", scalar(name), value_text(own));
            format!("{{{}}}", joined(&mut members.iter().map(member)))
        }
        other => other.to_string(),
    }
}
