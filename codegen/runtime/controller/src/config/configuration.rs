//! A configuration with its Secrets read.

use serde_json::Value as Json;

use super::place::Place;
use crate::catalog::Plugin;
use crate::cluster::{Address, ApiError};
use crate::redact::Secrets;

/// It has no `Debug`.
pub struct Configuration {
    pub plugin: &'static Plugin,
    pub address: Address,
    /// By Terraform name.
    pub arguments: Json,
    /// Of the arguments, keyed.
    pub digest: String,
    /// The arguments that are not secret, which templates may read.
    pub public: Json,
    /// Those among its arguments, and those that its process inherits.
    pub secrets: Secrets,
    /// What was read, if any of it came from a Secret that could be deleted too early.
    pub to_be_copied: Option<Json>,
    pub is_being_deleted: bool,
    pub place: Place,
    /// A digest of its spec, by which format 1 of the state knows the place.
    pub spec_digest: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{0}")]
    Invalid(String),
    /// A Secret that it needs is missing.
    #[error("{0}")]
    Incomplete(String),
    #[error(transparent)]
    Api(#[from] ApiError),
}

impl Configuration {
    pub fn is_tenants(&self) -> bool {
        !self.address.namespace.is_empty()
    }
}
