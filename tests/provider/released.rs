//! Objects and state that the last release's provider made carry on under this one, untouched.
//!
//! That release is built from this repository's history.

use std::path::{Path, PathBuf};
use std::process::Command;

use e2e::releases::stop;
use e2e::running::{
    EXTERNAL_NAME, Gateway, Generated, Object, Postgres, Profile, Rights, Space, Stage, Things,
    Vault, becomes,
};
use e2e::tofu::plugin_dir;
use e2e::{repository, succeed};
use serde_json::{Value, json};

const RELEASE: &str = "98dcebd";
const TYPES: [(&str, &[&str]); 4] = [
    (
        "postgresql",
        &["postgresql_database", "postgresql_grant", "postgresql_role"],
    ),
    ("random", &["random_password"]),
    ("restapi", &["restapi_object"]),
    (
        "vault",
        &["vault_kv_secret_v2", "vault_mount", "vault_policy"],
    ),
];

fn released_generator() -> PathBuf {
    let folder = repository("target/released");
    if !folder.join("Cargo.toml").exists() {
        let script = format!("mkdir -p \"$0\" && git archive {RELEASE} | tar -x -C \"$0\"");
        succeed(
            Command::new("sh")
                .args(["-c", &script])
                .arg(&folder)
                .current_dir(repository("")),
        );
    }
    succeed(
        Command::new(env!("CARGO"))
            .args(["build", "-p", "codegen"])
            .current_dir(&folder),
    );
    folder.join("target/debug/codegen")
}

/// Both are generated from the release's own drafts.
fn providers() -> (Generated, Generated) {
    let generator = released_generator();
    let draft = |mappings: &Path| {
        for (name, types) in TYPES {
            let mut init = Command::new(&generator);
            init.args([
                "init",
                "--name",
                name,
                "--plugin-dir",
                &plugin_dir(),
                "--source",
            ]);
            init.arg(format!("registry.terraform.io/hashicorp/{name}"))
                .arg("--mappings")
                .arg(mappings.join(name));
            succeed(init.args(types.iter().flat_map(|it| ["--resource", it])));
        }
    };
    let old = Generated::by(&generator, "carried-old", "carried", Profile::Debug, draft);
    let copy = |mappings: &Path| {
        _ = succeed(
            Command::new("cp")
                .arg("-RT")
                .arg(old.out.with_file_name("mappings"))
                .arg(mappings),
        )
    };
    let new = Generated::by(
        &e2e::program("codegen"),
        "carried-new",
        "carried",
        Profile::Debug,
        copy,
    );
    (old, new)
}

struct Services {
    postgres: Postgres,
    things: Things,
    vault: Vault,
    front: Gateway,
}

impl Services {
    /// All that a write would change.
    fn writes(&self) -> Value {
        let mut to_vault = self.front.writes();
        to_vault.retain(|it| !it.contains("/auth/token/"));
        let rows = "select xmin from pg_authid union all select xmin from pg_database union all select xmin from pg_auth_members";
        json!([to_vault, self.things.writes(), self.postgres.sql(rows)])
    }
}

