//! Whether the API server would admit a value for a schema. CEL is not evaluated.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::{Number, Value};

use super::formats::string_format;
use super::pattern::Pattern;
use crate::glue::JsonMap;
use crate::glue::scalar::admitted_integer;
use crate::model::crd::HEADER;
use crate::model::schema::{JsonType, Keyword, Schema, is_same_value};

/// Why the server would refuse a value or prune part of it, as the end of a sentence.
pub fn refusal(schema: &Schema, value: &Value) -> Option<String> {
    invalid(schema, value).or_else(|| pruned(schema, value))
}

/// Whether an integer's schema can have this bound. With any other, the server admits no value.
pub fn is_integer_bound(bound: f64) -> bool {
    /// The server holds a bound as a float, so the largest `i64` rounds up to this.
    const PAST_I64: f64 = -(i64::MIN as f64);
    bound.fract() == 0.0 && bound.abs() < PAST_I64
}

fn invalid(schema: &Schema, value: &Value) -> Option<String> {
    if !has_type(schema, value) {
        return Some(format!("is not of the type {}", schema.type_label()));
    }
    let allowed = schema.list_of(Keyword::Enum);
    if !allowed.is_empty() && !allowed.iter().any(|own| is_same_value(own, value)) {
        return Some("is not in the `enum`".into());
    }
    let own = match value {
        Value::Null => return None,
        Value::Bool(_) => None,
        Value::Number(number) => invalid_number(schema, number),
        Value::String(text) => invalid_text(schema, text),
        Value::Array(items) => invalid_list(schema, items),
        Value::Object(members) => invalid_object(schema, members),
    };
    own.or_else(|| broken_junctor(schema, value))
}

fn has_type(schema: &Schema, value: &Value) -> bool {
    let is_integer = || value.as_number().and_then(admitted_integer).is_some();
    match schema.json_type {
        _ if value.is_null() && schema.is(Keyword::Nullable) => true,
        _ if schema.is(Keyword::IntOrString) => value.is_string() || is_integer(),
        None => true,
        Some(JsonType::String) => value.is_string(),
        Some(JsonType::Boolean) => value.is_boolean(),
        Some(JsonType::Integer) => is_integer(),
        Some(JsonType::Number) => value.is_number(),
        Some(JsonType::Array) => value.is_array(),
        Some(JsonType::Object) => value.is_object(),
    }
}

/// Which of two bounds an amount is beyond, if either.
fn outside(schema: &Schema, amount: f64, [low, high]: [Keyword; 2]) -> Option<String> {
    let is_beyond = |bound: Keyword, side: Ordering| {
        let is_exclusive = match bound {
            Keyword::Minimum => schema.is(Keyword::ExclusiveMinimum),
            Keyword::Maximum => schema.is(Keyword::ExclusiveMaximum),
            _ => false,
        };
        let order = schema
            .get(bound)
            .as_f64()
            .and_then(|bound| amount.partial_cmp(&bound));
        order.is_some_and(|order| order == side || order.is_eq() && is_exclusive)
    };
    let sides = [(low, Ordering::Less), (high, Ordering::Greater)];
    let (bound, _) = sides
        .into_iter()
        .find(|(bound, side)| is_beyond(*bound, *side))?;
    Some(format!("is outside the `{}`", bound.as_str()))
}

fn invalid_number(schema: &Schema, number: &Number) -> Option<String> {
    let bounds = [Keyword::Minimum, Keyword::Maximum, Keyword::MultipleOf];
    let mut bounds = bounds
        .iter()
        .filter_map(|bound| schema.get(*bound).as_f64());
    if schema.json_type == Some(JsonType::Integer) && !bounds.all(is_integer_bound) {
        return Some(
            "cannot be admitted, because a bound is no 64-bit integer to the server".into(),
        );
    }
    let amount = number.as_f64()?;
    if let Some(step) = schema.get(Keyword::MultipleOf).as_f64() {
        // The server divides a whole number by the whole part of the step.
        let step = if amount.fract() == 0.0 {
            step.trunc()
        } else {
            step
        };
        let times = if step < 1.0 {
            1.0 / step * amount
        } else {
            amount / step
        };
        if step <= 0.0
            || Number::from_f64(times)
                .as_ref()
                .and_then(admitted_integer)
                .is_none()
        {
            return Some("is not a multiple of the `multipleOf`".into());
        }
    }
    outside(schema, amount, [Keyword::Minimum, Keyword::Maximum])
}

