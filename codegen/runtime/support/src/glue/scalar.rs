//! Conversions between strings, numbers and booleans, as Terraform makes them.

use serde_json::{Number, Value};

use super::descriptor::Leaf;

const MAX_EXACT_FLOAT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The text form of a scalar.
pub(crate) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string()),
        // Rust prints a float without an exponent, and `3.0` as `3`, as Terraform does.
        Value::Number(number) if number.is_f64() => number.as_f64().map(|float| float.to_string()),
        Value::Number(number) => Some(number.to_string()),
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
            convert(&exact_number(text)?.into(), to)
        }
        _ => None,
    }
}

/// The same, for a value that Terraform reads. It takes a number as text too, with every digit.
pub(super) fn for_terraform(value: &Value, to: Leaf) -> Option<Value> {
    convert(value, to).or_else(|| {
        let text = value
            .as_str()
            .filter(|text| text.parse::<Number>().is_ok())?;
        let is_whole = !text.contains(['.', 'e', 'E']);
        (to == Leaf::Number || to == Leaf::Integer && is_whole).then(|| value.clone())
    })
}

/// The number in a text, if reading it loses no digit.
fn exact_number(text: &str) -> Option<Number> {
    fn digits(text: &str) -> String {
        let mantissa = text.split(['e', 'E']).next().unwrap_or(text);
        mantissa.replace(['-', '.'], "").trim_matches('0').into()
    }
    let number: Number = text.parse().ok()?;
    (digits(&number.to_string()) == digits(text)).then_some(number)
}

/// Whether a number is too large to be sure that it still has all its digits.
pub(super) fn may_be_rounded(number: &Number) -> bool {
    !number.is_i64()
        && number
            .as_f64()
            .is_none_or(|float| float.abs() > MAX_EXACT_FLOAT)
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
    let float = || {
        number
            .as_f64()
            .filter(|float| float.fract() == 0.0 && float.abs() <= MAX_EXACT_FLOAT)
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
