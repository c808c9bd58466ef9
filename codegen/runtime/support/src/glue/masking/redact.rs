//! Masking a text.

use std::borrow::Cow;
use std::ops::Range;

use super::likeness::{Join, Likeness, WORD, joined};
use super::parts::Parts;
use super::readings::{ENCODINGS, ESCAPES, is_edge, readings, unescaped};

/// The text that stands in for a secret value.
pub const MASK: &str = "(sensitive)";
/// This much is kept of each end of a text, so that one which quotes a large secret is quick to mask.
const LONGEST_END: usize = 8 << 10;
/// Fewer are in some harmless word by chance.
const FEWEST_LETTERS: usize = 3;

/// Masks whatever is like a part of one of the secrets. A text of over 16 KiB loses its middle.
pub fn redact<'s>(text: &str, secrets: impl Iterator<Item = &'s str>) -> String {
    redact_except(text, secrets, std::iter::empty())
}

/// The same, but what `public` has too is masked only if it is a whole secret.
///
/// Someone who can have a text of their own quoted could otherwise learn a secret piece by piece,
/// from which pieces are masked.
pub fn redact_except<'s, 'p>(
    text: &str,
    secrets: impl Iterator<Item = &'s str>,
    public: impl Iterator<Item = &'p str>,
) -> String {
    let text = shortened(text);
    let parts = Parts::of(secrets.filter(|secret| *secret != MASK));
    if parts.secret.is_empty() {
        return text.into();
    }
    let (likeness, mut found) = (Likeness::to(&parts.secret), Vec::new());
    for reading in readings(&text, &[&ESCAPES[..], &ENCODINGS].concat()) {
        likeness.find(&reading, &mut found);
    }
    found.sort_unstable_by_key(|piece| piece.start);
    let open = Open::new(&parts, public);
    let hidden = joined(found.clone(), Join::Overlapping)
        .into_iter()
        .filter_map(|span| {
            let [first, end] =
                [span.start, span.end].map(|at| found.partition_point(|it| it.start < at));
            let pieces = found[first..end]
                .iter()
                .filter_map(|it| trimmed(&text, it.clone()));
            let span = trimmed(&text, span)?;
            let is_open = open.has(&text[span.clone()], pieces.map(|it| &text[it]));
            (!is_open).then(|| whole_words(&text, span))
        });
    let (mut masked, mut copied) = (String::new(), 0);
    for span in joined(hidden.collect(), Join::Touching) {
        masked.extend([&text[copied..span.start], MASK]);
        copied = span.end;
    }
    masked + &text[copied..]
}

fn shortened(text: &str) -> Cow<'_, str> {
    if text.len() <= 2 * LONGEST_END {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(LONGEST_END)];
    let tail = &text[text.ceil_char_boundary(text.len() - LONGEST_END)..];
    format!("{head} ... {tail}").into()
}

/// What tells nothing about a secret, although it is like a part of one.
struct Open<'p> {
    parts: &'p Parts<'p>,
    /// In lower case.
    public: String,
    /// The secrets' harmless words, as they are and as letters alone.
    harmless: String,
}

impl<'p> Open<'p> {
    fn new<'t>(parts: &'p Parts, public: impl Iterator<Item = &'t str>) -> Self {
        let harmless = parts.harmless.iter();
        Self {
            parts,
            public: public.map(|own| own.to_lowercase() + "\n").collect(),
            harmless: harmless
                .map(|own| format!("{own}\n{}\n", letters(own)))
                .collect(),
        }
    }

    /// `pieces` are the likenesses that `found` is made of.
    fn has<'t>(&self, found: &str, mut pieces: impl Iterator<Item = &'t str>) -> bool {
        let is_long = |text: &str| text.len() >= *WORD.start();
        let is_public = |form: &String| {
            let inside = form.trim_matches(['"', '\'']);
            is_long(inside) && self.public.contains(&inside.to_lowercase())
        };
        let is_harmless = |own: &str| own.len() >= FEWEST_LETTERS && self.harmless.contains(own);
        let has_whole_secret = |form: &String| {
            let mut secrets = self.parts.secret.iter().map(|it| it.text.trim_ascii());
            secrets.any(|own| own == form || is_long(own) && form.contains(own))
        };
        let forms: Vec<String> = unescaped(found).collect();
        (forms.iter().any(is_public)
            || pieces.all(|own| is_harmless(own) || is_harmless(&letters(own))))
            && !forms.iter().any(has_whole_secret)
    }
}

fn letters(text: &str) -> String {
    let letters = text.chars().filter(|own| own.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// Whole characters, without the space around them. `None` if it is all space.
fn trimmed(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let end = text.ceil_char_boundary(span.end);
    let found = text[text.floor_char_boundary(span.start)..end].trim_ascii_start();
    let start = end - found.len();
    (!found.is_empty()).then(|| start..start + found.trim_ascii_end().len())
}

/// So that no stump is left of a word that is partly secret.
fn whole_words(text: &str, span: Range<usize>) -> Range<usize> {
    let is_edge = |at: &usize| is_edge(text.as_bytes(), *at);
    let start = (0..=span.start).rfind(is_edge).unwrap_or(0);
    start..(span.end..text.len()).find(is_edge).unwrap_or(text.len())
}
