//! Secrets that a provider's schema does not mark.

use e2e::project::{PROVIDER, object, schema_at};
use e2e::shorthand::provider_schema;
use e2e::{Project, assert_contains, yaml};
use pollster::block_on;
use serde_json::{Value, json};
use support::glue::{MemoryCluster, State, Subject};

#[test]
fn a_likely_secret_is_an_error_until_the_mapping_says() {
    let project = Project::thing("db_password: optional string", "");
    project
        .generate()
        .fails_with(&["looks like a secret", "db_password: {sensitive: true}"]);

    let is_plain = || !schema_at(&project.crd("things"), "status.atProvider.dbPassword").is_null();
    for sensitive in [true, false] {
        project.set_thing(
            "db_password: optional string",
            &format!("fields: {{db_password: {{sensitive: {sensitive}}}}}"),
        );
        project.generate().ok();
        assert_eq!(is_plain(), !sensitive);
    }
    project.set_thing("db_password: optional string", "");
    project.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}unmarkedSecrets: plain"),
    );
    project.generate().ok();
    assert!(is_plain());
}

#[test]
fn init_marks_what_the_resource_or_the_description_gives_away() {
    let project = Project::empty();
    let resources = "{demo_secret_v1_data: {data: 'required [map, string]'}, demo_customer_secret_key: {key: computed string},
        demo_user_mapping: {options: 'optional [map, string] | The user name and password of the mapping.'}}";
    project.write("schema.json", provider_schema(resources).to_string());
    project
        .run("init --schema @schema.json --name demo --mappings @mappings")
        .ok();
    project.generate().ok();
    for (plural, field) in [
        ("secretv1data", "data"),
        ("customersecretkeys", "key"),
        ("usermappings", "options"),
    ] {
        let crds = e2e::files_in(&project.path("out"), "crds");
        let crd = crds
            .iter()
            .find(|path| path.to_string_lossy().contains(plural))
            .unwrap();
        let crd = yaml(&e2e::read(crd));
        for view in ["spec.forProvider", "status.atProvider"] {
            assert_eq!(schema_at(&crd, &format!("{view}.{field}")), &Value::Null);
        }
    }
}

#[test]
fn a_provider_wide_rule_that_matches_nothing_is_an_error() {
    let project = Project::thing("pin_code: optional string", "");
    project.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}fields: {{pin_cod: {{sensitive: true}}}}"),
    );
    project.generate().fails_with(&[
        "no mapped resource has the field `pin_cod`",
        "did you mean `pin_code`?",
    ]);
}

#[test]
fn one_key_of_a_plain_map_can_be_a_secret() {
    let project = Project::thing(
        "details: 'required [map, string]'",
        "fields: {details.client.secret: {sensitive: true}}",
    )
    .generated();
    let descriptor = project.descriptor("things");
    let secret = yaml(
        "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: default}, stringData: {k: M4RKER}}",
    );
    let mut thing = object(
        "Thing",
        "x",
        "spec: {forProvider: {details: {url: u}, detailsClientSecretSecretRef: {name: s, key: k}}}",
    );
    let subject = Subject::new(&descriptor, &thing).unwrap();
    let inputs = block_on(subject.inputs(&MemoryCluster::from_iter([secret]))).unwrap();
    let sent = subject.arguments(&inputs).unwrap().expose().clone();
    assert_eq!(sent, yaml("details: {url: u, client.secret: M4RKER}"));

    let state = State::from_values(sent.as_object().unwrap().clone());
    let observation = subject.variant().observation(&state, None).unwrap();
    assert_eq!(observation, yaml("details: {url: u}"));
    let details = subject.variant().connection_details(&state);
    assert_eq!(
        json!(details.expose()),
        yaml("attribute.details.client..2Esecret: M4RKER")
    );
    let bare = object("Thing", "x", "{}");
    assert!(
        Subject::new(&descriptor, &bare)
            .unwrap()
            .late_initialization(&state)
            .unwrap()
            .is_empty()
    );

    thing["status"]["atProvider"] = observation;
    let recovered = Subject::new(&descriptor, &thing)
        .unwrap()
        .recovered_state(&inputs, &details)
        .unwrap()
        .unwrap();
    assert_eq!(recovered.expose(), &sent);

    let in_clear = object(
        "Thing",
        "x",
        "spec: {forProvider: {details: {client.secret: M4RKER}}}",
    );
    let refusal = project.try_render(&[in_clear]).fails_with(&["is a secret"]);
    assert!(!refusal.err.contains("M4RKER"));
    assert_contains(
        &schema_at(&project.crd("things"), "spec.forProvider.details")["not"].to_string(),
        &["client.secret"],
    );
}
