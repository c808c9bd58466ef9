//! What `init` drafts from facts, and which references it is sure of.

use e2e::shorthand::provider_schema;
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};

const INIT: &str = "init --schema @given.json --facts @facts.json --name demo --mappings @mappings";

/// A project with the inputs of `init` for these types, among enough others for the provider to have services.
fn undrafted(resources: &str, facts: &str) -> Project {
    let filler = (0..100).map(|number| format!("demo_filler_n{number}: {{}}\n"));
    let project = Project::empty();
    let schema = provider_schema(&(filler.collect::<String>() + resources));
    project.write("given.json", schema.to_string());
    project.write(
        "facts.json",
        json!({ "format": 2, "resources": yaml(facts) }).to_string(),
    );
    project
}

/// The same, drafted and generated.
fn drafted(resources: &str, facts: &str) -> Project {
    let project = undrafted(resources, facts);
    project.run(INIT).ok();
    project.generated()
}

/// The entry of a type, with its service as `service`.
fn entry(project: &Project, name: &str) -> Value {
    for path in e2e::files_in(&project.path(""), "mappings") {
        if path.extension().unwrap() != "yaml" {
            continue;
        }
        let spec = &yaml(&e2e::read(&path))["spec"];
        let mut entries = spec["resources"].as_array().into_iter().flatten();
        if let Some(found) = entries.find(|it| it["name"] == format!("demo_{name}")) {
            let mut found = found.clone();
            found["service"] = spec["name"].clone();
            return found;
        }
    }
    panic!("{name} was not drafted");
}

/// The active references of a type, each as `field > Kind.attribute`.
fn references(project: &Project, name: &str) -> Vec<String> {
    let line = |it: &Value| {
        format!(
            "{} > {}.{}",
            it["tfField"], it["gvk"]["kind"], it["targetField"]
        )
        .replace('"', "")
    };
    let listed = entry(project, name)["resourceReferences"].take();
    listed.as_array().into_iter().flatten().map(line).collect()
}

#[test]
fn import_ids_give_templates_names_and_assigned_ids() {
    let project = drafted(
        "demo_disk: {zone: required string, name: optional string, name_prefix: optional string}
demo_job: {zone: required string, job_id: computed string}
demo_link: {left: required string, right: required string}
demo_seed: {phrase: required sensitive string}
demo_once: {}
demo_plain: {name: required string}
",
        "demo_disk:
  idTemplate: zones/{{zone}}/disks/{{name}}
  relations: [{rule: conflict, fields: [name, name_prefix]}]
demo_job: {idTemplate: '{{zone}}/{{job_id}}'}
demo_link: {idTemplate: '{{left}},{{right}}'}
demo_seed: {idTemplate: '{{phrase}}'}
demo_once: {importable: false}
demo_plain: {importable: true}
",
    );
    let disk = json!({
        "apiVersion": "demo.example.org/v1alpha1", "kind": "Disk",
        "metadata": { "name": "data", "namespace": "default" },
        "spec": { "forProvider": { "zone": "north" } },
    });
    assert_contains(
        &project.render(&[disk])[0].to_string(),
        &["zones/north/disks/data"],
    );
    assert_eq!(entry(&project, "job")["serverGeneratedIDField"], "job_id");
    let link = entry(&project, "link");
    assert!(link["resourceID"].is_null() && link["idTemplate"] == "{{left}},{{right}}");
    assert!(entry(&project, "seed")["idTemplate"].is_null());
    assert_eq!(entry(&project, "once")["skipImport"], true);
    assert!(entry(&project, "plain")["resourceID"].is_null());
    assert_contains(
        &project.read("mappings/core.yaml"),
        &["# resourceID: {targetField: name, inSpec: true}"],
    );
    assert_contains(
        &project.read("mappings/provider.yaml"),
        &["facts: facts.json"],
    );
}

