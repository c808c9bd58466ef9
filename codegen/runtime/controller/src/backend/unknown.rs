//! Text that stands for a value which is known only after an apply.
//!
//! A plan passes it from one object to the next, through references and Secrets, as any other text.

use serde_json::Value as Json;

use crate::values::has_text;

/// A code point that Unicode keeps out of all texts.
const MARK: char = '\u{FDD0}';

/// Two with different labels are different values.
pub fn text(label: &str) -> String {
    format!("{MARK}{label}")
}

pub fn is_in_text(text: &str) -> bool {
    text.contains(MARK)
}

pub fn is_in(value: &Json) -> bool {
    has_text(value, &is_in_text)
}
