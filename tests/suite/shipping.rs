//! What keeps a deployed provider working across releases: `freeze`, `diff` and the package.

use e2e::project::PROVIDER;
use e2e::shorthand::provider_schema;
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};
use support::glue::{Descriptor, Inputs, Subject};

const SOURCE: &str = "registry.terraform.io/test/demo";
const THING: &str = "name: required string";
const OLD_ARGUMENTS: &str = "host: optional string, retries: optional number, token: optional string,
    zones: 'optional [set, string]', labels: 'optional [map, string]',
    login: {_: list max=1, user: optional string, realm: optional bool},
    proxy: {_: list, url: optional string}, role: {_: single, arn: optional string},
    legacy: {_: list max=1, user: required string, password: optional string, hop: {_: list, port: optional number}}";
const NEW_ARGUMENTS: &str = "host: optional string, login: {_: list, user: optional string},
    proxy: {_: list max=1, url: optional string}, role: {_: list, arn: optional string}";

fn set_arguments(project: &Project, arguments: &str) {
    let mut schema: Value = serde_json::from_str(&project.read("mappings/schema.json")).unwrap();
    let own = &provider_schema(&format!("own: {{{arguments}}}"))["provider_schemas"][SOURCE];
    schema["provider_schemas"][SOURCE]["provider"] = own["resource_schemas"]["own"].clone();
    project.write("mappings/schema.json", schema.to_string());
}

/// `settings` is the whole of `provider.yaml`.
fn released(settings: &str, keys: &str) -> Project {
    let project = Project::thing(THING, keys);
    set_arguments(&project, OLD_ARGUMENTS);
    project.write("mappings/provider.yaml", settings);
    project.kept_as_old()
}

fn with_controller(keys: &str) -> Project {
    released(&format!("{PROVIDER}controller: {{}}\n"), keys)
}

fn report(project: &Project) -> Value {
    serde_json::from_str(&project.run("diff @old @out --format json").out).unwrap()
}

fn freeze(project: &Project) -> e2e::Run {
    project.run("freeze @old --next v2 --mappings @mappings")
}

#[test]
fn freeze_writes_the_lines_that_keep_the_configuration() {
    let project = released(
        &format!("{PROVIDER}controller: {{}} # Ours.\n# The end.\n"),
        "",
    );
    set_arguments(&project, NEW_ARGUMENTS);
    project.generate().ok();
    let run = project.run("diff @old @out");
    run.fails_with(&[
        "spec.configuration.retries",
        "`codegen freeze` writes the line",
    ]);

    // No kind moves, so no version is named.
    let run = project.run("freeze @old --mappings @mappings").ok();
    assert_contains(
        &run.out,
        &["provider.yaml: controller.removed.retries: number\n"],
    );
    let expected = "controller: # Ours.
  removed:
    labels: [map, string]
    legacy: [object, {hop: [list, [object, {port: number}]], password: string, user: string}]
    login.realm: bool
    retries: number
    token: string
    zones: [set, string]
  sensitive:
    legacy.password: true
    token: true
  singleton:
    login: true
    proxy: false
    role: true
# The end.
";
    assert_eq!(
        project.read("mappings/provider.yaml"),
        format!("{PROVIDER}{expected}")
    );
    project.generate().ok();
    project.run("diff @old @out").ok();
    assert_eq!(freeze(&project).ok().out, "");

    // What was dropped is not sent, and needs no Secret any more.
    let descriptor = project.output("configurations", "_clusterproviderconfigs.json");
    let descriptor: Descriptor = serde_json::from_str(&descriptor).unwrap();
    let stored = yaml(
        "spec: {forProvider: {host: h, retries: 3, login: {user: u, realm: true}, proxy: [{url: p}],
        tokenSecretRef: {namespace: n, name: gone, key: k}}}",
    );
    let subject = Subject::new(&descriptor, &stored).unwrap();
    let sent = subject.arguments(&Inputs::default()).unwrap();
    let expected = "{host: h, login: [{user: u}], proxy: [{url: p}]}";
    assert_eq!(sent.expose(), &yaml(expected));
}

