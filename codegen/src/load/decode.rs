//! From a document tree to typed inputs.
//!
//! Serde stops at the first fault, and we promise all of them in one run. Each input type is
//! declared once, with [`record!`] or [`decoded_enum!`], which also gives its JSON Schema.

use serde_json::{Number, Value, json};

use super::document::{Node, Yaml};
use crate::diagnostics::{Report, Spanned};
use crate::glue::template::{Template, VALUE};

pub trait Decode: Sized {
    /// `None` means that a fault has been reported.
    fn decode(node: &Node, report: &mut Report) -> Option<Self>;

    fn json_schema() -> Value;

    /// The value of a key that is left out. `None` if the key is required.
    fn unset() -> Option<Self> {
        None
    }

    /// Config Connector reads an empty value as no value.
    fn is_unset(node: &Node) -> bool {
        match &node.value {
            Yaml::Null => true,
            Yaml::Text(text) => text.is_empty(),
            Yaml::Map(entries) => entries.is_empty(),
            Yaml::Bool(_) | Yaml::Number(_) | Yaml::List(_) => false,
        }
    }
}

pub fn expected<T>(what: &str, node: &Node, report: &mut Report) -> Option<T> {
    let found = match node.value {
        Yaml::Null => "nothing",
        Yaml::Bool(_) => "a boolean",
        Yaml::Number(_) => "a number",
        Yaml::Text(_) => "text",
        Yaml::List(_) => "a list",
        Yaml::Map(_) => "a map",
    };
    let diagnostic = report.error(&node.span, format!("expected {what}, found {found}"));
    if what == "text" {
        diagnostic.help("put it in quotes; a template that starts with `{{` or `[` needs them too");
    }
    None
}

/// The members of a map that [`record!`] decodes.
pub struct RecordMembers<'a>(&'a Node);

impl<'a> RecordMembers<'a> {
    pub fn of(node: &'a Node, keys: &[&str], report: &mut Report) -> Option<Self> {
        let Yaml::Map(entries) = &node.value else {
            return expected("a map", node, report);
        };
        for (index, (key, _)) in entries.iter().enumerate() {
            if !keys.iter().any(|known| known.eq_ignore_ascii_case(key)) {
                let help = format!("the keys here are {}", keys.join(", "));
                report
                    .error(&key.span, format!("unknown key `{key}`"))
                    .without_values()
                    .help(help)
                    .suggest(key, keys);
            } else if let Some((first, _)) = entries[..index]
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(key))
            {
                report
                    .error(&key.span, format!("`{key}` is given twice"))
                    .without_values()
                    .also(&first.span, "keys match without regard to case");
            }
        }
        Some(Self(node))
    }

    pub fn take<T: Decode>(&self, key: &str, report: &mut Report) -> Option<T> {
        if let Some(node) = self.0.get(key).filter(|node| !T::is_unset(node)) {
            return T::decode(node, report).or_else(T::unset);
        }
        let unset = T::unset();
        if unset.is_none() {
            report
                .error(&self.0.locate(&[key]), format!("`{key}` is missing"))
                .without_values()
                .help(format!("give `{key}` a value"));
        }
        unset
    }
}

pub fn property<T: Decode>(schema: &mut Value, key: &str, doc: &[&str]) {
    let mut property = T::json_schema();
    property["description"] = doc.concat().trim().into();
    schema["properties"][key] = property;
    if let (None, Value::Array(required)) = (T::unset(), &mut schema["required"]) {
        required.push(key.into());
    }
}

/// Declares a struct that is read from a YAML map. Its `span` is where the map starts.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[doc = $doc:literal])+ $key:literal => $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        #[allow(dead_code, reason = "some keys are only checked")]
        pub struct $name {
            pub span: $crate::diagnostics::Span,
            $($(#[doc = $doc])+ pub $field: $type,)*
        }

        impl $crate::load::decode::Decode for $name {
            fn decode(node: &$crate::load::document::Node, report: &mut $crate::diagnostics::Report) -> Option<Self> {
                let members = $crate::load::decode::RecordMembers::of(node, &[$($key),*], report)?;
                $(let $field = members.take($key, report);)*
                Some(Self { span: node.span.clone(), $($field: $field?,)* })
            }

            fn json_schema() -> serde_json::Value {
                let mut schema = serde_json::json!({ "type": "object", "additionalProperties": false, "required": [] });
                $($crate::load::decode::property::<$type>(&mut schema, $key, &[$($doc),+]);)*
                schema
            }
        }
    };
}

/// Reads an enum from its words. With `pub enum`, it declares the enum too.
macro_rules! decoded_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($word:literal => $variant:ident,)* }) => {
        $crate::string_enum::string_enum!($(#[$meta])* $name { $($variant = $word,)* });
        $crate::load::decode::decoded_enum!($name { $($word => $variant,)* });
    };
    ($name:ident { $($word:literal => $variant:ident,)* }) => {
        impl $crate::load::decode::Decode for $name {
            fn decode(node: &$crate::load::document::Node, report: &mut $crate::diagnostics::Report) -> Option<Self> {
                $crate::load::decode::keyword(node, &[$(($word, Self::$variant)),*], report)
            }

            fn json_schema() -> serde_json::Value {
                serde_json::json!({ "enum": [$($word),*] })
            }
        }
    };
}

pub(crate) use {decoded_enum, record};

pub fn keyword<T: Copy>(node: &Node, words: &[(&str, T)], report: &mut Report) -> Option<T> {
    let text = String::decode(node, report)?;
    let found = words
        .iter()
        .find(|(word, _)| *word == text)
        .map(|(_, value)| *value);
    if found.is_none() {
        let words: Vec<_> = words.iter().map(|(word, _)| *word).collect();
        report
            .error(
                &node.span,
                format!("`{text}` is not one of {}", words.join(", ")),
            )
            .suggest(&text, words);
    }
    found
}

impl Decode for String {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        node.as_text()
            .map(Self::from)
            .or_else(|| expected("text", node, report))
    }

    fn json_schema() -> Value {
        json!({ "type": "string" })
    }

    /// An unquoted `{{x}}` is a map, and must not pass as unset.
    fn is_unset(node: &Node) -> bool {
        matches!(node.value, Yaml::Null) || node.as_text() == Some("")
    }
}

