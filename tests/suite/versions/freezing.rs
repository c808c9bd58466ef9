//! `codegen freeze`, what a frozen version generates, and what `diff` says along the way.

use e2e::project::{mapping, schema_at};
use e2e::{Project, assert_contains, upgrade};
use serde_json::Value;

const FREEZE: &str = "freeze @old --next v2 --mappings @mappings";
const FROZEN: &str = "mappings/frozen/demo.example.org_things.v1.frozen.json";

/// `Thing` at v1 has `a`, and the provider then drops it.
fn losing_a_field() -> Project {
    let project = Project::thing("a: optional string", "").kept_as_old();
    project.set_thing("b: optional string", "");
    project
}

/// The changes of one class, without the kind's name.
fn changes(project: &Project, old: &str, class: &str) -> Vec<String> {
    project.generate().ok();
    let report: Value = e2e::yaml(&project.run(&format!("diff @{old} @out --format json")).out);
    let all = report["changes"].as_array().unwrap().iter();
    all.filter(|change| change["class"] == class)
        .map(|change| {
            change["id"]
                .as_str()
                .unwrap()
                .replace("Thing.demo.example.org", "")
        })
        .collect()
}

#[test]
fn after_freezing_only_new_secrets_break_stored_objects() {
    let project = upgrade::frozen();
    assert_eq!(
        changes(&project, "old", "breaking"),
        [
            "/v1 spec.forProvider.disk.code: became a secret",
            "/v1 spec.forProvider.note: became a secret"
        ]
    );
    assert_contains(
        &changes(&project, "old", "behaviour").join("\n"),
        &[
            "/v1 spec.forProvider.gone: kept as deprecated, and no longer sent",
            "/v1 spec.forProvider.rule.legacy: kept as deprecated",
            "/v1 spec.forProvider.count: v2 cannot hold every value",
            "/v2 spec.forProvider.fresh: added, and required; the controller checks it",
            "/v2 spec.forProvider.pin: was a secret",
        ],
    );
}

#[test]
fn a_change_that_conversion_bridges_wholly_passes_diff() {
    let project = Project::thing(
        "a: required string, n: {_: list max=1, x: optional bool}",
        "",
    )
    .kept_as_old();
    project.set_thing(
        "b: required string, n: {_: list, x: optional string}",
        "fields: {b: {movedFrom: a}}",
    );
    project.run(FREEZE).ok();
    project.generate().ok();
    project.run("diff @old @out").ok();

    // What the controller does is still compared, across the two versions.
    project.edit(
        "mappings/things.yaml",
        "movedFrom: a",
        "movedFrom: a, lateInitialize: false",
    );
    assert_eq!(
        changes(&project, "old", "behaviour"),
        ["/v2 spec.forProvider.b: lateInitialize changed from true to false"]
    );
}

#[test]
fn diff_offers_to_freeze_and_guards_retirement() {
    let project = losing_a_field().generated();
    project
        .run("diff @old @out")
        .fails_with(&["old API of 1 kind, run `codegen freeze`"]);
    assert_eq!(
        project.run(FREEZE).ok().out,
        "Thing.demo.example.org: v1 -> v2\n"
    );
    project.run("--mappings @mappings --out @both").ok();
    assert_contains(&project.run(FREEZE).ok().err, &["No kind has a break"]);

    std::fs::remove_file(project.path(FROZEN)).unwrap();
    assert_eq!(
        changes(&project, "both", "breaking"),
        [": version v1 retired"]
    );
    project
        .run("diff @both @out")
        .fails_with(&["storedVersions"]);
    assert_eq!(project.crd("things")["spec"]["conversion"], Value::Null);
}