fn invalid_text(schema: &Schema, text: &str) -> Option<String> {
    let pattern = schema.get(Keyword::Pattern).as_str();
    if pattern.is_some_and(|own| Pattern::new(own).is_ok_and(|own| !own.matches(text))) {
        return Some("does not match the `pattern`".into());
    }
    let format = schema.get(Keyword::Format).as_str().and_then(string_format);
    if format.is_some_and(|format| !format.admits(text)) {
        return Some("does not match the `format`".into());
    }
    outside(
        schema,
        text.chars().count() as f64,
        [Keyword::MinLength, Keyword::MaxLength],
    )
}

fn invalid_list(schema: &Schema, items: &[Value]) -> Option<String> {
    let mut seen = HashSet::new();
    if schema.get(Keyword::ListType) == "set" && !items.iter().all(|item| seen.insert(item)) {
        return Some("repeats an item of a set".into());
    }
    outside(
        schema,
        items.len() as f64,
        [Keyword::MinItems, Keyword::MaxItems],
    )
    .or_else(|| {
        let why = items
            .iter()
            .find_map(|item| invalid(schema.items.as_ref()?, item))?;
        Some(format!("has an item that {why}"))
    })
}

fn invalid_object(schema: &Schema, members: &JsonMap) -> Option<String> {
    let mut required = schema
        .list_of(Keyword::Required)
        .iter()
        .filter_map(Value::as_str);
    if let Some(name) = required.find(|name| !members.contains_key(*name)) {
        return Some(format!("lacks `{name}`"));
    }
    let lacks_text = |name: &str| {
        members
            .get(name)
            .and_then(Value::as_str)
            .is_none_or(str::is_empty)
    };
    if schema.is(Keyword::EmbeddedResource) && (lacks_text("apiVersion") || lacks_text("kind")) {
        return Some("lacks the `apiVersion` or the `kind` of an embedded resource".into());
    }
    let in_member = |(name, member): (&String, &Value)| match member_schema(schema, name) {
        Some(own) => invalid(own, member).map(|why| format!("has a `{name}` that {why}")),
        None if *schema.get(Keyword::AdditionalProperties) == false => Some(unknown_member(name)),
        None => None,
    };
    outside(
        schema,
        members.len() as f64,
        [Keyword::MinProperties, Keyword::MaxProperties],
    )
    .or_else(|| members.iter().find_map(in_member))
}

fn broken_junctor(schema: &Schema, value: &Value) -> Option<String> {
    let is_broken = |junctor: &Keyword| {
        let branches = schema.branches(*junctor);
        let met = branches
            .iter()
            .filter(|branch| invalid(branch, value).is_none())
            .count();
        match junctor {
            _ if branches.is_empty() => false,
            Keyword::AllOf => met < branches.len(),
            Keyword::AnyOf => met == 0,
            Keyword::OneOf => met != 1,
            _ => met > 0,
        }
    };
    let junctor = Keyword::JUNCTORS.into_iter().find(is_broken)?;
    Some(format!("does not meet the `{}`", junctor.as_str()))
}

/// The first part of a value that the server would drop.
fn pruned(schema: &Schema, value: &Value) -> Option<String> {
    pruned_unless_kept(schema, value, false)
}

/// `is_kept` says that a list around the value keeps unknown fields.
fn pruned_unless_kept(schema: &Schema, value: &Value, is_kept: bool) -> Option<String> {
    let is_kept = is_kept || schema.is(Keyword::PreserveUnknownFields);
    let in_member = |(name, member): (&String, &Value)| {
        let is_header = schema.is(Keyword::EmbeddedResource) && HEADER.contains(&name.as_str());
        let why = match member_schema(schema, name) {
            _ if is_header => None,
            Some(own) => pruned(own, member),
            None if schema.has(Keyword::AdditionalProperties) => pruned(&Schema::default(), member),
            None if is_kept => None,
            None => return Some(unknown_member(name)),
        };
        Some(format!("has a `{name}` that {}", why?))
    };
    match value {
        Value::Object(members) => members.iter().find_map(in_member),
        Value::Array(_) if is_kept && schema.items.is_none() => None,
        Value::Array(items) => {
            let nothing = Schema::default();
            let own = schema.items.as_deref().unwrap_or(&nothing);
            let why = items
                .iter()
                .find_map(|item| pruned_unless_kept(own, item, is_kept))?;
            Some(format!("has an item that {why}"))
        }
        _ => None,
    }
}

fn member_schema<'s>(schema: &'s Schema, name: &str) -> Option<&'s Schema> {
    schema.property(name).or(schema.values.as_deref())
}

fn unknown_member(name: &str) -> String {
    format!("has the unknown member `{name}`")
}
