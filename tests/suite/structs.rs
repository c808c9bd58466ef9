//! From Terraform's schema to the three structs and the CRD around them.

use e2e::project::schema_at;
use e2e::{Project, assert_contains};
use serde_json::{Value, json};

const STRUCTS: [&str; 3] = ["spec.forProvider", "spec.initProvider", "status.atProvider"];

fn keys(crd: &Value) -> [String; 3] {
    STRUCTS.map(|own| {
        Vec::from_iter(
            schema_at(crd, own)["properties"]
                .as_object()
                .unwrap()
                .keys()
                .cloned(),
        )
        .join(" ")
    })
}

fn messages(crd: &Value) -> Vec<&str> {
    let rules = schema_at(crd, "spec")["x-kubernetes-validations"]
        .as_array()
        .into_iter()
        .flatten();
    rules
        .map(|rule| rule["message"].as_str().unwrap())
        .collect()
}

/// The type in a few words.
fn shape(schema: &Value) -> String {
    match (schema.get("items"), schema.get("additionalProperties")) {
        (Some(items), _) => format!(
            "{} {}",
            schema["x-kubernetes-list-type"].as_str().unwrap_or("list"),
            shape(items)
        ),
        (_, Some(values)) => format!("map {}", shape(values)),
        _ if schema.is_null() => "missing".into(),
        _ => schema["type"].as_str().unwrap_or("any").into(),
    }
}

#[test]
fn each_field_is_in_the_structs_that_its_role_demands() {
    let project = Project::thing(
        "id: optional computed string, name: required string, region: optional string, size: optional computed number, \
         arn: computed string, pin: optional sensitive string, key_wo: optional string, minted: computed sensitive string, \
         owner: optional string, labels: 'optional [map, string]', force: optional bool, old: optional string, \
         timeouts: {_: single, create: optional string}",
        "metadataMapping: {name: name, labels: labels}, directives: [force], ignoredFields: [old], fields: {region: {identifier: true}},
         resourceReferences: [{tfField: owner, gvk: {group: demo.example.org, version: v1, kind: Thing}}]",
    );
    project.write("mappings/provider.yaml", "{name: demo, schema: schema.json, injectedFields: {account_id: {type: string, required: true}}}");
    let crd = project.generated().crd("things");
    let expected = [
        "accountId keyWoSecretRef owner ownerRef ownerSelector pinSecretRef region size",
        "keyWoSecretRef owner ownerRef ownerSelector pinSecretRef size",
        "arn force id labels owner region size",
    ];
    assert_eq!(keys(&crd), expected);
    assert_eq!(
        schema_at(&crd, STRUCTS[0])["required"],
        json!(["accountId"])
    );
    assert_eq!(messages(&crd), [""; 0]);
}

#[test]
fn every_type_and_nesting_mode_has_its_shape() {
    let crd = Project::awkward().generated().crd("shapes");
    let shapes = [
        ("id", "string"),
        ("anything", "any"),
        ("pair", "any"),
        ("many", "list any"),
        ("matrix", "list list number"),
        ("mapOfLists", "map list string"),
        ("mapOfMaps", "map map boolean"),
        ("mapOfObjects.deep", "list object"),
        ("numbers", "set number"),
        ("grouped", "object"),
        ("labelled", "map object"),
        ("empty", "object"),
        ("bounded.inner.leaf", "string"),
        ("nested.passwordSecretRef.key", "string"),
        ("nestedMap.port", "number"),
        ("pinsSecretRef", "list object"),
        ("codeSecretRef.key", "string"),
        ("loginsSecretRef.key", "string"),
    ];
    for (path, expected) in shapes {
        assert_eq!(
            shape(schema_at(&crd, &format!("spec.forProvider.{path}"))),
            expected,
            "{path}"
        );
    }
    assert_eq!(
        schema_at(&crd, "spec.forProvider.envSecretRef")["required"],
        json!(["name"])
    );
    assert_eq!(schema_at(&crd, "spec.initProvider.bounded")["maxItems"], 3);
    assert_eq!(
        schema_at(&crd, "status.atProvider.bounded")["maxItems"],
        Value::Null
    );
    assert_eq!(
        schema_at(&crd, "status.atProvider.kubeConfig"),
        &Value::Null
    );
    assert_eq!(
        schema_at(&crd, "spec.forProvider.nested.seen"),
        &Value::Null
    );
}

#[test]
fn required_inputs_get_rules_down_to_the_first_list() {
    let project = Project::thing(
        "name: required string, pin: required sensitive string, owner: required string, any: required dynamic, \
         disk: {_: list max=1, size: required number}, rule: {_: list, days: required number}",
        "resourceReferences: [{tfField: owner, gvk: {group: demo.example.org, version: v1, kind: Thing}}]",
    );
    let expected = [
        "spec.forProvider.disk.size is a required parameter",
        "spec.forProvider.name is a required parameter",
        "spec.forProvider.owner, ownerRef or ownerSelector is required",
        "spec.forProvider.pinSecretRef is a required parameter",
    ];
    assert_eq!(messages(&project.generated().crd("things")), expected);
}

