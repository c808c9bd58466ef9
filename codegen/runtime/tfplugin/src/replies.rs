//! From the messages of a reply to plain data. `None` means that the reply is malformed.

use std::collections::BTreeMap;

use prost::Message;

use super::diagnostic::{Diagnostic, Path, Severity, Step};
use super::error::Error;
use super::schema::{
    Attribute, Block, Capabilities, Description, Function, IdentityAttribute, IdentitySchema,
    Nested, Nesting, Parameter, Presence, ProviderSchema, Schema,
};
use super::transport::Protocol;
use super::types::Type;
use super::{wire, wire_schema};

const WARNING: i32 = 2;
const MARKDOWN: i32 = 1;

/// The warnings, unless there is an error.
pub fn verdict(said: Vec<wire::Diagnostic>) -> Result<Vec<Diagnostic>, Error> {
    let mut said = diagnostics(said);
    if said.iter().any(Diagnostic::is_error) {
        said.retain(Diagnostic::is_error);
        return Err(Error::Refused(said));
    }
    Ok(said)
}

pub fn diagnostics(said: Vec<wire::Diagnostic>) -> Vec<Diagnostic> {
    let diagnostic = |given: wire::Diagnostic| Diagnostic {
        severity: match given.severity {
            WARNING => Severity::Warning,
            _ => Severity::Error,
        },
        summary: given.summary,
        detail: given.detail,
        path: given.path.map(path).unwrap_or_default(),
    };
    said.into_iter().map(diagnostic).collect()
}

pub fn path(given: wire::Path) -> Path {
    let step = |step: wire::Step| {
        let index = step.index.and_then(|index| index.try_into().ok());
        let named = step.attribute.map(Step::Attribute);
        named.or(step.key.map(Step::Key)).or(index.map(Step::Index))
    };
    Path(given.steps.into_iter().map_while(step).collect())
}

fn capabilities(given: Option<wire_schema::Capabilities>) -> Capabilities {
    let given = given.unwrap_or_default();
    Capabilities {
        plan_destroy: given.plan_destroy,
        schema_optional: given.schema_optional,
    }
}

pub fn provider_schema(
    given: wire_schema::ProviderSchema,
    protocol: Protocol,
) -> Option<ProviderSchema> {
    let schema = |given| schema(given, protocol);
    Some(ProviderSchema {
        provider: schema(given.provider.unwrap_or_default())?,
        resources: each(given.resources, schema)?,
        data_sources: each(given.data_sources, schema)?,
        ephemeral_resources: each(given.ephemeral_resources, schema)?,
        functions: each(given.functions, function)?,
        capabilities: capabilities(given.capabilities),
    })
}

pub fn lean_schema(given: wire_schema::LeanSchema, protocol: Protocol) -> Option<ProviderSchema> {
    let schema = |given| {
        let mut schema = schema(given, protocol)?;
        drop_descriptions(&mut schema.block);
        Some(schema)
    };
    let decode = |bytes: Vec<u8>| schema(wire_schema::Schema::decode(&bytes[..]).ok()?);
    Some(ProviderSchema {
        provider: schema(given.provider.unwrap_or_default())?,
        resources: each(given.resources, decode)?,
        data_sources: each(given.data_sources, decode)?,
        capabilities: capabilities(given.capabilities),
        ..ProviderSchema::default()
    })
}

fn drop_descriptions(block: &mut Block) {
    block.description = Description::default();
    for attribute in block.attributes.values_mut() {
        attribute.description = Description::default();
        if let Some(nested) = &mut attribute.nested {
            drop_descriptions(&mut nested.block);
        }
    }
    for nested in block.blocks.values_mut() {
        drop_descriptions(&mut nested.block);
    }
}

pub fn identity_schemas(
    given: BTreeMap<String, wire_schema::IdentitySchema>,
) -> Option<BTreeMap<String, IdentitySchema>> {
    let attribute = |given: wire_schema::IdentityAttribute| {
        let attribute = IdentityAttribute {
            ty: Type::parse(&given.ty)?,
            required_for_import: given.required_for_import,
            optional_for_import: given.optional_for_import,
            description: given.description,
        };
        Some((given.name, attribute))
    };
    each(given, |schema| {
        let attributes = schema.attributes.into_iter().map(attribute);
        Some(IdentitySchema {
            version: schema.version,
            attributes: attributes.collect::<Option<_>>()?,
        })
    })
}

