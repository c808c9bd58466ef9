//! What a provider says of itself, as plain data.

use std::collections::BTreeMap;

use super::types::Type;
use super::value::Value;

#[derive(Clone, Debug, Default)]
pub struct ProviderSchema {
    /// The provider's own configuration.
    pub provider: Schema,
    pub resources: BTreeMap<String, Schema>,
    pub data_sources: BTreeMap<String, Schema>,
    pub ephemeral_resources: BTreeMap<String, Schema>,
    pub functions: BTreeMap<String, Function>,
    pub capabilities: Capabilities,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// A delete is planned before it is applied.
    pub plan_destroy: bool,
    /// A process works without having been asked for its schema.
    pub schema_optional: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub version: i64,
    pub block: Block,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub attributes: BTreeMap<String, Attribute>,
    pub blocks: BTreeMap<String, Nested>,
    pub description: Description,
    pub deprecated: bool,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    /// For a nested type, the type that it implies.
    pub ty: Type,
    /// A nested type of protocol 6. Its block has only attributes.
    pub nested: Option<Box<Nested>>,
    pub presence: Presence,
    pub sensitive: bool,
    /// It is sent in a configuration, and is null in every state.
    pub write_only: bool,
    pub deprecated: bool,
    pub description: Description,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    OptionalComputed,
    Computed,
}

#[derive(Clone, Debug)]
pub struct Nested {
    pub nesting: Nesting,
    pub block: Block,
    pub min_items: u64,
    /// Zero means no limit.
    pub max_items: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    Single,
    List,
    Set,
    Map,
    /// A single block that is never null.
    Group,
}

#[derive(Clone, Debug, Default)]
pub struct Description {
    pub text: String,
    pub markdown: bool,
}

/// The attributes that identify one resource of a type.
#[derive(Clone, Debug)]
pub struct IdentitySchema {
    pub version: i64,
    pub attributes: BTreeMap<String, IdentityAttribute>,
}

#[derive(Clone, Debug)]
pub struct IdentityAttribute {
    pub ty: Type,
    pub required_for_import: bool,
    pub optional_for_import: bool,
    pub description: String,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub parameters: Vec<Parameter>,
    pub variadic_parameter: Option<Parameter>,
    pub return_type: Type,
    pub summary: String,
    pub description: String,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub nullable: bool,
    pub description: String,
}

impl ProviderSchema {
    /// The resource type of this name, as the calls take it.
    pub fn resource(&self, name: &str) -> Option<Resource<'_>> {
        let (name, schema) = self.resources.get_key_value(name)?;
        Some(Resource { name, schema })
    }

    pub fn data_source(&self, name: &str) -> Option<Resource<'_>> {
        let (name, schema) = self.data_sources.get_key_value(name)?;
        Some(Resource { name, schema })
    }
}

impl Presence {
    pub fn is_computed(self) -> bool {
        matches!(self, Self::OptionalComputed | Self::Computed)
    }

    pub fn is_input(self) -> bool {
        self != Self::Computed
    }
}

impl Block {
    /// The block with nothing set: null attributes, and absent blocks.
    pub fn empty_value(&self) -> Value {
        let attributes = self.attributes.keys().map(|it| (it.clone(), Value::Null));
        let blocks = self.blocks.iter();
        let blocks = blocks.map(|(name, nested)| (name.clone(), nested.absent_value()));
        Value::Map(attributes.chain(blocks).collect())
    }

    pub fn implied_type(&self) -> Type {
        let attributes = self.attributes.iter();
        let attributes = attributes.map(|(name, attribute)| (name.clone(), attribute.ty.clone()));
        let blocks = self.blocks.iter();
        let blocks = blocks.map(|(name, nested)| (name.clone(), nested.implied_type()));
        Type::Object(attributes.chain(blocks).collect())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.attributes.contains_key(name) || self.blocks.contains_key(name)
    }
}

impl Nested {
    /// What stands for a block that is not written.
    pub fn absent_value(&self) -> Value {
        match self.nesting {
            Nesting::Single => Value::Null,
            Nesting::List => Value::List(Vec::new()),
            Nesting::Set => Value::Set(Vec::new()),
            Nesting::Map => Value::Map(BTreeMap::new()),
            Nesting::Group => self.block.empty_value(),
        }
    }

    pub fn implied_type(&self) -> Type {
        let object = self.block.implied_type();
        match self.nesting {
            Nesting::Single | Nesting::Group => object,
            Nesting::List => Type::List(object.into()),
            Nesting::Set => Type::Set(object.into()),
            Nesting::Map => Type::Map(object.into()),
        }
    }
}

/// A resource type, or a data source.
#[derive(Clone, Copy)]
pub struct Resource<'a> {
    pub name: &'a str,
    pub schema: &'a Schema,
}
