//! Conversion between versions, in the run-time code and in `codegen convert`.

use std::sync::LazyLock;

use e2e::project::object;
use e2e::round_trip::{self, converted};
use e2e::{Project, assert_contains, upgrade, yaml};
use serde_json::{Value, json};
use support::glue::Descriptor;
use support::glue::conversion::review;

const MEMORY: &str = "example.org/conversion";

static THING: LazyLock<Descriptor> = LazyLock::new(|| upgrade::frozen().descriptor("things"));

fn at(version: &str, parameters: &str) -> Value {
    let mut thing = object(
        "Thing",
        "x",
        &format!("spec: {{forProvider: {{{parameters}}}}}"),
    );
    thing["apiVersion"] = format!("demo.example.org/{version}").into();
    thing
}

fn to(version: &str, thing: &Value) -> Value {
    converted(&THING, thing, version)
}

fn inputs(thing: &mut Value) -> &mut Value {
    &mut thing["spec"]["forProvider"]
}

fn unsent(thing: &Value) -> Vec<(bool, String)> {
    let unsent = THING.unsent(thing).into_iter();
    unsent
        .map(|own| (own.blocks_changes(), own.to_string()))
        .collect()
}

#[test]
fn fields_of_one_terraform_path_are_one_field() {
    let cases = [
        ("name: n, oldName: a", "name: n, newName: a"),
        ("count: '3', flag: true", "count: 3, flag: 'true'"),
        (
            "disk: [{size: 1}], net: {cidr: c}",
            "disk: {size: 1}, net: [{cidr: c}]",
        ),
        (
            "owner: o, ownerRef: {name: t}",
            "owner: [o], ownerRefs: [{name: t}]",
        ),
        (
            "ownerSelector: {matchLabels: {a: b}}",
            "ownerSelector: {matchLabels: {a: b}}",
        ),
        (
            "depth: 2, net: {cidr: c, mtu: 9}",
            "limits: {depth: 2}, net: [{cidr: c}], mtu: 9",
        ),
        ("rule: [{was: a}, {port: 1}]", "rule: [{is: a}, {port: 1}]"),
        (
            "blob: [{some_text: t, inner_part: [{some_flag: true}]}]",
            "blob: [{someText: t, innerPart: {someFlag: true}}]",
        ),
    ];
    for (old, new) in cases {
        let (old, new) = (at("v1", old), at("v2", new));
        let mut there = to("v2", &old);
        assert_eq!(inputs(&mut there), &new["spec"]["forProvider"]);
        assert_eq!(unsent(&there), []);
        assert_eq!(to("v1", &there), old);
        assert_eq!(to("v2", &to("v1", &new)), new);
    }
    // Where nothing is left over, there is no annotation.
    assert_eq!(to("v2", &at("v1", cases[0].0)), at("v2", cases[0].1));
}

#[test]
fn random_admitted_objects_go_there_and_back_and_are_admitted_there() {
    let project = upgrade::frozen();
    // A third version, so that an object crosses two steps.
    project.run("--mappings @mappings --out @second").ok();
    project.edit(
        "mappings/things.yaml",
        "tier: {enum: [a, b]}",
        "tier: {enum: [b, c], rename: level}, count: {type: string}",
    );
    project
        .run("freeze @second --next v3 --mappings @mappings")
        .ok();
    let kind = e2e::kinds(&project.path("mappings")).remove(0);
    assert_eq!(kind.versions.len(), 3);
    assert!(round_trip::check(&kind, 0..400).len() > 1000);
}

#[test]
fn what_the_stored_version_cannot_send_is_named() {
    let thing = to(
        "v2",
        &at(
            "v1",
            "gone: g, rule: [{legacy: l}], peer: p, peerRef: {name: t}",
        ),
    );
    let retired = |path| {
        (
            false,
            format!(
                "spec.forProvider.{path} of v1 is not sent, because the provider no longer takes it"
            ),
        )
    };
    assert_eq!(unsent(&thing), [retired("gone"), retired("rule.legacy")]);

    for (parameters, path) in [
        ("count: many", "count"),
        ("tier: c", "tier"),
        ("disk: [{size: 1}, {size: 2}]", "disk"),
        ("peerRef: {name: t}", "peerRef"),
        ("pinSecretRef: {name: s, key: k}", "pinSecretRef"),
    ] {
        let message = format!(
            "spec.forProvider.{path} of v1 has a value that the stored version cannot hold; change it"
        );
        assert_eq!(unsent(&to("v2", &at("v1", parameters))), [(true, message)]);
    }
}

