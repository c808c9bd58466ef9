//! Strings that hold Terraform's `${…}`, for kinds whose users have always had those evaluated.
//!
//! Only constants and three encoding functions are evaluated. Any other expression is an error, so
//! it never reaches a service as text.

mod constant;
mod encode;
mod parse;

use serde_json::Value;

use super::descriptor::Strings;
use super::nesting::Path;
use super::{Error, JsonMap, Result};
use parse::{Fault, Parser};

impl Strings {
    /// What the provider is given for a string. `None` if it holds an expression that is not known.
    pub fn evaluate(self, text: &str) -> Option<String> {
        match self {
            Self::Literal => Some(text.into()),
            Self::Templates => Parser::new(text).whole_template().ok(),
            Self::Calls if !has_call(text) => Some(text.into()),
            Self::Calls => match Parser::new(text).whole_quoted() {
                Ok(evaluated) => Some(evaluated),
                Err(Fault::NoString) => Some(text.into()),
                Err(Fault::Unknown) => None,
            },
        }
    }

    /// Evaluates every string in a value. The error does not quote it, since it may be a secret.
    pub(super) fn evaluate_all(self, value: &mut Value, path: &Path) -> Result<()> {
        let evaluated = |text: &str| {
            self.evaluate(text).ok_or_else(|| {
                let message = "holds an expression other than `jsonencode`, `yamlencode` or \
                    `base64encode` of constants; write its result instead, or `$${` for a literal `${`";
                Error::invalid(path, message)
            })
        };
        match value {
            _ if self == Self::Literal => {}
            Value::String(text) => *text = evaluated(text)?,
            Value::Array(items) => {
                for item in items {
                    self.evaluate_all(item, path)?;
                }
            }
            Value::Object(entries) => {
                let mut all = JsonMap::new();
                for (key, mut entry) in std::mem::take(entries) {
                    self.evaluate_all(&mut entry, path)?;
                    all.insert(self.evaluate_key(key, path)?, entry);
                }
                *entries = all;
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
        Ok(())
    }

    /// A map's key is a template only where every string is one.
    fn evaluate_key(self, key: String, path: &Path) -> Result<String> {
        let mut key = Value::String(key);
        if self == Self::Templates {
            self.evaluate_all(&mut key, path)?;
        }
        Ok(key.as_str().unwrap_or_default().into())
    }
}

/// Whether the text has `${name(`, and a `}` after that.
fn has_call(text: &str) -> bool {
    let before_last_brace = text.rsplit_once('}').map_or("", |(before, _)| before);
    before_last_brace.split("${").skip(1).any(|after| {
        let rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        rest.len() < after.len() && rest.trim_ascii_start().starts_with('(')
    })
}
