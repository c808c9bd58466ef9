//! External names and import IDs, in both directions.

use e2e::Project;
use e2e::project::object;
use serde_json::{Value, json};
use support::glue::{Id, Inputs, State, Subject};

const ATTRIBUTES: &str = "name: required string, project: optional computed string, path: computed string, port: optional number, title: optional string";

/// The external name, the import ID and the configured `name` of a `Thing` named `x`.
fn identity(keys: &str, rest: &str) -> Value {
    let meaning = Project::thing(ATTRIBUTES, keys)
        .render(&[object("Thing", "x", rest)])
        .remove(0);
    json!([
        meaning["externalName"],
        meaning["importId"],
        meaning["configuration"]["name"]
    ])
}

#[test]
fn a_name_that_the_user_chooses_feeds_its_field_and_the_id() {
    let keys = "metadataMapping: {name: name, nameValueTemplate: 'p/{{project}}/{{value}}'}, idTemplate: '{{name}}:{{port?}}'";
    assert_eq!(
        identity(keys, "spec: {forProvider: {project: a, port: 80}}"),
        json!(["x", "p/a/x:80", "p/a/x"])
    );
    let annotated = "{metadata: {annotations: {crossplane.io/external-name: Y}}, spec: {initProvider: {project: a}}}";
    assert_eq!(identity(keys, annotated), json!(["Y", "p/a/Y:", "p/a/Y"]));
    assert_eq!(
        identity("metadataMapping: {name: name}", "{}"),
        json!(["x", "x", "x"])
    );
}

#[test]
fn a_name_in_the_spec_beats_the_external_name_which_may_be_a_whole_id() {
    let attributes =
        "name: optional computed string, name_prefix: optional string, mount: optional string";
    let keys =
        "resourceID: {targetField: name, inSpec: true}, idTemplate: '[{{mount}}|kv]/data/{{name}}'";
    let project = Project::thing(attributes, keys);
    for (annotation, inputs, observed, expected) in [
        ("", "{}", "{}", "[x, kv/data/x, x]"),
        (
            "",
            "{name: team/App_1}",
            "{}",
            "[team/App_1, kv/data/team/App_1, team/App_1]",
        ),
        (
            "alias/y",
            "{mount: m}",
            "{}",
            "[alias/y, m/data/alias/y, alias/y]",
        ),
        ("y", "{name: z}", "{}", "[z, kv/data/y, z]"),
        ("m/data/a/b", "{}", "{}", "[a/b, m/data/a/b, a/b]"),
        ("m/data/z", "{name: z}", "{}", "[z, m/data/z, z]"),
        (
            "n/data/y",
            "{mount: m}",
            "{}",
            "[n/data/y, m/data/n/data/y, n/data/y]",
        ),
        // With a prefix, the provider makes the name up.
        ("", "{namePrefix: p}", "{}", "[~, ~, ~]"),
        ("", "{namePrefix: p}", "{name: p1}", "[p1, kv/data/p1, ~]"),
        ("p1", "{namePrefix: p}", "{}", "[p1, kv/data/p1, ~]"),
    ] {
        let rest = format!(
            "{{metadata: {{annotations: {{crossplane.io/external-name: '{annotation}'}}}}, \
             spec: {{forProvider: {inputs}}}, status: {{atProvider: {observed}}}}}"
        );
        let meaning = project.render(&[object("Thing", "x", &rest)]).remove(0);
        let found = json!([
            meaning["externalName"],
            meaning["importId"],
            meaning["configuration"]["name"]
        ]);
        assert_eq!(found, e2e::yaml(expected), "{rest}");
    }

    for (keys, fault) in [
        (
            "resourceID: {targetField: name, inSpec: true, valueTemplate: 'a/{{value}}'}",
            "has a template",
        ),
        (
            "resourceID: {targetField: path, inSpec: true}",
            "is assigned by the provider",
        ),
        (
            "resourceID: {targetField: name, inSpec: true}, fields: {name: {default: a}}",
            "in another way",
        ),
    ] {
        Project::thing(ATTRIBUTES, keys)
            .generate()
            .fails_with(&[fault]);
    }
}

