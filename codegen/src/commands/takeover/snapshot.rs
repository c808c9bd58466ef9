//! The Terraform provider that a takeover works from.

use crate::load::terraform::ProviderSchema;

/// The Terraform provider's schema and facts.
pub struct Snapshot {
    pub schema: ProviderSchema,
    /// The name that the schema's file gets in the folder.
    pub file_name: String,
    pub text: String,
    /// The text of the facts, if the provider was probed.
    pub facts: Option<String>,
}
