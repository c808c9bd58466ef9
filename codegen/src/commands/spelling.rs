//! How mappings write things, for the commands that draft their lines.

use serde_json::{Value, json};

use crate::glue::descriptor::{Layer, Leaf};
use crate::text::yaml::scalar;

/// A list of texts on one line.
pub fn list<'t>(words: impl IntoIterator<Item = &'t String>) -> String {
    let words = Vec::from_iter(words.into_iter().map(|it| scalar(it)));
    format!("[{}]", words.join(", "))
}

/// A map on one line, of the members that have a value. The values are YAML already.
pub fn map<'k>(members: impl IntoIterator<Item = (&'k str, Option<String>)>) -> String {
    let members = members.into_iter();
    let members = members.filter_map(|(key, value)| Some(format!("{key}: {}", value?)));
    format!("{{{}}}", Vec::from_iter(members).join(", "))
}

/// What stands for a value in a template.
pub fn placeholder(name: &str) -> String {
    format!("{{{{{name}}}}}")
}

/// A type as Terraform's schemas write it. `members` are those of an object, each with its type.
pub fn terraform_type<'a>(
    layers: impl DoubleEndedIterator<Item = &'a Layer>,
    leaf: Leaf,
    members: impl Iterator<Item = (&'a String, Value)>,
) -> Value {
    let leaf = match leaf {
        Leaf::String => json!("string"),
        Leaf::Number | Leaf::Integer => json!("number"),
        Leaf::Bool => json!("bool"),
        Leaf::Dynamic | Leaf::Opaque => json!("dynamic"),
        Leaf::Block | Leaf::Nested | Leaf::Object => json!(["object", Value::from_iter(members)]),
    };
    layers.rev().fold(leaf, |inner, layer| match layer {
        Layer::List | Layer::SingletonList | Layer::Wrapper => json!(["list", inner]),
        Layer::Set | Layer::SingletonSet => json!(["set", inner]),
        Layer::Map => json!(["map", inner]),
    })
}
