//! The keys that keep a published API: what each sends, and that `diff` sees it.

use e2e::project::{PROVIDER, THING, object, schema_at};
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};
use support::glue::State;
use support::glue::descriptor::Strings;

const ATTRIBUTES: &str =
    "owner: optional string, peers: 'optional [list, string]', tags: 'optional [map, string]',
  pins: 'computed sensitive [map, string]', backup: {_: list max=1, is_on: required bool}";

fn thing(for_provider: &str) -> Value {
    object(
        "Thing",
        "x",
        &format!("spec: {{forProvider: {{{for_provider}}}}}"),
    )
}

#[track_caller]
fn sent(project: &Project, for_provider: &str) -> Value {
    project.render(&[thing(for_provider)])[0]["configuration"].take()
}

#[track_caller]
fn refused(project: &Project, for_provider: &str, cause: &str) {
    project
        .try_render(&[thing(for_provider)])
        .fails_with(&[cause]);
}

#[test]
fn aliases_feed_one_argument_and_may_not_disagree() {
    let project = Project::thing(
        ATTRIBUTES,
        "fields: {team: {aliasOf: owner}, more_peers: {aliasOf: peers}}",
    );
    let body = sent(&project, "team: a, peers: [b], morePeers: [b, c]");
    assert_eq!(
        json!([body["owner"], body["peers"], body["team"]]),
        json!(["a", ["b", "c"], null])
    );
    refused(&project, "team: a, owner: b", "different values");
}

#[test]
fn a_required_argument_with_an_alias_stays_required_whatever_its_other_rules() {
    let project = Project::thing(
        "owner: required string",
        "fields: {team: {aliasOf: owner}, owner: {description: Whose it is.}}",
    );
    assert_eq!(sent(&project, "team: a")["owner"], "a");
    refused(&project, "", "owner is a required parameter");
}

#[test]
fn iam_kinds_follow_admission() {
    let project = Project::new(
        "{net: {name: required string}, grant: {net: required string, members: 'optional [set, string]'}}",
        "- {name: net, kind: Net, iamConfig: {policyMemberName: grant, referenceField: {name: net, type: id}}}",
    );
    project.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}admission: {{sets: false}}"),
    );
    let crd = project.generated().crd("netiammembers");
    let members = schema_at(&crd, "spec.forProvider.members");
    assert_eq!(members["type"], "array");
    assert_eq!(members["x-kubernetes-list-type"], Value::Null);
}

#[test]
fn a_field_that_nothing_acts_on_stops_the_object_that_sets_it() {
    let project = Project::thing(ATTRIBUTES, "fields: {magic: {unsupported: bool}}");
    project.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}envelope: [providerRef]"),
    );
    assert!(sent(&project, "magic: false")["magic"].is_null());
    refused(&project, "magic: true", "magic is not supported");
    let old = object("Thing", "x", "spec: {providerRef: {name: a}}");
    project
        .try_render(&[old])
        .fails_with(&["spec.providerRef is not supported"]);
}

#[test]
fn a_retired_member_of_the_spec_has_a_type_of_its_own() {
    let project = Project::thing("arn: computed string", "");
    project.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}envelope: [publishConnectionDetailsTo]"),
    );
    let module = project.generated().output("v1", "thing.rs");
    let members = |name: &str| {
        let (_, rest) = module.split_once(&format!("pub struct {name} {{")).unwrap();
        rest.split_once('}').unwrap().0
    };
    assert_contains(members("ThingObservation"), &["pub arn:"]);
    assert_contains(
        members("ThingPublishConnectionDetailsTo"),
        &["pub config_ref:"],
    );
}

#[test]
fn one_field_can_keep_the_item_limits_that_admission_leaves_out() {
    let project = Project::thing(
        "kept: {_: list max=3, a: optional string}, other: {_: list max=3, a: optional string}",
        "fields: {kept: {itemLimits: true}}",
    );
    project.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}admission: {{itemLimits: false}}"),
    );
    let crd = project.generated().crd("things");
    assert_eq!(schema_at(&crd, "spec.forProvider.kept")["maxItems"], 3);
    assert!(schema_at(&crd, "spec.forProvider.other")["maxItems"].is_null());
}

#[test]
fn crossplane_s_tags_join_the_user_s() {
    let project = Project::thing(ATTRIBUTES, "fields: {tags: {crossplaneTags: true}}");
    let expected = "{a: b, crossplane-kind: thing.demo.example.org, crossplane-name: x, crossplane-providerconfig: default}";
    assert_eq!(sent(&project, "tags: {a: b}")["tags"], yaml(expected));
}

