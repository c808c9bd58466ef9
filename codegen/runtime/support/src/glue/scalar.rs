//! Conversions between strings, numbers and booleans, as Terraform makes them.

use serde_json::{Number, Value};

use super::descriptor::Leaf;

/// The text form of a scalar.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Number(number) => Some(whole(number).unwrap_or_else(|| number.clone()).to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// The same scalar as another type, if it has a form there.
pub(super) fn convert(value: &Value, to: Leaf) -> Option<Value> {
    match (to, value) {
        (Leaf::Bool, Value::Bool(_)) | (Leaf::Number, Value::Number(_)) => Some(value.clone()),
        (Leaf::Integer, Value::Number(number)) => admitted_integer(number).map(Value::Number),
        (Leaf::String, _) => text(value).map(Value::String),
        (Leaf::Bool, Value::String(text)) => text.parse().ok().map(Value::Bool),
        (Leaf::Number | Leaf::Integer, Value::String(text)) => {
            convert(&Value::Number(text.parse().ok()?), to)
        }
        _ => None,
    }
}

/// Whether a value says anything: it is not null, and no empty string or list.
pub(super) fn is_filled(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Bool(_) | Value::Number(_) | Value::Object(_) => true,
    }
}

/// The number as an `i64`, which `3.0` is too.
pub(crate) fn whole(number: &Number) -> Option<Number> {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let float = || {
        number
            .as_f64()
            .filter(|float| float.fract() == 0.0 && float.abs() <= EXACT)
    };
    number
        .as_i64()
        .or_else(|| float().map(|float| float as i64))
        .map(Number::from)
}

/// The `i64` that the API server takes a number for: it overlooks a fraction that is small beside it.
pub(crate) fn admitted_integer(number: &Number) -> Option<Number> {
    const TOLERANCE: f64 = 2e-9;
    whole(number).or_else(|| {
        let float = number.as_f64()?;
        let is_near = (float.fract() / float).abs() <= TOLERANCE;
        whole(&Number::from_f64(float.trunc()).filter(|_| is_near)?)
    })
}