#[test]
fn a_rehearsal_gives_the_lookup_and_the_name_where_the_id_needs_nothing_more() {
    let project = drafted(
        "demo_role: {backend: optional string, role_name: required string}
demo_rule: {name: required string, bus: optional string}
demo_table: {name: required string, database: optional computed string}
demo_bucket_logging: {bucket: required string}
demo_topic: {name: required string, arn: computed string}
demo_pair: {left: required string, right: required string}
demo_hook: {name: required string, api_key: required string}
demo_odd: {name: required string}
demo_unprobed: {name: required string}
",
        r"demo_role: {lookup: {byId: {id: 'auth/[{{backend}}|app]/{{role_name}}'}}}
demo_rule: {idTemplate: '{{name}}', lookup: {byId: {id: '[{{bus}}/|]{{name}}'}}}
demo_table: {lookup: {byId: {id: '{{database}}.{{name}}'}}}
demo_bucket_logging: {lookup: {byId: {id: '{{bucket}}', key: [bucket], setting: asks}}}
demo_topic: {lookup: {bySearch: {dataSource: demo_topic, arguments: {name: name}, id: arn}}}
demo_pair: {idTemplate: '{{left}}\|{{right}}', lookup: {byId: {id: '{{left}}\|{{right}}'}}}
demo_hook: {lookup: {byId: {id: unused, read: plannedState, key: [api_key, name]}}}
demo_odd: {lookup: unchecked}
",
    );
    let identity = |name| {
        let entry = entry(&project, name);
        json!([
            entry["resourceID"]["targetField"],
            entry["idTemplate"],
            entry["lookup"]
        ])
    };
    for (name, expected) in [
        (
            "role",
            "[role_name, 'auth/[{{backend}}|app]/{{role_name}}', {byId: {}}]",
        ),
        ("rule", "[name, '[{{bus}}/|]{{name}}', {byId: {}}]"),
        ("table", "[~, ~, {byId: {id: '{{database}}.{{name}}'}}]"),
        (
            "bucket_logging",
            "[~, ~, {byId: {id: '{{bucket}}', key: [bucket], setting: asks}}]",
        ),
        (
            "topic",
            "[~, ~, {bySearch: {dataSource: demo_topic, arguments: {name: name}, id: arn}}]",
        ),
        ("pair", r"[~, '{{left}}\|{{right}}', {byId: {}}]"),
        (
            "hook",
            "[~, ~, {byId: {id: unused, read: plannedState, key: [name]}}]",
        ),
        ("odd", "[~, ~, unchecked]"),
        ("unprobed", "[~, ~, ~]"),
    ] {
        assert_eq!(identity(name), yaml(expected), "{name}");
    }
}

#[test]
fn local_files_stay_out_and_a_secret_comes_with_its_id_or_address() {
    let project = drafted(
        "demo_object: {source: optional string, content: optional string, zip: optional string, key_file: optional string}
demo_job: {script_file: optional string, source: optional string, step: {_: list, filename: optional string}}
demo_access_key: {id: computed string, secret: computed sensitive string}
demo_server: {address: computed string, port: optional number, username: required string, password: required sensitive string}
demo_node: {address: required string}
demo_task: {image: required string, revision: computed number}
",
        "demo_object: {fields: {zip: {localFile: true}, key_file: {localFile: false}}}
demo_task: {fields: {image: {immutable: true}}}
",
    );
    assert_eq!(
        entry(&project, "object")["ignoredFields"],
        json!(["source", "zip"])
    );
    assert_eq!(
        entry(&project, "job")["ignoredFields"],
        json!(["script_file", "step.filename"])
    );
    let details = |name| entry(&project, name)["connectionDetails"].take();
    assert_eq!(details("access_key"), json!({ "id": "{{id}}" }));
    assert_eq!(
        details("server"),
        yaml(
            "{host: '{{address}}', password: '{{password}}', port: '{{port}}', username: '{{username}}'}"
        )
    );
    assert!(details("node").is_null());
    let text = project.read("mappings/core.yaml");
    assert_eq!(text.matches("# replace: true").count(), 1);
}

