//! The few functions of Go and its library whose results the reader works out.

use super::data::{Term, Value};
use super::program::last_word;
use super::reader::Reader;

impl<'p> Reader<'p> {
    /// `None` for any other function, and where the arguments are not known well enough.
    pub(super) fn builtin(
        &mut self,
        callee: &Value<'p>,
        arguments: &[Value<'p>],
    ) -> Option<Value<'p>> {
        let Value::Outside(import, name) = callee else {
            return None;
        };
        let items = |list: &Value<'p>| list.object()?.items();
        Some(match (last_word(import), *name, arguments) {
            ("", "string" | "any" | "int" | "int64" | "float64", [same])
            | ("ptr" | "pointer", "To" | "String", [same]) => same.clone(),
            ("ptr" | "pointer", "Deref" | "StringDeref", [same, zero]) if zero.is_nothing() => {
                same.clone()
            }
            ("ptr" | "pointer", "Deref" | "StringDeref", [value, default]) => Value::either(
                Term::Present(value.clone()).into(),
                value.clone(),
                default.clone(),
            ),
            ("", "len", [Value::Text(text)]) => Value::Number(text.len() as f64),
            ("", "len", [list]) => Value::Number(items(list)?.len() as f64),
            ("", "append", [list, more @ ..]) => {
                let known = items(list).filter(|it| self.may_spend(it.len()))?;
                self.list(known.into_iter().chain(more.iter().cloned()))
            }
            ("fmt", "Sprint", [only]) => only.clone(),
            ("fmt", "Sprintf", [Value::Text(format), values @ ..]) => formatted(format, values)?,
            ("strings", "Join", [list, separator]) => {
                let parts = items(list)?
                    .into_iter()
                    .flat_map(|it| [separator.clone(), it]);
                Value::joined(parts.skip(1))
            }
            ("strings", "HasPrefix", [Value::Text(text), Value::Text(part)]) => {
                Value::Bool(text.starts_with(&**part))
            }
            ("strings", "HasSuffix", [Value::Text(text), Value::Text(part)]) => {
                Value::Bool(text.ends_with(&**part))
            }
            ("strings", "Contains", [Value::Text(text), Value::Text(part)]) => {
                Value::Bool(text.contains(&**part))
            }
            ("json" | "yaml", "Unmarshal", [data, Value::Object(filled)]) => {
                filled.is_exposed.set(true);
                filled.decoded_from.replace(Some(data.clone()));
                Term::Outcome.into()
            }
            _ => return None,
        })
    }
}

/// Only the verbs that print a value as it is.
fn formatted<'p>(format: &str, values: &[Value<'p>]) -> Option<Value<'p>> {
    let (mut parts, mut values, mut rest) = (Vec::new(), values.iter(), format);
    while let Some((before, after)) = rest.split_once('%') {
        let (verb, after) = after.split_at_checked(1)?;
        parts.push(before.into());
        parts.push(match verb {
            "%" => "%".into(),
            "s" | "v" | "d" => values.next()?.clone(),
            _ => return None,
        });
        rest = after;
    }
    parts.push(rest.into());
    Some(Value::joined(parts))
}
