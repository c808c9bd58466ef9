//! Calls about one resource type to one process, each with its time limit.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::Value as Json;
use support::glue::descriptor::Variant;
use tfplugin::{Block, Error, JsonForm, Resource, Schema, Value};
use tokio::time::{Instant, timeout};

use super::process::Process;
use crate::backend::fault::{Fault, Nature};
use crate::metrics::Metrics;

/// The limit on every call but an apply.
const CALL_TIMEOUT: Duration = Duration::from_secs(180);

#[derive(Clone)]
pub struct Engine {
    pub process: Arc<Process>,
    pub variant: &'static Variant,
    /// Of the provider, if it is known.
    pub version: Option<&'static str>,
    pub metrics: Arc<Metrics>,
    pub apply_timeout: Duration,
}

impl Engine {
    /// Refuses a process that lacks the type as the kind was generated from it.
    pub fn checked(self) -> Result<Self, Fault> {
        let name = &self.variant.terraform_type;
        let version = self.declared().map(|it| u64::try_from(it.schema.version));
        if version == Some(Ok(self.variant.schema_version)) {
            return Ok(self);
        }
        let text = format!(
            "the binary in --plugin-dir does not have the `{name}` that this kind was generated from; \
             install the version of the schema snapshot"
        );
        Err(Fault::new(Nature::Unusable, text))
    }

    pub fn resource(&self) -> Resource<'_> {
        static NONE: std::sync::LazyLock<Schema> = std::sync::LazyLock::new(Schema::default);
        self.declared().unwrap_or_else(|| Resource {
            name: &self.variant.terraform_type,
            schema: &NONE,
        })
    }

    fn declared(&self) -> Option<Resource<'_>> {
        let schema = &self.process.schemas.provider;
        match self.variant.data_source() {
            Some(name) => schema.data_source(name),
            None => schema.resource(&self.variant.terraform_type),
        }
    }

    pub fn block(&self) -> &Block {
        &self.resource().schema.block
    }

    pub fn value(&self, json: &Json) -> Result<Value, Error> {
        Ok(self.block().value_from_json(json, JsonForm::Plain)?)
    }

    /// Sets an attribute of a state, if the type has it and the value fits. Says whether it changed.
    pub fn set(&self, state: &mut Value, name: &str, json: &Json) -> bool {
        let attribute = self.block().attributes.get(name);
        let value = attribute.and_then(|it| it.ty.value_from_json(json, JsonForm::Plain).ok());
        let (Value::Map(attributes), Some(value)) = (state, value) else {
            return false;
        };
        attributes.insert(name.into(), value.clone()) != Some(value)
    }

    /// For a call that changes nothing.
    pub async fn ask<T>(
        &self,
        operation: &'static str,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        self.within(CALL_TIMEOUT, operation, call).await
    }

    pub async fn within<T>(
        &self,
        limit: Duration,
        operation: &'static str,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let (process, started) = (&self.process, Instant::now());
        let _counted = process.calls.enter();
        let outcome = timeout(limit, Box::pin(call)).await;
        self.metrics.count_call(operation, started.elapsed());
        if matches!(outcome, Err(_) | Ok(Err(Error::OutcomeUnknown { .. }))) {
            process.unanswered.fetch_add(1, Ordering::Relaxed);
        }
        outcome.unwrap_or_else(|_| {
            Err(Error::OutcomeUnknown {
                call: operation,
                reason: format!("no answer in {limit:?}"),
            })
        })
    }
}
