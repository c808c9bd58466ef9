//! A running provider, and the calls that concern it as a whole.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::timeout;

use super::diagnostic::Diagnostic;
use super::error::{Error, StartError};
use super::process::{Launch, Process};
use super::request::{CAPABILITIES, encode};
use super::schema::{Block, Capabilities, IdentitySchema, ProviderSchema};
use super::transport::{Call, Connection, Protocol};
use super::value::Value;
use super::{replies, wire, wire_schema};

/// Providers put it in their user agent, and some check it. This one has write-only arguments.
const TERRAFORM_VERSION: &str = "1.12.0";
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// One provider process. Calls may run concurrently, and dropping a call's future cancels it.
///
/// A panic ends the process: the calls under way fail with [`Error::OutcomeUnknown`], and later
/// ones with [`Error::NotRunning`]. Dropping the provider kills the process.
pub struct Provider {
    pub(super) connection: Connection,
    process: Process,
}

impl Provider {
    pub async fn start(launch: &Launch) -> Result<Self, StartError> {
        let path = launch.binary.path.clone();
        let (process, stdout) = match Process::spawn(launch) {
            Ok(spawned) => spawned,
            Err(error) => return Err(StartError::Spawn { path, error }),
        };
        let connection = match timeout(launch.start_timeout, process.handshake(stdout)).await {
            Ok(Some(line)) => Connection::open(&line).await,
            Ok(None) => Err("it printed no handshake".into()),
            Err(_) => Err(format!("no handshake in {:?}", launch.start_timeout)),
        };
        match connection {
            Ok(connection) => {
                let provider = Self {
                    connection,
                    process,
                };
                provider.drain_prints();
                Ok(provider)
            }
            Err(reason) => {
                process.end(Duration::ZERO).await;
                let output = process.output.text();
                Err(StartError::Handshake {
                    path,
                    reason,
                    output,
                })
            }
        }
    }

    pub fn protocol(&self) -> Protocol {
        self.connection.protocol
    }

    pub fn process_id(&self) -> Option<u32> {
        self.process.id
    }

    pub fn is_running(&self) -> bool {
        self.connection.is_open()
    }

    /// The end of what the process printed, such as a panic. It is whole after
    /// [`shutdown`](Self::shutdown). It may hold secrets.
    pub fn output_tail(&self) -> String {
        self.process.output.text()
    }

    /// Unless its capabilities say otherwise, a process needs this call before any other.
    pub async fn schema(&self) -> Result<ProviderSchema, Error> {
        let call = Call::SCHEMA;
        let mut reply: wire_schema::ProviderSchema = self.ask(call).await?;
        replies::verdict(std::mem::take(&mut reply.diagnostics))?;
        replies::provider_schema(reply, self.protocol())
            .ok_or_else(|| call.outcome_unknown("the schema is malformed"))
    }

    /// The same with only the wanted resources and data sources, for a caller that keeps it in memory.
    ///
    /// Functions and descriptions are left out.
    pub async fn schema_of(
        &self,
        is_wanted: &(impl Fn(&str) -> bool + Sync),
    ) -> Result<ProviderSchema, Error> {
        let call = Call::SCHEMA;
        let mut reply: wire_schema::LeanSchema = self.ask(call).await?;
        replies::verdict(std::mem::take(&mut reply.diagnostics))?;
        reply.resources.retain(|name, _| is_wanted(name));
        reply.data_sources.retain(|name, _| is_wanted(name));
        replies::lean_schema(reply, self.protocol())
            .ok_or_else(|| call.outcome_unknown("the schema is malformed"))
    }

    /// Readies a new process for a caller that already has its schema, as cheaply as it allows.
    pub async fn prepare(&self, capabilities: Capabilities) -> Result<(), Error> {
        if !capabilities.schema_optional {
            let _: wire::Empty = self.ask(Call::SCHEMA).await?;
        }
        Ok(())
    }

    /// By resource type. A provider that is too old to have identities has none.
    pub async fn identity_schemas(&self) -> Result<BTreeMap<String, IdentitySchema>, Error> {
        let call = Call::IDENTITY_SCHEMAS;
        let reply: wire_schema::IdentitySchemas = match self.ask(call).await {
            Err(Error::Unimplemented(_)) => return Ok(BTreeMap::new()),
            other => other?,
        };
        replies::verdict(reply.diagnostics)?;
        replies::identity_schemas(reply.schemas)
            .ok_or_else(|| call.outcome_unknown("a schema is malformed"))
    }

    /// Checks the provider's own configuration, and returns the warnings.
    pub async fn validate_config(
        &self,
        block: &Block,
        config: &Value,
    ) -> Result<Vec<Diagnostic>, Error> {
        let request = wire::ValidateProvider {
            config: encode(block, config)?,
        };
        let call = self.connection.call(Call::VALIDATE_PROVIDER, request);
        let reply: wire::ProviderValidated = call.await?;
        replies::verdict(reply.diagnostics)
    }

    /// Returns the warnings. Configure a process once: a second call redirects everything in it.
    pub async fn configure(&self, block: &Block, config: &Value) -> Result<Vec<Diagnostic>, Error> {
        let request = wire::Configure {
            terraform_version: TERRAFORM_VERSION.into(),
            config: encode(block, config)?,
            capabilities: CAPABILITIES,
        };
        let reply: wire::Verdict = self.connection.call(Call::CONFIGURE, request).await?;
        replies::verdict(reply.diagnostics)
    }

    /// Makes every call under way return soon, with what it has achieved.
    pub async fn stop(&self) -> Result<(), Error> {
        let reply: wire::Stopped = self.ask(Call::STOP).await?;
        if reply.error.is_empty() {
            Ok(())
        } else {
            Err(Call::STOP.outcome_unknown(reply.error))
        }
    }

    /// Ends the process, by force if need be, and waits until it is gone.
    pub async fn shutdown(&self) {
        // The process often exits before it replies.
        _ = timeout(SHUTDOWN_GRACE, self.ask::<wire::Empty>(Call::SHUTDOWN)).await;
        self.process.end(SHUTDOWN_GRACE).await;
    }

    /// Ends the process at once, and waits until it is gone.
    pub async fn kill(&self) {
        self.process.end(Duration::ZERO).await;
    }

    async fn ask<Reply>(&self, call: Call) -> Result<Reply, Error>
    where
        Reply: prost::Message + Default + 'static,
    {
        self.connection.call(call, wire::Empty {}).await
    }

    fn drain_prints(&self) {
        let (connection, output) = (self.connection.clone(), self.process.output.clone());
        tokio::spawn(async move {
            let Some(mut stream) = connection.printed().await else {
                return;
            };
            while let Ok(Some(printed)) = stream.message().await {
                output.push(&printed.data);
            }
        });
    }
}
