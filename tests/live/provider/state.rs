//! State that is lost, old or too new, and connection Secrets.

use e2e::running::{EXTERNAL_NAME, Object, becomes};
use serde_json::{Value, json};

use super::{Running, spec, thing, with};

fn published(spec: Value, name: &str) -> Value {
    with(spec, "writeConnectionSecretToRef", json!({ "name": name }))
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_bad_connection_secret_costs_no_second_resource() {
    let running = Running::shared();
    let space = running.stage.space("connection");
    let object = space.create(
        "restapi_object",
        "a",
        published(thing(json!({ "name": "published" })), "not_a_name"),
    );
    object
        .fails_with(&["connection Secret", "not_a_name"])
        .reconcile();
    space.set_secret("theirs", "untouched");
    object.patch(json!({ "spec": { "writeConnectionSecretToRef": { "name": "theirs" } } }));
    object.fails_with(&["belongs to something else"]);
    assert_eq!(space.secret("theirs").entry("value"), "untouched");
    space.secret("theirs").delete();
    object.ready();
    assert_eq!(running.things.count("POST", "published"), 1);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn lost_state_is_recovered_from_the_status() {
    let running = Running::shared();
    let space = running.stage.space("status");
    let password = space.create(
        "random_password",
        "a",
        published(spec(json!({ "length": 24 })), "password"),
    );
    let twin = space.create("random_password", "b", spec(json!({ "length": 24 })));
    password.ready();
    // Both have the ID `none`, and are two resources.
    twin.ready();
    let (secret, record) = (space.secret("password"), password.record());
    let value = secret.entry("attribute.result");
    assert_eq!(value.len(), 24);
    secret.delete();
    becomes(|| secret.entry("attribute.result"), value.as_str());

    record.delete();
    password.reconcile().ready();
    assert!(record.exists());
    assert_eq!(secret.entry("attribute.result"), value);

    // Its importer would make `none` the password.
    let restored = space.submit("random_password", password.lose());
    restored.ready();
    assert_eq!(secret.entry("attribute.result"), value);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_restored_manifest_finds_its_resource() {
    let running = Running::shared();
    let space = running.stage.space("restored");
    let without_late_init = json!(["Observe", "Create", "Update", "Delete"]);
    let object = space.create(
        "restapi_object",
        "a",
        with(
            thing(json!({ "name": "restored" })),
            "managementPolicies",
            without_late_init,
        ),
    );
    let role = space.create("postgresql_role", "a", spec(json!({ "name": "restored" })));
    for (kind, object) in [("restapi_object", object), ("postgresql_role", role)] {
        object.ready();
        let restored = space.submit(kind, object.lose());
        restored.ready();
        restored.delete().gone();
    }
    assert_eq!(
        (
            running.things.count("POST", "restored"),
            running.things.named("restored").len()
        ),
        (1, 0)
    );
    assert_eq!(running.postgres.role("restored", "1"), "");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_replaced_manifest_keeps_its_resource() {
    let running = Running::shared();
    let object = running.stage.space("replaced").create(
        "restapi_object",
        "a",
        thing(json!({ "name": "replaced" })),
    );
    object.ready();
    let name = object.external_name();
    object.patch(json!({ "metadata": { "annotations": null, "finalizers": null } }));
    becomes(
        || object.get()["metadata"]["annotations"][EXTERNAL_NAME].clone(),
        name.as_str(),
    );
    object.delete().gone();
    assert_eq!(
        (
            running.things.count("POST", "replaced"),
            running.things.named("replaced").len()
        ),
        (1, 0)
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_cluster_scoped_object_publishes_where_it_says() {
    let running = Running::shared();
    let space = running.stage.space("cluster-scoped");
    let config = space.create("tls:ClusterProviderConfig", "own", json!({}));
    let target = json!({ "namespace": space.name, "name": "key" });
    let fields = with(
        with(
            spec(json!({ "algorithm": "ED25519" })),
            "providerConfigRef",
            json!({ "name": "own" }),
        ),
        "writeConnectionSecretToRef",
        target,
    );
    let key = space.create("tls_private_key", "a", fields);
    key.ready();
    assert!(
        space
            .secret("key")
            .entry("attribute.private_key_pem")
            .contains("PRIVATE KEY")
    );
    assert!(key.events().contains(&"CreatedExternalResource".into()));
    becomes(|| config.get()["status"]["users"].clone(), 1);
    config.delete();
    key.delete().gone();
    config.gone();
}

fn edit_state(record: &Object, edit: impl Fn(&mut Value)) {
    let mut stored: Value = serde_json::from_str(&record.entry("state.json")).unwrap();
    edit(&mut stored["state"]);
    record.patch(json!({ "stringData": { "state.json": stored.to_string() } }));
}

#[test]
#[ignore = "needs tests/with-tools"]
fn state_keeps_its_schema_version() {
    let running = Running::shared();
    let space = running.stage.space("versions");
    let password = space.create(
        "random_password",
        "a",
        published(spec(json!({ "length": 12 })), "password"),
    );
    password.ready();
    let (secret, record) = (space.secret("password"), password.record());
    let [value, hash] = ["attribute.result", "attribute.bcrypt_hash"].map(|key| secret.entry(key));
    edit_state(&record, |state| state["schemaVersion"] = 99.into());
    password
        .reconcile()
        .fails_with(&["schema version 99", "newer"]);

    // Version 0 had no hash, and only the provider's upgrader makes one.
    edit_state(&record, |state| {
        state["schemaVersion"] = 0.into();
        let attributes = state["attributes"].as_object_mut().unwrap();
        attributes.retain(|name, _| !["bcrypt_hash", "numeric"].contains(&name.as_str()));
    });
    password.reconcile().ready();
    assert_eq!(secret.entry("attribute.result"), value);
    assert!(![hash.as_str(), ""].contains(&secret.entry("attribute.bcrypt_hash").as_str()));
}
