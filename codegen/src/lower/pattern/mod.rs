//! The `pattern` keyword, with the syntax and the meaning that Go gives it on the API server.

mod classes;
mod parse;
mod portable;
mod sample;

use regex_lite::RegexBuilder;
use regex_syntax::hir::Hir;

/// A pattern that the server takes.
pub struct Pattern(Hir);

impl Pattern {
    /// The error is why the server would refuse it.
    pub fn new(text: &str) -> Result<Self, &'static str> {
        parse::parse(text).map(Self)
    }

    /// Whether the pattern is found anywhere in a text.
    pub fn matches(&self, text: &str) -> bool {
        // Go's own limits on nesting and counts bound the size.
        let mut builder = RegexBuilder::new(&self.portable());
        let regex = builder.size_limit(usize::MAX).nest_limit(u32::MAX).build();
        regex.is_ok_and(|regex| regex.is_match(text))
    }

    /// The portable form, unless `regex-lite` reads the pattern's own text as Go does.
    pub fn portable_if_needed(&self, text: &str) -> Option<String> {
        // It takes these too, but folds only ASCII letters, and has other meanings for the rest.
        let is_read_otherwise = text.contains("(?") && !text.is_ascii()
            || [r"\<", r"\>", r"\b{"].iter().any(|own| text.contains(own));
        (is_read_otherwise || regex_lite::Regex::new(text).is_err()).then(|| self.portable())
    }

    /// The same pattern for `regex-lite`, which is what the support crate matches with.
    fn portable(&self) -> String {
        let mut text = String::new();
        portable::write(&self.0, &mut text);
        text
    }
}

/// Why the server would refuse a pattern, if it would.
pub fn refusal(pattern: &str) -> Option<&'static str> {
    Pattern::new(pattern).err()
}

/// A short text that matches, where each open repetition is taken `extra` more times than it must.
pub fn sample(pattern: &str, extra: u32) -> Option<String> {
    let mut text = String::new();
    sample::push_sample(&Pattern::new(pattern).ok()?.0, extra, &mut text);
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_go_refuses_is_refused() {
        for bad in [
            "(?=a)",
            r"(a)\1",
            "(?x) a",
            r"\u0041",
            "a{1001}",
            "(a{100}){100}",
            "a++",
            r"\p{Nope}",
            r"\p{Alphabetic}",
            r"\p{Latn}",
            "(",
            "[b-a]",
            "[[:nope:]]",
            r"[a-\d]",
            &format!("a{}", "*(?i)".repeat(30_000)),
        ] {
            assert!(refusal(bad).is_some(), "{bad}");
        }
    }

    #[test]
    fn what_go_takes_has_gos_meaning() {
        for (pattern, found, missed) in [
            (r"^[\w-.]+$", "a-.", "é"),
            (r"^\d\s$", "1 ", "١ "),
            ("^a{,2}$", "a{,2}", "aa"),
            ("^[a&&b]$", "&", "c"),
            ("^[[a]]$", "[]", "a"),
            (r"^\<\Qa.\E\101$", "<a.A", "<abA"),
            (r"(?i)^[^k]\pL\x{41}$", "xéa", "Kéa"),
            (r"é\b", "éa", "é "),
            ("a(?i)b|c", "C", "Ab"),
            ("^a$", "a", "a\n"),
        ] {
            let parsed = Pattern::new(pattern).unwrap();
            assert!(
                parsed.matches(found) && !parsed.matches(missed),
                "{pattern}"
            );
        }
    }

    #[test]
    fn samples_match() {
        for pattern in [
            r"^arn:aws:\w+:[0-9]{12}$",
            "^(a|b)+-[^a]$",
            r"^(\+|-)?[0-9]+(Mi|Gi)$",
        ] {
            assert!(
                Pattern::new(pattern)
                    .unwrap()
                    .matches(&sample(pattern, 0).unwrap()),
                "{pattern}"
            );
        }
    }
}
