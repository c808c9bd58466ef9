//! The checked-in file of breaking changes that people have accepted.

use std::path::Path;

use serde_json::Value;

use crate::diagnostics::{Report, Spanned};
use crate::load::decode::{Decode, record};
use crate::load::document::{self, Dialect};

pub const ACCEPTANCE_FILE: &str = "accepted-changes.yaml";
pub const ACCEPTANCE_KIND: &str = "AcceptedChanges";
/// Format 1 names a change by its sentence alone; format 2 adds `key`.
pub const ACCEPTANCE_FORMAT: u32 = 2;

record! {
    pub struct AcceptedChanges {
        /// `AcceptedChanges`
        "kind" => kind: Spanned<String>,
        /// The version of this file's format; 1 if it is left out.
        "format" => format: Option<Spanned<u32>>,
        /// One entry per change.
        "changes" => changes: Vec<Acceptance>,
    }
}

record! {
    pub struct Acceptance {
        /// The change as `codegen diff` prints it. Beside a `key`, it is only for readers.
        "change" => change: Option<String>,
        /// The change as data, from `codegen diff --format acceptances`.
        "key" => key: Option<Value>,
        /// Why it is acceptable.
        "reason" => reason: Spanned<String>,
    }
}

pub fn acceptances(file: &Path, report: &mut Report) -> Vec<Acceptance> {
    let documents = crate::load::text::source_of_kinds(file, &[ACCEPTANCE_KIND], report)
        .map(|source| document::parse(&source, Dialect::Mapping, report));
    let mut all = Vec::new();
    for document in documents.iter().flatten() {
        let Some(file) = AcceptedChanges::decode(document, report) else {
            continue;
        };
        check(&file, report);
        all.extend(file.changes);
    }
    all
}

fn check(file: &AcceptedChanges, report: &mut Report) {
    if file.kind.value != ACCEPTANCE_KIND {
        let message = format!("the kind must be {ACCEPTANCE_KIND}");
        report.error(&file.kind.span, message);
    }
    if let Some(format) = &file.format
        && format.value > ACCEPTANCE_FORMAT
    {
        let message = format!("format {} is newer than this codegen reads", format.value);
        report.error(&format.span, message).help("upgrade codegen");
    }
    for acceptance in &file.changes {
        if acceptance.reason.trim().is_empty() {
            report.error(&acceptance.reason.span, "an acceptance needs a reason");
        }
        if acceptance.key.is_none() && acceptance.change.is_none() {
            report.error(
                &acceptance.span,
                "an acceptance needs a `key` or a `change`",
            );
        }
    }
}
