//! Which objects are planned, and what each would be.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value as Json;

use super::admit::Manifest;
use super::merge;
use crate::cluster::{Address, ApiError, format_time};
use crate::commands::listing::{REQUESTS_AT_ONCE, with_state};
use crate::digest;
use crate::runtime::Runtime;

/// Each object as it would be stored. Some are Secrets and configurations, which are only read.
pub type Staged = BTreeMap<Address, Json>;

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
