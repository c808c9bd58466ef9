//! Templates in reverse: cutting one placeholder's value out of an expansion.

use std::collections::HashSet;

use super::{Alternatives, Part, Template, VALUE};

/// Matching takes quadratic time at worst, and no real ID comes near this length.
const MAX_INPUT: usize = 4096;
/// Each choice doubles the forms that an ID can take.
const MAX_FORMS: usize = 64;

enum Piece<'t> {
    Text(String),
    Hole { name: &'t str, extent: Extent },
}

#[derive(Clone, Copy)]
enum Extent {
    /// One run without `/`.
    Segment,
    /// The same, or nothing.
    OptionalSegment,
    /// A whole parent path.
    Path,
    /// Any text at all, so long as there is some.
    Anything,
}

impl Extent {
    fn admits(self, text: &str) -> bool {
        match self {
            Self::Segment => !text.is_empty() && !text.contains('/'),
            Self::OptionalSegment => !text.contains('/'),
            Self::Path => !text.is_empty() && !text.starts_with('/') && !text.ends_with('/'),
            Self::Anything => !text.is_empty(),
        }
    }
}

/// A value that already has what its template puts before it.
#[derive(Debug, PartialEq, Eq)]
pub enum Prefixed<'v> {
    /// It has the form of the whole template.
    Whole,
    /// It starts with the word before its placeholder, and this follows.
    Rest(&'v str),
}

impl Template {
    /// Whether a value for a placeholder that follows `word/` or `word:` has that word too.
    pub fn prefix_in<'v>(&self, name: &str, value: &'v str) -> Option<Prefixed<'v>> {
        if !value.contains(['/', ':']) {
            return None;
        }
        let before = self.root.first.windows(2).find_map(|pair| match pair {
            [Part::Text(text), Part::Placeholder { name: own, .. }] if own == name => Some(text),
            _ => None,
        })?;
        let word = before.strip_suffix(['/', ':'])?.rsplit('/').next()?;
        if word.is_empty() {
            None
        } else if self.solve(value, name, |_| None).is_some() {
            Some(Prefixed::Whole)
        } else {
            let prefix = &before[before.len() - word.len() - 1..];
            value.strip_prefix(prefix).map(Prefixed::Rest)
        }
    }

    /// Cuts `{{value}}` out of a server's answer.
    ///
    /// Other placeholders match any segment, because APIs answer with other forms of the same
    /// thing, such as a project's number. One at the start may match a whole path.
    pub fn extract<'i>(&self, input: &'i str) -> Option<&'i str> {
        if self.text.is_empty() {
            return Some(input);
        }
        capture(&self.extraction_pieces()?, input, VALUE)
    }

    /// Whether [`extract`](Self::extract) can succeed on any input.
    pub fn can_extract(&self) -> bool {
        self.extraction_pieces().is_some() && self.placeholders().contains(&VALUE)
    }

    /// Cuts the placeholder `wanted` out of an ID, given the other values that are known.
    ///
    /// Known values must match exactly, so any of them may contain a separator.
    pub fn solve<'i>(
        &self,
        input: &'i str,
        wanted: &str,
        known: impl Fn(&str) -> Option<String>,
    ) -> Option<&'i str> {
        forms(&self.root).iter().find_map(|form| {
            let pieces = pieces(form, |index, name, optional| {
                let extent = match known(name) {
                    _ if name == wanted => Extent::Anything,
                    Some(text) => return Some(Piece::Text(text)),
                    None if optional => Extent::OptionalSegment,
                    None if index == 0 => Extent::Path,
                    None => Extent::Segment,
                };
                Some(Piece::Hole { name, extent })
            })?;
            capture(&pieces, input, wanted)
        })
    }

    fn extraction_pieces(&self) -> Option<Vec<Piece<'_>>> {
        let [form] = &forms(&self.root)[..] else {
            return None;
        };
        let before_slash = matches!(form.get(1), Some(Part::Text(text)) if text.starts_with('/'));
        pieces(form, |index, name, _| {
            let extent = match index {
                0 if name != VALUE => before_slash.then_some(Extent::Path)?,
                _ => Extent::Segment,
            };
            Some(Piece::Hole { name, extent })
        })
    }
}

/// The sequences that a template can expand as, left sides first.
fn forms(choice: &Alternatives) -> Vec<Vec<&Part>> {
    let of_side = |side| {
        <[Part]>::iter(side).fold(vec![Vec::new()], |heads: Vec<Vec<&Part>>, part| {
            let tails = match part {
                Part::Group(inner) => forms(inner),
                Part::Text(_) | Part::Placeholder { .. } => vec![vec![part]],
            };
            let joined = heads
                .iter()
                .flat_map(|head| tails.iter().map(|tail| [&head[..], tail].concat()));
            joined.take(MAX_FORMS).collect()
        })
    };
    choice
        .sides()
        .flat_map(|side| of_side(side.as_slice()))
        .collect()
}

fn pieces<'t>(
    form: &[&'t Part],
    hole: impl Fn(usize, &'t str, bool) -> Option<Piece<'t>>,
) -> Option<Vec<Piece<'t>>> {
    let piece = |(index, part): (usize, &&'t Part)| match part {
        Part::Text(text) => Some(Piece::Text(text.clone())),
        Part::Placeholder { name, optional } => hole(index, name, *optional),
        Part::Group(_) => None,
    };
    form.iter().enumerate().map(piece).collect()
}

fn capture<'i>(pieces: &[Piece], input: &'i str, wanted: &str) -> Option<&'i str> {
    let mut holes = Vec::new();
    if input.len() > MAX_INPUT || !matches(pieces, input, &mut holes, &mut HashSet::new()) {
        return None;
    }
    let mut values = holes
        .into_iter()
        .filter(|(name, _)| *name == wanted)
        .map(|(_, text)| text);
    let value = values.next()?;
    values.all(|repeat| repeat == value).then_some(value)
}

fn matches<'t, 'i>(
    pieces: &[Piece<'t>],
    input: &'i str,
    holes: &mut Vec<(&'t str, &'i str)>,
    dead_ends: &mut HashSet<(usize, usize)>,
) -> bool {
    match pieces {
        [] => input.is_empty(),
        [Piece::Text(text), rest @ ..] => input
            .strip_prefix(text.as_str())
            .is_some_and(|after| matches(rest, after, holes, dead_ends)),
        [Piece::Hole { name, extent }, rest @ ..] => {
            dead_ends.insert((pieces.len(), input.len()))
                && (0..=input.len())
                    .rev()
                    .filter_map(|end| input.split_at_checked(end))
                    .any(|(text, after)| {
                        let found = extent.admits(text) && matches(rest, after, holes, dead_ends);
                        if found {
                            holes.push((*name, text));
                        }
                        found
                    })
        }
    }
}
