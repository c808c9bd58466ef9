//! `codegen probe`: save one provider's facts, or those of each provider folder's mapped resources.

use std::path::{Path, PathBuf};

use super::args::{Origin, Probe};
use super::console::{Console, Outcome, Stopped};
use super::providers::{self, Folder, Saves};
use crate::commands::init::folder::unused_name;
use crate::commands::probe::Startup;
use crate::diagnostics::{Quoting, Report, Source};
use crate::load::facts::parse_file;
use crate::load::provider::{self, PROVIDER_FILE};
use crate::load::terraform::short_name;
use crate::load::text;

pub fn run(args: &Probe, console: &mut Console) -> Outcome {
    let mut saves = Saves::default();
    if let (Some(source), Some(out)) = (&args.source, &args.out) {
        probe_source(args, source, out, &mut saves, console)?;
    } else {
        for folder in Folder::all(&args.mappings.folder, &args.origin, console)? {
            probe_folder(&folder, &args.origin, &mut saves, console)?;
        }
    }
    saves.finish(console)
}

fn probe_source(
    args: &Probe,
    source: &str,
    out: &Path,
    saves: &mut Saves,
    console: &mut Console,
) -> Outcome {
    check_replaceable(out, source, console)?;
    let startup = Startup::default();
    let plugin = providers::plugin(source, &args.origin, None, &startup, console)?;
    let names: Vec<String> = plugin.schema.resources.keys().cloned().collect();
    let types = providers::matching(
        &names,
        &args.resources,
        &plugin.address,
        &mut console.report,
    );
    console.checkpoint()?;
    let facts = providers::facts(&plugin, &startup, &types, console)?;
    saves.add_facts(out.into(), facts, &plugin);
    Ok(())
}

/// Only earlier facts of the same provider are replaced, since the path may be a slip.
fn check_replaceable(out: &Path, source: &str, console: &mut Console) -> Outcome {
    // A shell or `mktemp` may have made the file, and a pipe has no length.
    if !out.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    let is_other = |address: &&String| !source.to_lowercase().contains(short_name(address));
    let fault = match parse_file(out) {
        Ok(facts) => match facts.source.as_ref().filter(is_other) {
            Some(address) => format!("holds the facts of {address}"),
            None if facts.source.is_some() => return Ok(()),
            None => "is not a file that `codegen probe` wrote".into(),
        },
        Err(_) => "is not a file that `codegen probe` wrote".into(),
    };
    console
        .report
        .failure(format!("{} {fault}, so it is not replaced", out.display()))
        .help("name another file with --out, or remove this one");
    Err(Stopped)
}

fn probe_folder(
    folder: &Folder,
    origin: &Origin,
    saves: &mut Saves,
    console: &mut Console,
) -> Outcome {
    let plugin = folder.plugin(origin, console)?;
    if let (Some(pinned), Some(found)) = (&folder.settings.provider_version, &plugin.binary.version)
        && pinned != found
    {
        let snapshot = folder.snapshot.display();
        console
            .report
            .failure(format!(
                "{snapshot} is of version {pinned}, and not of {found}"
            ))
            .help("`codegen schema --version` upgrades the schema and the facts together");
        return Err(Stopped);
    }
    let facts = providers::facts(
        &plugin,
        &Startup::from(&folder.file),
        &folder.mapped,
        console,
    )?;
    let path = match folder.facts_path() {
        Some(path) => path,
        None => name_facts_file(folder, saves, console)?,
    };
    saves.add_facts(path, facts, &plugin);
    Ok(())
}

/// Adds a `facts` line to the end of a `provider.yaml` that has none, and returns the file named.
fn name_facts_file(folder: &Folder, saves: &mut Saves, console: &mut Console) -> Outcome<PathBuf> {
    let name = unused_name(&folder.path, "facts", "json");
    let path = folder.path.join(PROVIDER_FILE);
    let old = text::read(&path, text::MAX_YAML_BYTES).unwrap_or_default();
    let line_break = if old.ends_with('\n') { "" } else { "\n" };
    let new = format!("{old}{line_break}facts: {name}\n");
    let source = Source::new(&path, new.clone(), Quoting::Allowed);
    if provider::parse(&source, &mut Report::default()).is_none() {
        console
            .report
            .error(&folder.file.span, "this provider names no `facts`")
            .help(format!("add `facts: {name}`, and run `probe` again"));
        return Err(Stopped);
    }
    saves.say(format!("Added `facts: {name}` to {}.", path.display()));
    saves.add(path, new);
    Ok(folder.path.join(name))
}
