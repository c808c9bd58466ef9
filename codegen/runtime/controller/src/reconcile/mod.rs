//! One reconcile of one managed object, in Crossplane's order of steps.
//!
//! It keeps four rules:
//! - A create starts only after the object says so, written with a version check (`create`).
//! - What an apply returns is saved before anything else is tried (`save`).
//! - A resource is changed or deleted only if it is the object's own (`own`).
//! - Nothing is written that has not changed.

mod absence;
mod create;
mod delete;
mod desired;
mod failure;
mod late_init;
mod memory;
mod namesake;
mod object;
mod observe;
mod own;
mod publish;
mod report;
mod save;
mod unsent;
mod update;

use std::sync::Arc;
use std::time::Duration;

use support::glue::descriptor::Variant;
use support::glue::{Action, Descriptor, Inputs, Policies, Reach, Resolution, Subject};

use crate::catalog::ManagedKind;
use crate::cluster::{Address, Reader, is_being_deleted, text_at};
use crate::config::{self, Configuration};
use crate::hooks::JsonHooks;
use crate::pool::Process;
use crate::queue::{Next, backoff};
use crate::redact::Secrets;
use crate::runtime::Runtime;
use crate::terraform::Engine;
use failure::{During, Failure, Outcome, Retry, Step};
pub use memory::Memories;
use memory::Memory;
use object::Object;
use save::Records;

/// An apply is followed at once by an observation, which alone makes an object Ready.
const ROUNDS: usize = 3;
/// A process's credentials may have lapsed. It is replaced at this age when an object starts to
/// fail, and at the second while an object goes on failing.
const SUSPECT_AGES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(30)];

/// One go through the steps, on a freshly read object.
struct Pass<'a> {
    runtime: &'a Runtime,
    reader: Reader<'a>,
    address: &'a Address,
    kind: &'static ManagedKind,
    descriptor: &'static Descriptor,
    hooks: Option<&'a dyn JsonHooks>,
    object: Object,
    records: Records,
    memory: &'a mut Memory,
    /// Those of the object and its resource.
    secrets: Secrets,
    /// Those of its configuration.
    credentials: Secrets,
}

/// What a pass needs in order to talk to the provider.
#[derive(Clone, Copy)]
struct Session<'a> {
    engine: Engine<'a>,
    config: &'a Configuration,
    variant: &'static Variant,
    inputs: &'a Inputs,
    policies: Policies,
}

/// How a pass ended, if it did not fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    /// Nothing is left to do until the next poll.
    Settled,
    /// Something was applied, and is to be observed.
    Applied,
    /// Time has to pass.
    Waiting(Duration),
    Paused,
    /// The object is no longer ours to hold.
    Released,
}

pub async fn run(runtime: &Arc<Runtime>, kind: &'static ManagedKind, address: &Address) -> Next {
    let mut memory = runtime.memories.recall(address);
    if let Some(due) = memory
        .next_poll
        .take()
        .filter(|due| !due.elapsed().is_zero())
    {
        runtime
            .metrics
            .delay
            .observe(&kind.definition, due.elapsed());
    }
    let mut next = None;
    for _ in 0..ROUNDS {
        next = match Pass::start(runtime, kind, address, &mut memory).await {
            Ok(Some(pass)) => pass.run().await,
            Ok(None) => Some(Next::Forget),
            Err(error) => {
                tracing::warn!(object = %address, error, "cannot read an object");
                memory.failures += 1;
                Some(Next::Retry(backoff(memory.failures)))
            }
        };
        if next.is_some() {
            break;
        }
    }
    match next {
        Some(Next::Forget) => runtime.memories.forget(address),
        _ => runtime.memories.keep(address, memory),
    }
    next.unwrap_or(Next::Retry(backoff(1)))
}

impl<'a> Pass<'a> {
    async fn start(
        runtime: &'a Arc<Runtime>,
        kind: &'static ManagedKind,
        address: &'a Address,
        memory: &'a mut Memory,
    ) -> Result<Option<Self>, String> {
        let reader = Reader {
            runtime,
            dependent: address,
        };
        let Some(json) = runtime
            .api
            .get(address)
            .await
            .map_err(|it| it.to_string())?
        else {
            return Ok(None);
        };
        reader.saw(&json);
        let object = Object::new(json);
        if memory.uid != object.uid() {
            *memory = Memory::of(object.uid());
            if let Some(age) = object.age().filter(|_| object.json["status"].is_null()) {
                runtime
                    .metrics
                    .first_reconcile
                    .observe(&kind.definition, age);
            }
        }
        Ok(Some(Self {
            runtime,
            reader,
            address,
            kind,
            descriptor: kind.descriptor.get()?,
            hooks: runtime.hooks.of(&kind.definition),
            object,
            records: Records::default(),
            memory,
            secrets: Secrets::default(),
            credentials: Secrets::default(),
        }))
    }

    /// `None` asks for another pass at once.
    async fn run(mut self) -> Option<Next> {
        let outcome = Box::pin(self.steps()).await;
        self.report(outcome).await
    }