#[test]
fn hosts_give_services() {
    let hosts = [
        ("ec2_fleet", "ec2", "ec2/Fleet"),
        ("security_group", "ec2", "ec2/SecurityGroup"),
        ("sfn_activity", "states", "sfn/Activity"),
        ("kinesis_stream", "kinesis", "kinesis/Stream"),
        ("kinesis_firehose_pipe", "firehose", "firehose/Pipe"),
    ];
    let lines =
        |line: fn(&str, &str) -> String| hosts.map(|(name, host, _)| line(name, host)).concat();
    let project = drafted(
        &(lines(|name, _| format!("demo_{name}: {{}}\n")) + "demo_security_group_rule: {}"),
        &lines(|name, host| format!("demo_{name}: {{serviceHost: {host}.example.com}}\n")),
    );
    let silent = ("security_group_rule", "", "ec2/SecurityGroupRule");
    for (name, _, place) in hosts.into_iter().chain([silent]) {
        let entry = entry(&project, name);
        assert_eq!(
            format!("{}/{}", entry["service"], entry["kind"]).replace('"', ""),
            place
        );
    }
}

#[test]
fn a_reference_names_the_thing_itself_in_the_form_that_the_field_takes() {
    let project = drafted(
        "demo_role: {name: required string}
demo_schema: {name: required string}
demo_grant: {role: required string, schema: optional string}
demo_grant_role: {role: required string}
demo_service_account: {name: computed string, email: computed string}
demo_notebooks_location: {name: optional string}
demo_queue_topic: {name: required string, arn: computed string}
demo_queue_type: {name: required string}
demo_queue_hook: {topic: required string, type: required string, location_id: optional string}
demo_vm_disk: {id: computed string, name: required string, zone: required string}
demo_vm_copy: {disk: required string, zone: required string, name: required string}
demo_vm_job: {source_disk: optional string, service_account_email: optional string, billing_account: optional string}
",
        "demo_queue_hook: {fields: {topic: {example: 'arn:x'}}}
demo_vm_disk: {idTemplate: 'zones/{{zone}}/disks/{{name}}'}
demo_vm_copy: {idTemplate: 'zones/{{zone}}/disks/{{disk}}/copies/{{name}}'}
",
    );
    assert_eq!(
        references(&project, "grant"),
        ["role > Role.name", "schema > Schema.name"]
    );
    assert_eq!(references(&project, "queue_hook"), ["topic > Topic.arn"]);
    assert_eq!(references(&project, "vm_copy"), ["disk > Disk.name"]);
    let job = [
        "service_account_email > Account.email",
        "source_disk > Disk.id",
    ];
    assert_eq!(references(&project, "vm_job"), job);
}

#[test]
fn a_reference_is_checked_against_what_its_field_accepts() {
    let project = drafted(
        "demo_log_space: {id: computed string, name: required string, space_id: computed string}
demo_route_table: {id: computed string, name: required string}
demo_hub_routes: {id: computed string, name: required string}
demo_client: {id: computed string, client_id: required string}
demo_client_mapper: {client_id: required string}
demo_watch: {log_space_id: required string, route_table_id: optional string, peer_id: optional string}
demo_agent: {log_space_id: required string, route_table_id: optional string}
",
        "demo_log_space: {idExample: /groups/g/spaces/s}
demo_route_table: {idExample: /groups/g/routeTables/t}
demo_hub_routes: {idExample: /groups/g/hubs/h/routes/r}
demo_client: {importable: true, lookup: needless}
demo_watch:
  fields:
    log_space_id: {example: /groups/one/spaces/mine}
    route_table_id: {example: /groups/one/hubs/a/routes/b}
    peer_id: {example: /groups/one/spaces/peers}
demo_agent:
  fields:
    log_space_id: {example: 00000000-0000-4000-8000-000000000001}
    route_table_id: {example: 00000000-0000-4000-8000-000000000001}
",
    );
    let watch = [
        "log_space_id > Space.id",
        "peer_id > Space.id",
        "route_table_id > Routes.id",
    ];
    assert_eq!(references(&project, "watch"), watch);
    assert_eq!(
        references(&project, "agent"),
        ["log_space_id > Space.space_id"]
    );
    assert_eq!(
        references(&project, "client_mapper"),
        ["client_id > Client.id"]
    );
}

