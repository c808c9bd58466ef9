//! The `pattern` and `format` keywords, as the API server understands them.

use regex_syntax::ast::{
    self, AssertionKind, Ast, ClassSetItem, ClassUnicodeKind, Flag, HexLiteralKind, LiteralKind,
};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::model::schema::JsonType;

const MAX_REPEAT: u32 = 1000;

/// A string format that the server checks, a value that passes, and roughly what it demands.
pub struct StringFormat {
    pub name: &'static str,
    pub sample: &'static str,
    pub shape: &'static str,
}

const UUID: &str = "^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$";
const TIME: &str = r"^(?i)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$";

pub const STRING_FORMATS: [StringFormat; 25] = {
    const fn format(name: &'static str, sample: &'static str, shape: &'static str) -> StringFormat {
        StringFormat {
            name,
            sample,
            shape,
        }
    }
    [
        format(
            "bsonobjectid",
            "507f1f77bcf86cd799439011",
            "^(?i)[0-9a-f]{24}$",
        ),
        format(
            "byte",
            "ZXhhbXBsZQ==",
            "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{4})$",
        ),
        format("cidr", "192.0.2.0/24", r"^[0-9a-fA-F:.]+/\d+$"),
        format("creditcard", "4111111111111111", r"^[\d -]{13,}$"),
        format("date", "2030-01-01", r"^\d{4}-\d\d-\d\d$"),
        format("date-time", "2030-01-01T00:00:00Z", TIME),
        format("datetime", "2030-01-01T00:00:00Z", TIME),
        format("duration", "1h", r"\d"),
        format("email", "user@example.org", "^.+@.+$"),
        format("hexcolor", "#ffffff", "^(?i)#?([0-9a-f]{3}){1,2}$"),
        format("hostname", "example.org", r"^[\w.-]+$"),
        format("ipv4", "192.0.2.1", r"^\d{1,3}(\.\d{1,3}){3}$"),
        format("ipv6", "2001:db8::1", "^[0-9a-fA-F.]*:[0-9a-fA-F:.]+$"),
        format("isbn", "0321751043", r"^[\dX -]{10,}$"),
        format("isbn10", "0321751043", r"^[\dX -]{10,}$"),
        format("isbn13", "978-0321751041", r"^[\d -]{13,}$"),
        format("mac", "00:00:5e:00:53:01", "^[0-9a-fA-F:.-]{14,}$"),
        format("password", "example", ""),
        format("rgbcolor", "rgb(0,0,0)", r"^rgb\(.+\)$"),
        format("ssn", "000-00-0000", r"^\d{3}[- ]?\d\d[- ]?\d{4}$"),
        format(
            "uri",
            "https://example.org",
            "^(/|[a-zA-Z][a-zA-Z0-9+.-]*:)",
        ),
        format("uuid", "00000000-0000-4000-8000-000000000000", UUID),
        format("uuid3", "00000000-0000-3000-8000-000000000000", UUID),
        format("uuid4", "00000000-0000-4000-8000-000000000000", UUID),
        format("uuid5", "00000000-0000-5000-8000-000000000000", UUID),
    ]
};

/// The formats that draw no warning on a type.
pub fn formats_of(json_type: Option<JsonType>) -> Vec<&'static str> {
    match json_type {
        Some(JsonType::String) => STRING_FORMATS.iter().map(|format| format.name).collect(),
        Some(JsonType::Integer) => vec!["int32", "int64"],
        Some(JsonType::Number) => vec!["float", "double"],
        _ => Vec::new(),
    }
}

pub fn string_format(name: &str) -> Option<&'static StringFormat> {
    STRING_FORMATS.iter().find(|format| format.name == name)
}

/// Why Go would refuse a pattern, if it would.
pub fn refusal(pattern: &str) -> Option<String> {
    let parsed = ast::parse::Parser::new()
        .parse(pattern)
        .map_err(|error| error.kind().to_string());
    let translated = || {
        regex_syntax::parse(pattern)
            .map(drop)
            .map_err(|_| "it names an unknown class".into())
    };
    parsed
        .and_then(|ast| ast::visit(&ast, RustOnly { repeats: vec![1] }).map_err(String::from))
        .and_then(|()| translated())
        .err()
}

pub fn matches(pattern: &str, text: &str) -> bool {
    regex::Regex::new(pattern).map_or(true, |regex| regex.is_match(text))
}

/// A short text that matches, where each open repetition is taken `extra` more times than it must.
pub fn sample(pattern: &str, extra: u32) -> Option<String> {
    let mut text = String::new();
    push_sample(&regex_syntax::parse(pattern).ok()?, extra, &mut text);
    Some(text)
}

