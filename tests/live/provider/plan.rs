//! `provider plan`, under its read-only role.

use std::process::Command;

use e2e::running::{APPROVE, Space, becomes};
use e2e::{Project, assert_contains};
use serde_json::{Value, json};

use super::{Running, spec, thing, with};

struct Planned {
    code: i32,
    out: String,
    error: String,
}

fn run(command: &mut Command) -> Planned {
    let output = command.output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(!format!("{out}{error}").contains("M4RKER"), "{out}{error}");
    Planned {
        code: output.status.code().unwrap(),
        out,
        error,
    }
}

fn stream(manifests: &[Value]) -> String {
    manifests
        .iter()
        .map(|it| format!("---\n{}", serde_yaml::to_string(it).unwrap()))
        .collect()
}

fn plan(space: &Space, manifests: &[Value], format: &str) -> Planned {
    let project = Project::empty();
    project.write("app/objects.yaml", stream(manifests));
    run(space
        .stage
        .plan_command()
        .args(["--format", format, "-f"])
        .arg(project.path("app")))
}

/// By name.
fn entries(planned: &Planned) -> Value {
    assert_eq!(planned.error, "");
    let report: Value = serde_json::from_str(&planned.out).unwrap();
    let objects = report["objects"].as_array().unwrap().iter();
    objects
        .map(|it| (it["name"].as_str().unwrap(), it.clone()))
        .collect()
}

fn apply(space: &Space, manifests: &[Value]) {
    space.stage.apply(&stream(manifests));
}

#[test]
#[ignore = "needs tests/with-tools"]
fn new_manifests_are_planned_through_their_references_and_secrets() {
    let running = Running::shared();
    let space = running.stage.space("plan-new");
    let password = with(
        spec(json!({ "length": 12 })),
        "writeConnectionSecretToRef",
        json!({ "name": "made" }),
    );
    let secret = json!({ "name": "made", "key": "attribute.result" });
    let manifests = [
        space.manifest(
            "named:Database",
            "planned",
            spec(json!({ "ownerRef": { "name": "planner" } })),
        ),
        space.manifest(
            "named:Role",
            "planner",
            spec(json!({ "login": true, "passwordSecretRef": secret })),
        ),
        space.manifest("random_password", "password", password),
        json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "other" } }),
    ];
    let planned = plan(&space, &manifests, "text");
    let expected = "\
# Database plan-new/planned will be created
+ Database plan-new/planned
+     name = \"planned\"
+     owner = \"planner\"

# Password plan-new/password will be created
+ Password plan-new/password
+     length = 12

# Role plan-new/planner will be created
+ Role plan-new/planner
+     login = true
+     name = \"planner\"
+     passwordSecretRef = (known after apply)

