//! Data sources as kinds: their drafts, their APIs and their changes.

use e2e::project::{object, schema_at};
use e2e::{Project, assert_contains, shorthand};
use serde_json::json;

const SCHEMA: &str = "
demo_network: {id: optional computed string, name: required string}
demo_subnet: {id: optional computed string, network_id: required string}
data.demo_subnet:
  id: optional computed string
  network_id: required string
  zone: required string
  token: computed sensitive string
  filter: {_: set, name: required string}
data.demo_account: {number: computed string}
";

fn project(keys: &str) -> Project {
    let entry = format!("- {{name: data.demo_subnet, kind: DataSubnet, {keys}}}");
    Project::new(SCHEMA, &entry)
}

#[test]
fn init_drafts_data_sources_only_when_asked() {
    let project = Project::empty();
    project.write(
        "schema.json",
        shorthand::provider_schema(SCHEMA).to_string(),
    );
    let init = |flags: &str| {
        project.run(&format!(
            "init --schema @schema.json --name demo --mappings @mappings{flags}"
        ))
    };
    init(" --resource demo_account").fails_with(&["pass --data-source demo_account"]);
    init(" --data-source demo_network").fails_with(&["no data source of", "`demo_network`"]);
    assert_contains(&init("").ok().err, &["2 new kinds"]);
    assert_contains(&init(" --data-source demo_*").ok().err, &["2 new kinds"]);
    assert_contains(&init(" --data-source demo_*").ok().err, &["0 new kinds"]);
    assert_contains(
        &project.read("mappings/core-2.yaml"),
        &[
            "name: data.demo_account",
            "kind: DataSubnet",
            "- tfField: network_id",
        ],
    );
    assert!(!project.generate().ok().err.contains("warning"));
}

#[test]
fn every_required_input_is_demanded_of_an_object_that_only_observes() {
    let project = project("").generated();
    let crd = project.crd("datasubnets");
    assert_eq!(
        schema_at(&crd, "spec.forProvider")["required"],
        json!(["networkId", "zone"])
    );
    assert!(schema_at(&crd, "spec.forProvider.id").is_object());
    assert!(schema_at(&crd, "spec.initProvider.zone").is_null());
    assert!(schema_at(&crd, "status.atProvider.token").is_null());

    let with = |fields: &str| {
        let spec = format!(
            "spec: {{managementPolicies: [Observe], forProvider: {{networkId: n, zone: z, {fields}}}}}"
        );
        [object("DataSubnet", "a", &spec)]
    };
    project
        .try_render(&with("filter: [{}]"))
        .fails_with(&["filter[0].name"]);
    let rendered = project.render(&with("")).remove(0);
    assert_eq!(rendered["terraformType"], "data.demo_subnet");
    assert_eq!(
        rendered["configuration"],
        json!({ "network_id": "n", "zone": "z" })
    );
}

#[test]
fn a_key_for_resources_is_an_error() {
    for keys in [
        "idTemplate: '{{zone}}'",
        "resourceID: {targetField: zone}",
        "lookup: needless",
        "replace: true",
        "mutableButUnreadableFields: [zone]",
        "fields: {zone: {immutable: true}}",
    ] {
        project(keys)
            .generate()
            .fails_with(&["has no effect on a data source"]);
    }
    let mistyped = Project::new(SCHEMA, "- {name: data.demo_subnets, kind: DataSubnet}");
    mistyped.generate().fails_with(&["`data.demo_subnet`"]);
}

#[test]
fn diff_sees_a_change_to_a_data_source() {
    for (file, from, to, words) in [
        (
            "schema.json",
            "\"zone\"",
            "\"area\"",
            "spec.forProvider.zone",
        ),
        (
            "things.yaml",
            "data.demo_subnet",
            "demo_subnet",
            "data.demo_subnet",
        ),
    ] {
        let project = project("").kept_as_old();
        project.edit(&format!("mappings/{file}"), from, to);
        let diff = project.generated().run("diff @old @out");
        assert_ne!(diff.status, codegen::cli::Status::Success);
        assert_contains(&diff.out, &["DataSubnet", words]);
    }
}
