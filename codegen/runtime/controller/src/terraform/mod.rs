//! What Terraform's core does around a provider's calls. Nothing here knows of Kubernetes.

mod paths;
mod plan;
mod propose;
mod stored;
mod wording;

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value as Json;
use tfplugin::{Applied, Block, Change, Error, Instance, JsonForm, Resource, Value};
use tokio::time::Instant;

use crate::metrics::Metrics;
use crate::pool::Process;
pub use paths::{copy_at, stated_paths};
pub use plan::{Desired, Planned, Verdict};
pub use stored::StoredState;
pub use wording::{is_internal_error, is_transient, may_have_taken_effect, says_it_exists};

type JsonMap = serde_json::Map<String, Json>;

/// The limit on every call but an apply, which has the provider's own timeouts.
pub const CALL_TIMEOUT: Duration = Duration::from_secs(180);

/// One resource type of one configured provider.
#[derive(Clone, Copy)]
pub struct Engine<'a> {
    pub process: &'a Arc<Process>,
    pub resource: Resource<'a>,
    /// Of the provider, if it is known.
    pub version: Option<&'a str>,
    pub metrics: &'a Metrics,
}

/// A state that is made up from a spec and an ID.
pub struct Stub {
    pub state: Value,
    /// The provider itself gave this ID, so a read takes it even if the importer does not.
    pub has_own_id: bool,
}

