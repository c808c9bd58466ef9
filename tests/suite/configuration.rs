//! From an object to its Terraform configuration.

use e2e::project::object;
use e2e::{Project, yaml};
use serde_json::{Value, json};
use support::glue::{Action, Subject};

const ATTRIBUTES: &str = "size: optional number, on_call: optional bool, tags: 'optional [map, string]', zones: 'optional [list, string]', \
    pin: optional sensitive string, ingress: 'optional [set, [object, {port: number, from: [list, [object, {a: string, b: bool}]]}]]', \
    cfg: {_: list max=1, min: optional number, max: optional number}, one: {_: set max=1, a: optional string, b: optional string}, \
    rule: {_: list, days: required number, note: optional string}";

/// The body, and its `ignore_changes`.
fn configured(project: &Project, rest: &str) -> (Value, Value) {
    let mut body = project.render(&[object("Thing", "x", rest)]).remove(0)["configuration"].take();
    let lifecycle = body.as_object_mut().unwrap().remove("lifecycle").unwrap();
    assert_eq!(lifecycle["prevent_destroy"], true);
    (body, lifecycle["ignore_changes"].clone())
}

#[test]
fn values_take_terraforms_names_and_shapes() {
    let spec = r#"spec: {forProvider: {size: 9007199254740993, onCall: false, zones: [], cfg: {}, tags: {"${k}": "a ${b} %{c} $d"}, ingress: [{from: [{a: x}]}]}}"#;
    let expected = r#"{size: 9007199254740993, on_call: false, zones: [], cfg: [{}], tags: {"$${k}": "a $${b} %%{c} $d"}, ingress: [{port: null, from: [{a: x, b: null}]}]}"#;
    assert_eq!(
        configured(&Project::thing(ATTRIBUTES, ""), spec),
        (yaml(expected), Value::Null)
    );
}

#[test]
fn init_provider_fills_gaps_and_is_then_ignored() {
    let project = Project::thing(ATTRIBUTES, "");
    let cases = [
        (
            "size: 0, onCall: false",
            "size: 2, onCall: true",
            "{size: 0, on_call: false}",
            Value::Null,
        ),
        (
            "tags: {a: '1'}, cfg: {max: 5}",
            "size: 2, tags: {a: '9', 'b\"${': '2'}, cfg: {min: 1}",
            "{size: 2, tags: {a: '1', 'b\"$${': '2'}, cfg: [{min: 1, max: 5}]}",
            json!(["cfg[0].min", "size", "tags[\"b\\\"$${\"]"]),
        ),
        (
            "zones: [a], ingress: []",
            "zones: [b, c], ingress: [{port: 1}]",
            "{zones: [a], ingress: []}",
            Value::Null,
        ),
        (
            "one: {a: x}",
            "one: {b: z}",
            "{one: [{a: x, b: z}]}",
            Value::Null,
        ),
        (
            "rule: [{note: x}]",
            "rule: [{days: 1}, {days: 2}]",
            "{rule: [{days: 1, note: x}, {days: 2}]}",
            json!(["rule[0].days", "rule[1]"]),
        ),
        (
            "",
            "pinSecretRef: {name: s, key: k}",
            "{pin: (sensitive)}",
            json!(["pin"]),
        ),
    ];
    for (own, init, body, ignored) in cases {
        assert_eq!(
            configured(
                &project,
                &format!("spec: {{forProvider: {{{own}}}, initProvider: {{{init}}}}}")
            ),
            (yaml(body), ignored),
            "{own}"
        );
    }
}

#[test]
fn metadata_feeds_labels_directives_and_nested_names() {
    let project = Project::thing(
        "force_destroy: optional bool, meta: {_: list max=1, labels: 'optional [map, string]'}",
        "metadataMapping: {labels: meta.labels}, directives: [force_destroy]",
    );
    let metadata = "metadata: {labels: {team: x, app.kubernetes.io/name: y}, annotations: {example.org/force-destroy: 'true'}}";
    assert_eq!(
        configured(&project, metadata).0,
        yaml("{force_destroy: true, meta: [{labels: {team: x}}]}")
    );
    assert_eq!(configured(&project, "{}").0, json!({}));
    let wrong = object(
        "Thing",
        "x",
        "metadata: {annotations: {example.org/force-destroy: maybe}}",
    );
    project
        .try_render(&[wrong])
        .fails_with(&["the annotation `example.org/force-destroy` must be `true` or `false`"]);
}

#[test]
fn overrides_convert_on_the_way() {
    let project = Project::thing(
        "flag: optional string, disk: {_: single, kind: optional string}, tier: optional string, \
         tree: {_: list, leaf_name: optional string, pairs: 'optional [list, [object, {k: string, v: string}]]'}",
        "fields: {flag: {type: boolean}, disk: {singleton: false}, gone: {removed: string}, tree: {opaque: true}, tier: {default: basic}}",
    );
    let spec = "spec: {forProvider: {flag: true, disk: [{kind: ssd}], gone: x, tree: [{leaf_name: '${a}', pairs: [{k: a}]}]}}";
    let expected = "{flag: 'true', disk: {kind: ssd}, tier: basic, tree: [{leaf_name: '$${a}', pairs: [{k: a, v: null}]}]}";
    assert_eq!(configured(&project, spec).0, yaml(expected));
}

#[test]
fn validation_reports_all_that_the_crd_cannot() {
    let project = Project::thing(ATTRIBUTES, "");
    let broken = object(
        "Thing",
        "x",
        "spec: {forProvider: {rule: [{days: 1}, {note: x}], sise: 1, zones: a, onCall: 1}}",
    );
    project.try_render(&[broken]).fails_with(&[
        "rule[1].days is a required parameter",
        "sise is not an input",
        "zones must be a list",
        "onCall must be true or false",
    ]);
    project.render(&[object(
        "Thing",
        "x",
        "spec: {managementPolicies: [Observe], forProvider: {rule: [{note: x}]}}",
    )]);
}

#[test]
fn policies_follow_crossplane() {
    let descriptor = Project::thing("", "").generated().descriptor("things");
    let policies = |spec: &str| {
        Subject::new(
            &descriptor,
            &object("Thing", "x", &format!("spec: {{{spec}}}")),
        )
        .unwrap()
        .policies()
    };
    let deletes = |spec: &str| policies(spec).unwrap().allow(Action::Delete);
    assert!(
        deletes("")
            && !deletes("deletionPolicy: Orphan")
            && deletes("deletionPolicy: Orphan, managementPolicies: [Observe, Delete]")
    );
    assert!(policies("managementPolicies: []").unwrap().is_paused());
    for unsupported in [
        "[Create]",
        "['*', Observe]",
        "[Observe, Update, Delete]",
        "[Nope]",
    ] {
        assert!(
            policies(&format!("managementPolicies: {unsupported}")).is_err(),
            "{unsupported}"
        );
    }
}
