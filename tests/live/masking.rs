//! Secrets that real providers and services quote in their errors reach no object, event or log.

use e2e::running::{Generated, Object, Postgres, Replica, Rights, Space, Stage, Vault};
use serde_json::{Value, json};

/// As `openssl rand -base64` makes them. A URL escapes its `/`, and not its `+` or `=`.
const ADMIN_PASSWORD: &str = "M4RKER/uV2+kLs9Wd3E==";

fn start(services: &str) -> (Stage, Replica) {
    let stage = Stage::new(Generated::standard(), Rights::Generated);
    let replica = stage.start(services);
    (stage, replica)
}

/// Makes a PostgreSQL configuration with this password, and some further arguments.
fn configure(space: &Space, server: &Postgres, name: &str, password: &str, more: Value) -> Value {
    let mut configuration = server.configuration();
    configuration["passwordSecretRef"] = space.set_shared_secret(name, password);
    let more = more.as_object().unwrap().clone();
    configuration.as_object_mut().unwrap().extend(more);
    let spec = json!({ "configuration": configuration });
    space.create("postgresql:ClusterProviderConfig", name, spec);
    json!({ "kind": "ClusterProviderConfig", "name": name })
}

fn message(object: &Object) -> String {
    let synced = object.condition("Synced");
    synced["message"].as_str().unwrap().into()
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_object_s_author_cannot_read_the_administrator_s_password_from_an_error() {
    let ((stage, replica), server) = (start("--service=postgresql-core"), Postgres::start());
    server.sql(r#"create database "sales-100%""#);
    server.sql(&format!(
        "create role admin login superuser password '{ADMIN_PASSWORD}'"
    ));
    let space = stage.space("app");
    let admin = json!({ "username": "admin" });
    let config = configure(&space, &server, "admin", ADMIN_PASSWORD, admin);
    let schema = |name: &str, database: &str| {
        let parameters = json!({ "name": name, "database": database });
        let spec = json!({ "forProvider": parameters, "providerConfigRef": config });
        space.create("postgresql_schema", name, spec)
    };
    // The database's name makes the provider's URL invalid, and the error quotes that.
    let leaking = schema("a", "sales-100%");
    leaking.fails_with(&["postgres://admin:(sensitive)@127.0.0.1"]);
    // A right guess at a part of the password is quoted like a wrong one.
    let guessing = schema("b", "kLs9Wd3E and kLs9Wd3F");
    guessing.fails_with(&["kLs9Wd3E and kLs9Wd3F"]);
    stage.assert_no_leak(&replica);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_configuration_s_password_is_masked_however_short_or_odd_it_is() {
    let ((stage, replica), server) = (start("--service=postgresql-core"), Postgres::start());
    let space = stage.space("app");
    for (name, password) in [("short", "q/z"), ("odd", "M4RKER \"é\"%41\\n")] {
        let spaced = json!({ "host": "127.0.0.1 " });
        let config = configure(&space, &server, name, password, spaced);
        let spec = json!({ "forProvider": { "name": name }, "providerConfigRef": config });
        let role = space.create("postgresql_role", name, spec);
        role.fails_with(&["postgres://postgres:(sensitive)@127.0.0.1"]);
    }
    stage.assert_no_leak(&replica);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_member_of_a_json_secret_is_masked_and_a_short_one_garbles_nothing() {
    let ((stage, replica), vault) = (start("--service=vault-generic"), Vault::start());
    let space = stage.space("app");
    let token = space.set_shared_secret("token", Vault::TOKEN);
    let configuration =
        json!({ "address": vault.url, "skipChildToken": true, "tokenSecretRef": token });
    let spec = json!({ "configuration": configuration });
    space.create("vault:ClusterProviderConfig", "default", spec);
    for (name, data, member) in [
        (
            "a",
            r#"{"x": "1", "token_bound_cidrs": [839201746]}"#,
            "839201746",
        ),
        ("b", r#"{"x": "1", "token_period": "M4RKER"}"#, "M4RKER"),
    ] {
        let data = space.set_secret(name, data);
        let path = format!("auth/token/roles/{name}");
        let spec = json!({ "forProvider": { "path": path, "dataJsonSecretRef": data } });
        let secret = space.create("vault_generic_secret", name, spec);
        let said = message(secret.fails_with(&["(sensitive)", "127.0.0.1"]));
        assert!(
            !said.contains(member) && !stage.logs().contains(member),
            "{said}"
        );
    }
    stage.assert_no_leak(&replica);
}
