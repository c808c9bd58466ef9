//! The questions that the protocol leaves to the wording of a provider's errors.
//!
//! Words that are not recognised always lead to the careful answer: the create may have happened,
//! and the look could not tell.

use tfplugin::Diagnostic;

use crate::backend::fault::Nature;

/// What is said of a resource that is missing.
const ABSENCE: [&str; 14] = [
    "cannot find",
    "could not find",
    "couldn't find",
    "does not exist",
    "doesn't exist",
    "empty result",
    "no matching",
    "no such",
    "non-existent",
    "nonexistent",
    "nosuch",
    "not found",
    "notfound",
    "unable to find",
];

/// What a provider needs in order to ask at all.
const MEANS: [&str; 5] = ["config", "credential", "endpoint", "route", "token"];

const NO_IMPORTER: [&str; 3] = [
    "doesn't support import",
    "does not support import",
    "import not implemented",
];

const EXISTENCE: [&str; 4] = [
    "already exist",
    "alreadyexist",
    "already in use",
    "duplicate",
];

/// What Go says of a request that was sent, and whose reply never came or made no sense.
const LOST_REPLY: [&str; 14] = [
    ": eof",
    "broken pipe",
    "client connection lost",
    "client.timeout exceeded",
    "connection reset",
    "context canceled",
    "context deadline exceeded",
    "goaway",
    "i/o timeout",
    "invalid character '<'",
    "server closed idle connection",
    "transport connection broken",
    "unexpected end of json",
    "unexpected eof",
];

/// What is said when a service broke down, perhaps after it had acted.
const BREAKDOWN: [&str; 5] = [
    "bad connection",
    "bad gateway",
    "gateway timeout",
    "internal server error",
    "service unavailable",
];

/// What is said when an earlier request was accepted, or may have been. The status of the last one
/// then proves nothing.
const AFTERWARDS: [&str; 7] = [
    "error retrieving operation",
    "error waiting",
    "error while retrieving operation",
    "exceeded maximum number of attempts",
    "giving up after",
    "timeout while waiting",
    "waiting for",
];
const SINGLE_ATTEMPT: &str = "giving up after 1 attempt";

/// What is said when no request reached the service, or a database server turned it down.
const TURNED_DOWN: [&str; 5] = [
    "dial tcp",
    "pq: ",
    "sqlstate",
    "tls: failed to verify",
    "x509: ",
];

const DENIAL: [&str; 5] = [
    "denied",
    "forbidden",
    "not authorized",
    "permission",
    "unauthorized",
];

/// What clients write before an HTTP status.
const BEFORE_STATUS: [&str; 9] = [
    "code '",
    "code ",
    "code: ",
    "code=",
    "error ",
    "http ",
    "response ",
    "status ",
    "status: ",
];

/// What the errors of a call show of its effect. The least certain of them counts.
pub fn nature(errors: &[Diagnostic]) -> Nature {
    let natures: Vec<Nature> = errors.iter().map(nature_of).collect();
    let by_doubt = [
        Nature::CutShort,
        Nature::Unrecognised,
        Nature::Exists,
        Nature::Refused,
    ];
    let first = by_doubt.into_iter().find(|it| natures.contains(it));
    first.unwrap_or(Nature::Unrecognised)
}

fn nature_of(error: &Diagnostic) -> Nature {
    let text = text(error);
    let statuses = statuses(&text);
    let is_server_error = |status: &u16| *status >= 500 || *status == 408;
    if mentions(&text.replace(SINGLE_ATTEMPT, ""), &AFTERWARDS)
        || statuses.iter().any(is_server_error)
    {
        return Nature::CutShort;
    }
    // A service's own answer may quote anything, such as a parser's `got: EOF`.
    let is_answered = statuses.iter().any(|status| *status >= 400);
    let is_lost = mentions(&text, &LOST_REPLY) && !text.contains("dial tcp");
    if !is_answered && (is_lost || mentions(&text, &BREAKDOWN) || text == "eof") {
        return Nature::CutShort;
    }
    match is_answered || mentions(&text, &TURNED_DOWN) {
        true if mentions(&text, &EXISTENCE) => Nature::Exists,
        true => Nature::Refused,
        false => Nature::Unrecognised,
    }
}

/// Whether the provider itself found fault with an argument, so that no other process would do better.
pub fn is_about_a_field(errors: &[Diagnostic]) -> bool {
    errors.iter().all(|it| !it.path.0.is_empty())
}

/// Whether a state that came with these errors may be that of someone else's resource.
pub fn says_it_exists(errors: &[Diagnostic]) -> bool {
    errors.iter().any(|it| mentions(&text(it), &EXISTENCE))
}

