//! One worker's provider process, which is configured, and started anew when it dies.

use std::time::Duration;

use tokio::time::timeout;

use super::startup::Startup;
use crate::commands::plugin::{Isolation, PATIENCE};
use crate::tfplugin::{Binary, Error, Provider, ProviderSchema, Value};

/// A call that takes this long has stalled. It is generous, so that load changes no fact.
pub const STALL: Duration = Duration::from_secs(60);
const CONFIGURING: Duration = Duration::from_secs(20);

/// The provider that is probed.
#[derive(Clone, Copy)]
pub struct ProbeTarget<'a> {
    pub binary: &'a Binary,
    pub schema: &'a ProviderSchema,
    pub startup: &'a Startup,
}

pub struct Process<'a> {
    pub target: ProbeTarget<'a>,
    /// The configuration in use, and those to fall back on.
    attempts: Vec<Value>,
    /// Why the first configuration was refused.
    refusal: Option<String>,
    pub provider: Provider,
    pub isolation: Isolation,
}

impl<'a> Process<'a> {
    pub fn start(target: ProbeTarget<'a>, isolation: Isolation) -> Result<Self, String> {
        let attempts = target
            .startup
            .attempts(&target.schema.provider.block, &isolation);
        let mut process = Self {
            target,
            attempts: attempts
                .map_err(|error| format!("`probe.configuration` does not fit: {error}"))?,
            refusal: None,
            provider: start(target, &isolation)?,
            isolation,
        };
        process.configure()?;
        Ok(process)
    }

    /// Why the provider could not be configured, if it could not. It can still validate.
    pub fn unconfigured(&self) -> Option<&str> {
        self.refusal.as_deref().filter(|_| self.attempts.is_empty())
    }

    /// Replaces a process that has died or hangs.
    pub fn revive(&mut self) -> Result<(), String> {
        self.restart()?;
        self.configure()
    }

    fn restart(&mut self) -> Result<(), String> {
        self.isolation.runtime.block_on(self.provider.kill());
        self.provider = start(self.target, &self.isolation)?;
        Ok(())
    }

    /// Takes the first configuration that the provider does not refuse.
    fn configure(&mut self) -> Result<(), String> {
        let block = &self.target.schema.provider.block;
        while let Some(config) = self.attempts.first() {
            let configuring =
                async { timeout(CONFIGURING, self.provider.configure(block, config)).await };
            let reason = match self.isolation.runtime.block_on(configuring) {
                Ok(Ok(_)) => break,
                Ok(Err(error)) => error.to_string(),
                Err(_) => "it did not answer".into(),
            };
            self.refusal.get_or_insert(reason);
            self.attempts.remove(0);
            self.restart()?;
        }
        Ok(())
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.isolation.runtime.block_on(self.provider.kill());
    }
}

/// Whether a call has left its process dead or in doubt. `None` stands for a call that did not end.
pub fn is_lost<T>(answer: &Option<Result<T, Error>>) -> bool {
    matches!(
        answer,
        None | Some(Err(Error::OutcomeUnknown { .. } | Error::NotRunning))
    )
}

fn start(target: ProbeTarget, isolation: &Isolation) -> Result<Provider, String> {
    let launch = isolation.launch(target.binary, &target.startup.environment);
    isolation.runtime.block_on(async {
        let provider = Provider::start(&launch)
            .await
            .map_err(|it| it.to_string())?;
        let prepared = timeout(PATIENCE, provider.prepare(target.schema.capabilities)).await;
        let prepared = prepared.map_err(|_| "it does not answer")?;
        prepared.map_err(|error| error.to_string())?;
        Ok(provider)
    })
}
