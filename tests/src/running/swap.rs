//! Swapping an upjet provider for a generated one, under objects whose resources exist.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{Object, Space};
use crate::api_server::eventually;
use crate::tofu::{module, tofu};
use crate::upjet::{Published, left_by_upjet};
use crate::{Project, succeed};

/// Resources that tofu has made.
pub struct Estate {
    module: Project,
    isolate: Box<dyn Fn(&mut Command)>,
    /// By Terraform type and label: what the user wrote, with references resolved, and the state.
    pub resources: BTreeMap<(String, String), (Value, Value)>,
}

impl Estate {
    /// `bodies` are by Terraform type and label. `isolate` points tofu at the service's stand-in.
    pub fn make(
        provider: &str,
        version: &str,
        arguments: &Value,
        bodies: &Value,
        isolate: impl Fn(&mut Command) + 'static,
    ) -> Self {
        let module = module(
            provider,
            version,
            json!({ "provider": { provider: arguments }, "resource": bodies }),
        );
        run(&module, &isolate, "apply -auto-approve -parallelism=1");
        // upjet's status is that of a later read, not of the create.
        run(&module, &isolate, "apply -auto-approve -refresh-only");
        let state: Value = serde_json::from_str(&module.read("terraform.tfstate")).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let resources = state["resources"].as_array().unwrap().iter();
        let states: BTreeMap<_, _> = resources
            .map(|it| {
                (
                    (text(&it["type"]), text(&it["name"])),
                    &it["instances"][0]["attributes"],
                )
            })
            .collect();
        let reference = Regex::new(r"\$\{([a-z0-9_]+)\.(\w+)\.(\w+)\}").unwrap();
        let resolved = |found: &Captures| {
            let value = states[&(found[1].to_owned(), found[2].to_owned())][&found[3]].to_string();
            value.trim_matches('"').to_owned()
        };
        let entry = |(key, state): (&(String, String), &&Value)| {
            let written = reference
                .replace_all(&bodies[&key.0][&key.1].to_string(), resolved)
                .into_owned();
            (
                key.clone(),
                (serde_json::from_str(&written).unwrap(), (*state).clone()),
            )
        };
        Self {
            resources: states.iter().map(entry).collect(),
            module,
            isolate: Box::new(isolate),
        }
    }

    /// The addresses of the resources that tofu would now change.
    pub fn drifted(&self) -> Vec<String> {
        run(&self.module, &self.isolate, "plan -out=plan");
        let plan = run(&self.module, &self.isolate, "show -json plan");
        let plan: Value = serde_json::from_str(&plan).unwrap();
        let changes = plan["resource_changes"].as_array().unwrap().iter();
        changes
            .filter(|it| it["change"]["actions"] != json!(["no-op"]))
            .map(|it| it["address"].as_str().unwrap().into())
            .collect()
    }
}

fn run(module: &Project, isolate: &impl Fn(&mut Command), line: &str) -> String {
    let mut command = tofu(&module.path(""), line);
    isolate(&mut command);
    succeed(&mut command).0
}

/// What is missing of what upjet would have left.
#[derive(Clone, Copy, PartialEq)]
pub enum Lost {
    Nothing,
    ConnectionSecrets,
    Status,
}

impl<'a> Space<'a> {
    /// Installs CRDs in place of any that are there, as a package's revision does.
    pub fn install(&self, crds: impl IntoIterator<Item = impl AsRef<Path>>) {
        let files = Vec::from_iter(
            crds.into_iter()
                .map(|it| format!("-f {}", it.as_ref().display())),
        )
        .join(" ");
        let server = &self.stage.server;
        if server.kubectl(&format!("create {files}"), "").is_err() {
            server.kubectl(&format!("replace {files}"), "").unwrap();
        }
        let wait = format!("wait --for condition=Established --timeout=120s {files}");
        eventually(|| server.kubectl(&wait, ""));
    }

    /// Creates an object of a published kind.
    pub fn publish(&self, crd: &Value, object: &Value) -> Object<'a> {
        let within = object["metadata"]["namespace"]
            .as_str()
            .map(|it| format!("/namespaces/{it}"));
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let all = format!(
            "/apis/{}{}/{}",
            text(&object["apiVersion"]),
            within.unwrap_or_default(),
            text(&crd["spec"]["names"]["plural"])
        );
        eventually(|| {
            self.stage
                .api
                .send("POST", &format!("{all}?fieldValidation=Strict"), object)
        });
        self.at(format!("{all}/{}", text(&object["metadata"]["name"])))
    }

    /// Writes the object of a resource, its Secrets and its status, as upjet leaves them.
    pub fn leave(
        &self,
        published: &Published,
        name: &str,
        (written, state): &(Value, Value),
        lost: Lost,
    ) -> Object<'a> {
        let left = left_by_upjet(published, &self.name, name, written, state);
        let object = self.publish(&published.crd, &left.object);
        let mut stored = object.get();
        let secrets = format!("/api/v1/namespaces/{}/secrets", self.name);
        let inputs =
            json!({ "metadata": { "name": format!("{name}-inputs") }, "stringData": left.inputs });
        self.stage.api.send("POST", &secrets, &inputs).unwrap();
        if lost != Lost::ConnectionSecrets {
            let owner = json!({ "apiVersion": stored["apiVersion"], "kind": stored["kind"], "name": name, "uid": stored["metadata"]["uid"], "controller": true });
            let metadata =
                json!({ "name": format!("{name}-connection"), "ownerReferences": [owner] });
            let connection = json!({ "metadata": metadata, "type": "connection.crossplane.io/v1alpha1", "stringData": left.connection });
            self.stage.api.send("POST", &secrets, &connection).unwrap();
        }
        if lost != Lost::Status {
            stored["status"] = left.object["status"].clone();
            self.stage
                .api
                .send("PUT", &format!("{}/status", object.path), &stored)
                .unwrap();
        }
        object
    }
}

impl Object<'_> {
    /// Waits until the generated provider has dealt with the object, and gives its `Synced` condition.
    pub fn taken_over(&self) -> Value {
        eventually(|| {
            let synced = self.condition("Synced");
            let is_ours = !synced["observedGeneration"].is_null() && synced["status"] != "Unknown";
            if is_ours {
                Ok(synced)
            } else {
                Err(format!("{} has {synced}", self.path))
            }
        })
    }
}
