//! Digests, which stand for a value in a name, a label or a comparison.

use ring::digest::{SHA256, digest};
use serde::Serialize;

/// Half of the SHA-256 of a value's JSON, in hex. It fits a label.
pub fn of(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).unwrap_or_default();
    let bytes = digest(&SHA256, &json);
    let bytes = bytes.as_ref().iter().take(16);
    bytes.map(|byte| format!("{byte:02x}")).collect()
}

/// A text that no other call, in any process, returns.
pub fn unique() -> String {
    of(&(fastrand::u128(..), std::time::SystemTime::now()))
}

/// A name of the same form that no resource has.
pub fn unused_like(name: &str) -> String {
    format!("{name}{}", &unique()[..8])
}
