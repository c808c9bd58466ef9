//! The program from start to exit.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::Parser;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::backend::plugin::Pool;
use crate::backoff::backoff;
use crate::catalog::Catalog;
use crate::cluster::election::Election;
use crate::cluster::{Address, Api, CRDS, LEASES, SECRETS, crds};
use crate::commands::Command;
use crate::hooks::{Hooks, Registry};

use crate::options::Options;
use crate::runtime::{Runtime, Served};
use crate::state::StoreError;
use crate::versions::{self, Fitted, Webhook};
use crate::{digest, server, watch, workers};

/// The time that applies get to return and be saved, once they have been asked to stop.
const TIME_TO_SAVE: Duration = Duration::from_secs(8);
const TIME_TO_RESIGN: Duration = Duration::from_secs(2);

/// Reconciles Kubernetes objects through a Terraform provider.
#[derive(Parser)]
#[command(name = "provider")]
struct CommandLine {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Option<Command>,
}

/// A Kubernetes provider for the kinds of a catalog.
pub struct Provider {
    catalog: &'static Catalog,
    hooks: Registry,
    version: &'static str,
}

impl Provider {
    /// A provider with no hooks.
    pub fn new(catalog: &'static Catalog) -> Self {
        Self {
            catalog,
            hooks: Registry::default(),
            version: "of unknown version",
        }
    }

    /// Sets what `--version` prints, and the log's first line says.
    #[must_use]
    pub fn with_version(self, version: &'static str) -> Self {
        Self { version, ..self }
    }

    /// Adds the hooks of one kind.
    #[must_use]
    pub fn with_hooks(mut self, hooks: impl Hooks) -> Self {
        self.hooks.add(hooks);
        self
    }

    /// Reads the command line. It runs the command that it names, or else until SIGTERM or SIGINT.
    pub fn run(self) -> ExitCode {
        let parsed = crate::published_flags::parse(self.catalog, self.version);
        let (CommandLine { options, command }, ignored) = match parsed {
            Ok(parsed) => parsed,
            // Clap would exit with 2, by which `plan` says that something would change.
            Err(error) if error.use_stderr() => {
                _ = error.print();
                return ExitCode::FAILURE;
            }
            Err(help) => help.exit(),
        };
        if command.is_none() || options.debug {
            start_logging(options.debug);
            tracing::info!(version = self.version, "starting");
            for flag in ignored {
                tracing::warn!(flag, "this flag has no effect");
            }
        }
        // Each watch is a connection.
        _ = rlimit::increase_nofile_limit(u64::MAX);
        let executor = tokio::runtime::Runtime::new()
            .map_err(|error| format!("cannot start threads: {error}"));
        let outcome =
            self.hooks
                .check(self.catalog)
                .and(executor)
                .and_then(|executor| match command {
                    Some(command) => {
                        Ok(executor.block_on(command.run(self.catalog, self.hooks, options)))
                    }
                    None => executor
                        .block_on(self.serve(options))
                        .map(|()| ExitCode::SUCCESS),
                });
        outcome.unwrap_or_else(|error| {
            start_logging(false);
            tracing::error!("{error}");
            ExitCode::FAILURE
        })
    }

    async fn serve(self, options: Options) -> Result<(), String> {
        if options.check_plugins {
            let Served { plugins, kinds, .. } = Served::new(self.catalog, &options.services)?;
            return Pool::new(&plugins, &kinds, &options, Default::default()).map(drop);
        }
        let mut termination = std::pin::pin!(termination()?);
        let (runtime, pool, fitted) = tokio::select! {
            made = self.into_runtime(options) => made?,
            () = &mut termination => return Ok(()),
        };
        let runtime = Arc::new(runtime);
        let mut termination = std::pin::pin!(async {
            tokio::select! {
                () = termination => {}
                () = fitted.until_outdated(&runtime.api) => {}
            }
        });
        let webhook = tokio::select! {
            prepared = prepare(&runtime) => prepared?,
            () = &mut termination => return Ok(()),
        };
        let lost = async {
            match &runtime.election {
                Some(election) => election.keep().await,
                None => std::future::pending().await,
            }
        };
        let work = async {
            tokio::select! {
                () = lead(&runtime, &pool, webhook) => {}
                () = termination => {}
            }
            tracing::info!("shutting down");
            runtime.is_stopping.store(true, Ordering::Relaxed);
            if !workers::drain(&runtime, runtime.options.shutdown_grace_period).await {
                interrupt(&runtime, &pool).await;
            }
        };
        let outcome = tokio::select! {
            () = work => Ok(()),
            () = lost => {
                interrupt(&runtime, &pool).await;
                Err("the Lease was lost".into())
            }
        };
        pool.shut_down().await;
        if let Some(election) = &runtime.election {
            _ = tokio::time::timeout(TIME_TO_RESIGN, election.resign()).await;
        }
        outcome
    }

