//! `codegen probe`: save one provider's facts, or those of each provider folder's mapped resources.

use std::path::Path;

use super::args::{Origin, Probe};
use super::console::{Console, Outcome, Stopped};
use super::providers::{self, Folder};
use super::saves::Saves;
use crate::commands::probe::Startup;
use crate::load::facts::parse_file;
use crate::load::terraform::short_name;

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
    let startup = Startup::default();
    let plugin = providers::plugin(source, &args.origin, None, &startup, console)?;
    check_replaceable(out, &plugin.address, console)?;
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
fn check_replaceable(out: &Path, address: &str, console: &mut Console) -> Outcome {
    // A shell or `mktemp` may have made the file, and a pipe has no length.
    if !out.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    let fault = match parse_file(out).ok().and_then(|facts| facts.source) {
        Some(old) if short_name(&old).eq_ignore_ascii_case(short_name(address)) => return Ok(()),
        Some(old) => format!("holds the facts of {old}"),
        None => "is not a file that `codegen probe` wrote".into(),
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
        None => providers::name_new_file("facts", &folder.path, &folder.file, saves, console)?,
    };
    saves.add_facts(path, facts, &plugin);
    Ok(())
}
