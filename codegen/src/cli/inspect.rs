//! `codegen render`, `convert` and `explain`, which load and lower but write nothing.

use std::path::Path;

use super::args::{Convert, DataFormat, Explain, Render};
use super::console::{Console, Outcome, Stopped};
use crate::diagnostics::Report;
use crate::glue::Reach;
use crate::model::Api;
use crate::{load, lower};

/// The mappings' warnings are `generate`'s to show.
fn api(mappings: &Path, console: &mut Console) -> Outcome<Api> {
    let lower = |report: &mut Report| lower::api(load::inputs(mappings, report), report);
    console.report.quietly(lower).ok_or(Stopped)
}

pub fn render(args: &Render, console: &mut Console) -> Outcome {
    let api = api(&args.mappings.folder, console)?;
    let manifests = load::manifests(&args.manifests, &mut console.report);
    let reach = if args.any_namespace {
        Reach::AnyNamespace
    } else {
        Reach::OwnNamespace
    };
    let meanings = crate::commands::render::meanings(&api, &manifests, reach, &mut console.report);
    print_all(&meanings, args.format, console)
}

pub fn convert(args: &Convert, console: &mut Console) -> Outcome {
    let api = api(&args.mappings.folder, console)?;
    let manifests = load::manifests(&args.manifests, &mut console.report);
    let objects =
        crate::commands::convert::objects(&api, &manifests, &args.to, &mut console.report);
    // A part of the output must not be taken for the whole.
    console.checkpoint()?;
    print_all(&objects, args.format, console)
}

fn print_all(
    documents: &[impl serde::Serialize],
    format: DataFormat,
    console: &mut Console,
) -> Outcome {
    let mut text = String::new();
    for document in documents {
        let document = match format {
            DataFormat::Yaml => {
                crate::text::yaml::to_string(document).map(|yaml| format!("---\n{yaml}"))
            }
            DataFormat::Json => serde_json::to_string(document)
                .map(|json| json + "\n")
                .map_err(|error| error.to_string()),
        };
        text.push_str(&document.or_else(|fault| console.fail(fault))?);
    }
    console.print(&text)
}

pub fn explain(args: &Explain, console: &mut Console) -> Outcome {
    let api = api(&args.mappings.folder, console)?;
    let text = crate::commands::explain::explain(&api, &args.subject, &mut console.report)
        .ok_or(Stopped)?;
    console.print(&text)
}
