//! The entries of a Secret that is given as JSON.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;

/// The bytes that the values of one Secret may have together.
pub const LARGEST: usize = 1 << 20;

pub fn entry(secret: &Json, key: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(secret["data"][key].as_str()?).ok()
}

pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}
