//! One object's use of the provider processes during one pass.
//!
//! An object shares its configuration's process, unless it may be what makes that crash.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use support::glue::JsonMap;
use support::glue::descriptor::Lookup;
use tfplugin::Error;
use tokio::time::Instant;

use super::call::Engine;
use super::crash::Crash;
use super::plan::Planned;
use super::pool::Pool;
use super::{apply, lookup, unknowns, wording};
use crate::backend::fault::{Fault, Nature};
use crate::backend::interface::{
    Applied, Backend, Clue, Connector, Desired, Plan, Prepared, Prior, Request,
};
use crate::backend::resource::{Resource, StoredState};
use crate::cluster::Address;
use crate::lock;
use crate::metrics::Metrics;
use crate::options::Options;

/// An object whose apply was under way in a crash stays apart for this long.
const QUARANTINE: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct Plugins(Arc<Shared>);

struct Shared {
    pool: Arc<Pool>,
    metrics: Arc<Metrics>,
    apply_timeout: Duration,
    /// When each object was last at work in a process that panicked.
    suspects: Mutex<HashMap<Address, Instant>>,
    /// The sessions of each configuration, so that one whose service hangs cannot take every worker.
    sessions: Mutex<HashMap<Address, usize>>,
    max_sessions: usize,
}

#[derive(Clone)]
pub(super) struct Session(Arc<Inner>);

struct Inner {
    shared: Arc<Shared>,
    request: Request,
    engine: Mutex<Option<Engine>>,
}

struct Ready {
    session: Session,
    engine: Engine,
    planned: Planned,
}

impl Plugins {
    pub fn new(pool: Arc<Pool>, metrics: Arc<Metrics>, options: &Options) -> Self {
        Self(Arc::new(Shared {
            pool,
            metrics,
            apply_timeout: options.apply_timeout,
            suspects: Mutex::default(),
            sessions: Mutex::default(),
            max_sessions: options.most_reconciles().div_ceil(4),
        }))
    }
}

#[async_trait]
impl Connector for Plugins {
    async fn connect(&self, request: Request) -> Result<Box<dyn Backend>, Fault> {
        Ok(Box::new(self.open(request).await?))
    }
}

impl Plugins {
    pub(super) async fn open(&self, request: Request) -> Result<Session, Fault> {
        let (shared, config) = (self.0.clone(), request.config.address.clone());
        let others = {
            let mut sessions = lock(&shared.sessions);
            let count = sessions.entry(config.clone()).or_default();
            std::mem::replace(count, *count + 1)
        };
        let session = Session(Arc::new(Inner {
            shared,
            request,
            engine: Mutex::default(),
        }));
        if others >= self.0.max_sessions {
            let text = format!("{config} has {others} reconciles under way, which is its share");
            return Err(Fault::new(Nature::Busy, text));
        }
        session.engine().await?;
        Ok(session)
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let (mut sessions, config) = (lock(&self.shared.sessions), &self.request.config.address);
        match sessions.get_mut(config) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = sessions.remove(config),
        }
    }
}

impl Session {
    pub(super) async fn engine(&self) -> Result<Engine, Fault> {
        let Inner {
            shared,
            request,
            engine,
        } = &*self.0;
        if let Some(engine) = lock(engine)
            .clone()
            .filter(|it| it.process.provider.is_running())
        {
            return Ok(engine);
        }
        let process = match self.is_suspect() {
            true => Box::pin(shared.pool.start(&request.config)).await?,
            false => shared.pool.shared(&request.config).await?,
        };
        let new = Engine {
            process,
            variant: request.variant,
            version: request.kind.plugin.version,
            metrics: shared.metrics.clone(),
            apply_timeout: shared.apply_timeout,
        };
        Ok(lock(engine).insert(new.checked()?).clone())
    }

    fn is_suspect(&self) -> bool {
        let mut suspects = lock(&self.0.shared.suspects);
        suspects.retain(|_, since| since.elapsed() < QUARANTINE);
        self.0.request.has_crashed || suspects.contains_key(&self.0.request.object)
    }

    fn clear_of_suspicion(&self) {
        lock(&self.0.shared.suspects).remove(&self.0.request.object);
    }

