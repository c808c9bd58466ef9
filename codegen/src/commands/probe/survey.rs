//! Probing many resource types, with a provider process on each core.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::fields::{self, Fields};
use super::plans::Planner;
use super::process::ProbeTarget;
use super::scalars::Samples;
use super::session::Session;
use super::subject::{Mishap, ProbedType, Stage};
use super::{hosts, ids, relations, scalars, workers};
use crate::facts::{FieldFacts, ResourceFacts};
use crate::tfplugin::Resource;

#[derive(Default)]
pub struct Survey {
    pub resources: BTreeMap<String, ResourceFacts>,
    /// Valid values for each type's fields.
    pub samples: BTreeMap<String, Samples>,
    /// The types whose facts are incomplete, each with the stage in which it happened.
    pub mishaps: BTreeMap<Mishap, BTreeMap<String, Stage>>,
    /// Why the provider could not be configured, if it could not.
    pub unconfigured: Option<String>,
}

/// Calls `step` after each type. What is learned of one type does not depend on the others.
pub fn run(
    target: ProbeTarget,
    mut wanted: Vec<Resource>,
    step: &(dyn Fn() + Sync),
) -> Result<Survey, String> {
    // The largest go first, so that no worker is left alone with one at the end.
    wanted.sort_by_cached_key(|resource| fields::size(&resource.schema.block));
    let survey = Mutex::new(Survey::default());
    workers::share(wanted, |resources| {
        let mut session = Session::start(target)?;
        for resource in resources {
            let fields = Fields::of(&resource.schema.block);
            let mut subject = ProbedType::new(resource, &fields, &mut session);
            let learned = learn(&mut subject);
            let mut survey = survey.lock().unwrap_or_else(PoisonError::into_inner);
            survey.add(subject, learned)?;
            survey.unconfigured = session.process.unconfigured().map(String::from);
            step();
        }
        Ok(())
    })?;
    Ok(survey.into_inner().unwrap_or_else(PoisonError::into_inner))
}

impl Survey {
    fn add(
        &mut self,
        subject: ProbedType,
        (facts, samples): (ResourceFacts, Samples),
    ) -> Result<(), String> {
        let name = subject.resource.name;
        self.resources.insert(name.into(), facts);
        self.samples.insert(name.into(), samples);
        for (mishap, stage) in subject.mishaps {
            let types = self.mishaps.entry(mishap).or_default();
            types.entry(name.into()).or_insert(stage);
        }
        subject.failure.map_or(Ok(()), Err)
    }
}

fn learn(subject: &mut ProbedType) -> (ResourceFacts, Samples) {
    let fields = subject.fields;
    subject.begin(Stage::Validation);
    subject.identify();
    let mut web = relations::guess(subject);
    subject.begin(Stage::Validation);
    let scalars::Scalars { mut facts, samples } = scalars::learn(subject, &mut web);

    subject.begin(Stage::Planning);
    let mut planner = Planner {
        subject,
        samples: &samples,
    };
    for id in planner.immutable() {
        facts.entry(id).or_default().immutable = true;
    }
    for (id, default) in planner.defaults() {
        facts.entry(id).or_default().default = Some(default);
    }
    subject.begin(Stage::Validation);
    let relations = relations::confirm(subject, &web);

    subject.begin(Stage::Import);
    let import = ids::learn(subject);
    let mut service_host = None;
    if subject.is_configured() {
        subject.begin(Stage::Read);
        service_host = hosts::learn(subject, &samples, import.states);
    }

    facts.retain(|_, facts| *facts != FieldFacts::default());
    let by_path = facts
        .into_iter()
        .map(|(id, it)| (fields[id].path.clone(), it));
    let facts = ResourceFacts {
        lookup: None,
        fields: by_path.collect(),
        id_example: import.example,
        id_template: import.template,
        importable: import.importable,
        relations,
        service_host,
    };
    (facts, samples)
}
