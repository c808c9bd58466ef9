//! From Terraform's state back to the object, and from the object to a state file.

use e2e::project::object;
use e2e::random::Random;
use e2e::{Project, yaml};
use serde_json::{Value, json};
use support::glue::{ConnectionDetails, Descriptor, Inputs, State, Subject};

fn state(values: &Value) -> State {
    State::from_values(values.as_object().unwrap().clone())
}

fn thing(attributes: &str, keys: &str) -> Descriptor {
    Project::thing(attributes, keys)
        .generated()
        .descriptor("things")
}

/// What Terraform makes of a configuration's strings.
fn evaluated(value: &Value) -> Value {
    let text = |text: &str| text.replace("$${", "${").replace("%%{", "%{");
    match value {
        Value::String(own) => text(own).into(),
        Value::Array(items) => items.iter().map(evaluated).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (text(key), evaluated(member)))
            .collect(),
        _ => value.clone(),
    }
}

/// A value with only the members, at any depth, that pass a test.
fn kept(value: &Value, test: &dyn Fn(&str, &Value) -> bool) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| kept(item, test)).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, own)| (key, kept(own, test)))
            .filter(|(key, own)| test(key, own))
            .collect(),
        _ => value.clone(),
    }
}

#[test]
fn a_spec_comes_back_as_its_observation_and_survives_a_rebuilt_state() {
    let all = e2e::kinds(&Project::awkward().path("mappings"));
    let kinds = Vec::from_iter(
        all.iter()
            .filter(|kind| ["Shapes", "Words", "Option"].contains(&kind.kind.as_str())),
    );
    assert_eq!(kinds.len(), 3);
    let inputs = Inputs::default().masked();
    for (seed, kind) in std::iter::zip(0..600, kinds.iter().cycle()) {
        let descriptor = kind.descriptor.as_ref().unwrap();
        let variant = &descriptor.variants[0];
        let mut parameters = Random::parameters(seed, 0.6, kind);
        for field in &variant.fields {
            if let Some(default) = field
                .default
                .as_deref()
                .filter(|_| parameters[&field.json_name].is_null())
            {
                parameters[&field.json_name] = default.clone();
            }
        }
        let mut object =
            json!({ "metadata": { "name": "x" }, "spec": { "forProvider": parameters } });

        let configuration = Subject::new(descriptor, &object)
            .unwrap()
            .configuration(&inputs)
            .unwrap();
        let observation = variant
            .observation(&state(&evaluated(configuration.expose())), None)
            .unwrap();
        assert_eq!(
            observation,
            kept(&parameters, &|key, _| !key.ends_with("SecretRef")),
            "seed {seed}"
        );

        object["status"]["atProvider"] = observation.clone();
        let file = Subject::new(descriptor, &object)
            .unwrap()
            .expose_state_file(&inputs, &ConnectionDetails::default())
            .unwrap()
            .unwrap();
        // State shows an absent block as an empty collection.
        let is_filled = |_: &str, value: &Value| *value != json!([]) && *value != json!({});
        let again = variant
            .observation(&State::from_file(variant, &file).unwrap(), None)
            .unwrap();
        assert_eq!(
            kept(&again, &is_filled),
            kept(&observation, &is_filled),
            "seed {seed}"
        );
    }
}

#[test]
fn an_observation_has_no_nulls_and_no_absent_singletons() {
    let descriptor = thing(
        "a: {_: list max=1, x: optional string}, ports: 'computed [list, number]', count: computed number",
        "fields: {count: {type: integer}}",
    );
    let observe = |values: &str| descriptor.variants[0].observation(&state(&yaml(values)), None);
    assert_eq!(
        observe("{a: [], ports: [1, null], count: 3.0, unknown: 1}").unwrap(),
        json!({ "ports": [1], "count": 3 })
    );
    assert!(
        observe("a: [{x: p}, {x: q}]")
            .unwrap_err()
            .to_string()
            .contains("has several items")
    );
}

