//! Where a resource lives in its cloud.

use serde::{Deserialize, Serialize};

/// The kind of location that a Terraform type serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Locality {
    /// `global`
    Global,
    /// Such as `europe-west1` or `us-east-1`.
    Regional,
    /// A region and a letter, such as `europe-west1-b` or `us-east-1a`.
    Zonal,
}

impl Locality {
    /// Classifies a `location` by its ending. `None` for a bare word, such as `us`.
    pub fn of(location: &str) -> Option<Self> {
        match location.as_bytes() {
            b"global" => Some(Self::Global),
            [_, .., b'-' | b'0'..=b'9', b'a'..=b'z'] => Some(Self::Zonal),
            [_, .., b'0'..=b'9'] => Some(Self::Regional),
            _ if location.contains('-') => Some(Self::Regional),
            _ => None,
        }
    }
}
