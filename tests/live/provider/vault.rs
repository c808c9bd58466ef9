//! Vault, whose creates overwrite and whose credentials lapse, from an unedited draft.

use e2e::running::{
    EXTERNAL_NAME, Fault, Gateway, Generated, Rights, Space, Stage, Vault, becomes,
};
use e2e::together;
use serde_json::{Value, json};

use super::{spec, using, with};

struct Scene {
    stage: Stage,
    vault: Vault,
}

pub fn config(space: &Space, url: &str) -> Value {
    let token = space.set_shared_secret("token", Vault::TOKEN);
    json!({ "configuration": { "address": url, "tokenSecretRef": token, "maxRetries": 0 } })
}

#[test]
#[ignore = "needs tests/with-tools"]
fn vault_works_from_its_draft() {
    let scene = Scene {
        stage: Stage::new(Generated::standard(), Rights::Generated),
        vault: Vault::start(),
    };
    let replica = scene
        .stage
        .start("--creation-grace-period=0s --service vault-core --service vault-kv --service vault-approleauthbackend  --service vault-token --service vault-generic");
    let space = scene.stage.space("credentials");
    space.create(
        "vault:ClusterProviderConfig",
        "default",
        config(&space, &scene.vault.url),
    );
    a_data_source_finds_a_taken_name(&scene);
    together!(&scene;
        lifecycle,
        nothing_is_overwritten,
        a_path_that_the_type_spells_is_looked_at,
        one_resource_shows_where_to_look_for_others,
        a_key_that_no_secret_can_have_costs_no_second_write,
        lapsed_credentials_are_renewed,
        a_failed_lookup_creates_nothing,
        an_edit_during_a_create_adopts_nothing,
    );
    scene.stage.assert_no_leak(&replica);
}

impl Scene {
    fn read(&self, path: &str) -> Value {
        self.vault
            .api
            .get(&format!("/v1/{path}"))
            .unwrap_or_default()["data"]
            .take()
    }

    fn write(&self, path: &str, body: Value) {
        self.vault
            .api
            .send("POST", &format!("/v1/{path}"), &body)
            .unwrap();
    }

    fn policy(&self, name: &str) -> Value {
        self.read(&format!("sys/policies/acl/{name}"))["policy"].take()
    }

    fn put_policy(&self, name: &str, text: &str) {
        self.write(
            &format!("sys/policies/acl/{name}"),
            json!({ "policy": text }),
        );
    }
}

fn policy(name: &str, text: &str) -> Value {
    spec(json!({ "name": name, "policy": text }))
}

fn lifecycle(scene: &Scene) {
    let space = scene.stage.space("lifecycle");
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
        scene.vault.api.get("/v1/apps/data/db").unwrap_or_default()["data"]["data"]["password"]
            .clone()
    };
    assert_eq!(stored(), "M4RKER-one");
    space.set_secret("data", r#"{"password":"M4RKER-two"}"#);
    becomes(stored, "M4RKER-two");

    mount.set(json!({ "description": "ours" })).ready();
    scene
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
        scene.vault.api.get("/v1/sys/mounts/apps").unwrap()["data"]["description"],
        "ours"
    );
    secret.delete().gone();
    assert_eq!(stored(), Value::Null);
    mount.delete().gone();
    assert!(scene.vault.api.get("/v1/sys/mounts/apps").is_err());
}

fn nothing_is_overwritten(scene: &Scene) {
    let space = scene.stage.space("overwrite");
    scene.put_policy("theirs", "# theirs");
    let object = space.create("vault_policy", "a", policy("theirs", "# ours"));
    object.fails_with(&["already exists", EXTERNAL_NAME]);
    assert_eq!(scene.policy("theirs"), "# theirs");
    object.annotate(EXTERNAL_NAME, "theirs").ready();
    assert_eq!(scene.policy("theirs"), "# ours");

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
        scene.policy("raced"),
        winner.get()["spec"]["forProvider"]["policy"]
    );
}

fn kv_secret(space: &Space, name: &str, data: Value) -> Value {
    let data = space.set_secret(name, &data.to_string());
    spec(json!({ "name": name, "mount": "secret", "dataJsonSecretRef": data }))
}

/// It runs first, when no secret has shown the form of their IDs.
fn a_data_source_finds_a_taken_name(scene: &Scene) {
    let space = scene.stage.space("source");
    scene.write(
        "secret/data/theirs",
        json!({ "data": { "key": "M4RKER-theirs" } }),
    );
    let fields = kv_secret(&space, "theirs", json!({ "key": "M4RKER-ours" }));
    let object = space.create("vault_kv_secret_v2", "a", fields);
    object
        .fails_with(&["already exists", "`secret/data/theirs`"])
        .delete()
        .gone();
    assert_eq!(
        scene.read("secret/data/theirs")["data"]["key"],
        "M4RKER-theirs"
    );
}

fn a_path_that_the_type_spells_is_looked_at(scene: &Scene) {
    let (space, path) = (scene.stage.space("spelled"), "auth/approle/role/theirs");
    scene.write("sys/auth/approle", json!({ "type": "approle" }));
    scene.write(path, json!({ "token_ttl": 7 }));
    let role = |name| {
        let fields = json!({ "roleName": name, "tokenTtl": 9 });
        space.create("vault_approle_auth_backend_role", name, spec(fields))
    };
    let object = role("theirs");
    object.fails_with(&["already exists", path]);
    role("ours").ready();
    assert_eq!(scene.read(path)["token_ttl"], 7);
    object.annotate(EXTERNAL_NAME, path).ready();
    assert_eq!(scene.read(path)["token_ttl"], 9);
}

fn one_resource_shows_where_to_look_for_others(scene: &Scene) {
    let (space, path) = (scene.stage.space("learned"), "auth/token/roles/theirs");
    scene.write(path, json!({ "orphan": true }));
    let role = |name| {
        let fields = json!({ "roleName": name });
        space.create("vault_token_auth_backend_role", name, spec(fields))
    };
    role("ours").ready();
    role("theirs")
        .fails_with(&["already exists", path])
        .delete()
        .gone();
    assert_eq!(scene.read(path)["orphan"], true);
}

fn a_key_that_no_secret_can_have_costs_no_second_write(scene: &Scene) {
    let space = scene.stage.space("long");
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

fn lapsed_credentials_are_renewed(scene: &Scene) {
    let (space, front) = (
        scene.stage.space("lapsed"),
        Gateway::to(scene.vault.api.clone()),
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
    assert_eq!(scene.policy("lapsed"), "# two");
}

fn a_failed_lookup_creates_nothing(scene: &Scene) {
    let (space, front) = (
        scene.stage.space("lookup"),
        Gateway::to(scene.vault.api.clone()),
    );
    scene.put_policy("hidden", "# theirs");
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
    assert_eq!(scene.policy("hidden"), "# theirs");
}

fn an_edit_during_a_create_adopts_nothing(scene: &Scene) {
    let (space, front) = (
        scene.stage.space("moved"),
        Gateway::to(scene.vault.api.clone()),
    );
    scene.put_policy("bystander", "# theirs");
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
    object.fails_with(&["cannot determine creation result"]);
    object
        .set(json!({ "name": "bystander" }))
        .fails_with(&["cannot determine creation result"]);
    assert_eq!(scene.policy("bystander"), "# theirs");
}
