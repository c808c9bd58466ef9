//! The Terraform provider that a takeover works from.

use crate::load::terraform::ProviderSchema;

/// The Terraform provider's schema, and the names that its files get in the folder.
pub struct Snapshot {
    pub schema: ProviderSchema,
    pub file_name: String,
    pub text: String,
    /// The text of the facts, if the provider was probed.
    pub facts: Option<String>,
}