#[test]
fn constraints_stay_out_of_the_observation() {
    let project = Project::thing(
        "tier: optional string, ports: 'optional [list, number]'",
        "fields: {tier: {enum: [a, b], default: a, rename: plan}, ports: {type: integer, maximum: 9, maxItems: 2}}",
    );
    let crd = project.generated().crd("things");
    let plan = schema_at(&crd, "spec.initProvider.plan");
    assert_eq!(
        (&plan["enum"], &plan["default"]),
        (&json!(["a", "b"]), &json!(null))
    );
    assert!(
        plan["description"]
            .as_str()
            .unwrap()
            .contains(r#"`"a"` is used"#)
    );
    assert_eq!(
        schema_at(&crd, "spec.forProvider.ports")["items"],
        json!({ "type": "integer", "format": "int64", "maximum": 9 })
    );
    assert_eq!(
        schema_at(&crd, "status.atProvider.plan")
            .as_object()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        schema_at(&crd, "status.atProvider.ports")["items"],
        json!({ "type": "integer", "format": "int64" })
    );
}

#[test]
fn a_resource_overrides_the_provider_key_by_key() {
    let project = Project::thing(
        "tags_all: optional string, region: optional string",
        "fields: {tags_all: {readOnly: false}, region: {required: false}}",
    );
    project.write("mappings/provider.yaml", "{name: demo, schema: schema.json, fields: {tags_all: {readOnly: true}, region: {identifier: true, required: true}}}");
    let crd = project.generated().crd("things");
    assert_eq!(keys(&crd)[..2], ["region tagsAll", "tagsAll"]);
    assert_eq!(schema_at(&crd, STRUCTS[0])["required"], Value::Null);
}

#[test]
fn the_scopes_differ_in_their_envelopes() {
    let project = Project::thing("pin: optional sensitive string", "").generated();
    let namespaced = project.crd("things");
    project.write(
        "mappings/provider.yaml",
        "{name: demo, schema: schema.json, scope: Cluster}",
    );
    let cluster = project.generated().crd("things");
    assert_eq!(
        [&namespaced, &cluster].map(|crd| schema_at(crd, "spec.deletionPolicy")["default"].clone()),
        [Value::Null, json!("Delete")]
    );
    assert_eq!(
        schema_at(&cluster, "spec.forProvider.pinSecretRef")["required"],
        json!(["key", "name", "namespace"])
    );
    // An empty list would show as drift in a GitOps tool.
    assert_eq!(namespaced["spec"]["names"].get("shortNames"), None);
}

#[test]
fn localities_merge_and_bring_their_iam_kinds() {
    let entry = |name: &str, locality: &str| {
        format!(
            "- {{name: {name}, kind: Disk, locationality: {locality}, metadataMapping: {{name: name}}, v1alpha1ToV1beta1: true, storageVersion: v1alpha1, \
             iamConfig: {{policyMemberName: {name}_member, referenceField: {{name: disk, type: name}}}}}}\n"
        )
    };
    let member = "disk: required string, role: required string, condition: {_: list max=1, title: required string}";
    let project = Project::new(
        &format!(
            "{{zonal: {{name: required string, zone: optional string, size: required number, image: required string}},
               regional: {{name: required string, region: optional string, size: required number}},
               zonal_member: {{{member}, zone: optional string}}, regional_member: {{{member}, region: optional string}}}}"
        ),
        &(entry("zonal", "zonal") + &entry("regional", "regional")),
    )
    .generated();
    let disks = project.crd("disks");
    assert_eq!(
        keys(&disks),
        [
            "image location size",
            "image size",
            "id image location size"
        ]
    );
    assert_eq!(
        messages(&disks),
        ["spec.forProvider.size is a required parameter"]
    );
    assert_eq!(
        [0, 1].map(|index| disks["spec"]["versions"][index]["name"].clone()),
        ["v1alpha1", "v1"]
    );
    assert_eq!(
        keys(&project.crd("diskiammembers"))[0],
        "disk diskRef diskSelector location role"
    );
}

#[test]
fn long_descriptions_are_shortened_until_a_client_side_apply_fits() {
    let fields = |count: usize| {
        Vec::from_iter((0..count).map(|n| {
            format!(
                "f{n}: 'optional string | See e.g. a.b. {}'",
                "More words. ".repeat(60)
            )
        }))
        .join(", ")
    };
    let project = Project::thing(&fields(500), "").generated();
    let crd = project.crd("things");
    assert!(crd.to_string().len() < 256 * 1024);
    assert_eq!(
        schema_at(&crd, "spec.forProvider.f1")["description"],
        "See e.g. a.b."
    );
    assert_contains(&project.output("v1", "thing.rs"), &["More words."]);

    let many = Vec::from_iter((0..4000).map(|n| format!("field{n}: optional string"))).join(", ");
    project.set_thing(&many, "");
    assert_contains(
        &project.generate().ok().err,
        &["kubectl apply --server-side"],
    );
}

#[test]
fn a_new_field_renames_no_type() {
    let project =
        Project::thing("a: {_: single, b: {_: single, x: optional string}}", "").generated();
    let before = project.output("v1", "thing.rs");
    project.set_thing("a: {_: single, b: {_: single, x: optional string}}, a_b: {_: single, y: optional bool}, init: {_: single, z: optional bool}", "");
    let after = project.generated().output("v1", "thing.rs");
    assert_contains(
        &after,
        &Vec::from_iter(
            before
                .lines()
                .filter(|line| line.trim().starts_with("pub ")),
        ),
    );
    assert_contains(
        &after,
        &[
            "pub type ThingInitParameters = ThingParameters;",
            "pub a_b: Option<a_b::Parameters>,",
        ],
    );
}
