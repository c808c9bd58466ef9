//! The report of a YAML syntax error, with its likely cause.

use crate::diagnostics::{Quoting, Report, Span};

/// How the actions of a Go template start, after `{{`.
const HELM_ACTIONS: [&str; 11] = [
    ".",
    "$",
    "/*",
    "define ",
    "else",
    "end",
    "if ",
    "include ",
    "range ",
    "template ",
    "with ",
];

/// Reports what a parser said about a place.
pub fn report(span: &Span, cause: &str, report: &mut Report) {
    let text = &span.source.text;
    if let Some(at) = helm_action(text) {
        report
            .error(
                &span.source.span(at..at + 2),
                "this is a Helm template, and not YAML yet",
            )
            .help("use the output of `helm template --include-crds` as the input");
        return;
    }
    let cause = cause.split(" at line ").next().unwrap_or(cause);
    let cause = match span.source.quoting {
        Quoting::Allowed => cause,
        Quoting::Never => without_input(cause),
    };
    let diagnostic = report.error(span, format!("invalid YAML: {cause}"));
    if text.lines().any(|line| line.starts_with("<<<<<<< ")) {
        diagnostic.help("the file holds merge conflict markers");
    } else if text[span.range.start..].trim().lines().count() <= 1 {
        diagnostic.help("this is the end of the file; was it cut short?");
    }
}

/// Where a text first has `{{- ...`, `{{ .Values` or the like, outside comments and quotes.
fn helm_action(text: &str) -> Option<usize> {
    let is_action = |at: &usize| {
        let inside = &text[at + 2..];
        let starts_action = inside.starts_with("- ")
            || HELM_ACTIONS
                .iter()
                .any(|action| inside.trim_start_matches(' ').starts_with(action));
        let line = text[..*at].trim_end_matches(' ');
        starts_action && (line.is_empty() || line.ends_with(['\n', ':', '-']))
    };
    text.match_indices("{{").map(|(at, _)| at).find(is_action)
}

/// A parser's message up to its first mark of punctuation, where it may start to quote the input.
fn without_input(cause: &str) -> &str {
    let end = cause.find(|c: char| !c.is_ascii_alphanumeric() && !" -,".contains(c));
    cause[..end.unwrap_or(cause.len())].trim_end_matches([' ', ','])
}