    async fn into_runtime(self, options: Options) -> Result<(Runtime, Arc<Pool>, Fitted), String> {
        let Self { catalog, hooks, .. } = self;
        let (api, default_namespace) = Api::connect(catalog.name).await?;
        let namespace = options.namespace.clone().unwrap_or(default_namespace);
        let fitted = Fitted::new(catalog, &hooks, &api, &namespace).await;
        let (mut runtime, pool) =
            Runtime::with_plugins(fitted.catalog, hooks, options, api, &namespace)?;
        let options = &runtime.options;
        runtime.election = options.leader_election.then(|| {
            let lease = Address::new(&LEASES, &namespace, &lease_name(catalog, &runtime.served));
            Election::new(
                runtime.api.clone(),
                lease,
                options.leader_election_lease_duration,
            )
        });
        Ok((runtime, pool, fitted))
    }
}

/// What every replica does. It returns once this one is to reconcile.
async fn prepare(runtime: &Arc<Runtime>) -> Result<Option<Webhook>, String> {
    // First, so that a replica is ready only once it can convert.
    let webhook = Webhook::start(runtime).await?;
    server::start(runtime).await?;
    if runtime.options.install_crds {
        let mut definitions = runtime.served.definitions.clone();
        definitions.retain(|own| !versions::is_left_to_leader(own));
        crds::install(&runtime.api, &definitions, None).await?;
    }
    if let Some(election) = &runtime.election {
        election.win().await;
    }
    Ok(webhook)
}

/// What only the leader does. It never returns.
async fn lead(runtime: &Arc<Runtime>, pool: &Pool, webhook: Option<Webhook>) {
    let mut failures = 0;
    while let Err(error) = runtime.store.open().await {
        failures += 1;
        match error {
            StoreError::Api(error) => tracing::error!(
                "cannot keep state in Secrets of the namespace {}: {error}; create the namespace \
                 and grant access to its Secrets, or name another with --namespace",
                runtime.namespace
            ),
            other => tracing::error!("{other}"),
        }
        tokio::time::sleep(backoff(failures) / 4).await;
    }
    for definition in [&CRDS, &SECRETS].iter().chain(&runtime.served.definitions) {
        runtime.watched.add(definition);
    }
    let (kinds, namespace) = (runtime.served.kinds.len(), &runtime.namespace);
    tracing::info!(kinds, namespace, "reconciling");
    tokio::join!(
        workers::dispatch(runtime),
        watch::keep_watching(runtime),
        pool.retire_old_processes(),
        versions::lead(runtime, webhook)
    );
}

/// Makes applies return with what they have achieved, and waits for that to be saved.
async fn interrupt(runtime: &Runtime, pool: &Pool) {
    tracing::warn!("asking the providers to stop what they are doing");
    runtime.is_stopping.store(true, Ordering::Relaxed);
    let (_, is_drained) = tokio::join!(pool.stop_calls(), workers::drain(runtime, TIME_TO_SAVE));
    if !is_drained {
        tracing::error!(
            "some reconciles did not end; an object that was being created will say so"
        );
    }
}

/// Each set of services has a Lease of its own.
fn lease_name(catalog: &Catalog, served: &Served) -> String {
    const LONGEST_SUFFIX: usize = 100;
    let name = format!("crossplane-leader-election-{}", catalog.name);
    if served.kinds.len() == catalog.kinds.len() {
        return name;
    }
    let services = served.kinds.iter();
    let mut services: Vec<_> = services
        .map(|it| format!("{}-{}", it.plugin.name, it.service))
        .collect();
    services.dedup();
    match services.join(".") {
        suffix if suffix.len() <= LONGEST_SUFFIX => format!("{name}.{suffix}"),
        suffix => format!("{name}.{}", digest::of(&suffix)),
    }
}

/// One line of JSON per event. Libraries are silent, since they may log the bodies of Secrets.
fn start_logging(debug: bool) {
    let level = if debug { Level::DEBUG } else { Level::INFO };
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let format = tracing_subscriber::fmt::layer().json().flatten_event(true);
    let format = format.with_target(false).with_writer(std::io::stderr);
    // A program with hooks may have set up its own.
    _ = tracing_subscriber::registry()
        .with(format)
        .with(ours)
        .try_init();
}

/// Takes over the signals at once, and waits for one when awaited.
#[cfg(unix)]
fn termination() -> Result<impl Future<Output = ()>, String> {
    use tokio::signal::unix::{SignalKind, signal};
    let listen = |kind| signal(kind).map_err(|error| format!("cannot handle signals: {error}"));
    let mut terminate = listen(SignalKind::terminate())?;
    let mut interrupt = listen(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn termination() -> Result<impl Future<Output = ()>, String> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
