//! Reconciles a configuration itself: counts its users, and keeps it until they are gone.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value as Json;

use super::{copy_address, usage};
use crate::catalog::Plugin;
use crate::cluster::{
    Address, ApiError, conditions, finalizers_of, is_being_deleted, set_finalizer, version_of,
};
use crate::queue::Next;
use crate::record;
use crate::runtime::Runtime;

const FINALIZER: &str = "in-use.crossplane.io";
const RETRY: Duration = Duration::from_secs(3);

pub async fn run(runtime: &Arc<Runtime>, plugin: &'static Plugin, address: &Address) -> Next {
    match reconcile(runtime, plugin, address).await {
        Ok(next) => next,
        Err(error) => {
            if !matches!(error, ApiError::Conflict(_)) {
                tracing::warn!(object = %address, %error, "cannot reconcile a configuration");
            }
            Next::Retry(RETRY)
        }
    }
}

async fn reconcile(
    runtime: &Runtime,
    plugin: &'static Plugin,
    address: &Address,
) -> Result<Next, ApiError> {
    let api = &runtime.api;
    let Some(mut config) = api.get(address).await? else {
        return Ok(Next::Forget);
    };
    let is_guarded = finalizers_of(&config).contains(&FINALIZER);
    if !is_guarded && !is_being_deleted(&config) {
        set_finalizer(&mut config, FINALIZER, true);
        config = api.replace(address, &config).await?;
        runtime.queue.saw(address, version_of(&config));
    }
    let mut wanted = config.clone();
    wanted["status"]["users"] = runtime.usages.count(address).into();
    let mut next = Next::Poll(runtime.options.sync);
    if is_guarded && is_being_deleted(&config) {
        let Some(user) = living_user(runtime, plugin, address).await? else {
            return release(runtime, address, config).await;
        };
        let mut condition = support::Condition::new("Terminating", true, "InUse");
        condition.message = Some(format!("{user} still uses this; delete what does first"));
        conditions::set(&mut wanted, condition);
        next = Next::Retry(RETRY);
    }
    if wanted != config {
        api.replace_status(address, &wanted).await?;
    }
    Ok(next)
}

/// Usages go first when a namespace is deleted, and records do not. Either may outlive its object.
async fn living_user(
    runtime: &Runtime,
    plugin: &'static Plugin,
    config: &Address,
) -> Result<Option<Address>, ApiError> {
    let mut users = record::users_of(runtime, config).await?;
    // Another provider's configuration may have the same name.
    users.retain(|user| {
        let definition = user.address.definition;
        let kind = runtime.catalog.find(definition.group, definition.kind);
        kind.is_some_and(|kind| kind.plugin.name == plugin.name)
    });
    users.extend(usage::users_of(runtime, plugin, config).await?);
    for user in users {
        if user.exists(&runtime.api).await? {
            return Ok(Some(user.address));
        }
    }
    Ok(None)
}

async fn release(runtime: &Runtime, address: &Address, mut config: Json) -> Result<Next, ApiError> {
    runtime.api.delete(&copy_address(runtime, address)).await?;
    set_finalizer(&mut config, FINALIZER, false);
    runtime.api.replace(address, &config).await?;
    Ok(Next::Forget)
}
