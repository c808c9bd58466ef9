//! Planning, and what a plan means. Drift is never worked out in any other way.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use tfplugin::{Change, Error, Instance, Path, Plan, Value};

use super::Engine;
use super::paths::{Unstated, copy_at, differences, unstated};
use super::propose::propose;

/// What an object asks for. It holds secrets.
#[derive(Clone)]
pub struct Desired {
    pub arguments: Json,
    /// The same, in the schema's types.
    pub config: Value,
    /// Not enforced once the resource exists.
    pub ignored: Vec<Path>,
    pub digest: String,
}

pub struct Planned {
    pub instance: Instance,
    /// What the plan was made from, which its apply needs too.
    pub config: Value,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Create,
    NoChange,
    /// With the places that differ.
    Update(Vec<Path>),
    /// With the places that force it.
    Replace(Vec<Path>),
}

impl Engine<'_> {
    pub async fn plan_create(&self, desired: &Desired) -> Result<Planned, Error> {
        let plan = self.plan(&Instance::default(), &desired.config).await?;
        Ok(Planned {
            instance: plan.planned,
            config: desired.config.clone(),
            verdict: Verdict::Create,
        })
    }

    /// With `stated`, an input that neither it nor the arguments name keeps its present value.
    pub async fn plan_change(
        &self,
        prior: &Instance,
        desired: &Desired,
        stated: Option<&BTreeSet<String>>,
    ) -> Result<Planned, Error> {
        let mut left_alone = Vec::new();
        if let Some(stated) = stated {
            left_alone = unstated(self.block(), &desired.arguments);
            left_alone.retain(|it| !stated.contains(&it.path.to_string()));
        }
        let (computed, plain): (Vec<_>, Vec<_>) =
            left_alone.into_iter().partition(|it| it.is_computed);
        let mut kept = desired.ignored.clone();
        kept.extend(plain.into_iter().map(|it| it.path));
        let mut config = desired.config.clone();
        keep(&mut config, &prior.state, &kept);
        let mut plan = self.plan(prior, &config).await?;

        if plan.legacy_type_system {
            // The old SDK puts its defaults in, whatever it was given.
            keep(&mut plan.planned.state, &prior.state, &kept);
        } else {
            // The framework gives a default only to a computed attribute, and only a plan shows which.
            let defaulted = reset_by(&plan, &prior.state, computed);
            if !defaulted.is_empty() {
                keep(&mut config, &prior.state, &defaulted);
                kept.extend(defaulted);
                plan = self.plan(prior, &config).await?;
            }
        }
        let verdict = self.judge(&prior.state, &plan, &config, &kept);
        Ok(Planned {
            instance: plan.planned,
            config,
            verdict,
        })
    }

    async fn plan(&self, prior: &Instance, config: &Value) -> Result<Plan, Error> {
        let proposed = &propose(self.block(), &prior.state, config);
        let change = Change {
            prior,
            proposed,
            config,
        };
        self.timed("plan", self.process.provider.plan(self.resource, change))
            .await
    }

    fn judge(&self, prior: &Value, plan: &Plan, config: &Value, kept: &[Path]) -> Verdict {
        let planned = &plan.planned.state;
        let all = differences(self.block(), prior, planned);
        // A change makes outputs unknown, and they are its effect and not its cause.
        let is_effect =
            |path: &Path| *at(planned, path) == Value::Unknown && at(config, path).is_null();
        let (effects, mut causes): (Vec<_>, Vec<_>) = all.into_iter().partition(is_effect);
        let has_cause = !causes.is_empty();
        // Only a default can differ at a kept place, where the resource has no value.
        let is_kept = |path: &Path| at(prior, path).is_null() && kept.contains(path);
        causes.retain(|path| !is_kept(path));
        if causes.is_empty() && (has_cause || effects.is_empty()) {
            return Verdict::NoChange;
        }

        let mut forcing = plan.requires_replace.clone();
        forcing.retain(|path| at(prior, path) != at(planned, path) || self.is_write_only(path));
        forcing.sort();
        forcing.dedup();
        if forcing.iter().any(|path| !is_effect(path)) {
            forcing.retain(|path| !is_effect(path));
        }
        match (forcing.is_empty(), causes.is_empty()) {
            (false, _) => Verdict::Replace(forcing),
            (true, false) => Verdict::Update(causes),
            (true, true) => Verdict::Update(effects),
        }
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

fn keep(target: &mut Value, prior: &Value, paths: &[Path]) {
    paths
        .iter()
        .for_each(|path| copy_at(target, prior, &path.0));
}

fn at<'a>(value: &'a Value, path: &Path) -> &'a Value {
    value.at(path).unwrap_or(&Value::Null)
}
