//! Vault, whose creates overwrite and whose credentials lapse, from an unedited draft.

use e2e::running::{EXTERNAL_NAME, Fault, Gateway, Space, becomes};
use serde_json::{Value, json};

use super::scene::vault_config as config;
use super::{Running, Scene, spec, using, with};

impl Scene {
    pub fn read(&self, path: &str) -> Value {
        self.vault
            .api
            .get(&format!("/v1/{path}"))
            .unwrap_or_default()["data"]
            .take()
    }

    pub fn write(&self, path: &str, body: Value) {
        self.vault
            .api
            .send("POST", &format!("/v1/{path}"), &body)
            .unwrap();
    }

    pub fn policy(&self, name: &str) -> Value {
        self.read(&format!("sys/policies/acl/{name}"))["policy"].take()
    }

    pub fn put_policy(&self, name: &str, text: &str) {
        self.write(
            &format!("sys/policies/acl/{name}"),
            json!({ "policy": text }),
        );
    }
}

pub fn policy(name: &str, text: &str) -> Value {
    spec(json!({ "name": name, "policy": text }))
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_secret_and_its_mount_go_through_their_life() {
    let running = Running::shared();
    let space = running.stage.space("lifecycle");
    let data = space.set_secret("data", r#"{"password":"M4RKER-one"}"#);
    let fields = json!({ "name": "db", "mountRef": { "name": "apps" }, "dataJsonSecretRef": data });
    let secret = space.create("vault_kv_secret_v2", "db", spec(fields));
    let mount = space.create(
        "vault_mount",
        "apps",
        spec(json!({ "path": "apps", "type": "kv", "options": { "version": "2" } })),
    );
    mount.ready();
    secret.ready();
    let stored = || {
        running
            .vault
            .api
            .get("/v1/apps/data/db")
            .unwrap_or_default()["data"]["data"]["password"]
            .clone()
    };
    assert_eq!(stored(), "M4RKER-one");
    space.set_secret("data", r#"{"password":"M4RKER-two"}"#);
    becomes(stored, "M4RKER-two");

    mount.set(json!({ "description": "ours" })).ready();
    running
        .vault
        .api
        .send(
            "POST",
            "/v1/sys/mounts/apps/tune",
            &json!({ "description": "theirs" }),
        )
        .unwrap();
    mount.reconcile();
    assert_eq!(
        running.vault.api.get("/v1/sys/mounts/apps").unwrap()["data"]["description"],
        "ours"
    );
    secret.delete().gone();
    assert_eq!(stored(), Value::Null);
    mount.delete().gone();
    assert!(running.vault.api.get("/v1/sys/mounts/apps").is_err());
}

#[test]
#[ignore = "needs tests/with-tools"]
fn nothing_is_overwritten() {
    let running = Running::shared();
    let space = running.stage.space("overwrite");
    running.put_policy("theirs", "# theirs");
    let object = space.create("vault_policy", "a", policy("theirs", "# ours"));
    object.fails_with(&["already exists", EXTERNAL_NAME]);
    assert_eq!(running.policy("theirs"), "# theirs");
    object.annotate(EXTERNAL_NAME, "theirs").ready();
    assert_eq!(running.policy("theirs"), "# ours");

    // Of objects that come at once for one name, one gets it.
    let racers = ["b", "c", "d", "e"]
        .map(|name| space.create("vault_policy", name, policy("raced", &format!("# {name}"))));
    let count = |status: &str| {
        racers
            .iter()
            .filter(|it| it.condition("Synced")["status"] == status)
            .count()
    };
    becomes(|| [count("True"), count("False")], [1, 3]);
    let winner = racers
        .iter()
        .find(|it| it.condition("Synced")["status"] == "True")
        .unwrap();
    for loser in racers.iter().filter(|it| it.path != winner.path) {
        loser.delete().gone();
    }
    assert_eq!(
        running.policy("raced"),
        winner.get()["spec"]["forProvider"]["policy"]
    );
}

fn kv_secret(space: &Space, name: &str, data: Value) -> Value {
    let data = space.set_secret(name, &data.to_string());
    spec(json!({ "name": name, "mount": "secret", "dataJsonSecretRef": data }))
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_taken_secret_is_not_overwritten() {
    let running = Running::shared();
    let space = running.stage.space("source");
    running.write(
        "secret/data/theirs",
        json!({ "data": { "key": "M4RKER-theirs" } }),
    );
    let fields = kv_secret(&space, "theirs", json!({ "key": "M4RKER-ours" }));
    let object = space.create("vault_kv_secret_v2", "a", fields);
    object
        .fails_with(&["already exists", "`theirs`"])
        .delete()
        .gone();
    assert_eq!(
        running.read("secret/data/theirs")["data"]["key"],
        "M4RKER-theirs"
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_taken_role_is_found_under_its_path() {
    let running = Running::shared();
    let (space, path) = (running.stage.space("spelled"), "auth/approle/role/theirs");
    running.write("sys/auth/approle", json!({ "type": "approle" }));
    running.write(path, json!({ "token_ttl": 7 }));
    let role = |name| {
        let fields = json!({ "roleName": name, "tokenTtl": 9 });
        space.create("vault_approle_auth_backend_role", name, spec(fields))
    };
    let object = role("theirs");
    object.fails_with(&["already exists", "`theirs`"]);
    role("ours").ready();
    assert_eq!(running.read(path)["token_ttl"], 7);
    object.annotate(EXTERNAL_NAME, path).ready();
    assert_eq!(running.read(path)["token_ttl"], 9);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_taken_token_role_is_not_deleted() {
    let running = Running::shared();
    let (space, path) = (running.stage.space("learned"), "auth/token/roles/theirs");
    running.write(path, json!({ "orphan": true }));
    let role = |name| {
        let fields = json!({ "roleName": name });
        space.create("vault_token_auth_backend_role", name, spec(fields))
    };
    role("theirs")
        .fails_with(&["already exists", "`theirs`"])
        .delete()
        .gone();
    assert_eq!(running.read(path)["orphan"], true);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_key_that_no_secret_can_have_costs_no_second_write() {
    let running = Running::shared();
    let space = running.stage.space("long");
    let data = space.set_secret(
        "data",
        &json!({ "k".repeat(300): "M4RKER-long" }).to_string(),
    );
    let fields = spec(json!({ "path": "secret/long", "dataJsonSecretRef": data }));
    let published = with(
        fields,
        "writeConnectionSecretToRef",
        json!({ "name": "out" }),
    );
    let object = space.create("vault_generic_secret", "a", published);
    object.fails_with(&["connection Secret"]).reconcile();
    assert_eq!(object.external_name(), "secret/long");
    let creates = object
        .events()
        .into_iter()
        .filter(|it| it == "CreatedExternalResource");
    assert_eq!(creates.count(), 1);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn lapsed_credentials_are_renewed() {
    let running = Running::shared();
    let (space, front) = (
        running.stage.space("lapsed"),
        Gateway::to(running.vault.api.clone()),
    );
    let mut config = config(&space, &front.url);
    config["configuration"]["maxLeaseTtlSeconds"] = 5.into();
    space.create("vault:ClusterProviderConfig", "brief", config);
    let object = space.create(
        "vault_policy",
        "a",
        using(policy("lapsed", "# one"), "ClusterProviderConfig", "brief"),
    );
    object.ready();
    object.polls(0);
    becomes(|| front.denied().is_empty(), false);
    object.set(json!({ "policy": "# two" })).ready();
    assert_eq!(running.policy("lapsed"), "# two");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_failed_lookup_creates_nothing() {
    let running = Running::shared();
    let (space, front) = (
        running.stage.space("vault-lookup"),
        Gateway::to(running.vault.api.clone()),
    );
    running.put_policy("hidden", "# theirs");
    front.fail(|line, _| {
        (line.starts_with("GET") && line.ends_with("/hidden")).then_some(Fault::Refuse)
    });
    space.create(
        "vault:ClusterProviderConfig",
        "flaky",
        config(&space, &front.url),
    );
    let object = space.create(
        "vault_policy",
        "a",
        using(policy("hidden", "# ours"), "ClusterProviderConfig", "flaky"),
    );
    object.fails_with(&["observe failed"]).reconcile();
    assert_eq!(running.policy("hidden"), "# theirs");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_edit_during_a_create_adopts_nothing() {
    let running = Running::shared();
    let (space, front) = (
        running.stage.space("moved"),
        Gateway::to(running.vault.api.clone()),
    );
    running.put_policy("bystander", "# theirs");
    front.fail(|line, _| {
        line.ends_with("/doubtful")
            .then_some(Fault::Refuse)
            .filter(|_| !line.starts_with("GET"))
    });
    space.create(
        "vault:ClusterProviderConfig",
        "moved",
        config(&space, &front.url),
    );
    let fields = using(
        policy("doubtful", "# ours"),
        "ClusterProviderConfig",
        "moved",
    );
    let object = space.create("vault_policy", "a", fields);
    object.fails_with(&["an injected fault"]);
    object
        .set(json!({ "name": "bystander" }))
        .fails_with(&["already exists"]);
    assert_eq!(running.policy("bystander"), "# theirs");
}
