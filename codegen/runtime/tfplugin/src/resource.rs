//! The calls that concern one resource.

use super::diagnostic::{Diagnostic, Path};
use super::error::{Error, ValueError};
use super::identity::Identity;
use super::json::JsonForm;
use super::provider::Provider;
use super::request::{CAPABILITIES, encode, message};
use super::schema::Resource;
use super::transport::Call;
use super::value::Value;
use super::{replies, wire};

const NIL: u8 = 0xc0;
/// The plugin framework says this after a read that had no error and set no identity, as a read
/// that finds its resource gone does.
const NO_IDENTITY_AFTER_READ: &str = "Missing Resource Identity After Read";

/// One resource as the provider holds it. The default is one that does not exist.
#[derive(Clone, Default)]
pub struct Instance {
    /// Null if there is no such resource.
    pub state: Value,
    /// The provider's own notes. They are stored with the state.
    pub private: Vec<u8>,
    pub identity: Option<Identity>,
}

/// What to plan. For a delete, `proposed` and `config` are null.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub prior: &'a Instance,
    pub proposed: &'a Value,
    pub config: &'a Value,
}

#[derive(Clone, Default)]
pub struct Plan {
    pub planned: Instance,
    /// As the provider gave them: a path here need not have changed.
    pub requires_replace: Vec<Path>,
    /// The type is written with the old SDK, whose plans and results may stray from the rules.
    pub legacy_type_system: bool,
}

/// The answer to an apply. A state that is not null must be saved even if there are errors.
#[derive(Clone)]
pub struct Applied {
    pub instance: Instance,
    pub diagnostics: Vec<Diagnostic>,
}

