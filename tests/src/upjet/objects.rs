//! The object and the Secrets that upjet leaves for a resource, from its published CRD alone.

use serde_json::{Map, Value, json};

use super::fields::json_name;

/// What upjet knows of a kind.
pub struct Published {
    pub crd: Value,
    /// The external name is the object's choice, and stands for the argument that the CRD lacks.
    pub names_after_object: bool,
    /// Dotted Terraform paths.
    pub not_late_initialized: Vec<String>,
    /// Terraform paths, in which a list has `[*]` or `[0]`.
    pub secret_paths: Vec<String>,
}

pub struct Left {
    /// With its status.
    pub object: Value,
    /// The data of the Secret `NAME-inputs`, which the spec refers to.
    pub inputs: Value,
    /// The data of the connection Secret `NAME-connection`.
    pub connection: Value,
}

const LONG_AGO: &str = "2020-01-01T00:00:00Z";

/// `written` is what the user wrote, in Terraform's form, and `state` what Terraform then held.
pub fn left_by_upjet(
    published: &Published,
    namespace: &str,
    name: &str,
    written: &Value,
    state: &Value,
) -> Left {
    let crd = &published.crd["spec"];
    let stored = crd["versions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["storage"] == true)
        .unwrap();
    let part = |holder: &str, name: &str| {
        &stored["schema"]["openAPIV3Schema"]["properties"][holder]["properties"][name]
    };
    let is_namespaced = crd["scope"] == "Namespaced";
    let secret = |suffix: &str| match is_namespaced {
        true => json!({ "name": format!("{name}-{suffix}") }),
        false => json!({ "name": format!("{name}-{suffix}"), "namespace": namespace }),
    };
    let mut spec = Spec {
        published,
        reference: secret("inputs"),
        inputs: json!({}),
    };
    let for_provider = spec.object(part("spec", "forProvider"), written, state, "");

    let is_omitted = |key: &&String| {
        part("spec", "forProvider")["properties"]
            .as_object()
            .unwrap()
            .keys()
            .all(|own| !own.starts_with(&json_name(key)))
    };
    let omitted = written
        .as_object()
        .unwrap()
        .keys()
        .find(is_omitted)
        .filter(|_| published.names_after_object);
    let external_name = omitted.map_or(state["id"].as_str(), |key| {
        state[key].as_str()?.rsplit('/').next()
    });
    let condition = |own: &str, reason: &str| json!({ "type": own, "status": "True", "reason": reason, "lastTransitionTime": LONG_AGO });
    let mut object = json!({
        "apiVersion": format!("{}/{}", crd["group"].as_str().unwrap(), stored["name"].as_str().unwrap()),
        "kind": crd["names"]["kind"],
        "metadata": {
            "name": name,
            "finalizers": ["finalizer.managedresource.crossplane.io"],
            "annotations": {
                "crossplane.io/external-name": external_name,
                "crossplane.io/external-create-pending": LONG_AGO,
                "crossplane.io/external-create-succeeded": LONG_AGO,
            },
        },
        "spec": { "forProvider": for_provider, "initProvider": {}, "writeConnectionSecretToRef": secret("connection") },
        "status": {
            "atProvider": observed(part("status", "atProvider"), state),
            "conditions": [condition("Ready", "Available"), condition("Synced", "ReconcileSuccess"), condition("LastAsyncOperation", "Success")],
        },
    });
    if is_namespaced {
        object["metadata"]["namespace"] = namespace.into();
    }
    // Go writes a required reference even where it is unset.
    for required in part("spec", "initProvider")["required"]
        .as_array()
        .into_iter()
        .flatten()
    {
        let members =
            part("spec", "initProvider")["properties"][required.as_str().unwrap()]["required"]
                .as_array();
        object["spec"]["initProvider"][required.as_str().unwrap()] = members
            .into_iter()
            .flatten()
            .map(|it| (it.as_str().unwrap(), ""))
            .collect();
    }
    let mut connection = json!({});
    for path in &published.secret_paths {
        let steps = path.replace("[*]", "").replace("[0]", "");
        publish(
            state,
            &Vec::from_iter(steps.split('.')),
            "attribute",
            &mut connection,
        );
    }
    Left {
        object,
        inputs: spec.inputs,
        connection,
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || *value == json!([]) || *value == json!({})
}

fn first(value: &Value) -> &Value {
    value.get(0).unwrap_or(value)
}

fn publish(value: &Value, steps: &[&str], key: &str, data: &mut Value) {
    let item_key =
        |item: &dyn std::fmt::Display| format!("{}.{item}", key.strip_suffix('s').unwrap_or(key));
    match (steps, value) {
        ([], Value::String(_)) => data[key] = value.clone(),
        ([], Value::Object(all)) => all
            .iter()
            .for_each(|(name, it)| data[item_key(name)] = it.clone()),
        ([], Value::Array(all)) => all
            .iter()
            .enumerate()
            .for_each(|(at, it)| data[item_key(&at)] = it.clone()),
        (_, Value::Array(all)) => all
            .iter()
            .enumerate()
            .for_each(|(at, it)| publish(it, steps, &format!("{key}.{at}"), data)),
        ([name, rest @ ..], Value::Object(_)) => {
            publish(&value[name], rest, &format!("{key}.{name}"), data)
        }
        _ => {}
    }
}

/// The status leaves out empty collections, and shows an absent singleton as `{}`.
fn observed(schema: &Value, value: &Value) -> Value {
    if !schema["properties"].is_null() {
        let member = |(name, inner): (&String, &Value)| {
            let own = schema["properties"].get(json_name(name))?;
            let shown = observed(own, inner);
            (!is_empty(&shown) || !own["properties"].is_null() && !inner.is_null())
                .then(|| (json_name(name), shown))
        };
        return Value::Object(entries(first(value)).filter_map(member).collect());
    }
    match value.as_array() {
        Some(items) => items
            .iter()
            .map(|it| observed(&schema["items"], it))
            .collect(),
        None => value.clone(),
    }
}

struct Spec<'a> {
    published: &'a Published,
    reference: Value,
    inputs: Value,
}

impl Spec<'_> {
    /// What the user wrote, and then each unset field that was observed with more than a zero.
    fn object(&mut self, schema: &Value, written: &Value, state: &Value, prefix: &str) -> Value {
        let mut members = Map::new();
        let is_written = !written.is_null();
        for (name, observed) in entries(state) {
            let (json, path, stated) = (json_name(name), format!("{prefix}{name}"), &written[name]);
            if !schema["properties"][format!("{json}SecretRef")].is_null() {
                if let Some(text) = stated.as_str() {
                    self.inputs[&path] = text.into();
                    members.insert(format!("{json}SecretRef"), self.reference.clone());
                    members[&format!("{json}SecretRef")]["key"] = path.into();
                }
                continue;
            }
            let own = &schema["properties"][&json];
            let is_zero =
                is_empty(observed) || *observed == "" || *observed == 0 || *observed == false;
            // An object that the user wrote is never entered.
            let is_late = !is_zero
                && (prefix.is_empty() || !is_written)
                && !self.published.not_late_initialized.contains(&path);
            if !own.is_null() && (!stated.is_null() || is_late) {
                members.insert(json, self.value(own, stated, observed, &format!("{path}.")));
            }
        }
        members.into()
    }

    fn value(&mut self, schema: &Value, written: &Value, state: &Value, prefix: &str) -> Value {
        if !schema["properties"].is_null() {
            return self.object(schema, first(written), first(state), prefix);
        }
        match written.as_array().or(state.as_array()) {
            Some(items) if !schema["items"]["properties"].is_null() => {
                let item = |at| {
                    self.object(
                        &schema["items"],
                        &written[at],
                        state.get(at).unwrap_or(first(state)),
                        prefix,
                    )
                };
                (0..items.len()).map(item).collect()
            }
            _ if written.is_null() => state.clone(),
            _ => written.clone(),
        }
    }
}
