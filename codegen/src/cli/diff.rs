//! `codegen diff`: compare two APIs, and fail on a break that nobody has accepted.

use std::path::Path;

use super::args::Diff;
use super::console::{Console, Outcome, Stopped};
use crate::commands::diff;
use crate::commands::diff::input::{ApiFiles, InputError};
use crate::diagnostics::Severity;
use crate::load::accepted::{self, ACCEPTANCE_FILE, Acceptance};

pub fn run(args: &Diff, console: &mut Console) -> Outcome {
    let new_place = args.new.as_ref().unwrap_or(&args.out);
    let (old, new) = rayon::join(
        || old_side(args, new_place),
        || ApiFiles::on_disk(new_place),
    );
    let new = found(new, console)?;
    let old = found(old, console)?;

    let mut comparison = diff::compare(&old.tree(), &new.tree(), &mut console.report);
    comparison.accept(&acceptances(args.accept.as_deref(), console));
    console.checkpoint()?;
    console.print(&comparison.render(args.format))?;
    match comparison.blocking().next() {
        Some(_) => Err(Stopped),
        None => Ok(()),
    }
}

/// Those of the named file, or else of the default one if it exists.
pub fn acceptances(file: Option<&Path>, console: &mut Console) -> Vec<Acceptance> {
    let default_file = Some(Path::new(ACCEPTANCE_FILE)).filter(|file| file.exists());
    match file.or(default_file) {
        Some(file) => accepted::acceptances(file, &mut console.report),
        None => Vec::new(),
    }
}

fn old_side(args: &Diff, new_place: &Path) -> Result<ApiFiles, InputError> {
    let Some(base) = &args.base else {
        return ApiFiles::on_disk(args.old.as_deref().unwrap_or(new_place));
    };
    match ApiFiles::in_git(new_place, base) {
        Err(InputError::NotInRevision { .. }) if args.first => Ok(ApiFiles::default()),
        other => other,
    }
}

/// The files of one side, or a report of why there are none.
pub fn found(side: Result<ApiFiles, InputError>, console: &mut Console) -> Outcome<ApiFiles> {
    let error = match side {
        Ok(mut files) => {
            if let Some(warning) = files.warning.take() {
                console.report.add(Severity::Warning, None, warning);
            }
            return Ok(files);
        }
        Err(error) => error,
    };
    let diagnostic = console.report.failure(error.to_string());
    if let InputError::NotInRevision { .. } = error {
        diagnostic.help("if it has moved, use --base REF:PATH; if it is new, add --first");
    }
    Err(Stopped)
}
