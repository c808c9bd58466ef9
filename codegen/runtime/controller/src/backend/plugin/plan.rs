//! Planning, and what a plan means. Drift is never worked out in any other way.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use support::glue::descriptor::{Field, FieldSource};
use support::glue::{AttributePath, PathStep};
use tfplugin::{Change, Error, Instance, JsonForm, Path, Plan, Step, Value};

use super::call::Engine;
use super::paths::{Unstated, copy_at, differences, stated_paths, unstated};
use super::propose::{as_configuration, propose};
use super::unknowns;
use crate::backend::interface::{self, Desired, Difference, Prepared, Prior, Verdict};
use crate::backend::unknown;

/// What an apply needs.
pub struct Planned {
    /// The resource as it was read. Null for a create.
    pub before: Value,
    /// The state that the plan started from.
    pub prior: Value,
    pub instance: Instance,
    pub config: Value,
    /// The places that change.
    pub paths: Vec<Path>,
}

/// The places that a plan changes.
struct Judgement {
    causes: Vec<Path>,
    /// Those that need a replacement.
    forcing: Vec<Path>,
}

impl Engine {
    /// `prepare` turns what an apply needs into the means to run it.
    pub async fn plan_for(
        &self,
        prior: Option<Prior<'_>>,
        desired: &Desired,
        prepare: impl FnOnce(Planned) -> Box<dyn Prepared>,
    ) -> Result<interface::Plan, Error> {
        let mut config = self.value(&desired.arguments)?;
        if desired.is_foreseen {
            unknowns::from_text(&mut config);
        }
        if !desired.is_validated && !self.variant.handling.skips_validation {
            let call = self.process.provider.validate(self.resource(), &config);
            self.ask("validate", call).await?;
        }
        let mut start = Instance::default();
        if let Some(prior) = prior {
            start = self.load(&prior.resource.stored).await?;
        }
        let before = start.state.clone();
        let (plan, judgement) = match prior {
            Some(prior) => {
                self.plan_change(&mut start, prior, &mut config, desired)
                    .await?
            }
            None => {
                let causes = differences(self.block(), &self.block().empty_value(), &config);
                let forcing = Vec::new();
                (
                    self.plan(&start, &config).await?,
                    Judgement { causes, forcing },
                )
            }
        };
        let verdict = match (prior, &judgement.causes[..], &judgement.forcing[..]) {
            (None, ..) => Verdict::Create,
            (Some(_), [], []) => Verdict::NoChange,
            (Some(_), _, []) => Verdict::Update,
            (Some(_), ..) => Verdict::Replace,
        };
        let is_adopted = prior.is_some_and(|it| it.stated.is_some());
        Ok(interface::Plan {
            verdict,
            values: match verdict {
                Verdict::NoChange => Json::Null,
                _ => plan.planned.state.to_json(JsonForm::Plain),
            },
            differences: match verdict {
                Verdict::NoChange => Vec::new(),
                _ => judgement.differences(&before, &self.with_unknown_texts(&plan.planned.state)),
            },
            stated: match is_adopted {
                true => stated_paths(self.block(), &desired.arguments),
                false => BTreeSet::new(),
            },
            prepared: prepare(Planned {
                before,
                prior: start.state,
                instance: plan.planned,
                config,
                paths: judgement.causes,
            }),
        })
    }

    fn with_unknown_texts(&self, planned: &Value) -> Value {
        let mut planned = planned.clone();
        unknowns::to_text(
            &mut planned,
            &self.block().implied_type(),
            &unknown::text(""),
        );
        planned
    }

