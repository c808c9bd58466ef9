//! `codegen generate`: the library's [`Generator`], with a progress bar and a summary.

use std::path::Path;

use super::args::Generate;
use super::console::{Console, Outcome, Stopped, count};
use super::progress::Progress;
use crate::commands::diff;
use crate::diagnostics::Report;
use crate::generator::{Generator, Milestone, Output};
use crate::sync::{FileChange, Mode, Plan};
use crate::tree::File;

pub fn run(args: &Generate, console: &mut Console) -> Outcome {
    let mut generator = Generator::new(&args.mappings.folder);
    if let Some(folder) = &args.templates {
        generator = generator.templates(folder);
    }
    let progress = Progress::start("Reading");
    let show = |step| match step {
        Milestone::Lowered { kinds } => progress.stage("Generating", kinds),
        Milestone::EmittedKind => progress.step(),
    };
    let output = generator.run(&show, &mut console.report).ok_or(Stopped)?;

    let outcome = synchronise(args, &output, progress, console);
    // Freeing the files takes a while, and the process need not wait for it.
    rayon::spawn(move || drop(output));
    outcome
}

fn synchronise(
    args: &Generate,
    output: &Output,
    progress: Progress,
    console: &mut Console,
) -> Outcome {
    let mode = if args.check { Mode::Check } else { Mode::Write };
    let plan = output
        .synchronise(&args.out, mode, &mut console.report)
        .ok_or(Stopped)?;
    let api_changes = api_changes(&output.files, &plan);
    drop(progress);

    api_changes.iter().for_each(|summary| console.say(summary));
    if args.check {
        return report_stale(&args.out, &plan, output, console);
    }
    let removed = plan
        .changes
        .iter()
        .filter(|change| matches!(change, FileChange::Remove { .. }))
        .count();
    let written = plan.changes.len() - removed;
    console.say(&format!(
        "Generated {output} into {}: {} written, {removed} removed.",
        args.out.display(),
        count(written, "file")
    ));
    Ok(())
}

/// How the API differs from the output that was there, if any of that changes.
fn api_changes(files: &[File], plan: &Plan) -> Option<String> {
    plan.changes
        .iter()
        .find(|change| !matches!(change, FileChange::Create(_)))?;
    let new = diff::Tree::from_iter(
        files
            .iter()
            .map(|file| (file.path.as_str(), file.text.as_str())),
    );
    let mut old = new.clone();
    for change in &plan.changes {
        let (path, bytes) = match change {
            FileChange::Create(file) => {
                old.remove(file.path.as_str());
                continue;
            }
            FileChange::Update { file, old } => (&file.path, old),
            FileChange::Remove { path, old } => (path, old),
        };
        old.insert(path, std::str::from_utf8(bytes).unwrap_or_default());
    }
    // An old file may be damaged, and repairing it is no fault.
    Some(diff::compare(&old, &new, &mut Report::default()).brief())
}

fn report_stale(out: &Path, plan: &Plan, output: &Output, console: &mut Console) -> Outcome {
    for change in &plan.changes {
        console.print(&format!("{}\n", change.line(out)))?;
    }
    if plan.changes.is_empty() {
        console.say(&format!("{} is up to date: {output}.", out.display()));
        return Ok(());
    }
    console
        .report
        .failure(plan.out_of_date(out))
        .help("run `codegen generate`");
    Err(Stopped)
}
