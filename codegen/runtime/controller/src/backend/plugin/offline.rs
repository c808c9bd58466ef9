//! A provider that is never configured, and so reaches no service. It upgrades and validates.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use serde_json::Value as Json;
use tfplugin::{Error, JsonForm, Launch, Provider, ProviderSchema, Resource};
use tokio::sync::RwLock;
use tokio::time::timeout;

use super::confinement::Confinement;
use super::launch::find_binary;
use super::stored::drop_removed;
use super::unknowns;
use crate::catalog::Plugin;

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Offline {
    launch: Launch,
    schema: ProviderSchema,
    /// Calls share it, and one that is tried again has it alone.
    process: RwLock<Provider>,
}

/// A state in today's schema.
pub struct Upgraded {
    /// As in a state file.
    pub attributes: Json,
    /// As people write them, except that a number with too many digits for JSON is text.
    pub values: Json,
}

/// Why arguments are refused. Its words may quote them.
pub struct Objection {
    /// Terraform names joined by dots. Empty for the whole resource.
    pub path: String,
    pub said: String,
}

impl Offline {
    pub async fn start(
        plugin: &Plugin,
        types: &HashSet<&str>,
        folder: &Path,
    ) -> Result<Self, String> {
        let launch = Confinement::new(&[]).launch_bare(&find_binary(plugin, folder)?);
        let process = Provider::start(&launch)
            .await
            .map_err(|it| it.to_string())?;
        let is_wanted = |name: &str| types.contains(name);
        let schema = within("the schema", process.schema_of(&is_wanted)).await;
        Ok(Self {
            launch,
            schema: schema.map_err(|it| format!("{}: {it}", plugin.source))?,
            process: process.into(),
        })
    }

    /// Whether the provider has no argument that could lead to a service, as that of `random` has none.
    pub fn is_local(&self) -> bool {
        self.schema.provider.block.attributes.is_empty()
    }

    /// `None` if the binary lacks this version of the type.
    pub fn resource(&self, name: &str, version: u64) -> Option<Resource<'_>> {
        let resource = self.schema.resource(name);
        resource.filter(|it| u64::try_from(it.schema.version) == Ok(version))
    }

    pub async fn upgrade(
        &self,
        resource: Resource<'_>,
        version: i64,
        mut attributes: Json,
    ) -> Result<Upgraded, Error> {
        let block = &resource.schema.block;
        let mut state = None;
        // Across schema versions, the provider's upgraders need the old attributes.
        if version == resource.schema.version {
            drop_removed(&block.implied_type(), &mut attributes);
            state = block.value_from_json(&attributes, JsonForm::State).ok();
        }
        let state = match state {
            Some(state) => state,
            None => {
                self.call(async |it| it.upgrade(resource, version, &attributes).await)
                    .await?
            }
        };
        let (attributes, mut values) = (
            state.to_json(JsonForm::State),
            state.to_json(JsonForm::Plain),
        );
        keep_digits(&mut values, &attributes);
        Ok(Upgraded { attributes, values })
    }

    pub async fn objections(
        &self,
        resource: Resource<'_>,
        arguments: &Json,
    ) -> Result<Vec<Objection>, Error> {
        let mut config = resource
            .schema
            .block
            .value_from_json(arguments, JsonForm::Plain)?;
        unknowns::from_text(&mut config);
        let objection = |said: tfplugin::Diagnostic| Objection {
            path: Vec::from_iter(said.path.attributes()).join("."),
            said: said.to_string(),
        };
        match self
            .call(async |it| it.validate(resource, &config).await)
            .await
        {
            Ok(_warnings) => Ok(Vec::new()),
            Err(Error::Refused(said)) => Ok(said.into_iter().map(objection).collect()),
            Err(error) => Err(error),
        }
    }

    pub async fn shut_down(&self) {
        self.process.read().await.shutdown().await;
    }

    /// A crash fails every call that is under way, so each is tried once more by itself.
    async fn call<T>(&self, call: impl AsyncFn(&Provider) -> Result<T, Error>) -> Result<T, Error> {
        let first = within("a call", call(&*self.process.read().await)).await;
        if !matches!(first, Err(Error::NotRunning | Error::OutcomeUnknown { .. })) {
            return first;
        }
        let mut process = self.process.write().await;
        if !process.is_running() {
            *process = Provider::start(&self.launch)
                .await
                .map_err(|_| Error::NotRunning)?;
            within("the schema", process.prepare(self.schema.capabilities)).await?;
        }
        within("a call", call(&process)).await
    }
}

async fn within<T>(
    call: &'static str,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    timeout(TIMEOUT, work).await.unwrap_or_else(|_| {
        let reason = format!("no answer in {TIMEOUT:?}");
        Err(Error::OutcomeUnknown { call, reason })
    })
}

fn keep_digits(plain: &mut Json, exact: &Json) {
    match plain {
        Json::Number(_) if exact.is_string() => *plain = exact.clone(),
        Json::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                keep_digits(item, &exact[index]);
            }
        }
        Json::Object(members) => {
            for (name, member) in members {
                keep_digits(member, &exact[name]);
            }
        }
        _ => {}
    }
}
