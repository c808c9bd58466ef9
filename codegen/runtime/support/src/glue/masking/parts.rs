//! The parts of a secret that a provider may quote alone, and the parts that tell nothing.

use std::borrow::Cow;

use serde_json::Value;

/// A key of a JSON secret that ends in one of these says what or where, as in a cloud's key file.
const DESCRIPTIVE_KEYS: [&str; 5] = ["domain", "email", "host", "region", "type"];

pub struct Part<'s> {
    pub text: Cow<'s, str>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A whole secret of plain text.
    Plain,
    /// A whole secret that is a JSON object or list.
    Document,
    /// A text or number inside one.
    Member,
}

#[derive(Default)]
pub struct Parts<'s> {
    pub secret: Vec<Part<'s>>,
    /// Words that messages use for other reasons, such as `password` in `password=...`.
    pub harmless: Vec<String>,
}

impl<'s> Parts<'s> {
    pub fn of(secrets: impl Iterator<Item = &'s str>) -> Self {
        let mut parts = Self::default();
        secrets.for_each(|secret| parts.add(secret.into(), Role::Plain));
        parts
    }

    fn add(&mut self, text: Cow<'s, str>, role: Role) {
        let is_container = text.trim_start().starts_with(['{', '[']);
        let document = is_container.then(|| serde_json::from_str(&text).ok());
        let role = match document.flatten() {
            Some(document) => {
                self.add_members(document);
                Role::Document
            }
            None => {
                self.harmless.extend(address_in(&text));
                self.harmless.extend(settings_in(&text));
                role
            }
        };
        if !text.trim_ascii().is_empty() {
            self.secret.push(Part { text, role });
        }
    }

    fn add_members(&mut self, value: Value) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(number) => self.add(number.to_string().into(), Role::Member),
            Value::String(text) => self.add(text.into(), Role::Member),
            Value::Array(items) => items.into_iter().for_each(|it| self.add_members(it)),
            Value::Object(members) => {
                for (key, member) in members {
                    if DESCRIPTIVE_KEYS.iter().any(|word| key.ends_with(word)) {
                        self.harmless.extend(member.as_str().map(String::from));
                    }
                    self.add_members(member);
                    if is_field_name(&key) {
                        self.harmless.push(key);
                    } else {
                        self.add(key.into(), Role::Member);
                    }
                }
            }
        }
    }
}

/// Whether it is words, as in `client_x509_cert_url`, and no token.
fn is_field_name(key: &str) -> bool {
    const LONGEST_WORD: usize = 24;
    let is_word = |word: &str| {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        word.len() <= LONGEST_WORD
            && !letters.is_empty()
            && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    key.split(['_', '-', '.']).all(is_word)
}

/// The scheme, host and port of a URL.
fn address_in(text: &str) -> Option<String> {
    let (scheme, rest) = text.split_once("://")?;
    let after_user = rest.rsplit('@').next()?;
    let address = after_user.split(['/', '?', '#']).next()?;
    let (host, port) = address.split_once(':').unwrap_or((address, ""));
    let is_url = scheme
        .bytes()
        .all(|it| it.is_ascii_lowercase() || it == b'+')
        && host
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || b".-".contains(&it))
        && port.bytes().all(|it| it.is_ascii_digit());
    is_url.then(|| format!("{scheme}://{address}"))
}

/// The names in a connection string such as `host=a password=b` or `Server=a;Password=b`.
fn settings_in(text: &str) -> Vec<String> {
    let settings = text.split([' ', ';', '&', '\n']);
    let names = settings.filter_map(|setting| {
        let (name, value) = setting.split_once('=')?;
        (is_field_name(name) && !value.trim_matches('=').is_empty()).then(|| name.to_owned())
    });
    let names: Vec<_> = names.collect();
    // One alone may be the start of a password that has a `=`.
    if names.len() > 1 { names } else { Vec::new() }
}
