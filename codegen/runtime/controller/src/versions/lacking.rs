//! The kinds whose objects the cluster stores in a version that this binary lacks.

use std::collections::HashSet;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::api::ListParams;
use kube::core::PartialObjectMeta;
use kube::runtime::{WatchStreamExt, watcher};

use crate::backoff::backoff;
use crate::catalog::{Catalog, Definition};
use crate::cluster::{Api, ApiError};

/// Discovery shows a change to a CRD a moment later.
const TIME_TO_SETTLE: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(60);
const EVENTS_AT_ONCE: usize = 1000;

#[derive(PartialEq, Eq)]
pub struct Lack {
    pub crd_name: String,
    /// The version in which the CRD writes objects.
    pub storage: String,
    /// Those of its `storedVersions` that this binary lacks.
    pub missing: Vec<String>,
}

/// In the catalog's order. It waits for the API server.
pub async fn find(api: &Api, catalog: &Catalog) -> Vec<Lack> {
    let mut failures = 0;
    loop {
        let error = match tokio::time::timeout(TIMEOUT, try_to_find(api, catalog)).await {
            Ok(Ok(lacks)) => return lacks,
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no reply in {TIMEOUT:?}"),
        };
        failures += 1;
        tracing::error!("cannot read which API versions the cluster has: {error}");
        tokio::time::sleep(backoff(failures) / 4).await;
    }
}

/// Returns once the answer of [`find`] is no longer `known`.
pub async fn until_changed(api: &Api, catalog: &Catalog, known: &[Lack]) {
    let crds = kube::Api::<PartialObjectMeta<Crd>>::all(api.client.clone());
    // An error counts as an event, so a provider that may not watch CRDs asks now and then.
    let events = watcher(crds, watcher::Config::default()).default_backoff();
    let mut events = Box::pin(events.map(drop).ready_chunks(EVENTS_AT_ONCE));
    loop {
        events.next().await;
        tokio::time::sleep(TIME_TO_SETTLE).await;
        if find(api, catalog).await != known {
            return;
        }
    }
}

/// One request shows which kinds have other versions at all, so that few CRDs need be read.
async fn try_to_find(api: &Api, catalog: &Catalog) -> Result<Vec<Lack>, ApiError> {
    let served = served_versions(api).await?;
    let versions: HashSet<&String> = served.iter().map(|(_, version)| version).collect();
    let mut lacks = Vec::new();
    for definition in catalog.kinds.iter().map(|kind| &kind.definition) {
        let name = definition.crd_name();
        let mut unknown = versions.iter().filter(|it| !definition.has_version(it));
        if !unknown.any(|version| served.contains(&(name.clone(), (*version).clone()))) {
            continue;
        }
        // Roles that let a provider watch CRDs need not let it get one.
        let by_name = ListParams::default().fields(&format!("metadata.name={name}"));
        let crds = kube::Api::<Crd>::all(api.client.clone());
        match crds.list(&by_name).await.map_err(ApiError::from) {
            Ok(found) => lacks.extend(found.items.first().and_then(|it| lack_in(it, definition))),
            Err(ApiError::Refused(error)) => tracing::warn!(
                crd = name,
                "the kind has a version that this binary lacks, and its CRD may not be read to \
                 see whether objects are stored in it: {error}"
            ),
            Err(error) => return Err(error),
        }
    }
    Ok(lacks)
}

/// Each CRD's name with each of its versions.
async fn served_versions(api: &Api) -> Result<HashSet<(String, String)>, ApiError> {
    let mut served = HashSet::new();
    for group in api.client.list_api_groups_aggregated().await?.items {
        let name = group.metadata.and_then(|it| it.name).unwrap_or_default();
        for version in group.versions {
            let plurals = version.resources.into_iter().filter_map(|it| it.resource);
            let version = version.version.unwrap_or_default();
            served.extend(plurals.map(|plural| (format!("{plural}.{name}"), version.clone())));
        }
    }
    Ok(served)
}

fn lack_in(crd: &Crd, definition: &Definition) -> Option<Lack> {
    let storage = &crd.spec.versions.iter().find(|it| it.storage)?.name;
    let mut missing = crd.status.as_ref()?.stored_versions.clone()?;
    missing.retain(|version| !definition.has_version(version));
    // The API server itself reads a retired version that did not differ.
    let has_webhook = (crd.spec.conversion.as_ref()).is_some_and(|it| it.strategy == "Webhook");
    let is_needed = has_webhook || missing.contains(storage);
    (is_needed && !missing.is_empty()).then(|| Lack {
        crd_name: definition.crd_name(),
        storage: storage.clone(),
        missing,
    })
}