/// The booleans of YAML 1.1, which Kubernetes tools read.
fn old_boolean(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "y" | "yes" | "on" => Some(true),
        "n" | "no" | "off" => Some(false),
        _ => None,
    }
}

impl Decode for bool {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        match node.value {
            Yaml::Bool(flag) => Some(flag),
            _ => node
                .as_text()
                .and_then(old_boolean)
                .or_else(|| expected("`true` or `false`", node, report)),
        }
    }

    fn json_schema() -> Value {
        json!({ "type": "boolean" })
    }

    fn unset() -> Option<Self> {
        Some(false)
    }
}

impl Decode for Number {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        if let Yaml::Number(number) = &node.value {
            Some(number.clone())
        } else {
            expected("a number", node, report)
        }
    }

    fn json_schema() -> Value {
        json!({ "type": "number" })
    }
}

impl Decode for u32 {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        let count = Number::decode(node, report)?
            .as_u64()
            .and_then(|count| i32::try_from(count).ok());
        if count.is_none() {
            report.error(
                &node.span,
                format!("expected a whole number from 0 to {}", i32::MAX),
            );
        }
        count.map(i32::unsigned_abs)
    }

    fn json_schema() -> Value {
        json!({ "type": "integer", "minimum": 0 })
    }
}

impl Decode for Value {
    fn decode(node: &Node, _: &mut Report) -> Option<Self> {
        Some(node.to_json())
    }

    fn json_schema() -> Value {
        json!({})
    }

    fn is_unset(node: &Node) -> bool {
        matches!(node.value, Yaml::Null)
    }
}

impl Decode for Template {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        match Self::parse(&String::decode(node, report)?) {
            Ok(template) if template.has_lookalike() => {
                report
                    .error(
                        &node.span,
                        "this template has text that looks like a placeholder, but is none",
                    )
                    .help("a placeholder is `{{name}}` or `{{name?}}`, with no spaces or hyphens");
                None
            }
            Ok(template)
                if template
                    .bare_choice()
                    .is_some_and(|(needed, _)| needed.iter().all(|it| *it == VALUE)) =>
            {
                report
                    .error(
                        &node.span,
                        "the bar in this template is a choice, whose second side is never reached",
                    )
                    .help("write `\\|` for a bar itself");
                None
            }
            Ok(template) => Some(template),
            Err(error) => {
                report.error(&node.span, format!("invalid template: {error}"));
                None
            }
        }
    }

    fn json_schema() -> Value {
        String::json_schema()
    }
}

impl<T: Decode> Decode for Spanned<T> {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        T::decode(node, report).map(|value| Self::new(value, &node.span))
    }

    fn json_schema() -> Value {
        T::json_schema()
    }

    fn is_unset(node: &Node) -> bool {
        T::is_unset(node)
    }
}

/// A section that turns something on by being there, even as `{}`.
#[derive(Clone, Debug)]
pub struct Enabled<T>(pub T);

impl<T: Decode> Decode for Enabled<T> {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        T::decode(node, report).map(Self)
    }

    fn json_schema() -> Value {
        T::json_schema()
    }

    fn is_unset(node: &Node) -> bool {
        matches!(node.value, Yaml::Null)
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        T::decode(node, report).map(Some)
    }

    fn json_schema() -> Value {
        T::json_schema()
    }

    fn unset() -> Option<Self> {
        Some(None)
    }

    fn is_unset(node: &Node) -> bool {
        T::is_unset(node)
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        let Yaml::List(items) = &node.value else {
            return expected("a list", node, report);
        };
        Some(
            items
                .iter()
                .filter_map(|item| T::decode(item, report))
                .collect(),
        )
    }

    fn json_schema() -> Value {
        json!({ "type": ["array", "null"], "items": T::json_schema() })
    }

    fn unset() -> Option<Self> {
        Some(Self::new())
    }
}

/// A map whose keys the user chooses.
#[derive(Clone, Debug)]
pub struct Keyed<T>(pub Vec<(Spanned<String>, T)>);

impl<T: Decode> Decode for Keyed<T> {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        let Yaml::Map(entries) = &node.value else {
            return expected("a map", node, report);
        };
        Some(Self(
            entries
                .iter()
                .filter_map(|(key, node)| Some((key.clone(), T::decode(node, report)?)))
                .collect(),
        ))
    }

    fn json_schema() -> Value {
        json!({ "type": ["object", "null"], "additionalProperties": T::json_schema() })
    }

    fn unset() -> Option<Self> {
        Some(Self(Vec::new()))
    }
}
