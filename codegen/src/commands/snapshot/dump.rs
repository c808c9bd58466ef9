//! A provider's schema as `terraform providers schema -json` prints it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::commands::plugin::LoadedPlugin;
use crate::glue::template::DATA_PREFIX;
use crate::tfplugin::{
    Attribute, Block, Description, Function, IdentityAttribute, IdentitySchema, Nested, Nesting,
    Parameter, Presence, Schema,
};

/// With `kept`, only those types and the provider's own block.
pub fn provider(plugin: &LoadedPlugin, kept: Option<&BTreeSet<String>>) -> Value {
    let whole = &plugin.schema;
    let is_kept = |name: &String| kept.is_none_or(|kept| kept.contains(name));
    let resources = whole.resources.iter().filter(|(name, _)| is_kept(name));
    let identities = plugin.identities.iter().filter(|(name, _)| is_kept(name));
    let data_sources = whole.data_sources.iter();
    let data_sources = data_sources.filter(|(name, _)| is_kept(&format!("{DATA_PREFIX}{name}")));
    let mut sections = Record::default()
        .with("data_source_schemas", each(data_sources, schema))
        .with("provider", schema(&whole.provider))
        .with("resource_schemas", each(resources, schema))
        .with("resource_identity_schemas", each(identities, identity));
    if kept.is_none() {
        sections = sections
            .with(
                "ephemeral_resource_schemas",
                each(&whole.ephemeral_resources, schema),
            )
            .with("functions", each(&whole.functions, function));
    }
    sections.into()
}

/// An object that leaves out what is empty or false.
#[derive(Default)]
struct Record(Map<String, Value>);

impl Record {
    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        let is_empty = match &value {
            Value::Null | Value::Bool(false) => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            _ => false,
        };
        if !is_empty {
            self.0.insert(key.into(), value);
        }
        self
    }

    fn described(self, description: &Description) -> Self {
        let kind = if description.markdown {
            "markdown"
        } else {
            "plain"
        };
        self.with("description", &*description.text)
            .with("description_kind", kind)
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Self {
        Self::Object(record.0)
    }
}

fn each<'a, T: 'a>(
    entries: impl IntoIterator<Item = (&'a String, &'a T)>,
    record: impl Fn(&T) -> Record,
) -> Value {
    let entries = entries
        .into_iter()
        .map(|(name, it)| (name.clone(), record(it).into()));
    Value::Object(entries.collect())
}

fn schema(schema: &Schema) -> Record {
    Record::default()
        .with("version", schema.version)
        .with("block", block(&schema.block))
}

fn block(block: &Block) -> Record {
    let block_type = |nested: &Nested| nesting(nested).with("block", self::block(&nested.block));
    attributes(Record::default(), &block.attributes)
        .with("block_types", each(&block.blocks, block_type))
        .with("deprecated", block.deprecated)
        .described(&block.description)
}

fn attributes(record: Record, attributes: &BTreeMap<String, Attribute>) -> Record {
    record.with("attributes", each(attributes, attribute))
}

fn attribute(attribute: &Attribute) -> Record {
    let presence = attribute.presence;
    let typed = match &attribute.nested {
        Some(nested) => Record::default().with(
            "nested_type",
            attributes(nesting(nested), &nested.block.attributes),
        ),
        None => Record::default().with("type", attribute.ty.to_json()),
    };
    typed
        .with("required", presence == Presence::Required)
        .with(
            "optional",
            matches!(presence, Presence::Optional | Presence::OptionalComputed),
        )
        .with("computed", presence.is_computed())
        .with("sensitive", attribute.sensitive)
        .with("write_only", attribute.write_only)
        .with("deprecated", attribute.deprecated)
        .described(&attribute.description)
}

fn nesting(nested: &Nested) -> Record {
    let mode = match nested.nesting {
        Nesting::Single => "single",
        Nesting::List => "list",
        Nesting::Set => "set",
        Nesting::Map => "map",
        Nesting::Group => "group",
    };
    let limit = |items: u64| (items > 0).then_some(items);
    Record::default()
        .with("nesting_mode", mode)
        .with("min_items", limit(nested.min_items))
        .with("max_items", limit(nested.max_items))
}

fn identity(identity: &IdentitySchema) -> Record {
    let attribute = |attribute: &IdentityAttribute| {
        Record::default()
            .with("type", attribute.ty.to_json())
            .with("description", &*attribute.description)
            .with("required_for_import", attribute.required_for_import)
            .with("optional_for_import", attribute.optional_for_import)
    };
    Record::default()
        .with("version", identity.version)
        .with("attributes", each(&identity.attributes, attribute))
}

fn function(function: &Function) -> Record {
    let parameter = |parameter: &Parameter| {
        Record::default()
            .with("name", &*parameter.name)
            .with("description", &*parameter.description)
            .with("is_nullable", parameter.nullable)
            .with("type", parameter.ty.to_json())
    };
    Record::default()
        .with("description", &*function.description)
        .with("summary", &*function.summary)
        .with("return_type", function.return_type.to_json())
        .with(
            "parameters",
            function.parameters.iter().map(parameter).collect::<Value>(),
        )
        .with(
            "variadic_parameter",
            function.variadic_parameter.as_ref().map(parameter),
        )
}
