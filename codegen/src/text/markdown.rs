//! Other people's text as Markdown that shows it and does nothing else.
//!
//! Rust docs, reference pages and pull request comments all go through here, so no description
//! becomes a doctest, a link, a heading or HTML.

use std::borrow::Cow;

use super::printable;

const WIDTH: usize = 92;
const FENCE: &str = "```";

enum Block<'t> {
    Paragraph(Cow<'t, str>),
    Item(Cow<'t, str>),
    Code(Vec<&'t str>),
}

/// The lines of a doc comment.
pub fn doc_lines(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut after_item = false;
    for block in blocks(&printable(text)) {
        let is_item = matches!(block, Block::Item(_));
        if !(lines.is_empty() || after_item && is_item) {
            lines.push(String::new());
        }
        after_item = is_item;
        match block {
            Block::Paragraph(text) => wrap(&inline(&text), "", "", &mut lines),
            Block::Item(text) => wrap(&inline(&text), "- ", "  ", &mut lines),
            Block::Code(code) => {
                lines.push(format!("{FENCE}text"));
                lines.extend(code.into_iter().map(String::from));
                lines.push(FENCE.into());
            }
        }
    }
    lines
}

/// The content of a table cell.
pub fn cell(text: &str) -> String {
    let part = |block| match block {
        Block::Paragraph(text) => inline(&text),
        Block::Item(text) => format!("• {}", inline(&text)),
        Block::Code(lines) => code(&lines.join(" ")),
    };
    in_table(
        blocks(&printable(text))
            .into_iter()
            .map(part)
            .collect::<Vec<_>>()
            .join("<br>"),
    )
}

/// Markdown that is safe inside a table row.
pub fn in_table(markdown: String) -> String {
    if markdown.contains('|') {
        markdown.replace('|', "\\|")
    } else {
        markdown
    }
}

/// A code span on one line.
pub fn code(text: &str) -> String {
    let mut text = printable(text);
    if text.contains('\n') {
        text = text.replace('\n', " ").into();
    }
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 if !text.is_empty() => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// A fenced block that its content cannot close.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(
        text.split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or(0)
            .max(2)
            + 1,
    );
    format!("{fence}{language}\n{}\n{fence}", printable(text).trim_end())
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = text.lines();
    let mut is_open = false;
    while let Some(line) = lines.next().map(str::trim) {
        let item = ["- ", "* ", "+ "]
            .iter()
            .find_map(|marker| line.strip_prefix(marker));
        let is_numbered = numbering(line).is_some();
        match (item, blocks.last_mut()) {
            _ if line.is_empty() => {}
            _ if line
                .strip_prefix(FENCE)
                .is_some_and(|rest| !rest.contains([' ', '`'])) =>
            {
                blocks.push(Block::Code(
                    lines
                        .by_ref()
                        .take_while(|line| !line.trim().starts_with(FENCE))
                        .collect(),
                ));
            }
            (Some(item), _) => blocks.push(Block::Item(item.trim().into())),
            (None, Some(Block::Paragraph(open) | Block::Item(open))) if is_open && !is_numbered => {
                open.to_mut().extend([" ", line])
            }
            (None, _) => blocks.push(Block::Paragraph(line.into())),
        }
        is_open = !line.is_empty();
    }
    blocks
}

/// Where the `.` or `)` of a leading `1.` is.
fn numbering(line: &str) -> Option<usize> {
    let digits = line
        .find(|c: char| !c.is_ascii_digit())
        .filter(|digits| *digits > 0)?;
    let after = line[digits..].strip_prefix(['.', ')'])?;
    (after.is_empty() || after.starts_with(' ')).then_some(digits)
}

/// One line of text. Simple code spans stay code spans, and URLs become links to themselves.
pub fn inline(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 8);
    let numbering = numbering(text);
    let may_have_url = text.contains("http");
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let at = text.len() - rest.len();
        let plain = plain_start(rest, may_have_url);
        if !plain.is_empty() && numbering.is_none_or(|mark| mark < at) && at > 0 {
            out.push_str(plain);
            rest = &rest[plain.len()..];
            continue;
        }
        if let Some(span) = code_span(rest).filter(|_| !out.ends_with('`')) {
            out.push_str(span);
            rest = &rest[span.len()..];
            continue;
        }
        if let Some(url) = url(rest) {
            out.extend(["<", url, ">"]);
            rest = &rest[url.len()..];
            continue;
        }
        rest = &rest[c.len_utf8()..];
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' => true,
            '_' => {
                !(out.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric))
            }
            '&' => !rest.starts_with(' '),
            '#' | '>' | '-' | '+' | '=' | '%' => at == 0,
            _ => numbering == Some(at),
        };
        out.extend(is_markup.then_some('\\'));
        out.push(c);
    }
    out
}

