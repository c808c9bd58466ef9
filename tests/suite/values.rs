//! The right value reaches the provider, for the right resource, or the object is refused by name.

use e2e::project::THING;
use e2e::project::{object, schema_at};
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};
use support::glue::{Inputs, PathStep, State, Subject};

/// What `render` says of one Thing.
fn meaning(project: &Project, rest: &str) -> Value {
    project.render(&[object("Thing", "x", rest)]).remove(0)
}

/// Its arguments.
fn sent(project: &Project, rest: &str) -> Value {
    let mut body = meaning(project, rest)["configuration"].take();
    body.as_object_mut().unwrap().remove("lifecycle");
    body
}

#[track_caller]
fn refused(project: &Project, rest: &str, parts: &[&str]) {
    project
        .try_render(&[object("Thing", "x", rest)])
        .fails_with(parts);
}

/// What late initialisation adds to a Thing, given its state.
fn late(project: &Project, rest: &str, state: &str) -> Value {
    project.generate().ok();
    let (descriptor, thing) = (project.descriptor("things"), object("Thing", "x", rest));
    let state = State::from_values(yaml(state).as_object().unwrap().clone());
    let subject = Subject::new(&descriptor, &thing).unwrap();
    subject.late_initialization(&state).unwrap().into()
}

#[test]
fn a_default_comes_last_and_only_to_an_unset_field() {
    let project = Project::thing(
        "x: required number, note: optional string, project: optional string, rule: {_: list, cidr: optional string, port: optional number}",
        "containers: [{type: project, tfField: project}], idTemplate: '{{project}}/{{x}}',
         fields: {x: {default: 1}, project: {default: p}, rule: {default: [{cidr: a}, {cidr: 0.0.0.0/0}]}, rule.port: {default: 80}}",
    );
    let defaults = "{x: 1, project: p, rule: [{cidr: a, port: 80}, {cidr: 0.0.0.0/0, port: 80}]}";
    assert_eq!(sent(&project, "{}"), yaml(defaults));
    assert_eq!(meaning(&project, "{}")["importId"], "p/1");

    let stated = "{metadata: {annotations: {example.org/project-id: q}}, spec: {forProvider: {rule: [{cidr: b}]}, initProvider: {x: 5}}}";
    let expected = "{x: 5, project: q, rule: [{cidr: b, port: 80}], lifecycle: {prevent_destroy: true, ignore_changes: [x]}}";
    assert_eq!(meaning(&project, stated)["configuration"], yaml(expected));
    assert_eq!(meaning(&project, stated)["importId"], "q/5");
    assert_eq!(
        sent(&project, "spec: {forProvider: {rule: []}}")["rule"],
        json!([])
    );

    let crd = project.generated().crd("things");
    assert_eq!(
        schema_at(&crd, "spec.forProvider.x")["default"],
        Value::Null
    );
    assert_eq!(
        schema_at(&crd, "spec")["x-kubernetes-validations"],
        Value::Null
    );
}

#[test]
fn rules_on_annotations_and_ignored_fields_have_their_effect() {
    let project = Project::thing(
        "x: optional bool, y: optional string, off: optional bool, fixed: required string, opts: {_: list max=1, mode: optional string}",
        "directives: [x, y, 'off'], ignoredFields: ['off', fixed, opts],
         fields: {x: {default: true}, y: {enum: [a]}, fixed: {default: f}, opts.mode: {default: m}}",
    );
    assert_eq!(
        sent(&project, "{}"),
        yaml("{x: true, fixed: f, opts: [{mode: m}]}")
    );
    let annotated = "metadata: {annotations: {example.org/x: 'false', example.org/y: a, example.org/off: 'false'}}";
    assert_eq!(
        sent(&project, annotated),
        yaml("{x: false, y: a, off: false, fixed: f, opts: [{mode: m}]}")
    );
    refused(
        &project,
        "metadata: {annotations: {example.org/y: zzz}}",
        &["`example.org/y` does not meet the `enum`"],
    );
    assert_eq!(
        schema_at(&project.generated().crd("things"), "status.atProvider.off"),
        &Value::Null
    );
}

#[test]
fn timeouts_are_sent_however_they_are_stated() {
    let attributes = "timeouts: {_: single, create: optional string, delete: optional string}";
    let annotated = "metadata: {annotations: {example.org/timeouts-create: 3h}}";
    for keys in [
        "timeouts: {create: 3h}",
        "fields: {timeouts.create: {default: 3h}}",
        "directives: [timeouts.create]",
    ] {
        assert_eq!(
            sent(&Project::thing(attributes, keys), annotated),
            yaml("timeouts: {create: 3h}"),
            "{keys}"
        );
    }
    assert_eq!(
        sent(
            &Project::thing(attributes, "directives: [timeouts.create]"),
            "{}"
        ),
        json!({})
    );
    let shown = Project::thing(attributes, "fields: {timeouts: {readOnly: false}}");
    shown
        .generate()
        .fails_with(&["has no effect", "`timeouts`"]);
    Project::thing(attributes, "timeouts: {create: 3 hours}")
        .generate()
        .fails_with(&["is not a duration"]);
}

