//! A managed object as JSON, and the annotations of the create guard.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value as Json;
use support::glue::EXTERNAL_NAME;

use crate::cluster::{format_time, text_at, uid_of};

pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";
pub const PENDING: &str = "crossplane.io/external-create-pending";
pub const SUCCEEDED: &str = "crossplane.io/external-create-succeeded";
pub const FAILED: &str = "crossplane.io/external-create-failed";
/// Tells one pending create from another, which a time in whole seconds cannot. After a dot comes a
/// digest of which resource it was to make.
pub const ATTEMPT: &str = "provider.codegen/create-attempt";

pub struct Object {
    /// With this pass's changes.
    pub json: Json,
    /// As the API server last gave it.
    pub stored: Json,
}

impl Object {
    pub fn new(json: Json) -> Self {
        Self {
            stored: json.clone(),
            json,
        }
    }

    pub fn uid(&self) -> &str {
        uid_of(&self.stored)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        annotation(&self.json, key)
    }

    /// The external name that the API server has.
    pub fn stored_name(&self) -> Option<&str> {
        annotation(&self.stored, EXTERNAL_NAME)
    }

    pub fn has_observation(&self) -> bool {
        self.json["status"]["atProvider"].is_object()
    }

    pub fn age(&self) -> Option<Duration> {
        time_since(text_at(&self.json, "/metadata/creationTimestamp")?)
    }

    /// How long ago the time in an annotation was.
    pub fn since(&self, key: &str) -> Option<Duration> {
        time_since(self.annotation(key)?)
    }

    /// Whether a create was announced, and neither success nor failure followed.
    pub fn has_pending_create(&self) -> bool {
        let time = |key| time_of(&self.json, key);
        time(PENDING) > time(SUCCEEDED).max(time(FAILED))
    }

    pub fn has_unsaved_changes(&self) -> bool {
        ["metadata", "spec"]
            .iter()
            .any(|part| self.json[part] != self.stored[part])
    }

    /// Takes what the API server has, and keeps this pass's status.
    pub fn reset_to(&mut self, stored: Json) {
        let status = self.json["status"].take();
        *self = Self::new(stored);
        self.json["status"] = status;
    }
}

pub fn annotation<'a>(object: &'a Json, key: &str) -> Option<&'a str> {
    let value = object["metadata"]["annotations"][key].as_str();
    value.filter(|value| !value.is_empty())
}

pub fn annotate(object: &mut Json, key: &str, value: &str) {
    object["metadata"]["annotations"][key] = value.into();
}

pub fn remove_annotation(object: &mut Json, key: &str) {
    remove(object, "/metadata/annotations", key);
}

pub fn remove_observation(object: &mut Json) {
    remove(object, "/status", "atProvider");
}

/// Earlier outcomes go, so that no clock can make one pass for this create's.
pub fn mark_pending(object: &mut Json, attempt: &str) {
    remove_annotation(object, SUCCEEDED);
    remove_annotation(object, FAILED);
    annotate(object, PENDING, &format_time(Timestamp::now()));
    annotate(object, ATTEMPT, attempt);
}

/// `outcome` is [`SUCCEEDED`] or [`FAILED`].
pub fn mark_outcome(object: &mut Json, outcome: &str) {
    let now = Timestamp::now();
    let time = time_of(object, PENDING).map_or(now, |pending| pending.max(now));
    remove_annotation(object, ATTEMPT);
    annotate(object, outcome, &format_time(time));
}

/// A time that is yet to come, by another machine's clock, was no time ago.
pub fn time_since(text: &str) -> Option<Duration> {
    let elapsed = Timestamp::now().duration_since(text.parse().ok()?);
    Some(elapsed.try_into().unwrap_or_default())
}

/// In whole seconds.
fn time_of(object: &Json, key: &str) -> Option<Timestamp> {
    let time: Timestamp = annotation(object, key)?.parse().ok()?;
    Timestamp::from_second(time.as_second()).ok()
}

fn remove(object: &mut Json, holder: &str, key: &str) {
    if let Some(Json::Object(members)) = object.pointer_mut(holder) {
        members.remove(key);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_create_stays_pending_until_its_own_outcome_whatever_the_clocks_say() {
        let future = "2999-01-01T00:00:00Z";
        let mut object = Object::new(json!({ "metadata": { "annotations": { FAILED: future } } }));
        assert!(!object.has_pending_create());
        mark_pending(&mut object.json, "a");
        assert!(object.has_pending_create());
        mark_outcome(&mut object.json, FAILED);
        mark_pending(&mut object.json, "b");
        assert!(object.has_pending_create());

        annotate(&mut object.json, PENDING, future);
        mark_outcome(&mut object.json, SUCCEEDED);
        assert!(!object.has_pending_create());
    }
}
