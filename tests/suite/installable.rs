//! Overrides that the API server would refuse, or that no object could meet.

use e2e::Project;
use e2e::project::{object, schema_at};

const ATTRIBUTES: &str = "x: optional string, b: {_: list min=2, k: optional string}";

#[test]
fn an_override_that_could_not_work_is_an_error() {
    for (fields, expected) in [
        (
            "x: {format: duration, default: '30'}",
            "does not match the `format`",
        ),
        (
            "x: {format: hostname, default: my_host}",
            "does not match the `format`",
        ),
        (r"x: {pattern: '^\p{Alphabetic}+$'}", "not RE2"),
        (
            r"x: {pattern: '^\w{1,1000}$', default: a b}",
            "does not match the `pattern`",
        ),
        ("x: {immutable: true, maxLength: 2147483647}", "too costly"),
        ("b: {immutable: true, maxItems: 2147483647}", "too costly"),
        (
            "x: {type: integer, maximum: 9223372036854775807, default: 1}",
            "admits no value",
        ),
        (
            "b: {maxItems: 1}",
            "`minItems` of `b` is above its `maxItems`",
        ),
    ] {
        Project::thing(ATTRIBUTES, &format!("fields: {{{fields}}}"))
            .generate()
            .fails_with(&[expected]);
    }
}

#[test]
fn an_empty_group_makes_braces_literal() {
    let project = Project::thing("x: required string", "idTemplate: '{[]a}/{{x}}'");
    let rendered = project.render(&[object("Thing", "a", "spec: {forProvider: {x: v}}")]);
    assert_eq!(rendered[0]["importId"], "{a}/v");
}

#[test]
fn a_column_whose_path_the_server_cannot_parse_is_an_error() {
    for path in [
        ".status.atProvider.tags[Name]",
        ".status.conditions[?(@.type==\"Ready\"]",
    ] {
        let keys = format!("printerColumns: [{{name: A, type: string, jsonPath: '{path}'}}]");
        Project::thing(ATTRIBUTES, &keys)
            .generate()
            .fails_with(&["a column's `jsonPath` has"]);
    }
}

#[test]
fn a_pattern_that_only_go_reads_is_kept_and_holds_for_a_name_too() {
    const PATTERN: &str = r"^[\w-.]+\p{Ll}$";
    let keys = format!(
        "metadataMapping: {{name: name}}, fields: {{x: {{pattern: '{PATTERN}', enum: [a-.é]}}, name: {{pattern: '{PATTERN}'}}}}"
    );
    let project = Project::thing("x: optional string, name: required string", &keys).generated();
    assert_eq!(
        schema_at(&project.crd("things"), "spec.forProvider.x")["pattern"],
        PATTERN
    );
    assert_eq!(
        project.render(&[object("Thing", "a-b", "{}")])[0]["configuration"]["name"],
        "a-b"
    );
    project
        .try_render(&[object("Thing", "a-1", "{}")])
        .fails_with(&["pattern"]);
}
