//! Resources that exist already, and policies.

use e2e::running::{EXTERNAL_NAME, becomes};
use serde_json::json;

use super::{Running, spec, with};

#[test]
#[ignore = "needs tests/with-tools"]
fn adoption_changes_nothing_unstated() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("unstated"), &running.postgres);
    postgres.sql("create role staff");
    for (name, policies) in [
        ("full", json!(["*"])),
        ("bare", json!(["Observe", "Update"])),
    ] {
        postgres.sql(&format!(
            "create role {name} login noinherit connection limit 7 password 'kept' in role staff"
        ));
        let snapshot = || {
            postgres.sql(&format!("select xmin, pg_has_role('{name}', 'staff', 'member') from pg_authid where rolname = '{name}'"))
        };
        let before = snapshot();
        let role = space.adopt(
            "named:Role",
            name,
            name,
            with(spec(json!({})), "managementPolicies", policies),
        );
        let object = role.ready();
        assert_eq!(object["spec"]["forProvider"], json!({}));
        role.reconcile();
        assert_eq!(snapshot(), before);

        role.set(json!({ "createDatabase": true })).ready();
        assert_eq!(
            postgres.role(name, "rolcreatedb, rolcanlogin, rolinherit, rolconnlimit"),
            "t|t|f|7"
        );
        postgres.sql_as(name, "kept", "select 1").unwrap();
        // What was once stated is managed from then on.
        role.set(json!({ "createDatabase": null })).ready();
        assert_eq!(postgres.role(name, "rolcreatedb"), "f");
    }
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_taken_name_stops() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("taken"), &running.postgres);
    for (kind, name, fields) in [
        ("named:Database", "mapped", json!({})),
        (
            "postgresql_database",
            "drafted",
            json!({ "name": "drafted" }),
        ),
    ] {
        postgres.sql(&format!("create database {name} connection limit 5"));
        let database = space.create(kind, name, spec(fields.clone()));
        database
            .fails_with(&["already exists", EXTERNAL_NAME, name])
            .delete()
            .gone();
        assert_eq!(postgres.database(name, "datconnlimit"), "5");

        let database = space.create(kind, name, spec(fields));
        database
            .fails_with(&["already exists"])
            .annotate(EXTERNAL_NAME, name)
            .ready();
        assert_eq!(postgres.database(name, "datconnlimit"), "5");
        database.delete().gone();
        assert_eq!(postgres.database(name, "1"), "");
    }
}