impl Applied {
    pub fn failed(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

impl Provider {
    /// Checks a resource's configuration, and returns the warnings.
    pub async fn validate(
        &self,
        resource: Resource<'_>,
        config: &Value,
    ) -> Result<Vec<Diagnostic>, Error> {
        self.validate_by(Call::VALIDATE, resource, config).await
    }

    /// The same for a data source.
    pub async fn validate_data(
        &self,
        source: Resource<'_>,
        config: &Value,
    ) -> Result<Vec<Diagnostic>, Error> {
        self.validate_by(Call::VALIDATE_DATA, source, config).await
    }

    async fn validate_by(
        &self,
        call: Call,
        resource: Resource<'_>,
        config: &Value,
    ) -> Result<Vec<Diagnostic>, Error> {
        let request = wire::ValidateResource {
            type_name: resource.name.into(),
            config: resource.encode(config)?,
            capabilities: CAPABILITIES,
        };
        let reply: wire::Verdict = self.connection.call(call, request).await?;
        replies::verdict(reply.diagnostics)
    }

    /// Brings a state in [`JsonForm::State`], stored under schema `version`, to today's schema.
    pub async fn upgrade(
        &self,
        resource: Resource<'_>,
        version: i64,
        state: &serde_json::Value,
    ) -> Result<Value, Error> {
        // Providers would take it, and lose what they do not know.
        if version > resource.schema.version {
            return Err(ValueError::expected("a state that is no newer than the provider").into());
        }
        let json = state.to_string().into_bytes();
        let request = wire::Upgrade {
            type_name: resource.name.into(),
            version,
            state: Some(wire::RawState { json }),
        };
        let reply: wire::Upgraded = self.connection.call(Call::UPGRADE, request).await?;
        replies::verdict(reply.diagnostics)?;
        resource.decode_present(Call::UPGRADE, reply.state)
    }

    /// Brings an identity, stored under `version` of its schema, to today's.
    pub async fn upgrade_identity(
        &self,
        resource: Resource<'_>,
        version: i64,
        identity: &serde_json::Value,
    ) -> Result<Option<Identity>, Error> {
        let json = identity.to_string().into_bytes();
        let request = wire::Upgrade {
            type_name: resource.name.into(),
            version,
            state: Some(wire::RawState { json }),
        };
        let reply: wire::IdentityUpgraded = self
            .connection
            .call(Call::UPGRADE_IDENTITY, request)
            .await?;
        replies::verdict(reply.diagnostics)?;
        Ok(reply.identity.map(Identity))
    }

    /// The resource as it is now. A null state means that it is gone, and an error never does.
    pub async fn read(&self, resource: Resource<'_>, known: &Instance) -> Result<Instance, Error> {
        let request = wire::Read {
            type_name: resource.name.into(),
            state: resource.encode(&known.state)?,
            private: known.private.clone(),
            provider_meta: null(),
            capabilities: CAPABILITIES,
            identity: known.encoded_identity(),
        };
        let reply: wire::ReadReply = self.connection.call(Call::READ, request).await?;
        let state = resource.decode_present(Call::READ, reply.state);
        let mut said = reply.diagnostics;
        if state.as_ref().is_ok_and(Value::is_null) {
            said.retain(|diagnostic| diagnostic.summary != NO_IDENTITY_AFTER_READ);
        }
        replies::verdict(said)?;
        Ok(Instance::new(state?, reply.private, reply.identity))
    }

    /// What a data source finds. Most fail if that is nothing.
    pub async fn read_data(&self, source: Resource<'_>, config: &Value) -> Result<Value, Error> {
        let request = wire::ReadData {
            type_name: source.name.into(),
            config: source.encode(config)?,
            provider_meta: null(),
        };
        let reply: wire::DataReply = self.connection.call(Call::READ_DATA, request).await?;
        replies::verdict(reply.diagnostics)?;
        source.decode_present(Call::READ_DATA, reply.state)
    }

    pub async fn plan(&self, resource: Resource<'_>, change: Change<'_>) -> Result<Plan, Error> {
        let request = wire::Plan {
            type_name: resource.name.into(),
            prior: resource.encode(&change.prior.state)?,
            proposed: resource.encode(change.proposed)?,
            config: resource.encode(change.config)?,
            private: change.prior.private.clone(),
            provider_meta: null(),
            capabilities: CAPABILITIES,
            identity: change.prior.encoded_identity(),
        };
        let reply: wire::Planned = self.connection.call(Call::PLAN, request).await?;
        replies::verdict(reply.diagnostics)?;
        let state = resource.decode_present(Call::PLAN, reply.state)?;
        let requires_replace = reply.requires_replace.into_iter().map(replies::path);
        Ok(Plan {
            planned: Instance::new(state, reply.private, reply.identity),
            requires_replace: requires_replace.collect(),
            legacy_type_system: reply.legacy_type_system,
        })
    }

    /// Carries out a plan. For a delete, the planned state and `config` are null.
    ///
    /// The provider's errors come in [`Applied`], beside the state. Never drop this future: that
    /// cancels the call and loses the ID of what it made. Use [`stop`](Self::stop).
    pub async fn apply(
        &self,
        resource: Resource<'_>,
        prior: &Value,
        planned: &Instance,
        config: &Value,
    ) -> Result<Applied, Error> {
        let request = wire::Apply {
            type_name: resource.name.into(),
            prior: resource.encode(prior)?,
            planned: resource.encode(&planned.state)?,
            config: resource.encode(config)?,
            private: planned.private.clone(),
            provider_meta: null(),
            identity: planned.encoded_identity(),
        };
        let reply: wire::Applied = self.connection.call(Call::APPLY, request).await?;
        let state = resource.decode(Call::APPLY, reply.state)?;
        Ok(Applied {
            instance: Instance::new(state.unwrap_or_default(), reply.private, reply.identity),
            diagnostics: replies::diagnostics(reply.diagnostics),
        })
    }

    /// A stub for `id`, if the provider gives one of this type. Only a read shows that it exists.
    pub async fn import(
        &self,
        resource: Resource<'_>,
        id: &str,
    ) -> Result<Option<Instance>, Error> {
        let request = wire::Import {
            type_name: resource.name.into(),
            id: id.into(),
            capabilities: CAPABILITIES,
        };
        let reply: wire::Imported = self.connection.call(Call::IMPORT, request).await?;
        replies::verdict(reply.diagnostics)?;
        let mut stubs = reply.resources.into_iter();
        let Some(stub) = stubs.find(|stub| stub.type_name == resource.name) else {
            return Ok(None);
        };
        let state = resource.decode_present(Call::IMPORT, stub.state)?;
        Ok(Some(Instance::new(state, stub.private, stub.identity)))
    }
}

impl Instance {
    fn new(state: Value, private: Vec<u8>, identity: Option<Vec<u8>>) -> Self {
        Self {
            state,
            private,
            identity: identity.map(Identity),
        }
    }

    fn encoded_identity(&self) -> Option<Vec<u8>> {
        self.identity.as_ref().map(|identity| identity.0.clone())
    }
}

impl Resource<'_> {
    fn encode(self, value: &Value) -> Result<Option<wire::DynamicValue>, ValueError> {
        encode(&self.schema.block, value)
    }

    fn decode(self, call: Call, given: Option<wire::DynamicValue>) -> Result<Option<Value>, Error> {
        let given = given.unwrap_or_default();
        let value = if !given.msgpack.is_empty() {
            self.schema.block.value_from_msgpack(&given.msgpack)
        } else if !given.json.is_empty() {
            let json = serde_json::from_slice(&given.json);
            let json = json.map_err(|_| call.outcome_unknown("the state is not JSON"))?;
            self.schema.block.value_from_json(&json, JsonForm::State)
        } else {
            return Ok(None);
        };
        value.map(Some).map_err(|error| call.outcome_unknown(error))
    }

    /// A reply without a state must not pass for a null one, which says that the resource is gone.
    fn decode_present(self, call: Call, given: Option<wire::DynamicValue>) -> Result<Value, Error> {
        self.decode(call, given)?
            .ok_or_else(|| call.outcome_unknown("the reply holds no state"))
    }
}

/// A provider with a `provider_meta` schema wants a value for it, and any other ignores one.
fn null() -> Option<wire::DynamicValue> {
    message(vec![NIL])
}