#[test]
fn the_lines_fit_into_a_file_of_any_layout() {
    let json = json!({ "name": "demo", "schema": "schema.json", "domain": "example.org", "controller": {} });
    let layouts = [
        "controller: {tenantArguments: [host, token]}\n",
        "controller: {removed: {}, singleton: {proxy: false}, sensitive: {retries: true}}",
        "controller:\n    # Who may choose what.\n    tenantArguments:\n    - retries\nscope: Namespaced\n",
        "controller:\n  removed: # Long gone.\n    older: string\n  singleton:\n  sensitive: {}\n",
        "controller:\r\n  group: config.example.org\r\n",
    ];
    let layouts = layouts.map(|layout| format!("{PROVIDER}{layout}"));
    for before in layouts
        .into_iter()
        .chain([json.to_string(), format!("{json:#}")])
    {
        let project = released(&before, "");
        set_arguments(&project, NEW_ARGUMENTS);
        freeze(&project).ok();
        project.generate().ok();
        project.run("diff @old @out").ok();
        let after = project.read("mappings/provider.yaml");
        let comments = |text: &str| text.matches('#').count();
        assert_eq!(comments(&after), comments(&before), "{after}");
    }
}

#[test]
fn a_break_of_the_configuration_that_was_accepted_gets_no_line() {
    let project = with_controller("");
    set_arguments(
        &project,
        &OLD_ARGUMENTS.replace("retries: optional number,", ""),
    );
    project.generate().ok();
    let draft = project.run("diff @old @out --format acceptances").out;
    project.write("accepted.yaml", draft.replace("reason:", "reason: Unused."));
    let before = project.tree("mappings");
    let line = "freeze @old --next v2 --mappings @mappings --accept @accepted.yaml";
    project.run(line).ok();
    assert!(project.tree("mappings") == before);
}

#[test]
fn any_change_of_names_breaks_a_kind_that_has_a_controller() {
    for (old, new) in [
        ("", "shortNames: [th]"),
        ("categories: [a]", "categories: [a, b]"),
        ("shortNames: [a, b]", "shortNames: [b, a]"),
    ] {
        for (project, class) in [
            (with_controller(old), "breaking"),
            (released(PROVIDER, old), "safe"),
        ] {
            project.set_thing(THING, new);
            set_arguments(&project, OLD_ARGUMENTS);
            project.generate().ok();
            let changes = report(&project)["changes"].take();
            assert_eq!(changes[0]["class"], class, "{new}");
            assert_eq!(
                changes.to_string().contains("Crossplane"),
                class == "breaking"
            );
        }
    }
}

#[test]
fn diff_names_a_change_of_the_run_time_code_and_does_not_fail_on_it() {
    let version = env!("CARGO_PKG_VERSION");
    let project = with_controller("").generated();
    let changed = "runtime/controller/src/lib.rs";
    project.edit(&format!("old/{changed}"), "mod program;", "mod earlier;");
    project.edit("old/support/Cargo.toml", "base64 = \"0.", "base64 = \"0.1");
    let files = ["runtime/controller/src/lib.rs", "support/Cargo.toml"];
    let found = report(&project);
    assert_eq!(
        found["runtime"],
        json!({ "from": version, "to": version, "files": files })
    );
    assert_eq!(found["bump"], "patch");
    for format in ["text", "markdown"] {
        let run = project
            .run(&format!("diff @old @out --format {format}"))
            .ok();
        assert_contains(&run.out, &["run-time code changed in 2 files", changed]);
    }

    // Trees from before the code had a version.
    project.edit("old/support/Cargo.toml", "[package.metadata.codegen]", "");
    let sentence = format!("from codegen 0.1 to {version}");
    assert_contains(&project.run("diff @old @out").ok().out, &[&sentence]);
    let regenerated = project.run("--mappings @mappings --out @old").ok();
    assert_contains(&regenerated.err, &[&sentence]);
}

#[test]
fn the_user_s_header_and_crate_settings_are_no_change_of_the_run_time_code() {
    let project = with_controller("");
    project.write(
        "mappings/codegen.yaml",
        "crate: {name: other, version: 2.0.0, license: MIT}",
    );
    project.write("templates/header.hbs", "Ours.\n\nAll rights reserved.");
    let line = "--mappings @mappings --out @out --templates @templates";
    project.run(line).ok();
    assert_eq!(report(&project)["runtime"], Value::Null);
}

#[test]
fn the_package_has_a_role_for_what_references_read_outside_it() {
    let is_there = |project: &Project| project.path("old/package/references.yaml").exists();
    assert!(!is_there(&with_controller("")));
    let far = "resourceReferences: [{tfField: name, gvk: {group: far.example.com, version: v1, kind: Team}}]";
    let role = yaml(&with_controller(far).read("old/package/references.yaml"));
    let rule = yaml("{apiGroups: [far.example.com], verbs: [get, list], resources: [teams]}");
    assert_eq!(role["rules"], json!([rule]));
}