/// The provider's create takes a schema that exists, and its ID is `database.name`.
#[test]
#[ignore = "needs tests/with-tools"]
fn a_name_that_is_taken_in_a_parent_stops() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("nested"), &running.postgres);
    postgres.sql("create database full_one");
    postgres.sql("create database empty_one");
    postgres.sql_in("full_one", "create schema theirs");
    let schema = |name: &str| {
        let fields = json!({ "name": "theirs", "database": format!("{name}_one") });
        space.create("postgresql_schema", name, spec(fields))
    };
    // This ID can be read in two ways, so it shows nothing of their form.
    let fields = json!({ "name": "empty_one", "database": "empty_one" });
    space
        .create("postgresql_schema", "twice", spec(fields))
        .ready();
    schema("full")
        .fails_with(&["already exists", "full_one.theirs"])
        .delete()
        .gone();
    postgres.sql_in("full_one", "create table theirs.still_there ()");
    schema("empty").ready();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_second_object_stops() {
    let running = Running::shared();
    let (one, two) = (running.stage.space("one"), running.stage.space("two"));
    let first = one.create(
        "named:Role",
        "shared",
        spec(json!({ "connectionLimit": 1 })),
    );
    first.ready();
    let second = two.adopt(
        "named:Role",
        "other",
        "shared",
        spec(json!({ "connectionLimit": 2 })),
    );
    second.fails_with(&["already managed by Role one/shared"]);
    // A copy of a live manifest has the finalizer too.
    let metadata = first.get()["metadata"].take();
    let metadata = json!({ "name": "copy", "annotations": metadata["annotations"], "finalizers": metadata["finalizers"] });
    let copy = two.submit(
        "named:Role",
        json!({ "metadata": metadata, "spec": spec(json!({})) }),
    );
    copy.fails_with(&["already managed"]).delete().gone();
    let observing = with(spec(json!({})), "managementPolicies", json!(["Observe"]));
    let observer = two.create("named:Role", "shared", observing);
    assert_eq!(
        observer.ready()["status"]["atProvider"]["connectionLimit"],
        1
    );
    observer.delete().gone();
    assert_eq!(running.postgres.role("shared", "rolconnlimit"), "1");

    first
        .patch(json!({ "spec": { "managementPolicies": ["Observe"] } }))
        .delete()
        .gone();
    second.ready();
    assert_eq!(running.postgres.role("shared", "rolconnlimit"), "2");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_edited_name_points_elsewhere() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("edited"), &running.postgres);
    postgres.sql("create role elsewhere connection limit 8");
    let fields = with(
        spec(json!({})),
        "managementPolicies",
        json!(["Observe", "Create", "Update", "Delete"]),
    );
    let role = space.create("named:Role", "original", fields);
    role.ready();
    role.annotate(EXTERNAL_NAME, "elsewhere");
    becomes(
        || role.get()["status"]["atProvider"]["connectionLimit"].clone(),
        8,
    );
    role.delete().gone();
    assert_eq!(
        [
            postgres.role("original", "1"),
            postgres.role("elsewhere", "1")
        ],
        ["1", ""]
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn policies_decide_about_a_missing_resource() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("policies"), &running.postgres);
    postgres.sql("create role updating");
    let [updating, creating] =
        [("updating", "Update"), ("creating", "Create")].map(|(name, policy)| {
            let role = space.create(
                "named:Role",
                name,
                with(
                    spec(json!({})),
                    "managementPolicies",
                    json!(["Observe", policy]),
                ),
            );
            role.ready();
            postgres.sql(&format!("drop role {name}"));
            role.reconcile();
            role
        });
    creating.ready();
    updating.fails_with(&["does not exist"]);
    assert_eq!(updating.condition("Ready")["status"], "False");
    assert_eq!(
        [
            postgres.role("updating", "1"),
            postgres.role("creating", "1")
        ],
        ["", "1"]
    );

    creating
        .patch(json!({ "spec": { "managementPolicies": ["Create"] } }))
        .fails_with(&["not a supported set"]);
    creating
        .patch(json!({ "spec": { "managementPolicies": [] } }))
        .fails_with(&["ReconcilePaused"]);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_failed_lookup_is_no_absence() {
    let running = Running::shared();
    let space = running.stage.space("lookup");
    let unknown = space.adopt(
        "postgresql_role",
        "unknown",
        "mistyped",
        spec(json!({ "name": "mistyped" })),
    );
    unknown.fails_with(&["`mistyped` does not exist", "remove it"]);
    // The importer refuses this ID for its form.
    let dotted = space.adopt(
        "named:Schema",
        "dotted",
        "a.b",
        spec(json!({ "database": "postgres" })),
    );
    dotted.fails_with(&["observe failed"]).reconcile();
    assert_eq!(
        running
            .postgres
            .sql("select count(*) from pg_namespace where nspname = 'a.b'"),
        "0"
    );
    assert_eq!(running.postgres.role("mistyped", "1"), "");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_flag_adopts_whatever_has_the_name_and_no_owner() {
    let mut running = Running::start("");
    running.postgres.sql("create role survivor login");
    let space = running.scene.stage.space("lost");
    space.create("named:Role", "owned", spec(json!({}))).ready();
    let role = space.create(
        "postgresql_role",
        "survivor",
        spec(json!({ "name": "survivor" })),
    );
    role.fails_with(&["already exists"]);
    running.replica.kill();
    running.replica = Running::replica(&running.scene, "--adopt-existing");
    assert_eq!(role.ready()["status"]["atProvider"]["login"], true);
    // The claims were read back.
    let rival = space.adopt("named:Role", "rival", "owned", spec(json!({})));
    rival.fails_with(&["already managed by Role lost/owned"]);
    running.finish();
}