#[test]
fn no_required_argument_goes_missing() {
    let labelled = Project::thing(
        "labels: 'required [map, string]'",
        "metadataMapping: {labels: labels}",
    );
    assert_eq!(sent(&labelled, "{}"), yaml("labels: {}"));

    for keys in [
        "ignoredFields: [owner]",
        "fields: {owner: {readOnly: true}}",
        "fields: {owner: {required: false}}",
    ] {
        let project = Project::thing("owner: required string", keys);
        refused(&project, "{}", &["spec.forProvider.owner"]);
        assert_eq!(
            sent(&project, "spec: {managementPolicies: [Observe]}"),
            json!({}),
            "{keys}"
        );
    }

    let referring = Project::thing(
        "owner: required string",
        &format!("resourceReferences: [{{tfField: owner, {THING}}}]"),
    );
    let optional = "spec: {forProvider: {ownerRef: {name: gone, policy: {resolution: Optional}}}}";
    refused(
        &referring,
        optional,
        &["spec.forProvider.owner is required"],
    );
}

#[test]
fn an_object_that_only_observes_needs_the_parts_of_its_id() {
    let keys = "metadataMapping: {name: name}, idTemplate: 'groups/{{group}}/{{name}}'";
    let observing = "spec: {managementPolicies: [Observe]}";
    for group in ["required", "optional computed"] {
        let project = Project::thing(
            &format!("name: required string, group: {group} string"),
            keys,
        );
        refused(&project, observing, &["group"]);
    }
    let crd = Project::thing("name: required string, group: required string", keys)
        .generated()
        .crd("things");
    let rule = &schema_at(&crd, "spec")["x-kubernetes-validations"][0]["rule"];
    assert_eq!(
        rule,
        "has(self.forProvider.group) || (has(self.initProvider) && has(self.initProvider.group))"
    );
}

#[test]
fn an_empty_list_of_refs_empties_its_field() {
    let project = Project::thing(
        "parts: 'required [set, string]'",
        &format!("resourceReferences: [{{tfField: parts, {THING}}}]"),
    );
    for spec in ["parts: [stale], partsRefs: []", "partsRefs: []"] {
        assert_eq!(
            sent(&project, &format!("spec: {{forProvider: {{{spec}}}}}")),
            yaml("parts: []")
        );
    }
}

#[test]
fn a_location_picks_its_type_by_its_ending() {
    let project = Project::new(
        "{regional: {region: optional string}, zonal: {zone: optional string}}",
        "- {name: regional, kind: Thing, locationality: regional}\n- {name: zonal, kind: Thing, locationality: zonal}",
    );
    let cases = [
        ("regional", ["europe-west1", "x-north-east1", "us-east-1"]),
        ("zonal", ["europe-west1-b", "x-north-east1-b", "us-east-1a"]),
    ];
    for (expected, locations) in cases {
        for location in locations {
            let spec = format!("spec: {{forProvider: {{location: {location}}}}}");
            assert_eq!(
                meaning(&project, &spec)["terraformType"],
                expected,
                "{location}"
            );
        }
    }
}

#[test]
fn a_list_that_localities_key_differently_is_a_plain_list() {
    let attributes = "{rule: {_: list, a: required string, b: required string}}";
    let entry = |name: &str, key: &str| {
        format!(
            "- {{name: {name}, kind: Thing, locationality: {name}, fields: {{rule: {{listMapKeys: [{key}]}}}}}}\n"
        )
    };
    for (key, list_type) in [("a", Some("map")), ("b", None)] {
        let project = Project::new(
            &format!("{{regional: {attributes}, zonal: {attributes}}}"),
            &(entry("regional", "a") + &entry("zonal", key)),
        );
        let crd = project.generated().crd("things");
        let rule = e2e::project::schema_at(&crd, "spec.forProvider.rule");
        assert_eq!(rule["x-kubernetes-list-type"].as_str(), list_type);
    }
}

#[test]
fn the_location_that_picks_the_type_cannot_be_renamed() {
    let keys = "locationality: regional, fields: {location: {rename: place}}";
    Project::thing("location: required string", keys)
        .generate()
        .fails_with(&["`location` cannot be renamed"]);
}

