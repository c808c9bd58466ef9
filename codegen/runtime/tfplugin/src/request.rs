//! The parts that requests have in common.

use super::error::ValueError;
use super::schema::Block;
use super::value::Value;
use super::wire;

pub(super) const CAPABILITIES: Option<wire::ClientCapabilities> =
    Some(wire::ClientCapabilities { write_only: true });

pub(super) fn encode(
    block: &Block,
    value: &Value,
) -> Result<Option<wire::DynamicValue>, ValueError> {
    Ok(message(block.to_msgpack(value)?))
}

pub(super) fn message(msgpack: Vec<u8>) -> Option<wire::DynamicValue> {
    let json = Vec::new();
    Some(wire::DynamicValue { msgpack, json })
}
