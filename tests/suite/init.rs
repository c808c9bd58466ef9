//! `codegen init`.

use e2e::shorthand::provider_schema;
use e2e::{Project, assert_contains, read, repository};
use serde_json::{Value, json};

const INIT: &str = "init --schema @given.json --name demo --mappings @mappings";

fn drafted(schema: &Value) -> Project {
    let project = Project::empty();
    project.write("given.json", schema.to_string());
    project.run(INIT).ok();
    let err = project.generate().ok().err;
    assert!(!err.contains("looks like a secret"), "{err}");
    project
}

#[test]
fn no_service_takes_the_name_of_another_file() {
    let mut types: String = (0..100).map(|n| format!("demo_net_n{n}: {{}}\n")).collect();
    for service in ["codegen", "kustomization", "provider"] {
        types += &format!("demo_{service}_job: {{}}\n");
    }
    let project = drafted(&provider_schema(&types));
    assert_eq!(e2e::files_in(&project.path("out"), "crds").len(), 103);
}

#[test]
fn a_data_source_may_have_a_shorter_name_than_its_service() {
    let mut types: String = (0..100).map(|n| format!("demo_net_n{n}: {{}}\n")).collect();
    types += "demo_service_discovery_instance: {}\ndemo_service_discovery_zone: {}\n";
    let mut schema = provider_schema(&types);
    let own = &mut schema["provider_schemas"]["registry.terraform.io/test/demo"];
    own["data_source_schemas"]["demo_service"] = own["resource_schemas"]["demo_net_n0"].clone();
    let project = Project::empty();
    project.write("given.json", schema.to_string());
    project
        .run(&format!("{INIT} --data-source demo_service"))
        .ok();
    assert_contains(
        &project.read("mappings/service.yaml"),
        &["data.demo_service"],
    );
}

#[test]
fn awkward_resources_need_no_hand_edit() {
    let odd = format!(
        "demo_setting: {{}}\ndemo_settings: {{}}\ndemo_rule: {{id: computed string}}\ndemo_rule_list: {{}}\ndemo_a_b: {{}}\ndemo_ab: {{}}\ndemo: {{}}\n\
         demo_3d: {{}}\ndemo_null: {{}}\n'demo_é/../x': {{}}\ndemo_{}end: {{}}\n\
         demo_clash: {{a_1: optional string, a1: optional string, pin: optional sensitive string, pin_secret_ref: optional string, \
           db_password: optional string, 'no': {{_: single, api_key: computed string}}, rule_id: optional string, rule_id_ref: optional string}}\n",
        "very_long_".repeat(9)
    );
    let project = drafted(&provider_schema(
        &(odd + &read(&repository("tests/fixtures/awkward-schema.yaml"))),
    ));
    assert_eq!(e2e::files_in(&project.path("out"), "crds").len(), 17);
    assert_contains(
        &project.read("mappings/core.yaml"),
        &[
            "db_password: {sensitive: true}",
            "a_1: {rename: a_1}",
            "# - tfField: rule_id",
        ],
    );
}

#[test]
fn references_are_active_only_when_unambiguous() {
    let filler = String::from_iter((0..100).map(|number| format!("demo_filler_n{number}: {{}}\n")));
    let resources = "demo_vpc: {id: computed string}
demo_iam_role: {arn: computed string}
demo_db_cluster: {id: computed string}
demo_cache_cluster: {id: computed string}
demo_db_user: {cluster_id: required string, vpc_ids: 'optional [set, string]', monitoring_iam_role_arn: optional string}
demo_app_job: {cluster_id: required string}
";
    let project = drafted(&provider_schema(&(filler + resources)));
    let expected = [
        "  - tfField: cluster_id\n          gvk: {group: db.demo.example.org, version: v1alpha1, kind: Cluster}",
        "kind: Role}\n          targetField: arn",
        "gvk: {group: demo.example.org, version: v1alpha1, kind: VPC}",
    ];
    assert_contains(&project.read("mappings/db.yaml"), &expected);
    assert_contains(
        &project.read("mappings/app.yaml"),
        &["# It could also mean", "# - tfField: cluster_id"],
    );
}

