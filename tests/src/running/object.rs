//! Objects in a test's cluster, and waiting for what the provider does with them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::Stage;
use crate::api_server::eventually;

pub const EXTERNAL_NAME: &str = "crossplane.io/external-name";
pub const APPROVE: &str = "provider.codegen/approve";

/// A namespace.
pub struct Space<'a> {
    pub stage: &'a Stage,
    pub name: String,
}

pub struct Object<'a> {
    stage: &'a Stage,
    pub path: String,
}

impl<'a> Space<'a> {
    #[track_caller]
    pub fn create(&self, kind: &str, name: &str, spec: Value) -> Object<'a> {
        self.submit(kind, json!({ "metadata": { "name": name }, "spec": spec }))
    }

    /// An object that names its resource.
    #[track_caller]
    pub fn adopt(&self, kind: &str, name: &str, external_name: &str, spec: Value) -> Object<'a> {
        let metadata = json!({ "name": name, "annotations": { EXTERNAL_NAME: external_name } });
        self.submit(kind, json!({ "metadata": metadata, "spec": spec }))
    }

    pub fn manifest(&self, kind: &str, name: &str, spec: Value) -> Value {
        let kind = self.stage.generated.kind(kind);
        let mut metadata = json!({ "name": name });
        if kind.is_namespaced {
            metadata["namespace"] = self.name.as_str().into();
        }
        json!({ "apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": spec })
    }

    /// Waits for the kind to be served.
    #[track_caller]
    pub fn submit(&self, kind: &str, mut object: Value) -> Object<'a> {
        let kind = self.stage.generated.kind(kind);
        object["apiVersion"] = kind.api_version.as_str().into();
        object["kind"] = kind.kind.as_str().into();
        let (api, collection) = (&self.stage.api, kind.path(&self.name));
        let create = || {
            api.send(
                "POST",
                &format!("{collection}?fieldValidation=Strict"),
                &object,
            )
        };
        if create().is_err() {
            eventually(|| api.get(&format!("{collection}?limit=1")));
            create().unwrap();
        }
        self.at(format!(
            "{collection}/{}",
            object["metadata"]["name"].as_str().unwrap()
        ))
    }

    /// Makes or replaces a Secret whose one key is `value`, and gives a reference to that.
    pub fn set_secret(&self, name: &str, value: &str) -> Value {
        let secret = json!({ "metadata": { "name": name }, "stringData": { "value": value } });
        let (api, path) = (&self.stage.api, self.secret(name).path);
        let collection = path.rsplit_once('/').unwrap().0;
        api.send("PUT", &path, &secret)
            .or_else(|_| api.send("POST", collection, &secret))
            .unwrap();
        json!({ "name": name, "key": "value" })
    }

    /// The same, with a reference for a cluster-scoped object.
    pub fn set_shared_secret(&self, name: &str, value: &str) -> Value {
        let mut reference = self.set_secret(name, value);
        reference["namespace"] = self.name.as_str().into();
        reference
    }

    pub fn object(&self, kind: &str, name: &str) -> Object<'a> {
        self.at(format!(
            "{}/{name}",
            self.stage.generated.kind(kind).path(&self.name)
        ))
    }

    pub fn secret(&self, name: &str) -> Object<'a> {
        self.at(format!("/api/v1/namespaces/{}/secrets/{name}", self.name))
    }

    pub(super) fn at(&self, path: String) -> Object<'a> {
        Object {
            stage: self.stage,
            path,
        }
    }
}

impl<'a> Object<'a> {
    #[track_caller]
    pub fn get(&self) -> Value {
        self.stage.api.get(&self.path).unwrap()
    }

    /// The same object through another version of its kind.
    pub fn through(&self, version: &str) -> Self {
        let mut steps: Vec<_> = self.path.split('/').collect();
        steps[3] = version;
        Self {
            stage: self.stage,
            path: steps.join("/"),
        }
    }

    pub fn exists(&self) -> bool {
        self.stage.api.get(&self.path).is_ok()
    }

    #[track_caller]
    pub fn patch(&self, patch: Value) -> &Self {
        self.stage.api.send("PATCH", &self.path, &patch).unwrap();
        self
    }

    /// Merges into `spec.forProvider`.
    #[track_caller]
    pub fn set(&self, fields: Value) -> &Self {
        self.patch(json!({ "spec": { "forProvider": fields } }))
    }

    /// Null removes the annotation.
    #[track_caller]
    pub fn annotate(&self, key: &str, value: impl Into<Value>) -> &Self {
        self.patch(json!({ "metadata": { "annotations": { key: value.into() } } }))
    }

    #[track_caller]
    pub fn delete(&self) -> &Self {
        self.stage
            .api
            .send("DELETE", &self.path, &Value::Null)
            .unwrap();
        self
    }

    /// Removes the object as if its cluster were lost, with its state, and gives what a backup has.
    pub fn lose(&self) -> Value {
        let record = self.record();
        let backup = self.lose_all_but_its_state();
        record.delete();
        backup
    }

    pub fn lose_all_but_its_state(&self) -> Value {
        let object = self.get();
        self.annotate("crossplane.io/paused", "true")
            .fails_with(&["ReconcilePaused"]);
        self.patch(json!({ "metadata": { "finalizers": null } }))
            .delete()
            .gone();
        let metadata = &object["metadata"];
        json!({ "metadata": { "name": metadata["name"], "annotations": metadata["annotations"] }, "spec": object["spec"] })
    }