#[test]
#[ignore = "needs tests/provider/run"]
fn the_last_release_s_objects_carry_on_with_no_write() {
    let (old, new) = providers();
    let stage = Stage::new(Box::leak(Box::new(old)), Rights::Generated);
    let vault = Vault::start();
    let front = Gateway::to(vault.api.clone());
    let services = Services {
        postgres: Postgres::start(),
        things: Things::start(),
        vault,
        front,
    };
    let earlier = stage.start("--creation-grace-period=0s");
    let space = stage.space("app");
    configure(&space, &services);
    let objects = create(&space, &services);
    let before: Vec<_> = objects.iter().map(|it| it.ready()).collect();
    assert_eq!(
        before[0]["spec"]["forProvider"]["inherit"], true,
        "it was not late-initialised"
    );
    let held = space.create(
        "restapi_object",
        "held",
        thing(json!({ "name": "held", "held": true })),
    );
    becomes(|| services.things.named("held").len(), 1);
    let (password, writes) = (
        space.secret("password").entry("attribute.result"),
        services.writes(),
    );
    drop(earlier);

    e2e::releases::deploy(&stage, &new);
    let start = || {
        stage.spawn(
            stage
                .command(&new.binary)
                .args(["--install-crds", "--creation-grace-period=0s"]),
        )
    };
    for _ in 0..2 {
        let replica = start();
        replica.logs("reconciling");
        for (object, before) in objects.iter().zip(&before) {
            let after = object.reconcile().ready();
            assert_eq!(after["spec"], before["spec"]);
            assert_eq!(
                after["metadata"]["annotations"][EXTERNAL_NAME],
                before["metadata"]["annotations"][EXTERNAL_NAME]
            );
        }
        held.reconcile()
            .fails_with(&["cannot determine creation result"]);
        assert_eq!(
            (
                space.secret("password").entry("attribute.result"),
                services.writes()
            ),
            (password.clone(), writes.clone())
        );
        stop(replica);
    }

    // They are still managed.
    let _replica = start();
    objects[0].set(json!({ "connectionLimit": 9 })).ready();
    assert_eq!(services.postgres.role("app", "rolconnlimit"), "9");
    let rival = space.adopt(
        "postgresql_role",
        "rival",
        "app",
        json!({ "forProvider": { "name": "app" } }),
    );
    rival.fails_with(&["already managed by"]).delete().gone();
    objects.iter().for_each(|it| _ = it.delete());
    objects.iter().for_each(Object::gone);
    assert_eq!(
        (
            services.postgres.role("app", "1").as_str(),
            services.things.named("thing").len()
        ),
        ("", 0)
    );
    assert!(services.vault.api.get("/v1/sys/mounts/apps").is_err());
}

fn configure(space: &Space, services: &Services) {
    let mut postgres = services.postgres.configuration();
    postgres["passwordSecretRef"] = space.set_shared_secret("superuser", Postgres::PASSWORD);
    let vault = json!({ "address": services.front.url, "tokenSecretRef": space.set_shared_secret("token", Vault::TOKEN) });
    for (name, configuration) in [
        ("postgresql", postgres),
        ("random", json!({})),
        ("restapi", services.things.configuration()),
        ("vault", vault),
    ] {
        space.create(
            &format!("{name}:ClusterProviderConfig"),
            "default",
            json!({ "configuration": configuration }),
        );
    }
}

fn thing(data: Value) -> Value {
    json!({ "forProvider": { "path": "/things", "data": data.to_string(), "ignoreServerAdditions": true } })
}

fn create<'a>(space: &Space<'a>, services: &Services) -> Vec<Object<'a>> {
    let make =
        |kind, name, fields: Value| space.create(kind, name, json!({ "forProvider": fields }));
    services
        .postgres
        .sql("create role adopted login connection limit 7");
    let (app, data) = (
        json!({ "name": "app" }),
        space.set_secret("data", r#"{"k":"M4RKER-data"}"#),
    );
    let password = json!({ "forProvider": { "length": 20 }, "writeConnectionSecretToRef": { "name": "password" } });
    vec![
        make(
            "postgresql_role",
            "app",
            json!({ "name": "app", "login": true, "passwordSecretRef": space.set_secret("app", "M4RKER-app") }),
        ),
        make("postgresql_database", "app", app.clone()),
        make(
            "postgresql_grant",
            "app",
            json!({ "databaseRef": app, "roleRef": app, "objectType": "database", "privileges": ["CONNECT"] }),
        ),
        space.adopt(
            "postgresql_role",
            "adopted",
            "adopted",
            json!({ "forProvider": { "name": "adopted" } }),
        ),
        space.create("random_password", "password", password),
        space.create("restapi_object", "thing", thing(json!({ "name": "thing" }))),
        make(
            "vault_mount",
            "app",
            json!({ "path": "apps", "type": "kv", "options": { "version": "2" } }),
        ),
        make(
            "vault_kv_secret_v2",
            "app",
            json!({ "name": "db", "mountRef": app, "dataJsonSecretRef": data }),
        ),
        make(
            "vault_policy",
            "app",
            json!({ "name": "app", "policy": "# text" }),
        ),
    ]
}
