//! Records as Secrets in the provider's namespace, which outlives an object's own.

use std::sync::OnceLock;

use kube::api::{ListParams, ObjectMeta};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::index::{Holder, Index};
use super::parts::Parts;
use super::record::{FORMAT, Record};
use crate::catalog::Catalog;
use crate::cluster::{Address, Api, ApiError, SECRETS, secret, version_of};
use crate::digest::{self, Key};

pub const SECRET_TYPE: &str = "provider.codegen/state";
const PLAIN_KEY: &str = "state.json";
const ZIPPED_KEY: &str = "state.json.gz";
/// The names of the Secrets that hold the rest of a large state, in order.
const PARTS_KEY: &str = "parts.json";
/// Up to this size a record stays readable, and is not zipped.
const LARGEST_PLAIN: usize = 256 << 10;
/// A Secret holds a mebibyte at most.
const LARGEST_PART: usize = 900 << 10;
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const CONFIG_LABEL: &str = "provider.codegen/config";
const OWNER_ANNOTATION: &str = "provider.codegen/object";
const CLAIM_ANNOTATION: &str = "provider.codegen/claim";
const TARGETS_ANNOTATION: &str = "provider.codegen/refers-to";
const KEY_NAME: &str = "digest-key-v1";
const KEY_TYPE: &str = "provider.codegen/key";

pub struct Store {
    api: Api,
    catalog: &'static Catalog,
    namespace: String,
    pub index: Index,
    parts: Parts,
    key: OnceLock<Key>,
}

