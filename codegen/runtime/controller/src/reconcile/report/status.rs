//! Writing the status, within the limits of the API server.

use serde_json::Value as Json;
use support::Condition;

use crate::cluster::{ApiError, conditions, text_at, version_of};
use crate::digest;
use crate::memory::Memory;
use crate::reconcile::context::Context;
use crate::reconcile::gather::sentences;
use crate::reconcile::ledger::Ledger;
use crate::redact::Secrets;

/// etcd takes an object of 1.5 MiB by default. This leaves room for its conditions and owners.
const LARGEST_OBJECT: usize = 1200 << 10;
const FULLY_OBSERVED: &str = "FullyObserved";
const FULLY_SENT: &str = "FullySent";

/// An observation that the CRD refuses must not hide the conditions too.
pub async fn save(
    cx: Context<'_>,
    ledger: &mut Ledger<'_>,
    memory: &mut Memory,
    secrets: &Secrets,
) -> Result<(), ApiError> {
    note_unsent(cx, &mut ledger.object);
    let said = match save_if_new(cx, ledger, memory).await {
        Err(ApiError::Refused(said)) => said,
        outcome => return outcome,
    };
    let message = format!("cannot save status.atProvider: {}", secrets.redact(&said));
    ledger.object["status"] = ledger.stored["status"].clone();
    conditions::set(&mut ledger.object, Condition::reconcile_error(message));
    save_if_new(cx, ledger, memory).await
}

/// Gives the object as it was written, unless its status already says something of this spec.
pub async fn say_it_is_looking(cx: Context<'_>, stored: &Json) -> Option<Json> {
    let synced = conditions::find(stored, Condition::SYNCED);
    if synced.is_some_and(|it| it["observedGeneration"] == stored["metadata"]["generation"]) {
        return None;
    }
    let mut object = stored.clone();
    conditions::set(
        &mut object,
        Condition::in_progress(
            "Observing",
            "waiting for the provider or its service to answer",
        ),
    );
    cx.runtime
        .api
        .replace_status(cx.address, &object)
        .await
        .ok()
}

async fn save_if_new(
    cx: Context<'_>,
    ledger: &mut Ledger<'_>,
    memory: &mut Memory,
) -> Result<(), ApiError> {
    if ledger.object["status"] == ledger.stored["status"] {
        return Ok(());
    }
    if ledger.object["status"]["atProvider"] != ledger.stored["status"]["atProvider"] {
        fit(&mut ledger.object);
    }
    let fingerprint = |ledger: &Ledger| {
        Some(digest::of(&(
            &ledger.object["status"],
            version_of(&ledger.stored),
        )))
    };
    if fingerprint(ledger) == memory.written_status {
        return Ok(());
    }
    let before = conditions::find(&ledger.stored, Condition::READY);
    let is_first = before.is_none_or(|it| it["reason"] == "Creating");
    ledger.save_status().await?;
    memory.written_status = fingerprint(ledger);
    let age =
        text_at(&ledger.stored, "/metadata/creationTimestamp").and_then(|it| cx.time_since(it));
    if let Some(age) =
        age.filter(|_| is_first && conditions::holds(&ledger.stored, Condition::READY))
    {
        cx.runtime
            .metrics
            .first_readiness
            .observe(&cx.kind.definition, age);
    }
    Ok(())
}

/// Leaves the largest members out of an observation that would make the object too large.
fn fit(object: &mut Json) {
    let size = |value: &Json| value.to_string().len();
    let mut excess = size(object).saturating_sub(LARGEST_OBJECT);
    let mut left_out = Vec::new();
    if let Some(Json::Object(observed)) = object
        .pointer_mut("/status/atProvider")
        .filter(|_| excess > 0)
    {
        let mut sizes: Vec<_> = observed
            .iter()
            .map(|(key, value)| (size(value), key.clone()))
            .collect();
        sizes.sort();
        while let Some((size, key)) = sizes.pop().filter(|_| excess > 0) {
            observed.remove(&key);
            excess = excess.saturating_sub(size);
            left_out.push(key);
        }
    }
    let text = format!(
        "status.atProvider lacks {}, which would make the object too large to store",
        left_out.join(", ")
    );
    match left_out.is_empty() {
        true => conditions::remove(object, FULLY_OBSERVED),
        false => conditions::set(object, caveat(FULLY_OBSERVED, "TooLarge", text)),
    }
}

/// What an object was given through an earlier API version, and the stored one cannot send.
fn note_unsent(cx: Context, object: &mut Json) {
    match &cx.descriptor.unsent(object)[..] {
        [] => conditions::remove(object, FULLY_SENT),
        unsent => conditions::set(
            object,
            caveat(FULLY_SENT, "FieldsOfEarlierVersion", sentences(unsent)),
        ),
    }
}

/// A condition that is there only while it is false.
fn caveat(r#type: &str, reason: &str, message: String) -> Condition {
    Condition {
        message: Some(message),
        ..Condition::new(r#type, false, reason)
    }
}
