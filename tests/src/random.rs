//! Seeded values that have a schema's shape. Patterns and CEL rules are not honoured.

use fastrand::Rng;
use serde_json::{Value, json};
use support::glue::descriptor::{Field, Presence};

use crate::kinds::{GeneratedKind, ServedVersion};

const TEXTS: [&str; 10] = [
    "a",
    "word",
    "${x}",
    "%{y}",
    "$${z}",
    "yes",
    "0123",
    "søren ü",
    "two\nlines",
    "\"quoted\\",
];

pub struct Random {
    rng: Rng,
    /// The chance that an optional member is set.
    fill: f64,
    /// Leaves out Refs, Selectors and `xFrom`, and keeps numbers small.
    values_only: bool,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            fill: 0.6,
            values_only: false,
        }
    }

    pub fn manifest(&mut self, kind: &GeneratedKind, version: &ServedVersion) -> Value {
        let mut manifest = self.object(&version.schema, 0);
        manifest["apiVersion"] = format!("{}/{}", kind.group, version.name).into();
        manifest["kind"] = kind.kind.as_str().into();
        manifest["metadata"] = json!({ "name": "example" });
        manifest
    }

    /// A `forProvider` of plain values, in which `fill` of the optional inputs are set.
    pub fn parameters(seed: u64, fill: f64, kind: &GeneratedKind) -> Value {
        let spec = &kind.versions[0].schema["properties"]["spec"];
        let mut schema = spec["properties"]["forProvider"].clone();
        require_inputs(
            &mut schema,
            &kind.descriptor.as_ref().unwrap().variants[0].fields,
        );
        Self {
            fill,
            values_only: true,
            ..Self::new(seed)
        }
        .value(&schema, 0)
    }

    pub fn text(&mut self) -> String {
        format!(
            "{}{}",
            TEXTS[self.rng.usize(..TEXTS.len())],
            self.rng.u16(..)
        )
    }

    pub fn value(&mut self, schema: &Value, depth: usize) -> Value {
        if schema["nullable"] == true && self.rng.u8(..4) == 0 {
            return Value::Null;
        }
        if let Some(value) = self.rng.choice(list(&schema["enum"])) {
            return value.clone();
        }
        let bound = |keyword: &str, default| schema[keyword].as_i64().unwrap_or(default);
        match (schema["type"].as_str(), schema["format"].as_str()) {
            _ if schema["x-kubernetes-int-or-string"] == true => {
                if self.rng.bool() {
                    self.rng.i32(..).into()
                } else {
                    "25%".into()
                }
            }
            (Some("string"), Some("date-time")) => "2030-01-02T03:04:05Z".into(),
            (Some("string"), Some("byte")) => "AAEC".into(),
            (Some("string"), _) => self.text().into(),
            (Some("boolean"), _) => self.rng.bool().into(),
            (Some("number"), _) if self.rng.bool() && !self.values_only => {
                (f64::from(self.rng.i32(..)) + 0.5).into()
            }
            (Some("integer" | "number"), _) if self.values_only => self.rng.i64(1..100).into(),
            (Some("integer" | "number"), _) => self
                .rng
                .i64(bound("minimum", i64::MIN)..=bound("maximum", i64::MAX))
                .into(),
            (Some("array"), _) => {
                let length = self
                    .rng
                    .i64(0..3)
                    .max(bound("minItems", 0))
                    .min(bound("maxItems", 8));
                (0..length)
                    .map(|_| self.value(&schema["items"], depth + 1))
                    .collect()
            }
            (Some(_), _) => self.object(schema, depth),
            (None, _) => [
                json!(1.5),
                json!("x"),
                json!([1, "a", null]),
                json!({ "k": { "n": null } }),
            ][self.rng.usize(..4)]
            .clone(),
        }
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let mut object = json!({});
        let properties: Vec<_> = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .collect();
        let is_choice = schema["maxProperties"] == 1 && !properties.is_empty();
        let chosen = is_choice.then(|| self.rng.usize(..properties.len()));
        for (index, (name, property)) in properties.into_iter().enumerate() {
            // Deep schemas would otherwise give huge objects.
            let is_wanted = self.rng.f64() < self.fill / (1.0 + (depth / 6) as f64)
                && !(self.values_only && is_reference(name, property));
            let is_required = list(&schema["required"]).iter().any(|own| own == name);
            if chosen.map_or(is_required || is_wanted, |chosen| chosen == index) {
                object[name] = self.value(property, depth + 1);
            }
        }
        let keeps_unknown = KEEP_UNKNOWN.iter().any(|keyword| schema[keyword] == true);
        if schema["additionalProperties"].is_object() {
            object[self.text()] = self.value(&schema["additionalProperties"], depth + 1);
        } else if keeps_unknown && self.rng.bool() {
            object["notInTheSchema"] = json!({ "kept": [1, null, "x"] });
        }
        object
    }
}

const KEEP_UNKNOWN: [&str; 3] = [
    "additionalProperties",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-preserve-unknown-fields",
];

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a property is a Ref, a Selector or an `xFrom`.
fn is_reference(name: &str, schema: &Value) -> bool {
    let policy = &schema.get("items").unwrap_or(schema)["properties"]["policy"];
    name.ends_with("From") || policy["properties"]["resolution"].is_object()
}

/// Adds Terraform's required inputs to `required`. The CRD asks for most of them in CEL.
pub fn require_inputs(schema: &mut Value, fields: &[Field]) {
    for layer in ["items", "additionalProperties"] {
        if let Some(inner) = schema.get_mut(layer).filter(|inner| inner.is_object()) {
            return require_inputs(inner, fields);
        }
    }
    let mut required = list(&schema["required"]).to_vec();
    for field in fields {
        let Some(property) = schema.pointer_mut(&format!("/properties/{}", field.json_name)) else {
            continue;
        };
        require_inputs(property, &field.fields);
        if field.presence == Presence::Required && field.fallback.is_none() {
            required.push(field.json_name.as_str().into());
        }
    }
    schema["required"] = required.into();
}