/// The name may be left to the provider, and on another bus the ID is `BUS/NAME`.
#[test]
fn a_bare_field_reads_the_name_that_its_targets_id_is_made_of() {
    let project = drafted(
        "demo_event_rule: {id: computed string, name: optional string, bus: optional string}
demo_event_target: {rule: required string}
",
        "demo_event_rule: {importable: true, idTemplate: '{{name}}'}",
    );
    assert_eq!(references(&project, "event_target"), ["rule > Rule.name"]);
}

#[test]
fn the_links_of_a_web_stack_are_drafted_or_suggested() {
    let balancer = "{arn: computed string, dns_name: computed string, zone_id: computed string}";
    let project = drafted(
        &format!(
            "demo_lb: {balancer}
demo_alb: {balancer}
demo_lb_listener: {{load_balancer_arn: required string}}
demo_lb_target_group: {{arn: computed string}}
demo_alb_target_group: {{arn: computed string}}
demo_mesh_target_group: {{arn: computed string, port: required number}}
demo_app: {{load_balancer: {{_: list, target_group_arn: optional string}}}}
demo_trigger: {{event_source_arn: optional string}}
demo_dns_zone: {{id: computed string, zone_id: computed string}}
demo_dns_record: {{name: required string, zone_id: required string, alias: {{_: list max=1, name: required string, zone_id: required string}}}}
"
        ),
        "{}",
    );
    assert_eq!(
        references(&project, "lb_listener"),
        ["load_balancer_arn > LB.arn"]
    );
    assert_eq!(
        references(&project, "app"),
        ["load_balancer.target_group_arn > TargetGroup.arn"]
    );
    assert_eq!(references(&project, "dns_record"), ["zone_id > Zone.id"]);
    let all = String::from_iter(
        project
            .tree("mappings")
            .into_values()
            .flat_map(String::from_utf8),
    );
    assert_contains(
        &all,
        &[
            "# - tfField: alias.name",
            "#   targetField: dns_name",
            "# - tfField: event_source_arn",
        ],
    );
}

#[test]
fn facts_that_are_not_the_schemas_are_refused_and_nothing_is_written() {
    let project = Project::empty();
    let mut schema = provider_schema("{demo_a: {}}");
    schema["snapshot"] = json!({ "provider_version": "2.0.0" });
    project.write("given.json", schema.to_string());
    for (facts, fault) in [
        (
            r#"{"format": 1, "providerVersion": "1.0.0"}"#,
            "of version 1.0.0",
        ),
        (
            r#"{"format": 1, "source": "x/y/other"}"#,
            "these facts are of x/y/other",
        ),
        (r#"{"format": 3}"#, "format 3"),
        ("[", "not a facts file"),
    ] {
        project.write("facts.json", facts);
        project.run(INIT).fails_with(&[fault]);
        assert!(!project.path("mappings").exists());
    }
}

#[test]
fn init_counts_the_kinds_that_it_drafts_as_unchecked() {
    let project = undrafted(
        "demo_a: {}\ndemo_b: {}\ndemo_c: {}",
        "{demo_a: {lookup: needless}, demo_b: {lookup: unchecked}, demo_c: {lookup: unchecked}}",
    );
    let said = |glob| project.run(&format!("{INIT} --resource {glob}")).ok().err;
    assert!(!said("demo_a").contains("unchecked"));
    assert!(said("demo_?").contains("`lookup: unchecked` for 2 kinds"));
}
