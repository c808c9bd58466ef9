//! The smallest manifest that a schema admits. CEL is not evaluated.

use serde_json::{Value, json};

use super::admission::refusal;
use super::{formats, pattern};
use crate::glue::JsonMap;
use crate::glue::descriptor::Scope;
use crate::model::KindNames;
use crate::model::schema::{JsonType, Keyword, Schema};

const WORD: &str = "example";
/// A bound beyond this gives an example that nobody would read, and nested ones multiply.
const MAX_COUNT: usize = 16;
const MAX_VALUES: usize = 10_000;
const MAX_LENGTH: usize = 4096;

pub fn manifest(names: &KindNames, version: &str, scope: Scope, schema: &Schema) -> Value {
    let mut sampler = Sampler::new();
    let mut manifest = sampler.object(schema, 0);
    if let Some(spec) = schema
        .property("spec")
        .filter(|_| !manifest.contains_key("spec"))
    {
        manifest.insert("spec".into(), sampler.value(spec, 0));
    }
    let name = schema
        .property("metadata")
        .and_then(|metadata| metadata.property("name"));
    let mut metadata = json!({ "name": name.map_or(WORD.into(), |name| sampler.value(name, 0)) });
    if scope == Scope::Namespaced {
        metadata["namespace"] = "default".into();
    }
    manifest.insert(
        "apiVersion".into(),
        format!("{}/{version}", names.group).into(),
    );
    manifest.insert("kind".into(), names.kind.as_str().into());
    manifest.insert("metadata".into(), metadata);
    manifest.into()
}

/// The smallest value that a schema admits.
pub fn value(schema: &Schema) -> Value {
    Sampler::new().value(schema, 0)
}

struct Sampler {
    values_left: usize,
}

impl Sampler {
    fn new() -> Self {
        Self {
            values_left: MAX_VALUES,
        }
    }

    /// `nth` keeps the items of a set apart.
    fn value(&mut self, schema: &Schema, nth: usize) -> Value {
        self.values_left = self.values_left.saturating_sub(1);
        let allowed = schema.list_of(Keyword::Enum);
        if let Some(value) = Some(schema.get(Keyword::Default))
            .filter(|v| !v.is_null() && nth == 0)
            .or(allowed.get(nth))
        {
            return value.clone();
        }
        match schema.json_type {
            Some(JsonType::String) => text(schema, nth).into(),
            Some(JsonType::Boolean) => (nth > 0).into(),
            Some(JsonType::Integer | JsonType::Number) => number(schema, nth),
            Some(JsonType::Object) => self.object(schema, nth).into(),
            Some(JsonType::Array) => {
                let most = count(schema, Keyword::MaxItems)
                    .unwrap_or(MAX_COUNT)
                    .min(MAX_COUNT)
                    .min(self.values_left);
                let length = count(schema, Keyword::MinItems)
                    .unwrap_or(0)
                    .max(1)
                    .min(most);
                schema
                    .items
                    .iter()
                    .flat_map(|items| (0..length).map(move |nth| (items, nth)))
                    .map(|(items, nth)| self.value(items, nth))
                    .collect()
            }
            None if schema.is(Keyword::IntOrString) => number(schema, nth),
            None => self.object(schema, nth).into(),
        }
    }

    fn object(&mut self, schema: &Schema, nth: usize) -> JsonMap {
        let mut required = schema.required_names();
        let [one_of, any_of] =
            [Keyword::OneOf, Keyword::AnyOf].map(|own| schema.list_of(own).first());
        for branch in one_of
            .into_iter()
            .chain(any_of)
            .chain(schema.list_of(Keyword::AllOf))
        {
            let names = branch["required"].as_array().into_iter().flatten();
            required.extend(names.filter_map(Value::as_str));
        }
        let (needed, others): (Vec<_>, Vec<_>) = schema
            .properties()
            .iter()
            .partition(|p| p.needed || required.contains(p.name.as_str()));
        let least = count(schema, Keyword::MinProperties)
            .unwrap_or(0)
            .min(MAX_COUNT)
            .min(self.values_left);
        let chosen = needed.len().max(least);
        let mut object: JsonMap = needed
            .into_iter()
            .chain(others)
            .take(chosen)
            .map(|p| (p.name.clone(), self.value(&p.schema, nth)))
            .collect();
        if let Some(values) = &schema.values {
            object.extend((0..least).map(|index| (numbered(index), self.value(values, 0))));
        }
        if schema.is(Keyword::EmbeddedResource) {
            object.entry("apiVersion").or_insert("v1".into());
            object.entry("kind").or_insert("ConfigMap".into());
        }
        object
    }
}

fn count(schema: &Schema, keyword: Keyword) -> Option<usize> {
    schema
        .get(keyword)
        .as_u64()
        .map(|count| usize::try_from(count).unwrap_or(usize::MAX))
}

fn numbered(nth: usize) -> String {
    if nth == 0 {
        WORD.into()
    } else {
        format!("{WORD}{nth}")
    }
}

fn text(schema: &Schema, nth: usize) -> String {
    let format = schema
        .get(Keyword::Format)
        .as_str()
        .and_then(formats::string_format);
    let shortest = count(schema, Keyword::MinLength)
        .unwrap_or(0)
        .min(MAX_LENGTH);
    let mut word = format!("{:x<shortest$}", numbered(nth));
    word.truncate(count(schema, Keyword::MaxLength).unwrap_or(usize::MAX));
    let samples = schema
        .get(Keyword::Pattern)
        .as_str()
        .into_iter()
        .flat_map(|pattern| {
            [
                nth,
                nth + 1,
                3,
                shortest / 2,
                shortest.saturating_sub(2),
                shortest,
            ]
            .into_iter()
            .filter_map(|extra| pattern::sample(pattern, extra as u32))
        });
    let mut candidates = format
        .map(|format| format.sample.into())
        .into_iter()
        .chain([word.clone()])
        .chain(samples);
    candidates
        .find(|text| !text.is_empty() && refusal(schema, &text.as_str().into()).is_none())
        .unwrap_or(word)
}

fn number(schema: &Schema, nth: usize) -> Value {
    let (low, high) = (schema.get(Keyword::Minimum), schema.get(Keyword::Maximum));
    let near = |bound: &Value, step: i64| {
        bound
            .as_f64()
            .map(|bound| json!((bound as i64).saturating_add(step)))
    };
    let middle = low
        .as_f64()
        .zip(high.as_f64())
        .map(|(low, high)| json!(low.midpoint(high)));
    let nth = nth as i64;
    let candidates = [
        Some(json!(1 + nth)),
        near(low, nth),
        near(low, nth + 1),
        near(high, -nth),
        near(high, -nth - 1),
        middle,
    ];
    let mut candidates = candidates
        .into_iter()
        .flatten()
        .chain([schema.get(Keyword::MultipleOf).clone()]);
    candidates
        .find(|value| value.is_number() && refusal(schema, value).is_none())
        .unwrap_or(json!(1))
}
