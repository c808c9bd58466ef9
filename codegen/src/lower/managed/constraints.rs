//! The keys of `fields` that go into the schema of the two input structs.
//!
//! Whatever the API server would refuse, or warn about, is an error here.

use serde_json::{Value, json};

use super::tree::FieldNode;
use crate::diagnostics::{Report, Span, Spanned};
use crate::load::overrides::FieldOverride;
use crate::lower::{admission, formats, pattern};
use crate::model::schema::{JsonType, Keyword, Schema};

const TEXT: &[JsonType] = &[JsonType::String];
const NUMERIC: &[JsonType] = &[JsonType::Integer, JsonType::Number];
const SCALAR: &[JsonType] = &[
    JsonType::String,
    JsonType::Integer,
    JsonType::Number,
    JsonType::Boolean,
];
const LIST: &[JsonType] = &[JsonType::Array];

/// A keyword that a rule states, and the types that it applies to.
type Stated<'r> = (Keyword, &'static [JsonType], Value, &'r Span);

fn stated(rule: &FieldOverride) -> Vec<Stated<'_>> {
    fn key<'r, T: Clone + Into<Value>>(
        keyword: Keyword,
        types: &'static [JsonType],
        key: &'r Option<Spanned<T>>,
    ) -> Option<Stated<'r>> {
        key.as_ref()
            .map(|key| (keyword, types, key.value.clone().into(), &key.span))
    }
    let keys = [
        key(Keyword::Format, SCALAR, &rule.format),
        key(Keyword::Pattern, TEXT, &rule.pattern),
        key(Keyword::Minimum, NUMERIC, &rule.minimum),
        key(Keyword::Maximum, NUMERIC, &rule.maximum),
        key(Keyword::MinLength, TEXT, &rule.min_length),
        key(Keyword::MaxLength, TEXT, &rule.max_length),
        key(Keyword::MinItems, LIST, &rule.min_items),
        key(Keyword::MaxItems, LIST, &rule.max_items),
        key(Keyword::Enum, SCALAR, &rule.allowed),
    ];
    keys.into_iter().flatten().collect()
}

/// Whether the rule makes the CRD refuse values that the provider takes.
pub fn narrows(rule: &FieldOverride) -> bool {
    !stated(rule).is_empty() || rule.list_map_keys.is_some()
}

pub fn apply(node: &FieldNode, schema: &mut Schema, report: &mut Report) {
    let Some(rule) = &node.overrides else { return };
    let name = &node.field.terraform_name;
    for (keyword, types, value, span) in stated(rule) {
        // A rule for scalars, on a list or a map of them, is for each one.
        let target = if types == LIST {
            &mut *schema
        } else {
            element(schema)
        };
        let fault = match (keyword, value.as_str()) {
            _ if node.field.secret.is_some() && types != LIST => {
                Some("its value is in a Secret, which the CRD cannot check".into())
            }
            _ if !target.json_type.is_some_and(|own| types.contains(&own)) => {
                Some(format!("its type is {}", target.type_label()))
            }
            (Keyword::Pattern, Some(text)) => {
                pattern::refusal(text).map(|why| format!("the pattern is not RE2: {why}"))
            }
            (Keyword::Format, Some(format)) => {
                let known = formats::formats_of(target.json_type);
                (!known.contains(&format)).then(|| {
                    format!(
                        "the formats of a {} are: {}",
                        target.type_label(),
                        known.join(", ")
                    )
                })
            }
            (Keyword::Minimum | Keyword::Maximum, _)
                if target.json_type == Some(JsonType::Integer) && !value.is_i64() =>
            {
                Some("an integer's bound must be whole".into())
            }
            (Keyword::Enum, _) => match value.as_array().map(Vec::as_slice) {
                None | Some([]) => Some("no value would be allowed".into()),
                Some(values) => values.iter().find_map(|value| {
                    Some(format!("{value} {}", admission::refusal(target, value)?))
                }),
            },
            _ => None,
        };
        match fault {
            Some(fault) => {
                report.error(
                    span,
                    format!("this `{}` does not fit `{name}`: {fault}", keyword.as_str()),
                );
            }
            None => target.set(keyword, value),
        }
    }
    check_bounds(rule, name, report);
    if let Some(keys) = &rule.list_map_keys {
        list_map(node, keys, schema, report);
    }
    if let Some(default) = &rule.default {
        let fault = match node.field.secret {
            Some(_) => Some("would be a secret in a CRD".into()),
            None if node.reference.is_some() => {
                Some("would keep its reference from ever being resolved".into())
            }
            None => admission::refusal(schema, default),
        };
        match fault {
            Some(fault) => {
                report.error(&default.span, format!("the default of `{name}` {fault}"));
            }
            None => schema.set(Keyword::Default, default.value.clone()),
        }
    }
    if rule.immutable.as_deref() == Some(&true) {
        schema.set(Keyword::Validations, json!([{ "rule": "self == oldSelf", "message": format!("{} is immutable", node.field.json_name.escape_debug()) }]));
    }
}