    pub fn external_name(&self) -> String {
        self.get()["metadata"]["annotations"][EXTERNAL_NAME]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    pub fn condition(&self, r#type: &str) -> Value {
        condition(&self.get(), r#type)
    }

    /// A Secret's entry; empty if there is none.
    pub fn entry(&self, key: &str) -> String {
        let secret = self.stage.api.get(&self.path).unwrap_or_default();
        let bytes = BASE64_STANDARD.decode(secret["data"][key].as_str().unwrap_or_default());
        String::from_utf8(bytes.unwrap()).unwrap()
    }

    /// The Secret that holds the object's state.
    #[track_caller]
    pub fn record(&self) -> Object<'a> {
        let uid = self.get()["metadata"]["uid"].take();
        let is_own = |secret: &Value| {
            secret["metadata"]["annotations"]
                .to_string()
                .contains(uid.as_str().unwrap())
        };
        let metadata = self
            .stage
            .records()
            .into_iter()
            .find(is_own)
            .expect("it has no state")["metadata"]
            .take();
        let [namespace, name] = ["namespace", "name"].map(|key| metadata[key].as_str().unwrap());
        Object {
            stage: self.stage,
            path: format!("/api/v1/namespaces/{namespace}/secrets/{name}"),
        }
    }

    /// The reasons of its events.
    pub fn events(&self) -> Vec<String> {
        self.of_events("reason")
    }

    pub fn event_messages(&self) -> Vec<String> {
        self.of_events("message")
    }

    fn of_events(&self, key: &str) -> Vec<String> {
        let uid = self.get()["metadata"]["uid"].take();
        let events = self.stage.api.items(&format!(
            "/api/v1/events?fieldSelector=involvedObject.uid%3D{}",
            uid.as_str().unwrap()
        ));
        events
            .iter()
            .map(|event| event[key].as_str().unwrap().into())
            .collect()
    }

    /// Waits until it is Ready and Synced at its present generation, and gives it.
    #[track_caller]
    pub fn ready(&self) -> Value {
        self.until(Self::is_ready)
    }

    pub fn is_ready(object: &Value) -> bool {
        ["Ready", "Synced"]
            .iter()
            .all(|r#type| condition(object, r#type)["status"] == "True")
            && object["status"]["observedGeneration"] == object["metadata"]["generation"]
    }

    /// Waits until `Synced` is false for its present generation, with these words.
    #[track_caller]
    pub fn fails_with(&self, words: &[&str]) -> &Self {
        assert!(!words.is_empty());
        self.until(|object| {
            let synced = condition(object, "Synced");
            synced["status"] == "False"
                && synced["observedGeneration"] == object["metadata"]["generation"]
                && words.iter().all(|word| synced.to_string().contains(word))
        });
        self
    }

    /// Waits until `status.plan` offers this action, and gives the plan.
    #[track_caller]
    pub fn plans(&self, action: &str) -> Value {
        let is_offered = |it: &Value| {
            it["status"]["plan"]["action"] == action
                && it["status"]["observedGeneration"] == it["metadata"]["generation"]
        };
        self.until(is_offered)["status"]["plan"].take()
    }

    #[track_caller]
    pub fn approve(&self, action: &str) -> &Self {
        let digest = self.plans(action)["digest"].take();
        assert!(digest.is_string());
        self.annotate(APPROVE, digest)
    }

    #[track_caller]
    pub fn gone(&self) {
        eventually(|| match self.stage.api.get(&self.path) {
            Ok(object) => Err(format!(
                "{} is still there: {}",
                self.path, object["status"]["conditions"]
            )),
            Err(error) if error.contains("NotFound") => Ok(()),
            Err(error) => Err(error),
        });
    }

    /// How often the provider has read it.
    pub fn reads(&self) -> usize {
        self.stage.gateway.count(&format!("GET {}", self.path))
    }

    /// Causes a reconcile, and waits for its end.
    #[track_caller]
    pub fn reconcile(&self) -> &Self {
        let token = format!("{:032x}", fastrand::u128(..));
        self.annotate("crossplane.io/reconcile-requested-at", token.as_str());
        self.until(|object| object["status"]["lastHandledReconcileAt"] == token);
        self
    }

    /// Has it polled each second, and waits for this many polls.
    #[track_caller]
    pub fn polls(&self, count: usize) -> &Self {
        let before = self.annotate("crossplane.io/poll-interval", "1s").reads();
        eventually(|| {
            (self.reads() > before + count)
                .then_some(())
                .ok_or("it was not polled".into())
        });
        self
    }

    #[track_caller]
    fn until(&self, test: impl Fn(&Value) -> bool) -> Value {
        eventually(|| match self.stage.api.get(&self.path)? {
            object if test(&object) => Ok(object),
            object => Err(format!("{}: {}", self.path, object["status"]["conditions"])),
        })
    }
}

fn condition(object: &Value, r#type: &str) -> Value {
    let mut conditions = object["status"]["conditions"]
        .as_array()
        .into_iter()
        .flatten();
    conditions
        .find(|it| it["type"] == r#type)
        .cloned()
        .unwrap_or_default()
}
