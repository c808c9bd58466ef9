//! Digests, which stand for a value in a name, a label or a comparison.

use ring::digest::{SHA256, digest};
use ring::hmac;
use ring::rand::SystemRandom;
use serde::Serialize;

/// Half of the SHA-256 of a value's JSON, in hex. It fits a label.
pub fn of(value: &impl Serialize) -> String {
    half_in_hex(digest(&SHA256, &json(value)).as_ref())
}

/// A text that no other call, in any process, returns.
pub fn unique() -> String {
    let random = ring::rand::generate::<[u8; 16]>(&SystemRandom::new()).map(|it| it.expose());
    of(&(random.ok(), std::time::SystemTime::now()))
}

/// Makes digests of secrets. Without the key, nobody can test a guess against one.
pub struct Key(hmac::Key);

impl Key {
    pub fn new(bytes: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, bytes))
    }

    pub fn digest(&self, value: &impl Serialize) -> String {
        half_in_hex(hmac::sign(&self.0, &json(value)).as_ref())
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).unwrap_or_default()
}

fn half_in_hex(bytes: &[u8]) -> String {
    let half = bytes.first_chunk().copied().unwrap_or_default();
    format!("{:032x}", u128::from_be_bytes(half))
}