#[test]
fn an_edit_through_one_version_wins_over_the_annotation() {
    let mut stored = to(
        "v2",
        &at("v1", "count: many, flag: true, zones: [a, a], gone: g"),
    );
    inputs(&mut stored)["count"] = 4.into();
    inputs(&mut stored)["zones"] = json!(["b"]);
    assert!(unsent(&stored).iter().all(|(blocks, _)| !blocks));
    assert_eq!(
        inputs(&mut to("v1", &stored)),
        &yaml("{count: '4', flag: true, zones: [b], gone: g}")
    );

    // A client of the old version neither sees nor loses what only the new one has.
    let mut old = to(
        "v1",
        &at(
            "v2",
            "fresh: f, net: [{cidr: a}, {cidr: b}], rule: [{port: 1, deny: true}, {port: 2}]",
        ),
    );
    inputs(&mut old)["net"]["cidr"] = "c".into();
    inputs(&mut old)["rule"] = yaml("[{port: 3}, {port: 2}, {port: 1}]");
    assert_eq!(
        inputs(&mut to("v2", &old)),
        &yaml(
            "{fresh: f, net: [{cidr: c}, {cidr: b}], rule: [{port: 3}, {port: 2}, {port: 1, deny: true}]}"
        )
    );
    inputs(&mut old).as_object_mut().unwrap().remove("net");
    assert_eq!(inputs(&mut to("v2", &old))["net"], Value::Null);
}

#[test]
fn a_value_that_became_a_secret_is_nowhere_in_the_new_version() {
    let mut old = at("v1", "note: hush, disk: [{size: 1}, {code: hush}]");
    old["spec"]["initProvider"] = yaml("{note: hush}");
    old["status"] = yaml("{atProvider: {note: hush, disk: [{code: hush}]}}");
    let stored = to("v2", &old);
    assert!(!stored.to_string().contains("hush"), "{stored}");

    // The object waits for its reference, also after a write through the old version.
    let mut stored = to("v2", &to("v1", &stored));
    let waits = (
        true,
        "a value became a secret and was dropped; set spec.forProvider.noteSecretRef".into(),
    );
    assert!(unsent(&stored).contains(&waits));
    inputs(&mut stored)["noteSecretRef"] = yaml("{name: s, key: k}");
    assert!(!unsent(&stored).contains(&waits));
}

#[test]
fn a_forged_annotation_cannot_give_a_field_another_type_or_reach_the_envelope() {
    let thing = at("v1", "name: n");
    let remainders = [
        json!({ "in": { "spec": { "in": { "forProvider": { "in": { "fresh": { "only": [1] } } } } } } }),
        json!({ "in": { "spec": { "in": { "managementPolicies": { "only": 5 } } } } }),
        json!({ "in": { "metadata": { "only": {} } } }),
        json!("nonsense"),
    ];
    for remainder in remainders {
        let mut forged = thing.clone();
        let memory = json!({ "format": 1, "versions": { "v2": remainder } });
        forged["metadata"]["annotations"][MEMORY] = memory.to_string().into();
        let stored = to("v2", &forged);
        assert_eq!(stored["spec"], to("v2", &thing)["spec"]);
        assert!(stored["metadata"]["name"] == "x" && unsent(&stored)[0].0);
    }
}

