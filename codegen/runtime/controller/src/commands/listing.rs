//! The cluster's objects, and their state, for a command that only reads.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value as Json;

use crate::backend::plugin::Pool;
use crate::catalog::Catalog;
use crate::cluster::{Address, Api, ApiError, text_at};
use crate::hooks::Registry;
use crate::options::Options;
use crate::overlay::Overlay;
use crate::reconcile::has_our_marks;
use crate::runtime::Runtime;
use crate::state::StoreError;

pub const REQUESTS_AT_ONCE: usize = 16;

type Objects = BTreeMap<Address, Json>;

/// A runtime in which objects are previewed, and never reconciled.
pub async fn connect(
    catalog: &'static Catalog,
    hooks: Registry,
    options: Options,
) -> Result<(Runtime, std::sync::Arc<Pool>), String> {
    let (api, _) = Api::connect(catalog.name).await?;
    let namespace = options.namespace.clone().unwrap_or(catalog.name.into());
    let (runtime, pool) = Runtime::with_plugins(catalog, hooks, options, api, &namespace)?;
    let overlay = Some(Overlay::default());
    Ok((Runtime { overlay, ..runtime }, pool))
}

pub async fn all_objects(runtime: &Runtime) -> Result<Objects, String> {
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

/// In the wrong namespace, every object would seem to have lost its state.
pub async fn with_state(runtime: &Runtime, objects: Objects) -> Result<Objects, String> {
    let (namespace, advice) = (
        &runtime.namespace,
        "name the provider's namespace with --namespace",
    );
    let has_key = runtime.store.open_for_reading().await;
    let has_key = has_key.map_err(|error| match error {
        StoreError::Api(error) => {
            format!("cannot read the state in the namespace {namespace}: {error}; {advice}")
        }
        other => other.to_string(),
    })?;
    if !has_key && objects.values().any(has_our_marks) {
        return Err(format!("the namespace {namespace} has no state; {advice}"));
    }
    Ok(objects)
}
