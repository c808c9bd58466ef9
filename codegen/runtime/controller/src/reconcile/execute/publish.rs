//! Writing the connection Secret.

use serde_json::{Value as Json, json};
use support::ConnectionDetails;
use support::glue::JsonMap;

use super::executing::{Executing, gathered};
use super::take::as_hooks_see_it;
use crate::cluster::{Address, controlled_by, secret};
use crate::lifecycle::UpdatePolicy;
use crate::reconcile::connection;
use crate::reconcile::failure::{During, Failure, Outcome, Step};

pub async fn publish(x: Executing<'_, '_>) -> Outcome<()> {
    let (Some(address), Some(record)) = (
        connection::address(x.cx.address, &x.ledger.object),
        &x.ledger.record,
    ) else {
        return Ok(());
    };
    // An importer may make secrets up, so its state is published only once a plan has accepted it.
    if record.applied.is_none() && x.now.allowed.update != UpdatePolicy::Never {
        return Ok(());
    }
    let claim = gathered(x.found.own.as_ref())?
        .claim
        .as_ref()
        .filter(|_| x.now.allowed.only_observes());
    let index = &x.cx.runtime.store.index;
    if claim.is_some_and(|it| index.is_held_outside(&x.cx.address.namespace, it)) {
        write(&x, &address, JsonMap::new(), Lacking::Dropped).await?;
        let text = format!(
            "{address} is left empty, because an object of another namespace manages the resource"
        );
        return Err(Failure::new(Step::Publish, text).needs_a_person());
    }
    // An imported state lacks what only the create returned, and the Secret may still have it.
    let lacking = if record.is_partial {
        Lacking::Kept
    } else {
        Lacking::Dropped
    };
    write(&x, &address, connection_entries(&x)?, lacking).await
}

/// The same for what a data source gave.
pub async fn publish_reply(x: Executing<'_, '_>) -> Outcome<()> {
    match connection::address(x.cx.address, &x.ledger.object) {
        Some(address) => write(&x, &address, connection_entries(&x)?, Lacking::Dropped).await,
        None => Ok(()),
    }
}

/// What becomes of an entry that the Secret has and the state does not.
#[derive(PartialEq)]
enum Lacking {
    Kept,
    Dropped,
}

async fn write(
    x: &Executing<'_, '_>,
    address: &Address,
    mut data: JsonMap,
    lacking: Lacking,
) -> Outcome<()> {
    let stored = x.cx.reader.read(address).await.during(Step::Publish)?;
    if stored
        .as_ref()
        .is_some_and(|stored| !connection::may_write(x.cx, stored))
    {
        let text = format!(
            "{address} belongs to something else; name another in spec.writeConnectionSecretToRef"
        );
        return Err(Failure::new(Step::Publish, text));
    }
    let mut wanted = stored.clone().unwrap_or_else(|| address.blank());
    for (key, value) in wanted["data"].as_object().into_iter().flatten() {
        if lacking == Lacking::Kept && data.get(key).is_none_or(|new| new == "") {
            data.insert(key.clone(), value.clone());
        }
    }
    if !data.is_empty() || !wanted["data"].is_null() {
        wanted["data"] = data.into();
    }
    let owners = wanted["metadata"]["ownerReferences"]
        .as_array()
        .into_iter()
        .flatten();
    if !owners.clone().any(|owner| owner["uid"] == x.ledger.uid()) {
        let others = owners.filter(|owner| owner["controller"] != true).cloned();
        let all: Vec<Json> = others.chain([controlled_by(&x.ledger.object)]).collect();
        wanted["metadata"]["ownerReferences"] = all.into();
    }
    let api = &x.cx.runtime.api;
    let written = match stored {
        Some(stored) if stored == wanted => return Ok(()),
        Some(_) => api.replace(address, &wanted).await,
        None => {
            wanted["type"] = ConnectionDetails::SECRET_TYPE.into();
            api.create(address, &wanted).await
        }
    };
    x.cx.reader.saw(&written.during(Step::Publish)?);
    Ok(())
}

/// In base64.
pub fn connection_entries(x: &Executing) -> Outcome<JsonMap> {
    let (session, state) = (
        x.session()?,
        &gathered(x.found.own.as_ref())?.resource.values,
    );
    let details = session
        .variant
        .connection_details_with(state, &session.config.public);
    let mut details = details.expose().clone();
    if let Some(hooks) = x.cx.hooks {
        hooks
            .connection_details(&as_hooks_see_it(x), state, &mut details)
            .during(Step::Publish)?;
    }
    let entry = |(key, value)| (key, json!(secret::encode(value)));
    Ok(details.into_iter().map(entry).collect())
}