fn each<From, To>(
    given: BTreeMap<String, From>,
    convert: impl Fn(From) -> Option<To>,
) -> Option<BTreeMap<String, To>> {
    let entries = given.into_iter();
    entries.map(|(key, it)| Some((key, convert(it)?))).collect()
}

fn schema(given: wire_schema::Schema, protocol: Protocol) -> Option<Schema> {
    let version = given.version;
    let block = block(given.block.unwrap_or_default(), protocol)?;
    Some(Schema { version, block })
}

fn block(given: wire_schema::Block, protocol: Protocol) -> Option<Block> {
    let nested = |given: wire_schema::NestedBlock| {
        let nested = Nested {
            nesting: nesting(given.nesting)?,
            block: block(given.block.unwrap_or_default(), protocol)?,
            min_items: given.min_items.try_into().ok()?,
            max_items: given.max_items.try_into().ok()?,
        };
        Some((given.name, nested))
    };
    let attributes = given.attributes.iter().map(|it| attribute(it, protocol));
    let blocks = given.blocks.into_iter().map(nested);
    Some(Block {
        attributes: attributes.collect::<Option<_>>()?,
        blocks: blocks.collect::<Option<_>>()?,
        description: description(given.description, given.description_kind),
        deprecated: given.deprecated,
    })
}

fn attribute(encoded: &[u8], protocol: Protocol) -> Option<(String, Attribute)> {
    let given = wire_schema::Attribute::decode(encoded).ok()?;
    let rest = match protocol {
        Protocol::V6 => wire_schema::AttributeIn6::decode(encoded).ok()?,
        Protocol::V5 => wire_schema::AttributeIn6 {
            nested: None,
            write_only: wire_schema::AttributeIn5::decode(encoded).ok()?.write_only,
        },
    };
    let nested = match rest.nested {
        Some(nested) => Some(Box::new(nested_type(nested)?)),
        None => None,
    };
    let attribute = Attribute {
        ty: match &nested {
            Some(nested) => nested.implied_type(),
            None => Type::parse(&given.ty)?,
        },
        nested,
        presence: presence(&given),
        sensitive: given.sensitive,
        write_only: rest.write_only,
        deprecated: given.deprecated,
        description: description(given.description, given.description_kind),
    };
    Some((given.name, attribute))
}

fn nested_type(given: wire_schema::NestedType) -> Option<Nested> {
    let members = wire_schema::Block {
        attributes: given.attributes,
        ..Default::default()
    };
    Some(Nested {
        nesting: nesting(given.nesting)?,
        block: block(members, Protocol::V6)?,
        min_items: 0,
        max_items: 0,
    })
}

fn presence(given: &wire_schema::Attribute) -> Presence {
    match (given.optional, given.computed) {
        _ if given.required => Presence::Required,
        (true, true) => Presence::OptionalComputed,
        (false, true) => Presence::Computed,
        (_, false) => Presence::Optional,
    }
}

fn nesting(number: i32) -> Option<Nesting> {
    match number {
        1 => Some(Nesting::Single),
        2 => Some(Nesting::List),
        3 => Some(Nesting::Set),
        4 => Some(Nesting::Map),
        5 => Some(Nesting::Group),
        _ => None,
    }
}

fn description(text: String, kind: i32) -> Description {
    let markdown = kind == MARKDOWN;
    Description { text, markdown }
}

fn function(given: wire_schema::Function) -> Option<Function> {
    let parameter = |given: wire_schema::Parameter| {
        Some(Parameter {
            name: given.name,
            ty: Type::parse(&given.ty)?,
            nullable: given.nullable,
            description: given.description,
        })
    };
    let parameters = given.parameters.into_iter().map(parameter);
    Some(Function {
        parameters: parameters.collect::<Option<_>>()?,
        variadic_parameter: given.variadic_parameter.and_then(parameter),
        return_type: Type::parse(&given.result?.ty)?,
        summary: given.summary,
        description: given.description,
    })
}
