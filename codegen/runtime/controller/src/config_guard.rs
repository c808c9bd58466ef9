//! Reconciles a configuration itself: counts its users, and keeps it until they are gone.

use std::time::Duration;

use serde_json::Value as Json;

use crate::catalog::Plugin;
use crate::cluster::{
    Address, ApiError, conditions, finalizers_of, is_being_deleted, set_finalizer, uid_of,
    version_of,
};
use crate::config::usage;
use crate::runtime::Runtime;
use crate::schedule::Next;

const FINALIZER: &str = "in-use.crossplane.io";
const RETRY: Duration = Duration::from_secs(3);

pub async fn run(runtime: &Runtime, plugin: &'static Plugin, address: &Address) -> Next {
    match reconcile(runtime, plugin, address).await {
        Ok(next) => next,
        Err(ApiError::NotServed) => Next::Forget,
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
    let mut users = runtime.store.users_of(config).await?;
    // Another provider's configuration may have the same name.
    users.retain(|user| {
        let definition = user.address.definition;
        let kind = runtime.catalog.find(definition.group, definition.kind);
        kind.is_some_and(|kind| kind.plugin.name == plugin.name)
    });
    let mut users: Vec<_> = users.into_iter().map(|it| (it.address, it.uid)).collect();
    users.extend(usage::users_of(&runtime.api, runtime.catalog, plugin, config).await?);
    for (user, uid) in users {
        if runtime
            .api
            .get(&user)
            .await?
            .is_some_and(|it| uid_of(&it) == uid)
        {
            return Ok(Some(user));
        }
    }
    Ok(None)
}

async fn release(runtime: &Runtime, address: &Address, mut config: Json) -> Result<Next, ApiError> {
    runtime.configurations.forget(&runtime.api, address).await?;
    set_finalizer(&mut config, FINALIZER, false);
    runtime.api.replace(address, &config).await?;
    Ok(Next::Forget)
}
