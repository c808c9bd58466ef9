//! `codegen diff`.

mod behaviour;
mod hidden;
mod sides;
mod stored;

use codegen::cli::Status;
use e2e::mutations::{ATTRIBUTES, KEYS, MUTATIONS};
use e2e::{Project, assert_contains};
use fastrand::Rng;
use serde_json::{Value, json};

fn report(project: &Project) -> Value {
    project.generate().ok();
    let run = project.run("diff @old @out --format json");
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    assert_eq!(run.status == Status::Failure, report["notAccepted"] != 0);
    report
}

fn classes(report: &Value) -> Vec<String> {
    let name = |change: &Value| {
        format!(
            "{} {}",
            change["class"].as_str().unwrap(),
            change["cause"].as_str().unwrap()
        )
    };
    report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(name)
        .collect()
}

/// Each mutation is made among other fields and kinds, which the seed picks.
#[test]
fn a_tree_equals_itself_and_each_mutation_is_reported_once_in_its_class() {
    const OTHERS: [&str; 5] = [
        "optional string",
        "'required [set, number]'",
        "computed sensitive string",
        "{_: single, a: required bool}",
        "optional dynamic",
    ];
    for (seed, mutation) in std::iter::zip(0..3 * MUTATIONS.len() as u64, MUTATIONS.iter().cycle())
    {
        let mut rng = Rng::with_seed(seed);
        let others = String::from_iter((0..rng.usize(..6)).map(|number| {
            format!(
                ", {}{number}: {}",
                rng.lowercase(),
                rng.choice(OTHERS).unwrap()
            )
        }));
        let versions = if rng.bool() {
            ", v1alpha1ToV1beta1: true"
        } else {
            ""
        };
        let project = Project::thing(
            &format!("{ATTRIBUTES}{others}"),
            &format!("{KEYS}{versions}"),
        )
        .kept_as_old();
        assert_eq!(report(&project)["bump"], "none");

        let [attributes, keys] = mutation.applied();
        project.set_thing(&(attributes + &others), &(keys + versions));
        let report = report(&project);
        let is_documentation = mutation.class == "documentation";
        let expected = Vec::from_iter(
            (!is_documentation).then(|| format!("{} {}", mutation.class, mutation.cause)),
        );
        assert_eq!(
            (classes(&report), &report["counts"]["documentation"]),
            (expected, &json!(u8::from(is_documentation))),
            "{} -> {}: {report:#}",
            mutation.from,
            mutation.to
        );
    }
}

#[test]
fn changes_to_a_whole_kind_have_their_classes() {
    let cases: [(&str, &str, &str, &[&str]); 7] = [
        (
            "things.yaml",
            "kind: Thing,",
            "kind: Thing, plural: stuff,",
            &["breaking names-changed"],
        ),
        (
            "things.yaml",
            "kind: Thing,",
            "kind: Item,",
            &["breaking kind-removed", "safe kind-added"],
        ),
        (
            "things.yaml",
            "version: v1",
            "version: v2",
            &["breaking version-removed", "safe version-added"],
        ),
        (
            "things.yaml",
            "name: a,",
            "name: b,",
            &["behaviour terraform-type-changed"],
        ),
        (
            "things.yaml",
            "name: Things",
            "name: Stuff",
            &["rust moved"],
        ),
        (
            "things.yaml",
            "kind: Thing,",
            "kind: Thing, fields: {x: {immutable: true}},",
            &["breaking rule-added"],
        ),
        (
            "provider.yaml",
            "name: demo",
            "name: demo\nscope: Cluster",
            &["breaking names-changed"],
        ),
    ];
    for (file, from, to, expected) in cases {
        let project = Project::new(
            "{a: {x: optional string}, b: {x: optional string}}",
            "- {name: a, kind: Thing, skipImport: true}",
        )
        .kept_as_old();
        project.edit(&format!("mappings/{file}"), from, to);
        let report = report(&project);
        assert_eq!(classes(&report), expected, "{to}: {report:#}");
    }
}

#[test]
fn imported_crds_are_compared_too() {
    let cases = [
        (
            "required: [size, mode,",
            "required: [mode,",
            "rust no-longer-required",
        ),
        (
            "ratio: {type: number}",
            "ratio: {type: number, nullable: true}",
            "rust widened",
        ),
        (
            "maybe: {type: string, nullable: true}",
            "maybe: {type: string}",
            "breaking narrowed",
        ),
        ("self.size >= 0", "self.size >= 1", "breaking rule-added"),
        (
            "address: {type: string}",
            "address: {type: string}\n                extra: {type: string}",
            "safe field-added",
        ),
    ];
    for (from, to, expected) in cases {
        let project = Project::awkward().kept_as_old();
        project.edit("mappings/crds.yaml", from, to);
        assert_eq!(classes(&report(&project)), [expected], "{to}");
    }
}

