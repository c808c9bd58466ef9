//! How a resource that a create would take over is looked for.

use e2e::project::{PROVIDER, object};
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};

const ATTRIBUTES: &str = "name: required string, region: optional string, size: optional number, \
    serial: computed string";

fn lookup_of(project: &Project) -> Value {
    project.generate().ok();
    json!(project.descriptor("things").variants[0].identity.lookup)
}

#[test]
fn an_id_that_is_known_before_the_create_is_read() {
    let by_id = json!({ "byId": { "key": ["region"] } });
    for (keys, expected) in [
        ("resourceID: {targetField: name}", &by_id),
        ("idTemplate: '{{region}}/{{name}}'", &by_id),
        ("idTemplate: '{{name}}/{{serial}}'", &json!("needless")),
        ("", &json!("unchecked")),
    ] {
        let project = Project::thing(ATTRIBUTES, keys);
        assert_eq!(lookup_of(&project), *expected, "{keys}");
    }
}

fn with_facts(project: Project, facts: &str) -> Project {
    let project = project.with_facts(facts);
    project.edit("mappings/facts.json", r#""format":1"#, r#""format":2"#);
    project
}

/// Also gives the provider a block of these arguments, without which there is no controller.
fn with_controller(project: Project, settings: &str, arguments: &str) -> Project {
    let mut schema: Value = serde_json::from_str(&project.read("mappings/schema.json")).unwrap();
    let mut own = e2e::shorthand::provider_schema(&format!("{{own: {{{arguments}}}}}"));
    let address = "/provider_schemas/registry.terraform.io~1test~1demo";
    schema.pointer_mut(address).unwrap()["provider"] =
        own.pointer_mut(address).unwrap()["resource_schemas"]["own"].take();
    project.write("mappings/schema.json", schema.to_string());
    let file = project.read("mappings/provider.yaml");
    project.write(
        "mappings/provider.yaml",
        format!("{file}controller: {settings}\n"),
    );
    project
}

#[test]
fn the_entry_beats_the_facts_and_they_beat_the_import_id() {
    let learned = "{byId: {id: 'p/{{name}}', key: [region]}}";
    for (keys, fact, expected) in [
        ("", learned, learned),
        ("idTemplate: '{{name}}'", learned, learned),
        ("lookup: needless", learned, "needless"),
        ("lookup: unchecked", learned, "unchecked"),
        (
            "idTemplate: 'q/{{name}}', lookup: {byId: {setting: ours}}",
            learned,
            "{byId: {id: 'q/{{name}}', setting: ours}}",
        ),
        (
            "idTemplate: '{{name}}'",
            "needless",
            "{byId: {key: [region]}}",
        ),
        ("resourceID: {targetField: name}", "needless", "needless"),
        (
            "fields: {region: {sensitive: true}}",
            learned,
            "{byId: {id: 'p/{{name}}'}}",
        ),
        ("fields: {name: {sensitive: true}}", learned, "unchecked"),
        ("", "{byId: {id: '{{gone}}'}}", "unchecked"),
        (
            "",
            "{byId: {id: '{{name}}', key: [zone]}}",
            "{byId: {id: '{{name}}'}}",
        ),
    ] {
        let project = with_facts(
            Project::thing(ATTRIBUTES, keys),
            &format!("{{lookup: {fact}}}"),
        );
        assert_eq!(lookup_of(&project), yaml(expected), "{keys} over {fact}");
    }
}

#[test]
fn a_shipped_lookup_applies_to_an_entry_that_says_nothing() {
    let project = Project::new(
        "postgresql_schema: {name: required string, database: optional computed string}",
        "- {name: postgresql_schema, kind: Thing}",
    );
    assert_eq!(
        lookup_of(&project)["byId"]["key"],
        json!(["database", "name"])
    );
    assert_contains(
        &project.output("docs", "_things.md"),
        &["the one with the same `database`, `name` is read"],
    );
    let explained = project.run("explain --mappings @mappings Thing").ok();
    assert_contains(
        &explained.out,
        &["  Lookup  ", "the one with the same database, name is read"],
    );
}

#[test]
fn a_lookup_that_cannot_work_is_refused() {
    let attributes =
        format!("{ATTRIBUTES}, pin: optional sensitive string, tags: 'optional [list, string]'");
    for (keys, fault) in [
        ("lookup: maybe", "`maybe` is not one of needless, unchecked"),
        ("lookup: {byId: {}}", "`byId` needs an `id`"),
        ("lookup: {byId: {id: '{{nam}}'}}", "has no field `nam`"),
        ("lookup: {byId: {id: '{{tags}}'}}", "is not one scalar"),
        ("lookup: {byId: {id: a, key: [pin]}}", "is a secret"),
        (
            "lookup: {byId: {id: '{{data.me}}'}}",
            "`data.TYPE.ATTRIBUTE`",
        ),
        (
            "lookup: {byId: {id: a}}, unreadable: true",
            "cannot be looked for",
        ),
        (
            "lookup: {bySearch: {dataSource: a, id: id}}",
            "needs `arguments`",
        ),
        (
            "lookup: {byId: {}, bySearch: {dataSource: a, id: id}}",
            "exactly one of",
        ),
    ] {
        Project::thing(&attributes, keys)
            .generate()
            .fails_with(&[fault]);
    }
}

#[test]
fn a_changed_lookup_is_a_change_of_behaviour() {
    let project = Project::thing(ATTRIBUTES, "lookup: {byId: {id: '{{name}}'}}").kept_as_old();
    project.set_thing(ATTRIBUTES, "lookup: needless");
    project.generate().ok();
    project
        .run("diff @old @out")
        .fails_with(&["the lookup before a create changed"]);
}

#[test]
fn many_kinds_without_a_lookup_are_counted() {
    let names = || (10..35).map(|number| format!("demo_thing{number}"));
    let resources = Vec::from_iter(names().map(|name| format!("{name}: {{{ATTRIBUTES}}}")));
    let entry = |name: String| format!("- {{name: {name}, kind: T{}}}\n", &name[6..]);
    let project = Project::new(
        &format!("{{{}}}", resources.join(", ")),
        &String::from_iter(names().map(entry)),
    );
    let project = with_controller(project, "{}", "host: optional string");
    assert_contains(
        &project.generate().ok().err,
        &["Thing29.demo.example.org, and 5 more"],
    );
}

#[test]
fn kinds_without_a_lookup_are_named_until_someone_decides() {
    let project = with_controller(
        Project::thing(ATTRIBUTES, ""),
        "{}",
        "host: optional string",
    )
    .kept_as_old();
    assert_contains(
        &project.generate().ok().err,
        &["have no lookup", "Thing.demo.example.org", "codegen probe"],
    );

    // The provider that goes with such a descriptor guessed.
    let descriptor = "old/services/demo-things/descriptors/demo.example.org_things.json";
    project.edit(descriptor, r#""format": 3"#, r#""format": 2"#);
    project
        .run("diff @old @out")
        .fails_with(&["Thing.demo.example.org: a taken name is no longer looked for"]);

    project.edit(
        "mappings/things.yaml",
        "kind: Thing,",
        "kind: Thing, lookup: unchecked",
    );
    assert!(!project.generate().ok().err.contains("warning"));
    project.edit(
        "mappings/things.yaml",
        "unchecked",
        "{byId: {id: '{{name}}'}}",
    );
    project.generate().ok();
    project.run("diff @old @out").ok();

    project.set_thing(ATTRIBUTES, "");
    project.write("mappings/provider.yaml", PROVIDER);
    assert!(!project.generate().ok().err.contains("warning"));
}

#[test]
fn a_chosen_name_is_not_taken_for_the_id_where_the_facts_know_better() {
    let thing = || Project::thing(ATTRIBUTES, "metadataMapping: {name: name}");
    let project = with_facts(thing(), "{lookup: {byId: {id: '{{region}}:{{name}}'}}}");
    let id = |rest| project.render(&[object("Thing", "logs", rest)])[0]["importId"].clone();
    assert_eq!(id("spec: {forProvider: {region: north}}"), "north:logs");
    assert_eq!(id("{}"), "logs");

    let assigned = with_controller(
        with_facts(thing(), "{lookup: needless}"),
        "{}",
        "host: optional string",
    );
    assert_contains(
        &assigned.generate().ok().err,
        &["cannot be adopted by its `name`", "serverGeneratedIDField"],
    );
}

#[test]
fn a_bar_never_cuts_an_id_short() {
    let id = |project: Project| {
        let thing = object("Thing", "x", "spec: {forProvider: {name: a, region: b}}");
        project.render(&[thing])[0]["importId"].clone()
    };
    let with = |template: &str| Project::thing(ATTRIBUTES, &format!("idTemplate: '{template}'"));
    assert_eq!(id(with(r"{{region}}\|{{name}}\|\[1\]")), "b|a|[1]");
    // The second side could never be reached.
    assert_eq!(id(with("{{name}}|{{region}}")), "a|b");
    // It could, as in Config Connector, unless the importer is known to take the bar.
    assert_eq!(id(with("{{region}}|{{name}}")), "b");
    let learned = with("{{region}}|{{name}}").with_facts("{idTemplate: '{{region}}|{{name}}'}");
    assert_eq!(id(learned), "b|a");

    with("{{name}}|{{region}}|c")
        .generate()
        .fails_with(&[r"write `\|`"]);
    let wrapped = "resourceID: {targetField: name, valueTemplate: '{{value}}|c'}";
    Project::thing(ATTRIBUTES, wrapped)
        .generate()
        .fails_with(&["never reached"]);
}

#[test]
fn a_tenant_names_no_file_of_the_providers() {
    let arguments = "host: optional string, ca_file: optional string, \
        login: {_: list max=1, user: optional string, cert_file: optional string}";
    let project = |listed| {
        with_controller(
            Project::thing(ATTRIBUTES, ""),
            &format!("{{tenantArguments: {listed}}}"),
            arguments,
        )
    };
    project("[host, ca_file]")
        .generate()
        .fails_with(&["`ca_file` names a file"]);
    let project = project("[login]").generated();
    assert!(
        project
            .output("crds", "_clusterproviderconfigs.yaml")
            .contains("certFile")
    );
    let tenants = project.output("crds", "_providerconfigs.yaml");
    assert!(tenants.contains("user:") && !tenants.contains("certFile"));
}

#[test]
fn a_write_only_argument_knows_its_twin_whatever_that_is_called() {
    let project = Project::thing(
        "a_wo: optional write_only string, a_wo_version: optional number,
         data_wo: optional write_only string, data_wo_revision: optional number,
         binary_data_wo_revision: optional number,
         key: optional write_only string, key_type: optional string,
         pin_wo: optional write_only string, pin_wo_epoch: optional string",
        "fields: {key_type: {sensitive: false}}",
    );
    let descriptor = project.generated().descriptor("things");
    let fields = descriptor.variants[0].fields.iter();
    let twins = Vec::from_iter(fields.filter_map(|field| field.revision_twin.as_deref()));
    assert_eq!(twins, ["a_wo_version", "data_wo_revision", "pin_wo_epoch"]);
}
