//! Changes that no schema shows, or that a harmless change beside them could hide.

use e2e::Project;
use e2e::project::THING;
use serde_json::{Value, json};

use super::{classes, report};

/// The attributes and the entry's keys.
type Thing<'a> = [&'a str; 2];

/// Each change as `class: path: detail`.
fn lines(report: &Value) -> Vec<String> {
    let line = |change: &Value| {
        let [class, path, detail] =
            ["class", "path", "detail"].map(|key| change[key].as_str().unwrap());
        format!(
            "{class}: {}: {detail}",
            path.trim_start_matches("spec.forProvider.")
        )
    };
    report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[track_caller]
fn check([attributes, keys]: Thing, [new_attributes, new_keys]: Thing, expected: &[&str]) {
    let project = Project::thing(attributes, keys).kept_as_old();
    project.set_thing(new_attributes, new_keys);
    assert_eq!(lines(&report(&project)), expected);
}

const X: &str = "x: optional string";

#[test]
fn a_directive_that_is_no_longer_read_changes_behaviour() {
    check(
        [X, "directives: [x]"],
        [X, ""],
        &[
            "behaviour: x: the source changed from the annotation `example.org/x` to the spec",
            "safe: x: now in this struct too",
        ],
    );
}

#[test]
fn a_new_field_that_stored_objects_would_send_changes_behaviour() {
    check(
        ["", ""],
        [X, "fields: {x: {default: a}}"],
        &[r#"behaviour: x: added, and stored objects get its default "a""#],
    );
    check(
        ["", ""],
        [
            "tags: 'optional [map, string]'",
            "metadataMapping: {labels: tags}",
        ],
        &[
            "behaviour: status.atProvider.tags: added, and stored objects send it from metadata.labels",
        ],
    );
}

#[test]
fn a_field_that_is_kept_but_unsent_changes_behaviour() {
    check(
        [X, ""],
        ["", "fields: {x: {removed: string}}"],
        &["behaviour: x: kept as deprecated, and no longer sent"],
    );
}

#[test]
fn a_new_reference_does_not_hide_that_its_field_is_now_required() {
    check(
        ["b: {_: list, k: optional string}", ""],
        [
            "b: {_: list, k: required string}",
            &format!("resourceReferences: [{{tfField: b.k, {THING}}}]"),
        ],
        &[
            "behaviour: b.k: now required; the controller checks it",
            "safe: b.k: kRef and kSelector added",
        ],
    );
}

#[test]
fn a_lost_connection_key_changes_behaviour() {
    check(
        ["x: computed sensitive string", ""],
        ["", ""],
        &["behaviour: : the connection key `attribute.x` removed"],
    );
    check(
        ["b: {_: list max=1, x: computed sensitive string}", ""],
        ["b: {_: single, x: computed sensitive string}", ""],
        &[
            "behaviour: : the connection key `attribute.b.N.x` removed",
            "safe: b: the type in Terraform changed from list of object to object",
        ],
    );
}

#[test]
fn a_rule_that_looks_like_ours_is_still_a_rule() {
    let rule = "!('*' in self.managementPolicies) || has(self.forProvider.x)";
    for message in [
        "x is required",
        "spec.forProvider.x is immutable and cannot be removed",
    ] {
        check(
            [X, ""],
            [
                X,
                &format!("validations: [{{rule: \"{rule}\", message: {message}}}]"),
            ],
            &[&format!("breaking: spec: rule `{rule}` added")],
        );
    }
}

#[test]
fn keys_that_only_the_controller_reads_change_behaviour() {
    for (keys, expected) in [
        (
            "fields: {x: {lateInitialize: false}}",
            "x: lateInitialize changed from true to false",
        ),
        (
            "mutableButUnreadableFields: [x]",
            "x: being unreadable changed from false to true",
        ),
        (
            "reconciliationIntervalInSeconds: 0",
            ": reconciliationIntervalInSeconds changed from null to 0",
        ),
    ] {
        check([X, ""], [X, keys], &[&format!("behaviour: {expected}")]);
    }
}

#[test]
fn values_and_rules_that_no_schema_shows_are_compared() {
    let timed = "timeouts: {_: single, create: optional string}";
    check(
        [timed, "timeouts: {create: 1h}"],
        [timed, "timeouts: {create: 2h}"],
        &[r#"behaviour: : the value sent for `timeouts.create` changed from "1h" to "2h""#],
    );
    check(
        ["", ""],
        [X, "ignoredFields: [x], fields: {x: {default: a}}"],
        &[r#"behaviour: : the value sent for `x` changed from null to "a""#],
    );
    check(
        [X, "directives: [x]"],
        [X, "directives: [x], fields: {x: {maxLength: 3}}"],
        &["behaviour: status.atProvider.x: maxLength 3 added"],
    );
    let map = "m: 'optional [map, string]'";
    check(
        [map, ""],
        [map, "fields: {m.k: {sensitive: true}}"],
        &[
            "breaking: m: its member `k`: became a secret",
            r#"breaking: m: not {"anyOf":[{"required":["k"]}]} added"#,
            "safe: mKSecretRef: added",
        ],
    );
}

#[test]
fn learned_facts_show_as_the_narrowing_that_they_are() {
    let attributes = "a: optional string, b: optional string, n: optional number";
    let project = Project::thing(attributes, "").kept_as_old();
    project.set_thing(&format!("{attributes}, c: optional string"), "");
    let facts = e2e::yaml(
        "{format: 1, resources: {demo_thing: {
          fields: {a: {enum: [x, z]}, b: {immutable: true}, n: {type: integer}},
          relations: [{rule: conflict, fields: [a, b]}, {rule: conflict, fields: [a, c]}]}}}",
    );
    project.write("mappings/facts.json", facts.to_string());
    project.edit(
        "mappings/provider.yaml",
        "name: demo",
        "name: demo\nfacts: facts.json",
    );
    assert_eq!(
        lines(&report(&project)),
        [
            "breaking: spec: new rule: only one of a, b may be set",
            r#"breaking: a: enum ["x","z"] added"#,
            "breaking: b: now immutable",
            "breaking: n: type changed from number to integer",
            "safe: spec: new rule: only one of a, c may be set",
            "safe: c: added",
        ]
    );
}

#[test]
fn replacement_and_stated_connection_keys_are_compared() {
    check(
        [X, "connectionDetails: {a: '{{x}}', b: '{{x}}'}"],
        [
            X,
            "connectionDetails: {a: 'x/{{x}}', c: '{{x}}'}, replace: true",
        ],
        &[
            r#"behaviour: : a connection detail changed from {"a":"{{x}}"} to {"a":"x/{{x}}"}"#,
            "behaviour: : replace changed from false to true",
            "behaviour: : the connection key `b` removed",
            "safe: : the connection key `c` added",
        ],
    );
}

#[test]
fn a_required_field_that_joins_the_id_is_required_of_observers_too() {
    check(
        ["x: required string", "idTemplate: a"],
        ["x: required string", "idTemplate: 'a/{{x}}'"],
        &[
            "breaking: x: now required also of objects that only observe, since it is part of the ID",
            "behaviour: : the ID changed from `a` to `a/{{x}}`",
        ],
    );
}

#[test]
fn a_new_schema_version_changes_behaviour() {
    let project = Project::thing(X, "").kept_as_old();
    project.edit("mappings/schema.json", r#""version":0"#, r#""version":3"#);
    assert_eq!(
        lines(&report(&project)),
        ["behaviour: : the schema version of Terraform's state changed from 0 to 3"]
    );
}

#[test]
fn members_of_opaque_and_secret_values_are_compared() {
    for keys in [
        "fields: {b: {opaque: true}}",
        "fields: {b: {sensitive: true}}",
    ] {
        let name = if keys.contains("opaque") {
            "b"
        } else {
            "bSecretRef"
        };
        check(
            [
                "b: {_: list, c: {_: list, d: optional string, e: optional bool}}",
                keys,
            ],
            ["b: {_: list, c: {_: list, e: required bool}}", keys],
            &[
                &format!("behaviour: {name}: its member `c.d`: removed"),
                &format!(
                    "behaviour: {name}: its member `c.e`: now required; the controller checks it"
                ),
            ],
        );
    }
}

#[test]
fn two_fields_that_swap_their_names_are_both_renamed() {
    let both = "a: optional string, b: optional string";
    check(
        [both, ""],
        [both, "fields: {a: {rename: b}, b: {rename: a}}"],
        &["breaking: a: renamed to b", "breaking: b: renamed to a"],
    );
}

#[test]
fn another_version_of_a_target_changes_behaviour() {
    let keys = |version: &str| {
        format!(
            "resourceReferences: [{{tfField: x, gvk: {{group: a.example.org, version: {version}, kind: A}}}}]"
        )
    };
    check(
        [X, &keys("v1")],
        [X, &keys("v2")],
        &["behaviour: x: the reference reads A.a.example.org as v2, not v1"],
    );
}

#[test]
fn a_change_to_a_second_variant_is_seen() {
    let entries = |keys: &str| {
        format!(
            "- {{name: g, kind: Thing, locationality: global}}\n\
             - {{name: r, kind: Thing, locationality: regional, {keys}}}"
        )
    };
    let resources = "{g: {x: optional string}, r: {x: optional string, region: optional string}}";
    let project = Project::new(resources, &entries("")).kept_as_old();
    project.set(resources, &entries("ignoredFields: [x]"));
    assert_eq!(
        lines(&report(&project)),
        ["behaviour: x: removed here, but still in the kind"]
    );
}

#[test]
fn an_alias_that_splits_breaks_rust_callers() {
    check(
        ["b: {_: list, c: optional string}", ""],
        ["b: {_: list, c: optional string, d: computed string}", ""],
        &[
            "rust: : `v1::thing::b::Observation` is no longer the same type as `v1::thing::b::InitParameters`",
            "safe: status.atProvider.b.d: added",
        ],
    );
}

fn crd(versions: &[(&str, &str)]) -> String {
    let version = |(position, (name, spec)): (usize, &(&str, &str))| {
        let root = json!({ "type": "object", "properties": { "spec": e2e::yaml(&format!("{{type: object, {spec}}}")) } });
        let is_last = position + 1 == versions.len();
        json!({ "name": name, "served": true, "storage": is_last, "schema": { "openAPIV3Schema": root } })
    };
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": "ws.c.example.org" },
        "spec": {
            "group": "c.example.org",
            "scope": "Namespaced",
            "names": { "kind": "W", "plural": "ws" },
            "versions": versions.iter().enumerate().map(version).collect::<Value>(),
        },
    });
    crd.to_string()
}

