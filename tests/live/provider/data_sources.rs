//! Kinds that read a data source.

use e2e::running::{EXTERNAL_NAME, becomes};
use e2e::{Project, assert_contains};
use serde_json::{Value, json};

use super::{Running, spec, with};

const DOCUMENT: &str = "vault:data.vault_policy_document";
const SECRET: &str = "vault:data.vault_kv_secret_v2";

fn rules(path: &str) -> Value {
    json!({ "rule": [{ "path": path, "capabilities": ["read"] }] })
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_ref_follows_a_data_source_and_outlasts_its_faults() {
    let running = Running::shared();
    let space = running.stage.space("data-ref");
    let in_vault = || {
        let policy = running.vault.api.get("/v1/sys/policies/acl/data-ref");
        let text = policy.unwrap_or_default()["data"]["policy"].take();
        text.as_str()
            .unwrap_or_default()
            .split('"')
            .nth(1)
            .map(String::from)
    };
    let following = spec(json!({ "policyRef": { "name": "rules" } }));
    let policy = space.create("vault_policy", "data-ref", following.clone());
    policy.fails_with(&["rules"]);
    let document = space.create(DOCUMENT, "rules", spec(rules("one/*")));
    assert_eq!(document.ready()["metadata"]["finalizers"], Value::Null);
    becomes(in_vault, Some("one/*".into()));

    let project = Project::empty();
    let edited = space.manifest(DOCUMENT, "rules", spec(rules("two/*")));
    project.write("a.yaml", edited.to_string());
    let mut plan = running.stage.plan_command();
    let planned = plan.arg("-f").arg(project.path("a.yaml")).output().unwrap();
    let shown = String::from_utf8(planned.stdout).unwrap();
    assert_contains(
        &shown,
        &["Policy data-ref/data-ref will be updated", "two/*"],
    );
    document.set(rules("two/*"));
    becomes(in_vault, Some("two/*".into()));

    // What is built on the last reply stays, and nothing new is built on it.
    let refused = json!({ "rule": [{ "path": "three/*", "capabilities": ["fly"] }] });
    document.set(refused).fails_with(&["fly"]);
    assert_eq!(document.get()["status"]["atProvider"], Value::Null);
    space
        .create("vault_policy", "data-ref-late", following)
        .fails_with(&["rules"]);
    document.delete().gone();
    policy.reconcile().ready();
    assert_eq!(in_vault(), Some("two/*".into()));
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_data_source_is_read_again_and_its_secrets_go_to_its_connection_secret() {
    let running = Running::shared();
    let space = running.stage.space("data-secret");
    let fields = json!({ "mountRef": { "name": "kv" }, "name": "key" });
    let reading = with(
        spec(fields),
        "writeConnectionSecretToRef",
        json!({ "name": "read" }),
    );
    let mount = spec(json!({ "path": "data-secret", "type": "kv", "options": { "version": "2" } }));

    let project = Project::empty();
    project.write(
        "a.yaml",
        space
            .manifest("vault_mount", "kv", mount.clone())
            .to_string(),
    );
    project.write(
        "b.yaml",
        space.manifest(SECRET, "key", reading.clone()).to_string(),
    );
    let mut plan = running.stage.plan_command();
    let planned = plan.arg("-f").arg(project.path("")).output().unwrap();
    let shown = String::from_utf8(planned.stdout).unwrap();
    assert_eq!(planned.status.code(), Some(2), "{shown}");

    space.create("vault_mount", "kv", mount).ready();
    let object = space.create(SECRET, "key", reading);
    object.fails_with(&["no secret found"]);
    let path = "/v1/data-secret/data/key";
    for value in ["M4RKER-first", "M4RKER-second"] {
        let body = json!({ "data": { "password": value } });
        running.vault.api.send("POST", path, &body).unwrap();
        object.reconcile().ready();
        assert_eq!(space.secret("read").entry("attribute.data.password"), value);
    }
    assert_eq!(object.get()["status"]["atProvider"]["version"], 2);

    object
        .annotate(EXTERNAL_NAME, "other")
        .fails_with(&["remove the external name"]);
    object.delete().gone();
    assert_eq!(
        running.vault.api.get(path).unwrap()["data"]["metadata"]["version"],
        2
    );
}
