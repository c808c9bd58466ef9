//! Errors that do not say whether a resource exists, or whether it was made.

use e2e::running::{EXTERNAL_NAME, Fault, Gateway, Http, Things, becomes};
use serde_json::json;

use super::scene::vault_config;
use super::vault::policy;
use super::{Running, spec, thing, using};

#[test]
#[ignore = "needs tests/with-tools"]
fn a_refused_lookup_does_not_free_the_name() {
    let running = Running::shared();
    let (space, front) = (
        running.stage.space("refused-lookup"),
        Gateway::to(running.vault.api.clone()),
    );
    space.create(
        "vault:ClusterProviderConfig",
        "refusing",
        vault_config(&space, &front.url),
    );
    for status in [200, 400, 401, 403, 408] {
        let name = format!("refused-{status}");
        running.put_policy(&name, "# theirs");
        front.fail_once(Fault::Page(status), move |line| {
            line.ends_with(&format!("-{status}"))
        });
        let object = space.create(
            "vault_policy",
            &name,
            using(policy(&name, "# ours"), "ClusterProviderConfig", "refusing"),
        );
        object.fails_with(&["already exists"]).delete().gone();
        assert_eq!(running.policy(&name), "# theirs");
    }
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_typo_shows_its_error_and_can_be_mended_or_deleted() {
    let running = Running::shared();
    let space = running.stage.space("typo");
    let [mended, deleted] = ["mended", "deleted"].map(|name| {
        let object = space.create(
            "vault_policy",
            name,
            policy(&format!("typo-{name}"), "path {"),
        );
        object.fails_with(&["failed to parse policy"]);
        object
    });
    mended.set(json!({ "policy": "# right" })).ready();
    running.put_policy("typo-deleted", "# by hand");
    deleted.delete().gone();
    assert_eq!(
        [
            running.policy("typo-mended"),
            running.policy("typo-deleted")
        ],
        ["# right", "# by hand"]
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_bad_reply_to_a_create_makes_no_second_resource() {
    let running = Running::shared();
    let (space, things) = (running.stage.space("bad-reply"), Things::start());
    let (front, mut configuration) = (
        Gateway::to(Http::new(&things.url, &[])),
        things.configuration(),
    );
    configuration["uri"] = front.url.as_str().into();
    space.create(
        "restapi:ClusterProviderConfig",
        "bad-reply",
        json!({ "configuration": configuration }),
    );
    for status in [200, 408, 503, 520, 524] {
        let name = format!("reply-{status}");
        front.fail_once(Fault::PageAfterwards(status), |line| {
            line.starts_with("POST")
        });
        let object = space.create(
            "restapi_object",
            &name,
            using(
                thing(json!({ "name": name })),
                "ClusterProviderConfig",
                "bad-reply",
            ),
        );
        object
            .fails_with(&["cannot determine creation result"])
            .reconcile()
            .plans("Create");
        let id = things.named(&name)[0]["id"].take();
        object
            .annotate(EXTERNAL_NAME, format!("/things/{}", id.as_str().unwrap()))
            .ready();
        assert_eq!(things.count("POST", &name), 1);
    }
}

/// The provider enables the backend, and then fails to configure it.
#[test]
#[ignore = "needs tests/with-tools"]
fn a_half_made_resource_is_not_ready_and_is_not_left_behind() {
    let running = Running::shared();
    let space = running.stage.space("half-made");
    let fields = json!({ "path": "half", "jwtValidationPubkeys": ["not a key"] });
    let backend = space.create("vault_jwt_auth_backend", "a", spec(fields));
    backend.fails_with(&["public key"]);
    assert_eq!(backend.reconcile().condition("Ready")["status"], "False");
    backend.delete().gone();
    assert_eq!(running.read("sys/auth").get("half/"), None);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn conditions_say_that_a_long_create_is_under_way() {
    let running = Running::shared();
    let object = running.stage.space("long-create").create(
        "restapi_object",
        "a",
        thing(json!({ "name": "long", "held": true })),
    );
    let said = |r#type| ["status", "reason"].map(|key| object.condition(r#type)[key].take());
    becomes(|| said("Synced"), ["Unknown", "Creating"]);
    assert_eq!(said("Ready"), ["False", "Creating"]);
    running.things.release("long");
    object.ready();
}

/// Vault's provider takes a refused read of a secret for absence.
#[test]
#[ignore = "needs tests/with-tools"]
fn a_token_that_may_not_read_overwrites_nothing_unasked() {
    let running = Running::shared();
    let space = running.stage.space("write-only");
    running.write("sys/mounts/drop", json!({ "type": "kv" }));
    running.write("drop/app", json!({ "k": "theirs" }));
    running.put_policy(
        "dropping",
        r#"path "drop/*" { capabilities = ["create", "update"] }"#,
    );
    running.write(
        "auth/token/create",
        json!({ "id": "M4RKER-of-a-writer", "policies": ["dropping"] }),
    );
    let mut config = vault_config(&space, &running.vault.url);
    config["configuration"]["skipChildToken"] = true.into();
    space.set_secret("token", "M4RKER-of-a-writer");
    space.create("vault:ClusterProviderConfig", "write-only", config);
    let fields = json!({ "path": "drop/app", "disableRead": true, "dataJsonSecretRef": space.set_secret("data", r#"{"k":"M4RKER-ours"}"#) });
    let object = space.create(
        "vault_generic_secret",
        "a",
        using(spec(fields), "ClusterProviderConfig", "write-only"),
    );
    object.fails_with(&["turns reading off"]);
    assert_eq!(running.read("drop/app")["k"], "theirs");
    object.approve("Create").ready();
    assert_eq!(running.read("drop/app")["k"], "M4RKER-ours");
}
