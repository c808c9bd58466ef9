//! One resource type under probe: the questions that can be put, and the limits on them.

use std::fmt;

use super::fields::{Config, Fields, looks_legacy};
use super::session::{Reply, Requests, Session};
use super::startup::Startup;
use crate::tfplugin::{Change, Diagnostic, Error, Instance, Plan, Provider, Resource, Value};

/// A stage's calls, times the size of the schema. Counting calls, and not time, gives the same
/// facts on every machine.
const STAGE_WORK: usize = 400_000;
const MOST_CALLS: usize = 2500;
/// Validating costs little more in a large schema, unlike the other calls.
const FEWEST_VALIDATIONS: usize = 400;
const FEWEST_CALLS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Validation,
    Planning,
    Import,
    Read,
}

/// Why a stage was left unfinished.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mishap {
    Crashed,
    Stalled,
    TooLarge,
}

pub struct ProbedType<'a, 's> {
    pub resource: Resource<'a>,
    pub fields: &'a Fields,
    pub startup: &'a Startup,
    /// It is written with the old SDK, and not the plugin framework.
    pub legacy: bool,
    pub mishaps: Vec<(Mishap, Stage)>,
    /// The provider could not be started again.
    pub failure: Option<String>,
    session: &'a mut Session<'s>,
    stage: Stage,
    calls_left: usize,
    crashes_left: usize,
}

impl<'a, 's> ProbedType<'a, 's> {
    pub fn new(resource: Resource<'a>, fields: &'a Fields, session: &'a mut Session<'s>) -> Self {
        Self {
            resource,
            fields,
            startup: session.process.target.startup,
            legacy: looks_legacy(&resource.schema.block),
            mishaps: Vec::new(),
            failure: None,
            session,
            stage: Stage::Validation,
            calls_left: 0,
            crashes_left: 0,
        }
    }

    /// Makes sure of a type that does not look legacy, since the old SDK's paths would mislead.
    pub fn identify(&mut self) {
        if self.fields.ids().any(|id| self.fields[id].cut) {
            self.note(Mishap::TooLarge);
        }
        if self.legacy {
            return;
        }
        let errors = self.validate(&Config::default()).unwrap_or_default();
        self.legacy = errors
            .iter()
            .any(|it| it.summary == "Missing required argument");
        if errors.is_empty() && self.is_configured() {
            self.plan(None, &Config::default());
        }
    }

    pub fn is_configured(&self) -> bool {
        self.session.process.unconfigured().is_none()
    }

    pub fn begin(&mut self, stage: Stage) {
        self.stage = stage;
        let affordable = STAGE_WORK / self.fields.schema_size.max(1);
        let fewest = if stage == Stage::Validation {
            FEWEST_VALIDATIONS
        } else {
            FEWEST_CALLS
        };
        self.calls_left = affordable.clamp(fewest, MOST_CALLS);
        // A smaller batch may get past a crash, but an importer or a reader has no smaller input.
        self.crashes_left = match stage {
            Stage::Validation => 6,
            Stage::Planning if self.is_configured() => 3,
            _ => 1,
        };
    }

    /// Whether this stage's questions now go unanswered.
    pub fn is_spent(&self) -> bool {
        let has_stalled = self.mishaps.iter().any(|(it, _)| *it == Mishap::Stalled);
        self.calls_left == 0 || self.crashes_left == 0 || has_stalled || self.failure.is_some()
    }

    /// The errors, if there was an answer.
    pub fn validate(&mut self, config: &Config) -> Option<Vec<Diagnostic>> {
        let (resource, value) = (self.resource, self.fields.value(config));
        match self.ask(async |provider| provider.validate(resource, &value).await) {
            Reply::Accepted(_) => Some(Vec::new()),
            Reply::Refused(errors) => Some(errors),
            _ => None,
        }
    }

    /// Plans a create, or an update from `prior`.
    pub fn plan(&mut self, prior: Option<&Config>, config: &Config) -> Option<Plan> {
        let resource = self.resource;
        let value = self.fields.value(config);
        let (state, proposed) = match prior {
            Some(prior) => (
                self.with_id(self.fields.value(prior)),
                self.with_id(value.clone()),
            ),
            None => (Value::Null, value.clone()),
        };
        let change = Change {
            prior: &instance(state),
            proposed: &proposed,
            config: &value,
        };
        let Reply::Accepted(plan) = self.ask(async |it| it.plan(resource, change).await) else {
            return None;
        };
        self.legacy = plan.legacy_type_system;
        Some(plan)
    }

    pub fn import(&mut self, id: &str) -> Reply<Option<Instance>> {
        let resource = self.resource;
        self.ask(async |provider| provider.import(resource, id).await)
    }

    pub fn read(&mut self, state: Value) -> Reply<Instance> {
        let (resource, known) = (self.resource, instance(state));
        self.ask(async |provider| provider.read(resource, &known).await)
    }

    fn with_id(&self, mut state: Value) -> Value {
        let id = self.resource.schema.block.attributes.get("id");
        if let (Value::Map(members), Some(id)) = (&mut state, id)
            && id.ty == crate::tfplugin::Type::String
        {
            members.entry("id".into()).or_insert("probe-id".into());
        }
        state
    }

    fn ask<T>(&mut self, call: impl AsyncFnOnce(&Provider) -> Result<T, Error>) -> Reply<T> {
        if self.is_spent() {
            return Reply::Unanswered;
        }
        self.calls_left -= 1;
        let requests = match self.stage {
            Stage::Validation => Requests::AreOthers,
            _ => Requests::AreTheCalls,
        };
        let reply = self.session.call(requests, call).unwrap_or_else(|failure| {
            self.failure = Some(failure);
            Reply::Unanswered
        });
        if matches!(reply, Reply::Crashed) {
            self.crashes_left -= 1;
        }
        match reply {
            Reply::Stalled => self.note(Mishap::Stalled),
            Reply::Crashed => self.note(Mishap::Crashed),
            _ if self.calls_left == 0 => self.note(Mishap::TooLarge),
            _ => {}
        }
        reply
    }

    fn note(&mut self, mishap: Mishap) {
        if !self.mishaps.contains(&(mishap, self.stage)) {
            self.mishaps.push((mishap, self.stage));
        }
    }
}

/// A state with nothing beside it.
pub fn instance(state: Value) -> Instance {
    Instance {
        state,
        ..Instance::default()
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Validation => "validation",
            Self::Planning => "planning",
            Self::Import => "import",
            Self::Read => "read",
        })
    }
}
