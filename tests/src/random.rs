//! Seeded values that have a schema's shape. Patterns and CEL rules are not honoured.

use codegen::model::schema::{JsonType, Keyword, Schema};
use codegen::model::{Kind, Version};
use fastrand::Rng;
use serde_json::{Value, json};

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

    pub fn manifest(&mut self, kind: &Kind, version: &Version) -> Value {
        let mut manifest = self.object(&version.schema, 0);
        manifest["apiVersion"] = format!("{}/{}", kind.names.group, version.name).into();
        manifest["kind"] = kind.names.kind.as_str().into();
        manifest["metadata"] = json!({ "name": "example" });
        manifest
    }

    /// A `forProvider` of plain values, in which `fill` of the optional inputs are set.
    pub fn parameters(seed: u64, fill: f64, kind: &Kind) -> Value {
        let schema = kind.versions[0]
            .schema
            .property("spec")
            .unwrap()
            .property("forProvider")
            .unwrap();
        Self {
            fill,
            values_only: true,
            ..Self::new(seed)
        }
        .value(schema, 0)
    }

    pub fn text(&mut self) -> String {
        format!(
            "{}{}",
            TEXTS[self.rng.usize(..TEXTS.len())],
            self.rng.u16(..)
        )
    }

    pub fn value(&mut self, schema: &Schema, depth: usize) -> Value {
        if schema.is(Keyword::Nullable) && self.rng.u8(..4) == 0 {
            return Value::Null;
        }
        if let Some(value) = self.rng.choice(schema.list_of(Keyword::Enum)) {
            return value.clone();
        }
        let bound = |keyword, default| schema.get(keyword).as_i64().unwrap_or(default);
        match (schema.json_type, schema.get(Keyword::Format).as_str()) {
            _ if schema.is(Keyword::IntOrString) => {
                if self.rng.bool() {
                    self.rng.i32(..).into()
                } else {
                    "25%".into()
                }
            }
            (Some(JsonType::String), Some("date-time")) => "2030-01-02T03:04:05Z".into(),
            (Some(JsonType::String), Some("byte")) => "AAEC".into(),
            (Some(JsonType::String), _) => self.text().into(),
            (Some(JsonType::Boolean), _) => self.rng.bool().into(),
            (Some(JsonType::Number), _) if self.rng.bool() && !self.values_only => {
                (f64::from(self.rng.i32(..)) + 0.5).into()
            }
            (Some(JsonType::Integer | JsonType::Number), _) if self.values_only => {
                self.rng.i64(1..100).into()
            }
            (Some(JsonType::Integer | JsonType::Number), _) => self
                .rng
                .i64(bound(Keyword::Minimum, i64::MIN)..=bound(Keyword::Maximum, i64::MAX))
                .into(),
            (Some(JsonType::Array), _) => {
                let length = self
                    .rng
                    .i64(0..3)
                    .max(bound(Keyword::MinItems, 0))
                    .min(bound(Keyword::MaxItems, 8));
                (0..length)
                    .map(|_| self.value(schema.items.as_ref().unwrap(), depth + 1))
                    .collect()
            }
            (Some(JsonType::Object), _) => self.object(schema, depth),
            (None, _) => [
                json!(1.5),
                json!("x"),
                json!([1, "a", null]),
                json!({ "k": { "n": null } }),
            ][self.rng.usize(..4)]
            .clone(),
        }
    }

    fn object(&mut self, schema: &Schema, depth: usize) -> Value {
        let mut object = json!({});
        let is_choice = *schema.get(Keyword::MaxProperties) == 1 && !schema.properties().is_empty();
        let chosen = is_choice.then(|| self.rng.usize(..schema.properties().len()));
        for (index, property) in schema.properties().iter().enumerate() {
            let is_link = property.name.ends_with("From")
                || property.schema.element().support_type.is_some()
                    && !property.name.ends_with("SecretRef");
            // Deep schemas would otherwise give huge objects.
            let is_wanted = self.rng.f64() < self.fill / (1.0 + (depth / 6) as f64)
                && !(self.values_only && is_link);
            if chosen.map_or(
                property.needed || schema.requires(&property.name) || is_wanted,
                |chosen| chosen == index,
            ) {
                object[&property.name] = self.value(&property.schema, depth + 1);
            }
        }
        if let Some(values) = &schema.values {
            object[self.text()] = self.value(values, depth + 1);
        } else if schema.keeps_unknown() && self.rng.bool() {
            object["notInTheSchema"] = json!({ "kept": [1, null, "x"] });
        }
        object
    }
}
