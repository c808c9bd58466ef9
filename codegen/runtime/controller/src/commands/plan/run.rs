//! From the command line to a report and an exit code.

use std::path::PathBuf;
use std::process::ExitCode;

use super::render::{self, Format};
use super::{admit, order, stage};
use crate::catalog::Catalog;
use crate::commands::listing;
use crate::hooks::Registry;
use crate::options::Options;
use crate::reconcile::{Gate, Preview};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file or folder of manifests, or - for standard input; may be repeated [default: the cluster's objects]
    #[arg(short, long = "filename", value_name = "PATH")]
    files: Vec<PathBuf>,
    /// The manifests as they were. An object that only they have is planned as deleted
    #[arg(long, value_name = "PATH", requires = "files")]
    before: Vec<PathBuf>,
    /// The namespace of a manifest that names none
    #[arg(long, default_value = "default", value_name = "NS")]
    default_namespace: String,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub async fn run(
    catalog: &'static Catalog,
    hooks: Registry,
    options: Options,
    arguments: Arguments,
) -> Result<(String, ExitCode), String> {
    let read = |paths| admit::manifests(catalog, paths, &arguments.default_namespace);
    let (manifests, before) = (read(&arguments.files)?, read(&arguments.before)?);

    let (runtime, pool) = listing::connect(catalog, hooks, options).await?;
    let staged = match arguments.files.is_empty() {
        true => listing::all_objects(&runtime).await?,
        false => stage::manifests(&runtime, manifests, before).await?,
    };
    let previews = order::preview_all(&runtime, staged).await;
    pool.shut_down().await;

    let code = previews
        .values()
        .map(outcome_of)
        .max()
        .unwrap_or(Outcome::Same);
    let code = match code {
        Outcome::Same => 0,
        Outcome::Changes => 2,
        Outcome::Fails => 1,
    };
    Ok((render::report(&previews, arguments.format), code.into()))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Same,
    Changes,
    Fails,
}

fn outcome_of(preview: &Preview) -> Outcome {
    match (&preview.gate, preview.verb) {
        (Gate::Fails(_), _) => Outcome::Fails,
        (Gate::Waits { .. } | Gate::Later(_), _) | (Gate::Open | Gate::Approved, Some(_)) => {
            Outcome::Changes
        }
        (Gate::NotAllowed | Gate::Paused, _) | (Gate::Open | Gate::Approved, None) => Outcome::Same,
    }
}
