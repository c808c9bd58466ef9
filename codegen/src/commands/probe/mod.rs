//! Learning from a provider's binary what its schema omits.
//!
//! The provider is asked to validate, plan, import and read made-up resources. It applies only
//! in a [`rehearsal`], where it can reach nothing but our listener.
//!
//! Two rules hold throughout. A message is a guess until a second probe confirms it. And silence is
//! not acceptance, since the field may never have been checked.

mod fields;
mod hosts;
mod ids;
mod plans;
mod process;
mod rehearsal;
mod relations;
mod scalars;
mod session;
mod startup;
mod subject;
mod survey;
mod workers;

use std::collections::BTreeSet;

use super::plugin::LoadedPlugin;
use crate::diagnostics::{Report, Severity};
use crate::facts::Facts;
use process::ProbeTarget;
pub use startup::Startup;
use subject::Mishap;
use survey::Survey;

/// A type is surveyed, and then rehearsed.
pub const STEPS_PER_TYPE: usize = 2;

/// The facts of those `types` that the provider has. `step` is called up to [`STEPS_PER_TYPE`] times for each.
///
/// What could not be learned is reported in warnings. It fails only if the provider does not start.
pub fn facts(
    plugin: &LoadedPlugin,
    startup: &Startup,
    types: &BTreeSet<String>,
    step: &(dyn Fn() + Sync),
    report: &mut Report,
) -> Result<Facts, String> {
    let schema = &plugin.schema;
    let target = ProbeTarget {
        binary: &plugin.binary,
        schema,
        startup: &startup.completed(&plugin.binary.name, &schema.provider.block),
    };
    let wanted = types.iter().filter_map(|name| schema.resource(name));
    let mut survey = survey::run(target, wanted.collect(), step)?;
    warn_of_gaps(&survey, &plugin.address, report);
    if let Err(reason) = rehearsal::run(target, &mut survey, step) {
        let message = format!(
            "the creates of {} were not rehearsed, so no lookups were learned: {reason}",
            plugin.address
        );
        report.add(Severity::Warning, None, message).help(
            "probe on Linux, as root or as a user who may make user namespaces; in a container, \
             that takes `--privileged`",
        );
    }
    Ok(Facts {
        source: Some(plugin.address.clone()),
        provider_version: plugin.binary.version.clone(),
        resources: survey.resources,
    })
}

fn warn_of_gaps(survey: &Survey, address: &str, report: &mut Report) {
    if let Some(reason) = &survey.unconfigured {
        let message = format!(
            "{address} could not be configured, so it may have told less of defaults, \
             replacement and IDs, and nothing of services: {reason}"
        );
        report.add(Severity::Warning, None, message).help(
            "give it made-up settings under `probe` in provider.yaml, and run `codegen probe`",
        );
    }
    for (mishap, types) in &survey.mishaps {
        let what = match mishap {
            Mishap::Crashed => "crashed on these types, so some of their facts may be missing",
            Mishap::Stalled => "stalled on these types, so the rest of their facts were skipped",
            Mishap::TooLarge => "has types that are too large to probe in full",
        };
        let lines = types
            .iter()
            .map(|(name, stage)| format!("\n  {name} ({stage})"));
        let message = format!("{address} {what}:{}", lines.collect::<String>());
        report.add(Severity::Warning, None, message);
    }
}
