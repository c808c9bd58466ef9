//! State at rest: the provider's own JSON, under the schema version that wrote it.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;
use support::glue::State;
use tfplugin::{Block, Error, Identity, IdentitySchema, Instance, JsonForm, Nesting, Type, Value};

use super::call::Engine;
use crate::backend::fault::{Fault, Nature};
use crate::backend::resource::{Resource, StoredIdentity, StoredState};

impl Engine {
    pub fn store(&self, instance: &Instance) -> Resource {
        let identity = || {
            let schema = self.identity_schema()?;
            Some(StoredIdentity {
                version: schema.version,
                attributes: instance.identity.as_ref()?.to_json(schema)?,
            })
        };
        let stored = StoredState {
            terraform_type: self.variant.terraform_type.clone(),
            provider_version: self.version.map(String::from),
            schema_version: self.resource().schema.version,
            attributes: instance.state.to_json(JsonForm::State),
            private: BASE64_STANDARD.encode(&instance.private),
            identity: identity(),
        };
        let values = match instance.state.to_json(JsonForm::Plain) {
            Json::Object(attributes) => State::from_values(attributes),
            _ => State::from_values(Default::default()),
        };
        Resource { stored, values }
    }

    /// Refuses a state of another type, or from a newer schema.
    pub fn check_fits(&self, stored: &StoredState) -> Result<(), Fault> {
        let (name, version) = (&self.variant.terraform_type, self.resource().schema.version);
        let text = if stored.terraform_type != *name {
            format!(
                "spec.forProvider.location now picks `{name}`, and the resource is a `{}`; change it back",
                stored.terraform_type
            )
        } else if stored.schema_version > version {
            format!(
                "the state has schema version {}, which is newer than this provider's {version}; \
                 run the release that wrote it, or a later one",
                stored.schema_version
            )
        } else {
            return Ok(());
        };
        Err(Fault::new(Nature::Unusable, text))
    }

    /// Brings a stored state to today's schema.
    pub async fn load(&self, stored: &StoredState) -> Result<Instance, Error> {
        Ok(Instance {
            state: self.upgraded(stored).await?,
            private: BASE64_STANDARD.decode(&stored.private).unwrap_or_default(),
            identity: self.identity_of(stored).await,
        })
    }

    fn identity_schema(&self) -> Option<&IdentitySchema> {
        self.process
            .schemas
            .identities
            .get(&self.variant.terraform_type)
    }

    /// One that cannot be upgraded is left out, and the next read gives a new one.
    async fn identity_of(&self, stored: &StoredState) -> Option<Identity> {
        let (schema, stored) = (self.identity_schema()?, stored.identity.as_ref()?);
        if stored.version == schema.version {
            return Identity::from_json(&stored.attributes, schema);
        }
        let provider = &self.process.provider;
        let call = provider.upgrade_identity(self.resource(), stored.version, &stored.attributes);
        self.ask("upgrade", call).await.ok()?
    }

    async fn upgraded(&self, stored: &StoredState) -> Result<Value, Error> {
        let is_same_schema = stored.schema_version == self.resource().schema.version;
        if is_same_schema
            && stored.provider_version.as_deref() == self.version
            && let Ok(state) = self
                .block()
                .value_from_json(&stored.attributes, JsonForm::State)
        {
            return Ok(state);
        }
        let mut attributes = stored.attributes.clone();
        // Across schema versions, the provider's upgraders need the old attributes.
        if is_same_schema {
            drop_removed(&self.block().implied_type(), &mut attributes);
        }
        let provider = &self.process.provider;
        let call = provider.upgrade(self.resource(), stored.schema_version, &attributes);
        self.ask("upgrade", call).await
    }
}

pub fn drop_removed(ty: &Type, json: &mut Json) {
    match (ty, json) {
        (Type::Object(types), Json::Object(members)) => members.retain(|name, member| {
            let ty = types.get(name);
            ty.inspect(|ty| drop_removed(ty, member)).is_some()
        }),
        (Type::Map(element), Json::Object(entries)) => {
            entries
                .values_mut()
                .for_each(|it| drop_removed(element, it));
        }
        (Type::List(element) | Type::Set(element), Json::Array(items)) => {
            items.iter_mut().for_each(|it| drop_removed(element, it));
        }
        _ => {}
    }
}

/// Turns each null block into its empty form, as a configuration has it.
pub fn fill_blocks(block: &Block, object: &mut Value) {
    let Value::Map(members) = object else { return };
    for (name, nested) in &block.blocks {
        let fill = |inner: &mut Value| fill_blocks(&nested.block, inner);
        match members.entry(name.clone()).or_default() {
            absent @ Value::Null => *absent = nested.absent_value(),
            Value::List(items) | Value::Set(items) => items.iter_mut().for_each(fill),
            Value::Map(entries) if nested.nesting == Nesting::Map => {
                entries.values_mut().for_each(fill)
            }
            single => fill(single),
        }
    }
}
