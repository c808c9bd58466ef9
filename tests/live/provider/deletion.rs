//! Deleting objects whose surroundings are half gone.

use e2e::running::becomes;
use serde_json::json;

use super::{Running, spec, thing, with};

#[test]
#[ignore = "needs tests/with-tools"]
fn another_finalizer_is_waited_for() {
    let running = Running::shared();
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

#[test]
#[ignore = "needs tests/with-tools"]
fn inputs_may_go_first() {
    let running = Running::shared();
    let space = running.stage.space("inputs");
    let group = space.create("named:Role", "first", spec(json!({})));
    group.ready();
    let fields = json!({ "passwordSecretRef": space.set_secret("password", "M4RKER-gone"), "rolesRefs": [{ "name": "first" }] });
    let role = space.create("named:Role", "last", spec(fields));
    role.ready();
    space.secret("password").delete();
    role.fails_with(&["Secret inputs/password, which does not exist"]);
    group
        .delete()
        .fails_with(&["Role inputs/last refers to this object"]);
    group.approve("Delete").gone();
    role.delete().gone();
    assert_eq!(running.postgres.role("last", "1"), "");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn one_that_never_became_ready() {
    let running = Running::shared();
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

#[test]
#[ignore = "needs tests/with-tools"]
fn a_directive_counts_while_a_delete_is_stuck() {
    let running = Running::shared();
    let role = running
        .stage
        .space("directive")
        .create("named:Role", "directed", spec(json!({})));
    role.ready();
    pin(&running, "directed");
    role.delete().fails_with(&["delete failed"]);
    assert_eq!(role.condition("Ready")["reason"], "Deleting");
    role.annotate("named.example.org/skip-drop-role", "true")
        .gone();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_edit_counts_while_a_delete_is_stuck() {
    let running = Running::shared();
    let role = running.stage.space("edit").create(
        "postgresql_role",
        "a",
        spec(json!({ "name": "edited" })),
    );
    role.ready();
    pin(&running, "edited");
    role.delete()
        .fails_with(&["delete failed"])
        .set(json!({ "skipDropRole": true }))
        .gone();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_child_that_went_with_its_parent_is_released() {
    let running = Running::shared();
    let space = running.stage.space("parent");
    let database = space.create("named:Database", "parent", spec(json!({})));
    database.ready();
    let schema = space.create(
        "named:Schema",
        "child",
        spec(json!({ "databaseRef": { "name": "parent" } })),
    );
    schema.ready();
    database.delete().approve("Delete").gone();
    schema.delete().gone();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_child_whose_parent_was_orphaned_is_still_deleted() {
    let running = Running::shared();
    let space = running.stage.space("orphaned-parent");
    let kept = with(
        spec(json!({})),
        "managementPolicies",
        json!(["Observe", "Create"]),
    );
    let database = space.create("named:Database", "foster", kept);
    let fields = json!({ "databaseRef": { "name": "foster" } });
    let schema = space.create("named:Schema", "child", spec(fields));
    schema.ready();
    database.delete().gone();
    schema.delete().gone();
    running.postgres.sql_in("foster", "create schema child");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_target_is_deleted_after_what_refers_to_it() {
    let running = Running::shared();
    let space = running.stage.space("order");
    let owner = space.create("named:Role", "landlord", spec(json!({})));
    let fields = json!({ "ownerRef": { "name": "landlord" } });
    let database = space.create("named:Database", "let", spec(fields));
    database.ready();
    owner
        .delete()
        .fails_with(&["Database order/let refers to this object"]);
    assert_eq!(running.postgres.role("landlord", "1"), "1");
    database.delete().gone();
    owner.gone();
    assert_eq!(running.postgres.role("landlord", "1"), "");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_kept_resource_needs_no_credentials() {
    let running = Running::shared();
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
