//! Learned facts in the output.

use e2e::project::{object, schema_at};
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};
use support::glue::{State, Subject};

const ATTRIBUTES: &str = "size: optional number, mode: optional computed string, role: required string, a: optional computed string, \
    b: optional computed string, rule: {_: list, days: optional number}";
const FACTS: &str = "
fields:
  size: {type: integer, minimum: 10, default: 20}
  mode: {enum: [A, B], immutable: true}
  role: {example: 'arn:aws:iam::123456789012:role/example'}
  rule.days: {maximum: 9, immutable: true}
relations:
  - {rule: exactlyOne, fields: [a, b]}
  - {rule: requires, fields: [a, mode]}";

fn learned(keys: &str) -> Project {
    Project::thing(ATTRIBUTES, keys)
        .with_facts(FACTS)
        .generated()
}

/// A field's schema without its description.
fn rules(project: &Project, path: &str) -> Value {
    let mut schema = schema_at(&project.crd("things"), path).clone();
    schema.as_object_mut().unwrap().remove("description");
    schema
}

fn messages(project: &Project, path: &str) -> Vec<Value> {
    let rules = rules(project, path)["x-kubernetes-validations"].take();
    rules
        .as_array()
        .into_iter()
        .flatten()
        .map(|rule| rule["message"].clone())
        .collect()
}

#[test]
fn facts_shape_the_inputs_and_show_in_the_types_the_page_and_explain() {
    let project = learned("fields: {size: {maximum: 99}}");
    for view in ["spec.forProvider", "spec.initProvider"] {
        assert_eq!(
            rules(&project, &format!("{view}.size")),
            yaml("{type: integer, format: int64, minimum: 10, maximum: 99}")
        );
    }
    assert_eq!(
        rules(&project, "status.atProvider.size"),
        yaml("type: number")
    );
    assert_eq!(
        messages(&project, ""),
        ["spec.forProvider.mode is immutable"]
    );
    assert_eq!(
        messages(&project, "spec")[1..],
        [
            "exactly one of spec.forProvider.a, spec.forProvider.b must be set",
            "spec.forProvider.a needs spec.forProvider.mode"
        ]
    );
    assert_contains(
        &project.output("v1", "thing.rs"),
        &["pub size: Option<i64>", "pub mode: Option<mode::Value>"],
    );
    assert_contains(
        &project.output("docs", "_things.md"),
        &[
            "Minimum: `10`",
            "default is `20`",
            r#"One of: `["A","B"]`"#,
            "Immutable",
            "- exactly one of `a`, `b` must be set",
        ],
    );
    let explained = project
        .run("explain --mappings @mappings Thing.size")
        .ok()
        .out;
    assert_contains(
        &explained,
        &[
            "minimum: 10 (learned from the provider",
            "maximum: 99 (from ",
            "things.yaml:9:",
        ],
    );
}

#[test]
fn the_example_meets_the_facts_and_a_learned_default_is_not_sent() {
    let project = learned("");
    let example = yaml(&project.output("examples", "_things.yaml"));
    let inputs = "{role: 'arn:aws:iam::123456789012:role/example', b: example}";
    assert_eq!(example["spec"]["forProvider"], yaml(inputs));
    assert_eq!(
        project.render(&[example])[0]["configuration"]["size"],
        Value::Null
    );
}

#[test]
fn a_mapping_beats_a_fact_and_can_turn_it_off() {
    let cases = [
        (
            "size: {minimum: 1}",
            "size",
            "{type: integer, format: int64, minimum: 1}",
        ),
        (
            "size: {maximum: 5}",
            "size",
            "{type: integer, format: int64, maximum: 5}",
        ),
        (
            "size: {type: number}",
            "size",
            "{type: number, minimum: 10}",
        ),
        ("size: {type: string}", "size", "{type: string}"),
        (
            "size: {default: 1}",
            "size",
            "{type: integer, format: int64}",
        ),
        (
            "size: {ignoreFacts: [minimum]}",
            "size",
            "{type: integer, format: int64}",
        ),
        ("size: {ignoreFacts: [all]}", "size", "{type: number}"),
        ("mode: {enum: [C]}", "mode", "{type: string, enum: [C]}"),
        (
            "mode: {pattern: '^C$'}",
            "mode",
            "{type: string, pattern: '^C$'}",
        ),
    ];
    for (fields, name, expected) in cases {
        let project = learned(&format!("fields: {{{fields}}}"));
        assert_eq!(
            rules(&project, &format!("spec.forProvider.{name}")),
            yaml(expected),
            "{fields}"
        );
    }
    let project = learned("fields: {mode: {immutable: false}, a: {ignoreFacts: [relations]}}");
    assert_eq!(
        (
            messages(&project, "").len(),
            messages(&project, "spec").len()
        ),
        (0, 1)
    );
}

