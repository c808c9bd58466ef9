//! `spec.changePolicy`, `status.plan` and the approval annotation.

use e2e::assert_contains;
use e2e::running::{APPROVE, becomes};
use serde_json::json;

use super::{Running, spec, with};

#[test]
#[ignore = "needs tests/with-tools"]
fn an_approval_applies_its_own_plan_and_only_once() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("held"), &running.postgres);
    let fields = json!({ "login": true, "connectionLimit": 1, "passwordSecretRef": space.set_secret("password", "M4RKER-held-1") });
    let role = space.create(
        "named:Role",
        "careful",
        with(
            spec(fields),
            "changePolicy",
            json!({ "update": "Approved" }),
        ),
    );
    role.ready();
    let limit = || postgres.role("careful", "rolconnlimit");
    let digest = || role.reconcile().plans("Update")["digest"].take();
    let plan = role.set(json!({ "connectionLimit": 2 })).plans("Update");
    assert_eq!(
        plan["changes"],
        json!([{ "path": "connectionLimit", "from": 1, "to": 2 }])
    );
    let table = running
        .stage
        .server
        .kubectl("get -n held roles.named.example.org", "");
    assert_contains(&table.unwrap(), &["PENDING", "Update"]);

    let overtakers: [&dyn Fn(); 3] = [
        &|| _ = role.set(json!({ "connectionLimit": 3 })),
        &|| _ = postgres.sql("alter role careful createdb"),
        &|| _ = space.set_secret("password", "M4RKER-held-2"),
    ];
    for overtake in overtakers {
        let stale = digest();
        overtake();
        role.annotate(APPROVE, stale.clone());
        assert_ne!(digest(), stale);
        assert_eq!(limit(), "1");
    }
    assert!(
        role.plans("Update")["changes"]
            .to_string()
            .contains(r#""path":"passwordSecretRef","to":"(sensitive)""#)
    );
    role.approve("Update").ready();
    assert_eq!(postgres.role("careful", "rolconnlimit, rolcreatedb"), "3|f");
    postgres
        .sql_as("careful", "M4RKER-held-2", "select 1")
        .unwrap();

    for _ in 0..2 {
        postgres.sql("alter role careful connection limit 9");
        role.reconcile().reconcile().fails_with(&["holds a change"]);
        assert_eq!(limit(), "9");
        role.approve("Update").ready();
    }
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_update_names_its_fields_and_who_moved() {
    let running = Running::shared();
    let role = running
        .stage
        .space("told")
        .create("named:Role", "told", spec(json!({})));
    role.ready();
    role.set(json!({ "connectionLimit": 2 })).ready();
    running.postgres.sql("alter role told createdb");
    role.reconcile();
    let told = [
        "Updated spec.forProvider.connectionLimit, because the spec changed",
        "Updated spec.forProvider.createDatabase, because the service changed",
    ];
    assert_contains(&role.event_messages().join("\n"), &told);
    assert_contains(&running.replica.log(), &told);

    role.patch(json!({ "spec": { "managementPolicies": ["Observe"], "forProvider": { "connectionLimit": 3 } } }));
    let plan = json!({ "action": "Update", "changes": [{ "path": "connectionLimit", "from": 2, "to": 3 }] });
    assert_eq!(role.ready()["status"]["plan"], plan);
    assert_eq!(running.postgres.role("told", "rolconnlimit"), "2");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_certificate_that_is_due_is_renewed_by_its_policy() {
    let running = Running::shared();
    let space = running.stage.space("renewal");
    let published = |fields, name| {
        with(
            spec(fields),
            "writeConnectionSecretToRef",
            json!({ "namespace": space.name, "name": name }),
        )
    };
    space.create(
        "tls_private_key",
        "renewal",
        published(json!({ "algorithm": "ED25519" }), "key"),
    );
    let key = json!({ "namespace": space.name, "name": "key", "key": "attribute.private_key_pem" });
    // An edit stands in for the passing of time.
    let fields = json!({ "privateKeyPemSecretRef": key, "validityPeriodHours": 2, "allowedUses": ["server_auth"] });
    let certificate = space.create(
        "tls_self_signed_cert",
        "renewal",
        published(fields, "certificate"),
    );
    let pem = || certificate.get()["status"]["atProvider"]["certPem"].take();
    certificate.ready();
    let first = pem();
    certificate.set(json!({ "earlyRenewalHours": 2 }));
    certificate.fails_with(&["due for renewal", "spec.changePolicy.replace"]);
    certificate.patch(json!({ "spec": { "changePolicy": { "replace": "Approved" } } }));
    becomes(|| certificate.plans("Replace")["digest"].is_string(), true);
    assert_eq!(pem(), first);
    certificate.approve("Replace");
    becomes(|| pem().is_string() && pem() != first, true);
}
