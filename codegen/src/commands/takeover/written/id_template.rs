//! From the Go template of an upjet ID to a mapping's template.

use super::template::{literal, without_indexes};
use crate::commands::spelling::placeholder;

/// Stand for the external name, a setting of the provider, and what the provider learns as it logs in.
pub const NAME: &str = "{{(name)}}";
pub const SETTING: &str = "(setting).";
pub const METADATA: &str = "(metadata).";

/// An `if` whose `end` is still to come.
struct OpenIf {
    before: String,
    /// The placeholder that it asks about.
    asked: String,
    has_else: bool,
}

/// `None` for a function, a loop, or a condition that is not about a value in its own branch.
pub fn translate(go_template: &str) -> Option<String> {
    let mut open: Vec<OpenIf> = Vec::new();
    let (mut text, mut rest) = (String::new(), go_template);
    while let Some((before, after)) = rest.split_once("{{") {
        let (action, after) = after.split_once("}}")?;
        text += &literal(before)?;
        match action.trim() {
            "else" => {
                let own = open.last_mut().filter(|it| text.contains(&it.asked))?;
                own.has_else = true;
                text.push('|');
            }
            "end" => {
                let own = open.pop().filter(|it| text.contains(&it.asked))?;
                let otherwise = if own.has_else { "" } else { "|" };
                text = format!("{}[{text}{otherwise}]", own.before);
            }
            action => match action.strip_prefix("if ") {
                Some(asked) => open.push(OpenIf {
                    before: std::mem::take(&mut text),
                    asked: value(asked.trim())?,
                    has_else: false,
                }),
                None => text += &value(action)?,
            },
        }
        rest = after;
    }
    open.is_empty().then_some(text + &literal(rest)?)
}

fn value(action: &str) -> Option<String> {
    // `(index .parameters.block 0).name`
    let path = match action.strip_prefix("(index ") {
        Some(inner) => inner
            .split_once(" 0)")
            .map(|(list, member)| format!("{list}{member}"))?,
        None => action.into(),
    };
    let is_plain = path
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    let names: Vec<_> = path
        .strip_prefix('.')
        .filter(|_| is_plain)?
        .split('.')
        .collect();
    of_names(&names)
}

/// The placeholder for what upjet gives a template, or a function, under these names.
pub fn of_names(names: &[&str]) -> Option<String> {
    Some(match names {
        ["external_name" | "externalName"] => NAME.into(),
        ["parameters", path @ ..] if !path.is_empty() => {
            placeholder(&without_indexes(&path.join(".")))
        }
        ["setup", "configuration", name] | ["terraformProviderConfig", name] => {
            placeholder(&format!("{SETTING}{name}"))
        }
        ["setup", "client_metadata", name] => placeholder(&format!("{METADATA}{name}")),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_in_a_branch_is_not_taken_for_its_else() {
        let a = "{{ if .parameters.a }}{{ .parameters.a }}";
        for (rest, expected) in [
            ("|{{ end }}", r"[{{a}}\||]"),
            ("{{ else }}none{{ end }}", "[{{a}}|none]"),
            (
                "{{ if .parameters.b }}{{ .parameters.b }}{{ end }}{{ end }}",
                "[{{a}}[{{b}}|]|]",
            ),
        ] {
            assert_eq!(translate(&format!("{a}{rest}")).unwrap(), expected);
        }
    }
}
