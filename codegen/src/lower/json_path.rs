//! The JSONPath of a printer column.
//!
//! The server installs a CRD whose path it cannot parse, and then shows neither that column nor
//! any after it.

use super::pattern::Pattern;

/// Why the server could not parse a column's path, if it could not.
pub fn refusal(path: &str) -> Option<&'static str> {
    if !path.starts_with('.') {
        return Some("must start with a dot");
    }
    steps(path).err()
}

type Checked<T = ()> = Result<T, &'static str>;

fn steps(mut rest: &str) -> Checked {
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '.' if after.starts_with("...") => return Err("has too many dots in a row"),
            '.' => after_name(after)?,
            '[' if after.starts_with("?(") => after_filter(&after[2..])?,
            '[' => after_index(after)?,
            '"' | '\'' => {
                after
                    .split_once(first)
                    .ok_or("has a quote that is not closed")?
                    .1
            }
            ' ' | '@' | '$' => after,
            _ if first.is_alphanumeric() || "_+-".contains(first) => after_name(after)?,
            _ => return Err("has a character that must be escaped with a backslash"),
        };
    }
    Ok(())
}

fn after_name(text: &str) -> Checked<&str> {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            chars.next().ok_or("ends in a backslash")?;
        } else if c.is_ascii_whitespace() || ".,[]$@{}".contains(c) {
            return Ok(&text[at..]);
        }
    }
    Ok("")
}

/// Skips `0]`, `*]`, `1:3]`, `'name']` or several of them with commas between.
fn after_index(text: &str) -> Checked<&str> {
    const SLICE: &str = r"^(\*|(-?\d+)?(:(-?\d+)?){0,2})$";
    let (inside, after) = text.split_once(']').ok_or("has a `[` that is not closed")?;
    for part in inside.split(',') {
        let part = if inside.contains(',') {
            part.trim_matches(' ')
        } else {
            part
        };
        match part
            .strip_prefix('\'')
            .and_then(|name| name.strip_suffix('\''))
        {
            Some(name) if !name.contains('\'') => steps(&format!(".{name}"))?,
            _ if Pattern::new(SLICE).is_ok_and(|slice| slice.matches(part)) => {}
            _ => return Err("has brackets with no index, filter or name in single quotes"),
        }
    }
    Ok(after)
}

/// Skips a condition such as `@.type=="Ready")]`.
fn after_filter(text: &str) -> Checked<&str> {
    const OPERATORS: [char; 4] = ['!', '<', '>', '='];
    const UNCLOSED: &str = "has a filter that does not end in `)]`";
    let mut quote = None;
    let end = text.find(|c| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        c == ')' && quote.is_none()
    });
    let (condition, after) = text.split_at(end.ok_or(UNCLOSED)?);
    let (left, right) = condition.split_once(OPERATORS).unwrap_or((condition, "@"));
    let right = right.trim_start_matches(OPERATORS);
    if left.is_empty() || right.is_empty() {
        return Err("has a filter that lacks a side");
    }
    steps(left)?;
    steps(right)?;
    after.strip_prefix(")]").ok_or(UNCLOSED)
}

#[cfg(test)]
mod tests {
    use super::refusal;

    #[test]
    fn only_paths_that_the_server_parses_pass() {
        for good in [
            ".spec.a",
            ".a[0].b[*]",
            ".a[-1:]",
            ".a['b']",
            r".metadata.annotations.a\.b/c",
            r#".status.conditions[?(@.type == "Ready")].status"#,
            ".a[?(@.b)]",
            "..a",
        ] {
            assert_eq!(refusal(good), None, "{good}");
        }
        for bad in [
            "a",
            ".a[",
            ".a[b]",
            ".a]",
            r#".a["b"]"#,
            ".a[?(@.b=='c)]",
            ".a[?(@.b==1]",
            ".a,b",
            ".a{",
        ] {
            assert!(refusal(bad).is_some(), "{bad}");
        }
    }
}
