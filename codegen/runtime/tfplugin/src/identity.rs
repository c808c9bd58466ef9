//! A resource's identity, which is stored with its state and sent back with each call.

use prost::Message;
use serde_json::Value as Json;

use super::json::JsonForm;
use super::request::encode;
use super::schema::{Attribute, Block, IdentitySchema, Presence};
use super::wire;

/// As the provider encoded it.
#[derive(Clone)]
pub struct Identity(pub(super) Vec<u8>);

impl Identity {
    /// `None` if it is null, or does not fit the schema.
    pub fn to_json(&self, schema: &IdentitySchema) -> Option<Json> {
        let encoded = wire::IdentityData::decode(&self.0[..]).ok()?.value?;
        let value = block_of(schema).value_from_msgpack(&encoded.msgpack).ok()?;
        (!value.is_null()).then(|| value.to_json(JsonForm::State))
    }

    /// `None` if it does not fit the schema.
    pub fn from_json(json: &Json, schema: &IdentitySchema) -> Option<Self> {
        let block = block_of(schema);
        let value = block.value_from_json(json, JsonForm::State).ok()?;
        let value = encode(&block, &value).ok()?;
        Some(Self(wire::IdentityData { value }.encode_to_vec()))
    }
}

fn block_of(schema: &IdentitySchema) -> Block {
    let mut block = Block::default();
    for (name, part) in &schema.attributes {
        let attribute = Attribute {
            ty: part.ty.clone(),
            nested: None,
            presence: Presence::Optional,
            sensitive: false,
            write_only: false,
            deprecated: false,
            description: Default::default(),
        };
        block.attributes.insert(name.clone(), attribute);
    }
    block
}
