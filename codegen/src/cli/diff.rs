//! `codegen diff`: compare two outputs, and fail on a break that nobody has accepted.

use std::path::Path;

use super::args::Diff;
use super::console::{Console, Outcome, Stopped};
use crate::commands::diff::sides;
use crate::commands::diff::{self, ACCEPTANCE_FILE, Tree};

pub fn run(args: &Diff, console: &mut Console) -> Outcome {
    let new = args.new.as_ref().unwrap_or(&args.out);
    let old = || match (&args.base, &args.old) {
        (Some(revision), _) => sides::at_revision(new, revision),
        (None, old) => sides::in_folder(old.as_ref().unwrap_or(new)),
    };
    let (old, new) = rayon::join(old, || sides::in_folder(new));
    let (new, old) = new
        .and_then(|new| Ok((new, old?)))
        .or_else(|fault| console.fail(fault))?;
    let [old, new] = [&old, &new].map(|files| {
        Tree::from_iter(
            files
                .iter()
                .map(|(path, text)| (path.as_str(), text.as_str())),
        )
    });

    let mut comparison = diff::compare(&old, &new, &mut console.report);
    if let Some(file) = args
        .accept
        .as_deref()
        .or(Some(Path::new(ACCEPTANCE_FILE)).filter(|file| file.exists()))
    {
        comparison.accept(&diff::acceptances(file, &mut console.report));
    }
    console.checkpoint()?;
    console.print(&comparison.render(args.format))?;
    if comparison.blocking().next().is_some() {
        Err(Stopped)
    } else {
        Ok(())
    }
}