    /// Runs calls that change nothing. If their process fails them, they are tried once in another.
    pub(super) async fn read<T, Calls>(&self, calls: impl Fn(Engine) -> Calls) -> Result<T, Fault>
    where
        Calls: Future<Output = Result<T, Error>>,
    {
        let (engine, was_suspect) = (self.engine().await?, self.is_suspect());
        let error = match calls(engine.clone()).await {
            Ok(result) => return Ok(result),
            Err(error) => error,
        };
        let fault = self.fault(&engine, error).await;
        if was_suspect || lock(&self.0.engine).is_some() {
            return Err(fault);
        }
        drop(engine);
        let engine = self.engine().await?;
        match calls(engine.clone()).await {
            Ok(result) => {
                self.clear_of_suspicion();
                Ok(result)
            }
            Err(error) => Err(self.fault(&engine, error).await),
        }
    }

    /// Also lets go of a process that has died, or whose credentials may have lapsed.
    async fn fault(&self, engine: &Engine, error: Error) -> Fault {
        let Inner {
            shared, request, ..
        } = &*self.0;
        if let Some(crash) = Crash::behind(&error, &engine.process).await {
            lock(&self.0.engine).take();
            if crash.is_panic() {
                lock(&shared.suspects).insert(request.object.clone(), Instant::now());
            }
            if !crash.was_alone {
                tracing::warn!(object = %request.object, "{}", crash.describe());
            }
            return Fault::new(Nature::Crashed, crash.describe());
        }
        let nature = match &error {
            // Stopping a provider fails its calls in words of its own choosing.
            Error::Refused(_) if shared.pool.was_stopped() => Nature::CutShort,
            Error::Refused(said) => wording::nature(said),
            Error::Invalid(_) | Error::NotRunning | Error::Unimplemented(_) => Nature::Refused,
            Error::OutcomeUnknown { .. } => Nature::CutShort,
        };
        let is_at_fault = match &error {
            Error::Invalid(_) => false,
            Error::Refused(said) if wording::is_about_a_field(said) => false,
            Error::NotRunning => true,
            _ => shared
                .pool
                .distrust(&request.config.address, &engine.process),
        };
        if is_at_fault {
            lock(&self.0.engine).take();
        }
        Fault::new(nature, error)
    }
}

#[async_trait]
impl Backend for Session {
    async fn look(&self, clue: Clue<'_>) -> Result<Option<Resource>, Fault> {
        if let Clue::State(stored) = clue {
            self.engine().await?.check_fits(stored)?;
        }
        self.read(|engine| async move {
            let found = lookup::look(&engine, clue).await?;
            Ok(found.map(|instance| engine.store(&instance)))
        })
        .await
    }

    async fn plan(&self, prior: Option<Prior<'_>>, desired: &Desired) -> Result<Plan, Fault> {
        self.read(|engine| async move {
            let prepare = |planned| -> Box<dyn Prepared> {
                Box::new(Ready {
                    session: self.clone(),
                    engine: engine.clone(),
                    planned,
                })
            };
            engine.plan_for(prior, desired, prepare).await
        })
        .await
    }

    async fn destroy(&self, state: &StoredState, directives: &JsonMap) -> Result<(), Fault> {
        let engine = self.engine().await?;
        match apply::destroy(&engine, state, directives).await {
            Ok(()) => Ok(()),
            Err(error) => Err(self.fault(&engine, error).await),
        }
    }
}

#[async_trait]
impl Prepared for Ready {
    async fn apply(&self) -> Applied {
        let (instance, error) = apply::apply(&self.engine, &self.planned).await;
        let mut resource = instance.map(|it| self.engine.store(&it));
        // A provider may set an ID that is made of inputs before it asks. With such an error, the
        // state may then be that of someone else's resource.
        let may_be_foreign = self.planned.before.is_null()
            && self.engine.variant.identity.lookup != Lookup::Needless
            && matches!(&error, Some(Error::Refused(said)) if wording::says_it_exists(said));
        let mut fault = match error {
            Some(error) => Some(self.session.fault(&self.engine, error).await),
            None => None,
        };
        if may_be_foreign && resource.take().is_some() {
            fault
                .iter_mut()
                .for_each(|it| it.nature = Nature::Unrecognised);
        }
        if fault.as_ref().is_none_or(|it| it.nature != Nature::Crashed) {
            self.session.clear_of_suspicion();
        }
        Applied { resource, fault }
    }

    fn foresee(&self, unknown: &str) -> Resource {
        let mut instance = self.planned.instance.clone();
        unknowns::to_text(
            &mut instance.state,
            &self.engine.block().implied_type(),
            unknown,
        );
        self.engine.store(&instance)
    }
}
