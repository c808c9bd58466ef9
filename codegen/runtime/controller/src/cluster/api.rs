//! Requests to the API server, on plain JSON. Only one that the server has plainly turned
//! away is repeated behind the caller's back.

use std::time::Duration;

use kube::api::{DeleteParams, GetParams, ListParams, ObjectMeta, Patch, PatchParams, PostParams};
use kube::core::{ObjectList, PartialObjectMeta, Request};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use tokio::time::{sleep, timeout};

use super::address::Address;
use crate::backoff::backoff;

const TIMEOUT: Duration = Duration::from_secs(30);
/// How often a request is sent while the server says that it has too many.
const THROTTLED_ATTEMPTS: u32 = 8;
const PAGE_SIZE: u32 = 500;

type Built = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

#[derive(Clone)]
pub struct Api {
    pub client: kube::Client,
    /// The field manager of every write.
    manager: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{0}")]
    NotFound(String),
    /// The kind or its version is not served, which says nothing of its objects.
    #[error("the API server does not serve this kind or version")]
    NotServed,
    /// The object has changed, or exists already.
    #[error("{0}")]
    Conflict(String),
    /// The server did nothing, and would answer the same again.
    #[error("{0}")]
    Refused(String),
    /// The server did nothing, because it has too many requests.
    #[error("the API server is throttling requests")]
    Throttled,
    /// A write may or may not have taken effect.
    #[error("the API server did not answer properly: {0}")]
    Unavailable(String),
}

impl Api {
    pub fn new(client: kube::Client, manager: &'static str) -> Self {
        Self { client, manager }
    }

    /// From the kubeconfig or the pod, which also give a default namespace.
    pub async fn connect(manager: &'static str) -> Result<(Self, String), String> {
        let unusable = |error: &dyn std::error::Error| format!("cannot use a cluster: {error}");
        let mut config = kube::Config::infer().await.map_err(|it| unusable(&it))?;
        // The create guard must know whether a conflict is with another writer.
        config.default_retry = false;
        let namespace = config.default_namespace.clone();
        let client = kube::Client::try_from(config).map_err(|it| unusable(&it))?;
        Ok((Self::new(client, manager), namespace))
    }

    pub async fn get(&self, address: &Address) -> Result<Option<Json>, ApiError> {
        if !address.is_valid() {
            return Ok(None);
        }
        let request = at(address)?.get(&address.name, &GetParams::default());
        match self.send(request).await {
            Err(ApiError::NotFound(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    /// The metadata of what `params` selects in a collection.
    pub async fn list(
        &self,
        collection: &Address,
        params: ListParams,
    ) -> Result<Vec<ObjectMeta>, ApiError> {
        let request = |params: &ListParams| Request::new(collection.path()).list_metadata(params);
        let metadata = |item: PartialObjectMeta| ObjectMeta {
            managed_fields: None,
            ..item.metadata
        };
        self.pages(params, request, metadata).await
    }

    pub async fn list_whole(&self, collection: &Address) -> Result<Vec<Json>, ApiError> {
        let request = |params: &ListParams| Request::new(collection.path()).list(params);
        self.pages(ListParams::default(), request, |item| item)
            .await
    }

    async fn pages<Item: DeserializeOwned + Clone, Kept>(
        &self,
        params: ListParams,
        request: impl Fn(&ListParams) -> Built,
        keep: impl Fn(Item) -> Kept,
    ) -> Result<Vec<Kept>, ApiError> {
        let (mut params, mut found) = (params.limit(PAGE_SIZE), Vec::new());
        loop {
            let page: ObjectList<Item> = self.send(request(&params)).await?;
            found.extend(page.items.into_iter().map(&keep));
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(found);
            }
        }
    }

    pub async fn create(&self, address: &Address, object: &Json) -> Result<Json, ApiError> {
        self.send(at(address)?.create(&self.params(), bytes(object)))
            .await
    }

    /// Fails with a conflict if `object` has a `resourceVersion` that is not the latest.
    pub async fn replace(&self, address: &Address, object: &Json) -> Result<Json, ApiError> {
        self.send(at(address)?.replace(&address.name, &self.params(), bytes(object)))
            .await
    }

    pub async fn replace_status(&self, address: &Address, object: &Json) -> Result<Json, ApiError> {
        let (name, params) = (&address.name, self.params());
        self.send(at(address)?.replace_subresource("status", name, &params, bytes(object)))
            .await
    }

    /// Replaces an object, or creates it.
    pub async fn put(&self, address: &Address, object: &Json) -> Result<Json, ApiError> {
        match self.replace(address, object).await {
            Err(ApiError::NotFound(_)) => self.create(address, object).await,
            other => other,
        }
    }

    /// Applies a manifest, in YAML or JSON, on the server side.
    pub async fn apply(&self, address: &Address, manifest: &str) -> Result<(), ApiError> {
        let params = PatchParams::apply(self.manager).force();
        let mut request = at(address)?.patch_metadata(&address.name, &params, &Patch::Apply(()));
        if let Ok(request) = &mut request {
            *request.body_mut() = manifest.into();
        }
        self.send::<serde::de::IgnoredAny>(request).await.map(drop)
    }

    /// An object that does not exist is no failure.
    pub async fn delete(&self, address: &Address) -> Result<(), ApiError> {
        let request = at(address)?.delete(&address.name, &DeleteParams::default());
        match self.send::<serde::de::IgnoredAny>(request).await {
            Ok(_) | Err(ApiError::NotFound(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn params(&self) -> PostParams {
        PostParams {
            dry_run: false,
            field_manager: Some(self.manager.into()),
        }
    }

    async fn send<Reply: DeserializeOwned>(&self, request: Built) -> Result<Reply, ApiError> {
        let request = request.map_err(|error| ApiError::Refused(error.to_string()))?;
        let mut attempts = 0;
        let text = loop {
            attempts += 1;
            match timeout(TIMEOUT, self.client.request_text(request.clone())).await {
                Ok(Ok(text)) => break text,
                Ok(Err(kube::Error::Api(status)))
                    if status.code == 429 && attempts < THROTTLED_ATTEMPTS =>
                {
                    let asked = status.details.map_or(0, |it| it.retry_after_seconds);
                    let wait = Duration::from_secs(asked.into()).max(backoff(attempts) / 4);
                    sleep(wait.min(TIMEOUT).mul_f64(1.0 + fastrand::f64() / 2.0)).await;
                }
                Ok(Err(error)) => return Err(error.into()),
                Err(_) => return Err(ApiError::Unavailable(format!("no reply in {TIMEOUT:?}"))),
            }
        };
        // Serde's own message could quote a Secret.
        serde_json::from_str(&text)
            .map_err(|_| ApiError::Unavailable("its reply is not the expected JSON".into()))
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        let kube::Error::Api(status) = error else {
            return Self::Unavailable(error.to_string());
        };
        match status.code {
            404 if support::is_about_an_absent_object(&status) => Self::NotFound(status.message),
            404 => Self::NotServed,
            429 => Self::Throttled,
            409 => Self::Conflict(status.message),
            400 | 403 | 405 | 413 | 422 => Self::Refused(status.message),
            _ => Self::Unavailable(status.message),
        }
    }
}

fn at(address: &Address) -> Result<Request, ApiError> {
    if address.is_valid() {
        Ok(Request::new(address.path()))
    } else {
        Err(ApiError::Refused(format!("{address} has no valid name")))
    }
}

fn bytes(object: &Json) -> Vec<u8> {
    object.to_string().into_bytes()
}