#[test]
fn a_reference_cuts_its_value_or_stays_unresolved() {
    let keys = format!(
        "resourceReferences: [{{tfField: owner, {THING}, targetField: owner, extract: '{{{{parent}}}}/keys/{{{{value}}}}'}}]"
    );
    let project = Project::thing(ATTRIBUTES, &keys);
    let target = |owner: &str| {
        object(
            "Thing",
            "t",
            &format!("spec: {{forProvider: {{owner: {owner}}}}}"),
        )
    };
    let user = thing("ownerRef: {name: t}");
    let rendered = project.render(&[user.clone(), target("a/b/keys/c")]);
    assert_eq!(rendered[0]["configuration"]["owner"], "c");
    let rendered = project.render(&[user, target("a/locks/c")]);
    assert_contains(
        &rendered[0]["unresolved"].to_string(),
        &["does not have the form"],
    );
}

#[test]
fn only_a_kind_that_is_not_validated_takes_a_block_without_its_required_member() {
    let project = Project::thing(ATTRIBUTES, "");
    project.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}admission: {{required: topLevel}}"),
    );
    refused(
        &project,
        "backup: {}",
        "backup.isOn is a required parameter",
    );
    project.set_thing(ATTRIBUTES, "validate: false");
    assert_eq!(sent(&project, "backup: {}")["backup"], json!([{}]));
    let crd = project.generated().crd("things");
    assert!(
        !schema_at(&crd, "spec")
            .to_string()
            .contains("isOn is a required")
    );
}

#[test]
fn connection_keys_can_be_spelled_as_upjet_does() {
    let descriptor = Project::thing(ATTRIBUTES, "connectionKeys: upjet")
        .generated()
        .descriptor("things");
    let state = State::from_values(yaml("pins: {tls.crt: a}").as_object().unwrap().clone());
    let details = descriptor.variants[0].connection_details(&state);
    assert_eq!(
        json!(details.expose()),
        json!({ "attribute.pin.tls.crt": "a" })
    );
}

#[test]
fn an_expression_is_evaluated_or_refused_and_never_sent_as_text() {
    let call = r#"${jsonencode({b = [1, true], a = "<"})}"#;
    let encoded = Some(r#"{"a":"\u003c","b":[1,true]}"#);
    let nested = format!("${{jsonencode({})}}", "[".repeat(100_000));
    // The text, and what `calls` and `templates` make of it.
    for (text, calls, templates) in [
        (call, encoded, encoded),
        ("$${a}", Some("$${a}"), Some("${a}")),
        ("${aws:username}", Some("${aws:username}"), None),
        ("%{ if a }b%{ endif }", Some("%{ if a }b%{ endif }"), None),
        (r#"${file("key")}"#, None, None),
        ("${jsonencode(1 + 1)}", None, None),
        (&nested, None, None),
    ] {
        assert_eq!(Strings::Literal.evaluate(text).as_deref(), Some(text));
        assert_eq!(
            Strings::Calls.evaluate(text).as_deref(),
            calls,
            "{text:.40}"
        );
        assert_eq!(
            Strings::Templates.evaluate(text).as_deref(),
            templates,
            "{text:.40}"
        );
    }
    let project = Project::thing(ATTRIBUTES, "strings: calls");
    assert_eq!(
        sent(&project, r#"tags: {a: '${base64encode("a")}'}"#)["tags"]["a"],
        "YQ=="
    );
    refused(
        &project,
        "peers: ['${uuid()}']",
        "peers holds an expression",
    );
}

#[test]
fn diff_fails_on_a_change_to_each_key() {
    let reference =
        |keys: &str| format!("resourceReferences: [{{tfField: owner, {THING}, {keys}}}]");
    for (old, new) in [
        ("", "strings: calls"),
        ("validate: false", ""),
        ("", "connectionKeys: upjet"),
        ("", "crossNamespaceReferences: true"),
        ("", "fields: {tags: {crossplaneTags: true}}"),
        (
            "fields: {team: {aliasOf: owner}}",
            "fields: {team: {unsupported: string}}",
        ),
        (&reference(""), &reference("extract: 'a/{{value}}'")),
        (&reference(""), &reference("unsupported: true")),
    ] {
        let project = Project::thing(ATTRIBUTES, old).kept_as_old();
        project.set_thing(ATTRIBUTES, new);
        project
            .generated()
            .run("diff @old @out")
            .fails_with(&["Thing"]);
    }
}
