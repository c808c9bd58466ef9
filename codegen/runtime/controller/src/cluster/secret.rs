//! The entries of a Secret that is given as JSON.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::bufread::{GzDecoder, GzEncoder};
use serde_json::Value as Json;

/// The bytes that the values of one Secret may have together.
pub const LARGEST: usize = 1 << 20;

pub fn entry(secret: &Json, key: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(secret["data"][key].as_str()?).ok()
}

pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn zip(plain: &[u8]) -> Vec<u8> {
    let mut zipped = Vec::new();
    // Reading from memory cannot fail.
    _ = GzEncoder::new(plain, Compression::default()).read_to_end(&mut zipped);
    zipped
}

/// `None` if it is damaged.
pub fn unzip(zipped: &[u8]) -> Option<Vec<u8>> {
    let mut plain = Vec::new();
    GzDecoder::new(zipped).read_to_end(&mut plain).ok()?;
    Some(plain)
}
