//! Whether an observed value repeats a secret.
//!
//! A value that does is kept out of the status, where references need it. So this asks for more
//! than masking does: a whole secret, and for a short one that it stands by itself.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::likeness::{WORD, is_set_off};
use super::parts::Parts;
use super::readings::unescaped;

/// A secret of this length does not turn up inside another value by chance.
const DISTINCTIVE: usize = 10;

/// The forms in which some secrets are looked for. It has no `Debug`.
pub struct Echoes(Vec<String>);

impl Echoes {
    /// `is_public` says of a secret, or of a member of one, whether it is one no longer.
    pub fn of<'s>(
        secrets: impl Iterator<Item = &'s str>,
        is_public: impl Fn(&str) -> bool,
    ) -> Self {
        let mut forms = Vec::new();
        for part in Parts::of(secrets).secret {
            let text = part.text.trim();
            if text.len() >= *WORD.start() && !is_public(text) {
                forms.extend(text.contains(' ').then(|| text.replace(' ', "+")));
                forms.extend([text.into(), BASE64_STANDARD_NO_PAD.encode(&*part.text)]);
            }
        }
        Self(forms)
    }

    /// Whether a text has one of them, as it is or escaped.
    pub fn are_in(&self, text: &str) -> bool {
        let has_one = |text: &str| self.0.iter().any(|form| holds(text, form));
        let may_be_escaped = !self.0.is_empty() && text.contains(['%', '&', '\\']);
        has_one(text) || may_be_escaped && unescaped(text).skip(1).any(|own| has_one(&own))
    }
}

fn holds(text: &str, secret: &str) -> bool {
    if secret.len() >= DISTINCTIVE && !secret.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.contains(secret);
    }
    text.trim().trim_end_matches('=') == secret.trim_end_matches('=')
        || text.match_indices(secret).any(|(start, _)| {
            let end = start + secret.len();
            let (before, after) = (text[..start].trim_end(), &text[end..]);
            let is_setting = before.ends_with(['=', '>']) || before.ends_with("\":");
            let ends = after.is_empty() || after.starts_with([' ', '\n', ';', '&', ',', '}', '<']);
            is_setting && ends || is_set_off(text.as_bytes(), start..end)
        })
}
