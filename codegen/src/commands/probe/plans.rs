//! Learning from plans: which fields replace the resource when they change, and their defaults.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::{Collection, Config, FieldId, LeafType, ROOT};
use super::scalars::Samples;
use super::subject::ProbedType;
use crate::tfplugin::{JsonForm, Plan, Value};

/// How many failed plans one search for the fields to blame may cost.
const MOST_FAILURES: usize = 24;

pub struct Planner<'p, 'a, 's> {
    pub subject: &'p mut ProbedType<'a, 's>,
    pub samples: &'p Samples,
}

/// One of a field's two samples.
#[derive(Clone, Copy)]
enum Sample {
    First,
    Second,
}

/// What changing a field did to the plan.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Replaced,
    /// The plan names this object around the field, which others in it may have caused.
    ReplacedVia(FieldId),
    Updated,
    /// The provider saw no difference.
    Suppressed,
}

type Ids = BTreeSet<FieldId>;

impl Planner<'_, '_, '_> {
    /// The fields whose every change replaces the resource.
    pub fn immutable(&mut self) -> Ids {
        let fields = self.subject.fields;
        let has_state = |id: &FieldId| !fields[*id].write_only;
        let leaves: Vec<FieldId> = fields.leaves().filter(has_state).collect();
        // The old SDK flags a create too, but never for a field that replaces only sometimes.
        let flagged = self.flagged_on_create(&leaves, |_| Value::Unknown);
        if self.subject.legacy && flagged.is_empty() {
            return flagged;
        }
        let legacy = self.subject.legacy;
        let is_flagged = |id: &FieldId| {
            let mut sets = fields
                .lineage(*id)
                .filter(|it| fields[*it].layers.contains(&Collection::Set));
            flagged.contains(id) || sets.any(|set| flagged.contains(&set))
        };
        let candidates = leaves
            .iter()
            .copied()
            .filter(|id| !legacy || is_flagged(id));
        let effects = self.effects_of_updates(&candidates.collect::<Vec<_>>());

        let mut immutable = Ids::new();
        let mut unsettled = Vec::new();
        let mut objects = flagged.clone();
        for id in leaves {
            match effects.get(&id) {
                Some(Effect::Replaced) => _ = immutable.insert(id),
                Some(Effect::ReplacedVia(object)) => {
                    immutable.insert(id);
                    objects.insert(*object);
                }
                None | Some(Effect::Suppressed) if flagged.contains(&id) => unsettled.push(id),
                _ => {}
            }
        }
        let samples = self.samples;
        let again = self.flagged_on_create(&unsettled, |id| samples[&id][1].clone());
        immutable.extend(unsettled.into_iter().filter(|id| again.contains(id)));
        self.add_objects(&mut immutable, &objects);
        immutable
    }

    /// What two creates with different inputs both plan for a field that is unset.
    pub fn defaults(&mut self) -> BTreeMap<FieldId, serde_json::Value> {
        let fields = self.subject.fields;
        let legacy = self.subject.legacy;
        // Only these can have one: the old SDK's are not computed, and the framework's are.
        let may_have = |id: &FieldId| !fields[*id].required && fields[*id].computed != legacy;
        let open: Vec<FieldId> = fields.leaves().filter(may_have).collect();
        let parents: Ids = open.iter().map(|id| fields[*id].parent).collect();

        let mut defaults = BTreeMap::new();
        self.by_halves(&Vec::from_iter(parents), &mut |planner, objects| {
            let [first, second] =
                [Sample::First, Sample::Second].map(|it| planner.config(objects, it));
            let first = planner.subject.plan(None, &first)?.planned.state;
            let planned = |id: &FieldId| Some((*id, fields.whole_in(&first, *id)?));
            let mut found: Vec<(FieldId, &Value)> = open.iter().filter_map(planned).collect();
            found.retain(|(_, value)| planner.is_telling(value));
            if !found.is_empty() {
                let second = planner.subject.plan(None, &second)?.planned.state;
                found.retain(|(id, value)| fields.whole_in(&second, *id) == Some(value));
            }
            defaults.extend(
                found
                    .iter()
                    .map(|(id, it)| (*id, it.to_json(JsonForm::Plain))),
            );
            Some(())
        });
        defaults
    }

    /// The old SDK invents zeros, and what comes from our own configuration is no default.
    fn is_telling(&self, planned: &Value) -> bool {
        match planned {
            Value::Bool(flag) => *flag,
            Value::Number(number) => number.as_i64() != Some(0),
            Value::String(text) => !text.is_empty() && !self.subject.startup.shows_in(text),
            Value::List(items) | Value::Set(items) => {
                !items.is_empty() && items.iter().all(|item| self.is_telling(item))
            }
            _ => false,
        }
    }

    fn flagged_on_create(&mut self, leaves: &[FieldId], value: impl Fn(FieldId) -> Value) -> Ids {
        let mut flagged = Ids::new();
        self.by_halves(leaves, &mut |planner, part| {
            let mut config = planner.config(part, Sample::First);
            config.0.extend(part.iter().map(|id| (*id, value(*id))));
            let plan = planner.subject.plan(None, &config)?;
            flagged.extend(planner.flagged(&plan));
            Some(())
        });
        flagged
    }

    /// The effect that changing each field has in both directions. A disk that can grow but not
    /// shrink is replaced in only one.
    fn effects_of_updates(&mut self, leaves: &[FieldId]) -> BTreeMap<FieldId, Effect> {
        let mut together = BTreeMap::new();
        self.by_halves(leaves, &mut |planner, part| {
            together.extend(planner.change(part)?);
            Some(())
        });
        for (id, effect) in &mut together {
            let needs_second_probe = match effect {
                Effect::Replaced => !self.subject.legacy,
                Effect::ReplacedVia(_) => true,
                Effect::Updated | Effect::Suppressed => false,
            };
            if needs_second_probe {
                let alone = self.change(&[*id]).and_then(|mut it| it.remove(id));
                *effect = alone.unwrap_or(Effect::Suppressed);
            }
        }
        together
    }

    fn change(&mut self, changed: &[FieldId]) -> Option<BTreeMap<FieldId, Effect>> {
        let first = self.config(changed, Sample::First);
        let mut second = first.clone();
        second
            .0
            .extend(changed.iter().map(|id| (*id, self.samples[id][1].clone())));
        let there = self.effects(&first, &second, changed)?;
        let back = self.effects(&second, &first, changed)?;
        let both_ways = |(there, back)| match (there, back) {
            _ if there == back => there,
            (Effect::Updated, _) | (_, Effect::Updated) => Effect::Updated,
            _ => Effect::Suppressed,
        };
        let effects = there.into_iter().zip(back).map(both_ways);
        Some(changed.iter().copied().zip(effects).collect())
    }

    fn effects(&mut self, from: &Config, to: &Config, changed: &[FieldId]) -> Option<Vec<Effect>> {
        let fields = self.subject.fields;
        let plan = self.subject.plan(Some(from), to)?;
        let flagged = self.flagged(&plan);
        let effect =
            |id: &FieldId| match fields.lineage(*id).filter(|it| flagged.contains(it)).last() {
                Some(named) if named == *id => Effect::Replaced,
                Some(object) => Effect::ReplacedVia(object),
                None if fields.leaf_in(&plan.planned.state, *id) == to.0.get(id)
                    && from.0.get(id) != to.0.get(id) =>
                {
                    Effect::Updated
                }
                None => Effect::Suppressed,
            };
        Some(changed.iter().map(effect).collect())
    }

    /// An object is immutable if the plan names it, or one around it, and all its members are.
    fn add_objects(&self, immutable: &mut Ids, named: &Ids) {
        let fields = self.subject.fields;
        for id in fields.ids().rev() {
            let field = &fields[id];
            let is_named = fields.lineage(id).any(|it| named.contains(&it));
            let is_whole =
                field.leaf == LeafType::Object && !field.cut && !field.children.is_empty();
            if is_named && is_whole && field.children.iter().all(|it| immutable.contains(it)) {
                immutable.insert(id);
            }
        }
    }

    fn flagged(&self, plan: &Plan) -> Ids {
        let paths = plan.requires_replace.iter();
        let ids = paths.filter_map(|path| self.subject.fields.find(path.attributes()));
        ids.filter(|id| *id != ROOT).collect()
    }

    /// These fields, and what is required in each object that they bring with them.
    fn config(&self, wanted: &[FieldId], sample: Sample) -> Config {
        let fields = self.subject.fields;
        let mut present: Ids = wanted.iter().flat_map(|id| fields.lineage(*id)).collect();
        for id in fields.ids().filter(|id| fields[*id].required) {
            if fields[id].parent == ROOT || present.contains(&fields[id].parent) {
                present.insert(id);
            }
        }
        let value = |id| {
            self.samples
                .get(&id)
                .map_or(Value::Null, |it| it[sample as usize].clone())
        };
        Config(present.into_iter().map(|id| (id, value(id))).collect())
    }

    /// Runs `attempt` on all of `ids`, and where it fails on each half, since a resource's own
    /// checks refuse some fields together.
    fn by_halves(
        &mut self,
        ids: &[FieldId],
        attempt: &mut dyn FnMut(&mut Self, &[FieldId]) -> Option<()>,
    ) {
        let mut pending = std::collections::VecDeque::from([ids]);
        let mut failures = 0;
        while let Some(part) = pending.pop_front() {
            if part.is_empty() || attempt(self, part).is_some() {
                continue;
            }
            failures += 1;
            if failures == MOST_FAILURES || self.subject.is_spent() {
                return;
            }
            if part.len() > 1 {
                let (first, second) = part.split_at(part.len() / 2);
                pending.extend([first, second]);
            }
        }
    }
}