    async fn plan_change(
        &self,
        start: &mut Instance,
        prior: Prior<'_>,
        config: &mut Value,
        desired: &Desired,
    ) -> Result<(Plan, Judgement), Error> {
        for path in prior.unset {
            clear(&mut start.state, &terraform_path(path).0);
        }
        let (computed, plain): (Vec<_>, Vec<_>) = self
            .left_alone(prior, desired)
            .into_iter()
            .partition(|it| it.is_computed);
        let mut kept: Vec<Path> = desired.ignored.iter().map(terraform_path).collect();
        kept.extend(plain.into_iter().map(|it| it.path));
        let present = || as_configuration(self.block(), &start.state);
        if !kept.is_empty() {
            keep(config, &present(), &kept);
        }
        let mut plan = match self.plan(start, config).await {
            // The old SDK stores an unset text as an empty one, which its checks may then refuse.
            Err(refusal @ Error::Refused(_)) if !kept.is_empty() => {
                keep(config, &without_empty_texts(present()), &kept);
                let again = self.plan(start, config).await.ok();
                again.filter(|it| it.legacy_type_system).ok_or(refusal)?
            }
            planned => planned?,
        };

        if plan.legacy_type_system {
            // The old SDK puts its defaults in, whatever it was given.
            keep(&mut plan.planned.state, &start.state, &kept);
        } else {
            // The framework gives a default only to a computed attribute, and only a plan shows which.
            let defaulted = reset_by(&plan, &start.state, computed);
            if !defaulted.is_empty() {
                keep(config, &present(), &defaulted);
                kept.extend(defaulted);
                plan = self.plan(start, config).await?;
            }
        }
        let judgement = self.judge(&start.state, &plan, config, &kept);
        Ok((plan, judgement))
    }

    /// The inputs that the arguments leave out, and that keep their present values for all that.
    fn left_alone(&self, prior: Prior<'_>, desired: &Desired) -> Vec<Unstated> {
        let fields = &self.variant.fields;
        let mut inputs = unstated(self.block(), &desired.arguments);
        inputs.retain(|Unstated { path, .. }| {
            let is_listed = |name: &String| path.attributes().next() == Some(name);
            prior
                .stated
                .is_some_and(|stated| !stated.contains(&path.to_string()))
                || desired.left_alone.iter().any(is_listed)
                || is_out_of_the_api(fields, path)
        });
        inputs
    }

    pub async fn plan(&self, prior: &Instance, config: &Value) -> Result<Plan, Error> {
        let proposed = &propose(self.block(), &prior.state, config);
        let change = Change {
            prior,
            proposed,
            config,
        };
        self.ask("plan", self.process.provider.plan(self.resource(), change))
            .await
    }

    fn judge(&self, prior: &Value, plan: &Plan, config: &Value, kept: &[Path]) -> Judgement {
        let planned = &plan.planned.state;
        let all = differences(self.block(), prior, planned);
        // A change makes outputs unknown, and they are its effect and not its cause.
        let is_unset = |it: &Value| match it {
            // That is how a configuration leaves out a block.
            Value::List(items) | Value::Set(items) => items.is_empty(),
            other => other.is_null(),
        };
        let is_effect =
            |path: &Path| *at(planned, path) == Value::Unknown && is_unset(at(config, path));
        let (effects, mut causes): (Vec<_>, Vec<_>) = all.into_iter().partition(is_effect);
        let has_cause = !causes.is_empty();
        // Only a default can differ at a kept place, where the resource has no value.
        causes.retain(|path| !(at(prior, path).is_null() && kept.contains(path)));
        let is_unchanged = causes.is_empty() && (has_cause || effects.is_empty());

        // A write-only value is in no state, so only the provider can know that it changed.
        let mut forcing = plan.requires_replace.clone();
        forcing.retain(|path| {
            self.is_write_only(path) || !is_unchanged && at(prior, path) != at(planned, path)
        });
        forcing.sort();
        forcing.dedup();
        if forcing.iter().any(|path| !is_effect(path)) {
            forcing.retain(|path| !is_effect(path));
        }
        if causes.is_empty() && forcing.is_empty() && !is_unchanged {
            causes = effects;
        }
        Judgement { causes, forcing }
    }

    fn is_write_only(&self, path: &Path) -> bool {
        let mut block = self.block();
        for name in path.attributes() {
            let attribute = block.attributes.get(name);
            let nested = attribute.and_then(|it| it.nested.as_deref());
            match nested.or(block.blocks.get(name)) {
                _ if attribute.is_some_and(|it| it.write_only) => return true,
                Some(nested) => block = &nested.block,
                None => break,
            }
        }
        false
    }
}

