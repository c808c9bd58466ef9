//! A confined provider and the service that it takes for its own, and the calls that it is given.

use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use tempfile::TempDir;
use tokio::time::{sleep, timeout};

use super::reply::Vocabulary;
use super::service::{Heard, Script, Service};
use crate::commands::plugin::Isolation;
use crate::commands::probe::process::{ProbeTarget, Process, STALL, is_lost};
use crate::tfplugin::{Error, Provider};

/// A provider that is found asleep this many times in a row is waiting for time to pass.
const ASLEEP_LOOKS: usize = 4;
/// About two seconds.
const OPENING_NAPS: usize = 50;
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

pub struct Stage<'a> {
    pub process: Process<'a>,
    service: Service,
    folder: TempDir,
}

/// How a call went.
pub struct Played<T> {
    /// `None` if the provider crashed or would not stop.
    pub result: Option<Result<T, Error>>,
    pub was_stopped: bool,
    pub heard: Heard,
}

impl<'a> Stage<'a> {
    /// Only for a [sealed](crate::commands::plugin::seal) thread.
    pub fn new(target: ProbeTarget<'a>) -> Result<Self, String> {
        let service = Service::new(target.startup.rehearsal.replies.clone());
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let isolation = Isolation::serving(|listener| service.clone().serve(listener));
        let mut isolation = isolation.map_err(|error| error.to_string())?;
        isolation.confined_to = Some(folder.path().into());
        Ok(Self {
            process: Process::start(target, isolation)?,
            service,
            folder,
        })
    }

    /// The provider's working folder.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Makes a call. If the provider settles down to wait, it is told to stop, and then hands over
    /// what it has. Fails only if the provider can no longer be started.
    pub fn play<T>(
        &mut self,
        script: Script,
        vocabulary: &Vocabulary,
        call: impl AsyncFnOnce(&Provider) -> Result<T, Error>,
    ) -> Result<Played<T>, String> {
        let provider = &self.process.provider;
        self.service.begin(script, vocabulary);
        let mut was_stopped = false;
        let playing = async {
            let mut call = pin!(call(provider));
            tokio::select! {
                biased;
                result = &mut call => return Some(result),
                () = self.waiting() => {}
            }
            was_stopped = true;
            _ = provider.stop().await;
            tokio::select! {
                biased;
                result = &mut call => Some(result),
                () = self.asleep() => None,
            }
        };
        let runtime = &self.process.isolation.runtime;
        let mut result = runtime.block_on(async { timeout(STALL, playing).await.ok()? });
        let heard = self.service.end();
        if is_lost(&result) {
            result = None;
            self.process.revive()?;
        }
        Ok(Played {
            result,
            was_stopped,
            heard,
        })
    }

    /// Some calls begin with a pause, so one that has asked nothing yet is given longer.
    async fn waiting(&self) {
        let before = self.service.events();
        for _ in 0..OPENING_NAPS {
            self.asleep().await;
            if self.service.events() != before {
                return;
            }
        }
    }

    /// Ends once the provider does nothing. Unlike a time limit, this holds on a busy machine too.
    async fn asleep(&self) {
        let mut looks = 0;
        while looks < ASLEEP_LOOKS {
            let events = self.service.events();
            sleep(BETWEEN_LOOKS).await;
            let is_busy = self.process.provider.process_id().is_some_and(is_running);
            let is_asleep = !is_busy && self.service.events() == events;
            looks = if is_asleep { looks + 1 } else { 0 };
        }
    }
}

/// Whether any thread of the process runs, or waits for its turn or for the disk.
fn is_running(process: u32) -> bool {
    let threads = std::fs::read_dir(format!("/proc/{process}/task"));
    threads.into_iter().flatten().flatten().any(|thread| {
        let status = std::fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
        let state = status.rsplit_once(") ").map(|(_, state)| state);
        state.is_some_and(|state| state.starts_with(['R', 'D']))
    })
}
