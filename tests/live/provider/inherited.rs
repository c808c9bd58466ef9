//! Objects that upjet left, with the configuration kinds that it published.

use e2e::running::{Generated, Lost, Postgres, Rights, Stage, becomes};
use e2e::upjet::{Published, postgresql_checkout};
use e2e::{assert_contains, files_in, yaml};
use serde_json::json;

#[test]
#[ignore = "needs tests/with-tools"]
fn a_swap_writes_nothing_until_a_plan_is_empty_or_approved() {
    let generated = Generated::standard();
    let (stage, postgres) = (Stage::new(generated, Rights::Generated), Postgres::start());
    let schema = generated
        .out
        .with_file_name("mappings/postgresql/schema.json");
    let checkout = postgresql_checkout(&schema);
    let crd = |file: &str| yaml(&checkout.read(&format!("checkout/package/crds/{file}.yaml")));
    let space = stage.space("team");
    space.install(files_in(&checkout.path("checkout"), "crds"));

    let login = json!({ "server": "127.0.0.1", "user": "postgres", "password": Postgres::PASSWORD, "unlisted": "x" });
    let secret = space.set_shared_secret("login", &login.to_string());
    let config = space.publish(
        &crd("upjet.example.org_providerconfigs"),
        &json!({
            "apiVersion": "upjet.example.org/v1beta1",
            "kind": "ProviderConfig",
            "metadata": { "name": "default" },
            "spec": { "port": postgres.port, "credentials": { "source": "Secret", "secretRef": secret } },
        }),
    );
    let config_before = config.get()["spec"].take();
    let published = Published {
        crd: crd("sql.upjet.example.org_roles"),
        names_after_object: true,
        not_late_initialized: Vec::new(),
        secret_paths: Vec::new(),
    };
    // Each spec says 5.
    let leave = |name: &str, limit: i32, path: &str, lost: Lost| {
        postgres.sql(&format!("CREATE ROLE {name} CONNECTION LIMIT {limit}"));
        let written = json!({ "name": name, "connection_limit": 5, "search_path": [path] });
        postgres.sql(&format!("ALTER ROLE {name} SET search_path TO public"));
        let state =
            json!({ "id": name, "name": name, "connection_limit": 5, "search_path": ["public"] });
        space.leave(&published, name, &(written, state), lost)
    };
    let same = leave("same", 5, "public", Lost::Nothing);
    let drifted = leave("drifted", 7, "public", Lost::Nothing);
    let computed = leave("computed", 5, r#"${lower("PUBLIC")}"#, Lost::Nothing);
    let bare = leave("bare", 5, r#"${lower("PUBLIC")}"#, Lost::Status);
    let rows = || {
        postgres.sql("SELECT rolname, xmin FROM pg_authid UNION ALL SELECT setrole::text, xmin FROM pg_db_role_setting ORDER BY 1")
    };
    let rows_before = rows();

    let foreseen = stage
        .plan_command()
        .args(["--service", "upjet-sql-cluster"])
        .output()
        .unwrap();
    assert_contains(
        &String::from_utf8_lossy(&[foreseen.stdout, foreseen.stderr].concat()),
        &["drifted waits to be updated", "computed cannot be planned"],
    );

    let replica = stage.start("--service upjet-sql-cluster");
    assert_eq!(same.taken_over()["status"], "True");
    drifted.fails_with(&["left this object", "connectionLimit"]);
    computed.fails_with(&["searchPath holds an expression"]);
    bare.fails_with(&["observe failed", "searchPath holds an expression"]);
    [&same, &drifted, &computed]
        .iter()
        .for_each(|it| _ = it.reconcile());
    assert_eq!(rows(), rows_before);
    assert!(same.condition("LastAsyncOperation").is_null());
    assert_eq!(config.get()["spec"], config_before);
    becomes(|| config.get()["status"]["users"].as_u64(), Some(3));

    let limit = |name: &str| {
        postgres.sql(&format!(
            "SELECT rolconnlimit FROM pg_roles WHERE rolname = '{name}'"
        ))
    };
    drifted.approve("Update").ready();
    same.set(json!({ "connectionLimit": 6 })).ready();
    assert_eq!([limit("drifted"), limit("same")], ["5", "6"]);

    // A field that nothing reads must not be passed over in silence.
    config.patch(json!({ "spec": { "proxy": "socks5://localhost" } }));
    same.reconcile()
        .fails_with(&["spec.proxy is not supported"]);
    config.patch(json!({ "spec": { "proxy": null } }));
    same.delete().gone();
    assert_eq!(limit("same"), "");
    stage.assert_no_leak(&replica);
}