#[test]
fn each_version_has_its_own_schema_types_and_page() {
    let project = upgrade::frozen();
    let crd = project.crd("things");
    let [stored, frozen] = [0, 1].map(|position| &crd["spec"]["versions"][position]);
    assert_eq!(
        (&stored["name"], &stored["storage"]),
        (&"v2".into(), &true.into())
    );
    assert_eq!(
        (&frozen["served"], &frozen["storage"]),
        (&true.into(), &false.into())
    );
    assert_eq!(
        frozen["deprecationWarning"],
        "demo.example.org/v1 Thing is deprecated; use demo.example.org/v2"
    );
    assert_eq!(crd["spec"]["conversion"]["strategy"], "Webhook");
    assert!(schema_at(&crd, "spec.forProvider.gone").is_null());

    assert_contains(
        &project.output("v1", "thing.rs"),
        &[
            "pub gone:",
            "Option<support::Reference>",
            "Option<support::SecretKeySelector>",
        ],
    );
    assert_contains(&project.output("v2", "thing.rs"), &["pub fresh:"]);
    assert_contains(
        &project.output("docs", "things.v1.md"),
        &[
            "Deprecated: use [`v2`](demo.example.org_things.md)",
            "`gone`",
        ],
    );
    assert_contains(
        &project.output("docs", "things.md"),
        &["[`v1`](demo.example.org_things.v1.md)"],
    );
}

#[test]
fn a_field_stays_required_only_if_every_version_requires_it() {
    let project = upgrade::frozen();
    for version in project.crd("things")["spec"]["versions"]
        .as_array()
        .unwrap()
    {
        let spec = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
        let rules = spec["x-kubernetes-validations"].as_array().unwrap();
        let messages: Vec<_> = rules.iter().map(|rule| &rule["message"]).collect();
        assert_eq!(messages, ["spec.forProvider.name is a required parameter"]);
    }
}

