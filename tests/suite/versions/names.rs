//! An object keeps its resource when the next version names resources in another way.

use e2e::project::object;
use e2e::round_trip::{self, converted};
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};
use support::glue::conversion::Unsent;
use support::glue::{Descriptor, EXTERNAL_NAME, Id, Inputs, Subject};

const MEMORY: &str = "example.org/conversion";
const ATTRIBUTES: &str = "role_name: required string, path: optional string, ttl: optional number";
const NAMED: &str = "resourceID: {targetField: role_name}, idTemplate: 'roles/{{role_name}}'";
const OBSERVED: &str = "status: {atProvider: {id: roles/ci, roleName: ci}}";

/// Frozen at v1 with the first keys, and stored as v2 with the second.
fn upgraded(attributes: &str, old: &str, new: &str) -> Project {
    let project = Project::thing(attributes, old).kept_as_old();
    project.set_thing(attributes, new);
    project
        .run("freeze @old --next v2 --mappings @mappings Thing")
        .ok();
    project.generated()
}

fn gaining_a_name() -> Descriptor {
    upgraded(ATTRIBUTES, "", NAMED).descriptor("things")
}

fn thing(external_name: Option<&str>, parameters: &str, status: &str) -> Value {
    let mut thing = object(
        "Thing",
        "x",
        &format!("{{spec: {{forProvider: {{{parameters}}}}}, {status}}}"),
    );
    if let Some(name) = external_name {
        thing["metadata"]["annotations"][EXTERNAL_NAME] = name.into();
    }
    thing
}

fn external_name(thing: &Value) -> Option<&str> {
    thing["metadata"]["annotations"][EXTERNAL_NAME].as_str()
}

/// What the provider is sent for an attribute.
fn sent(descriptor: &Descriptor, thing: &Value, pointer: &str) -> Value {
    let subject = Subject::new(descriptor, thing).unwrap();
    let arguments = subject.arguments(&Inputs::default()).unwrap();
    arguments.expose().pointer(pointer).cloned().unwrap()
}

fn without_memory(mut thing: Value) -> Value {
    let annotations = thing["metadata"]["annotations"].as_object_mut();
    annotations.unwrap().remove(MEMORY);
    thing
}

#[test]
fn the_name_in_the_spec_becomes_the_external_name_whatever_that_was() {
    let descriptor = gaining_a_name();
    for (annotation, parameters, status) in [
        ("roles/ci", "roleName: ci", OBSERVED),
        ("ci", "roleName: ci", OBSERVED),
        ("7f3a", "roleName: ci", "status: {atProvider: {id: 7f3a}}"),
        // Restored from a backup, which has no status.
        ("roles/ci", "roleName: ci", ""),
        // These two only observe.
        ("roles/ci", "", OBSERVED),
        ("roles/ci", "", ""),
    ] {
        let old = thing(Some(annotation), parameters, status);
        let stored = converted(&descriptor, &old, "v2");
        assert_eq!(descriptor.unsent(&stored), [], "{stored}");
        assert_eq!(converted(&descriptor, &stored, "v1"), old);

        let stored = without_memory(stored);
        assert_eq!(external_name(&stored), Some("ci"), "{old}");
        assert_eq!(sent(&descriptor, &stored, "/role_name"), "ci");
        let id = Subject::new(&descriptor, &stored).and_then(|it| it.import_id(&Inputs::default()));
        assert_eq!(id.unwrap(), Id::Known("roles/ci".into()));
    }
    let usual = thing(Some("roles/ci"), "roleName: ci", OBSERVED);
    let stored = converted(&descriptor, &usual, "v2");
    assert_eq!(stored["metadata"]["annotations"][MEMORY], Value::Null);
}

#[test]
fn a_new_object_of_the_old_version_gets_its_name_and_adopts_nothing() {
    let descriptor = gaining_a_name();
    for name in ["ci", "x"] {
        let old = thing(None, &format!("roleName: {name}"), "");
        let stored = converted(&descriptor, &old, "v2");
        assert_eq!(external_name(&stored), None);
        assert_eq!(sent(&descriptor, &stored, "/role_name"), name);
        assert_eq!(descriptor.unsent(&stored), []);
        assert_eq!(converted(&descriptor, &stored, "v1"), old);
    }
}

