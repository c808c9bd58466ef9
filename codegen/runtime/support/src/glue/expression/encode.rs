//! The encoding functions, byte for byte as Terraform has them. Another spelling would be an update.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::constant::Constant;

pub fn base64(value: &Constant) -> Option<String> {
    Some(BASE64_STANDARD.encode(value.text()?))
}

pub fn json(value: &Constant) -> Option<String> {
    let joined = |parts: Option<Vec<String>>| Some(parts?.join(","));
    Some(match value {
        Constant::Null => "null".into(),
        Constant::Bool(_) | Constant::Number(_) => value.text()?,
        Constant::Text(text) => json_text(text),
        Constant::List(items) => format!("[{}]", joined(items.iter().map(json).collect())?),
        Constant::Map(entries) => {
            let entry =
                |(key, value): (&String, _)| Some(format!("{}:{}", json_text(key), json(value)?));
            format!("{{{}}}", joined(entries.iter().map(entry).collect())?)
        }
    })
}

/// Go also escapes what HTML and JavaScript would misread.
fn json_text(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    let escape = |text: String, c: char| text.replace(c, &format!("\\u{:04x}", u32::from(c)));
    ['<', '>', '&', '\u{2028}', '\u{2029}']
        .into_iter()
        .fold(quoted, escape)
}

/// `None` for a lone scalar, and for text outside ASCII, whose spelling is not known here.
pub fn yaml(value: &Constant) -> Option<String> {
    let mut writer = YamlWriter::default();
    if value.text().is_some() || matches!(value, Constant::Null) {
        return None;
    }
    writer.node(value, 0, Position::Top)?;
    writer.start_line(0);
    Some(writer.text)
}

const LINE_WIDTH: usize = 80;
const LONGEST_KEY: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Top,
    AfterDash,
    AfterKey,
}

#[derive(Default)]
struct YamlWriter {
    text: String,
    /// Where the last line starts.
    line: usize,
}

impl YamlWriter {
    fn column(&self) -> usize {
        self.text.len() - self.line
    }

    fn newline(&mut self) {
        self.text.push('\n');
        self.line = self.text.len();
    }

    fn start_line(&mut self, indent: usize) {
        if self.column() > 0 {
            self.newline();
        }
        self.text += &" ".repeat(indent);
    }

    /// `indent` is where the lines of the node start.
    fn node(&mut self, value: &Constant, indent: usize, position: Position) -> Option<()> {
        let space = if position == Position::Top { "" } else { " " };
        let start_entry = |writer: &mut Self, index, indent| match (index, position) {
            (0, Position::AfterDash) => writer.text.push(' '),
            _ => writer.start_line(indent),
        };
        match value {
            Constant::List(items) if !items.is_empty() => {
                // A list stands directly below its key.
                let indent = if position == Position::AfterKey {
                    indent - 2
                } else {
                    indent
                };
                for (index, item) in items.iter().enumerate() {
                    start_entry(self, index, indent);
                    self.text.push('-');
                    self.node(item, indent + 2, Position::AfterDash)?;
                }
            }
            Constant::Map(entries) if !entries.is_empty() => {
                for (index, (key, entry)) in entries.iter().enumerate() {
                    if key.len() > LONGEST_KEY || key.contains(['\n', '\r']) {
                        return None;
                    }
                    start_entry(self, index, indent);
                    self.quoted(key, None)?;
                    self.text.push(':');
                    self.node(entry, indent + 2, Position::AfterKey)?;
                }
            }
            Constant::Text(text) => {
                self.text += space;
                let is_block = text.contains('\n')
                    && text.chars().all(|c| c == '\n' || (' '..='~').contains(&c))
                    && !text.contains(" \n")
                    && !text.ends_with(' ');
                match is_block {
                    true => self.block(text, indent)?,
                    false => self.quoted(text, Some(indent))?,
                }
            }
            _ => self.text.extend([space, &json(value)?]),
        }
        Some(())
    }

    fn block(&mut self, text: &str, indent: usize) -> Option<()> {
        // Kept empty lines change how the document ends.
        if text == "\n" || text.ends_with("\n\n") {
            return None;
        }
        self.text += if text.starts_with([' ', '\n']) {
            "|2"
        } else {
            "|"
        };
        self.text += if text.ends_with('\n') { "" } else { "-" };
        for line in text.split('\n') {
            self.newline();
            if !line.is_empty() {
                self.start_line(indent);
                self.text += line;
            }
        }
        Some(())
    }

    /// With an indent, a long line is folded at a space.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Option<()> {
        let bytes = text.as_bytes();
        self.text.push('"');
        for (at, byte) in bytes.iter().enumerate() {
            let is_inner_space =
                *byte == b' ' && at > 0 && at + 1 < bytes.len() && bytes[at - 1] != b' ';
            match (byte, indent) {
                (_, Some(indent)) if is_inner_space && self.column() > LINE_WIDTH => {
                    self.start_line(indent);
                    self.text += if bytes[at + 1] == b' ' { "\\" } else { "" };
                }
                (b'\n' | b'\r' | b'\t' | b'"' | b'\\', _) => {
                    self.text += &byte.escape_ascii().to_string()
                }
                (b' '..=b'~', _) => self.text.push(char::from(*byte)),
                _ => return None,
            }
        }
        self.text.push('"');
        Some(())
    }
}
