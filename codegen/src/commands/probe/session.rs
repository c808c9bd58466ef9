//! Calls to a provider whose every request is refused. It takes one call at a time, so that a crash
//! or a request has one cause.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::process::{ProbeTarget, Process, STALL, is_lost};
use crate::commands::plugin::{Asked, Isolation};
use crate::tfplugin::{Diagnostic, Error, Provider};

/// A call that goes on this long after it was refused the network is only retrying.
const RETRYING: Duration = Duration::from_millis(1500);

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
    pub process: Process<'a>,
    asked: Asked,
}

impl<'a> Session<'a> {
    pub fn start(target: ProbeTarget<'a>) -> Result<Self, String> {
        let (isolation, asked) = Isolation::refusing().map_err(|error| error.to_string())?;
        let process = Process::start(target, isolation)?;
        Ok(Self { process, asked })
    }

    /// Fails only if the provider can no longer be started.
    pub fn call<T>(
        &mut self,
        requests: Requests,
        call: impl AsyncFnOnce(&Provider) -> Result<T, Error>,
    ) -> Result<Reply<T>, String> {
        let (runtime, asked) = (&self.process.isolation.runtime, &self.asked);
        asked.send_replace(None);
        let counts = |host: &Option<String>| host.is_some() && requests == Requests::AreTheCalls;
        let retrying = async {
            _ = asked.subscribe().wait_for(counts).await;
            sleep(RETRYING).await;
        };
        let answer = runtime.block_on(async {
            tokio::select! {
                answer = timeout(STALL, call(&self.process.provider)) => answer.ok(),
                () = retrying => None,
            }
        });
        let is_lost = is_lost(&answer);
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
            self.process.revive()?;
        }
        Ok(reply)
    }
}
