//! Other people's text, written so that it stays text.

pub mod markdown;
pub mod yaml;

use std::borrow::Cow;

/// Replaces control and invisible characters by spaces. Terminals act on some, rustc refuses some
/// in comments, and clippy refuses tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| {
        c.is_control() && c != '\n'
            || matches!(c, '\u{ad}' | '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}')
    };
    // Most text is plain ASCII, which is seen many bytes at a time.
    let is_plain = |byte| matches!(byte, b' '..=b'~' | b'\n');
    if !text.bytes().fold(true, |all, byte| all & is_plain(byte)) && text.contains(is_hidden) {
        text.replace("\r\n", "\n").replace(is_hidden, " ").into()
    } else {
        text.into()
    }
}

/// A number with its noun, such as `2 kinds`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `most` items. If there are others, a last one counts them, and ends in `note`.
pub fn abridged(mut items: Vec<String>, most: usize, note: &str) -> Vec<String> {
    if items.len() > most {
        let others = items.drain(most..).len();
        items.push(format!("and {others} more{note}"));
    }
    items
}

/// A dotted path with one more name.
pub fn child_path(parent: &str, name: &str) -> String {
    if parent.is_empty() {
        name.into()
    } else {
        format!("{parent}.{name}")
    }
}

/// Whether a dotted path is `ancestor` or lies below it.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
