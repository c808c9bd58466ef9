//! The adapter for the `tofu` and `terraform` command lines: `.tf.json` blocks and state files.

use std::fmt;

use serde_json::{Value, json};

use super::descriptor::{Field, Leaf, Variant};
use super::nesting::each_terraform_object;
use super::state::ATTRIBUTES;
use super::subject::is_being_deleted;
use super::template::DATA_PREFIX;
use super::{AttributePath, ConnectionDetails, Inputs, JsonMap, PathStep, Result, State, Subject};

/// Terraform reads these itself. An argument of such a name goes in the block `_`.
pub const META_ARGUMENTS: [&str; 9] = [
    "_",
    "connection",
    "count",
    "depends_on",
    "for_each",
    "lifecycle",
    "locals",
    "provider",
    "provisioner",
];
const BYTE_ORDER_MARK: char = '\u{feff}';

/// The label of every resource block. An object's name may not be a valid one.
pub const RESOURCE_LABEL: &str = "this";

/// One resource block of a `.tf.json` file. It holds secrets, so `Debug` shows only its type.
#[derive(Clone, PartialEq)]
pub struct Configuration {
    terraform_type: String,
    body: Value,
}

impl Configuration {
    /// The Terraform resource type.
    pub fn terraform_type(&self) -> &str {
        &self.terraform_type
    }

    /// The block's body, with secret values in clear text.
    pub fn expose(&self) -> &Value {
        &self.body
    }

    /// The content of a `.tf.json` file with this one block, with secret values in clear text.
    pub fn expose_document(&self) -> Value {
        let (keyword, name) = match self.terraform_type.strip_prefix(DATA_PREFIX) {
            Some(name) => ("data", name),
            None => ("resource", &*self.terraform_type),
        };
        json!({ keyword: { name: { RESOURCE_LABEL: self.body } } })
    }
}

impl fmt::Debug for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Configuration")
            .field("terraform_type", &self.terraform_type)
            .finish_non_exhaustive()
    }
}

impl Subject<'_> {
    /// Validates the object and builds its resource block.
    ///
    /// Unless the object is being deleted the block has `prevent_destroy`, so a change that needs
    /// a replacement fails rather than losing data. A data source gets a plain `data` block.
    pub fn configuration(&self, inputs: &Inputs) -> Result<Configuration> {
        let arguments = self.arguments(inputs)?;
        let mut lifecycle = json!({ "prevent_destroy": !is_being_deleted(self.object) });
        if !arguments.ignore_changes().is_empty() {
            lifecycle["ignore_changes"] =
                arguments.ignore_changes().iter().map(traversal).collect();
        }
        let mut body = arguments.values;
        escape_all(&mut body);
        set_meta_arguments_aside(&mut body);
        if self.variant.data_source().is_none() {
            body["lifecycle"] = lifecycle;
        }
        Ok(Configuration {
            terraform_type: self.variant.terraform_type.clone(),
            body,
        })
    }

    /// The [recovered state](Self::recovered_state) as a state file, with secret values in clear text.
    pub fn expose_state_file(
        &self,
        inputs: &Inputs,
        details: &ConnectionDetails,
    ) -> Result<Option<Value>> {
        let Some(State(mut attributes)) = self.recovered_state(inputs, details)? else {
            return Ok(None);
        };
        each_dynamic(&self.variant.fields, &mut attributes, &|value| {
            *value = json!({ "type": type_of(value), "value": value })
        });
        Ok(Some(json!({
            "version": 4,
            "serial": 1,
            "lineage": self.object["metadata"]["uid"].as_str().unwrap_or_default(),
            "outputs": {},
            "resources": [{
                "mode": "managed",
                "type": self.variant.terraform_type,
                "name": RESOURCE_LABEL,
                "provider": format!("provider[{:?}]", self.descriptor.provider),
                "instances": [{ "schema_version": self.variant.schema_version, "attributes": attributes }],
            }],
        })))
    }
}

impl State {
    /// Takes the first managed resource of this variant's type from a state file.
    pub fn from_file(variant: &Variant, file: &Value) -> Option<Self> {
        let is_ours = |resource: &&Value| {
            resource["mode"] == "managed" && resource["type"] == variant.terraform_type
        };
        let resource = file["resources"].as_array()?.iter().find(is_ours)?;
        let mut attributes =
            Value::Object(resource["instances"][0]["attributes"].as_object()?.clone());
        each_dynamic(&variant.fields, &mut attributes, &|wrapped| {
            *wrapped = wrapped
                .get_mut("value")
                .map(Value::take)
                .unwrap_or_default();
        });
        Some(Self(attributes))
    }
}

