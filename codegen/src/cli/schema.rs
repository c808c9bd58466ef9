//! `codegen schema`: save one provider's schema, or refresh the snapshots of a mappings folder.

use super::args::SchemaArgs;
use super::console::{Console, Outcome, Stopped};
use super::init::{mappings_in, write};
use super::progress::Progress;
use crate::commands::snapshot::{self, Settings, SnapshotRequest};
use crate::diagnostics::Report;
use crate::load::mapping::ServiceMapping;
use crate::load::terraform::SchemaFile;
use crate::load::{self, provider};

pub fn run(args: &SchemaArgs, console: &mut Console) -> Outcome {
    let mappings = &args.mappings.folder;
    let needs_mappings = args.out.is_none() || args.only_mapped;
    let folders = if needs_mappings {
        load::provider_folders(mappings, &mut console.report).1
    } else {
        Vec::new()
    };
    let mut jobs = Vec::new();
    if let (Some(source), Some(out)) = (&args.source, &args.out) {
        let mapped = folders
            .iter()
            .flat_map(|folder| mappings_in(folder, console))
            .collect();
        jobs.push((source.clone(), out.clone(), Settings::default(), mapped));
    } else {
        for folder in &folders {
            let file = provider::read(folder, &mut console.report).ok_or(Stopped)?;
            let Some(name) = &file.schema else { continue };
            let path = folder.join(&name.value);
            let old = SchemaFile::read(&path, None, &mut Report::default());
            let in_snapshot = old
                .as_ref()
                .and_then(|old| Some(old.raw_provider(None, &mut Report::default())?.0));
            let Some(source) = file.source.as_deref().cloned().or(in_snapshot) else {
                console
                    .report
                    .error(
                        &name.span,
                        "it is not known which provider this schema is of",
                    )
                    .help("add a `source`, such as `hashicorp/aws`");
                continue;
            };
            jobs.push((
                source,
                path,
                old.map(|old| Settings::of_snapshot(old.text()))
                    .unwrap_or_default(),
                mappings_in(folder, console),
            ));
        }
    }
    if jobs.len() > 1 && args.version.is_some() {
        return console.fail("--version needs one provider; name its folder with --mappings");
    }
    console.checkpoint()?;

    let mut taken = Vec::new();
    for (source, path, old, mapped) in &jobs {
        let _progress = Progress::start("Fetching");
        let settings = Settings {
            provider_version: args.version.clone().or(old.provider_version.clone()),
            only_mapped: args.only_mapped || old.only_mapped,
            no_descriptions: args.no_descriptions || old.no_descriptions,
        };
        let mapped_types = mapped
            .iter()
            .flat_map(ServiceMapping::terraform_types)
            .collect();
        let request = SnapshotRequest {
            source,
            settings,
            mapped_types,
            plugin_dir: args.plugin_dir.as_deref(),
            program: args.binary.as_deref(),
        };
        let (text, version) = snapshot::take(&request)
            .or_else(|fault| console.fail(format!("cannot get the schema of {source}: {fault}")))?;
        let bytes =
            snapshot::encode(&text, path).or_else(|error| console.fail(error.to_string()))?;
        taken.push((
            path,
            bytes,
            format!(
                "Saved the schema of {source} {version} to {}.",
                path.display()
            ),
        ));
    }
    for (path, bytes, summary) in taken {
        write(path, &bytes, console)?;
        console.say(&summary);
    }
    Ok(())
}