impl<'a> Engine<'a> {
    pub fn block(&self) -> &'a Block {
        &self.resource.schema.block
    }

    pub fn value(&self, json: &Json) -> Result<Value, Error> {
        Ok(self.block().value_from_json(json, JsonForm::Plain)?)
    }

    pub async fn validate(&self, config: &Value) -> Result<(), Error> {
        let call = self.process.provider.validate(self.resource, config);
        self.timed("validate", call).await.map(drop)
    }

    /// The resource as it is now, or `None` if it is gone.
    pub async fn read(&self, known: &Instance) -> Result<Option<Instance>, Error> {
        let call = self.process.provider.read(self.resource, known);
        let mut now = self.timed("read", call).await?;
        let has_id = |state: &Value| {
            state
                .get("id")
                .and_then(Value::as_str)
                .map(|id| !id.is_empty())
        };
        // Some providers say "gone" as the old SDK did, by emptying the ID.
        let lost_id = has_id(&known.state) == Some(true) && has_id(&now.state) == Some(false);
        if now.state.is_null() || lost_id {
            return Ok(None);
        }
        stored::fill_blocks(self.block(), &mut now.state);
        Ok(Some(now))
    }

    /// The resource with this import ID, or `None` if there is none.
    ///
    /// `location` has attributes such as the region, for which an importer takes the provider's
    /// default. `stub` is read where the importer cannot tell.
    pub async fn find(
        &self,
        id: &str,
        location: &JsonMap,
        stub: Option<Stub>,
    ) -> Result<Option<Instance>, Error> {
        let found = self.import(id, location, stub).await?;
        // Some reads never say "gone". They give a hollow state, as they do for any other ID.
        if found
            .as_ref()
            .is_some_and(|it| is_hollow(&it.state, id, location))
        {
            let unused = crate::digest::unused_like(id);
            match self.import(&unused, location, None).await {
                Ok(Some(_)) => return Ok(None),
                Ok(None) => {}
                Err(Error::Refused(said)) if !is_transient(&said) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(found)
    }

    /// The data source that has the type's name.
    pub fn data_source(&self) -> Option<Resource<'a>> {
        self.process.schema.data_source(self.resource.name)
    }

    /// The ID of what a data source finds with these arguments.
    pub async fn search(
        &self,
        source: Resource<'_>,
        arguments: JsonMap,
    ) -> Result<Option<String>, Error> {
        let block = &source.schema.block;
        let config = block.value_from_json(&arguments.into(), JsonForm::Plain)?;
        let call = self.process.provider.read_data(source, &config);
        let found = self.timed("search", call).await?;
        let id = found.get("id").and_then(Value::as_str);
        Ok(id.filter(|id| !id.is_empty()).map(String::from))
    }

    async fn import(
        &self,
        id: &str,
        location: &JsonMap,
        stub: Option<Stub>,
    ) -> Result<Option<Instance>, Error> {
        let call = self.process.provider.import(self.resource, id);
        match self.timed("import", call).await {
            Ok(Some(imported)) if !imported.state.is_null() => {
                self.read(&self.moved(imported, location)).await
            }
            Ok(_) => Ok(None),
            // Words alone never prove absence: a read has to agree.
            Err(Error::Refused(said)) => match stub {
                Some(stub) if stub.has_own_id || wording::may_mean_absent(&said) => {
                    self.read_stub(stub.state).await
                }
                _ => Err(Error::Refused(said)),
            },
            Err(error) => Err(error),
        }
    }

    fn moved(&self, mut imported: Instance, location: &JsonMap) -> Instance {
        for (name, json) in location {
            if let (Some(attribute), Value::Map(state)) =
                (self.block().attributes.get(name), &mut imported.state)
                && let Ok(value) = attribute.ty.value_from_json(json, JsonForm::Plain)
                && state.insert(name.clone(), value.clone()) != Some(value)
            {
                imported.identity = None;
            }
        }
        imported
    }

    /// Reads a state that we made up. A provider that hands it back as it is has looked nowhere.
    pub async fn read_stub(&self, state: Value) -> Result<Option<Instance>, Error> {
        let stub = Instance {
            state,
            ..Instance::default()
        };
        let found = self.read(&stub).await?;
        Ok(found.filter(|found| found.state != stub.state))
    }

    /// Never drop this future, which would lose the ID of what it made.
    pub async fn apply(&self, prior: &Value, planned: &Planned) -> Result<Applied, Error> {
        let operation = if prior.is_null() { "create" } else { "update" };
        let started = Instant::now();
        let provider = &self.process.provider;
        let applied = provider
            .apply(self.resource, prior, &planned.instance, &planned.config)
            .await;
        self.metrics.count_call(operation, started.elapsed());
        applied
    }

    pub async fn destroy(&self, prior: &Instance) -> Result<(), Error> {
        let (provider, null) = (&self.process.provider, &Value::Null);
        let mut planned = Instance {
            state: Value::Null,
            ..prior.clone()
        };
        if self.process.schema.capabilities.plan_destroy {
            let change = Change {
                prior,
                proposed: null,
                config: null,
            };
            let plan = self
                .timed("plan", provider.plan(self.resource, change))
                .await?;
            planned.private = plan.planned.private;
        }
        let started = Instant::now();
        let applied = provider
            .apply(self.resource, &prior.state, &planned, null)
            .await;
        self.metrics.count_call("delete", started.elapsed());
        let applied = applied?;
        verdict(&applied)?;
        if applied.instance.state.is_null() {
            return Ok(());
        }
        Err(Error::OutcomeUnknown {
            call: "the delete",
            reason: "the provider reported no error, and still holds the resource".into(),
        })
    }

    /// Whether the process has ended by a fault of its own.
    pub async fn has_panicked(&self) -> bool {
        let provider = &self.process.provider;
        if provider.is_running() {
            return false;
        }
        provider.kill().await;
        provider.output_tail().contains("panic")
    }

    async fn timed<T>(
        &self,
        operation: &'static str,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let started = Instant::now();
        let outcome = tokio::time::timeout(CALL_TIMEOUT, Box::pin(call)).await;
        self.metrics.count_call(operation, started.elapsed());
        outcome.unwrap_or_else(|_| {
            let reason = format!("no answer in {CALL_TIMEOUT:?}");
            Err(Error::OutcomeUnknown {
                call: operation,
                reason,
            })
        })
    }
}

/// Whether a state holds nothing but what was used to look it up.
fn is_hollow(state: &Value, id: &str, location: &JsonMap) -> bool {
    match state.untyped() {
        Value::String(text) => id.contains(text) || location.values().any(|own| own == text),
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::Map(members) => members.values().all(|it| is_hollow(it, id, location)),
        other => other.items().iter().all(|it| is_hollow(it, id, location)),
    }
}

/// The errors of an apply, if it had any.
pub fn verdict(applied: &Applied) -> Result<(), Error> {
    if !applied.failed() {
        return Ok(());
    }
    let errors = applied.diagnostics.iter().filter(|said| said.is_error());
    Err(Error::Refused(errors.cloned().collect()))
}