#[test]
fn identity_schemas_give_identifiers_and_ids() {
    let mut schema = provider_schema(
        "{demo_a: {name: required string, region: optional string}, demo_b: {arn: computed string}, demo_c: {x: required string, z: required string}}",
    );
    let (required, optional) = (
        json!({ "required_for_import": true }),
        json!({ "optional_for_import": true }),
    );
    schema["provider_schemas"]["registry.terraform.io/test/demo"]["resource_identity_schemas"] = json!({
        "demo_a": { "attributes": { "name": required, "region": optional, "account_id": optional } },
        "demo_b": { "attributes": { "arn": required } },
        "demo_c": { "attributes": { "x": required, "z": required } },
    });
    let expected = [
        "      idTemplate: \"{{name}}\"",
        "region: {identifier: true}",
        "serverGeneratedIDField: arn",
        "# idTemplate: \"{{x}}/{{z}}\"",
    ];
    assert_contains(&drafted(&schema).read("mappings/core.yaml"), &expected);
}

#[test]
fn an_oversized_schema_gets_the_override_that_generate_names() {
    let leaves =
        Vec::from_iter((0..40).map(|number| format!("leaf_{number}: optional string"))).join(", ");
    let branches = |inner: &str| {
        Vec::from_iter((0..22).map(|number| format!("b{number}: {{_: list, {inner}}}"))).join(", ")
    };
    let rule = format!(
        "rule: {{_: list, auth_token: optional string, statement: {{_: list, {}}}}}",
        branches(&branches(&leaves))
    );
    let project = drafted(&provider_schema(&format!("demo_acl: {{{rule}}}")));
    assert_contains(
        &project.read("mappings/core.yaml"),
        &[
            "rule.statement: {opaque: true}",
            "rule.auth_token: {sensitive: true}",
        ],
    );
    project.edit("mappings/core.yaml", "rule.statement: {opaque: true}", "");
    project.generate().fails_with(&[
        "too large for an API server",
        "rule.statement: {opaque: true}",
    ]);
}

#[test]
fn a_second_run_adds_only_what_is_new() {
    let project = Project::empty();
    project.write(
        "given.json",
        provider_schema("{demo_a: {}, demo_b: {}, demo_other: {}}").to_string(),
    );
    project.run(&format!("{INIT} --resource demo_?")).ok();
    project.edit("mappings/core.yaml", "kind: A\n", "kind: C # mine\n");
    project.edit(
        "mappings/core.yaml",
        "    - name: demo_b\n      kind: B\n      plural: bs\n",
        "",
    );
    let edited = project.read("mappings/core.yaml");

    project.write(
        "given.json",
        provider_schema("{demo_a: {}, demo_b: {}, demo_c: {}, demo_other: {}}").to_string(),
    );
    assert_contains(&project.run(INIT).ok().err, &["Drafted 2 new kinds"]);
    assert_eq!(project.read("mappings/core.yaml"), edited);
    assert_contains(&project.generate().ok().err, &["Generated 3 kinds"]);
    let before = project.tree("mappings");
    project.run(INIT).ok();
    project
        .run(&format!("{INIT} --resource demo_othr"))
        .fails_with(&["did you mean `demo_other`?"]);
    project
        .run(&INIT.replace("name demo", "name second"))
        .fails_with(&["this folder is the provider `demo`"]);
    assert!(project.tree("mappings") == before);
}

#[test]
fn a_snapshot_is_replaced_only_aloud_and_if_nothing_is_lost() {
    let project = drafted(&provider_schema("{demo_a: {}}"));
    let before = project.tree("mappings");
    project.write("given.json", provider_schema("{demo_b: {}}").to_string());
    project
        .run(INIT)
        .fails_with(&["`demo_a` is mapped, and the new schema lacks it"]);
    project.edit("mappings/provider.yaml", "source:", "# source:");
    project.edit("given.json", "test/demo", "test/other");
    project
        .run(INIT)
        .fails_with(&["not of registry.terraform.io/test/other"]);
    project.edit("mappings/provider.yaml", "# source:", "source:");
    assert!(project.tree("mappings") == before);

    project.write(
        "given.json",
        provider_schema("{demo_a: {}, demo_b: {}}").to_string(),
    );
    assert_contains(&project.run(INIT).ok().err, &["Replaced the schema"]);
}