#[test]
fn the_example_states_a_name_that_the_objects_own_could_not_be() {
    let keys = "resourceID: {targetField: name, inSpec: true}, fields: {name: {pattern: '^alias/[a-z]+$'}}";
    let project = Project::thing(ATTRIBUTES, keys).generated();
    let example = e2e::yaml(&project.output("examples", "_things.yaml"));
    let sent = &project.render(&[example])[0]["configuration"]["name"];
    assert!(sent.as_str().unwrap().starts_with("alias/"), "{sent}");
}

#[test]
fn a_name_that_the_server_picks_is_not_created_until_observed() {
    let keys = "serverGeneratedIDField: path, resourceID: {targetField: path, valueTemplate: 'p/{{project}}/t/{{value}}'}, metadataMapping: {name: name}";
    assert_eq!(identity(keys, "{}"), json!([null, null, "x"]));
    assert_eq!(
        identity(keys, "status: {atProvider: {path: p/123/t/7}}"),
        json!(["7", "p/123/t/7", "x"])
    );
    let adopted = "{metadata: {annotations: {crossplane.io/external-name: '8'}}, spec: {forProvider: {project: a}}}";
    assert_eq!(identity(keys, adopted), json!(["8", "p/a/t/8", "x"]));
    assert_eq!(
        identity(
            "",
            "{spec: {forProvider: {name: n1}}, status: {atProvider: {id: i-1}}}"
        ),
        json!(["i-1", "i-1", "n1"])
    );

    let descriptor = Project::thing(ATTRIBUTES, keys)
        .generated()
        .descriptor("things");
    let state =
        |path: &str| State::from_values(json!({ "path": path }).as_object().unwrap().clone());
    assert_eq!(
        descriptor.variants[0]
            .assigned_name(&state("p/1/t/9"))
            .unwrap()
            .as_deref(),
        Some("9")
    );
    assert!(
        descriptor.variants[0]
            .assigned_name(&state("other/9"))
            .is_err()
    );
    // Reading this as "not created" would create a second resource.
    let lacking = object(
        "Thing",
        "x",
        "metadata: {annotations: {crossplane.io/external-name: '8'}}",
    );
    assert!(
        Subject::new(&descriptor, &lacking)
            .unwrap()
            .import_id(&Inputs::default())
            .is_err()
    );
}

#[test]
fn an_id_made_of_inputs_does_not_stop_a_new_resource_from_being_created() {
    let find = |keys: &str, rest: &str| {
        let descriptor = Project::thing(ATTRIBUTES, keys)
            .generated()
            .descriptor("things");
        let thing = object("Thing", "x", rest);
        let subject = Subject::new(&descriptor, &thing).unwrap();
        (
            subject.import_id(&Inputs::default()).ok(),
            subject.must_exist().unwrap(),
        )
    };
    let (by_input, known) = ("idTemplate: '{{project}}'", Some(Id::Known("a".into())));
    assert_eq!(find(by_input, "{}"), (Some(Id::NotCreated), false));
    assert_eq!(
        find(by_input, "spec: {forProvider: {project: a}}"),
        (known.clone(), false)
    );
    assert_eq!(
        find(by_input, "status: {atProvider: {id: i, project: a}}"),
        (known, true)
    );
    let named = "metadata: {annotations: {crossplane.io/external-name: i}}";
    assert_eq!(find(by_input, named), (None, true));
    let by_user = format!("{by_input}, metadataMapping: {{name: name}}");
    assert_eq!(find(&by_user, named), (None, false));
}