/// Whether each error says that the resource is missing, and nothing else that could be the cause.
pub fn says_it_is_absent(errors: &[Diagnostic]) -> bool {
    errors.iter().all(|error| {
        let text = text(error);
        let statuses = statuses(&text);
        // Some services answer 400 with the name of the error.
        let is_plain = statuses.iter().all(|status| [400, 404].contains(status));
        (mentions(&text, &ABSENCE) || says_none_was_found(&text) || statuses.contains(&404))
            && is_plain
            && nature_of(error) != Nature::CutShort
            && !mentions(&text, &DENIAL)
            && !text.contains("dial tcp")
    })
}

/// As in "no such-and-such found", or "matched". What was not found may also be the means to ask.
fn says_none_was_found(text: &str) -> bool {
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
    let is_it = |at: usize| {
        let after = &words[at + 1..];
        let length = after
            .iter()
            .take(4)
            .position(|word| matches!(*word, "found" | "matched"));
        length.is_some_and(|length| !mentions(&after[..length].join(" "), &MEANS))
    };
    (0..words.len()).any(|at| words[at] == "no" && is_it(at))
}

pub fn says_it_has_no_importer(errors: &[Diagnostic]) -> bool {
    errors.iter().all(|it| mentions(&text(it), &NO_IMPORTER))
}

pub fn objects_to_the_identity(errors: &[Diagnostic]) -> bool {
    errors
        .iter()
        .any(|it| it.summary.to_lowercase().contains("identity"))
}

/// The HTTP statuses that a text gives.
fn statuses(text: &str) -> Vec<u16> {
    let places = BEFORE_STATUS
        .iter()
        .flat_map(|before| text.split(before).skip(1));
    let status = |rest: &str| {
        let word = rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
        word.parse()
            .ok()
            .filter(|it| word.len() == 3 && (100..600).contains(it))
    };
    places.filter_map(status).collect()
}

fn text(said: &Diagnostic) -> String {
    said.to_string().to_lowercase()
}

fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

#[cfg(test)]
mod tests {
    use tfplugin::Severity;

    use super::*;

    fn said(summary: &str) -> [Diagnostic; 1] {
        [Diagnostic {
            severity: Severity::Error,
            summary: summary.into(),
            detail: String::new(),
            path: Default::default(),
        }]
    }

    #[test]
    fn only_a_plain_refusal_shows_that_nothing_was_made() {
        use Nature::{CutShort, Exists, Refused, Unrecognised};
        for (text, expected) in [
            ("googleapi: Error 429: quota exceeded", Refused),
            ("https response error StatusCode: 400, RequestID", Refused),
            (
                "Code: 400. Errors: * object expected closing RBRACE got: EOF",
                Refused,
            ),
            (
                "Post \"http://a\": dial tcp 127.0.0.1:1: connection refused",
                Refused,
            ),
            (
                "POST http://a giving up after 1 attempt(s): dial tcp: i/o timeout",
                Refused,
            ),
            ("pq: role \"a\" already exists", Exists),
            ("Code: 400. Errors: * path is already in use", Exists),
            (
                "Unexpected response code: 503 (upstream connect error)",
                CutShort,
            ),
            ("Unexpected response code: 524", CutShort),
            ("Unexpected response code: 408 ()", CutShort),
            ("StatusCode=504 -- Original Error", CutShort),
            ("http2: client connection lost", CutShort),
            (
                "POST http://a giving up after 3 attempt(s): dial tcp: connection refused",
                CutShort,
            ),
            ("timeout while waiting for state to become 'DONE'", CutShort),
            (
                "Error waiting to create Network: googleapi: Error 403: denied",
                CutShort,
            ),
            (
                "invalid character '<' looking for beginning of value",
                CutShort,
            ),
            ("EOF", CutShort),
            ("error 5001: the flux is out of phase", Unrecognised),
            ("the widget already exists", Unrecognised),
        ] {
            assert_eq!(nature(&said(text)), expected, "{text}");
        }
    }

    #[test]
    fn a_refused_look_is_no_absence() {
        for (text, expected) in [
            ("unexpected response code '404'", true),
            ("no matching SNS Topic found", true),
            ("StatusCode: 400, ResourceNotFoundException", true),
            ("no Identity Entity found 'map[name:a]'", true),
            ("no Step Functions Activities matched", true),
            ("no valid credential sources found", false),
            ("no vault token found", false),
            ("Code: 403. Errors: * not found", false),
            ("not found, or permission denied", false),
            ("dial tcp: lookup a: no such host", false),
            ("Code: 502. Errors: upstream not found", false),
            ("Code: 400. Errors: Bad Request", false),
        ] {
            assert_eq!(says_it_is_absent(&said(text)), expected, "{text}");
        }
    }
}
