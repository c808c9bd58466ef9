//! The CRDs that upjet and Crossplane publish.

use serde_json::{Value, json};

use super::checkout::Kind;
use super::fields::{Field, json_name};

const UNLESS_OBSERVING: &str = "!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)";

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Parameters,
    Init,
    Observation,
}

/// One version of one kind, in one scope.
pub struct Shape<'a> {
    pub kind: &'a Kind,
    pub is_namespaced: bool,
    /// A block with at most one item is an object.
    pub embeds: bool,
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn object(properties: Value, required: &[&str]) -> Value {
    let mut schema = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

fn texts(names: &[&str]) -> Value {
    object(names.iter().map(|name| (*name, text())).collect(), names)
}

fn with(mut schema: Value, key: &str, value: Value) -> Value {
    schema[key] = value;
    schema
}

fn policy() -> Value {
    let resolution =
        json!({ "type": "string", "enum": ["Required", "Optional"], "default": "Required" });
    object(
        json!({ "resolution": resolution, "resolve": { "type": "string", "enum": ["Always", "IfNotPresent"] } }),
        &[],
    )
}

fn reference() -> Value {
    object(json!({ "name": text(), "policy": policy() }), &["name"])
}

fn conditions() -> Value {
    let required = ["lastTransitionTime", "reason", "status", "type"];
    let mut item = texts(&required);
    item["properties"]["message"] = text();
    item["properties"]["observedGeneration"] = json!({ "type": "integer", "format": "int64" });
    item["properties"]["lastTransitionTime"]["format"] = "date-time".into();
    json!({ "type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] })
}

fn root(members: Value, required: &[&str]) -> Value {
    let mut schema = object(members, required);
    for (name, own) in [
        ("apiVersion", text()),
        ("kind", text()),
        ("metadata", json!({ "type": "object" })),
    ] {
        schema["properties"][name] = own;
    }
    schema
}

/// The last version is the stored one.
pub fn crd(
    group: &str,
    kind: &str,
    categories: &[&str],
    is_namespaced: bool,
    versions: &[(&str, Value)],
) -> Value {
    let lower = kind.to_lowercase();
    let plural = lower
        .strip_suffix("cy")
        .map_or(format!("{lower}s"), |stem| format!("{stem}cies"));
    let version = |(at, (name, schema)): (usize, &(&str, Value))| {
        let mut own = json!({ "name": name, "served": true, "storage": at + 1 == versions.len(), "schema": { "openAPIV3Schema": schema } });
        if !schema["properties"]["status"].is_null() {
            own["subresources"] = json!({ "status": {} });
        }
        own
    };
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{plural}.{group}") },
        "spec": {
            "group": group,
            "names": { "kind": kind, "listKind": format!("{kind}List"), "plural": plural, "singular": lower, "categories": categories },
            "scope": if is_namespaced { "Namespaced" } else { "Cluster" },
            "versions": Value::from_iter(versions.iter().enumerate().map(version)),
        },
    })
}

/// `fields` are the further members of the spec.
pub fn configuration(fields: &Value, more_sources: &[&str]) -> Value {
    let sources = [
        &[
            "None",
            "Secret",
            "InjectedIdentity",
            "Environment",
            "Filesystem",
        ],
        more_sources,
    ]
    .concat();
    let selectors = json!({
        "source": { "type": "string", "enum": sources },
        "secretRef": texts(&["key", "name", "namespace"]),
        "env": texts(&["name"]),
        "fs": texts(&["path"]),
    });
    let spec = object(
        with(
            fields.clone(),
            "credentials",
            object(selectors, &["source"]),
        ),
        &["credentials"],
    );
    let status = object(
        json!({ "conditions": conditions(), "users": { "type": "integer", "format": "int64" } }),
        &[],
    );
    root(json!({ "spec": spec, "status": status }), &["spec"])
}

pub fn usage(is_namespaced: bool) -> Value {
    let mut resource = texts(&["apiVersion", "kind", "name"]);
    resource["properties"]["uid"] = text();
    let config = if is_namespaced {
        texts(&["kind", "name"])
    } else {
        reference()
    };
    root(
        json!({ "providerConfigRef": config, "resourceRef": resource }),
        &["providerConfigRef", "resourceRef"],
    )
}

impl Shape<'_> {
    pub fn shows(&self, field: &Field, view: View) -> bool {
        let is_identifier = self.kind.identifiers.contains(&field.path);
        !self.kind.omitted.contains(&field.path)
            && match view {
                View::Parameters => field.is_input,
                View::Init => field.is_input && !is_identifier && !self.kind.is_for_go(field),
                View::Observation => !field.is_secret && !self.kind.is_for_go(field),
            }
    }

    pub fn is_embedded(&self, field: &Field) -> bool {
        self.embeds && field.is_singleton
    }

    pub fn schema(&self, fields: &[Field], has_old_envelope: bool) -> Value {
        let actions = [
            "Observe",
            "Create",
            "Update",
            "Delete",
            "LateInitialize",
            "*",
        ];
        let mut spec = json!({
            "forProvider": self.object(fields, View::Parameters),
            "initProvider": self.object(fields, View::Init),
            "managementPolicies": { "type": "array", "items": { "type": "string", "enum": actions }, "default": ["*"] },
            "writeConnectionSecretToRef": self.secret(&["name"]),
        });
        let default = json!({ "name": "default" });
        if self.is_namespaced {
            spec["providerConfigRef"] = with(
                texts(&["kind", "name"]),
                "default",
                with(default, "kind", "ClusterProviderConfig".into()),
            );
        } else {
            spec["providerConfigRef"] = with(reference(), "default", default.clone());
            spec["deletionPolicy"] =
                json!({ "type": "string", "enum": ["Orphan", "Delete"], "default": "Delete" });
            if has_old_envelope {
                let map = json!({ "type": "object", "additionalProperties": text() });
                let metadata = object(
                    json!({ "annotations": map, "labels": map, "type": text() }),
                    &[],
                );
                let members = json!({ "name": text(), "configRef": with(reference(), "default", default), "metadata": metadata });
                spec["publishConnectionDetailsTo"] = object(members, &["name"]);
                spec["providerRef"] = reference();
            }
        }
        let demanded = fields.iter().filter(|it| {
            it.is_required && self.shows(it, View::Init) && self.kind.reference(&it.path).is_none()
        });
        let rule = |field: &Field| {
            let name = json_name(&field.name) + if field.is_secret { "SecretRef" } else { "" };
            let escaped = if name == "namespace" {
                "__namespace__"
            } else {
                &name
            };
            let in_init =
                format!(" || (has(self.initProvider) && has(self.initProvider.{escaped}))");
            let rule = format!(
                "{UNLESS_OBSERVING} || has(self.forProvider.{escaped}){}",
                if field.is_secret { "" } else { &in_init }
            );
            json!({ "rule": rule, "message": format!("spec.forProvider.{name} is a required parameter") })
        };
        let mut spec = object(spec, &["forProvider"]);
        if demanded.clone().next().is_some() {
            spec["x-kubernetes-validations"] = demanded.map(rule).collect();
        }
        let generation = json!({ "type": "integer", "format": "int64" });
        let status = json!({ "atProvider": self.object(fields, View::Observation), "conditions": conditions(), "observedGeneration": generation });
        let description = format!(
            "{0} is the Schema for the {0}s API. Manages a {0}.",
            self.kind.kind
        );
        with(
            root(
                json!({ "spec": spec, "status": object(status, &[]) }),
                &["spec"],
            ),
            "description",
            description.into(),
        )
    }

    fn secret(&self, names: &[&str]) -> Value {
        texts(
            &[
                names,
                if self.is_namespaced {
                    &[]
                } else {
                    &["namespace"]
                },
            ]
            .concat(),
        )
    }

    fn object(&self, fields: &[Field], view: View) -> Value {
        let (mut members, mut required) = (json!({}), Vec::new());
        for field in fields.iter().filter(|it| self.shows(it, view)) {
            let name = json_name(&field.name);
            let described = |schema| {
                with(
                    schema,
                    "description",
                    format!("Prose about {}.", field.path).into(),
                )
            };
            if field.is_secret {
                members[name + "SecretRef"] =
                    described(match field.layers.first().map(String::as_str) {
                        None => self.secret(&["key", "name"]),
                        Some("map") => self.secret(&["name"]),
                        Some(_) => {
                            json!({ "type": "array", "items": self.secret(&["key", "name"]) })
                        }
                    });
                continue;
            }
            members[&name] = described(self.value(field, view));
            if view != View::Observation && self.kind.reference(&field.path).is_some() {
                let labels = json!({ "type": "object", "additionalProperties": text() });
                let mut selector = object(
                    json!({ "matchControllerRef": { "type": "boolean" }, "matchLabels": labels, "policy": policy() }),
                    &[],
                );
                let mut reference = reference();
                if self.is_namespaced {
                    reference["properties"]["namespace"] = text();
                    selector["properties"]["namespace"] = text();
                }
                match field.layers.is_empty() {
                    true => members[format!("{name}Ref")] = reference,
                    false => {
                        members[format!("{name}Refs")] =
                            json!({ "type": "array", "items": reference })
                    }
                }
                members[format!("{name}Selector")] = selector;
            } else if view == View::Parameters
                && field.is_required
                && !self.shows(field, View::Init)
            {
                required.push(name);
            }
        }
        object(
            members,
            &Vec::from_iter(required.iter().map(String::as_str)),
        )
    }

    fn value(&self, field: &Field, view: View) -> Value {
        let leaf = match &*field.leaf {
            "object" => self.object(&field.members, view),
            "bool" => json!({ "type": "boolean" }),
            "dynamic" => json!({ "x-kubernetes-preserve-unknown-fields": true }),
            other => json!({ "type": other }),
        };
        let is_scalar = field.leaf != "object" && field.layers.len() == 1;
        let layers = field.layers.iter().filter(|_| !self.is_embedded(field));
        layers.rev().fold(leaf, |inner, layer| match &**layer {
            "map" if is_scalar => json!({ "type": "object", "additionalProperties": inner, "x-kubernetes-map-type": "granular" }),
            "map" => json!({ "type": "object", "additionalProperties": inner }),
            "set" if is_scalar => json!({ "type": "array", "items": inner, "x-kubernetes-list-type": "set" }),
            _ => json!({ "type": "array", "items": inner }),
        })
    }
}
