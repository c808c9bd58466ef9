//! Events. Each is logged too, and one that is lost is no reason to fail.

use serde_json::{Value as Json, json};
use support::glue::EXTERNAL_NAME;

use super::context::Context;
use crate::cluster::{Address, EVENTS, annotation, format_time, uid_of};
use crate::digest;

pub async fn tell(cx: Context<'_>, object: &Json, reason: &str, message: &str) {
    let external_name = annotation(object, EXTERNAL_NAME);
    tracing::info!(object = %cx.address, external_name, reason, "{message}");
    send(cx, object, "Normal", reason, message).await;
}

pub async fn warn(cx: Context<'_>, object: &Json, reason: &str, message: &str) {
    log_warning(cx, object, reason, message);
    send(cx, object, "Warning", reason, message).await;
}

pub fn log_warning(cx: Context, object: &Json, reason: &str, message: &str) {
    let external_name = annotation(object, EXTERNAL_NAME);
    tracing::warn!(object = %cx.address, external_name, reason, "{message}");
}

async fn send(cx: Context<'_>, object: &Json, r#type: &str, reason: &str, message: &str) {
    let Address {
        definition,
        namespace,
        name,
    } = cx.address;
    let home = if namespace.is_empty() {
        "default"
    } else {
        namespace
    };
    let prefix = name[..name.floor_char_boundary(200)].trim_end_matches(['.', '-']);
    let address = Address::new(&EVENTS, home, &format!("{prefix}.{}", digest::unique()));
    let (mut event, now) = (address.blank(), format_time(cx.now()));
    event["involvedObject"] = json!({
        "apiVersion": definition.api_version(),
        "kind": definition.kind,
        "namespace": &**namespace,
        "name": &**name,
        "uid": uid_of(object),
    });
    event["source"] = json!({ "component": cx.runtime.catalog.name });
    event["count"] = 1.into();
    let texts = [("type", r#type), ("reason", reason), ("message", message)];
    for (key, text) in texts
        .into_iter()
        .chain([("firstTimestamp", &*now), ("lastTimestamp", &now)])
    {
        event[key] = text.into();
    }
    _ = cx.runtime.api.create(&address, &event).await;
}
