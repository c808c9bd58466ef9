//! Terraform's native syntax, laid out as `tofu fmt` does.

use serde_json::Value as Json;
use support::glue::quoted;

const INDENT: &str = "  ";
/// A longer list has one item to a line.
const WIDEST_LIST: usize = 80;

#[derive(Clone)]
pub enum Expr {
    /// Our own code, such as `var.password`.
    Code(String),
    List(Vec<Expr>),
    Map(Vec<(String, Expr)>),
}

#[derive(Default)]
pub struct Block {
    /// Its type and its labels.
    header: String,
    /// Our own words.
    pub comment: Option<&'static str>,
    /// Terraform's own arguments, which stand apart.
    pub leading: Vec<(String, Expr)>,
    pub attributes: Vec<(String, Expr)>,
    pub blocks: Vec<Block>,
}

impl From<&Json> for Expr {
    fn from(value: &Json) -> Self {
        match value {
            Json::String(text) => Self::text(text),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(members) => Self::Map(
                members
                    .iter()
                    .map(|(key, it)| (key.clone(), it.into()))
                    .collect(),
            ),
            Json::Null | Json::Bool(_) | Json::Number(_) => Self::Code(value.to_string()),
        }
    }
}

impl Expr {
    pub fn text(text: &str) -> Self {
        Self::Code(quoted(text))
    }

    fn render(&self, indent: &str) -> String {
        let inner = format!("{indent}{INDENT}");
        match self {
            Self::Code(code) => code.clone(),
            Self::Map(members) if members.is_empty() => "{}".into(),
            Self::Map(members) => {
                let members = members.iter().map(|(name, it)| (key(name), it));
                format!("{{\n{}{indent}}}", assignments(members, &inner))
            }
            Self::List(items) => {
                let items = Vec::from_iter(items.iter().map(|it| it.render(&inner)));
                match items.join(", ") {
                    line if line.len() <= WIDEST_LIST && !line.contains('\n') => {
                        format!("[{line}]")
                    }
                    _ => format!(
                        "[\n{}{indent}]",
                        String::from_iter(items.iter().map(|it| format!("{inner}{it},\n")))
                    ),
                }
            }
        }
    }
}

impl Block {
    pub fn new(name: &str, labels: &[&str]) -> Self {
        let labels = labels.iter().map(|it| format!(" {}", quoted(it)));
        Self {
            header: format!("{name}{}", String::from_iter(labels)),
            ..Self::default()
        }
    }

    pub fn with(mut self, name: &str, value: Expr) -> Self {
        self.attributes.push((name.into(), value));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.leading.is_empty() && self.attributes.is_empty() && self.blocks.is_empty()
    }

    fn render(&self, indent: &str) -> String {
        if self.is_empty() {
            return format!("{indent}{} {{}}\n", self.header);
        }
        let inner = format!("{indent}{INDENT}");
        let group = |members: &[(String, Expr)]| {
            assignments(members.iter().map(|(name, it)| (name.clone(), it)), &inner)
        };
        let mut parts = vec![group(&self.leading), group(&self.attributes)];
        parts.retain(|it| !it.is_empty());
        parts.extend(self.blocks.iter().map(|it| it.render(&inner)));
        let lines = self.comment.into_iter().flat_map(str::lines);
        let comment = String::from_iter(lines.map(|it| format!("{inner}# {it}\n")));
        format!(
            "{indent}{} {{\n{comment}{}{indent}}}\n",
            self.header,
            parts.join("\n")
        )
    }
}

pub fn file(blocks: &[Block]) -> String {
    Vec::from_iter(blocks.iter().map(|it| it.render(""))).join("\n")
}

/// The equals signs of neighbouring lines stand in a column.
fn assignments<'a>(members: impl Iterator<Item = (String, &'a Expr)>, indent: &str) -> String {
    let lines = Vec::from_iter(members.map(|(name, value)| (name, value.render(indent))));
    let mut text = String::new();
    for group in lines.chunk_by(|(_, a), (_, b)| !a.contains('\n') && !b.contains('\n')) {
        let width = group
            .iter()
            .map(|(name, _)| name.chars().count())
            .max()
            .unwrap_or_default();
        for (name, value) in group {
            let padding = " ".repeat(width - name.chars().count());
            text += &format!("{indent}{name}{padding} = {value}\n");
        }
    }
    text
}

/// A map that starts with a bare `for` would be read as a loop.
fn key(name: &str) -> String {
    let is_bare = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !["false", "for", "null", "true"].contains(&name);
    if is_bare { name.into() } else { quoted(name) }
}
