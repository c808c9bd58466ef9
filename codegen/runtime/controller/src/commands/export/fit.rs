//! Making a resource block with which Terraform plans what the controller would, which is mostly nothing.

use serde_json::Value as Json;
use support::glue::descriptor::{Field, FieldSource};
use support::glue::{AttributePath, PathStep};

use crate::backend::plugin::Trial;
use crate::backend::{Fault, Resource};
use crate::reconcile::Holding;

/// Ignoring one change can uncover another.
const MOST_ROUNDS: usize = 4;

pub struct Fitted {
    pub arguments: Json,
    pub ignored: Vec<AttributePath>,
    /// Some of those are ignored only because the importer does not give them.
    pub has_unread: bool,
    /// What Terraform's first plan would change all the same.
    pub changes: Vec<AttributePath>,
}

/// `start` is the resource as Terraform's state will have it.
pub async fn fit(trial: &Trial, holding: &Holding, start: &Resource) -> Result<Fitted, Fault> {
    let desired = &holding.planned.desired;
    let mut fitted = Fitted {
        arguments: desired.arguments.clone(),
        ignored: desired.ignored.clone(),
        has_unread: false,
        changes: Vec::new(),
    };
    let pending = &holding.planned.plan.differences;
    let unwanted = |changes: &[AttributePath], ignored: &[AttributePath]| {
        let is_pending = |path: &AttributePath| pending.iter().any(|it| overlap(&it.path, path));
        Vec::from_iter(
            changes
                .iter()
                .filter(|it| !is_pending(it) && !ignored.contains(it))
                .cloned(),
        )
    };

    // An adopted resource keeps what its spec leaves out, and Terraform would reset that.
    let resets = trial
        .changes(&holding.resource, &fitted.arguments, &fitted.ignored)
        .await?;
    let mut kept = unwanted(&resets, &fitted.ignored);
    // Nobody has said what is secret in a field that the API lacks, so that is ignored instead.
    kept.retain(|path| is_in_the_api(&holding.session.variant.fields, path));
    if !kept.is_empty() {
        let (inputs, mut fuller) = (
            trial.inputs_of(&holding.resource).await?,
            fitted.arguments.clone(),
        );
        kept.iter()
            .for_each(|path| fill(&mut fuller, &inputs, path));
        if trial
            .changes(&holding.resource, &fuller, &fitted.ignored)
            .await
            .is_ok()
        {
            fitted.arguments = fuller;
        }
    }

    for round in 1.. {
        fitted.changes = trial
            .changes(start, &fitted.arguments, &fitted.ignored)
            .await?;
        let mut unread = unwanted(&fitted.changes, &fitted.ignored);
        unread.retain(|path| is_input(trial, holding, path));
        if unread.is_empty() || round == MOST_ROUNDS {
            break;
        }
        fitted.ignored.extend(unread);
        fitted.has_unread = true;
    }
    // The old SDK plans an update for an output that its importer left unset, unless that is ignored too.
    let outputs = unwanted(&fitted.changes, &fitted.ignored);
    if !outputs.is_empty() {
        let ignored = [&fitted.ignored[..], &outputs].concat();
        let rest = trial.changes(start, &fitted.arguments, &ignored).await?;
        if rest.is_empty() && outputs.iter().all(|path| !is_derived(holding, path)) {
            (fitted.ignored, fitted.changes, fitted.has_unread) = (ignored, rest, true);
        }
    }
    fitted.ignored.sort();
    Ok(fitted)
}

fn overlap(a: &AttributePath, b: &AttributePath) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

fn is_in_the_api(fields: &[Field], path: &[PathStep]) -> bool {
    match path {
        [] => true,
        [PathStep::Attribute(name), rest @ ..] => fields.iter().any(|it| {
            it.terraform_name == *name
                && it.source != FieldSource::Ignored
                && is_in_the_api(&it.fields, rest)
        }),
        [PathStep::Index(_) | PathStep::Key(_), rest @ ..] => is_in_the_api(fields, rest),
    }
}

fn is_input(trial: &Trial, holding: &Holding, path: &AttributePath) -> bool {
    let (variant, Some(PathStep::Attribute(name))) = (holding.session.variant, path.first()) else {
        return false;
    };
    let schemas = &trial.schemas.provider.resources;
    let schema = schemas.get(&variant.terraform_type);
    let attribute = schema.and_then(|it| it.block.attributes.get(name));
    !is_derived(holding, path) && attribute.is_none_or(|it| it.presence.is_input())
}

/// Ignoring such an attribute would hide real changes: `tags_all` follows from `tags`.
fn is_derived(holding: &Holding, path: &AttributePath) -> bool {
    let (fields, Some(PathStep::Attribute(name))) = (&holding.session.variant.fields, path.first())
    else {
        return false;
    };
    let is_sum = |it: &Field| it.terraform_name == *name && it.summed_up(fields).is_some();
    name == "id" || fields.iter().any(is_sum)
}

/// Copies the value at a path, if the arguments have the object around it and leave it out.
fn fill(arguments: &mut Json, inputs: &Json, path: &[PathStep]) {
    match (path, arguments) {
        ([PathStep::Attribute(name)], Json::Object(members)) => {
            let member = members.entry(name).or_insert(Json::Null);
            if member.is_null() {
                *member = inputs[name].clone();
            }
        }
        ([PathStep::Attribute(name) | PathStep::Key(name), rest @ ..], Json::Object(members)) => {
            members
                .get_mut(name)
                .into_iter()
                .for_each(|it| fill(it, &inputs[name], rest));
        }
        ([PathStep::Index(index), rest @ ..], Json::Array(items)) => {
            items
                .get_mut(*index)
                .into_iter()
                .for_each(|it| fill(it, &inputs[index], rest));
        }
        _ => {}
    }
}