/// A record as its Secret has it.
#[derive(Clone)]
pub struct Loaded {
    pub record: Record,
    version: String,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "the state in {0} is damaged; restore it, or delete it to have the resource looked up again"
    )]
    Damaged(String),
    #[error("the state in {0} was written by a newer release; run that one")]
    Newer(String),
    #[error("{0} has no entry `key`; restore it, or delete it to have a new key made")]
    Keyless(String),
    #[error(transparent)]
    Api(#[from] ApiError),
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

impl Store {
    pub fn new(api: Api, catalog: &'static Catalog, namespace: &str) -> Self {
        Self {
            api,
            catalog,
            namespace: namespace.into(),
            index: Index::default(),
            parts: Parts::default(),
            key: OnceLock::new(),
        }
    }

    /// Makes sure that records can be written, before anything is created, and reads the index.
    pub async fn open(&self) -> Result<(), StoreError> {
        let address = self.secret(KEY_NAME);
        let mut new = address.blank();
        new["type"] = KEY_TYPE.into();
        new["data"] = json!({ "key": secret::encode(digest::unique() + &digest::unique()) });
        match self.api.create(&address, &new).await {
            Ok(_) | Err(ApiError::Conflict(_)) => self.open_for_reading().await.map(drop),
            Err(error) => Err(error.into()),
        }
    }

    /// Says whether the namespace has a key. Without one, the key is this process's own.
    pub async fn open_for_reading(&self) -> Result<bool, StoreError> {
        let address = self.secret(KEY_NAME);
        if let Some(stored) = self.api.get(&address).await? {
            let bytes = secret::entry(&stored, "key").filter(|it| !it.is_empty());
            let bytes = bytes.ok_or_else(|| StoreError::Keyless(address.to_string()))?;
            self.key.get_or_init(|| Key::new(&bytes));
        }
        for metadata in self.list(ListParams::default()).await? {
            self.note(&metadata);
            // Only a record names its object.
            if annotation::<Owner>(&metadata, OWNER_ANNOTATION).is_none() {
                self.parts.remember(&metadata.name.unwrap_or_default());
            }
        }
        Ok(self.key.get().is_some())
    }

    pub fn key(&self) -> &Key {
        self.key
            .get_or_init(|| Key::new(digest::unique().as_bytes()))
    }

    /// Puts in the index what a record's metadata says.
    pub fn note(&self, metadata: &ObjectMeta) {
        if let Some(holder) = self.holder_of(metadata) {
            let targets: Vec<String> = annotation(metadata, TARGETS_ANNOTATION).unwrap_or_default();
            let claim = annotation(metadata, CLAIM_ANNOTATION);
            self.index.keep(&holder, claim.as_ref(), &targets);
        }
    }

    pub fn holder_of(&self, metadata: &ObjectMeta) -> Option<Holder> {
        let owner: Owner = annotation(metadata, OWNER_ANNOTATION)?;
        let kind = self.catalog.find(&owner.group, &owner.kind)?;
        Some(Holder {
            address: Address::new(&kind.definition, &owner.namespace, &owner.name),
            uid: owner.uid,
        })
    }

    /// The objects whose resources were last seen through a configuration.
    pub async fn users_of(&self, config: &Address) -> Result<Vec<Holder>, ApiError> {
        let selector = format!("{CONFIG_LABEL}={}", digest::of(&config.to_string()));
        let records = self.list(ListParams::default().labels(&selector)).await?;
        Ok(records.iter().filter_map(|it| self.holder_of(it)).collect())
    }

    pub async fn load(&self, object: &Address) -> Result<Option<Loaded>, StoreError> {
        let address = self.address_of(object);
        let Some(secret) = self.api.get(&address).await? else {
            return Ok(None);
        };
        let damaged = || StoreError::Damaged(address.to_string());
        let parts = parts_of(&secret);
        for name in &parts {
            self.parts.remember(name);
        }
        let mut bytes = secret::entry(&secret, PLAIN_KEY).unwrap_or_default();
        if let Some(mut zipped) = secret::entry(&secret, ZIPPED_KEY) {
            for name in &parts {
                let part = self.api.get(&self.secret(name)).await?;
                zipped.extend(
                    part.and_then(|it| secret::entry(&it, ZIPPED_KEY))
                        .ok_or_else(damaged)?,
                );
            }
            bytes = secret::unzip(&zipped).ok_or_else(damaged)?;
        }
        // Serde's own message could quote the state.
        let record = match serde_json::from_slice::<Record>(&bytes) {
            Ok(record) if (1..=FORMAT).contains(&record.format) => record,
            _ => match serde_json::from_slice(&bytes) {
                Ok(Versioned { format }) if format > FORMAT => {
                    return Err(StoreError::Newer(address.to_string()));
                }
                _ => return Err(damaged()),
            },
        };
        let version = version_of(&secret).into();
        Ok(Some(Loaded { record, version }))
    }

    /// Fails with a conflict if the Secret is no longer as `before` says.
    pub async fn save(
        &self,
        object: &Address,
        record: &Record,
        before: Option<&Loaded>,
    ) -> Result<Loaded, ApiError> {
        let address = self.address_of(object);
        let (mut secret, parts) = self.prepare(object, record).await?;
        let written = match before {
            Some(before) => {
                secret["metadata"]["resourceVersion"] = before.version.as_str().into();
                self.api.replace(&address, &secret).await?
            }
            None => self.api.create(&address, &secret).await?,
        };
        Ok(self.saved(object, record, &written, &parts).await)
    }

    /// Writes a record over whatever is there.
    pub async fn overwrite(
        &self,
        object: &Address,
        record: &Record,
        before: Option<&Loaded>,
    ) -> Result<Loaded, ApiError> {
        match self.save(object, record, before).await {
            Err(ApiError::Conflict(_) | ApiError::NotFound(_)) => {}
            outcome => return outcome,
        }
        let (secret, parts) = self.prepare(object, record).await?;
        let written = self.api.put(&self.address_of(object), &secret).await?;
        Ok(self.saved(object, record, &written, &parts).await)
    }

    pub async fn delete(&self, object: &Address) -> Result<(), ApiError> {
        self.api.delete(&self.address_of(object)).await?;
        self.delete_parts(object, &[]).await
    }

    /// The digests of the objects of this catalog that a record refers to.
    pub fn targets_of(&self, record: &Record) -> Vec<String> {
        let key = |target: &support::glue::Target| {
            let kind = self.catalog.find(&target.kind.group, &target.kind.kind)?;
            let namespace = target.namespace.as_deref().unwrap_or_default();
            Some(Index::target_key(&Address::new(
                &kind.definition,
                namespace,
                &target.name,
            )))
        };
        record.links.targets().filter_map(key).collect()
    }

    /// The record's Secret, and the names of its further parts, which this writes. They are named
    /// for their content, so the Secret that is still there keeps its own.
    async fn prepare(
        &self,
        object: &Address,
        record: &Record,
    ) -> Result<(Json, Vec<String>), ApiError> {
        let owner = Owner {
            group: object.definition.group.into(),
            kind: object.definition.kind.into(),
            namespace: object.namespace.to_string(),
            name: object.name.to_string(),
            uid: record.uid.clone(),
        };
        let address = self.address_of(object);
        let mut secret = address.blank();
        secret["type"] = SECRET_TYPE.into();
        secret["metadata"]["labels"] = json!({
            MANAGED_BY: self.catalog.name,
            CONFIG_LABEL: digest::of(&record.last_seen.config()),
        });
        secret["metadata"]["annotations"] = json!({
            OWNER_ANNOTATION: json!(owner).to_string(),
            CLAIM_ANNOTATION: json!(record.claim).to_string(),
        });
        let targets = self.targets_of(record);
        if !targets.is_empty() {
            secret["metadata"]["annotations"][TARGETS_ANNOTATION] =
                json!(targets).to_string().into();
        }
        let plain = serde_json::to_vec(record).unwrap_or_default();
        if plain.len() <= LARGEST_PLAIN {
            secret["data"] = json!({ PLAIN_KEY: secret::encode(plain) });
            return Ok((secret, Vec::new()));
        }
        let zipped = secret::zip(&plain);
        let (mut chunks, mut parts) = (zipped.chunks(LARGEST_PART).map(secret::encode), Vec::new());
        secret["data"] = json!({ ZIPPED_KEY: chunks.next() });
        for chunk in chunks {
            let place = self.secret(&Parts::name(&address.name, &self.key().digest(&chunk)));
            let mut part = place.blank();
            part["type"] = SECRET_TYPE.into();
            part["metadata"]["labels"] = json!({ MANAGED_BY: self.catalog.name });
            part["data"] = json!({ ZIPPED_KEY: chunk });
            self.parts.remember(&place.name);
            self.api.put(&place, &part).await?;
            parts.push(place.name.to_string());
        }
        if !parts.is_empty() {
            secret["data"][PARTS_KEY] = secret::encode(json!(parts).to_string()).into();
        }
        Ok((secret, parts))
    }

    async fn saved(
        &self,
        object: &Address,
        record: &Record,
        written: &Json,
        parts: &[String],
    ) -> Loaded {
        // A part that stays now goes with the next write, or with the record.
        _ = self.delete_parts(object, parts).await;
        Loaded {
            record: record.clone(),
            version: version_of(written).into(),
        }
    }

    async fn delete_parts(&self, object: &Address, kept: &[String]) -> Result<(), ApiError> {
        for name in self.parts.of(&self.address_of(object).name) {
            if !kept.contains(&name) {
                self.api.delete(&self.secret(&name)).await?;
                self.parts.forget(&name);
            }
        }
        Ok(())
    }

    /// The name leaves out the UID, so that a restored object finds its record.
    fn address_of(&self, object: &Address) -> Address {
        self.secret(&format!("state-{}", digest::of(&object.key())))
    }

    fn secret(&self, name: &str) -> Address {
        Address::new(&SECRETS, &self.namespace, name)
    }

    async fn list(&self, params: ListParams) -> Result<Vec<ObjectMeta>, ApiError> {
        let params = params.fields(&format!("type={SECRET_TYPE}"));
        self.api.list(&self.secret(""), params).await
    }
}

fn parts_of(secret: &Json) -> Vec<String> {
    let listed = secret::entry(secret, PARTS_KEY);
    listed
        .and_then(|it| serde_json::from_slice(&it).ok())
        .unwrap_or_default()
}

fn annotation<T: serde::de::DeserializeOwned>(metadata: &ObjectMeta, key: &str) -> Option<T> {
    serde_json::from_str(metadata.annotations.as_ref()?.get(key)?).ok()
}
