//! `codegen takeover`: derive a provider folder from a checkout of an upjet provider, and report
//! how what it generates differs from what was published.

use std::path::Path;

use super::args::TakeoverArgs;
use super::console::{Console, Outcome, Stopped};
use super::progress::Progress;
use super::providers;
use super::saves::Saves;
use crate::commands::init::folder::{is_same_file, provider_folder};
use crate::commands::probe::Startup;
use crate::commands::snapshot::{self, Settings};
use crate::commands::takeover::checkout::{self, Checkout};
use crate::commands::takeover::{self, Snapshot, Takeover};
use crate::load::provider::PROVIDER_FILE;
use crate::load::terraform::SchemaFile;
use crate::load::text;

pub fn run(args: &TakeoverArgs, console: &mut Console) -> Outcome {
    let acceptances = super::diff::acceptances(args.accept.as_deref(), console);
    let progress = Progress::start("Reading");
    let checkout = checkout::read(&args.checkout, &mut console.report).ok_or(Stopped)?;
    drop(progress);
    let snapshot = snapshot(args, &checkout, console)?;

    let progress = Progress::start("Deriving");
    let derived = takeover::derive(&checkout, &snapshot, &mut console.report).ok_or(Stopped)?;
    drop(progress);
    let folder = provider_folder(&args.mappings.folder, &derived.name);
    if folder.join(PROVIDER_FILE).exists() {
        console.say(&format!(
            "{} holds mappings already. They are compared, and left as they are.",
            folder.display()
        ));
    } else {
        save(&derived, snapshot, &folder, console)?;
    }

    let progress = Progress::start("Comparing");
    let verdicts = takeover::judge(
        &checkout,
        derived,
        &folder,
        &acceptances,
        &mut console.report,
    )
    .ok_or(Stopped)?;
    drop(progress);
    console.print(&verdicts.render(args.format))?;
    verdicts.is_settled().then_some(()).ok_or(Stopped)
}

fn snapshot(args: &TakeoverArgs, checkout: &Checkout, console: &mut Console) -> Outcome<Snapshot> {
    let types = takeover::terraform_types(checkout);
    let (pinned, named) = (
        checkout.build.version.as_deref(),
        checkout.build.source.as_deref(),
    );
    let (text, plugin) = match (&args.schema, args.source.as_deref().or(named)) {
        (Some(path), _) => {
            let file = SchemaFile::read(path, None, &mut console.report).ok_or(Stopped)?;
            // The checkout's own copy is of the version that it pins.
            let is_own = is_same_file(path, &args.checkout.join("config/schema.json"));
            let version = args.version.as_deref().or(pinned.filter(|_| is_own));
            (snapshot::with_version(file.text(), version), None)
        }
        (None, Some(source)) => {
            let origin = args.origin(pinned);
            let plugin = providers::plugin(source, &origin, None, &Startup::default(), console)?;
            (
                snapshot::text(&plugin, &Settings::default(), &types),
                Some(plugin),
            )
        }
        (None, None) => {
            return console
                .fail("the checkout's Makefile names no TERRAFORM_PROVIDER_SOURCE; pass --source");
        }
    };
    let file = SchemaFile::new(
        args.schema
            .as_deref()
            .unwrap_or(Path::new("of the provider")),
        text,
    );
    let schema = file.provider(
        args.source.as_deref().filter(|_| plugin.is_none()),
        &|name| types.contains(name),
        &mut console.report,
    );
    let schema = schema.ok_or(Stopped)?;
    let facts = match (&plugin, &args.facts) {
        // Only a new folder needs them.
        (Some(_), _) if args.mappings.folder.join(PROVIDER_FILE).exists() => None,
        (Some(plugin), _) => {
            let known = types.iter().filter(|it| schema.resources.contains_key(*it));
            Some(providers::facts(
                plugin,
                &Startup::default(),
                &known.cloned().collect(),
                console,
            )?)
        }
        (None, Some(path)) => Some(providers::given_facts(path, &schema, console)?),
        (None, None) => None,
    };
    console.checkpoint()?;
    Ok(Snapshot {
        file_name: format!("schema.{}", providers::snapshot_extension(&file)),
        text: file.text().into(),
        facts: facts.map(|it| it.to_text()),
        schema,
    })
}

/// Writes a new folder. `provider.yaml` comes last, so that a run which was cut short can be repeated.
fn save(derived: &Takeover, snapshot: Snapshot, folder: &Path, console: &mut Console) -> Outcome {
    let mut files = vec![(snapshot.file_name, snapshot.text)];
    files.extend(derived.files.clone());
    files.sort_by_key(|(path, _)| path == PROVIDER_FILE);
    let mut saves = Saves::default();
    for (path, own) in files {
        let path = folder.join(path);
        if path.symlink_metadata().is_err() {
            saves.add(path, own);
        } else if !text::read(&path, text::MAX_SCHEMA_BYTES).is_ok_and(|present| present == own) {
            console
                .report
                .failure(format!("{} is in the way", path.display()))
                .help("name a new folder with --mappings");
        }
    }
    saves.say(format!("Wrote the mappings into {}.", folder.display()));
    saves.finish(console)
}
