//! The support code's view of a real cluster.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Api, ApiResource, DynamicObject, ListParams, Patch, PatchParams};
use kube::core::{GroupVersionKind, Request, Selector};
use kube::{Client, Resource, discovery};

use crate::glue::descriptor::Gvk;
use crate::{Cluster, Error, Json, Kind, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const POLLS_PER_CRD: usize = 600;

/// A [`Cluster`] on a `kube::Client`. It finds each kind by discovery, once.
#[derive(Clone)]
pub struct KubeCluster {
    client: Client,
    known: Arc<Mutex<HashMap<GroupVersionKind, (ApiResource, discovery::Scope)>>>,
}

impl KubeCluster {
    /// Reads through this client.
    pub fn new(client: Client) -> Self {
        Self {
            client,
            known: Arc::default(),
        }
    }

    /// `None` if no object can be meant, because a namespace is needed.
    async fn api(&self, kind: &Gvk, namespace: Option<&str>) -> Result<Option<Api<DynamicObject>>> {
        let gvk = GroupVersionKind::gvk(&kind.group, &kind.version, &kind.kind);
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = known().get(&gvk).cloned();
        let (resource, scope) = match cached {
            Some(found) => found,
            None => match discovery::pinned_kind(&self.client, &gvk).await {
                Ok((resource, capabilities)) => known()
                    .entry(gvk)
                    .or_insert((resource, capabilities.scope))
                    .clone(),
                Err(kube::Error::Discovery(_)) => return Err(not_served(kind)),
                Err(kube::Error::Api(status)) if status.code == 404 => {
                    return Err(not_served(kind));
                }
                Err(error) => return Err(failed(error)),
            },
        };
        let client = self.client.clone();
        let api = match (scope, namespace) {
            (discovery::Scope::Cluster, _) => Api::all_with(client, &resource),
            (_, Some(namespace)) if is_segment(namespace) => {
                Api::namespaced_with(client, namespace, &resource)
            }
            (_, _) => return Ok(None),
        };
        Ok(Some(api))
    }
}

impl Cluster for KubeCluster {
    async fn get(&self, kind: &Gvk, namespace: Option<&str>, name: &str) -> Result<Option<Json>> {
        let Some(api) = self
            .api(kind, namespace)
            .await?
            .filter(|_| is_segment(name))
        else {
            return Ok(None);
        };
        match api.get(name).await {
            Ok(object) => serde_json::to_value(object).map(Some).map_err(failed),
            Err(kube::Error::Api(status)) if is_about_an_absent_object(&status) => Ok(None),
            Err(kube::Error::Api(status)) if status.code == 404 => Err(not_served(kind)),
            Err(error) => Err(failed(error)),
        }
    }

    async fn list(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        labels: &BTreeMap<String, String>,
    ) -> Result<Vec<Json>> {
        let Some(api) = self.api(kind, namespace).await? else {
            return Ok(Vec::new());
        };
        let selector = Selector::from_iter(labels.clone());
        let objects = api
            .list(&ListParams::default().labels_from(&selector))
            .await
            .map_err(failed)?;
        // A value with a comma would otherwise be read as two terms.
        let matches = |object: &DynamicObject| {
            let own = object.metadata.labels.as_ref();
            labels
                .iter()
                .all(|(key, value)| own.and_then(|own| own.get(key)) == Some(value))
        };
        objects
            .into_iter()
            .filter(matches)
            .map(|object| serde_json::to_value(object).map_err(failed))
            .collect()
    }
}

/// The server answers 404 for a kind or a version that it does not serve too, and then names no object.
pub fn is_about_an_absent_object(status: &kube::core::Status) -> bool {
    status.code == 404
        && status
            .details
            .as_ref()
            .is_some_and(|it| !it.name.is_empty())
}

fn not_served(kind: &Gvk) -> Error {
    Error::NotServed(format!("{} in {}/{}", kind.kind, kind.group, kind.version))
}

/// A name from a spec becomes part of a URL, where it must not reach another namespace.
fn is_segment(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%', '?', '#', ' '])
}

/// Installs or updates CRDs by server-side apply, and waits until all are established.
pub async fn install_crds(
    client: &Client,
    field_manager: &str,
    kinds: impl IntoIterator<Item = &'static Kind>,
) -> Result<()> {
    let kinds: Vec<_> = kinds.into_iter().collect();
    let crds = Request::new(CustomResourceDefinition::url_path(&(), None));
    let params = PatchParams::apply(field_manager).force();
    for kind in &kinds {
        // The server reads YAML for an apply, so the embedded bytes go as they are.
        let mut request = crds
            .patch(&kind.crd_name(), &params, &Patch::Apply(()))
            .map_err(failed)?;
        *request.body_mut() = kind.crd.into();
        client.request_text(request).await.map_err(failed)?;
    }
    for kind in kinds {
        wait_until_established(&Api::all(client.clone()), &kind.crd_name()).await?;
    }
    Ok(())
}

async fn wait_until_established(crds: &Api<CustomResourceDefinition>, name: &str) -> Result<()> {
    let mut reason = String::from("timed out");
    for _ in 0..POLLS_PER_CRD {
        let status = crds
            .get(name)
            .await
            .map_err(failed)?
            .status
            .unwrap_or_default();
        let mut unmet = Vec::new();
        for condition in status.conditions.unwrap_or_default() {
            match (condition.type_.as_str(), condition.status.as_str()) {
                ("Established", "True") => return Ok(()),
                ("Established" | "NamesAccepted", "False") => unmet.extend(condition.message),
                _ => {}
            }
        }
        if !unmet.is_empty() {
            reason = unmet.join("; ");
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    Err(failed(format!("CRD {name} is not established: {reason}")))
}

fn failed(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::Cluster(error.into())
}
