//! Deleting objects whose surroundings are half gone.

use e2e::running::becomes;
use e2e::together;
use serde_json::json;

use super::{Running, spec, thing, with};

#[test]
#[ignore = "needs tests/with-tools"]
fn a_deleted_object_takes_its_own_resource_and_no_other() {
    let running = Running::start("");
    together!(&running;
        another_finalizer_is_waited_for,
        inputs_may_go_first,
        one_that_never_became_ready,
        a_directive_counts_while_a_delete_is_stuck,
        an_edit_counts_while_a_delete_is_stuck,
        a_parent_that_is_gone_took_its_children,
        a_kept_resource_needs_no_credentials,
    );
    running.finish();
}

fn another_finalizer_is_waited_for(running: &Running) {
    let role = running
        .stage
        .space("finalizer")
        .create("named:Role", "held", spec(json!({})));
    let ours = role.ready()["metadata"]["finalizers"][0].take();
    role.patch(json!({ "metadata": { "finalizers": [ours, "example.org/backup"] } }))
        .delete()
        .reconcile();
    assert_eq!(running.postgres.role("held", "1"), "1");
    role.patch(json!({ "metadata": { "finalizers": [ours] } }))
        .gone();
    assert_eq!(running.postgres.role("held", "1"), "");
}

fn inputs_may_go_first(running: &Running) {
    let space = running.stage.space("inputs");
    let group = space.create("named:Role", "first", spec(json!({})));
    group.ready();
    let fields = json!({ "passwordSecretRef": space.set_secret("password", "M4RKER-gone"), "rolesRefs": [{ "name": "first" }] });
    let role = space.create("named:Role", "last", spec(fields));
    role.ready();
    space.secret("password").delete();
    group.delete().gone();
    role.fails_with(&["Secret inputs/password, which does not exist"])
        .delete()
        .gone();
    assert_eq!(running.postgres.role("last", "1"), "");
}

fn one_that_never_became_ready(running: &Running) {
    let space = running.stage.space("early");
    let object = space.create(
        "restapi_object",
        "a",
        thing(json!({ "name": "early", "held": true })),
    );
    becomes(|| object.condition("Ready")["reason"].clone(), "Creating");
    object.delete();
    running.things.release("early");
    object.gone();
    assert_eq!(
        (
            running.things.count("POST", "early"),
            running.things.named("early").len()
        ),
        (1, 0)
    );
}

/// A role that owns something in another database cannot be dropped.
fn pin(running: &Running, name: &str) {
    running
        .postgres
        .sql(&format!("create database {name}_base"));
    running.postgres.sql_in(
        &format!("{name}_base"),
        &format!("create schema pinned authorization {name}"),
    );
}

fn a_directive_counts_while_a_delete_is_stuck(running: &Running) {
    let role = running
        .stage
        .space("directive")
        .create("named:Role", "directed", spec(json!({})));
    role.ready();
    pin(running, "directed");
    role.delete().fails_with(&["delete failed"]);
    assert_eq!(role.condition("Ready")["reason"], "Deleting");
    role.annotate("named.example.org/skip-drop-role", "true")
        .gone();
}

fn an_edit_counts_while_a_delete_is_stuck(running: &Running) {
    let role = running.stage.space("edit").create(
        "postgresql_role",
        "a",
        spec(json!({ "name": "edited" })),
    );
    role.ready();
    pin(running, "edited");
    role.delete()
        .fails_with(&["delete failed"])
        .set(json!({ "skipDropRole": true }))
        .gone();
}

fn a_parent_that_is_gone_took_its_children(running: &Running) {
    let space = running.stage.space("parent");
    let database = space.create("named:Database", "parent", spec(json!({})));
    database.ready();
    let schema = space.create(
        "named:Schema",
        "child",
        spec(json!({ "databaseRef": { "name": "parent" } })),
    );
    schema.ready();
    database.delete().gone();
    schema.delete().gone();
    running.replica.logs("DeletedWithParent");
}

fn a_kept_resource_needs_no_credentials(running: &Running) {
    let kept = with(
        spec(json!({})),
        "managementPolicies",
        json!(["Observe", "Create", "Update"]),
    );
    let role = running
        .stage
        .space("orphan")
        .create("named:Role", "orphan", kept);
    role.ready();
    let record = role.record();
    role.patch(json!({ "spec": { "providerConfigRef": { "name": "missing" } } }));
    role.fails_with(&["ClusterProviderConfig missing does not exist"])
        .delete()
        .gone();
    assert_eq!(
        (
            running.postgres.role("orphan", "1").as_str(),
            record.exists()
        ),
        ("1", false)
    );
}
