//! From the command line to a folder of Terraform files, and notes.

use std::path::PathBuf;
use std::process::ExitCode;

use futures::{StreamExt, stream};
use serde_json::json;
use support::glue::traversal;

use super::blocks::{Resources, variable_blocks};
use super::body::Variables;
use super::hcl;
use super::ids::Forms;
use super::providers::Providers;
use super::survey::{Miss, Surveyed, Surveyor, Way};
use crate::backend::plugin::Plugins;
use crate::catalog::Catalog;
use crate::commands::listing;
use crate::commands::notes::{Notes, Weight, without_controls};
use crate::commands::progress::Progress;
use crate::commands::text_files::{self, NewFile};
use crate::hooks::Registry;
use crate::options::Options;

const FILES: [&str; 4] = ["providers.tf", "main.tf", "imports.tf", "variables.tf"];

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for the configuration. No file in it is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Only this namespace's objects; may be repeated [default: all objects]
    #[arg(long, value_name = "NS")]
    from: Vec<String>,
    /// A new file for the values of the secret variables, such as secrets.auto.tfvars.json
    #[arg(long, value_name = "FILE")]
    secrets_file: Option<PathBuf>,
    /// A new file for the state of the resources that Terraform cannot import. It holds their secrets
    #[arg(long, value_name = "FILE")]
    state_file: Option<PathBuf>,
    /// Leave out an object whose resource cannot be read, and do not fail
    #[arg(long)]
    keep_going: bool,
}

pub async fn run(
    catalog: &'static Catalog,
    hooks: Registry,
    options: Options,
    arguments: Arguments,
) -> Result<(String, ExitCode), String> {
    let asked_for = arguments
        .secrets_file
        .iter()
        .chain(&arguments.state_file)
        .cloned();
    let mut paths = FILES
        .into_iter()
        .map(|it| arguments.out.join(it))
        .chain(asked_for);
    paths.try_for_each(|it| text_files::check_is_new(&it))?;

    let (runtime, pool) = listing::connect(catalog, hooks, options).await?;
    let surveyor = Surveyor {
        runtime: &runtime,
        plugins: Plugins::new(pool.clone(), runtime.metrics.clone(), &runtime.options),
        forms: Forms::default(),
        may_hand_over_state: arguments.state_file.is_some(),
    };
    let mut notes = Notes::default();
    let surveyed = survey_all(&surveyor, &arguments, &mut notes).await;
    pool.shut_down().await;
    let (all, total) = surveyed?;

    let summary = format!("Exported {} of {total} objects.", all.len());
    if all.is_empty() {
        notes.print(&summary);
        return Err("there is no resource to export".into());
    }
    all.iter().for_each(|it| note(it, &mut notes));
    let files = files_of(&all, &arguments, &mut notes);
    let out = &arguments.out;
    std::fs::create_dir_all(out)
        .map_err(|error| format!("cannot make {}: {error}", out.display()))?;
    text_files::write_new(&files)?;
    notes.print(&summary);
    Ok((String::new(), ExitCode::SUCCESS))
}

/// Those that can be exported, and how many objects there are.
async fn survey_all(
    surveyor: &Surveyor<'_>,
    arguments: &Arguments,
    notes: &mut Notes,
) -> Result<(Vec<Surveyed>, usize), String> {
    let runtime = surveyor.runtime;
    let mut objects = listing::all_objects(runtime).await?;
    objects.retain(|it, _| {
        arguments.from.is_empty() || arguments.from.iter().any(|own| *own == *it.namespace)
    });
    let (total, mut progress) = (objects.len(), Progress::new("exported"));
    let objects = objects
        .into_iter()
        .filter_map(|(address, it)| Some((runtime.managed_kind(&address)?, address, it)));
    let outcomes = stream::iter(objects).map(async |(kind, address, object)| {
        let outcome = Box::pin(surveyor.survey(kind, &address, object)).await;
        (address, outcome)
    });
    let mut outcomes = std::pin::pin!(outcomes.buffer_unordered(runtime.options.workers.into()));
    let (mut all, mut failures) = (Vec::new(), Vec::new());
    while let Some((address, outcome)) = outcomes.next().await {
        match outcome {
            Ok(surveyed) => all.push(surveyed),
            Err(Miss::Failed(error)) if !arguments.keep_going => {
                failures.push(without_controls(&format!("{address}: {error}")))
            }
            Err(Miss::LeftOut(reason) | Miss::Failed(reason)) => {
                notes.add(Weight::LeftOut, reason, address)
            }
        }
        progress.step(total);
    }
    if !failures.is_empty() {
        failures.sort();
        return Err(
            failures.join("\n") + "\nnothing was written; --keep-going leaves such objects out"
        );
    }
    all.sort_by(|a, b| a.address.cmp(&b.address));
    Ok((all, total))
}

fn note(resource: &Surveyed, notes: &mut Notes) {
    let address = &resource.address;
    if !resource.fitted.changes.is_empty() {
        let paths = Vec::from_iter(resource.fitted.changes.iter().map(traversal)).join(", ");
        notes.add(
            Weight::Remark,
            "Terraform's first plan will change these",
            format!("{address}: {paths}"),
        );
    }
    if !resource.lost.is_empty() {
        let text = "an import does not give these secrets; pass --state-file to keep them";
        notes.add(
            Weight::Remark,
            text,
            format!("{address}: {}", resource.lost.join(", ")),
        );
    }
    if matches!(resource.way, Way::State(_)) {
        let text = "these have no import block, so make the file of --state-file Terraform's state before you plan";
        notes.add(Weight::ToDo, text, address);
    }
}

fn files_of(all: &[Surveyed], arguments: &Arguments, notes: &mut Notes) -> Vec<NewFile> {
    let (providers, mut variables) = (Providers::of(all), Variables::default());
    let resources = Resources::new(all, &providers);
    let contents = [
        providers.blocks(&mut variables),
        resources.resource_blocks(&mut variables),
        resources.import_blocks(),
        variable_blocks(&variables),
    ];
    let filled = std::iter::zip(FILES, contents).filter(|(_, blocks)| !blocks.is_empty());
    let mut files = Vec::from_iter(
        filled.map(|(name, it)| NewFile::plain(arguments.out.join(name), hcl::file(&it))),
    );
    match &arguments.secrets_file {
        Some(path) => files.push(NewFile::secret(path, format!("{:#}\n", json!(variables.0)))),
        None => {
            let text = "give these secret variables their values, or pass --secrets-file";
            variables
                .0
                .keys()
                .for_each(|name| notes.add(Weight::ToDo, text, name));
        }
    }
    let state = arguments.state_file.iter();
    files.extend(state.map(|path| NewFile::secret(path, format!("{:#}\n", resources.state()))));
    files
}
