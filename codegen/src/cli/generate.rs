//! `codegen generate`: load, lower, emit, sync.

use std::io;
use std::path::Path;

use super::args::Generate;
use super::console::{Console, Outcome, Stopped, count};
use super::progress::Progress;
use crate::commands::diff;
use crate::diagnostics::Report;
use crate::emit::{self, Templates};
use crate::sync::{self, FileChange, Plan};
use crate::tree::File;
use crate::{load, lower};

pub fn run(args: &Generate, console: &mut Console) -> Outcome {
    let progress = Progress::start("Reading");
    let inputs = load::inputs(&args.mappings.folder, &mut console.report);
    let overrides = args
        .templates
        .as_ref()
        .map(|folder| load::templates(folder, &mut console.report));
    let templates = Templates::new(&overrides.unwrap_or_default(), &mut console.report);
    let api = lower::api(inputs, &mut console.report);
    console.checkpoint()?;

    let kinds = api.kinds().count();
    progress.stage("Generating", kinds);
    let files =
        emit::files(&api, &templates, || progress.step()).or_else(|fault| console.fail(fault))?;
    let made = format!(
        "{} in {}",
        count(kinds, "kind"),
        count(api.services.len(), "service")
    );

    progress.stage("Writing", kinds);
    let outcome = synchronise(args, &files, &made, progress, console);
    // Freeing all this takes a while, and the process need not wait for it.
    rayon::spawn(move || drop((api, files)));
    outcome
}

fn synchronise(
    args: &Generate,
    files: &[File],
    made: &str,
    progress: Progress,
    console: &mut Console,
) -> Outcome {
    let disk_fault = |error: io::Error| format!("cannot update {}: {error}", args.out.display());
    let plan = sync::plan(&args.out, files, &mut console.report)
        .or_else(|error| console.fail(disk_fault(error)))?;
    console.checkpoint()?;
    if !args.check {
        sync::apply(&args.out, &plan).or_else(|error| console.fail(disk_fault(error)))?;
    }
    let api_changes = api_changes(files, &plan);
    drop(progress);

    api_changes.iter().for_each(|summary| console.say(summary));
    if args.check {
        return report_stale(&args.out, &plan, made, console);
    }
    let removed = plan
        .changes
        .iter()
        .filter(|change| matches!(change, FileChange::Remove { .. }))
        .count();
    let written = plan.changes.len() - removed;
    console.say(&format!(
        "Generated {made} into {}: {} written, {removed} removed.",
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

fn report_stale(out: &Path, plan: &Plan, made: &str, console: &mut Console) -> Outcome {
    for change in &plan.changes {
        let (state, path) = match change {
            FileChange::Create(file) => ("missing", &file.path),
            FileChange::Update { file, .. } => ("stale", &file.path),
            FileChange::Remove { path, .. } => ("left over", path),
        };
        console.print(&format!("{state}: {}\n", out.join(path).display()))?;
    }
    if plan.changes.is_empty() {
        console.say(&format!("{} is up to date: {made}.", out.display()));
        return Ok(());
    }
    console
        .report
        .failure(format!(
            "{} is out of date in {}",
            out.display(),
            count(plan.changes.len(), "file")
        ))
        .help("run `codegen generate`");
    Err(Stopped)
}
