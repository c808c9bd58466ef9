//! A short way to write provider schemas in tests.
//!
//! ```yaml
//! demo_thing:
//!   name: required string               # flags, then a type expression
//!   ports: optional [list, number]
//!   rule: {_: list min=1 max=1, days: optional number}      # a block
//!   auth: {_: nested single required, user: optional string} # a nested type
//!   note: optional string | A description.
//! ```

use serde_json::{Value, json};

const FLAGS: [&str; 6] = [
    "required",
    "optional",
    "computed",
    "sensitive",
    "write_only",
    "deprecated",
];

pub fn provider_schema(resources: &str) -> Value {
    let resources = crate::yaml(resources);
    let schemas = resources
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, members)| {
            (
                name.clone(),
                json!({ "version": 0, "block": block(members) }),
            )
        });
    let mut provider = json!({ "resource_schemas": {} });
    for (name, schema) in schemas {
        match name.strip_prefix("data.") {
            Some(name) => provider["data_source_schemas"][name] = schema,
            None => provider["resource_schemas"][name] = schema,
        }
    }
    json!({ "format_version": "1.0", "provider_schemas": { "registry.terraform.io/test/demo": provider } })
}

fn block(members: &Value) -> Value {
    let mut block = json!({});
    for (name, member) in members
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| *name != "_")
    {
        match (member.as_str(), member["_"].as_str()) {
            (Some(text), _) => block["attributes"][name] = attribute(text),
            (_, Some(head)) if head.starts_with("nested ") => {
                let mut nested = flags(head);
                nested["nested_type"] = nesting(
                    head,
                    json!({ "attributes": self::block(member)["attributes"] }),
                );
                block["attributes"][name] = nested;
            }
            (_, head) => {
                block["block_types"][name] =
                    nesting(head.unwrap(), json!({ "block": self::block(member) }))
            }
        }
    }
    block
}

fn flags(text: &str) -> Value {
    text.split(' ')
        .filter(|word| FLAGS.contains(word))
        .map(|flag| (flag, true))
        .collect()
}

fn attribute(text: &str) -> Value {
    let (text, description) = text.split_once(" | ").unwrap_or((text, ""));
    let mut attribute = flags(text);
    attribute["type"] = crate::yaml(
        &Vec::from_iter(text.split(' ').skip_while(|word| FLAGS.contains(word))).join(" "),
    );
    attribute["description"] = description.into();
    attribute
}

fn nesting(head: &str, mut nesting: Value) -> Value {
    for word in head.split(' ') {
        match word.split_once('=') {
            Some((limit, count)) => nesting[format!("{limit}_items")] = crate::yaml(count),
            None if ["single", "group", "list", "set", "map"].contains(&word) => {
                nesting["nesting_mode"] = word.into()
            }
            None => {}
        }
    }
    nesting
}
