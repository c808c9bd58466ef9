//! Which objects are planned, and what each would be.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value as Json;

use super::admit::Manifest;
use super::merge;
use crate::cluster::{Address, ApiError, format_time, text_at};
use crate::digest;
use crate::reconcile::has_our_marks;
use crate::runtime::Runtime;

const REQUESTS_AT_ONCE: usize = 16;

/// Each object as it would be stored. Some are Secrets and configurations, which are only read.
pub type Staged = BTreeMap<Address, Json>;

pub async fn cluster(runtime: &Runtime) -> Result<Staged, String> {
    let list = async |definition| {
        let collection = Address::new(definition, "", "");
        let objects = match runtime.api.list_whole(&collection).await {
            Err(ApiError::NotServed) => Vec::new(),
            listed => {
                listed.map_err(|error| format!("cannot list {}: {error}", definition.crd_name()))?
            }
        };
        let address = |object: &Json| {
            let text = |key| text_at(&object["metadata"], key).unwrap_or_default();
            Address::new(definition, text("/namespace"), text("/name"))
        };
        Ok::<_, String>(Vec::from_iter(
            objects.into_iter().map(|it| (address(&it), it)),
        ))
    };
    let lists = stream::iter(&runtime.served.kinds).map(|it| list(&it.definition));
    let objects: Vec<_> = lists
        .buffer_unordered(REQUESTS_AT_ONCE)
        .try_concat()
        .await?;
    with_state(runtime, objects.into_iter().collect()).await
}

pub async fn manifests(
    runtime: &Runtime,
    manifests: BTreeMap<Address, Manifest>,
    mut before: BTreeMap<Address, Manifest>,
) -> Result<Staged, String> {
    before.retain(|address, _| {
        !manifests.contains_key(address) && runtime.managed_kind(address).is_some()
    });
    let given = manifests
        .into_iter()
        .map(|(address, it)| (address, Some(it.object)));
    let all = given.chain(before.into_keys().map(|address| (address, None)));
    let staged = stream::iter(all).map(async |(address, manifest)| {
        let object = match (live(runtime, &address).await?, manifest) {
            (Some(live), Some(manifest)) => Some(merge::applied(&live, &manifest)),
            (None, Some(mut manifest)) => {
                manifest["metadata"]["uid"] = digest::unique().into();
                Some(manifest)
            }
            (Some(mut live), None) => {
                live["metadata"]["deletionTimestamp"] = format_time((runtime.clock)()).into();
                Some(live)
            }
            (None, None) => None,
        };
        Ok::<_, String>(Vec::from_iter(object.map(|it| (address, it))))
    });
    let objects: Vec<_> = staged
        .buffer_unordered(REQUESTS_AT_ONCE)
        .try_concat()
        .await?;
    with_state(runtime, objects.into_iter().collect()).await
}

/// A kind that is not served has no objects, unless their state shows that it is another version that is.
async fn live(runtime: &Runtime, address: &Address) -> Result<Option<Json>, String> {
    match runtime.api.get(address).await {
        Err(ApiError::NotServed) if matches!(runtime.store.load(address).await, Ok(None)) => {
            Ok(None)
        }
        Err(ApiError::NotServed) => Err(format!(
            "the cluster does not serve {address} as {}; plan with the release that is deployed",
            address.definition.version
        )),
        read => read.map_err(|error| format!("cannot read {address}: {error}")),
    }
}

/// In the wrong namespace, every object would seem to have lost its state.
async fn with_state(runtime: &Runtime, staged: Staged) -> Result<Staged, String> {
    let (namespace, advice) = (
        &runtime.namespace,
        "name the provider's namespace with --namespace",
    );
    let has_key = runtime.store.open_for_reading().await;
    let has_key = has_key.map_err(|error| {
        format!("cannot read the state in the namespace {namespace}: {error}; {advice}")
    })?;
    if !has_key && staged.values().any(has_our_marks) {
        return Err(format!("the namespace {namespace} has no state; {advice}"));
    }
    Ok(staged)
}
