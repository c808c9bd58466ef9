//! What `provider import` hands to the controller: annotations, and Terraform's own state.
//!
//! The state is a Secret in the provider's namespace. It can set arguments that the API leaves out,
//! so whoever may only write objects must not be able to supply it.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::backend::StoredState;
use crate::cluster::{Address, SECRETS, secret};
use crate::digest;

/// The address that the resource had in Terraform.
pub const IMPORTED_FROM: &str = "provider.codegen/imported-from";
/// Terraform's `id`, where that is not the external name.
pub const IMPORTED_ID: &str = "provider.codegen/imported-id";
/// If it is there, the object waits for its [`Handover`].
pub const IMPORTED_STATE: &str = "provider.codegen/imported-state";

const SECRET_TYPE: &str = "provider.codegen/imported-state";
const KEY: &str = "state.json.gz";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handover {
    format: u32,
    /// An object that names another resource does not use the state.
    pub external_name: Option<String>,
    pub state: StoredState,
}

impl Handover {
    pub fn new(external_name: Option<String>, state: StoredState) -> Self {
        Self {
            format: FORMAT,
            external_name,
            state,
        }
    }

    /// It is not where the object's record goes, so applying it again overwrites nothing.
    pub fn address(namespace: &str, object: &Address) -> Address {
        let name = format!("imported-{}", digest::of(&object.key()));
        Address::new(&SECRETS, namespace, &name)
    }

    /// `None` if the state is too large for a Secret.
    pub fn to_secret(&self, namespace: &str, object: &Address) -> Option<Json> {
        let zipped = secret::zip(&serde_json::to_vec(self).ok()?);
        let mut secret = Self::address(namespace, object).blank();
        secret["type"] = SECRET_TYPE.into();
        secret["metadata"]["annotations"] = json!({ SECRET_TYPE: object.to_string() });
        secret["data"] = json!({ KEY: secret::encode(&zipped) });
        (zipped.len() <= secret::LARGEST).then_some(secret)
    }

    /// `None` if it is damaged, or of a later format.
    pub fn from_secret(secret: &Json) -> Option<Self> {
        let plain = secret::unzip(&secret::entry(secret, KEY)?)?;
        let handover: Self = serde_json::from_slice(&plain).ok()?;
        (handover.format == FORMAT).then_some(handover)
    }
}