fn element(schema: &mut Schema) -> &mut Schema {
    match schema {
        Schema {
            items: Some(inner), ..
        }
        | Schema {
            values: Some(inner),
            ..
        } => element(inner),
        _ => schema,
    }
}

fn check_bounds(rule: &FieldOverride, name: &str, report: &mut Report) {
    let stated = stated(rule);
    let find = |wanted: Keyword| {
        stated
            .iter()
            .find(|(keyword, ..)| *keyword == wanted)
            .map(|(_, _, value, span)| (value.as_f64(), *span))
    };
    for (low, high) in [
        (Keyword::Minimum, Keyword::Maximum),
        (Keyword::MinLength, Keyword::MaxLength),
        (Keyword::MinItems, Keyword::MaxItems),
    ] {
        if let (Some((least, span)), Some((most, _))) = (find(low), find(high))
            && least > most
        {
            report.error(
                span,
                format!(
                    "the `{}` of `{name}` is above its `{}`",
                    low.as_str(),
                    high.as_str()
                ),
            );
        }
    }
}

fn list_map(
    node: &FieldNode,
    keys: &Spanned<Vec<Spanned<String>>>,
    schema: &mut Schema,
    report: &mut Report,
) {
    let name = &node.field.terraform_name;
    let Some(items) = schema.items.as_mut().filter(|items| {
        items.properties.is_some() && items.support_type.is_none() && !keys.is_empty()
    }) else {
        report.error(
            &keys.span,
            format!("`listMapKeys` needs at least one key, and `{name}` must be a list of objects"),
        );
        return;
    };
    let is_key = |child: &&FieldNode| {
        let field = &child.field;
        field.leaf.is_scalar()
            && field.layers.is_empty()
            && field.secret.is_none()
            && field.in_init_parameters()
            && child.reference.is_none()
    };
    let mut names = Vec::new();
    for key in keys.iter() {
        match node.children.iter().filter(is_key).find(|child| {
            child.field.terraform_name == key.value || child.field.json_name == key.value
        }) {
            Some(child) => names.extend(
                (!names.contains(&child.field.json_name)).then(|| child.field.json_name.clone()),
            ),
            None => {
                report
                    .error(&key.span, format!("`{key}` cannot be a key of `{name}`"))
                    .help("a key is a scalar input that is no secret, identifier or reference")
                    .suggest(
                        key,
                        node.children
                            .iter()
                            .filter(is_key)
                            .map(|child| &child.field.terraform_name),
                    );
            }
        }
    }
    let mut required = items.list_of(Keyword::Required).to_vec();
    required.extend(names.iter().map(|name| name.as_str().into()));
    items.set(Keyword::Required, required);
    schema.set(Keyword::ListType, "map");
    schema.set(Keyword::ListMapKeys, names);
}
