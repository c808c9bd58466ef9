//! Changes that fail, never settle or need a replacement.

use e2e::running::becomes;
use serde_json::json;

use super::{Running, spec, thing, with};

#[test]
#[ignore = "needs tests/with-tools"]
fn a_replacement_is_refused() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("refused"), &running.postgres);
    let database = space.create("named:Database", "kept", spec(json!({})));
    let schema = space.create(
        "named:Schema",
        "kept",
        spec(json!({ "databaseRef": { "name": "kept" } })),
    );
    database.ready();
    schema.ready();
    schema.set(json!({ "database": "postgres" }));
    schema
        .fails_with(&["refusing to replace", "spec.forProvider.database"])
        .reconcile();
    assert_eq!(
        postgres.sql("select count(*) from pg_namespace where nspname = 'kept'"),
        "0"
    );
    schema.set(json!({ "database": "kept" })).ready();
    assert!(!schema.events().contains(&"DeletedExternalResource".into()));
    schema
        .set(json!({ "database": "postgres" }))
        .fails_with(&["refusing"])
        .delete()
        .gone();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_mapping_allows_replacement() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("replacing"), &running.postgres);
    let fields = json!({ "encoding": "UTF8", "lcCollate": "C", "lcCtype": "C" });
    let database = space.create("named:Database", "replaced", spec(fields));
    database.ready();
    let before = postgres.database("replaced", "oid");
    database.patch(json!({ "spec": { "managementPolicies": ["Observe", "Create", "Update"] } }));
    database
        .set(json!({ "encoding": "LATIN1" }))
        .fails_with(&["both Create and Delete"]);
    assert_eq!(postgres.database("replaced", "oid"), before);
    database
        .patch(json!({ "spec": { "managementPolicies": ["*"] } }))
        .ready();
    assert_eq!(
        postgres.database("replaced", "pg_encoding_to_char(encoding)"),
        "LATIN1"
    );
    assert_ne!(postgres.database("replaced", "oid"), before);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_failed_update_stays_visible() {
    let running = Running::shared();
    let space = running.stage.space("failed");
    let object = space.create("restapi_object", "a", thing(json!({ "name": "failing" })));
    object.ready();
    object.set(json!({ "data": r#"{"name":"failing","refused":true}"# }));
    let since = object
        .fails_with(&["update failed", "cannot accept"])
        .condition("Synced")["lastTransitionTime"]
        .take();
    let synced = object.polls(2).condition("Synced");
    assert_eq!(
        [&synced["status"], &synced["lastTransitionTime"]],
        [&json!("False"), &since]
    );
    assert!(
        object
            .events()
            .contains(&"CannotUpdateExternalResource".into())
    );
    object.delete().gone();
    assert_eq!(running.things.named("failing").len(), 0);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_forced_value_is_not_fought_at_every_poll() {
    let running = Running::shared();
    let space = running.stage.space("forced");
    let data = json!({ "name": "forced", "forced": "red", "colour": "blue" });
    // With `ignoreServerAdditions`, the provider would not see the changed colour.
    let fields = json!({ "path": "/things", "data": data.to_string(), "ignoreChangesTo": ["id"] });
    let object = space.create("restapi_object", "a", spec(fields));

    object
        .fails_with(&["spec.forProvider.data still differs"])
        .reconcile();
    assert_eq!(running.things.count("PUT", "forced"), 1);
    object
        .set(json!({ "data": r#"{"name":"forced","forced":"red","colour":"red"}"# }))
        .ready();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn initial_values_are_not_enforced() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("initial"), &running.postgres);
    let initial = json!({ "connectionLimit": 2, "searchPath": ["a", "b", "c"] });
    let role = space.create(
        "named:Role",
        "scaled",
        with(
            spec(json!({ "statementTimeout": 500 })),
            "initProvider",
            initial,
        ),
    );
    assert_eq!(
        role.ready()["spec"]["forProvider"]["connectionLimit"],
        json!(null)
    );
    postgres.sql("alter role scaled connection limit 6");
    role.reconcile();
    role.set(json!({ "searchPath": ["d"], "statementTimeout": null }))
        .ready();
    let object = role.reconcile().ready();
    assert_eq!(
        postgres.role("scaled", "rolconnlimit, rolconfig"),
        "6|{search_path=d}"
    );
    assert_eq!(
        object["spec"]["forProvider"]["statementTimeout"],
        json!(null)
    );
    assert_eq!(
        role.events()
            .iter()
            .filter(|it| *it == "UpdatedExternalResource")
            .count(),
        1
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn secrets_that_cannot_be_read_back_are_rotated() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("rotated"), &running.postgres);
    let password = space.set_secret("password", "M4RKER-one");
    let unreadable = json!({ "login": true, "passwordSecretRef": password });
    let write_only =
        json!({ "login": true, "passwordWoSecretRef": password, "passwordWoVersion": "1" });
    let roles = [("unreadable", unreadable), ("write-only", write_only)];
    for (name, fields) in &roles {
        space
            .create("named:Role", name, spec(fields.clone()))
            .ready();
    }
    space.set_secret("password", "M4RKER-two");
    for (name, _) in roles {
        becomes(
            || postgres.sql_as(name, "M4RKER-two", "select 1").is_ok(),
            true,
        );
    }
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_odd_object_affects_no_other() {
    let running = Running::shared();
    let space = running.stage.space("odd");
    let odd = space.create(
        "named:Role",
        "odd",
        spec(json!({ "connectionLimit": 1e300 })),
    );
    odd.fails_with(&["connection"]);
    space.create("named:Role", "plain", spec(json!({}))).ready();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_quoted_secret_is_masked() {
    let running = Running::shared();
    let space = running.stage.space("quoted");
    // The server quotes the time that it cannot read, which here is the password too.
    let fields = json!({ "passwordSecretRef": space.set_secret("password", "not-a-time"), "validUntil": "not-a-time" });
    let role = space.create("named:Role", "quoted", spec(fields));
    let message = role
        .fails_with(&["create failed", "(sensitive)"])
        .condition("Synced")["message"]
        .take();
    assert!(
        !message.to_string().contains("not-a-time")
            && !running.replica.log().contains("not-a-time")
    );
    role.delete().gone();
}
