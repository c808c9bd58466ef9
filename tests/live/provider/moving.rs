//! `provider import` and `provider export`, on states that tofu made.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use e2e::running::moving::{Imported, export, plan_only_imports};
use e2e::running::{Generated, Postgres, Vault, becomes, isolated};
use e2e::tofu::{module, plugin_dir, tofu};
use e2e::{Project, assert_contains, read, repository, succeed};
use serde_json::{Value, json};

use super::{Running, Scene};

/// PostgreSQL's types have a second set of kinds, in `named`.
const SERVICES: &str = "--service=postgresql-core --service=random-core --service=restapi-core \
                        --service=tls-core --service=vault-core --service=vault-kv";

fn required(names: &[&str]) -> Value {
    let source = |name| json!({ "source": format!("registry.terraform.io/hashicorp/{name}") });
    let providers: Value = names.iter().map(|it| (*it, source(it))).collect();
    json!({ "terraform": { "required_providers": providers } })
}

fn provider_blocks(scene: &Scene) -> Value {
    let mut postgresql = scene.postgres.configuration();
    postgresql["password"] = Postgres::PASSWORD.into();
    let mut file = required(&["postgresql", "random", "restapi", "tls", "vault"]);
    file["provider"] = json!({
        "postgresql": postgresql,
        "restapi": { "uri": scene.things.url, "write_returns_object": true, "rate_limit": 1000 },
        "vault": { "address": scene.vault.url, "token": Vault::TOKEN },
    });
    file
}

fn apply(project: &Project, plugins: &str) {
    succeed(tofu(&project.path(""), "init").arg(format!("-plugin-dir={plugins}")));
    succeed(tofu(&project.path(""), "apply -auto-approve").env("TF_VAR_secret", "M4RKER"));
}

/// Any write to what the fixture made changes this.
fn revisions(scene: &Scene) -> Value {
    let rows = |table: &str| {
        scene
            .postgres
            .sql(&format!("select xmin from {table} order by oid"))
    };
    json!([
        rows("pg_authid"),
        rows("pg_database"),
        scene.vault.api.get("/v1/moving/metadata/api/key").unwrap()["data"],
        scene.vault.api.get("/v1/sys/mounts/moving").unwrap()["data"],
        scene.things.writes(),
    ])
}