fn imported(old: &[(&str, &str)], new: &[(&str, &str)]) -> Value {
    let project = Project::of_crd(&crd(old)).kept_as_old();
    project.write("mappings/crd.yaml", crd(new));
    report(&project)
}

const AB: &str = "properties: {a: {type: string}, b: {type: string}}";
const ABC: &str = "properties: {a: {type: string}, b: {type: string}, c: {type: string}}";

#[test]
fn a_stored_version_that_lacks_a_served_field_is_a_break() {
    let new = [("v1", AB), ("v2", "properties: {a: {type: string}}")];
    assert_eq!(
        lines(&imported(&[("v1", AB)], &new)),
        [
            "breaking: spec.b: dropped on every write, because the stored version v2 lacks it",
            "safe: : version v2 added"
        ]
    );
    let new = [("v1", AB), ("v2", ABC)];
    assert_eq!(
        classes(&imported(&[("v1", AB)], &new)),
        ["safe version-added"]
    );
}

#[test]
fn imported_schemas_fail_only_if_they_refuse_more() {
    let two = "oneOf: [{required: [a]}, {required: [b]}]";
    let three = "oneOf: [{required: [a]}, {required: [b]}, {required: [c]}]";
    let map = "additionalProperties: {type: string}";
    let number = |keys: &str| format!("properties: {{a: {{{keys}}}}}");
    let rule = |rule: &str| format!("{AB}, x-kubernetes-validations: [{{rule: '{rule}'}}]");
    let cases: [(String, String, &[&str]); 7] = [
        (
            format!("{AB}, {two}"),
            format!("{ABC}, {three}"),
            &["safe widened", "safe field-added"],
        ),
        // An object with `a` and `c` met one branch, and now meets two.
        (
            format!("{ABC}, {two}"),
            format!("{ABC}, {three}"),
            &["breaking narrowed"],
        ),
        (
            map.into(),
            format!("{map}, required: [k]"),
            &["breaking newly-required"],
        ),
        (
            number("type: integer"),
            number("type: number"),
            &["rust type-changed"],
        ),
        (
            number("type: integer"),
            number("type: number, maximum: 3"),
            &["breaking narrowed", "rust type-changed"],
        ),
        (
            number("type: number"),
            number("type: integer"),
            &["breaking type-changed"],
        ),
        (rule("self.a!=self.b"), rule("self.a  != self.b"), &[]),
    ];
    for (old, new, expected) in cases {
        assert_eq!(
            classes(&imported(&[("v1", &old)], &[("v1", &new)])),
            expected,
            "{new}"
        );
    }
}

#[test]
fn a_new_minimum_is_not_hidden_by_a_dropped_requirement() {
    let project = Project::thing("x: 'required [list, string]'", "").kept_as_old();
    project.set_thing("x: 'optional [list, string]'", "fields: {x: {minItems: 3}}");
    assert!(
        lines(&report(&project))
            .iter()
            .any(|it| it.starts_with("breaking: x: minItems"))
    );
}
