//! A resource belongs to the server on which it was made.

use e2e::running::Vault;
use serde_json::json;

use super::scene::vault_config;
use super::vault::policy;
use super::{Running, spec, using};

fn policy_on(vault: &Vault, name: &str) -> serde_json::Value {
    vault
        .api
        .get(&format!("/v1/sys/policies/acl/{name}"))
        .unwrap_or_default()["data"]["policy"]
        .take()
}

fn other_server_with(name: &str) -> Vault {
    let vault = Vault::start();
    // It is the very same policy, so that only the place tells them apart.
    let body = json!({ "policy": "# same" });
    vault
        .api
        .send("POST", &format!("/v1/sys/policies/acl/{name}"), &body)
        .unwrap();
    vault
}

#[test]
#[ignore = "needs tests/with-tools"]
fn another_server_s_namesake_is_neither_changed_nor_deleted() {
    let running = Running::shared();
    let (space, other) = (
        running.stage.space("other-server"),
        other_server_with("twin"),
    );
    space.create(
        "vault:ClusterProviderConfig",
        "other-server",
        vault_config(&space, &other.url),
    );
    let object = space.create("vault_policy", "a", policy("twin", "# same"));
    object.ready();
    let edit = json!({ "providerConfigRef": { "name": "other-server" }, "forProvider": { "policy": "# new" } });
    object
        .patch(json!({ "spec": edit }))
        .fails_with(&["`twin` that is found may be another", "last seen through"]);
    assert_eq!(object.condition("Ready")["status"], "False");
    object.delete().approve("Release").gone();
    assert_eq!(
        [policy_on(&other, "twin"), policy_on(&running.vault, "twin")],
        ["# same"; 2]
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_address_in_a_secret_is_a_move_too_and_an_approval_follows_it() {
    let running = Running::shared();
    let (space, other) = (
        running.stage.space("secret-address"),
        other_server_with("mover"),
    );
    let point_at = |vault: &Vault| {
        let arguments = json!({ "address": vault.url, "token": Vault::TOKEN });
        space.set_shared_secret("credentials", &arguments.to_string())
    };
    let credentials = json!({ "source": "Secret", "secretRef": point_at(&running.vault) });
    space.create(
        "vault:ClusterProviderConfig",
        "secret-address",
        json!({ "credentials": credentials }),
    );
    let through = |spec| using(spec, "ClusterProviderConfig", "secret-address");
    let found = space.create("vault_policy", "a", through(policy("mover", "# ours")));
    let absent = space.create(
        "vault_mount",
        "a",
        through(spec(json!({ "path": "lonely", "type": "kv" }))),
    );
    found.ready();
    absent.ready();
    point_at(&other);
    assert_eq!(
        found.plans("Adopt")["changes"],
        json!([{ "path": "policy", "from": "# same", "to": "# ours" }])
    );
    absent.plans("Create");
    let there = || {
        (
            policy_on(&other, "mover"),
            other.api.get("/v1/sys/mounts/lonely").is_ok(),
        )
    };
    assert_eq!(there(), (json!("# same"), false));
    found.approve("Adopt").ready();
    absent.approve("Create").ready();
    assert_eq!(there(), (json!("# ours"), true));
    assert!(absent.events().contains(&"LeftExternalResource".into()));
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_new_token_for_the_same_server_needs_no_approval() {
    let running = Running::shared();
    let space = running.stage.space("new-token");
    space.create(
        "vault:ClusterProviderConfig",
        "new-token",
        vault_config(&space, &running.vault.url),
    );
    let object = space.create(
        "vault_policy",
        "a",
        using(
            policy("rotated", "# one"),
            "ClusterProviderConfig",
            "new-token",
        ),
    );
    object.ready();
    running.write(
        "auth/token/create",
        json!({ "id": "M4RKER-of-a-new-token" }),
    );
    space.set_secret("token", "M4RKER-of-a-new-token");
    object.set(json!({ "policy": "# two" })).ready();
    assert_eq!(running.policy("rotated"), "# two");
}