#[test]
#[ignore = "needs tests/with-tools"]
fn what_tofu_made_moves_in_and_out_with_no_write() {
    let running = Running::start("");
    let (stage, project) = (&running.stage, Project::empty());
    for file in ["main.tf", "team/main.tf"] {
        project.write(file, read(&repository("tests/fixtures/moving").join(file)));
    }
    project.write("providers.tf.json", provider_blocks(&running).to_string());
    let of_team = required(&["postgresql", "random"]);
    project.write("team/providers.tf.json", of_team.to_string());
    apply(&project, &plugin_dir());
    let before = revisions(&running);

    let space = stage.space("moving");
    let imported = Imported::from(stage, &project, "moving", SERVICES);
    assert_contains(
        &imported.notes,
        &[
            "no kind for `random_integer`",
            "  random_integer.without_a_kind\n",
            "  data.vault_policy_document.unused\n",
            "Imported 16 of 17 resources.",
        ],
    );
    let mode = project
        .path("secrets.yaml")
        .metadata()
        .unwrap()
        .permissions();
    assert_eq!(mode.mode() & 0o777, 0o600);
    let fields = |address| &imported.of(address)["spec"]["forProvider"];
    assert_eq!(
        fields("postgresql_grant.admin")["databaseRef"],
        json!({ "name": "team-blue" })
    );
    assert_eq!(
        fields(r#"module.team["blue"].postgresql_role.this"#)["passwordSecretRef"],
        json!({ "name": "random-password-team-blue.connection", "key": "attribute.result" })
    );
    assert_eq!(
        imported.of("random_pet.pet[1]")["metadata"]["name"],
        "pet-1"
    );

    let role = imported.of(r#"module.team["Red Team"].postgresql_role.this"#);
    assert_eq!(role["metadata"]["name"], "team-red-team");

    imported.apply(stage, &project);
    assert_eq!(revisions(&running), before);
    let events = stage.api.items("/api/v1/events");
    let reasons = || events.iter().map(|it| it["reason"].as_str().unwrap());
    let is_a_write = |it: &&str| {
        ["Created", "Updated", "Deleted"]
            .iter()
            .any(|verb| it.starts_with(verb))
    };
    assert_eq!(Vec::from_iter(reasons().filter(is_a_write)), [""; 0]);
    assert_eq!(
        space.object("random_pet", "pet-0").get()["spec"]["forProvider"]["keepers"],
        json!({ "no": "yes", "for": "1e3", "a\"b": "${x} %{if y}\\ \n# 日本 ", "0777": "~" })
    );
    let password = space
        .secret("random-password-team-blue.connection")
        .entry("attribute.result");
    assert!(!imported.text.contains(&password));
    running
        .postgres
        .sql_as("moving blue", &password, "select 1")
        .unwrap();
    let handovers = "/api/v1/secrets?fieldSelector=type%3Dprovider.codegen/imported-state";
    becomes(|| stage.api.items(handovers).len(), 0);

    // The read-only role is enough, and without a file for it, no state is handed over.
    let bare = Project::empty();
    let mut command = stage.reading_command();
    let notes = succeed(command.args(["export", "--out"]).arg(bare.path("out"))).1;
    assert_contains(&notes, &["pass --state-file", "PrivateKey site"]);
    let files = String::from_iter(
        bare.tree("out")
            .into_values()
            .map(|it| String::from_utf8(it).unwrap()),
    );
    for secret in ["M4RKER", "PRIVATE KEY", &password] {
        assert!(
            !files.contains(secret) && !notes.contains(secret),
            "{files}{notes}"
        );
    }
    let again = stage
        .reading_command()
        .args(["export", "--out"])
        .arg(bare.path("out"))
        .output();
    assert_contains(
        &String::from_utf8(again.unwrap().stderr).unwrap(),
        &["exists already"],
    );

    let out = Project::empty();
    let notes = export(stage.reading_command(), &out.path(""), "");
    assert_contains(&notes, &["Exported 16 of 16 objects."]);
    assert!(!out.read("main.tf").contains(&password));
    assert_contains(
        &out.read("main.tf"),
        &[
            "= postgresql_role.admin.name\n",
            "= random_password.team_blue.result\n",
        ],
    );
    assert_eq!(
        plan_only_imports(|line| tofu(&out.path(""), line)),
        (8, 16),
        "{notes}"
    );
    assert_eq!(revisions(&running), before);

    // It is the object's resource now, and yet it outlives the object.
    let admin = space.object("postgresql_role", "admin");
    admin.set(json!({ "connectionLimit": 3 })).ready();
    space.object("postgresql_grant", "admin").delete().gone();
    admin.delete().gone();
    assert_eq!(running.postgres.role("moving_admin", "rolconnlimit"), "3");
    running.finish();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_state_of_an_older_schema_keeps_its_secret() {
    let (running, project) = (Running::shared(), Project::empty());
    let mut file = required(&["random"]);
    file["resource"] = json!({ "random_password": { "old": { "length": 17, "number": false } } });
    project.write("main.tf.json", file.to_string());
    apply(&project, &std::env::var("EARLIER_PLUGIN_DIR").unwrap());
    let state: Value = serde_json::from_str(&project.read("terraform.tfstate")).unwrap();
    let instance = &state["resources"][0]["instances"][0];
    assert_eq!(instance["schema_version"], 0);

    let space = running.stage.space("moving-old");
    let imported = Imported::from(&running.stage, &project, &space.name, "");
    // Without the state, it waits. It must not make a new password.
    running.stage.apply(&imported.text);
    let object = space.object("random_password", "old");
    object.fails_with(&["--secrets-file"]);
    running
        .stage
        .server
        .kubectl("create -f -", &project.read("secrets.yaml"))
        .unwrap();
    object.ready();
    object
        .patch(json!({ "spec": { "writeConnectionSecretToRef": { "name": "old" } } }))
        .ready();
    assert_eq!(
        instance["attributes"]["result"],
        space.secret("old").entry("attribute.result")
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_resource_that_differs_from_its_state_waits_for_a_person() {
    let (running, project) = (Running::shared(), Project::empty());
    let mut file = provider_blocks(&running);
    let role = json!({ "for_each": { "drifted": 1, "gone": 2 }, "name": "moving_${each.key}", "connection_limit": 4 });
    file["resource"] = json!({ "postgresql_role": { "a": role } });
    project.write("main.tf.json", file.to_string());
    apply(&project, &plugin_dir());
    running
        .postgres
        .sql("alter role moving_drifted connection limit 9; drop role moving_gone");

    let space = running.stage.space("moving-stale");
    let imported = Imported::from(&running.stage, &project, &space.name, SERVICES);
    running.stage.apply(&imported.text);
    let drifted = space.object("postgresql_role", "a-drifted");
    drifted.fails_with(&["was imported", "connectionLimit"]);
    space
        .object("postgresql_role", "a-gone")
        .fails_with(&["is not found"]);
    let limit = |name| running.postgres.role(name, "rolconnlimit");
    assert_eq!(["moving_drifted", "moving_gone"].map(limit), ["9", ""]);
    drifted.approve("Update").ready();
    assert_eq!(limit("moving_drifted"), "4");
}

/// The exit code, standard output and standard error of an import of these bytes.
fn import(bytes: &[u8], flags: &str) -> (i32, String, String) {
    let project = Project::empty();
    project.write("state", bytes);
    let mut command: Command = isolated(&Generated::standard().binary, &project.path(""));
    command.args(["import", "state", "--into=a", "--secrets-file=secrets"]);
    let output = command
        .args(flags.split_whitespace())
        .env("PLUGIN_DIR", plugin_dir())
        .output()
        .unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(!format!("{out}{error}").contains("M4RKER"), "{out}{error}");
    assert_eq!(
        project.path("secrets").exists(),
        output.status.success(),
        "{error}"
    );
    (output.status.code().unwrap(), out, error)
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_bad_state_gets_an_error_and_no_manifest() {
    let pets = json!({ "a": {}, "hidden": { "prefix": "${sensitive(\"M4RKER\")}" } });
    let project = module(
        "random",
        "3.9.0",
        json!({ "resource": { "random_pet": pets } }),
    );
    let run = |line| succeed(&mut tofu(&project.path(""), line)).0;
    run("apply -auto-approve");
    let (good, shown) = (project.read("terraform.tfstate"), run("show -json"));
    project.write(
        "encryption.tf",
        r#"terraform {
             encryption {
               key_provider "pbkdf2" "a" { passphrase = "a passphrase of some length" }
               method "aes_gcm" "a" { keys = key_provider.pbkdf2.a }
               state { method = method.aes_gcm.a }
             }
           }"#,
    );
    run("apply -auto-approve -state=encrypted");

    let edited = |from: &str, to: &str| {
        assert_contains(&good, &[from]);
        good.replace(from, to)
    };
    for (text, words) in [
        (good[..good.len() - 40].into(), "cut short"),
        (project.read("encrypted"), "is encrypted"),
        (shown, "`show -json`"),
        (String::new(), "is empty"),
        (project.read("encryption.tf"), "does not start as"),
        (good.repeat(2), "not valid JSON"),
        (edited(r#""version":4"#, r#""version":3"#), "version 3"),
        (edited(r#""hidden""#, r#""a""#), "twice"),
        (
            edited(r#""instances":["#, r#""instances":["M4RKER","#),
            "not what a Terraform state has",
        ),
        (
            edited(r#""schema_version":0"#, r#""schema_version":7"#),
            "a newer release",
        ),
        (
            edited(
                r#""schema_version""#,
                r#""status":"tainted","schema_version""#,
            ),
            "is tainted",
        ),
    ] {
        let (code, out, error) = import(text.as_bytes(), "");
        assert_eq!((code, out.as_str()), (1, ""), "{error}");
        assert_contains(&error, &[words]);
    }

    let clean = import(good.as_bytes(), "");
    assert_contains(&clean.2, &["--plain random_pet.prefix", "Imported 1 of 2"]);
    let spread = format!("{:#}", serde_json::from_str::<Value>(&good).unwrap());
    let windows = format!("\u{feff}{}", spread.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        [&import(windows.as_bytes(), ""), &import(&utf16, "")],
        [&clean; 2]
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn the_page_on_moving_is_true() {
    let (running, project) = (Running::shared(), Project::empty());
    running.stage.space("billing");
    let page = "docs/moving.md";
    project.write("main.tf", &crate::docs::blocks(page, "hcl")[0]);
    project.write("providers.tf.json", provider_blocks(&running).to_string());
    apply(&project, &plugin_dir());
    let mut shell = running.stage.shell();
    let function = format!(r#"provider() {{ command provider {SERVICES} "$@"; }}"#);
    project.write("profile", function);
    shell
        .env("BASH_ENV", project.path("profile"))
        .env("TF_CLI_ARGS_init", format!("-plugin-dir={}", plugin_dir()));
    crate::docs::check_sessions(page, shell.current_dir(project.path("")));
    assert_contains(
        &project.read("billing.yaml"),
        &[&crate::docs::blocks(page, "yaml")[0]],
    );
}