#[test]
fn late_initialisation_only_fills_what_is_wholly_unset_and_safe() {
    let descriptor = thing(
        "a: optional string, a_all: optional string, zero: optional number, init: optional string, old: optional deprecated string, skip: optional string, \
         out: computed string, pin: optional sensitive string, hidden: optional string, grid: 'optional [list, [list, number]]', \
         part: {_: single, x: optional string, y: optional string}, disk: {_: list max=1, size: required number, note: optional string}, \
         login: {_: single, user: optional string, pass: optional sensitive string}",
        "fields: {skip: {lateInitialize: false}}, mutableButUnreadableFields: [hidden]",
    );
    let observed = state(&yaml(
        "{a: v, a_all: v, zero: 0, init: v, old: v, skip: v, out: v, pin: v, hidden: v, grid: [[0]], part: {x: v, y: v}, disk: [{size: 0, note: ''}], login: {user: u, pass: p}}",
    ));
    let additions = |spec: &str| {
        json!(
            Subject::new(&descriptor, &object("Thing", "x", spec))
                .unwrap()
                .late_initialization(&observed)
                .unwrap()
        )
    };
    assert_eq!(
        additions("spec: {forProvider: {part: {x: mine}}, initProvider: {init: mine}}"),
        yaml("{a: v, grid: [[0]], disk: {size: 0}}")
    );
    assert_eq!(
        additions("spec: {managementPolicies: [Observe]}"),
        json!({})
    );
}

#[test]
fn connection_details_keep_names_and_can_be_read_back() {
    let descriptor = thing(
        "user: {_: list max=1, password: computed sensitive string}, properties: 'computed sensitive [map, string]', \
         pins: 'computed sensitive [list, string]', code: computed sensitive number, key_wo: optional string",
        "",
    );
    let values = yaml(
        "{user: [{password: p}], properties: {tls.crt: c, '0': z, a/é: e}, pins: [x, y], code: 7, key_wo: w}",
    );
    let variant = &descriptor.variants[0];
    let details = variant.connection_details(&state(&values));
    let keys = "attribute.code attribute.pins.0 attribute.pins.1 attribute.properties.0 attribute.properties.a..2F..C3..A9 attribute.properties.tls..2Ecrt attribute.user.0.password";
    assert_eq!(
        Vec::from_iter(details.expose().keys().cloned()).join(" "),
        keys
    );

    let mut object = object("Thing", "x", "{}");
    object["status"]["atProvider"] = variant.observation(&state(&values), None).unwrap();
    let stored = ConnectionDetails::from_secret(&json!({ "stringData": details.expose() }));
    let file = Subject::new(&descriptor, &object)
        .unwrap()
        .expose_state_file(&Inputs::default(), &stored)
        .unwrap()
        .unwrap();
    let attributes = &file["resources"][0]["instances"][0]["attributes"];
    ["user", "properties", "pins", "code"]
        .iter()
        .for_each(|name| assert_eq!(attributes[name], values[name]));
    assert_eq!(attributes["key_wo"], Value::Null);
}

#[test]
fn an_unreadable_field_keeps_its_last_applied_value() {
    let descriptor = thing(
        "opts: {_: list max=1, mode: optional string}",
        "mutableButUnreadableFields: [opts.mode]",
    );
    let applied = object("Thing", "x", "spec: {forProvider: {opts: {mode: old}}}");
    let (key, value) = Subject::new(&descriptor, &applied)
        .unwrap()
        .applied_annotation(&Inputs::default())
        .unwrap()
        .unwrap();
    let mut edited = object(
        "Thing",
        "x",
        "{spec: {forProvider: {opts: {mode: new}}}, status: {atProvider: {opts: {}}}}",
    );
    edited["metadata"]["annotations"][key] = value.into();
    let file = Subject::new(&descriptor, &edited)
        .unwrap()
        .expose_state_file(&Inputs::default(), &ConnectionDetails::default())
        .unwrap()
        .unwrap();
    assert_eq!(
        file["resources"][0]["instances"][0]["attributes"]["opts"],
        json!([{ "mode": "old" }])
    );
}
