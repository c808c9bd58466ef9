//! A resource's fields, as upjet sees them.

use serde_json::Value;

pub struct Field {
    pub name: String,
    pub path: String,
    /// `list`, `set` or `map`, the outermost first.
    pub layers: Vec<String>,
    /// A Terraform scalar, or `object`.
    pub leaf: String,
    pub is_input: bool,
    pub is_required: bool,
    pub is_secret: bool,
    pub is_singleton: bool,
    pub members: Vec<Field>,
}

/// Each word with a capital, which also follows a digit.
pub fn go_name(terraform_name: &str) -> String {
    let mut is_start = true;
    let letter = |c: char| {
        let own = if is_start { c.to_ascii_uppercase() } else { c };
        is_start = c == '_' || c.is_ascii_digit();
        own
    };
    terraform_name
        .chars()
        .map(letter)
        .filter(|c| *c != '_')
        .collect()
}

pub fn json_name(terraform_name: &str) -> String {
    let (first, rest) = terraform_name
        .split_once('_')
        .unwrap_or((terraform_name, ""));
    format!("{first}{}", go_name(rest))
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

pub fn of_block(block: &Value, prefix: &str) -> Vec<Field> {
    let attributes = entries(&block["attributes"]).map(|(name, own)| Field {
        is_required: own["required"] == true,
        is_secret: own["sensitive"] == true,
        ..of_type(
            name,
            prefix,
            &own["type"],
            own["required"] == true || own["optional"] == true,
        )
    });
    let blocks = entries(&block["block_types"]).map(|(name, own)| Field {
        name: name.clone(),
        path: format!("{prefix}{name}"),
        layers: vec!["list".into()],
        leaf: "object".into(),
        is_input: true,
        is_required: own["min_items"].as_u64() > Some(0),
        is_secret: false,
        is_singleton: own["max_items"] == 1 || own["nesting_mode"] == "single",
        members: of_block(&own["block"], &format!("{prefix}{name}.")),
    });
    let mut all: Vec<_> = attributes
        .chain(blocks)
        .filter(|it| it.path != "id" && it.path != "timeouts")
        .collect();
    if prefix.is_empty() {
        all.push(of_type("id", "", &"string".into(), false));
    }
    all
}

pub fn of_type(name: &str, prefix: &str, mut own: &Value, is_input: bool) -> Field {
    let (path, mut layers) = (format!("{prefix}{name}"), Vec::new());
    while let Some(layer) = own[0].as_str().filter(|it| *it != "object") {
        layers.push(layer.into());
        own = &own[1];
    }
    Field {
        name: name.into(),
        layers,
        leaf: own.as_str().unwrap_or("object").into(),
        is_input,
        is_required: false,
        is_secret: false,
        is_singleton: false,
        members: entries(&own[1])
            .map(|(name, it)| of_type(name, &format!("{path}."), it, is_input))
            .collect(),
        path,
    }
}