fn push_sample(hir: &Hir, extra: u32, text: &mut String) {
    const MAX_LENGTH: usize = 4096;
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |c: &char| {
                class
                    .ranges()
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(c))
            };
            text.extend(
                ['a', '1', 'A']
                    .into_iter()
                    .find(holds)
                    .or(class.ranges().first().map(|range| range.start())),
            );
        }
        HirKind::Class(Class::Bytes(class)) => text.extend(
            class
                .ranges()
                .first()
                .map(|range| char::from(range.start())),
        ),
        HirKind::Repetition(repetition) => {
            for _ in 0..repetition
                .min
                .saturating_add(extra)
                .min(repetition.max.unwrap_or(MAX_REPEAT))
                .min(MAX_REPEAT)
            {
                let before = text.len();
                push_sample(&repetition.sub, extra, text);
                if text.len() == before || text.len() > MAX_LENGTH {
                    break;
                }
            }
        }
        HirKind::Capture(capture) => push_sample(&capture.sub, extra, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| push_sample(part, extra, text)),
        HirKind::Alternation(sides) => sides
            .iter()
            .take(1)
            .for_each(|side| push_sample(side, extra, text)),
    }
}

/// Finds the syntax that Rust's regex has and Go's lacks.
struct RustOnly {
    /// The product of the counts around each open repetition.
    repeats: Vec<u32>,
}

impl RustOnly {
    fn flags(flags: &ast::Flags) -> Result<(), &'static str> {
        let is_foreign = [Flag::IgnoreWhitespace, Flag::Unicode, Flag::CRLF]
            .iter()
            .any(|flag| flags.flag_state(*flag).is_some());
        if is_foreign {
            Err("the only flags are i, m, s and U")
        } else {
            Ok(())
        }
    }

    fn literal(literal: &ast::Literal) -> Result<(), &'static str> {
        match literal.kind {
            LiteralKind::HexFixed(HexLiteralKind::X) | LiteralKind::HexBrace(HexLiteralKind::X) => {
                Ok(())
            }
            LiteralKind::HexFixed(_) | LiteralKind::HexBrace(_) => {
                Err("write a code point as \\x{...}")
            }
            _ => Ok(()),
        }
    }

    fn class(class: &ast::ClassUnicode) -> Result<(), &'static str> {
        if matches!(class.kind, ClassUnicodeKind::NamedValue { .. }) {
            Err("a Unicode class has no `=`")
        } else {
            Ok(())
        }
    }
}

impl ast::Visitor for RustOnly {
    type Output = ();
    type Err = &'static str;

    fn finish(self) -> Result<(), Self::Err> {
        Ok(())
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), Self::Err> {
        use AssertionKind::{
            EndLine, EndText, NotWordBoundary, StartLine, StartText, WordBoundary,
        };
        use ast::{
            RepetitionKind::Range,
            RepetitionRange::{AtLeast, Bounded, Exactly},
        };
        match ast {
            Ast::Flags(set) => Self::flags(&set.flags),
            Ast::Group(group) => group.flags().map_or(Ok(()), Self::flags),
            Ast::Literal(literal) => Self::literal(literal),
            Ast::ClassUnicode(class) => Self::class(class),
            Ast::Assertion(assertion) => match assertion.kind {
                StartLine | EndLine | StartText | EndText | WordBoundary | NotWordBoundary => {
                    Ok(())
                }
                _ => Err("the only word boundaries are \\b and \\B"),
            },
            Ast::Repetition(repetition) if matches!(*repetition.ast, Ast::Repetition(_)) => {
                Err("a repetition cannot be repeated")
            }
            Ast::Repetition(repetition) => {
                let count = match repetition.op.kind {
                    Range(Exactly(count) | AtLeast(count) | Bounded(_, count)) => count.max(1),
                    _ => 1,
                };
                let total = self
                    .repeats
                    .last()
                    .map_or(count, |outer| outer.saturating_mul(count));
                self.repeats.push(total);
                if total > MAX_REPEAT {
                    Err("counted repetitions go up to 1000")
                } else {
                    Ok(())
                }
            }
            _ => Ok(()),
        }
    }

    fn visit_post(&mut self, ast: &Ast) -> Result<(), Self::Err> {
        if let Ast::Repetition(_) = ast {
            self.repeats.pop();
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Self::Err> {
        match item {
            ClassSetItem::Literal(literal) => Self::literal(literal),
            ClassSetItem::Range(range) => {
                Self::literal(&range.start).and(Self::literal(&range.end))
            }
            ClassSetItem::Unicode(class) => Self::class(class),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_re2_passes() {
        for bad in [
            "(?=a)",
            r"(a)\1",
            "(?x) a",
            r"\u0041",
            "a{1001}",
            "(a{100}){100}",
            "a++",
            r"\<a",
            r"\p{Nope}",
            "(",
        ] {
            assert!(refusal(bad).is_some(), "{bad}");
        }
        for good in [
            "^[a-z]([-a-z0-9]*[a-z0-9])?$",
            r"(?i)\p{L}+\x{41}",
            "a{1000}b{1000}",
            "a+?",
        ] {
            assert_eq!(refusal(good), None, "{good}");
        }
    }

    #[test]
    fn samples_match() {
        for pattern in [
            r"^arn:aws:\w+:[0-9]{12}$",
            "^(a|b)+-[^a]$",
            r"^(\+|-)?[0-9]+(Mi|Gi)$",
        ] {
            assert!(matches(pattern, &sample(pattern, 0).unwrap()), "{pattern}");
        }
        assert!(
            STRING_FORMATS
                .iter()
                .all(|format| matches(format.shape, format.sample))
        );
    }
}
