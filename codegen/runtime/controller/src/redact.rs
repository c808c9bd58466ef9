//! Keeps secret values out of texts that others wrote, such as a provider's errors.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::cluster::secret;

/// A shorter part of a secret is too likely to be an ordinary word.
const SHORTEST_PART: usize = 6;
/// A shorter secret is not sought in observed values, which it may match by chance.
const SHORTEST_ECHO: usize = 10;
/// Words in the name of a variable that holds a credential.
const CREDENTIAL_WORDS: [&str; 6] = [
    "CREDENTIAL",
    "KEY",
    "PASSPHRASE",
    "PASSWORD",
    "SECRET",
    "TOKEN",
];

/// Secret values. It has no `Debug`.
#[derive(Clone, Default)]
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    /// The credentials that a provider process inherits.
    pub fn of_environment() -> Self {
        let mut secrets = Self::default();
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let is_credential = CREDENTIAL_WORDS.iter().any(|word| name.contains(word));
            if is_credential && value.len() >= SHORTEST_PART {
                secrets.add(&value.into());
            }
        }
        secrets
    }

    /// Adds each text in a value. A text that is JSON may also be quoted piece by piece.
    pub fn add(&mut self, value: &Json) {
        each_text(value, &mut |text| {
            self.0.insert(text.into());
            let inner = serde_json::from_str::<Json>(text).unwrap_or_default();
            each_text(&inner, &mut |part| {
                if part.len() >= SHORTEST_PART {
                    self.0.insert(part.into());
                }
            });
        });
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    /// Masks each secret as it is, quoted, in base64 and as part of a URL.
    pub fn redact(&self, text: &str) -> String {
        let long = self.0.iter().filter(|it| it.len() >= SHORTEST_PART);
        let encoded = long.flat_map(|it| [secret::encode(it), percent_encoded(it)]);
        let forms: Vec<String> = self.0.iter().cloned().chain(encoded).collect();
        support::glue::redact(text, forms.iter().map(String::as_str))
    }

    /// Drops from an object the members that repeat a secret, as an echoed request does.
    ///
    /// What `public` holds is no secret any more.
    pub fn scrub(&self, object: &mut Json, public: &Json) {
        if self.is_echoed_in(object, public) {
            drop_members(object, &|value| self.is_echoed_in(value, public));
        }
    }

    pub fn is_echoed_in(&self, value: &Json, public: &Json) -> bool {
        let is_distinctive = |it: &&String| {
            it.len() >= SHORTEST_ECHO && !it.bytes().all(|byte| byte.is_ascii_digit())
        };
        let mut secrets = self.0.iter().filter(is_distinctive);
        secrets.any(|it| holds(value, it) && !holds(public, it))
    }
}

/// Goes into objects, and drops anything else whole, so that lists keep their positions.
fn drop_members(object: &mut Json, is_tainted: &dyn Fn(&Json) -> bool) {
    if let Json::Object(members) = object {
        members
            .values_mut()
            .for_each(|it| drop_members(it, is_tainted));
        members.retain(|_, value| !is_tainted(value));
    }
}

fn holds(value: &Json, secret: &str) -> bool {
    let mut found = false;
    each_text(value, &mut |text| found |= text.contains(secret));
    found
}

fn each_text(value: &Json, visit: &mut dyn FnMut(&str)) {
    match value {
        Json::String(text) if !text.is_empty() => visit(text),
        Json::Array(items) => items.iter().for_each(|item| each_text(item, visit)),
        Json::Object(members) => members.values().for_each(|item| each_text(item, visit)),
        Json::Null | Json::Bool(_) | Json::Number(_) | Json::String(_) => {}
    }
}

fn percent_encoded(text: &str) -> String {
    let encode = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            char::from(byte).into()
        }
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secrets(value: Json) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.add(&value);
        secrets
    }

    #[test]
    fn encoded_forms_and_parts_of_json_are_masked() {
        let secrets = secrets(json!(["p@ss word", r#"{"token": "inner-value"}"#]));
        let text = secrets.redact("p@ss word, p%40ss%20word, cEBzcyB3b3Jk, inner-value, token");
        assert_eq!(
            text,
            "(sensitive), (sensitive), (sensitive), (sensitive), token"
        );
    }

    #[test]
    fn an_echo_is_dropped_unless_the_spec_states_it() {
        let secrets = secrets(json!(["a-long-password", "eu-central-1", "short"]));
        let mut observed = json!({
            "reply": { "body": "{\"p\":\"a-long-password\"}", "code": "short" },
            "list": ["x", "a-long-password"],
            "arn": "arn:eu-central-1:x",
        });
        secrets.scrub(&mut observed, &json!({ "region": "eu-central-1" }));
        assert_eq!(
            observed,
            json!({ "reply": { "code": "short" }, "arn": "arn:eu-central-1:x" })
        );
    }
}
