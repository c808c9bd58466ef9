//! One resource type on the stage: its creates, and the looks that could come before them.

use std::collections::{BTreeMap, BTreeSet};

use super::cast::{Brief, Cast, Round, Surveyed};
use super::files::Props;
use super::reply::Vocabulary;
use super::request::Request;
use super::service::{Answer, Heard, Script};
use super::stage::{Played, Stage};
use crate::commands::probe::fields::{Config, FieldId, ROOT};
use crate::commands::probe::subject::instance;
use crate::glue::descriptor::Reading;
use crate::tfplugin::{Change, Error, Instance, Provider, Resource, Value};

/// Each costs a new process.
const MOST_CRASHES: usize = 4;

pub struct Player<'a, 's> {
    pub surveyed: Surveyed<'a>,
    pub resource: Resource<'a>,
    /// Whether each input that showed it either way names a local file.
    pub local_files: BTreeMap<FieldId, bool>,
    /// The provider could not be started again.
    pub failure: Option<String>,
    pub crashes: usize,
    stage: &'a mut Stage<'s>,
}

/// One rehearsed create.
pub struct Take {
    pub cast: Cast,
    pub script: Script,
    /// Null if the provider gave none.
    pub state: Value,
    pub heard: Heard,
    /// What the provider said, or that it crashed.
    pub error: Option<String>,
}

/// One look for a resource.
#[derive(Default)]
pub struct Look {
    pub requests: Vec<Request>,
    pub is_present: bool,
    pub has_crashed: bool,
    /// It waited for time to pass, as a provider does that retries.
    pub has_waited: bool,
    pub error: Option<String>,
}

impl Take {
    pub fn id(&self) -> Option<&str> {
        let id = self.state.get("id").and_then(Value::as_str);
        id.filter(|id| !id.is_empty())
    }

    pub fn first_write(&self) -> Option<&Request> {
        self.heard.requests.iter().find(|it| it.is_write())
    }

    /// What the provider asked once it had written.
    pub fn later_requests(&self) -> impl Iterator<Item = &Request> {
        let requests = self.heard.requests.iter();
        requests.skip_while(|it| !it.is_write()).skip(1)
    }
}

impl<'a, 's> Player<'a, 's> {
    pub fn new(surveyed: Surveyed<'a>, resource: Resource<'a>, stage: &'a mut Stage<'s>) -> Self {
        Self {
            surveyed,
            resource,
            local_files: BTreeMap::new(),
            failure: None,
            stage,
            crashes: 0,
        }
    }

    pub fn create(&mut self, brief: Brief, round: Round, script: Script) -> Take {
        let cast = self.surveyed.cast(brief, round);
        let (resource, config) = (self.resource, &self.surveyed.fields.value(&cast.config));
        let props = Props::lay_out(self.stage.folder(), &cast);
        let played = self.play(script, &cast, async |provider| {
            let change = Change {
                prior: &Instance::default(),
                proposed: config,
                config,
            };
            let planned = provider.plan(resource, change).await?.planned;
            provider
                .apply(resource, &Value::Null, &planned, config)
                .await
        });
        props.note_use(&played.heard, &mut self.local_files);
        let (state, error) = match played.result {
            Some(Ok(applied)) => {
                let error = applied.diagnostics.iter().find(|it| it.is_error());
                let error = error.map(ToString::to_string);
                (applied.instance.state, error)
            }
            Some(Err(error)) => (Value::Null, Some(error.to_string())),
            None => (Value::Null, Some("it crashed".into())),
        };
        Take {
            cast,
            script,
            state,
            heard: played.heard,
            error,
        }
    }

    /// Reads the state that a create gave.
    pub fn read_back(&mut self, take: &Take) -> Look {
        let resource = self.resource;
        let known = instance(take.state.clone());
        self.look_by(Answer::Absent, &take.cast, async |provider| {
            provider.read(resource, &known).await
        })
    }

    /// Looks as the running provider will.
    pub fn look(
        &mut self,
        cast: &Cast,
        id: &str,
        key: &BTreeSet<FieldId>,
        reading: Reading,
        answer: Answer,
    ) -> Look {
        let (resource, fields) = (self.resource, self.surveyed.fields);
        let mut located = Config::default();
        for (id, value) in cast.config.0.iter().filter(|(id, _)| key.contains(id)) {
            fields.set(&mut located, *id, value.clone());
        }
        let Value::Map(located) = fields.value(&located) else {
            return Look::default();
        };
        self.look_by(answer, cast, async |provider| {
            let mut stub = match reading {
                Reading::Import => provider.import(resource, id).await?.unwrap_or_default(),
                Reading::PlannedState => {
                    let has_id = resource.schema.block.attributes.contains_key("id");
                    let id = has_id.then(|| ("id".to_owned(), Value::from(id)));
                    instance(Value::Map(id.into_iter().collect()))
                }
            };
            let Value::Map(state) = &mut stub.state else {
                return Ok(stub);
            };
            state.extend(located);
            provider.read(resource, &stub).await
        })
    }

    /// Asks a data source, with each of these arguments taken from the input of the same name.
    pub fn search(
        &mut self,
        cast: &Cast,
        source: Resource,
        arguments: impl Iterator<Item = FieldId>,
    ) -> Look {
        let fields = self.surveyed.fields;
        let argument = |id| Some((fields[id].name.clone(), cast.config.0.get(&id)?.clone()));
        let config = Value::Map(arguments.filter_map(argument).collect());
        self.look_by(Answer::Success, cast, async |provider| {
            provider.read_data(source, &config).await.map(instance)
        })
    }

    fn look_by(
        &mut self,
        answer: Answer,
        cast: &Cast,
        call: impl AsyncFnOnce(&Provider) -> Result<Instance, Error>,
    ) -> Look {
        let played = self.play(Script::always(answer), cast, call);
        Look {
            requests: played.heard.requests,
            has_waited: played.was_stopped,
            error: played
                .result
                .as_ref()
                .and_then(|it| Some(it.as_ref().err()?.to_string())),
            has_crashed: played.result.is_none(),
            is_present: matches!(played.result, Some(Ok(found)) if !found.state.is_null()),
        }
    }

    fn play<T>(
        &mut self,
        script: Script,
        cast: &Cast,
        call: impl AsyncFnOnce(&Provider) -> Result<T, Error>,
    ) -> Played<T> {
        if self.crashes < MOST_CRASHES && self.failure.is_none() {
            match self.stage.play(script, &self.vocabulary(cast), call) {
                Ok(played) => {
                    self.crashes += usize::from(played.result.is_none());
                    return played;
                }
                Err(failure) => self.failure = Some(failure),
            }
        }
        Played {
            result: None,
            was_stopped: false,
            heard: Heard::default(),
        }
    }

    fn vocabulary(&self, cast: &Cast) -> Vocabulary {
        let fields = self.surveyed.fields;
        let inputs = cast.inputs.iter().filter(|it| fields[it.id].parent == ROOT);
        let attributes = self.resource.schema.block.attributes.iter();
        let outputs = attributes.filter(|(_, it)| !it.presence.is_input());
        Vocabulary {
            terraform_type: self.surveyed.name.into(),
            inputs: inputs
                .map(|it| (fields[it.id].name.clone(), it.text.clone()))
                .collect(),
            outputs: outputs.map(|(name, _)| name.clone()).collect(),
        }
    }
}
