//! Rehearsing creates, to learn how a resource that a create would take over is looked for.
//!
//! The provider really applies, against a listener that plays its service. So it runs only on a
//! [sealed](seal) thread, where that listener is all there is, and confined to its own folder.

mod assigned;
mod attempts;
mod cast;
mod files;
mod id_form;
mod lookup;
mod origin;
mod player;
mod reply;
mod request;
mod service;
mod setting;
mod stage;
mod ways;

use std::collections::BTreeMap;

use super::fields::{Fields, LeafType};
use super::process::ProbeTarget;
use super::survey::Survey;
use super::workers;
use crate::commands::plugin::seal;
use crate::glue::descriptor::Lookup;
use crate::guess::local_files::may_name_file;
use crate::tfplugin::Sandbox;
use cast::{Breadth, Round, Surveyed};
use player::Player;
use service::{Answer, Script};
use stage::Stage;

/// What the rehearsal of one type showed.
struct Shown {
    terraform_type: String,
    lookup: Lookup,
    /// By path.
    local_files: BTreeMap<String, bool>,
}

/// Adds to the survey's facts, and calls `step` after each type. A failure adds nothing.
pub fn run(
    target: ProbeTarget,
    survey: &mut Survey,
    step: &(dyn Fn() + Sync),
) -> Result<(), String> {
    if survey.unconfigured.is_some() || survey.resources.is_empty() {
        return Ok(());
    }
    Sandbox::check_support().map_err(|error| error.to_string())?;
    let startup = &target.startup.for_rehearsal(&target.schema.provider.block);
    let target = ProbeTarget { startup, ..target };
    let surveyed = &*survey;
    let shown = workers::share(surveyed.resources.keys().collect(), |names| {
        let rehearse_all = || {
            let mut stage = Stage::new(target)?;
            if let Some(reason) = stage.process.unconfigured() {
                return Err(format!("in a sandbox it cannot be configured: {reason}"));
            }
            let each = names.map(|name| rehearse(name, surveyed, &mut stage).inspect(|_| step()));
            each.collect::<Result<Vec<_>, _>>()
        };
        seal::run(&target.binary.path, rehearse_all).map_err(|error| error.to_string())?
    })?;
    for shown in shown.into_iter().flatten() {
        let facts = survey.resources.entry(shown.terraform_type).or_default();
        facts.lookup = Some(shown.lookup);
        for (path, is_local) in shown.local_files {
            facts.fields.entry(path).or_default().local_file = Some(is_local);
        }
    }
    Ok(())
}

fn rehearse(name: &str, survey: &Survey, stage: &mut Stage) -> Result<Shown, String> {
    let ProbeTarget {
        schema, startup, ..
    } = stage.process.target;
    let resource = schema
        .resource(name)
        .ok_or("a surveyed type is not in the schema")?;
    let fields = &Fields::of(&resource.schema.block);
    let surveyed = Surveyed {
        name,
        fields,
        facts: &survey.resources[name],
        samples: &survey.samples[name],
        startup,
        schema,
    };
    let mut player = Player::new(surveyed, resource, stage);
    try_suspected_files(&mut player);
    let lookup = lookup::learn(&mut player);
    let mut local_files = player.local_files;
    local_files.retain(|id, is_local| *is_local || may_name_file(&fields[*id].name));
    let by_path = local_files
        .into_iter()
        .map(|(id, it)| (fields[id].path.clone(), it));
    player.failure.map_or(Ok(()), Err)?;
    Ok(Shown {
        terraform_type: name.into(),
        lookup,
        local_files: by_path.collect(),
    })
}

/// Each gets a create of its own, since a rival or an earlier error could keep it from being used.
fn try_suspected_files(player: &mut Player) {
    const MOST: usize = 6;
    let surveyed = player.surveyed;
    let suspects = surveyed.fields.leaves().filter(|id| {
        let field = &surveyed.fields[*id];
        field.leaf == LeafType::String && may_name_file(&field.name)
    });
    for id in suspects.take(MOST) {
        let brief = surveyed.brief(Breadth::Required, Some(id));
        let script = Script {
            reads: Answer::Absent,
            ..Script::always(Answer::Denied)
        };
        player.create(brief, Round::First, script);
    }
}
