//! What a field's description says. Each function takes it in lower case.

use super::words::{Words, mentions};

/// A description with one of these is about where a secret is kept, not about its value.
const POINTERS: [&str; 9] = [
    "secret manager",
    "secrets manager",
    "secretmanager",
    "resource name",
    "name of the secret",
    "secret version",
    "the arn",
    "reference to",
    "name of a secret",
];
/// With a key or a certificate, these do too.
const NAMINGS: [&str; 9] = [
    "kms",
    "name of",
    "id of",
    "url of",
    "uri of",
    "path to",
    "path of",
    "self link",
    "projects/",
];
/// A description with one of these says outright that the value is a secret.
const CONFESSIONS: [&str; 11] = [
    "is sensitive",
    "is a secret",
    "contains sensitive",
    "contain sensitive",
    "should be kept secret",
    "is write-only",
    "and private key",
    "armored private key",
    "bit key",
    "customer supplied encryption key",
    "customer-supplied encryption key",
];
/// What a map of settings is said to hold, if it holds a secret.
const SECRETS_IN_MAPS: [&str; 6] = [
    "password",
    "passphrase",
    "private key",
    "api key",
    "client_secret",
    "secret data",
];
/// The words before which the subject of a description ends.
static LINKING_WORDS: Words =
    Words::new("for of to that which used with in on from when if by as is");
/// What a secret's description has as its subject, with underscores for spaces.
static SECRET_SUBJECTS: Words = Words::new(
    "password passphrase credential secret_key private_key api_key shared_key pre-shared_key license_key \
     access_key access_key_id key_content key_value client_secret shared_secret signing_secret secret_value \
     secretid access_token api_token auth_token authentication_token bearer_token refresh_token secret_token \
     webhook_url",
);
/// A subject that ends in one of these is something about a key or a certificate.
static ATTRIBUTES: Words = Words::new("alias arn duration id identifier name path reference type");
const LONGEST_SUBJECT: usize = 6;

pub fn points_elsewhere(description: &str) -> bool {
    mentions(description, &POINTERS)
}

/// Whether a field that could hold a key, or its name, holds the name.
pub fn gives_a_name(description: &str) -> bool {
    let is_value = mentions(description, &["base64", "pem"]);
    let is_about = subject(description).is_some_and(|subject| ATTRIBUTES.end(&subject));
    points_elsewhere(description) || is_about || !is_value && mentions(description, &NAMINGS)
}

/// Whether a certificate is someone else's, and so comes without a key.
pub fn tells_of_an_authority(description: &str) -> bool {
    mentions(
        description,
        &[
            "ca cert",
            "certificate authority",
            "trusted",
            "to verify",
            "verifying",
        ],
    )
}

pub fn tells_of_a_secret(description: &str, is_map: bool) -> bool {
    is_map && mentions(description, &SECRETS_IN_MAPS)
        || subject(description).is_some_and(|subject| SECRET_SUBJECTS.end(&subject))
        || mentions(description, &CONFESSIONS)
}

/// Such as `the_shared_secret` in "The shared secret for …".
fn subject(description: &str) -> Option<String> {
    let sentence = description.split(['.', ',', ':', '(', '\n']).next()?;
    let words = sentence.split_whitespace();
    let words = words.take_while(|word| !LINKING_WORDS.has(word));
    let words: Vec<_> = words.take(LONGEST_SUBJECT + 1).collect();
    (words.len() <= LONGEST_SUBJECT && words.first() != Some(&"whether")).then(|| words.join("_"))
}
