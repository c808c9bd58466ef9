//! The checked-in file of breaking changes that people have accepted.

use std::path::Path;

use crate::diagnostics::{Report, Spanned};
use crate::load::decode::{Decode, record};
use crate::load::document::{self, Dialect};

pub const ACCEPTANCE_FILE: &str = "accepted-changes.yaml";
pub const ACCEPTANCE_KIND: &str = "AcceptedChanges";

record! {
    pub struct AcceptedChanges {
        /// `AcceptedChanges`
        "kind" => kind: Spanned<String>,
        /// One entry per change.
        "changes" => changes: Vec<Acceptance>,
    }
}

record! {
    pub struct Acceptance {
        /// The change, exactly as `codegen diff` prints it.
        "change" => change: String,
        /// Why it is acceptable.
        "reason" => reason: Spanned<String>,
    }
}

pub fn acceptances(file: &Path, report: &mut Report) -> Vec<Acceptance> {
    let documents = crate::load::text::source_of_kinds(file, &[ACCEPTANCE_KIND], report)
        .map(|source| document::parse(&source, Dialect::Mapping, report));
    let mut all = Vec::new();
    for document in documents.iter().flatten() {
        let Some(AcceptedChanges { kind, changes, .. }) = AcceptedChanges::decode(document, report)
        else {
            continue;
        };
        if kind.value != ACCEPTANCE_KIND {
            report.error(&kind.span, format!("the kind must be {ACCEPTANCE_KIND}"));
        }
        for blank in changes.iter().filter(|own| own.reason.trim().is_empty()) {
            report.error(&blank.reason.span, "an acceptance needs a reason");
        }
        all.extend(changes);
    }
    all
}
