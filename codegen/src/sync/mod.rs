//! The last stage, and the one writer. It compares first, and only touches files that differ.
//!
//! A file is ours if its header names its own path. The index lists those paths too, so that a
//! file that lost its header to a merge is still replaced. Nothing else is ever changed.

mod lock;
mod mode;
mod paths;
mod plan;
mod write;

use std::io;
use std::path::Path;

use crate::diagnostics::Report;
use crate::tree::File;
use lock::FolderLock;
pub use mode::Mode;
pub use plan::{FileChange, Plan};
pub use write::write_file;

/// Compares a folder with some files and, to write, carries out the difference.
///
/// `review` sees the plan first, and stops it by reporting an error.
/// `None` means that the report has an error, and that the folder is as it was.
pub fn run<'f>(
    out: &Path,
    files: &'f [File],
    mode: Mode,
    review: impl Fn(&Plan, &mut Report),
    report: &mut Report,
) -> Option<Plan<'f>> {
    let mut attempt = || {
        // The lock covers the comparison too: a plan is wrong once another run has written.
        let _lock = FolderLock::take(out, mode)?;
        let plan = plan::plan(out, files, report)?;
        review(&plan, report);
        if report.has_errors() {
            return Ok(None);
        }
        if mode == Mode::Write {
            write::apply(out, &plan)?;
        }
        io::Result::Ok(Some(plan))
    };
    attempt().unwrap_or_else(|error| {
        report.failure(format!("cannot update {}: {error}", out.display()));
        None
    })
}