#[test]
fn an_object_of_the_new_version_shows_its_name_to_old_clients() {
    let descriptor = gaining_a_name();
    let mut new = thing(Some("ci"), "", "status: {atProvider: {id: roles/ci}}");
    new["apiVersion"] = "demo.example.org/v2".into();
    let old = converted(&descriptor, &new, "v1");
    assert_eq!(old, thing(Some("roles/ci"), "roleName: ci", OBSERVED));

    // Pointed at another resource, and written through the old version before a reconcile.
    new["metadata"]["annotations"][EXTERNAL_NAME] = "cd".into();
    let old = converted(&descriptor, &new, "v1");
    assert_eq!(external_name(&old), Some("roles/cd"));
    assert_eq!(converted(&descriptor, &old, "v2"), new);
}

#[test]
fn renaming_through_the_old_version_does_not_point_the_object_at_another_resource() {
    let descriptor = gaining_a_name();
    let renamed = thing(Some("roles/ci"), "roleName: admin", OBSERVED);
    let stored = converted(&descriptor, &renamed, "v2");
    assert_eq!(external_name(&stored), Some("ci"));
    let unsent = descriptor.unsent(&stored);
    assert!(matches!(unsent[..], [Unsent::Renamed { .. }]) && unsent[0].blocks_changes());
    assert_eq!(converted(&descriptor, &stored, "v1"), renamed);
    assert_eq!(descriptor.unsent(&without_memory(stored)), []);

    // With the external name too, it is meant.
    let moved = thing(Some("roles/admin"), "roleName: admin", OBSERVED);
    let stored = converted(&descriptor, &moved, "v2");
    assert_eq!(external_name(&stored), Some("admin"));
    assert_eq!(descriptor.unsent(&stored), []);
}

#[test]
fn an_object_that_an_earlier_release_stored_with_its_old_name_says_which_to_set() {
    let descriptor = gaining_a_name();
    let name = json!({ "in": { "roleName": { "only": "ci" } } });
    let parts = json!({ "spec": { "in": { "forProvider": name } }, "status": { "in": { "atProvider": name } } });
    let mut stored = thing(Some("roles/ci"), "", "status: {atProvider: {id: roles/ci}}");
    stored["apiVersion"] = "demo.example.org/v2".into();
    stored["metadata"]["annotations"][MEMORY] =
        (json!({ "format": 1, "versions": { "v1": { "in": parts } } }).to_string()).into();

    let unsent = descriptor.unsent(&stored);
    assert!(unsent.len() == 1 && unsent[0].blocks_changes());
    assert_contains(&unsent[0].to_string(), &[EXTERNAL_NAME, "to `ci`"]);
    // A write through the old version mends it too.
    let old = converted(&descriptor, &stored, "v1");
    assert_eq!(old, thing(Some("roles/ci"), "roleName: ci", OBSERVED));
    stored["metadata"]["annotations"][EXTERNAL_NAME] = "ci".into();
    assert_eq!(descriptor.unsent(&stored), []);
}

#[test]
fn a_template_a_nested_field_and_a_reference_can_give_the_name() {
    let wrapped = "resourceID: {targetField: role_name, valueTemplate: '{{path}}-{{value}}'}";
    let descriptor = upgraded(ATTRIBUTES, "", wrapped).descriptor("things");
    let of = |name: &str| {
        let old = thing(Some("1"), &format!("roleName: {name}, path: team"), "");
        converted(&descriptor, &old, "v2")
    };
    assert_eq!(external_name(&of("team-ci")), Some("ci"));
    assert_eq!(sent(&descriptor, &of("team-ci"), "/role_name"), "team-ci");
    assert_eq!(descriptor.unsent(&of("team-ci")), []);
    let unfit = descriptor.unsent(&of("other-ci"));
    assert!(matches!(unfit[..], [Unsent::Unfit { .. }]));

    let nested = "meta: {_: list max=1, name: optional string, note: optional string}";
    let project = upgraded(nested, "", "resourceID: {targetField: meta.name}");
    let descriptor = project.descriptor("things");
    let old = thing(Some("default/ci"), "meta: {name: ci, note: n}", "");
    let stored = converted(&descriptor, &old, "v2");
    assert_eq!(sent(&descriptor, &stored, "/meta/0/name"), "ci");
    assert_eq!(descriptor.unsent(&stored), []);

    let linked = format!(
        "resourceReferences: [{{tfField: role_name, {}}}]",
        e2e::project::THING
    );
    let descriptor = upgraded(ATTRIBUTES, &linked, NAMED).descriptor("things");
    let resolved = thing(Some("roles/ci"), "roleNameRef: {name: t}", OBSERVED);
    let stored = converted(&descriptor, &resolved, "v2");
    assert_eq!(external_name(&stored), Some("ci"));
    assert_eq!(descriptor.unsent(&stored), []);
    let waiting = thing(None, "roleNameRef: {name: t}", "");
    assert!(descriptor.unsent(&converted(&descriptor, &waiting, "v2"))[0].blocks_changes());
}

