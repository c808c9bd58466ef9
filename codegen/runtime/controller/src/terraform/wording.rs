//! The questions that the protocol leaves to the wording of a provider's errors.
//!
//! A wrong "yes" is safe for each: it leads to a further check, a retry, a stop or a hint.

use tfplugin::Diagnostic;

/// What importers say of a resource that is missing, or of a type that cannot be imported.
const ABSENCE: [&str; 14] = [
    "404",
    "cannot find",
    "could not find",
    "couldn't find",
    "does not exist",
    "doesn't exist",
    "doesn't support import",
    "does not support import",
    "empty result",
    "no such",
    "non-existent",
    "not found",
    "notfound",
    "unable to find",
];

/// What Go says of a request that was sent and not answered.
const LOST_REPLY: [&str; 11] = [
    ": eof",
    "bad gateway",
    "client.timeout exceeded",
    "connection reset",
    "context canceled",
    "context deadline exceeded",
    "gateway timeout",
    "i/o timeout",
    "server closed idle connection",
    "transport connection broken",
    "unexpected eof",
];

/// What a service says when it broke down, perhaps after it had acted.
const BREAKDOWN: [&str; 10] = [
    "code '500'",
    "code '502'",
    "code '504'",
    "code: 500",
    "code: 502",
    "code: 504",
    "error 500",
    "giving up after",
    "internal server error",
    "statuscode=500",
];

/// What a service says when it may answer otherwise in a moment.
const BUSY: [&str; 8] = [
    "code: 429",
    "code: 5",
    "dial tcp",
    "error 5",
    "rate exceeded",
    "service unavailable",
    "throttl",
    "too many",
];

pub fn is_transient(errors: &[Diagnostic]) -> bool {
    errors
        .iter()
        .map(text)
        .any(|text| mentions(&text, &BUSY) || is_inconclusive(&text))
}

pub fn says_it_exists(errors: &[Diagnostic]) -> bool {
    errors
        .iter()
        .map(text)
        .any(|text| mentions(&text, &["already exist", "alreadyexist", "already in use"]))
}

pub fn may_mean_absent(errors: &[Diagnostic]) -> bool {
    errors
        .iter()
        .map(text)
        .all(|text| mentions(&text, &ABSENCE))
}

/// Whether a create that failed without a state may have made the resource all the same.
pub fn may_have_taken_effect(errors: &[Diagnostic]) -> bool {
    let was_sent = |text: &String| !text.contains("dial tcp");
    errors
        .iter()
        .map(text)
        .filter(was_sent)
        .any(|text| is_inconclusive(&text))
}

fn is_inconclusive(text: &str) -> bool {
    mentions(text, &LOST_REPLY) || mentions(text, &BREAKDOWN)
}

fn text(said: &Diagnostic) -> String {
    said.to_string().to_lowercase()
}

fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}
