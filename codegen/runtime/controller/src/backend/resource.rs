//! A resource as plain data.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use support::glue::State;

/// Arguments that tell apart two resources with one ID, even if no mapping marks them so.
pub const LOCATORS: [&str; 6] = [
    "database",
    "location",
    "namespace",
    "project",
    "region",
    "zone",
];

#[derive(Clone)]
pub struct Resource {
    pub stored: StoredState,
    /// The same attributes, as people write them.
    pub values: State,
}

/// All that a backend needs in order to read a resource again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredState {
    pub terraform_type: String,
    pub provider_version: Option<String>,
    pub schema_version: i64,
    /// As in a Terraform state file.
    pub attributes: Json,
    /// The provider's own notes, in base64.
    pub private: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<StoredIdentity>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredIdentity {
    /// Of the identity's schema.
    pub version: i64,
    pub attributes: Json,
}

impl Resource {
    pub fn value(&self, name: &str) -> &Json {
        &self.values.expose()[name]
    }
}