#[test]
fn a_fact_that_does_not_fit_is_left_out_without_a_word() {
    let facts = "{fields: {size: {pattern: a, enum: [x]}, mode: {pattern: '(?=a)', minimum: 1}, gone: {immutable: true}, rule: {enum: [a]}},
        relations: [{rule: conflict, fields: [a, gone]}]}";
    let (with, without) = (
        Project::thing(ATTRIBUTES, "").with_facts(facts),
        Project::thing(ATTRIBUTES, "").generated(),
    );
    assert!(!with.generate().ok().err.contains("warning"));
    assert_eq!(with.crd("things"), without.crd("things"));
}

#[test]
fn facts_that_make_a_crd_too_large_are_left_out() {
    let values: Vec<_> = (0..9000).map(|number| format!("{number:0>100}")).collect();
    let facts = json!({ "fields": { "mode": { "enum": values } } });
    let project = Project::thing(ATTRIBUTES, "")
        .with_facts(&facts.to_string())
        .generated();
    assert_eq!(
        rules(&project, "spec.forProvider.mode"),
        yaml("type: string")
    );
}

#[test]
fn facts_of_another_version_are_an_error() {
    let project = Project::thing(ATTRIBUTES, "").with_facts(FACTS);
    project.edit(
        "mappings/facts.json",
        r#""format":1"#,
        r#""format":1,"providerVersion":"2.0.0""#,
    );
    project.edit(
        "mappings/schema.json",
        r#""format_version""#,
        r#""snapshot":{"provider_version":"1.0.0"},"format_version""#,
    );
    project
        .generate()
        .fails_with(&["of version 2.0.0", "is of 1.0.0", "codegen schema"]);
}

#[test]
fn late_initialisation_respects_relations_and_learned_constraints() {
    let descriptor = learned("").descriptor("things");
    let cases = [
        (
            "{}",
            "{a: x, b: y, mode: A, size: 10}",
            "{a: x, mode: A, size: 10}",
        ),
        (
            "spec: {forProvider: {b: y}}",
            "{a: x, b: y, size: 10.5}",
            "{}",
        ),
        ("{}", "{a: x, mode: C, size: 9}", "{}"),
    ];
    for (rest, state, expected) in cases {
        let (thing, state) = (object("Thing", "x", rest), yaml(state));
        let state = State::from_values(state.as_object().unwrap().clone());
        let added = Subject::new(&descriptor, &thing)
            .unwrap()
            .late_initialization(&state)
            .unwrap();
        assert_eq!(Value::from(added), yaml(expected));
    }
}

#[test]
fn adding_facts_to_a_published_api_is_a_narrowing() {
    let project = Project::thing(ATTRIBUTES, "");
    project.run("generate --mappings @mappings --out @old").ok();
    let project = project.with_facts(FACTS).generated();
    project.run("diff @old @out").fails_with(&[
        "forProvider.size",
        "forProvider.mode",
        "Breaks stored objects",
    ]);
}

#[test]
fn init_does_not_overwrite_facts_that_it_cannot_read() {
    let project = Project::thing("a: optional string", "").with_facts("{}");
    project.write("other.json", project.read("mappings/facts.json"));
    project.write("mappings/facts.json", "<<<<<<< ours");
    project
        .run("init --name demo --schema @mappings/schema.json --facts @other.json --mappings @mappings")
        .fails_with(&["cannot use", "facts.json"]);
    assert_eq!(project.read("mappings/facts.json"), "<<<<<<< ours");
}