#[test]
fn a_prefix_is_added_once() {
    let attributes = "parent: required string, name: computed string";
    let container = "containers: [{type: folder, tfField: parent, valueTemplate: 'folders/{{value}}'}], serverGeneratedIDField: name";
    for identity in [
        "resourceID: {targetField: name, valueTemplate: 'folders/{{value}}'}",
        "idTemplate: 'folders/{{name}}'",
    ] {
        let project = Project::thing(attributes, &format!("{container}, {identity}"));
        for prefix in ["", "folders/"] {
            let annotations = format!(
                "example.org/folder-id: '{prefix}123', crossplane.io/external-name: '{prefix}456'"
            );
            let meaning = meaning(
                &project,
                &format!("metadata: {{annotations: {{{annotations}}}}}"),
            );
            assert_eq!(meaning["configuration"]["parent"], "folders/123");
            assert_eq!(meaning["importId"], "folders/456");
        }
    }
    // A chosen name might really start so, and then the other reading is another resource.
    let chosen = Project::thing(
        "path: required string",
        "metadataMapping: {name: path, nameValueTemplate: 'kv/{{value}}'}",
    );
    refused(
        &chosen,
        "metadata: {annotations: {crossplane.io/external-name: kv/a}}",
        &["crossplane.io/external-name", "already has the prefix"],
    );
}

#[test]
fn an_assigned_name_may_hold_a_slash() {
    let project = Project::thing(
        "name: computed string, project: required string",
        "serverGeneratedIDField: name, resourceID: {targetField: name, valueTemplate: 'projects/{{project}}/params/{{value}}'}",
    );
    let observed = meaning(
        &project,
        "{spec: {forProvider: {project: p}}, status: {atProvider: {name: projects/p/params/scale/up}}}",
    );
    assert_eq!(observed["externalName"], "scale/up");
    assert_eq!(observed["importId"], "projects/p/params/scale/up");
}

#[test]
fn a_kind_from_another_folder_gives_its_chosen_name_and_never_a_guess() {
    let project = Project::thing(
        "key: optional string",
        "resourceReferences: [{tfField: key, gvk: {group: other.example.com, version: v1, kind: Key}}]",
    );
    let referrer = object("Thing", "x", "spec: {forProvider: {keyRef: {name: k}}}");
    for (id, expected) in [
        ("k", "k"),
        ("rings/r/keys/k", "k"),
        ("key-0a1b", "(unresolved)"),
    ] {
        let mut key = object("Key", "k", &format!("status: {{atProvider: {{id: {id}}}}}"));
        key["apiVersion"] = "other.example.com/v1".into();
        assert_eq!(
            project.render(&[key, referrer.clone()])[0]["configuration"]["key"],
            expected
        );
    }
}

fn topics(form: &str) -> Project {
    Project::new(
        "{topic: {id: optional computed string, name: required string, project: optional computed string},
          grant: {id: optional computed string, topic: required string, project: optional computed string, role: required string,
                  member: required string, condition: {_: list max=1, title: required string}},
          audit: {id: optional computed string, topic: required string, service: required string}}",
        &format!(
            "- {{name: topic, kind: Topic, metadataMapping: {{name: name}}, idTemplate: 'projects/{{{{project}}}}/topics/{{{{name}}}}',
                containers: [{{type: project, tfField: project}}],
                iamConfig: {{policyMemberName: grant, auditConfigName: audit, supportsConditions: true, referenceField: {{name: topic, type: {form}}}}}}}"
        ),
    )
}

#[test]
fn a_grant_lands_in_the_project_of_its_target() {
    let project = topics("name");
    let topic = object(
        "Topic",
        "orders",
        "metadata: {annotations: {example.org/project-id: team-a}}",
    );
    let rendered = |inputs: &str| {
        let rest = format!(
            "{{metadata: {{annotations: {{example.org/project-id: team-b}}}}, spec: {{forProvider: {{role: r, member: m, {inputs}}}}}}}"
        );
        project
            .render(&[topic.clone(), object("TopicIAMMember", "grant", &rest)])
            .remove(1)
    };
    let by_reference = rendered("topicRef: {name: orders}");
    assert_eq!(by_reference["configuration"]["topic"], "orders");
    assert_eq!(by_reference["configuration"]["project"], "team-a");
    assert_eq!(
        rendered("topic: orders")["configuration"]["project"],
        "team-b"
    );
    let elsewhere = rendered("topicRef: {name: orders}, project: team-c");
    assert_contains(
        &elsewhere["unresolved"].to_string(),
        &["`project` differs from the target's"],
    );
}

