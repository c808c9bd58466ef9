//! References follow their targets, and the spec stays the user's.

use e2e::running::{EXTERNAL_NAME, becomes};
use serde_json::json;

use super::{Running, spec};

#[test]
#[ignore = "needs tests/with-tools"]
fn applying_a_manifest_again_is_no_conflict_and_no_difference() {
    let running = Running::shared();
    for (name, mode) in [
        ("client", "--server-side=false"),
        ("server", "--server-side"),
    ] {
        let space = running.stage.space(&format!("{name}-side"));
        let group = format!("{name}-group");
        space.create("named:Role", &group, spec(json!({}))).ready();
        let manifest = space.manifest(
            "named:Role",
            name,
            spec(json!({ "rolesRefs": [{ "name": group }] })),
        );
        let kubectl = |verb| {
            running
                .stage
                .server
                .kubectl(&format!("{verb} {mode} -f -"), &manifest.to_string())
                .unwrap()
        };
        kubectl("apply");
        let role = space.object("named:Role", name);
        role.ready();
        assert_eq!(kubectl("diff"), "");
        kubectl("apply");
        running.postgres.sql(&format!("drop role {name}"));
        assert_eq!(role.reconcile().ready()["metadata"]["generation"], 1);
        assert_eq!(
            running.postgres.sql(&format!(
                "select pg_has_role('{name}', '{group}', 'member')"
            )),
            "t"
        );
    }
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_reference_follows_a_target_that_gets_another_name() {
    let running = Running::shared();
    let space = running.stage.space("follow");
    let owner = space.create("named:Role", "first-owner", spec(json!({})));
    let database = space.create(
        "named:Database",
        "followed",
        spec(json!({ "ownerRef": { "name": "first-owner" } })),
    );
    database.ready();
    running.postgres.sql("create role second_owner");
    owner.annotate(EXTERNAL_NAME, "second_owner");
    becomes(
        || running.postgres.database("followed", "datdba::regrole"),
        "second_owner",
    );
    assert_eq!(database.ready()["metadata"]["generation"], 1);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_selector_keeps_its_choice_while_that_matches() {
    let running = Running::shared();
    let space = running.stage.space("selector");
    let label = |name: &str, colour: &str| {
        let role = space.object("named:Role", name);
        role.patch(json!({ "metadata": { "labels": { "use": colour } } }))
            .ready();
    };
    for name in ["picked-a", "picked-b"] {
        space.create("named:Role", name, spec(json!({})));
    }
    label("picked-b", "blue");
    let database = space.create(
        "named:Database",
        "picking",
        spec(json!({ "ownerSelector": { "matchLabels": { "use": "blue" } } })),
    );
    let owner = || {
        running
            .postgres
            .database("picking", "pg_get_userbyid(datdba)")
    };
    database.ready();
    label("picked-a", "blue");
    database.reconcile();
    assert_eq!(owner(), "picked-b");
    label("picked-b", "green");
    becomes(owner, "picked-a");
    database
        .set(json!({ "ownerSelector": { "matchLabels": { "use": "green" } } }))
        .ready();
    assert_eq!(owner(), "picked-b");
}

/// The role says that it has no memberships, as its block would to Terraform.
#[test]
#[ignore = "needs tests/with-tools"]
fn two_objects_that_undo_each_other_say_so_and_back_off() {
    let running = Running::shared();
    let space = running.stage.space("fight");
    let [role, _] = ["fighter", "fought"].map(|name| {
        let role = space.create("postgresql_role", name, spec(json!({ "name": name })));
        role.ready();
        role
    });
    let membership = space.create(
        "postgresql_grant_role",
        "a",
        spec(json!({ "role": "fighter", "grantRole": "fought" })),
    );
    membership.ready();
    let is_member = || {
        let query = "select pg_has_role('fighter', 'fought', 'member')";
        running.postgres.sql(query) == "t"
    };
    // They take turns on request. With polls, the machine's load would decide which gives way.
    for _ in 0..3 {
        role.reconcile().ready();
        assert!(!is_member());
        membership.reconcile().ready();
        assert!(is_member());
    }
    role.reconcile()
        .fails_with(&["spec.forProvider.roles changes back after each repair"]);
    assert!(is_member());

    // The membership has been made again three times, so it gives way too.
    running.postgres.sql("revoke fought from fighter");
    membership
        .reconcile()
        .fails_with(&["the resource disappears after each create"]);
    assert!(!is_member());
    membership.delete().gone();
    role.reconcile().ready();
    role.delete().gone();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_field_that_the_mapping_ignores_keeps_its_value() {
    let running = Running::shared();
    let role = running
        .stage
        .space("ignored")
        .create("named:Role", "ignoring", spec(json!({})));
    role.ready();
    running
        .postgres
        .sql("alter role ignoring set idle_in_transaction_session_timeout = 7000");
    role.set(json!({ "connectionLimit": 2 })).ready();
    e2e::assert_contains(
        &running.postgres.role("ignoring", "rolconfig"),
        &["idle_in_transaction_session_timeout=7000"],
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn only_a_field_that_asks_for_it_is_late_initialised_and_only_once() {
    let running = Running::shared();
    let stated = json!({ "database": "postgres" });
    let schema = running
        .stage
        .space("late")
        .create("named:Schema", "late", spec(stated.clone()));
    assert_eq!(
        schema.ready()["spec"]["forProvider"],
        json!({ "database": "postgres", "owner": "postgres" })
    );
    schema.set(json!({ "owner": null })).ready();
    assert_eq!(schema.reconcile().ready()["spec"]["forProvider"], stated);
}
