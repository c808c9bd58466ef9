//! The calls that change a resource.

use std::time::Duration;

use serde_json::Value as Json;
use support::glue::JsonMap;
use tfplugin::{Applied, Change, Error, Instance, JsonForm, Value};

use super::call::Engine;
use super::paths::copy_at;
use super::plan::Planned;
use crate::backend::resource::StoredState;
use crate::options::duration;

/// A provider's own timeout gives the better message, so ours waits this much longer.
const MARGIN: Duration = Duration::from_secs(300);

/// The state that counts afterwards, if there is one, and the error, if there was one.
pub async fn apply(engine: &Engine, planned: &Planned) -> (Option<Instance>, Option<Error>) {
    let operation = if planned.prior.is_null() {
        "create"
    } else {
        "update"
    };
    let applied = call(
        engine,
        operation,
        &planned.prior,
        &planned.instance,
        &planned.config,
    );
    let (mut instance, error) = match applied.await {
        Ok(applied) => split(applied),
        Err(error) => return (None, Some(error)),
    };
    if instance.state.is_null() {
        let silence = || Error::OutcomeUnknown {
            call: operation,
            reason: "the provider returned neither a state nor an error".into(),
        };
        return (None, Some(error.unwrap_or_else(silence)));
    }
    match (&error, &planned.before) {
        (None, _) => {}
        (Some(_), Value::Null) if !has_id(engine, &instance.state) => return (None, error),
        // The old SDK reports what it was asked for as done, and what cannot be read back would
        // then never be tried again. A new ID shows that a rename did happen.
        (Some(_), before) if instance.state.get("id") == before.get("id") => {
            for path in &planned.paths {
                copy_at(&mut instance.state, before, &path.0);
            }
        }
        (Some(_), _) => {}
    }
    (Some(instance), error)
}

pub async fn destroy(
    engine: &Engine,
    state: &StoredState,
    directives: &JsonMap,
) -> Result<(), Error> {
    let (mut prior, null) = (engine.load(state).await?, &Value::Null);
    for (name, given) in directives {
        engine.set(&mut prior.state, name, given);
    }
    let mut planned = Instance {
        state: Value::Null,
        ..prior.clone()
    };
    if engine.process.schemas.provider.capabilities.plan_destroy {
        let change = Change {
            prior: &prior,
            proposed: null,
            config: null,
        };
        let plan = engine.process.provider.plan(engine.resource(), change);
        planned.private = engine.ask("plan", plan).await?.planned.private;
    }
    match split(call(engine, "delete", &prior.state, &planned, null).await?) {
        (_, Some(error)) => Err(error),
        (left, None) if left.state.is_null() => Ok(()),
        (_, None) => Err(Error::OutcomeUnknown {
            call: "the delete",
            reason: "the provider reported no error, and still holds the resource".into(),
        }),
    }
}

async fn call(
    engine: &Engine,
    operation: &'static str,
    prior: &Value,
    planned: &Instance,
    config: &Value,
) -> Result<Applied, Error> {
    let _counted = engine.process.applies.enter();
    let stated = [config, prior].map(|it| stated_timeout(it, operation));
    let limit = stated.into_iter().flatten().map(|it| it + MARGIN);
    let limit = limit.fold(engine.apply_timeout, Duration::max);
    let call = engine
        .process
        .provider
        .apply(engine.resource(), prior, planned, config);
    engine.within(limit, operation, call).await
}

fn stated_timeout(attributes: &Value, operation: &str) -> Option<Duration> {
    duration(attributes.get("timeouts")?.get(operation)?.as_str()?).ok()
}

fn split(mut applied: Applied) -> (Instance, Option<Error>) {
    applied.diagnostics.retain(|said| said.is_error());
    let errors = Some(applied.diagnostics).filter(|it| !it.is_empty());
    (applied.instance, errors.map(Error::Refused))
}

/// After an error, a state counts only if it says which resource it is of.
fn has_id(engine: &Engine, state: &Value) -> bool {
    let is_given = |name: &str| match state.get(name).map(|it| it.to_json(JsonForm::Plain)) {
        Some(Json::Null) => Some(false),
        Some(value) => Some(value != ""),
        None => None,
    };
    let named = engine.variant.identity.naming == support::glue::descriptor::Naming::Provider
        && is_given(&engine.variant.identity.field) == Some(true);
    is_given("id").is_none_or(|has_one| has_one || named)
}
