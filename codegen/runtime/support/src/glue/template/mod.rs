//! The template language of IDs and values: `{{x}}`, `{{x?}}` and `[a|b]`.
//!
//! A template is parsed once. Values are never read as template text.

mod capture;
mod parse;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use capture::Prefixed;
pub use parse::{MAX_DEPTH, MAX_LENGTH, SyntaxError};

/// The placeholder for the input of a value template.
pub const VALUE: &str = "value";
/// Starts a placeholder that reads an argument of the provider's configuration.
pub const PROVIDER_PREFIX: &str = "provider.";
/// Starts the type of a data source, as in `data.TYPE`, and so a placeholder that reads one.
pub const DATA_PREFIX: &str = "data.";

/// A parsed template. The empty template stands for its input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Template {
    text: String,
    root: Alternatives,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Alternatives {
    first: Vec<Part>,
    second: Option<Vec<Part>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(String),
    Placeholder { name: String, optional: bool },
    Group(Alternatives),
}

/// Why a template has no expansion.
#[derive(Debug, PartialEq, Eq)]
pub enum Unexpanded<'t, E> {
    /// This placeholder has no value.
    Missing(&'t str),
    /// A lookup failed. No alternative is tried, since that would change the ID.
    Failed(E),
}

impl Template {
    /// The template as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of all placeholders, in order.
    pub fn placeholders(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.root.visit(&mut |part| {
            if let Part::Placeholder { name, .. } = part {
                names.push(name.as_str());
            }
        });
        names
    }

    /// The placeholders without which there is no expansion.
    pub fn needed_placeholders(&self) -> Vec<&str> {
        self.root.needed()
    }

    /// If the template has a bar outside brackets and no other: the placeholders that its first
    /// side needs, and the template in which that bar stands for itself.
    pub fn bare_choice(&self) -> Option<(Vec<&str>, Self)> {
        let (first, second) = self.text.split_once('|')?;
        if self.root.second.is_none() || second.contains('|') {
            return None;
        }
        let literal = Self::parse(&format!("{first}\\|{second}")).ok()?;
        Some((needed_by(&self.root.first), literal))
    }

    /// Whether some literal text looks like a mistyped placeholder: `{{ x }}`, `{x}` or `${x}`.
    pub fn has_lookalike(&self) -> bool {
        let is_name = |word: &str| {
            !word.is_empty()
                && word
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_.-? ".contains(c))
        };
        let is_lookalike = |text: &str| {
            let mut braced = text
                .split('{')
                .skip(1)
                .filter_map(|rest| rest.split_once('}'));
            text.contains("{{") || text.contains("}}") || braced.any(|(inside, _)| is_name(inside))
        };
        let mut found = false;
        self.root.visit(&mut |part| {
            found |= matches!(part, Part::Text(text) if is_lookalike(text));
        });
        found
    }

    /// Fills in the placeholders. An empty value counts as missing.
    pub fn expand<E>(
        &self,
        mut lookup: impl FnMut(&str) -> Result<Option<String>, E>,
    ) -> Result<String, Unexpanded<'_, E>> {
        let mut out = String::new();
        self.root.expand(&mut lookup, &mut out)?;
        Ok(out)
    }
}

impl Alternatives {
    fn sides(&self) -> impl Iterator<Item = &Vec<Part>> {
        std::iter::once(&self.first).chain(&self.second)
    }

    fn needed(&self) -> Vec<&str> {
        let mut names = needed_by(&self.first);
        if let Some(second) = self.second.as_deref().map(needed_by) {
            names.retain(|name| second.contains(name));
        }
        names
    }

    fn visit<'t>(&'t self, visitor: &mut impl FnMut(&'t Part)) {
        for part in self.sides().flatten() {
            match part {
                Part::Group(choice) => choice.visit(visitor),
                Part::Text(_) | Part::Placeholder { .. } => visitor(part),
            }
        }
    }

    fn expand<E>(
        &self,
        lookup: &mut impl FnMut(&str) -> Result<Option<String>, E>,
        out: &mut String,
    ) -> Result<(), Unexpanded<'_, E>> {
        let start = out.len();
        match (expand_parts(&self.first, lookup, out), &self.second) {
            (Err(Unexpanded::Missing(_)), Some(second)) => {
                out.truncate(start);
                expand_parts(second, lookup, out)
            }
            (outcome, _) => outcome,
        }
    }
}

fn needed_by(parts: &[Part]) -> Vec<&str> {
    let of_part = |part| match part {
        &Part::Placeholder {
            ref name,
            optional: false,
        } => vec![name.as_str()],
        Part::Group(inner) => inner.needed(),
        Part::Text(_) | Part::Placeholder { .. } => Vec::new(),
    };
    parts.iter().flat_map(of_part).collect()
}

fn expand_parts<'t, E>(
    parts: &'t [Part],
    lookup: &mut impl FnMut(&str) -> Result<Option<String>, E>,
    out: &mut String,
) -> Result<(), Unexpanded<'t, E>> {
    for part in parts {
        match part {
            Part::Text(text) => out.push_str(text),
            Part::Group(choice) => choice.expand(lookup, out)?,
            Part::Placeholder { name, optional } => {
                match lookup(name).map_err(Unexpanded::Failed)? {
                    Some(value) if !value.is_empty() => out.push_str(&value),
                    _ if *optional => {}
                    _ => return Err(Unexpanded::Missing(name)),
                }
            }
        }
    }
    Ok(())
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl TryFrom<String> for Template {
    type Error = SyntaxError;

    fn try_from(text: String) -> Result<Self, SyntaxError> {
        Self::parse(&text)
    }
}

impl From<Template> for String {
    fn from(template: Template) -> Self {
        template.text
    }
}