#[test]
fn pasting_the_hint_undoes_each_common_break() {
    let cases = [
        (
            "disk_size: optional number",
            "disk_size_gb: optional number",
        ),
        ("flag: optional bool", "flag: optional string"),
        (
            "disk: {_: list, a: optional string}",
            "disk: {_: list max=1, a: optional string}",
        ),
        ("code: optional sensitive string", "code: optional string"),
    ];
    for (before, after) in cases {
        let project = Project::thing(before, "").kept_as_old();
        project.set_thing(after, "");
        paste_first_hint(&project, after);
        let report = report(&project);
        let left = Vec::from_iter(
            classes(&report)
                .into_iter()
                .filter(|class| !class.starts_with("safe")),
        );
        assert_eq!(left, [""; 0], "{after}: {report:#}");
    }
}

/// The field is no longer sent, which no mapping can undo; stored objects stay valid.
#[test]
fn pasting_the_hint_keeps_a_removed_field_in_the_schema() {
    let target = "gvk: {group: demo.example.org, version: v1, kind: Thing}";
    let cases = [
        ("optional bool", String::new()),
        (
            "{_: list max=1, a: 'optional [set, string]', b: computed number}",
            String::new(),
        ),
        (
            "optional string",
            "fields: {gone: {default: a, enum: [a, b]}}".into(),
        ),
        (
            "optional string",
            format!("resourceReferences: [{{tfField: gone, {target}}}]"),
        ),
        (
            "'optional [list, string]'",
            format!("resourceReferences: [{{tfField: gone, {target}, selectorKey: pick}}]"),
        ),
        (
            "optional string",
            format!(
                "resourceReferences: [{{tfField: gone, types: [{{key: aRef, {target}}}, {{key: text, jsonSchemaType: string}}]}}]"
            ),
        ),
    ];
    for (attribute, keys) in cases {
        let project = Project::thing(&format!("gone: {attribute}"), &keys).kept_as_old();
        project.set_thing("", "");
        paste_first_hint(&project, "");
        let report = report(&project);
        let changes = report["changes"].as_array().unwrap().iter();
        let left: Vec<_> = changes
            .filter(|change| change["class"] != "safe")
            .map(|change| &change["detail"])
            .collect();
        assert_eq!(left, ["kept as deprecated, and no longer sent"], "{keys}");
    }
}

fn paste_first_hint(project: &Project, attributes: &str) {
    let hint = &report(project)["changes"][0]["hint"];
    let keys = e2e::yaml(hint["lines"].as_str().unwrap()).to_string();
    project.set_thing(attributes, &keys[1..keys.len() - 1]);
}

#[test]
fn new_fields_that_look_like_references_or_secrets_get_hints() {
    let entries = "- {name: demo_vpc, kind: VPC}\n- {name: demo_app, kind: App}";
    let project = Project::new("{demo_vpc: {}, demo_app: {}}", entries).kept_as_old();
    project.edit(
        "mappings/provider.yaml",
        "name: demo",
        "name: demo\nunmarkedSecrets: plain",
    );
    project.set(
        "{demo_vpc: {}, demo_app: {vpc_id: optional string, admin_password: optional string}}",
        entries,
    );
    project.generate().ok();
    assert_contains(
        &project.run("diff @old @out").ok().out,
        &[
            "- tfField: vpc_id",
            "kind: VPC}",
            "admin_password: {sensitive: true}",
            "minor version bump",
        ],
    );
}

#[test]
fn an_acceptance_covers_that_very_change_and_needs_a_reason() {
    let project = Project::thing("size: optional number", "fields: {size: {maximum: 9}}")
        .generated()
        .kept_as_old();
    project.set_thing("size: optional number", "fields: {size: {maximum: 8}}");
    assert_contains(
        &project.generate().ok().err,
        &[
            "breaking: Thing.demo.example.org spec.forProvider.size: maximum changed from 9 to 8",
            "major",
        ],
    );
    let diff = || project.run("diff @old @out --accept @mappings/accepted.yaml");
    let accept = |reason: &str| {
        let changes = json!([{ "change": report(&project)["changes"][0]["id"], "reason": reason }]);
        project.write(
            "mappings/accepted.yaml",
            json!({ "kind": "AcceptedChanges", "changes": changes }).to_string(),
        );
    };
    accept("");
    diff().fails_with(&["`reason` is missing"]);
    accept("Nobody uses 9.");
    assert_contains(&diff().ok().out, &["accepted: Nobody uses 9."]);
    project.set_thing("size: optional number", "fields: {size: {maximum: 7}}");
    project.generate().ok();
    diff().fails_with(&["1 not accepted"]);
}

#[test]
fn markdown_fits_a_comment_and_keeps_text_as_text() {
    let fields = Vec::from_iter((0..1500).map(|number| format!("field_{number}: optional string")))
        .join(", ");
    let project = Project::thing(&format!("{fields}, a: optional string"), "").kept_as_old();
    project.set_thing(
        "a: optional string",
        "fields: {a: {pattern: '</details>`@all'}}",
    );
    project.generate().ok();
    let page = project
        .run("diff @old @out --format markdown")
        .fails_with(&[
            "<details>",
            "more; `codegen diff` lists them all",
            "- `` Thing",
        ])
        .out;
    assert!(page.starts_with("### API changes: 1501 breaking") && page.len() < 65_536);
}
