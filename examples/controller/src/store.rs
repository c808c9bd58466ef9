//! What the controller reads from the cluster and writes to it.

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Secret;
use kube::api::{GetParams, Patch, PatchParams, PostParams};
use kube::core::Request;
use kube::{Api, Client};
use provider_apis::config::example_org::v1alpha1::{
    ClusterProviderConfig, ProviderConfig, ProviderConfigSpec,
};
use provider_apis::support::{Base64, ConnectionDetails, KubeCluster, Managed, Map};
use serde_json::{Value, json};

pub const MANAGER: &str = "example-controller";

pub struct Store {
    pub client: Client,
    pub cluster: KubeCluster,
}

impl Store {
    pub fn new(client: Client) -> Self {
        Self {
            cluster: KubeCluster::new(client.clone()),
            client,
        }
    }

    pub async fn latest<K: Managed>(&self, object: &K) -> Result<Option<K>> {
        let (requests, name) = place(object);
        match self
            .client
            .request(requests.get(name, &GetParams::default())?)
            .await
        {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    /// The status is saved even if the rest conflicts with a user's edit, since it is the state.
    pub async fn save<K: Managed>(&self, before: &K, after: &K) -> Result<()> {
        let (requests, name) = place(after);
        let (old, new) = (serde_json::to_value(before)?, serde_json::to_value(after)?);
        let mut replaced = Ok(());
        if old["spec"] != new["spec"] || old["metadata"] != new["metadata"] {
            replaced = self
                .client
                .request_text(requests.replace(
                    name,
                    &PostParams::default(),
                    serde_json::to_vec(&new)?,
                )?)
                .await
                .map(drop);
        }
        if old["status"] != new["status"] && self.latest(after).await?.is_some() {
            let status = Patch::Apply(
                json!({ "apiVersion": new["apiVersion"], "kind": new["kind"], "status": new["status"] }),
            );
            self.client
                .request_text(requests.patch_subresource(
                    "status",
                    name,
                    &PatchParams::apply(MANAGER).force(),
                    &status,
                )?)
                .await?;
        }
        Ok(replaced?)
    }

    pub async fn provider_config<K: Managed>(&self, object: &K) -> Result<ProviderConfigSpec> {
        let reference = spec(object)?["providerConfigRef"].take();
        let name = reference["name"].as_str().unwrap_or("default");
        let found = match (
            reference["kind"].as_str(),
            object.meta().namespace.as_deref(),
        ) {
            (Some(ProviderConfig::KIND), Some(namespace)) => {
                Api::<ProviderConfig>::namespaced(self.client.clone(), namespace)
                    .get(name)
                    .await
                    .map(|own| json!(own.spec))
            }
            _ => Api::<ClusterProviderConfig>::all(self.client.clone())
                .get(name)
                .await
                .map(|own| json!(own.spec)),
        };
        Ok(serde_json::from_value(found.with_context(|| {
            format!("cannot read the provider configuration `{name}`")
        })?)?)
    }

    pub async fn connection_details<K: Managed>(&self, object: &K) -> Result<ConnectionDetails> {
        let Some((secrets, name)) = self.connection_secret(object)? else {
            return Ok(ConnectionDetails::default());
        };
        let Some(secret) = secrets.get_opt(&name).await? else {
            return Ok(ConnectionDetails::default());
        };
        if !secret
            .metadata
            .owner_references
            .iter()
            .flatten()
            .any(|owner| Some(&owner.uid) == object.meta().uid.as_ref())
        {
            bail!("the Secret `{name}` exists and belongs to something else");
        }
        Ok(ConnectionDetails::from_secret(&serde_json::to_value(
            secret,
        )?))
    }

    pub async fn publish<K: Managed>(&self, object: &K, details: &ConnectionDetails) -> Result<()> {
        let Some((secrets, name)) = self.connection_secret(object)? else {
            return Ok(());
        };
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": { "name": name, "ownerReferences": [object.controller_owner_ref(&())] },
            "type": ConnectionDetails::SECRET_TYPE,
            "data": Map::from_iter(details.expose().iter().map(|(key, value)| (key.clone(), Base64::encode(value)))),
        });
        secrets
            .patch(
                &name,
                &PatchParams::apply(MANAGER).force(),
                &Patch::Apply(secret),
            )
            .await?;
        Ok(())
    }

    fn connection_secret<K: Managed>(&self, object: &K) -> Result<Option<(Api<Secret>, String)>> {
        let reference = spec(object)?["writeConnectionSecretToRef"].take();
        let namespace = object
            .meta()
            .namespace
            .as_deref()
            .or(reference["namespace"].as_str());
        Ok(namespace
            .zip(reference["name"].as_str())
            .map(|(namespace, name)| {
                (Api::namespaced(self.client.clone(), namespace), name.into())
            }))
    }
}

/// `Api::namespaced` needs to know the kind's scope, and this does not.
fn place<K: Managed>(object: &K) -> (Request, &str) {
    (
        Request::new(K::url_path(&(), object.meta().namespace.as_deref())),
        object.meta().name.as_deref().unwrap_or_default(),
    )
}

fn spec<K: Managed>(object: &K) -> Result<Value> {
    Ok(serde_json::to_value(object)?["spec"].take())
}
