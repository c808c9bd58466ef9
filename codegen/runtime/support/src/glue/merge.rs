//! Merging `initProvider` into `forProvider`, and the `ignore_changes` paths that follow.
//!
//! Presence decides: `false`, `0` and `""` in `forProvider` win. Sets and lists of scalars are atomic.

use std::borrow::Cow;

use serde_json::Value;

use super::descriptor::{Field, FieldSource, Layer, Presence};
use super::nesting::member;
use super::{Subject, escape};

/// The two input structs as one.
pub(super) struct Merged<'a> {
    pub parameters: Cow<'a, Value>,
    /// The Terraform paths that only `initProvider` sets, sorted.
    pub ignore_changes: Vec<String>,
}

impl<'a> Subject<'a> {
    pub(super) fn merged(&self) -> Merged<'a> {
        let mut parameters = Cow::Borrowed(self.for_provider());
        let mut ignore_changes = Vec::new();
        if self.init_provider().is_object() {
            let fields = &self.variant.fields;
            merge_object(
                fields,
                parameters.to_mut(),
                self.init_provider(),
                Some(""),
                &mut ignore_changes,
            );
            ignore_changes.sort();
        }
        Merged {
            parameters,
            ignore_changes,
        }
    }
}

/// `path` is `None` inside a set, which Terraform cannot index.
fn merge_object(
    fields: &[Field],
    into: &mut Value,
    init: &Value,
    path: Option<&str>,
    ignored: &mut Vec<String>,
) {
    for field in fields.iter().filter(|field| field.in_init_parameters()) {
        if field.keys().all(|key| member(init, key).is_none()) {
            continue;
        }
        let dot = if path == Some("") { "" } else { "." };
        let path = path
            .filter(|_| field.source == FieldSource::Spec)
            .map(|path| format!("{path}{dot}{}", field.terraform_name));
        if field.keys().any(|key| member(into, key).is_some()) {
            if let (Some(into), Some(init), None) = (
                into.get_mut(&field.json_name),
                init.get(&field.json_name),
                field.secret,
            ) {
                merge_value(field, &field.layers, into, init, path.as_deref(), ignored);
            }
        } else if let Value::Object(into) = into {
            into.extend(
                field
                    .keys()
                    .filter_map(|key| Some((key.into(), member(init, key)?.clone()))),
            );
            ignored.extend(path.filter(|_| field.presence != Presence::ReadOnly));
        }
    }
}

fn merge_value(
    field: &Field,
    layers: &[Layer],
    into: &mut Value,
    init: &Value,
    path: Option<&str>,
    ignored: &mut Vec<String>,
) {
    let below = |step: String| path.map(|path| format!("{path}[{step}]"));
    let Some((layer, inner)) = layers.split_first() else {
        return merge_object(&field.fields, into, init, path, ignored);
    };
    match (layer, into, init) {
        (Layer::SingletonList, into, _) => {
            merge_value(
                field,
                inner,
                into,
                init,
                below("0".into()).as_deref(),
                ignored,
            );
        }
        (Layer::SingletonSet, into, _) => merge_value(field, inner, into, init, None, ignored),
        (Layer::Map, Value::Object(into), Value::Object(init)) => {
            for (key, entry) in init {
                let path = below(quoted(key));
                if let Some(into) = into.get_mut(key) {
                    merge_value(field, inner, into, entry, path.as_deref(), ignored);
                } else {
                    into.insert(key.clone(), entry.clone());
                    ignored.extend(path);
                }
            }
        }
        // An empty list in `forProvider` clears the field, so nothing is added to it.
        (Layer::List | Layer::Wrapper, Value::Array(into), Value::Array(init))
            if field.leaf.is_object() && !into.is_empty() =>
        {
            for (index, item) in init.iter().enumerate() {
                let path = if *layer == Layer::List {
                    below(index.to_string())
                } else {
                    path.map(String::from)
                };
                if let Some(into) = into.get_mut(index) {
                    merge_value(field, inner, into, item, path.as_deref(), ignored);
                } else {
                    into.push(item.clone());
                    ignored.extend(path);
                }
            }
        }
        _ => {}
    }
}

/// A map key as a quoted string of Terraform's native syntax.
fn quoted(key: &str) -> String {
    let character = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        c => c.to_string(),
    };
    format!(
        "\"{}\"",
        escape(&key.chars().map(character).collect::<String>())
    )
}
