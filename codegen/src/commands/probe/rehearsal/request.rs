//! One request of a provider, and what it shows.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use http::request::Parts;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

/// Many services take a read as a POST. Its operation then starts with one of these.
const READING_VERBS: [&str; 8] = [
    "describe", "get", "head", "list", "lookup", "read", "search", "validate",
];
/// An operation that starts with one of these changes what is there, whoever made that.
const OVERWRITING_VERBS: [&str; 6] = ["enable", "modify", "put", "set", "update", "upsert"];
/// What comes before the verb in `BatchGetItem` and `AdminGetUser`.
const QUALIFIERS: [&str; 2] = ["admin", "batch"];
/// These differ between two requests that ask the same, or hold no input.
const NOISY_HEADERS: [&str; 8] = [
    "amz-sdk-invocation-id",
    "amz-sdk-request",
    "authorization",
    "content-length",
    "user-agent",
    "x-amz-content-sha256",
    "x-amz-date",
    "x-goog-api-client",
];
/// The ends of the names under which a client makes a repeated request harmless.
const RETRY_TOKENS: [&str; 5] = [
    "callerreference",
    "clienttoken",
    "idempotencykey",
    "idempotencytoken",
    "requesttoken",
];

#[derive(Clone)]
pub struct Request {
    pub method: String,
    /// Without its escapes, as is all text here.
    pub path: String,
    query: String,
    headers: BTreeMap<String, String>,
    pub body: String,
    /// It comes from one of Amazon's clients.
    is_strict: bool,
}

/// How a service writes its requests and replies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Json,
    /// JSON whose client refuses a member of an unexpected type, and minds the case of names.
    StrictJson,
    /// A form with an `Action`, which is answered in XML.
    Form,
    Xml,
}

impl Request {
    pub fn new(head: &Parts, body: &[u8]) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let headers = head.headers.iter().map(|(name, value)| {
            let value = String::from_utf8_lossy(value.as_bytes());
            (name.to_string(), value.into_owned())
        });
        let headers = headers.filter(|(name, _)| !NOISY_HEADERS.contains(&name.as_str()));
        Self {
            method: head.method.to_string(),
            path: decoded(head.uri.path()),
            query: decoded(head.uri.query().unwrap_or_default()),
            headers: headers.collect(),
            body: decoded(&String::from_utf8_lossy(body)),
            is_strict: head.headers.contains_key("x-amz-date"),
        }
    }

    pub fn dialect(&self) -> Dialect {
        match self.body.chars().next() {
            _ if self.form_value("Action").is_some() => Dialect::Form,
            Some('<') => Dialect::Xml,
            _ if self.is_strict => Dialect::StrictJson,
            _ => Dialect::Json,
        }
    }

    /// The operation's name, such as `CreateRole`, or else the last segment of the path.
    pub fn operation(&self) -> &str {
        let target = self.headers.get("x-amz-target");
        let named = target.and_then(|target| target.rsplit('.').next());
        let last_segment = self.path.trim_end_matches('/').rsplit('/').next();
        let operation = named.or(self.form_value("Action")).or(last_segment);
        operation.unwrap_or_default()
    }

    pub fn is_write(&self) -> bool {
        let reads = |name: &str| {
            let words = name.to_snake_case();
            let verb = words.split('_').find(|word| !QUALIFIERS.contains(word));
            verb.is_some_and(|verb| READING_VERBS.contains(&verb))
        };
        match self.method.as_str() {
            "GET" | "HEAD" | "LIST" | "OPTIONS" => false,
            _ => !reads(self.operation()) && !self.path.split('/').any(reads),
        }
    }

    /// Whether the operation's name says that it changes what is there.
    pub fn overwrites(&self) -> bool {
        let words = self.operation().to_snake_case();
        let verb = words.split_once('_').map(|(verb, _)| verb);
        verb.is_some_and(|verb| OVERWRITING_VERBS.contains(&verb)) && !self.has_retry_token()
    }

    pub fn asks_the_same(&self, other: &Self) -> bool {
        let question = |it: &Self| [&it.method, &it.path, &it.query, &it.body].map(String::clone);
        question(self) == question(other) && self.operation() == other.operation()
    }

    /// The name that a value has in the query or the body, in lower case and in the singular.
    pub fn label_of(&self, value: &str) -> Option<String> {
        let mut parts = [&self.query, &self.body].into_iter();
        let (mut before, _) = parts.find_map(|part| part.split_once(value))?;
        if self.headers.contains_key("smithy-protocol") {
            // In that binary format, a text follows its length, which can look like a letter.
            before = before.get(..before.len().checked_sub(1)?)?;
        }
        let mut words = before.rsplit(|c: char| !c.is_ascii_alphabetic() && c != '_');
        let word = words.find(|word| !["", "member"].contains(word))?;
        Some(
            word.replace('_', "")
                .to_lowercase()
                .trim_end_matches('s')
                .into(),
        )
    }

    pub fn mentions(&self, text: &str) -> bool {
        let parts = [&self.path, &self.query, &self.body];
        let mut parts = parts.into_iter().chain(self.headers.values());
        parts.any(|part| part.contains(text))
    }

    /// Whether the client sent a token with which the service can tell a retry from a second create.
    pub fn has_retry_token(&self) -> bool {
        let names = self.members().into_iter().map(|(name, _)| name);
        names.chain(self.headers.keys().cloned()).any(|name| {
            let name = name.to_lowercase().replace(['-', '_'], "");
            RETRY_TOKENS.iter().any(|end| name.ends_with(end))
        })
    }

    /// The body's named values. Of XML, those are the elements that hold only text.
    pub fn members(&self) -> Map<String, Value> {
        let member = |(name, text): (&str, &str)| (name.to_owned(), Value::from(text));
        match self.dialect() {
            Dialect::Json | Dialect::StrictJson => {
                serde_json::from_str(&self.body).unwrap_or_default()
            }
            Dialect::Form => self.form().map(member).collect(),
            Dialect::Xml => {
                let elements = self.body.split('<').filter_map(|it| it.split_once('>'));
                let leaves = elements.filter(|(_, text)| !text.is_empty());
                leaves.map(member).collect()
            }
        }
    }

    fn form(&self) -> impl Iterator<Item = (&str, &str)> {
        self.body.split('&').filter_map(|pair| pair.split_once('='))
    }

    fn form_value(&self, wanted: &str) -> Option<&str> {
        let mut pairs = self.form();
        pairs.find_map(|(name, value)| (name == wanted).then_some(value))
    }
}
