//! A marker in every kind of secret reaches Terraform and the connection Secret, and nothing else.

use e2e::Project;
use e2e::project::{PROVIDER, object};
use pollster::block_on;
use serde_json::{Value, json};
use support::glue::{MemoryCluster, State, Subject};

const MARKER: &str = "M4RKER";
const ATTRIBUTES: &str = "text: optional sensitive string, list: 'optional sensitive [list, string]', map: 'optional sensitive [map, string]', \
    object: 'optional sensitive [object, {a: string}]', flagged: optional write_only string, named_wo: optional string, \
    marked: optional string, users: {_: list, name: optional string, pass: optional sensitive string}, \
    block: {_: single, inner: optional string}, opts: {_: single, mode: optional string, key: optional sensitive string}, \
    minted: computed sensitive string, config: 'computed [list, [object, {host: string, pass: string}]]'";
const KEYS: &str = "fields: {marked: {sensitive: true}, block: {sensitive: true}, config.pass: {sensitive: true}}, mutableButUnreadableFields: [opts, text]";

fn secret() -> Value {
    let data = json!({ "k": MARKER, "object": json!({ "a": MARKER }).to_string(), "block": json!({ "inner": MARKER }).to_string() });
    json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": "s", "namespace": "default" }, "stringData": data })
}

fn thing() -> Value {
    let spec = "spec: {forProvider: {textSecretRef: K, listSecretRef: [K], mapSecretRef: {name: s}, objectSecretRef: {name: s, key: object},
        flaggedSecretRef: K, namedWoSecretRef: K, markedSecretRef: K, users: [{name: u}, {passSecretRef: K}],
        blockSecretRef: {name: s, key: block}}, initProvider: {opts: {mode: m, keySecretRef: K}}}";
    object("Thing", "x", &spec.replace('K', "{name: s, key: k}"))
}

#[test]
fn a_marker_is_in_no_spec_status_annotation_or_debug_output() {
    let project = Project::thing(ATTRIBUTES, KEYS).generated();
    let (descriptor, thing) = (project.descriptor("things"), thing());
    let subject = Subject::new(&descriptor, &thing).unwrap();
    let inputs = block_on(subject.inputs(&MemoryCluster::from_iter([secret()]))).unwrap();
    let configuration = subject.configuration(&inputs).unwrap();
    assert_eq!(
        configuration.expose().to_string().matches(MARKER).count(),
        12
    );

    let mut values = configuration.expose().clone();
    values["minted"] = MARKER.into();
    values["config"] = json!([{ "host": "h", "pass": MARKER }]);
    let state = State::from_values(values.as_object().unwrap().clone());
    let details = subject.variant().connection_details(&state);
    assert_eq!(
        details
            .expose()
            .values()
            .filter(|value| value.contains(MARKER))
            .count(),
        12
    );

    let bare = object("Thing", "x", "{}");
    let public = [
        subject
            .variant()
            .observation(&state, None)
            .unwrap()
            .to_string(),
        json!(
            Subject::new(&descriptor, &bare)
                .unwrap()
                .late_initialization(&state)
                .unwrap()
        )
        .to_string(),
        format!(
            "{:?}",
            subject.applied_annotation(&inputs).unwrap().unwrap()
        ),
        format!("{inputs:?} {configuration:#?} {state:?} {details:?} {subject:?}"),
        inputs.redact(&format!("bad value {MARKER:?}")),
        details.redact(&format!("bad value {MARKER:?}")),
        format!("{:?}", project.try_render(&[secret(), thing.clone()]).ok()),
    ];
    public
        .iter()
        .for_each(|text| assert!(!text.contains(MARKER), "{text}"));
}