impl Judgement {
    fn differences(&self, before: &Value, planned: &Value) -> Vec<Difference> {
        let overlap = |a: &Path, b: &Path| a.0.starts_with(&b.0) || b.0.starts_with(&a.0);
        let is_shown = |path: &&Path| self.causes.iter().any(|cause| overlap(cause, path));
        let unshown = self.forcing.iter().filter(|path| !is_shown(path));
        let difference = |path: &Path| Difference {
            path: path.0.iter().map(plain_step).collect(),
            from: at(before, path).to_json(JsonForm::Plain),
            to: Some(at(planned, path))
                .filter(|it| {
                    **it != Value::Unknown && !it.as_str().is_some_and(unknown::is_in_text)
                })
                .map(|it| it.to_json(JsonForm::Plain)),
            forces_replacement: self.forcing.iter().any(|forcing| overlap(forcing, path)),
        };
        self.causes.iter().chain(unshown).map(difference).collect()
    }
}

/// Whether the mapping ignores the field, so that no spec can say what it should be.
fn is_out_of_the_api(mut fields: &[Field], path: &Path) -> bool {
    for name in path.attributes() {
        match fields.iter().find(|field| field.terraform_name == name) {
            Some(field) if field.source == FieldSource::Ignored => return true,
            Some(field) => fields = &field.fields,
            None => break,
        }
    }
    false
}

fn without_empty_texts(value: Value) -> Value {
    let each = |items: Vec<Value>| items.into_iter().map(without_empty_texts);
    match value {
        Value::String(text) if text.is_empty() => Value::Null,
        Value::List(items) => Value::List(each(items).collect()),
        Value::Set(items) => Value::set(each(items)),
        Value::Map(members) => Value::Map(
            members
                .into_iter()
                .map(|(name, it)| (name, without_empty_texts(it)))
                .collect(),
        ),
        other => other,
    }
}

fn clear(value: &mut Value, path: &[Step]) {
    match (path, value) {
        ([], value) => *value = Value::Null,
        ([Step::Attribute(name) | Step::Key(name), rest @ ..], Value::Map(members)) => {
            members
                .get_mut(name)
                .into_iter()
                .for_each(|it| clear(it, rest));
        }
        ([Step::Index(index), rest @ ..], Value::List(items) | Value::Set(items)) => {
            items
                .get_mut(*index)
                .into_iter()
                .for_each(|it| clear(it, rest));
        }
        _ => {}
    }
}

pub fn terraform_path(path: &AttributePath) -> Path {
    let step = |step: &PathStep| match step {
        PathStep::Attribute(name) => Step::Attribute(name.clone()),
        PathStep::Key(key) => Step::Key(key.clone()),
        PathStep::Index(index) => Step::Index(*index),
    };
    Path(path.iter().map(step).collect())
}

pub fn plain_step(step: &Step) -> PathStep {
    match step {
        Step::Attribute(name) => PathStep::Attribute(name.clone()),
        Step::Key(key) => PathStep::Key(key.clone()),
        Step::Index(index) => PathStep::Index(*index),
    }
}

/// The places among `candidates` to which a plan gives another known value.
fn reset_by(plan: &Plan, prior: &Value, candidates: Vec<Unstated>) -> Vec<Path> {
    let is_reset = |path: &Path| {
        let planned = at(&plan.planned.state, path);
        planned.is_known() && planned != at(prior, path)
    };
    candidates
        .into_iter()
        .map(|it| it.path)
        .filter(is_reset)
        .collect()
}

pub fn keep(target: &mut Value, prior: &Value, paths: &[Path]) {
    paths
        .iter()
        .for_each(|path| copy_at(target, prior, &path.0));
}

pub fn at<'a>(value: &'a Value, path: &Path) -> &'a Value {
    value.at(path).unwrap_or(&Value::Null)
}
