//! An object's record: the provider's state, and what the reconciler must remember beside it.
//!
//! It is a Secret in the provider's namespace, which outlives the object's own.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use kube::api::{ListParams, ObjectMeta};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::claims::{Claim, Holder};
use crate::cluster::{Address, ApiError, SECRETS, secret};
use crate::digest;
use crate::runtime::Runtime;
use crate::terraform::StoredState;

pub const SECRET_TYPE: &str = "provider.codegen/state";
pub const FORMAT: u32 = 1;
const PLAIN_KEY: &str = "state.json";
const ZIPPED_KEY: &str = "state.json.gz";
const LARGEST_PLAIN: usize = 256 << 10;
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const CONFIG_LABEL: &str = "provider.codegen/config";
const OWNER_ANNOTATION: &str = "provider.codegen/object";
const CLAIM_ANNOTATION: &str = "provider.codegen/claim";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub format: u32,
    /// Of the object.
    pub uid: String,
    pub state: StoredState,
    pub external_name: Option<String>,
    /// The name before this one, until the annotation has caught up.
    pub former_name: Option<String>,
    /// The create that made the resource.
    pub attempt: Option<String>,
    /// The state was not always kept, so it may lack what cannot be read back.
    pub is_partial: bool,
    /// The resource was created without an error, and no read has found it yet.
    pub is_unseen: bool,
    /// For a resource that was found and not made, the paths that the spec has stated. The rest are left as they are.
    pub stated: Option<BTreeSet<String>>,
    pub is_late_initialized: bool,
    /// Since the resource was made, some plan has found nothing to change.
    pub has_settled: bool,
    /// A digest of the arguments that were last applied, or found to need no change.
    pub applied: Option<String>,
    /// A digest of each write-only argument among those.
    pub write_only: BTreeMap<String, String>,
    pub last_seen: Place,
    /// `None` while the object only observes, or another has the resource.
    pub claim: Option<Claim>,
}

/// The configuration through which a resource was seen.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// Its kind and name, as people read them.
    pub config: String,
    /// A digest of its spec, which names its Secrets and holds none.
    pub settings: String,
}

/// The object that a record is of, readable without the Secret's data.
#[derive(Serialize, Deserialize)]
struct Owner {
    group: String,
    kind: String,
    namespace: String,
    name: String,
    uid: String,
}

#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

/// The name leaves out the UID, so that a restored object finds its record.
pub fn address(runtime: &Runtime, object: &Address) -> Address {
    let name = format!("state-{}", digest::of(&object.key()));
    Address::new(&SECRETS, &runtime.namespace, &name)
}

impl Record {
    /// The error does not quote the Secret.
    pub fn from_secret(secret: &Json) -> Result<Self, &'static str> {
        const DAMAGED: &str =
            "is damaged; restore it, or delete it to have the resource looked up again";
        let mut bytes = secret::entry(secret, PLAIN_KEY).unwrap_or_default();
        if let Some(zipped) = secret::entry(secret, ZIPPED_KEY) {
            GzDecoder::new(&zipped[..])
                .read_to_end(&mut bytes)
                .map_err(|_| DAMAGED)?;
        }
        match serde_json::from_slice(&bytes) {
            Ok(Versioned { format: FORMAT }) => serde_json::from_slice(&bytes).map_err(|_| DAMAGED),
            Ok(Versioned { .. }) => Err("was written by a newer release; run that one"),
            Err(_) => Err(DAMAGED),
        }
    }

    pub fn to_secret(&self, runtime: &Runtime, object: &Address) -> Json {
        let owner = Owner {
            group: object.definition.group.into(),
            kind: object.definition.kind.into(),
            namespace: object.namespace.to_string(),
            name: object.name.to_string(),
            uid: self.uid.clone(),
        };
        let mut secret = address(runtime, object).blank();
        secret["type"] = SECRET_TYPE.into();
        secret["metadata"]["labels"] = json!({
            MANAGED_BY: runtime.catalog.name,
            CONFIG_LABEL: digest::of(&self.last_seen.config),
        });
        secret["metadata"]["annotations"] = json!({
            OWNER_ANNOTATION: json!(owner).to_string(),
            CLAIM_ANNOTATION: json!(self.claim).to_string(),
        });
        let plain = json!(self).to_string();
        secret["data"] = match zipped(&plain) {
            Some(zipped) => json!({ ZIPPED_KEY: secret::encode(zipped) }),
            None => json!({ PLAIN_KEY: secret::encode(plain) }),
        };
        secret
    }
}

/// `None` for a text that is small enough to stay readable.
fn zipped(text: &str) -> Option<Vec<u8>> {
    if text.len() <= LARGEST_PLAIN {
        return None;
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).ok()?;
    encoder.finish().ok()
}

/// Makes sure that records can be written, before anything is created, and reads their claims.
pub async fn open_store(runtime: &Runtime) -> Result<(), ApiError> {
    let trial = Address::new(&SECRETS, &runtime.namespace, &digest::unique());
    runtime.api.try_create(&trial, &trial.blank()).await?;
    for metadata in list(runtime, ListParams::default()).await? {
        if let Some(holder) = holder_of(runtime, &metadata)
            && let Some(claim) = annotation(&metadata, CLAIM_ANNOTATION)
        {
            runtime.claims.keep(&holder, &claim);
        }
    }
    Ok(())
}

/// The objects whose resources were last seen through a configuration.
pub async fn users_of(runtime: &Runtime, config: &Address) -> Result<Vec<Holder>, ApiError> {
    let selector = format!("{CONFIG_LABEL}={}", digest::of(&config.to_string()));
    let records = list(runtime, ListParams::default().labels(&selector)).await?;
    Ok(records
        .iter()
        .filter_map(|it| holder_of(runtime, it))
        .collect())
}

async fn list(runtime: &Runtime, params: ListParams) -> Result<Vec<ObjectMeta>, ApiError> {
    let secrets = Address::new(&SECRETS, &runtime.namespace, "");
    let params = params.fields(&format!("type={SECRET_TYPE}"));
    runtime.api.list(&secrets, params).await
}

fn holder_of(runtime: &Runtime, metadata: &ObjectMeta) -> Option<Holder> {
    let owner: Owner = annotation(metadata, OWNER_ANNOTATION)?;
    let kind = runtime.catalog.find(&owner.group, &owner.kind)?;
    Some(Holder {
        address: Address::new(&kind.definition, &owner.namespace, &owner.name),
        uid: owner.uid,
    })
}

fn annotation<T: serde::de::DeserializeOwned>(metadata: &ObjectMeta, key: &str) -> Option<T> {
    serde_json::from_str(metadata.annotations.as_ref()?.get(key)?).ok()
}
