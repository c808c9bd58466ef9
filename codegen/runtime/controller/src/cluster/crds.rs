//! `--install-crds`.

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value as Json;

use super::{Address, Api, ApiError, CRDS};
use crate::backoff::backoff;
use crate::catalog::Definition;

const AT_ONCE: usize = 4;
const ATTEMPTS: u32 = 5;

/// Applies each CRD, with `webhook` as its `clientConfig` if it has one. The watches wait for them
/// to be served.
pub async fn install(
    api: &Api,
    definitions: &[&'static Definition],
    webhook: Option<&Json>,
) -> Result<(), String> {
    let installs =
        stream::iter(definitions).map(|definition| install_patiently(api, definition, webhook));
    installs.buffer_unordered(AT_ONCE).try_collect().await
}

async fn install_patiently(
    api: &Api,
    definition: &Definition,
    webhook: Option<&Json>,
) -> Result<(), String> {
    let mut failures = 0;
    loop {
        failures += 1;
        match install_one(api, definition, webhook).await {
            Ok(()) => return Ok(()),
            Err(ApiError::Unavailable(_) | ApiError::Throttled | ApiError::Conflict(_))
                if failures < ATTEMPTS =>
            {
                tokio::time::sleep(backoff(failures)).await;
            }
            Err(error) => {
                let name = definition.crd_name();
                return Err(format!(
                    "cannot install the CRD {name}: {error}; grant the right to do so, \
                     or apply the CRDs yourself and leave out --install-crds"
                ));
            }
        }
    }
}

async fn install_one(
    api: &Api,
    definition: &Definition,
    webhook: Option<&Json>,
) -> Result<(), ApiError> {
    let address = Address::new(&CRDS, "", &definition.crd_name());
    let live = api.get(&address).await?.unwrap_or_default();
    let stored = live["status"]["storedVersions"].as_array();
    let mut stored = stored.into_iter().flatten().filter_map(Json::as_str);
    if let Some(version) = stored.find(|version| !definition.has_version(version)) {
        tracing::warn!(
            crd = %address.name,
            "the CRD is left as it is, because objects are stored as {version}, which this binary \
             lacks; run a release that has {version}, or rewrite the objects in another version \
             and remove {version} from the CRD's status.storedVersions"
        );
        return Ok(());
    }
    let Some(client_config) = webhook else {
        return api.apply(&address, definition.crd).await;
    };
    let mut crd: Json = serde_yaml::from_str(definition.crd)
        .map_err(|error| ApiError::Refused(format!("it is damaged, so generate again: {error}")))?;
    if let Some(webhook) = crd.pointer_mut("/spec/conversion/webhook") {
        webhook["clientConfig"] = client_config.clone();
    }
    api.apply(&address, &crd.to_string()).await
}
