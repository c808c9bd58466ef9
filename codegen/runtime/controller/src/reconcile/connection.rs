//! Where an object's connection Secret is, and whether it is the object's.

use serde_json::Value as Json;
use support::ConnectionDetails;

use super::context::Context;
use super::failure::{During, Outcome, Step};
use crate::cluster::{Address, SECRETS, text_at};

pub fn address(owner: &Address, object: &Json) -> Option<Address> {
    let reference = |key| text_at(&object["spec"]["writeConnectionSecretToRef"], key);
    let namespace = match &*owner.namespace {
        "" => reference("/namespace")?,
        own => own,
    };
    Some(Address::new(&SECRETS, namespace, reference("/name")?))
}

/// Whether a Secret is this object's, a namesake's from before a restore, or nobody's.
pub fn may_write(cx: Context, secret: &Json) -> bool {
    let mut owners = secret["metadata"]["ownerReferences"]
        .as_array()
        .into_iter()
        .flatten();
    let is_namesake = |owner: &Json| {
        let group = text_at(owner, "/apiVersion").and_then(|it| it.split('/').next());
        group == Some(cx.kind.definition.group)
            && owner["kind"] == cx.kind.definition.kind
            && owner["name"] == *cx.address.name
    };
    match owners.find(|owner| owner["controller"] == true) {
        Some(owner) => is_namesake(owner),
        None => secret["type"] == ConnectionDetails::SECRET_TYPE,
    }
}

pub async fn published(cx: Context<'_>, object: &Json) -> Outcome<ConnectionDetails> {
    let Some(address) = address(cx.address, object) else {
        return Ok(ConnectionDetails::default());
    };
    let secret = cx.runtime.api.get(&address).await.during(Step::Observe)?;
    let secret = secret.filter(|secret| may_write(cx, secret));
    Ok(secret
        .as_ref()
        .map(ConnectionDetails::from_secret)
        .unwrap_or_default())
}
