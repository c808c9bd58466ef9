//! One worker's provider process. It takes one call at a time, so that a crash or a request has
//! one cause, and it is started anew when it dies.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::startup::Startup;
use crate::commands::plugin::{Isolation, PATIENCE};
use crate::tfplugin::{Binary, Diagnostic, Error, Provider, ProviderSchema, Value};

/// A call that takes this long has stalled. It is generous, so that load changes no fact.
const STALL: Duration = Duration::from_secs(60);
/// A call that goes on this long after it was refused the network is only retrying.
const RETRYING: Duration = Duration::from_millis(1500);
const CONFIGURING: Duration = Duration::from_secs(20);

/// The provider that is probed.
#[derive(Clone, Copy)]
pub struct ProbeTarget<'a> {
    pub binary: &'a Binary,
    pub schema: &'a ProviderSchema,
    pub startup: &'a Startup,
}

pub enum Reply<T> {
    Accepted(T),
    Refused(Vec<Diagnostic>),
    /// It asked the network for something and failed, so its errors say nothing about the input.
    Offline {
        host: String,
    },
    /// There is no answer, and no harm was done.
    Unanswered,
    Crashed,
    Stalled,
}

/// Whose the requests are that reach the listener during a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requests {
    AreTheCalls,
    /// The call needs none, so they come from work in the background, at any moment.
    AreOthers,
}

pub struct Session<'a> {
    pub target: ProbeTarget<'a>,
    /// The configuration in use, and those to fall back on.
    attempts: Vec<Value>,
    /// Why the first configuration was refused.
    refusal: Option<String>,
    provider: Provider,
    isolation: Isolation,
}

impl<'a> Session<'a> {
    pub fn start(target: ProbeTarget<'a>) -> Result<Self, String> {
        let isolation = Isolation::new().map_err(|error| error.to_string())?;
        let attempts = target
            .startup
            .attempts(&target.schema.provider.block, &isolation);
        let mut session = Self {
            target,
            attempts: attempts
                .map_err(|error| format!("`probe.configuration` does not fit: {error}"))?,
            refusal: None,
            provider: start(target, &isolation)?,
            isolation,
        };
        session.configure()?;
        Ok(session)
    }

    /// Why the provider could not be configured, if it could not. It can still validate.
    pub fn unconfigured(&self) -> Option<&str> {
        self.refusal.as_deref().filter(|_| self.attempts.is_empty())
    }

    /// Fails only if the provider can no longer be started.
    pub fn call<T>(
        &mut self,
        requests: Requests,
        call: impl AsyncFnOnce(&Provider) -> Result<T, Error>,
    ) -> Result<Reply<T>, String> {
        let Isolation { runtime, asked, .. } = &self.isolation;
        asked.send_replace(None);
        let counts = |host: &Option<String>| host.is_some() && requests == Requests::AreTheCalls;
        let retrying = async {
            _ = asked.subscribe().wait_for(counts).await;
            sleep(RETRYING).await;
        };
        let answer = runtime.block_on(async {
            tokio::select! {
                answer = timeout(STALL, call(&self.provider)) => answer.ok(),
                () = retrying => None,
            }
        });
        let is_lost = matches!(
            answer,
            None | Some(Err(Error::OutcomeUnknown { .. } | Error::NotRunning))
        );
        let host = asked.send_replace(None);
        let reply = match (answer, host.filter(|_| requests == Requests::AreTheCalls)) {
            (Some(Ok(result)), None) => Reply::Accepted(result),
            (_, Some(host)) => Reply::Offline { host },
            (None, None) => Reply::Stalled,
            (Some(Err(Error::Refused(errors))), None) => Reply::Refused(errors),
            (Some(Err(_)), None) if is_lost => Reply::Crashed,
            (Some(Err(_)), None) => Reply::Unanswered,
        };
        if is_lost {
            self.restart()?;
            self.configure()?;
        }
        Ok(reply)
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

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.isolation.runtime.block_on(self.provider.kill());
    }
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