/// As much of a text as is no markup and no URL, anywhere but at the start of a line.
fn plain_start(text: &str, may_have_url: bool) -> &str {
    let bytes = text.as_bytes();
    let ends_it = |at: &usize| {
        matches!(
            bytes[*at],
            b'\\' | b'`' | b'*' | b'[' | b']' | b'<' | b'~' | b'_' | b'&'
        ) || may_have_url && bytes[*at..].starts_with(b"http")
    };
    &text[..(0..bytes.len()).find(ends_it).unwrap_or(bytes.len())]
}

fn code_span(text: &str) -> Option<&str> {
    let length = text
        .strip_prefix('`')?
        .find('`')
        .filter(|length| *length > 0)?
        + 2;
    (!text[length..].starts_with('`')).then(|| &text[..length])
}

fn url(text: &str) -> Option<&str> {
    let address = text
        .strip_prefix("http")?
        .trim_start_matches('s')
        .strip_prefix("://")?;
    let end = address
        .find(|c: char| c.is_whitespace() || "<>\"'`()[]|\\".contains(c))
        .unwrap_or(address.len());
    let address_start = text.len() - address.len();
    Some(&text[..address_start + address[..end].trim_end_matches(['.', ',', ';', ':']).len()])
}

/// Breaks only before a letter, so that no line starts like a list or a quote.
fn wrap(text: &str, first_indent: &str, indent: &str, lines: &mut Vec<String>) {
    let (mut rest, mut prefix) = (text, first_indent);
    while rest.len() > WIDTH {
        let is_break = |at: &usize| {
            rest.as_bytes()[*at] == b' ' && rest[at + 1..].starts_with(char::is_alphabetic)
        };
        let mut places = (0..=WIDTH).rev().chain(WIDTH + 1..rest.len());
        let Some(at) = places.find(is_break) else {
            break;
        };
        lines.push([prefix, rest[..at].trim_end()].concat());
        (rest, prefix) = (&rest[at + 1..], indent);
    }
    lines.push([prefix, rest].concat());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(
            inline("# a [b](https://x.org/c). <i> `k[0]` snake_case _x"),
            r"\# a \[b\](<https://x.org/c>). \<i> `k[0]` snake_case \_x"
        );
        assert_eq!(inline("1. one ``two`` `"), r"1\. one \`\`two\`\` \`");
        assert_eq!(cell("a|b\n\n* c"), r"a\|b<br>• c");
        assert_eq!(code("a`b"), "`` a`b ``");
    }

    #[test]
    fn code_blocks_never_run() {
        assert_eq!(
            doc_lines("Use:\n```rust\npanic!()\n```\n\n    indented();"),
            ["Use:", "", "```text", "panic!()", "```", "", "indented();"]
        );
    }

    #[test]
    fn list_items_keep_their_continuations() {
        assert_eq!(
            doc_lines("One of:\n* a\n  and more\n* b"),
            ["One of:", "", "- a and more", "- b"]
        );
    }
}
