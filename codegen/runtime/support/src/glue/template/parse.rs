//! The one grammar of all templates.

use super::{Alternatives, Part, Template, VALUE};

/// The longest template, in bytes.
pub const MAX_LENGTH: usize = 2048;
/// How deeply brackets may nest.
pub const MAX_DEPTH: usize = 16;

const SIGNS: [char; 3] = ['|', '[', ']'];

/// Why a text is not a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    /// A group is still open at the end.
    #[error("`[` has no matching `]`")]
    Unclosed,
    /// One level has two bars.
    #[error(
        "a choice has more than two sides; nest them, as in `[a|[b|c]]`, or write `\\|` for a bar itself"
    )]
    ThirdSide,
    /// Past [`MAX_DEPTH`].
    #[error("brackets nest more than {MAX_DEPTH} deep")]
    TooDeep,
    /// Past [`MAX_LENGTH`].
    #[error("it is longer than {MAX_LENGTH} bytes")]
    TooLong,
}

impl Template {
    /// How a template writes `text`, so that its bars and brackets stand for themselves.
    pub fn literal(text: &str) -> String {
        let escaped = |text: String, sign| text.replace(sign, &format!("\\{sign}"));
        SIGNS.into_iter().fold(text.into(), escaped)
    }

    /// Parses a template. Whatever is not a placeholder, a bracket or a bar is literal, and so is a
    /// bracket or a bar after a backslash.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        if text.len() > MAX_LENGTH {
            return Err(SyntaxError::TooLong);
        }
        let mut root = choice(&mut { text }, 0)?;
        if text.is_empty() {
            root.first.push(Part::Placeholder {
                name: VALUE.into(),
                optional: false,
            });
        }
        Ok(Self {
            text: text.into(),
            root,
        })
    }
}

fn choice(rest: &mut &str, depth: usize) -> Result<Alternatives, SyntaxError> {
    if depth > MAX_DEPTH {
        return Err(SyntaxError::TooDeep);
    }
    let mut result = Alternatives {
        first: Vec::new(),
        second: None,
    };
    loop {
        let has_second = result.second.is_some();
        let parts = result.second.as_mut().unwrap_or(&mut result.first);
        if let Some(part) = placeholder(rest) {
            parts.push(part);
            continue;
        }
        let mut chars = rest.chars();
        let is_escaped = rest
            .strip_prefix('\\')
            .is_some_and(|it| it.starts_with(SIGNS));
        let next = chars.nth(usize::from(is_escaped));
        *rest = chars.as_str();
        match next {
            Some(sign) if is_escaped => push_text(parts, sign),
            None if depth > 0 => return Err(SyntaxError::Unclosed),
            None => return Ok(result),
            Some(']') if depth > 0 => return Ok(result),
            Some('[') => parts.push(Part::Group(choice(rest, depth + 1)?)),
            Some('|') if has_second => return Err(SyntaxError::ThirdSide),
            Some('|') => result.second = Some(Vec::new()),
            Some(literal) => push_text(parts, literal),
        }
    }
}

fn push_text(parts: &mut Vec<Part>, literal: char) {
    match parts.last_mut() {
        Some(Part::Text(text)) => text.push(literal),
        _ => parts.push(Part::Text(literal.into())),
    }
}

fn placeholder(rest: &mut &str) -> Option<Part> {
    let inside = rest.strip_prefix("{{")?;
    let end = inside.find(|c: char| !c.is_ascii_alphanumeric() && !"_.?".contains(c))?;
    let (word, after) = inside.split_at(end);
    *rest = after.strip_prefix("}}").filter(|_| !word.is_empty())?;
    let name = word.strip_suffix('?');
    Some(Part::Placeholder {
        name: name.unwrap_or(word).into(),
        optional: name.is_some(),
    })
}
