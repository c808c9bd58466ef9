//! State at rest: the provider's own JSON, under the schema version that wrote it.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tfplugin::{Block, Error, Instance, JsonForm, Nesting, Type, Value};

use super::Engine;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredState {
    pub terraform_type: String,
    pub provider_version: Option<String>,
    pub schema_version: i64,
    pub attributes: Json,
    /// In base64.
    private: String,
}

impl Engine<'_> {
    pub fn store(&self, instance: &Instance) -> StoredState {
        StoredState {
            terraform_type: self.resource.name.into(),
            provider_version: self.version.map(String::from),
            schema_version: self.resource.schema.version,
            attributes: instance.state.to_json(JsonForm::State),
            private: BASE64_STANDARD.encode(&instance.private),
        }
    }

    /// Brings a stored state to today's schema. One from a newer schema is refused.
    pub async fn load(&self, stored: &StoredState) -> Result<Instance, Error> {
        Ok(Instance {
            state: self.upgraded(stored).await?,
            private: BASE64_STANDARD.decode(&stored.private).unwrap_or_default(),
            // A stale identity fails every read, and the provider finds it again.
            identity: None,
        })
    }

    async fn upgraded(&self, stored: &StoredState) -> Result<Value, Error> {
        let is_same_schema = stored.schema_version == self.resource.schema.version;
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
        let call = provider.upgrade(self.resource, stored.schema_version, &attributes);
        self.timed("upgrade", call).await
    }
}

fn drop_removed(ty: &Type, json: &mut Json) {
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