Plan for 3 objects: 3 to create.
";
    assert_eq!(
        (planned.code, planned.out.as_str()),
        (2, expected),
        "{}",
        planned.error
    );
    assert_eq!(running.postgres.role("planner", "1"), "");

    apply(&space, &manifests[..3]);
    space.object("named:Database", "planned").ready();
    let planned = plan(&space, &manifests, "text");
    assert_eq!(
        (planned.code, planned.out.as_str()),
        (0, "No changes in 3 objects.\n")
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_edit_is_shown_and_can_bring_its_own_approval() {
    let running = Running::shared();
    let space = running.stage.space("plan-edit");
    let secret = |value: &str| json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": "s", "namespace": space.name }, "stringData": { "k": value } });
    let role = |mut fields: Value| {
        fields["passwordSecretRef"] = json!({ "name": "s", "key": "k" });
        space.manifest(
            "named:Role",
            "reviewed",
            with(
                spec(fields),
                "changePolicy",
                json!({ "update": "Approved" }),
            ),
        )
    };
    apply(
        &space,
        &[
            secret("M4RKER-old"),
            role(json!({ "connectionLimit": 1, "createDatabase": true })),
        ],
    );
    let object = space.object("named:Role", "reviewed");
    object.ready();

    let mut edited = [secret("M4RKER-new"), role(json!({ "connectionLimit": 2 }))];
    let entry = entries(&plan(&space, &edited, "json"))["reviewed"].take();
    let changes = json!([
        { "path": "connectionLimit", "from": 1, "to": 2 },
        { "path": "createDatabase", "from": true, "to": false },
        { "path": "passwordSecretRef", "from": "(sensitive)", "to": "(sensitive)" },
    ]);
    assert_eq!(
        json!([entry["action"], entry["state"], entry["changes"]]),
        json!(["Update", "waits", changes])
    );
    edited[1]["metadata"]["annotations"] = json!({ APPROVE: entry["digest"] });
    assert_contains(
        &plan(&space, &edited, "text").out,
        &["will be updated, as approved, because the spec changed"],
    );
    apply(&space, &edited);
    becomes(
        || {
            running
                .postgres
                .role("reviewed", "rolconnlimit, rolcreatedb")
        },
        "2|f",
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn taken_names_deletions_and_those_that_follow_are_shown() {
    let running = Running::shared();
    let space = running.stage.space("plan-rest");
    let role = |object: &str, name: &str| {
        space.manifest("postgresql_role", object, spec(json!({ "name": name })))
    };
    let before = [role("renamed", "plan_old"), role("removed", "plan_removed")];
    apply(&space, &before);
    let grant = json!({ "roleRef": { "name": "renamed" }, "database": "postgres", "objectType": "database", "privileges": ["CONNECT"] });
    space
        .create("postgresql_grant", "follower", spec(grant))
        .ready();
    space.object("postgresql_role", "removed").ready();
    running.postgres.sql("create role plan_taken");

    let project = Project::empty();
    project.write("before.yaml", stream(&before));
    project.write(
        "after.yaml",
        stream(&[
            role("renamed", "plan_new"),
            role("taken", "plan_taken"),
            role("one", "plan_twice"),
            role("two", "plan_twice"),
        ]),
    );
    let mut command = space.stage.plan_command();
    command.args([
        "--format=json",
        "-f",
        "after.yaml",
        "--before",
        "before.yaml",
    ]);
    let entries = entries(&run(command.current_dir(project.path(""))));
    let outline = |name: &str| {
        format!("{} {}", entries[name]["action"], entries[name]["state"]).replace('"', "")
    };
    let mut rivals = ["one", "two"].map(outline);
    rivals.sort();
    assert_eq!(rivals, ["Create automatic", "null waits"]);
    assert_eq!(
        ["renamed", "removed", "taken", "follower"].map(outline),
        [
            "Update automatic",
            "Delete automatic",
            "Adopt waits",
            "Replace waits"
        ]
    );
    assert_eq!(running.postgres.role("plan_removed", "1"), "1");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn the_whole_cluster_is_planned_and_text_stays_text() {
    let running = Running::start("");
    let space = running.stage.space("plan-all");
    let objects =
        ["calm", "drifting"].map(|name| space.create("named:Role", name, spec(json!({}))));
    objects.iter().for_each(|it| _ = it.ready());
    let whole = |format| run(space.stage.plan_command().args(["--format", format]));
    assert_eq!(
        (whole("text").code, whole("markdown").out.as_str()),
        (0, "**No changes in 2 objects.**\n")
    );
    running.postgres.sql("alter role drifting login");
    assert_contains(
        &whole("text").out,
        &[
            "drifting will be updated, because the service changed",
            "~     login = true -> false",
        ],
    );
    let elsewhere = run(space.stage.plan_command().arg("--namespace=default"));
    assert_eq!((elsewhere.code, elsewhere.out.as_str()), (1, ""));
    assert_contains(&elsewhere.error, &["--namespace"]);

    let hostile = space.manifest(
        "restapi_object",
        "a",
        thing(json!({ "name": "````\n<b>@all</b>\u{1b}[2J\u{202e}" })),
    );
    let markdown = plan(&space, &[hostile], "markdown").out;
    assert!(
        markdown.contains("\n`````diff\n") && markdown.ends_with("\n`````\n"),
        "{markdown}"
    );
    assert!(!markdown.contains(['\u{1b}', '\u{202e}']));
    assert_eq!(running.things.writes(), 0);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn bad_manifests_get_an_error_and_no_report() {
    let running = Running::shared();
    let space = running.stage.space("plan-bad");
    let good = stream(&[space.manifest("named:Role", "fine", spec(json!({ "login": true })))]);
    let project = Project::empty();
    let plan_of = |bytes: &[u8]| {
        std::fs::write(project.path("a.yaml"), bytes).unwrap();
        run(space
            .stage
            .plan_command()
            .args(["-f", "a.yaml"])
            .current_dir(project.path("")))
    };
    for (text, words) in [
        (
            good.replace("Role", "Rolle"),
            "a.yaml:2: this provider has no kind \"Rolle\"",
        ),
        (good.replace("v1beta1", "v9"), "has no version \"v9\""),
        (
            good.replace("login", "logon"),
            "there is no field spec.forProvider.logon",
        ),
        (
            good.replace("true", "M4RKER"),
            "spec.forProvider.login must be of the type boolean",
        ),
        (
            format!("{good}{}", good.replace("true", "false")),
            "is also at a.yaml:2",
        ),
        (
            format!("{good}---\nstringData: {{k: \"M4RKER"),
            "not valid YAML",
        ),
        (format!("{good}---\n- a list"), "no Kubernetes object"),
    ] {
        let planned = plan_of(text.as_bytes());
        assert_eq!((planned.code, planned.out.as_str()), (1, ""), "{text}");
        assert_contains(&planned.error, &[words]);
    }
    let windows = format!(
        "\u{feff}{}",
        good.replace('\n', "\r\n").replace("true", "yes")
    );
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = plan_of(good.as_bytes()).out;
    assert_eq!(
        [plan_of(windows.as_bytes()).out, plan_of(&utf16).out],
        [clean.as_str(); 2]
    );
}

/// Runs each `$` line of the page's sessions, and compares what it prints.
#[test]
#[ignore = "needs tests/with-tools"]
fn the_page_on_gitops_is_true() {
    let running = Running::shared();
    running.stage.space("shop");
    let project = Project::empty();
    project.write(
        "manifests/app.yaml",
        &crate::docs::blocks("docs/gitops.md", "yaml")[0],
    );
    let mut shell = running.stage.shell();
    crate::docs::check_sessions("docs/gitops.md", shell.current_dir(project.path("")));
}
