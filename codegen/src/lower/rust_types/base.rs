//! Which Rust type a schema gets, once lists, maps and options are set aside.

use serde_json::Value;

use crate::model::rust::Base;
use crate::model::schema::{JsonType, Keyword, Property, Schema, SupportType};

/// A type that has to be generated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Struct,
    Choice,
    Enum,
}

/// What a schema needs in Rust.
#[derive(PartialEq, Eq)]
pub enum TypeNeed {
    ReadyMade(Base),
    Defined(Definition),
}

/// Whether two schemas of one JSON type give the same sort of Rust type.
pub fn is_same_sort(a: &Schema, b: &Schema) -> bool {
    let sort = |schema: &Schema| (schema.is(Keyword::Nullable), base_of(schema, false));
    sort(a) == sort(b)
}

/// A ready-made type, or the kind of type that must be defined.
pub fn base_of(schema: &Schema, inherits_unknown: bool) -> TypeNeed {
    let support = |support_type| TypeNeed::ReadyMade(Base::Support(support_type));
    let fits_i32 = |keyword| {
        schema
            .get(keyword)
            .as_i64()
            .is_some_and(|bound| i32::try_from(bound).is_ok())
    };
    let format = schema.get(Keyword::Format).as_str();
    match (schema.support_type, schema.json_type) {
        (Some(support_type), _) => support(support_type),
        // A pattern marks a quantity.
        _ if schema.is(Keyword::IntOrString) && schema.has(Keyword::Pattern) => {
            support(SupportType::Quantity)
        }
        _ if schema.is(Keyword::IntOrString) => support(SupportType::IntOrString),
        (_, None | Some(JsonType::Array)) => support(SupportType::Json),
        (_, Some(JsonType::Boolean)) => TypeNeed::ReadyMade(Base::Bool),
        (_, Some(JsonType::Number)) => support(SupportType::Number),
        // The server does not enforce `int32`, so only bounds make 32 bits enough.
        (_, Some(JsonType::Integer))
            if format == Some("int32")
                && fits_i32(Keyword::Minimum)
                && fits_i32(Keyword::Maximum) =>
        {
            TypeNeed::ReadyMade(Base::I32)
        }
        (_, Some(JsonType::Integer)) => TypeNeed::ReadyMade(Base::I64),
        (_, Some(JsonType::String))
            if schema.list_of(Keyword::Enum).iter().any(Value::is_string) =>
        {
            TypeNeed::Defined(Definition::Enum)
        }
        (_, Some(JsonType::String)) if format == Some("date-time") => {
            support(SupportType::DateTime)
        }
        (_, Some(JsonType::String)) if format == Some("byte") => support(SupportType::Base64),
        (_, Some(JsonType::String)) => TypeNeed::ReadyMade(Base::String),
        (_, Some(JsonType::Object)) if !inherits_unknown && is_choice(schema) => {
            TypeNeed::Defined(Definition::Choice)
        }
        (_, Some(JsonType::Object)) => TypeNeed::Defined(Definition::Struct),
    }
}

/// Whether every object that the schema admits has exactly one member.
fn is_choice(schema: &Schema) -> bool {
    let properties = schema.properties();
    let branches = schema.list_of(Keyword::OneOf);
    let has_branch = |property: &Property| {
        branches.contains(&serde_json::json!({ "required": [property.name] }))
    };
    let by_count =
        *schema.get(Keyword::MinProperties) == 1 && *schema.get(Keyword::MaxProperties) == 1;
    let by_branch = || branches.len() == properties.len() && properties.iter().all(has_branch);
    !properties.is_empty() && !schema.keeps_unknown() && (by_count || by_branch())
}