#[test]
fn an_import_id_gives_back_the_external_name() {
    let descriptor = Project::thing(
        ATTRIBUTES,
        "metadataMapping: {name: name}, idTemplate: '{{project}}/{{name}}/{{title}}'",
    )
    .generated()
    .descriptor("things");
    let thing = object(
        "Thing",
        "x",
        "spec: {forProvider: {project: a/b, title: c/d}}",
    );
    let subject = Subject::new(&descriptor, &thing).unwrap();
    assert_eq!(
        subject.import_id(&Inputs::default()).unwrap(),
        Id::Known("a/b/x/c/d".into())
    );
    assert_eq!(
        subject
            .external_name_for("a/b/e/f/c/d", &Inputs::default())
            .unwrap(),
        "e/f"
    );
    assert!(
        subject
            .external_name_for("z/b/e/c/d", &Inputs::default())
            .is_err()
    );
}

#[test]
fn an_unresolved_reference_never_picks_the_other_side_of_a_choice() {
    let keys = "idTemplate: '[{{project}}|none]', resourceReferences: [{tfField: project, gvk: {group: demo.example.org, version: v1, kind: Thing}}]";
    assert_eq!(identity(keys, "spec: {forProvider: {name: n1}}")[1], "none");
    assert_eq!(
        identity(
            keys,
            "spec: {forProvider: {name: n1, projectRef: {name: missing}}}"
        )[1],
        Value::Null
    );
}

#[test]
fn a_parent_falls_back_to_the_object_and_then_to_its_namespace() {
    let project = Project::thing(
        "folder: optional string, org: optional string",
        "containers: [{type: folder, tfField: folder, valueTemplate: 'folders/{{value}}'}, {type: organization, tfField: org}]",
    );
    let namespace = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "default", "annotations": { "example.org/folder-id": "1" } } });
    let parents = |rest: &str| {
        let configuration = project
            .render(&[namespace.clone(), object("Thing", "x", rest)])
            .remove(0)["configuration"]
            .take();
        json!([configuration["folder"], configuration["org"]])
    };
    assert_eq!(parents("{}"), json!(["folders/1", null]));
    assert_eq!(
        parents("metadata: {annotations: {example.org/organization-id: '2'}}"),
        json!([null, "2"])
    );
    assert_eq!(
        parents(
            "{metadata: {annotations: {example.org/folder-id: '3'}}, spec: {forProvider: {org: '4'}}}"
        ),
        json!([null, "4"])
    );
    for two in [
        "spec: {forProvider: {org: '4', folder: '5'}}",
        "metadata: {annotations: {example.org/folder-id: '3', example.org/organization-id: '2'}}",
    ] {
        project
            .try_render(&[object("Thing", "x", two)])
            .fails_with(&["both name a parent"]);
    }
}

#[test]
fn the_location_picks_the_terraform_type() {
    let project = Project::new(
        "{regional: {name: required string, region: required string, tier: optional string}, global: {name: required string}, member: {of: required string}}",
        "- {name: regional, kind: Address, locationality: regional, metadataMapping: {name: name}, idTemplate: 'r/{{region}}/{{name}}'}
- {name: global, kind: Address, locationality: global, metadataMapping: {name: name}, idTemplate: 'g/{{name}}'}
- name: member
  kind: User
  resourceReferences: [{tfField: of, gvk: {group: demo.example.org, version: v1, kind: Address}, valueTemplate: '{{location}}/{{value}}'}]",
    );
    let address = |spec: &str| {
        object(
            "Address",
            "x",
            &format!("spec: {{forProvider: {{{spec}}}}}"),
        )
    };
    let meanings = project.render(&[
        address("location: us-east1, tier: t"),
        object("User", "u", "spec: {forProvider: {ofRef: {name: x}}}"),
    ]);
    assert_eq!(
        (
            &meanings[0]["importId"],
            &meanings[0]["configuration"]["region"]
        ),
        (&json!("r/us-east1/x"), &json!("us-east1"))
    );
    assert_eq!(meanings[1]["configuration"]["of"], "us-east1/x");
    assert_eq!(
        project.render(&[address("location: global")])[0]["terraformType"],
        "global"
    );
    project
        .try_render(&[address("location: global, tier: t")])
        .fails_with(&["tier is not an input of global"]);
    project
        .try_render(&[address("location: us-east1-b")])
        .fails_with(&["must be `global` or a region"]);
}