    async fn steps(&mut self) -> Outcome<Progress> {
        self.report_unsent();
        if self.object.annotation("crossplane.io/paused") == Some("true") {
            return Ok(Progress::Paused);
        }
        let policies = self.subject()?.policies();
        let policies = policies
            .during(Step::Policies)
            .map_err(Failure::needs_a_person)?;
        if policies.is_paused() {
            return Ok(Progress::Paused);
        }
        if is_being_deleted(&self.object.json) {
            if let Some(progress) = self.release_without_provider(policies).await? {
                return Ok(progress);
            }
        } else {
            self.load_record().await?;
            self.resolve_references().await?;
        }
        self.connect_and_act(policies).await
    }

    async fn resolve_references(&mut self) -> Outcome<Resolution> {
        let reach = if self.runtime.options.cross_namespace_references {
            Reach::AnyNamespace
        } else {
            Reach::OwnNamespace
        };
        let resolving =
            support::glue::resolve(self.descriptor, &mut self.object.json, &self.reader, reach);
        resolving.await.during(Step::Resolve)
    }

    async fn connect_and_act(&mut self, policies: Policies) -> Outcome<Progress> {
        let config = config::resolve(self.reader, self.kind.plugin, &self.object.json).await;
        let config = config.during(Step::Connect)?;
        self.credentials = Secrets::of_environment();
        self.credentials.extend(&config.secrets);
        let inputs = self
            .subject()?
            .inputs(&self.reader)
            .await
            .during(Step::Connect)?;
        let inputs = inputs.with_provider_arguments(config.public.clone());

        let mut may_repeat = true;
        loop {
            let process = self.process(&config).await?;
            let session = self.session(&process, &config, &inputs, policies)?;
            let outcome = if is_being_deleted(&self.object.json) {
                Box::pin(self.delete(session)).await
            } else {
                Box::pin(self.converge(session)).await
            };
            let Err(
                failure @ Failure {
                    retry: Retry::WithNewProcess,
                    ..
                },
            ) = outcome
            else {
                return outcome;
            };
            let age = SUSPECT_AGES[usize::from(self.memory.failures > 0)];
            let is_replaced =
                self.runtime.pool.retire(&process, age) || !process.provider.is_running();
            // Only a read is repeated at once: nothing has been changed yet.
            if !(is_replaced && may_repeat && failure.step == Step::Observe) {
                return Err(failure);
            }
            may_repeat = false;
        }
    }

    async fn process(&self, config: &Configuration) -> Outcome<Arc<Process>> {
        let process = self.runtime.pool.get(config).await.map_err(|said| {
            let text = format!("cannot start the provider with {}", config.address);
            Failure::new(Step::Connect, text).quoting(said)
        })?;
        let copy = process
            .config_copied
            .get_or_try_init(|| config.keep_copy(self.runtime));
        copy.await.during(Step::Connect)?;
        Ok(process)
    }

    fn session<'s>(
        &self,
        process: &'s Arc<Process>,
        config: &'s Configuration,
        inputs: &'s Inputs,
        policies: Policies,
    ) -> Outcome<Session<'s>>
    where
        'a: 's,
    {
        let location = text_at(&self.object.json, "/spec/forProvider/location");
        let variant = self
            .descriptor
            .variant_for(location)
            .during(Step::Initialize)?;
        let resource = process.schema.resource(&variant.terraform_type);
        let resource =
            resource.filter(|it| u64::try_from(it.schema.version) == Ok(variant.schema_version));
        let Some(resource) = resource else {
            let text = format!(
                "the binary in --plugin-dir does not have the `{}` that this kind was generated from; \
                 install the version of the schema snapshot",
                variant.terraform_type
            );
            return Err(Failure::new(Step::Connect, text).needs_a_person());
        };
        let engine = Engine {
            process,
            resource,
            version: self.kind.plugin.version,
            metrics: &self.runtime.metrics,
        };
        Ok(Session {
            engine,
            config,
            variant,
            inputs,
            policies,
        })
    }

    /// The steps from the observation on, for an object that is not being deleted.
    async fn converge(&mut self, session: Session<'_>) -> Outcome<Progress> {
        let observed = self.observe(session).await?;
        let Some(instance) = observed.instance else {
            return self.handle_absence(session, observed.source).await;
        };
        self.take_ownership(session, &instance, observed.source)
            .await?;
        if !session.policies.allow(Action::Update) {
            self.late_initialize(session, &instance, None).await?;
            return self
                .publish(session, &instance)
                .await
                .map(|()| Progress::Settled);
        }
        // A connection Secret that cannot be written does not hold up the resource.
        let published = self.publish(session, &instance).await;
        let was_vetted = self.is_vetted(session);
        let progress = self.enforce(session, &instance).await?;
        if !was_vetted && progress == Progress::Settled {
            self.publish(session, &instance).await?;
        }
        published.map(|()| progress)
    }

    fn subject(&self) -> Outcome<Subject<'_>> {
        Subject::new(self.descriptor, &self.object.json).during(Step::Initialize)
    }

    /// The last check before an external resource is changed.
    fn check_may_apply(&self, step: Step) -> Outcome<()> {
        if self.runtime.may_apply() {
            return Ok(());
        }
        Err(Failure::new(step, "this replica is stopping").silent())
    }
}