fn set_meta_arguments_aside(body: &mut Value) {
    let Value::Object(arguments) = body else {
        return;
    };
    let take = |name: &&str| arguments.remove_entry(*name);
    let aside: JsonMap = META_ARGUMENTS.iter().filter_map(take).collect();
    if !aside.is_empty() {
        arguments.insert("_".into(), aside.into());
    }
}

/// A path in Terraform's native syntax, such as `rule[0].tags["a"]`.
pub fn traversal(path: &AttributePath) -> String {
    let mut text = String::new();
    for step in path {
        match step {
            PathStep::Attribute(name) if text.is_empty() => text.push_str(name),
            PathStep::Attribute(name) => text.extend([".", name]),
            PathStep::Key(key) => text.extend(["[", &quoted(key), "]"]),
            PathStep::Index(index) => text.extend(["[", &index.to_string(), "]"]),
        }
    }
    text
}

/// A text as a quoted string of Terraform's native syntax.
pub fn quoted(text: &str) -> String {
    let character = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".into(),
        c if c.is_control() || c == BYTE_ORDER_MARK => format!("\\u{:04x}", u32::from(c)),
        c => c.to_string(),
    };
    format!(
        "\"{}\"",
        escape(&text.chars().map(character).collect::<String>())
    )
}

/// Makes a text literal for `.tf.json`, where every string and key is a template.
pub fn escape(text: &str) -> String {
    // Terraform drops a byte order mark at the start of a template.
    if let Some(rest) = text.strip_prefix(BYTE_ORDER_MARK) {
        return format!("${{\"\\ufeff\"}}{}", escape_markers(rest));
    }
    escape_markers(text)
}

/// Makes each `${` and `%{` literal.
fn escape_markers(text: &str) -> String {
    if !text.contains("${") && !text.contains("%{") {
        return text.into();
    }
    if !text.contains('\r') {
        return text.replace("${", "$${").replace("%{", "%%{");
    }
    // Terraform misreads escapes near a carriage return, but never an interpolated literal.
    let literal = |c: char| match c {
        '$' | '%' | '\r' => format!("${{\"{}\"}}", c.escape_default()),
        _ => c.into(),
    };
    text.chars().map(literal).collect()
}

/// The same for every string and key of a value.
pub fn escape_all(value: &mut Value) {
    match value {
        Value::String(text) if text.contains(['{', BYTE_ORDER_MARK]) => *text = escape(text),
        Value::Array(items) => items.iter_mut().for_each(escape_all),
        Value::Object(members) => {
            members.values_mut().for_each(escape_all);
            if members
                .keys()
                .any(|key| key.contains(['{', BYTE_ORDER_MARK]))
            {
                *members = std::mem::take(members)
                    .into_iter()
                    .map(|(key, value)| (escape(&key), value))
                    .collect();
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}

/// Visits the values of type `dynamic`, which only a state file wraps.
fn each_dynamic(fields: &[Field], attributes: &mut Value, visit: &impl Fn(&mut Value)) {
    for field in fields
        .iter()
        .map(|field| field.skeleton.as_deref().unwrap_or(field))
    {
        let Some(value) = attributes
            .get_mut(&field.terraform_name)
            .filter(|_| !field.leaf.is_scalar())
        else {
            continue;
        };
        each_terraform_object(
            &field.layers,
            value,
            &ATTRIBUTES,
            &mut |leaf, _| match field.leaf {
                Leaf::Dynamic => visit(leaf),
                _ => each_dynamic(&field.fields, leaf, visit),
            },
        );
    }
}

/// Arrays are tuples, since their elements may differ in type.
fn type_of(value: &Value) -> Value {
    match value {
        Value::Null => "dynamic".into(),
        Value::Bool(_) => "bool".into(),
        Value::Number(_) => "number".into(),
        Value::String(_) => "string".into(),
        Value::Array(items) => json!(["tuple", items.iter().map(type_of).collect::<Value>()]),
        Value::Object(members) => {
            json!([
                "object",
                members
                    .iter()
                    .map(|(key, value)| (key.clone(), type_of(value)))
                    .collect::<JsonMap>()
            ])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leading_byte_order_mark_is_kept_in_values_and_keys() {
        let mut value = json!({ "\u{feff}k": "\u{feff}${a}\u{feff}" });
        escape_all(&mut value);
        assert_eq!(
            value,
            json!({ "${\"\\ufeff\"}k": "${\"\\ufeff\"}$${a}\u{feff}" })
        );
    }
}
