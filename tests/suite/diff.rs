//! `codegen diff`.

use std::process::Command;

use codegen::cli::Status;
use e2e::mutations::{ATTRIBUTES, KEYS, MUTATIONS};
use e2e::{Project, assert_contains, succeed};
use fastrand::Rng;
use serde_json::{Value, json};

/// Generates the project's present mappings into `old`.
fn frozen(project: Project) -> Project {
    project.run("--mappings @mappings --out @old").ok();
    project
}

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
        let project = frozen(Project::thing(
            &format!("{ATTRIBUTES}{others}"),
            &format!("{KEYS}{versions}"),
        ));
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
        let project = frozen(Project::new(
            "{a: {x: optional string}, b: {x: optional string}}",
            "- {name: a, kind: Thing, skipImport: true}",
        ));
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
        let project = frozen(Project::awkward());
        project.edit("mappings/crds.yaml", from, to);
        assert_eq!(classes(&report(&project)), [expected], "{to}");
    }
}

#[test]
fn pasting_the_hint_undoes_each_common_break() {
    let cases = [
        (
            "gone: optional bool, x: optional string",
            "x: optional string",
        ),
        (
            "gone: {_: list max=1, a: 'optional [set, string]', pin: optional sensitive string, b: computed number}, x: optional string",
            "x: optional string",
        ),
        (
            "disk_size: optional number",
            "disk_size_gb: optional number",
        ),
        ("flag: optional bool", "flag: optional string"),
        (
            "disk: {_: list, a: optional string}",
            "disk: {_: list max=1, a: optional string}",
        ),
        ("pin: optional sensitive string", "pin: optional string"),
    ];
    for (before, after) in cases {
        let project = frozen(Project::thing(before, ""));
        project.set_thing(after, "");
        let lines = e2e::yaml(
            report(&project)["changes"][0]["hint"]["lines"]
                .as_str()
                .unwrap(),
        );
        project.set_thing(after, &format!("fields: {}", lines["fields"]));
        let report = report(&project);
        let left = Vec::from_iter(
            classes(&report)
                .into_iter()
                .filter(|class| !class.starts_with("safe")),
        );
        assert_eq!(left, [""; 0], "{after}: {report:#}");
    }
}

#[test]
fn new_fields_that_look_like_references_or_secrets_get_hints() {
    let entries = "- {name: demo_vpc, kind: VPC}\n- {name: demo_app, kind: App}";
    let project = frozen(Project::new("{demo_vpc: {}, demo_app: {}}", entries));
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
    let project =
        frozen(Project::thing("size: optional number", "fields: {size: {maximum: 9}}").generated());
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
    let project = frozen(Project::thing(&format!("{fields}, a: optional string"), ""));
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

#[test]
fn the_base_can_be_a_git_revision() {
    let project = Project::thing("a: optional string", "");
    let git = |line: &str| {
        succeed(
            Command::new("git")
                .args(["-c", "user.name=test", "-c", "user.email=test@example.org"])
                .args(line.split(' '))
                .current_dir(project.path("")),
        )
    };
    for line in ["init", "commit --allow-empty -m empty"] {
        git(line);
    }
    project.generate().ok();
    assert_contains(
        &project.run("diff --base HEAD --out @out").ok().out,
        &["kind added"],
    );
    git("add .");
    git("commit -m first");
    assert_eq!(
        project.run("diff --base HEAD --out @out").ok().out,
        "No API changes.\n"
    );
    project.set_thing("", "");
    project.generate().ok();
    project
        .run("diff --base HEAD --out @out")
        .fails_with(&["spec.forProvider.a: removed"]);
    project
        .run("diff --base nope --out @out")
        .fails_with(&["git failed"]);
    project
        .run("diff @mappings @out")
        .fails_with(&["is not a folder that `codegen generate` wrote"]);
}
