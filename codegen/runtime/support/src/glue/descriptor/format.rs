//! The version of the descriptor's own format.

use serde::{Deserialize, Serialize};

/// The version of a descriptor's format. One that is newer than this code is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct DescriptorFormat(u32);

impl DescriptorFormat {
    /// What a descriptor without a `format` has. Defaults and immutability are in its CRD alone.
    pub const FIRST: Self = Self(1);
    /// The last without lookups, revision twins and late initialisation by request.
    pub const SECOND: Self = Self(2);
    /// What the generator writes.
    pub const CURRENT: Self = Self(3);
}

impl Default for DescriptorFormat {
    fn default() -> Self {
        Self::FIRST
    }
}

impl TryFrom<u32> for DescriptorFormat {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        match Self(number) {
            known if (Self::FIRST..=Self::CURRENT).contains(&known) => Ok(known),
            _ => Err(format!(
                "format {number} is unknown to this release, which reads 1 to {}; a newer codegen is needed",
                Self::CURRENT.0
            )),
        }
    }
}
