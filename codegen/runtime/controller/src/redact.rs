//! Keeps secret values out of texts that others wrote, such as a provider's errors.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde_json::Value as Json;
use support::glue::descriptor::Variant;
use support::glue::masking::{Echoes, redact_except};

use crate::values::{each_text, has_text};

/// A variable holds a credential if a word of its name ends in one of these.
const CREDENTIAL_WORDS: &str =
    "CREDENTIAL CREDENTIALS KEY KEYS PASS PASSPHRASE PASSWD PASSWORD PWD SECRET SECRETS TOKEN";
/// Unless the name ends in one of these, and so says where the credential is.
const PLACE_WORDS: [&str; 4] = ["_DIR", "_FILE", "_PATH", "_URI"];

/// Secret values. Adding one only stores it, so they cost nothing until they are looked for.
///
/// It has no `Debug`.
#[derive(Clone, Default)]
pub struct Secrets {
    values: BTreeSet<Arc<str>>,
    /// What the object's author wrote.
    public: Vec<Arc<str>>,
}

impl Secrets {
    /// The credentials that a provider process inherits.
    pub fn of_environment() -> Self {
        static FOUND: LazyLock<Secrets> = LazyLock::new(|| {
            let mut secrets = Secrets::default();
            for (name, value) in std::env::vars_os() {
                let value = value.to_string_lossy();
                if is_credential(&name.to_string_lossy(), &value) {
                    secrets.add(&value.into());
                }
            }
            secrets
        });
        FOUND.clone()
    }

    /// Adds each text and number in a value.
    pub fn add(&mut self, value: &Json) {
        each_text(value, &mut |text| {
            if !self.values.contains(text) {
                self.values.insert(text.into());
            }
        });
    }

    /// Adds what the secret fields have, among a resource's attributes or arguments.
    pub fn add_from(&mut self, variant: &Variant, values: &Json) {
        for secret in variant.expose_secrets(values) {
            self.add(&secret);
        }
    }

    pub fn extend(&mut self, other: &Self) {
        self.values.extend(other.values.iter().cloned());
        self.public.extend(other.public.iter().cloned());
    }

    /// Adds what an object's author wrote or can read in it. [`redact`](Self::redact) masks
    /// that only where it is a whole secret, so that no author can probe for a credential's parts.
    pub fn add_public(&mut self, object: &Json) {
        let (metadata, mut written) = (&object["metadata"], String::new());
        let parts = ["name", "labels", "annotations"].map(|key| &metadata[key]);
        for part in parts
            .into_iter()
            .chain([&object["spec"], &object["status"]["atProvider"]])
        {
            write_words(part, &mut written);
        }
        self.public.push(written.into());
    }

    /// Masks whatever is like a part of a secret.
    pub fn redact(&self, text: &str) -> String {
        redact_except(text, self.texts(), self.public.iter().map(|own| &**own))
    }

    /// Drops from an object the members that repeat a secret, as an echoed request does.
    ///
    /// What `public` holds is no secret any more.
    pub fn scrub(&self, object: &mut Json, public: &Json) {
        let echoes = self.echoes(public);
        let has_echo = |value: &Json| has_text(value, &|text| echoes.are_in(text));
        if has_echo(object) {
            drop_members(object, &has_echo);
        }
    }

    /// Whether a value has one of them as it is, however short.
    pub fn are_in(&self, value: &Json) -> bool {
        has_text(value, &|text| self.values.contains(text))
    }

    pub fn is_echoed_in(&self, value: &Json, public: &Json) -> bool {
        let echoes = self.echoes(public);
        has_text(value, &|text| echoes.are_in(text))
    }

    fn echoes(&self, public: &Json) -> Echoes {
        Echoes::of(self.texts(), |secret| {
            has_text(public, &|text| text.contains(secret))
        })
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|own| &**own)
    }
}

fn is_credential(name: &str, value: &str) -> bool {
    let is_credential_word = |word: &str| CREDENTIAL_WORDS.split(' ').any(|it| word.ends_with(it));
    let is_place = PLACE_WORDS.iter().any(|word| name.ends_with(word))
        || value.starts_with('/') && Path::new(value).exists();
    name.split('_').any(is_credential_word) && !is_place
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

/// Each key and text of a value, on a line of its own.
fn write_words(value: &Json, out: &mut String) {
    match value {
        Json::Object(members) => {
            for (key, member) in members {
                out.extend([key, "\n"]);
                write_words(member, out);
            }
        }
        Json::Array(items) => items.iter().for_each(|item| write_words(item, out)),
        scalar => each_text(scalar, &mut |text| out.extend([text, "\n"])),
    }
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
        let text =
            secrets.redact("p@ss word or p%40ss%20word or cEBzcyB3b3Jk or inner-value, token");
        assert_eq!(
            text,
            "(sensitive) or (sensitive) or (sensitive) or (sensitive), token"
        );
    }

    #[test]
    fn an_author_learns_nothing_from_how_their_own_text_is_masked() {
        let mut secrets = secrets(json!("hvs.CAESIJq7x2LmN4pQ"));
        let guesses = "hvs.CAESA hvs.CAESI x2LmN4pQ";
        secrets.add_public(&json!({ "spec": { "name": guesses } }));
        let text = format!("bad name {guesses:?} for hvs.CAESIJq7x2LmN4pQ or hvs.CAESIJq...");
        assert_eq!(
            secrets.redact(&text),
            format!("bad name {guesses:?} for (sensitive) or (sensitive)...")
        );
    }

    #[test]
    fn a_variable_that_only_says_where_a_credential_is_holds_none() {
        for name in ["PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "GOOGLE_CREDENTIALS"] {
            assert!(is_credential(name, "/not/a/file"), "{name}");
            assert!(!is_credential(name, "/"), "{name}");
        }
        for name in ["AWS_WEB_IDENTITY_TOKEN_FILE", "KEYCLOAK_SERVICE_HOST"] {
            assert!(!is_credential(name, "value"), "{name}");
        }
    }

    #[test]
    fn an_echo_is_dropped_unless_the_spec_states_it() {
        let secrets = secrets(json!(["a-long \"password\"", "eu-central-1"]));
        let mut observed = json!({
            "reply": { "body": r#"{"p":"a-long \"password\""}"#, "code": 200 },
            "list": ["x", "https://h/?p=a-long+%22password%22"],
            "encoded": "YS1sb25nICJwYXNzd29yZCI=",
            "arn": "arn:eu-central-1:x",
        });
        secrets.scrub(&mut observed, &json!({ "region": "eu-central-1" }));
        assert_eq!(
            observed,
            json!({ "reply": { "code": 200 }, "arn": "arn:eu-central-1:x" })
        );
    }

    #[test]
    fn a_short_secret_is_an_echo_only_where_it_stands_by_itself() {
        let secrets = secrets(json!(["hunter", "4711", "1"]));
        let is_echo = |value: Json| secrets.is_echoed_in(&value, &Json::Null);
        for echo in [
            json!("hunter"),
            json!(4711),
            json!(r#"{"password": "hunter"}"#),
            json!(r#"{"pin": 4711}"#),
            json!("postgres://app:hunter@db"),
            json!("user=app password=hunter sslmode=disable"),
            json!("<password>hunter</password>"),
        ] {
            assert!(is_echo(echo.clone()), "{echo}");
        }
        for chance in ["arn:aws:iam::1234711:user/hunter", "db:4711", "1"] {
            assert!(!is_echo(chance.into()), "{chance}");
        }
    }
}
