//! `codegen schema`: save one provider's schema, or refresh a mappings folder's snapshots and facts.

use std::collections::BTreeSet;
use std::path::Path;

use super::args::SchemaArgs;
use super::console::{Console, Outcome, Stopped};
use super::providers::{self, Folder};
use super::saves::Saves;
use crate::commands::probe::Startup;
use crate::commands::snapshot::{self, Settings};
use crate::load;
use crate::load::terraform::SchemaFile;

pub fn run(args: &SchemaArgs, console: &mut Console) -> Outcome {
    let mut saves = Saves::default();
    if let (Some(source), Some(out)) = (&args.source, &args.out) {
        save_one(args, source, out, &mut saves, console)?;
    } else {
        let folders = Folder::all(&args.mappings.folder, &args.origin, console)?;
        if folders.len() > 1 && args.docs.is_some() {
            return console.fail("--docs needs one provider; name its folder with --mappings");
        }
        for folder in folders {
            refresh(args, &folder, &mut saves, console)?;
        }
    }
    saves.finish(console)
}

fn save_one(
    args: &SchemaArgs,
    source: &str,
    out: &Path,
    saves: &mut Saves,
    console: &mut Console,
) -> Outcome {
    let mut mapped = BTreeSet::new();
    if args.only_mapped {
        for folder in load::provider_folders(&args.mappings.folder, &mut console.report).1 {
            let mappings = providers::mappings_in(&folder, &mut console.report);
            mapped.extend(providers::mapped_types(&mappings));
        }
    }
    console.checkpoint()?;
    let plugin = providers::plugin(source, &args.origin, None, &Startup::default(), console)?;
    let text = snapshot::text(&plugin, &settings(args, &Settings::default()), &mapped);
    saves.add_schema(out.into(), text, &plugin);
    Ok(())
}

fn refresh(
    args: &SchemaArgs,
    folder: &Folder,
    saves: &mut Saves,
    console: &mut Console,
) -> Outcome {
    let plugin = folder.plugin(&args.origin, console)?;
    let text = snapshot::text(&plugin, &settings(args, &folder.settings), &folder.mapped);
    if let Some(docs) = &args.docs {
        let file = SchemaFile::new(&folder.snapshot, text.clone());
        let schema = file.provider(
            None,
            &|name| folder.mapped.contains(name),
            &mut console.report,
        );
        super::docs::add(
            docs,
            &folder.path,
            &folder.file,
            &schema.ok_or(Stopped)?,
            saves,
            console,
        )?;
    }
    saves.add_schema(folder.snapshot.clone(), text, &plugin);
    if let Some(path) = folder.facts_path() {
        let facts = providers::facts(
            &plugin,
            &Startup::from(&folder.file),
            &folder.mapped,
            console,
        )?;
        saves.add_facts(path, facts, &plugin);
    }
    Ok(())
}

fn settings(args: &SchemaArgs, old: &Settings) -> Settings {
    Settings {
        only_mapped: args.only_mapped || old.only_mapped,
        no_descriptions: args.no_descriptions || old.no_descriptions,
        ..Settings::default()
    }
}
