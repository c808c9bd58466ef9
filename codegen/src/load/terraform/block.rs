//! One resource's schema. Attributes, nested types and blocks all become one kind of tree.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::glue::descriptor::{Layer, Leaf, Presence};

#[derive(Debug)]
pub struct ResourceSchema {
    pub version: u64,
    pub description: Option<Arc<str>>,
    /// Sorted by name.
    pub attributes: Vec<Attribute>,
}

/// An attribute or a block.
#[derive(Clone, Debug, Default)]
pub struct Attribute {
    pub name: String,
    pub description: Option<Arc<str>>,
    /// Lists, sets and maps only; singletons are decided later.
    pub layers: Vec<Layer>,
    pub leaf: Leaf,
    pub presence: Presence,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    pub min_items: u64,
    /// 0 is unbounded.
    pub max_items: u64,
    pub members: Vec<Attribute>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawSchema {
    version: u64,
    block: RawBlock,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawBlock {
    attributes: BTreeMap<String, RawAttribute>,
    block_types: BTreeMap<String, RawNesting>,
    description: String,
    deprecated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawAttribute {
    r#type: Option<Value>,
    nested_type: Option<Box<RawNesting>>,
    description: String,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    deprecated: bool,
}

/// A block type, which has `block`, or a nested type, which has `attributes`.
#[derive(Deserialize)]
struct RawNesting {
    nesting_mode: NestingMode,
    #[serde(default)]
    block: RawBlock,
    #[serde(default)]
    attributes: BTreeMap<String, RawAttribute>,
    #[serde(default)]
    min_items: u64,
    #[serde(default)]
    max_items: u64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum NestingMode {
    Single,
    Group,
    List,
    Set,
    Map,
}

impl ResourceSchema {
    /// The attribute or block at a dotted path.
    pub fn attribute(&self, path: &str) -> Option<&Attribute> {
        let (mut level, mut found) = (&self.attributes, None);
        for name in path.split('.') {
            let own = &level[level
                .binary_search_by(|it| it.name.as_str().cmp(name))
                .ok()?];
            (level, found) = (&own.members, Some(own));
        }
        found
    }

    pub(super) fn parse(json: &str) -> Result<Self, String> {
        let RawSchema { version, block } =
            serde_json::from_str(json).map_err(|error| error.to_string())?;
        Ok(Self {
            version,
            description: prose(&block.description),
            attributes: members(block.attributes, block.block_types)?,
        })
    }
}

fn members(
    attributes: BTreeMap<String, RawAttribute>,
    blocks: BTreeMap<String, RawNesting>,
) -> Result<Vec<Attribute>, String> {
    if let Some(name) = blocks.keys().find(|name| attributes.contains_key(*name)) {
        return Err(format!("`{name}` is both an attribute and a block"));
    }
    let attributes = attributes
        .into_iter()
        .map(|(name, raw)| attribute(name, raw));
    let blocks = blocks
        .into_iter()
        .map(|(name, raw)| nested(name, Leaf::Block, raw));
    let mut all = attributes.chain(blocks).collect::<Result<Vec<_>, _>>()?;
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

fn attribute(name: String, raw: RawAttribute) -> Result<Attribute, String> {
    let shape = match (raw.nested_type, &raw.r#type) {
        (Some(nesting), _) => nested(name, Leaf::Nested, *nesting)?,
        (None, Some(expression)) => Attribute::of_type(name, expression)?,
        (None, None) => return Err(format!("`{name}` has no type")),
    };
    let presence = match (raw.required, raw.optional, raw.computed) {
        (true, _, _) => Presence::Required,
        (false, true, true) => Presence::Defaulted,
        (false, false, true) => Presence::ReadOnly,
        (false, _, false) => Presence::Optional,
    };
    let (sensitive, write_only, deprecated) = (raw.sensitive, raw.write_only, raw.deprecated);
    Ok(Attribute {
        description: prose(&raw.description),
        presence,
        sensitive,
        write_only,
        deprecated,
        ..shape
    })
}

fn nested(name: String, leaf: Leaf, raw: RawNesting) -> Result<Attribute, String> {
    let layers = match raw.nesting_mode {
        NestingMode::Single | NestingMode::Group => vec![],
        NestingMode::List => vec![Layer::List],
        NestingMode::Set => vec![Layer::Set],
        NestingMode::Map => vec![Layer::Map],
    };
    let attributes = if leaf == Leaf::Block {
        raw.block.attributes
    } else {
        raw.attributes
    };
    Ok(Attribute {
        name,
        description: prose(&raw.block.description),
        layers,
        leaf,
        presence: if raw.min_items > 0 {
            Presence::Required
        } else {
            Presence::Optional
        },
        deprecated: raw.block.deprecated,
        min_items: raw.min_items,
        max_items: raw.max_items,
        members: members(attributes, raw.block.block_types)?,
        ..Attribute::default()
    })
}

impl Attribute {
    /// Whether the value is sent and never stored. Older providers show that by the name alone.
    pub fn is_write_only(&self) -> bool {
        self.write_only || self.name.ends_with("_wo") && self.presence != Presence::ReadOnly
    }

    /// An optional attribute of a type such as `"string"` or `["list", "number"]`.
    pub fn of_type(name: String, mut expression: &Value) -> Result<Self, String> {
        let mut attribute = Self {
            name,
            ..Self::default()
        };
        attribute.leaf = loop {
            let layer = match (expression.as_str(), expression[0].as_str(), &expression[1]) {
                (Some("string"), ..) => break Leaf::String,
                (Some("number"), ..) => break Leaf::Number,
                (Some("bool"), ..) => break Leaf::Bool,
                (Some("dynamic"), ..) => break Leaf::Dynamic,
                (_, Some("tuple"), _) => break Leaf::Opaque,
                // Members have no flags, and any of them may be null.
                (_, Some("object"), Value::Object(members)) => {
                    let members = members
                        .iter()
                        .map(|(name, expression)| Self::of_type(name.clone(), expression));
                    attribute.members = members.collect::<Result<_, _>>()?;
                    break Leaf::Object;
                }
                (_, Some("list"), _) => Layer::List,
                (_, Some("set"), _) => Layer::Set,
                (_, Some("map"), _) => Layer::Map,
                _ => {
                    return Err(format!(
                        "`{}` has the unknown type {expression}",
                        attribute.name
                    ));
                }
            };
            attribute.layers.push(layer);
            expression = &expression[1];
        };
        Ok(attribute)
    }
}

fn prose(text: &str) -> Option<Arc<str>> {
    Some(text.trim())
        .filter(|text| !text.is_empty())
        .map(Arc::from)
}