#[test]
fn a_kind_that_loses_its_resource_id_gets_the_name_in_its_spec() {
    let descriptor = upgraded(ATTRIBUTES, NAMED, "").descriptor("things");
    for status in ["status: {atProvider: {id: roles/ci}}", ""] {
        let stored = converted(&descriptor, &thing(Some("ci"), "", status), "v2");
        assert_eq!(external_name(&stored), Some("roles/ci"));
        assert_eq!(stored["spec"]["forProvider"], yaml("{roleName: ci}"));
        assert_eq!(descriptor.unsent(&stored), []);
    }
    let stored = converted(&descriptor, &thing(None, "", ""), "v2");
    assert_eq!(external_name(&stored), None);
    assert_eq!(sent(&descriptor, &stored, "/role_name"), "x");
}

#[test]
fn a_name_that_is_the_external_name_in_both_versions_moves_out_of_the_spec_and_back() {
    let in_spec = NAMED.replace("role_name}, id", "role_name, inSpec: true}, id");
    for (old, stated) in [
        (&*in_spec, "roleName: ci"),
        ("", "roleName: ci"),
        (NAMED, ""),
    ] {
        let new = if old == in_spec { NAMED } else { &in_spec };
        let descriptor = upgraded(ATTRIBUTES, old, new).descriptor("things");
        let name = if old.is_empty() { "roles/ci" } else { "ci" };
        let status = if stated.is_empty() {
            "status: {atProvider: {id: roles/ci}}"
        } else {
            OBSERVED
        };
        let made = thing(Some(name), stated, status);
        let stored = converted(&descriptor, &made, "v2");
        assert_eq!(external_name(&stored), Some("ci"), "{old}");
        assert_eq!(sent(&descriptor, &stored, "/role_name"), "ci");
        assert_eq!(descriptor.unsent(&stored), []);
        assert_eq!(converted(&descriptor, &stored, "v1"), made);

        let fresh = converted(&descriptor, &thing(None, stated, ""), "v2");
        assert_eq!(external_name(&fresh), None);
        let expected = if stated.is_empty() { "x" } else { "ci" };
        assert_eq!(sent(&descriptor, &fresh, "/role_name"), expected);
    }
}

#[test]
fn random_objects_go_there_and_back_and_diff_does_not_say_that_the_name_is_lost() {
    let by_path = "resourceID: {targetField: path}";
    let prefixed = "resourceID: {targetField: role_name, valueTemplate: 'a/{{value}}'}";
    for (old, new) in [
        ("", NAMED),
        (NAMED, ""),
        (by_path, NAMED),
        (NAMED, prefixed),
    ] {
        let project = upgraded(ATTRIBUTES, old, new);
        let kind = e2e::kinds(&project.path("mappings")).remove(0);
        let descriptor = kind.descriptor.as_ref().unwrap();
        let trips = round_trip::check(&kind, 0..100);
        assert!(trips.len() > 100);
        for [mut named, _] in trips {
            named["metadata"]["annotations"][EXTERNAL_NAME] = "roles/ci".into();
            let from = &named["apiVersion"].as_str().unwrap()["demo.example.org/".len()..];
            let there = converted(descriptor, &named, if from == "v1" { "v2" } else { "v1" });
            assert_eq!(converted(descriptor, &there, from), named);
        }
        let report = project.run("diff @old @out").out;
        assert!(!report.contains("cannot hold"), "{report}");
    }
}
