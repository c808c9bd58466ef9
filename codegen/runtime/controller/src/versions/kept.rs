//! What a release knows of a kind with several versions, kept in the cluster for other releases.
//!
//! It is a Secret in the provider's namespace, one for each CRD and stored version. It holds
//! nothing secret, but Secrets are what every role lets a provider write there.

use std::collections::HashMap;

use kube::api::ListParams;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use support::Descriptor;

use crate::catalog::{Definition, ManagedKind};
use crate::cluster::{Address, Api, ApiError, SECRETS, secret};
use crate::digest;

const SECRET_TYPE: &str = "provider.codegen/kind";
const FORMAT: u64 = 1;
const KEY: &str = "kind.json.gz";
/// Tells people which kind and version a Secret is of.
const KIND_ANNOTATION: &str = "provider.codegen/kind";
const DIGEST_ANNOTATION: &str = "provider.codegen/digest";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeptKind {
    format: u64,
    /// The stored version.
    pub version: String,
    pub other_versions: Vec<String>,
    /// The version of the Terraform provider that the descriptor was made for, if it was known.
    pub plugin_version: Option<String>,
    pub descriptor: Descriptor,
    /// As YAML.
    pub crd: String,
}

/// Why a kind cannot be taken from the cluster.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("the release that installed it left no description of it")]
    Missing,
    #[error("its description is damaged")]
    Damaged,
    #[error("its description has a newer format than this binary reads")]
    TooNew,
}

pub fn address(namespace: &str, definition: &Definition, version: &str) -> Address {
    let name = format!("kind-{}", digest::of(&(definition.crd_name(), version)));
    Address::new(&SECRETS, namespace, &name)
}

impl KeptKind {
    fn of(kind: &ManagedKind) -> Option<Self> {
        let definition = &kind.definition;
        Some(Self {
            format: FORMAT,
            version: definition.version.into(),
            other_versions: (definition.other_versions.iter().copied())
                .map(String::from)
                .collect(),
            plugin_version: kind.plugin.version.map(String::from),
            descriptor: kind.descriptor.own()?.clone(),
            crd: definition.crd.into(),
        })
    }

    pub fn from_secret(secret: Option<&Json>) -> Result<Self, Unreadable> {
        let zipped = secret::entry(secret.ok_or(Unreadable::Missing)?, KEY).unwrap_or_default();
        let plain = secret::unzip(&zipped).ok_or(Unreadable::Damaged)?;
        let json: Json = serde_json::from_slice(&plain).map_err(|_| Unreadable::Damaged)?;
        if json["format"].as_u64().ok_or(Unreadable::Damaged)? != FORMAT {
            return Err(Unreadable::TooNew);
        }
        // A member that this binary would pass over is a rule that it would not keep.
        let kept = Self::deserialize(&json).ok();
        kept.filter(|kept| json!(kept) == json)
            .ok_or(Unreadable::TooNew)
    }

    fn to_secret(&self, address: &Address, crd_name: &str) -> Json {
        let zipped = secret::zip(json!(self).to_string().as_bytes());
        let mut secret = address.blank();
        secret["type"] = SECRET_TYPE.into();
        secret["metadata"]["annotations"] = json!({
            KIND_ANNOTATION: format!("{crd_name}/{}", self.version),
            DIGEST_ANNOTATION: digest::of(self),
        });
        secret["data"] = json!({ KEY: secret::encode(zipped) });
        secret
    }
}

/// Keeps each kind that has several versions, or had them in an earlier release.
pub async fn keep(api: &Api, namespace: &str, kinds: &[&ManagedKind]) -> Result<(), ApiError> {
    let of_type = ListParams::default().fields(&format!("type={SECRET_TYPE}"));
    let secrets = Address::new(&SECRETS, namespace, "");
    let digests: HashMap<_, _> = (api.list(&secrets, of_type).await?.into_iter())
        .filter_map(|it| Some((it.name?, it.annotations?.remove(DIGEST_ANNOTATION)?)))
        .collect();
    for kind in kinds {
        let definition = &kind.definition;
        let address = address(namespace, definition, definition.version);
        let known = digests.get(&*address.name);
        if (known.is_some() || !definition.other_versions.is_empty())
            && let Some(kept) = KeptKind::of(kind)
            && known != Some(&digest::of(&kept))
        {
            let crd = definition.crd_name();
            match api.put(&address, &kept.to_secret(&address, &crd)).await {
                Ok(_) => {}
                Err(ApiError::Refused(error)) => tracing::error!(
                    crd,
                    "an earlier release will not be able to serve this kind, because the \
                     {address} cannot be written: {error}"
                ),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secret_of(json: &Json) -> Json {
        let zipped = secret::zip(json.to_string().as_bytes());
        json!({ "data": { "kind.json.gz": secret::encode(zipped) } })
    }

    fn fault(secret: Option<&Json>) -> Option<Unreadable> {
        KeptKind::from_secret(secret).err()
    }

    #[test]
    fn the_stored_form_is_fixed_and_anything_beyond_it_is_refused() {
        let descriptor = json!({ "format": 2, "provider": "p", "domain": "d", "scope": "Cluster", "variants": [] });
        let good = json!({ "format": 1, "version": "v2", "otherVersions": ["v1"], "pluginVersion": null, "descriptor": descriptor, "crd": "" });
        let kept = KeptKind::from_secret(Some(&secret_of(&good))).unwrap();
        let written = kept.to_secret(&Address::new(&SECRETS, "n", "s"), "c");
        assert_eq!(fault(Some(&written)), None);

        let mut newer = [good.clone(), good.clone(), good];
        newer[0]["format"] = 2.into();
        newer[1]["descriptor"]["format"] = 1000.into();
        newer[2]["descriptor"]["unknownRule"] = true.into();
        for json in &newer {
            assert_eq!(fault(Some(&secret_of(json))), Some(Unreadable::TooNew));
        }
        for damaged in [json!({}), secret_of(&json!([]))] {
            assert_eq!(fault(Some(&damaged)), Some(Unreadable::Damaged));
        }
        assert_eq!(fault(None), Some(Unreadable::Missing));
    }
}