#[test]
fn a_grant_is_imported_in_the_form_that_its_importer_takes() {
    let project = topics("id");
    let cases = [
        (
            "Member",
            "role: roles/v, member: 'user:a'",
            "T/roles/v/user:a",
            "T roles/v user:a",
        ),
        (
            "Member",
            "role: roles/v, member: 'user:a'",
            "T roles/v user:a",
            "T roles/v user:a",
        ),
        (
            "Member",
            "role: roles/v, member: 'user:a', condition: {title: c}",
            "T/roles/v/user:a/c//true",
            "T roles/v user:a c",
        ),
        ("AuditConfig", "service: all", "T/audit_config/all", "T all"),
    ];
    let whole = |text: &str| text.replacen('T', "projects/a/topics/t", 1);
    for (kind, inputs, name, expected) in cases {
        let mut grant = object(
            &format!("TopicIAM{kind}"),
            "grant",
            &format!("spec: {{forProvider: {{topic: t, {inputs}}}}}"),
        );
        grant["metadata"]["annotations"]["crossplane.io/external-name"] = whole(name).into();
        assert_eq!(project.render(&[grant])[0]["importId"], whole(expected));
    }
}

#[test]
fn every_digit_and_every_argument_name_survives() {
    let project = Project::thing(
        "serial: optional number, count: optional number, lifecycle: optional string",
        "fields: {serial: {type: string}}",
    );
    let spec = "spec: {forProvider: {serial: '123456789012345678901234567890', count: 3, lifecycle: prod}}";
    let expected = "{serial: '123456789012345678901234567890', _: {count: 3, lifecycle: prod}, lifecycle: {prevent_destroy: true}}";
    assert_eq!(meaning(&project, spec)["configuration"], yaml(expected));
    assert_eq!(
        late(&project, "{}", "{serial: 1.2345678901234568e29, count: 2}"),
        yaml("count: 2")
    );
}

#[test]
fn plain_arguments_are_not_escaped_and_their_paths_are_data() {
    let project =
        Project::thing("count: optional number, tags: 'optional [map, string]'", "").generated();
    let descriptor = project.descriptor("things");
    let thing = object(
        "Thing",
        "x",
        "spec: {forProvider: {count: 1, tags: {a: '${x}'}}, initProvider: {tags: {b.c: d}}}",
    );
    let arguments = Subject::new(&descriptor, &thing)
        .unwrap()
        .arguments(&Inputs::default())
        .unwrap();
    assert_eq!(
        arguments.expose(),
        &yaml("{count: 1, tags: {a: '${x}', b.c: d}}")
    );
    assert_eq!(
        arguments.ignore_changes(),
        [[
            PathStep::Attribute("tags".into()),
            PathStep::Key("b.c".into())
        ]]
    );
}

#[test]
fn late_initialisation_copies_only_what_stays_valid() {
    let project = Project::thing(
        "limit: optional computed number, tier: optional computed string, ingress: 'optional computed [set, [object, {port: number, self: bool}]]',
         rule: {_: list, tier: optional string, days: optional number}, zone: optional computed string, zone_id: optional computed string,
         sid: optional computed string, sid_prefix: optional computed string",
        "fields: {limit: {minimum: -1}, tier: {pattern: '^[a-z]+$'}, rule.tier: {enum: [a]}}",
    );
    let state = "{limit: 5, tier: a, ingress: [{port: 0, self: false}], rule: [{tier: a, days: 0}], zone: z, zone_id: z1, sid: s1, sid_prefix: s}";
    let copied = "{limit: 5, tier: a, ingress: [{port: 0, self: false}], rule: [{tier: a}], zone: z, sid: s1}";
    assert_eq!(late(&project, "{}", state), yaml(copied));
    // A list without a member that it has would mean something else.
    assert_eq!(
        late(
            &project,
            "{}",
            "{limit: -2, tier: A, rule: [{tier: b, days: 1}]}"
        ),
        json!({})
    );
    assert_eq!(
        late(
            &project,
            "spec: {initProvider: {sidPrefix: s}}",
            "{sid: s1, sid_prefix: s}"
        ),
        json!({})
    );
}

#[test]
fn every_example_renders() {
    let cases = [
        (
            "priority: required number",
            "metadataMapping: {name: priority}, resourceID: {targetField: priority}",
        ),
        (
            "priority: required number, uid: computed string",
            "metadataMapping: {name: priority}, serverGeneratedIDField: uid",
        ),
        (
            "name: required string",
            "metadataMapping: {name: name}, fields: {name: {enum: [Only]}}",
        ),
        (
            "force: required bool, project: required string",
            "directives: [force], containers: [{type: project, tfField: project}]",
        ),
    ];
    for (attributes, keys) in cases {
        let project = Project::thing(attributes, keys).generated();
        assert_eq!(
            project
                .render(&[yaml(&project.output("examples", "_things.yaml"))])
                .len(),
            1,
            "{keys}"
        );
    }
}
