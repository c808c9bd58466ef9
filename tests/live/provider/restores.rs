//! Objects that come back from a backup, with their state or without it.

use e2e::running::becomes;
use serde_json::{Value, json};

use super::{Running, spec, thing, with};

fn published(fields: Value, name: &str) -> Value {
    with(
        spec(fields),
        "writeConnectionSecretToRef",
        json!({ "name": name }),
    )
}

/// Every password has the ID `none`.
#[test]
#[ignore = "needs tests/with-tools"]
fn a_constant_id_makes_no_rivals() {
    let running = Running::shared();
    let space = running.stage.space("constant");
    let backups = ["a", "b", "c"].map(|name| {
        let password = space.create(
            "random_password",
            name,
            published(json!({ "length": 16 }), name),
        );
        password.ready();
        (name, space.secret(name).entry("attribute.result"), password)
    });
    let backups = backups.map(|(name, value, password)| match name {
        "c" => (name, value, password.lose()),
        _ => (name, value, password.lose_all_but_its_state()),
    });
    for (name, value, backup) in backups {
        space.submit("random_password", backup).ready();
        assert_eq!(space.secret(name).entry("attribute.result"), value);
    }
    for (name, value) in [("d", "Imported-0123456"), ("e", "Imported-6543210")] {
        space
            .adopt(
                "random_password",
                name,
                value,
                spec(json!({ "length": 16 })),
            )
            .ready();
    }
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_resource_with_no_importer_is_found_from_its_spec() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("no-importer"), &running.postgres);
    postgres.sql("create role grantee");
    postgres.sql("create database granted");
    let fields = json!({ "database": "granted", "role": "grantee", "objectType": "database", "privileges": ["CREATE"] });
    let grant = space.create("postgresql_grant", "a", spec(fields));
    grant.ready();
    let restored = space.submit("postgresql_grant", grant.lose());
    restored.ready();
    restored.delete().gone();
    assert_eq!(
        postgres.sql("select has_database_privilege('grantee', 'granted', 'create')"),
        "f"
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_key_that_lives_in_the_state_alone_is_kept() {
    let running = Running::shared();
    let space = running.stage.space("state-only");
    let target = json!({ "namespace": space.name, "name": "key" });
    let fields = with(
        spec(json!({ "algorithm": "ED25519" })),
        "writeConnectionSecretToRef",
        target,
    );
    let key = space.create("tls_private_key", "state-only", fields);
    key.ready();
    let pem = || space.secret("key").entry("attribute.private_key_pem");
    let before = pem();
    space.submit("tls_private_key", key.lose()).ready();
    assert_eq!(pem(), before);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn the_provider_goes_on_after_etcd_is_restored() {
    let running = Running::start("");
    let space = running.stage.space("etcd");
    let create = |name: &str| space.create("restapi_object", name, thing(json!({ "name": name })));
    let old = create("old");
    old.ready();
    running.stage.server.back_up();
    let later: Vec<_> = (0..30)
        .map(|number| create(&format!("later-{number}")))
        .collect();
    later.iter().for_each(|it| _ = it.ready());
    running.stage.server.restore();

    old.set(json!({ "data": r#"{"name":"old","colour":"red"}"# }));
    create("new").ready();
    becomes(|| running.things.named("old")[0]["colour"].clone(), "red");
}