#[test]
fn versions_that_do_not_differ_need_no_webhook() {
    let project = Project::thing(
        "a: optional string",
        "v1alpha1ToV1beta1: true, storageVersion: v1",
    )
    .kept_as_old();
    project.run(&format!("{FREEZE} Thing")).ok();
    assert_eq!(changes(&project, "old", "breaking"), [""; 0]);
    let spec = &project.crd("things")["spec"];
    let names: Vec<_> = spec["versions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|own| &own["name"])
        .collect();
    assert_eq!(names, ["v2", "v1", "v1alpha1"]);
    assert_eq!(spec["conversion"], Value::Null);
}

const ENTRIES: &str = "\
# Things.
- name: demo_thing
  kind: Thing   # the main one
  iamConfig: {policyName: demo_policy, referenceField: {name: thing, type: id}}
- {name: demo_flow, kind: 'Flow'}
- kind: Own
  version: \"v1\" # quoted
  name: demo_own
- name: demo_user
  kind: User
  resourceReferences:
    - tfField: thing
      gvk: {group: demo.example.org, version: v1, kind: Thing}
    - tfField: user
      gvk: {group: demo.example.org, version: v1, kind: User}";

#[test]
fn freezing_changes_only_the_words_that_must_change() {
    let resources = |field: &str| {
        let own = format!("{{{field}: optional string}}");
        format!(
            "{{demo_thing: {own}, demo_flow: {own}, demo_own: {own}, demo_policy: {{thing: required string}}, \
             demo_user: {{thing: optional string, user: optional string}}}}"
        )
    };
    let expected = mapping(ENTRIES)
        .replace("# the main one\n", "# the main one\n      version: v2\n")
        .replace("'Flow'", "'Flow', version: v2")
        .replace("\"v1\"", "\"v2\"")
        .replace("v1, kind: Thing", "v2, kind: Thing");
    for line_break in ["\n", "\r\n"] {
        let project = Project::new(&resources("a"), ENTRIES).kept_as_old();
        project.set(&resources("b"), ENTRIES);
        project.write(
            "mappings/things.yaml",
            mapping(ENTRIES).replace('\n', line_break),
        );
        assert_contains(
            &project.run(FREEZE).ok().out,
            &["ThingIAMPolicy.demo.example.org: v1 -> v2"],
        );
        assert_eq!(
            project.read("mappings/things.yaml"),
            expected.replace('\n', line_break)
        );
        assert_eq!(changes(&project, "old", "breaking"), [""; 0]);
        assert!(
            !changes(&project, "old", "behaviour")
                .concat()
                .contains("User")
        );

        // A reference that still names the frozen version reads the stored one.
        let before = project.tree("out");
        project.edit("mappings/things.yaml", "v2, kind: Thing", "v1, kind: Thing");
        assert_eq!(project.generated().tree("out"), before);
    }
}

#[test]
fn a_freeze_that_fails_changes_nothing() {
    let fails = |project: Project, line: &str, message: &str| {
        let before = project.tree("mappings");
        project.run(line).fails_with(&[message]);
        assert_eq!(project.tree("mappings"), before);
    };
    fails(
        losing_a_field(),
        "freeze @old --next v1 --mappings @mappings",
        "already has a version v1",
    );
    fails(
        losing_a_field(),
        "freeze @old --next V2 --mappings @mappings",
        "not a valid version",
    );
    fails(
        losing_a_field(),
        "freeze @old --mappings @mappings",
        "needs a version to move to",
    );
    fails(
        losing_a_field(),
        &format!("{FREEZE} Thang"),
        "no entry has the kind Thang",
    );
    fails(
        losing_a_field(),
        "freeze @nowhere --next v2 --mappings @mappings",
        "cannot read",
    );

    let project = losing_a_field();
    project.set_thing("b: optional string", "fields: {b: {movedFrom: c}}");
    fails(project, FREEZE, "v1 has no field `c`");

    let project = losing_a_field();
    project.edit("mappings/things.yaml", "version: v1", "version: &v v1");
    project.edit(
        "mappings/things.yaml",
        "kind: Thing,",
        "kind: Thing, version: *v,",
    );
    fails(project, FREEZE, "without an anchor");

    let project = losing_a_field();
    project.write("mappings/frozen", "a file in the way");
    fails(project, FREEZE, "cannot write");
}

#[test]
fn an_interrupted_freeze_is_an_error_until_it_is_run_again() {
    let project = losing_a_field();
    let unedited = project.read("mappings/things.yaml");
    project.run(FREEZE).ok();
    let whole = project.tree("mappings");
    project.write("mappings/things.yaml", unedited);
    project
        .generate()
        .fails_with(&["v1 of Thing is frozen, and its entry is still at v1"]);
    project.run(FREEZE).ok();
    assert_eq!(project.tree("mappings"), whole);
}

#[test]
fn faults_around_frozen_versions_are_errors() {
    let fails = |path: &str, from: &str, to: &str, message: &str| {
        let project = upgrade::frozen();
        project.edit(path, from, to);
        project.generate().fails_with(&[message]);
    };
    let entry = "mappings/things.yaml";
    fails(
        FROZEN,
        "\"format\": 1,\n  \"next\"",
        "\"format\": 2,\n  \"next\"",
        "format 2 needs a newer codegen",
    );
    fails(
        FROZEN,
        "\"next\": \"v2\"",
        "\"next\": \"v9\"",
        "leads to v9, which does not lead to the stored version",
    );
    fails(
        entry,
        "kind: Thing,",
        "kind: Other,",
        "no entry has the kind Thing.demo.example.org",
    );
    fails(
        entry,
        "kind: Thing,",
        "kind: Thing, plural: stuff,",
        "another plural or scope",
    );
    fails(
        entry,
        "movedFrom: old_name",
        "movedFrom: depth",
        "two fields are moved from `depth`",
    );
    fails(
        entry,
        "movedFrom: old_name",
        "movedFrom: rule.legacy",
        "a list, map or secret lies between them",
    );
    Project::thing("a: optional string", "fields: {a: {movedFrom: b}}")
        .generate()
        .fails_with(&["no frozen version for `movedFrom`"]);
}

#[test]
fn a_frozen_version_outside_every_provider_folder_is_an_error() {
    let project = losing_a_field();
    project.run(FREEZE).ok();
    for (path, bytes) in project.tree("mappings") {
        let folder = if path.starts_with("frozen/") {
            "all"
        } else {
            "all/demo"
        };
        project.write(&format!("{folder}/{path}"), bytes);
    }
    project
        .run("--mappings @all --out @out")
        .fails_with(&["frozen.json is in no provider folder"]);
}

#[test]
fn a_frozen_version_s_page_has_its_own_relations() {
    let facts = "{relations: [{rule: conflict, fields: [a, b]}]}";
    let attributes = "a: optional string, b: optional string";
    let project = Project::thing(attributes, "")
        .with_facts(facts)
        .kept_as_old();
    project.set_thing(attributes, "fields: {a: {rename: renamed}}");
    project.run(FREEZE).ok();
    let page = project.generated().output("docs", "v1.md");
    assert!(
        page.contains("`a`, `b`") && !page.contains("renamed"),
        "{page}"
    );
}