#[test]
fn a_marker_is_in_no_error() {
    let project = Project::thing(ATTRIBUTES, KEYS).generated();
    let descriptor = project.descriptor("things");
    let cases = [
        ("objectSecretRef: {name: s, key: k}", "needs JSON text"),
        (
            "textSecretRef: {name: s, key: nope}",
            "key `nope` of Secret default/s",
        ),
        ("textSecretRef: {name: nope, key: k}", "does not exist"),
        ("textSecretRef: M4RKER", "does not have the form"),
        ("text: M4RKER", "is not an input"),
    ];
    for (spec, expected) in cases {
        let thing = object("Thing", "x", &format!("spec: {{forProvider: {{{spec}}}}}"));
        let subject = Subject::new(&descriptor, &thing).unwrap();
        let error = subject
            .configuration(
                &block_on(subject.inputs(&MemoryCluster::from_iter([secret()]))).unwrap(),
            )
            .unwrap_err();
        let shown = format!(
            "{error} {error:?} {:?}",
            project.try_render(std::slice::from_ref(&thing))
        );
        assert!(
            shown.contains(expected) && !shown.contains(MARKER),
            "{shown}"
        );
    }
    // The faulty line of a manifest, a state file or a stray Secret is not quoted.
    for text in [
        "kind: Secret\nstringData: {k: M4RKER, k: M4RKER}",
        "stringData: {k: \"M4RKER",
        "k: *M4RKER",
        "k: !M4RKER x\n}",
        "k: !!int M4RKER",
    ] {
        project.write("bad.yaml", text);
        assert!(
            !project
                .run("render --mappings @mappings @bad.yaml")
                .fails_with(&["bad.yaml:"])
                .err
                .contains(MARKER),
            "{text}"
        );
    }
    project.write("mappings/secret.yaml", secret().to_string());
    project.write(
        "mappings/schema.json",
        json!({ "format_version": "1.0", "provider_schemas": MARKER }).to_string(),
    );
    assert!(
        !project
            .generate()
            .fails_with(&["is not the output of", "is skipped"])
            .err
            .contains(MARKER)
    );
}

#[test]
fn a_namespaced_object_reads_only_its_own_secrets_and_can_be_deleted_without_them() {
    let descriptor = Project::thing(ATTRIBUTES, KEYS)
        .generated()
        .descriptor("things");
    let mut thing = object(
        "Thing",
        "x",
        "{metadata: {namespace: other}, spec: {forProvider: {textSecretRef: {name: s, key: k, namespace: default}}}}",
    );
    let configure = |thing: &Value| {
        let subject = Subject::new(&descriptor, thing).unwrap();
        subject.configuration(
            &block_on(subject.inputs(&MemoryCluster::from_iter([secret()]))).unwrap(),
        )
    };
    assert!(
        configure(&thing)
            .unwrap_err()
            .to_string()
            .contains("other/s")
    );
    thing["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z".into();
    assert_eq!(
        configure(&thing).unwrap().expose()["lifecycle"]["prevent_destroy"],
        false
    );
}

#[test]
fn a_secret_id_never_becomes_the_external_name() {
    let descriptor = Project::thing("id: computed sensitive string", "")
        .generated()
        .descriptor("things");
    let state = State::from_values(json!({ "id": MARKER }).as_object().unwrap().clone());
    assert_eq!(descriptor.variants[0].assigned_name(&state).unwrap(), None);
}

#[test]
fn a_secret_key_is_never_dropped_by_another_rule() {
    let attributes =
        "env: 'optional [map, string]', cfg: {_: single, env: 'optional [map, string]'}";
    for rule in ["opaque: true", "type: integer"] {
        let keys = format!("fields: {{env: {{{rule}}}, env.PIN: {{sensitive: true}}}}");
        Project::thing(attributes, &keys)
            .generate()
            .fails_with(&["`env.PIN` is a key"]);
    }
    for (path, keys) in [
        ("cfg.env", "fields: {cfg: {opaque: true}}"),
        ("env", "metadataMapping: {labels: env}"),
    ] {
        let project = Project::thing(attributes, keys);
        let settings = format!("{PROVIDER}fields: {{{path}.PIN: {{sensitive: true}}}}");
        project.write("mappings/provider.yaml", settings);
        project
            .generate()
            .fails_with(&["`PIN` is a key of the map"]);
    }
    Project::new(
        &format!("a: {{{attributes}}}\nb: {{{attributes}}}"),
        "- {name: a, kind: K, locationality: global, fields: {env.PIN: {sensitive: true}}}
- {name: b, kind: K, locationality: zonal}",
    )
    .generate()
    .fails_with(&["its secret keys differ"]);
}

#[test]
fn an_error_beside_a_stray_secret_does_not_quote_it() {
    for settings in [
        "password: M4RKER",
        "name: a\ntoken: M4RKER-1\ntoken: M4RKER-2",
    ] {
        let project = Project::thing("", "");
        project.write("mappings/provider.yaml", settings);
        assert!(
            !project
                .generate()
                .fails_with(&["provider.yaml"])
                .err
                .contains(MARKER)
        );
    }
}
