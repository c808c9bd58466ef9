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

/// What clients say when a service broke down, perhaps after it had acted.
const BREAKDOWN: [&str; 2] = ["giving up after", INTERNAL_ERROR];
const INTERNAL_ERROR: &str = "internal server error";

/// What a service says when it may answer otherwise in a moment.
const BUSY: [&str; 5] = [
    "dial tcp",
    "rate exceeded",
    "service unavailable",
    "throttl",
    "too many",
];

/// What clients write before an HTTP status.
const BEFORE_STATUS: [&str; 6] = [
    "code '",
    "code ",
    "code: ",
    "error ",
    "status ",
    "statuscode=",
];

pub fn is_transient(errors: &[Diagnostic]) -> bool {
    errors.iter().map(text).any(|text| {
        mentions(&text, &BUSY) || has_status(&text, &["429", "5"]) || is_inconclusive(&text)
    })
}

/// Whether the service itself answered, with status 500.
pub fn is_internal_error(errors: &[Diagnostic]) -> bool {
    errors
        .iter()
        .map(text)
        .all(|text| text.contains(INTERNAL_ERROR) || has_status(&text, &["500"]))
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
    mentions(text, &LOST_REPLY)
        || mentions(text, &BREAKDOWN)
        || has_status(text, &["500", "502", "504"])
}

/// Whether a text gives an HTTP status that starts with one of these.
fn has_status(text: &str, starts: &[&str]) -> bool {
    let mut places = BEFORE_STATUS
        .iter()
        .flat_map(|before| text.split(before).skip(1));
    places.any(|rest| {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        digits == 3 && starts.iter().any(|start| rest.starts_with(start))
    })
}

fn text(said: &Diagnostic) -> String {
    said.to_string().to_lowercase()
}

fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_read_as_each_client_writes_it() {
        for (said, may_have_acted, may_pass) in [
            ("googleapi: error 502: oops", true, true),
            ("googleapi: error 429: quota exceeded", false, true),
            (
                "https response error statuscode: 503, requestid",
                false,
                true,
            ),
            ("statuscode=504 -- original error", true, true),
            ("code: 500. errors:", true, true),
            ("unexpected response code '404'", false, false),
            ("error 5001: no such role", false, false),
        ] {
            assert_eq!(is_inconclusive(said), may_have_acted, "{said}");
            assert_eq!(has_status(said, &["429", "5"]), may_pass, "{said}");
        }
    }
}