#[test]
fn the_annotation_never_outgrows_what_the_server_takes() {
    let large = "x".repeat(300_000);
    let mut thing = at("v1", "gone: g");
    thing["status"] = json!({ "atProvider": { "arn": large } });
    let stored = to("v2", &thing);
    assert!(stored.to_string().len() < 1000);
    assert_eq!(inputs(&mut to("v1", &stored))["gone"], "g");

    inputs(&mut thing)["gone"] = large.into();
    let stored = to("v2", &thing);
    assert!(stored.to_string().len() < 1000);
    assert!(unsent(&stored)[0].0);
}

#[test]
fn other_annotations_never_crowd_out_a_value_unnoticed() {
    let mut thing = at("v1", &format!("gone: {}", "g".repeat(100)));
    let mut losses = 0;
    for room in (0..400).step_by(7) {
        let filler = "x".repeat(256 * 1024 - "filler".len() - room);
        thing["metadata"]["annotations"] = json!({ "filler": filler });
        let stored = to("v2", &thing);
        let is_lost = to("v1", &stored)["spec"] != thing["spec"];
        let stops = unsent(&stored).iter().any(|(blocks, _)| *blocks);
        assert_eq!(stops, is_lost, "with {room} bytes of room");
        losses += usize::from(is_lost);
    }
    assert!((1..57).contains(&losses), "{losses}");
}

#[test]
fn a_review_converts_objects_of_any_shape_and_names_what_it_does_not_know() {
    let mut objects = vec![at("v2", "name: n")];
    for parameters in [
        "disk: []",
        "disk: 5",
        "disk: [null]",
        "net: [[]], rule: {a: 1}",
        "blob: 7",
    ] {
        objects.push(at("v1", parameters));
    }
    objects.push(yaml(
        "{apiVersion: demo.example.org/v1, kind: Thing, metadata: {name: x}, spec: 3}",
    ));
    let answer = |version: &str| {
        let request = json!({ "uid": "u", "desiredAPIVersion": format!("demo.example.org/{version}"), "objects": objects });
        review(json!({ "request": request }), |_, _| Some(&*THING))["response"].take()
    };
    let response = answer("v2");
    assert_eq!(
        (&response["uid"], &response["result"]["status"]),
        (&json!("u"), &json!("Success"))
    );
    let converted = response["convertedObjects"].as_array().unwrap();
    assert_eq!(converted.len(), objects.len());
    assert!(
        converted
            .iter()
            .all(|own| own["apiVersion"] == "demo.example.org/v2")
    );
    assert_eq!(
        answer("v9")["result"]["message"],
        "cannot convert a Thing: the kind has no version `v9`"
    );
}

fn convert(project: &Project, options: &str, objects: &[Value]) -> e2e::Run {
    let documents: String = objects.iter().map(|own| format!("---\n{own}\n")).collect();
    project.write("objects.yaml", documents);
    project.run(&format!(
        "convert --mappings @mappings @objects.yaml {options}"
    ))
}

#[test]
fn convert_prints_every_manifest_and_warns_of_what_is_unsent() {
    let project = upgrade::frozen();
    let other = yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}");
    let objects = [at("v1", "oldName: a, gone: g"), other.clone()];
    let run = convert(&project, "--to v2 --format json", &objects).ok();
    assert_eq!(e2e::json_lines(&run.out), [to("v2", &objects[0]), other]);
    assert_contains(
        &run.err,
        &["spec.forProvider.gone of v1 is not sent", "objects.yaml:2"],
    );
    assert_contains(
        &convert(&project, "--to v2", &objects).ok().out,
        &["newName: a"],
    );

    convert(&project, "--to v3", &objects).fails_with(&["no kind has the version v3"]);
    let run = convert(&project, "--to v2", &[at("v0", "")]).fails_with(&["has no version v0"]);
    assert_eq!(run.out, "");
}

#[test]
fn render_shows_what_the_stored_version_sends_for_an_old_manifest() {
    let project = Project::thing("a: optional string", "");
    project.run("--mappings @mappings --out @old").ok();
    project.set_thing("b: optional string", "fields: {b: {movedFrom: a}}");
    project
        .run("freeze @old --next v2 --mappings @mappings")
        .ok();
    assert_eq!(
        project.render(&[at("v1", "a: x")])[0]["configuration"]["b"],
        "x"
    );
}
