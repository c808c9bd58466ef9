//! The API server's rules for a CRD's schema. What a CEL rule says is not checked.

use serde_json::Value;

use super::faults::Faults;
use super::{collections, junctors};
use crate::load::mapping::Reason;
use crate::lower::{admission, pattern};
use crate::model::schema::{JsonType, Keyword, Schema};

const FREE_FORM: &str = "for free-form JSON, use `x-kubernetes-preserve-unknown-fields: true`";
/// The members of every object, which the server owns.
pub const HEADER: [(&str, JsonType); 3] = [
    ("apiVersion", JsonType::String),
    ("kind", JsonType::String),
    ("metadata", JsonType::Object),
];

pub fn check_root(schema: &Schema, faults: &mut Faults) {
    let is_free_form = schema.json_type.is_none() && schema.is(Keyword::PreserveUnknownFields);
    if schema.json_type != Some(JsonType::Object) && !is_free_form {
        faults.error("must be a schema of `type: object`");
        return;
    }
    if schema.values.is_some() || schema.has(Keyword::AdditionalProperties) {
        faults.error_at(
            "additionalProperties",
            format!("is not allowed at the root; {FREE_FORM}"),
        );
    }
    if schema.is(Keyword::Nullable) {
        faults.error_at("nullable", "is not allowed at the root");
    }
    check_header(schema, faults);
    faults.at("properties", |faults| {
        if let Some(other) = schema.property("metadata").and_then(beyond_the_name) {
            faults.error_at(
                "metadata",
                format!("specifies `{other}`, but only `name` and `generateName` may be"),
            );
        }
        for (name, _) in HEADER {
            if schema.property(name).is_some_and(has_a_default) {
                faults.error_at(name, "must not have a default");
            }
        }
    });
    junctors::check_declared(schema, faults);
    // The root's own default is a whole object.
    check_defaults(
        &schema.clone().with(Keyword::EmbeddedResource, true),
        faults,
    );
    check(schema, faults);
}

/// The status subresource validates `status` alone, so the root may not tie it to the rest.
pub fn check_root_with_status(schema: &Schema, faults: &mut Faults) {
    use Keyword::{
        AllOf, AnyOf, Default, EmbeddedResource, Enum, MapType, MaxProperties, MinProperties, Not,
        OneOf,
    };
    for keyword in [
        AllOf,
        AnyOf,
        Default,
        EmbeddedResource,
        Enum,
        MapType,
        MaxProperties,
        MinProperties,
        Not,
        OneOf,
    ] {
        if schema.states(keyword) {
            faults.error_at(
                keyword.as_str(),
                "is not allowed at the root of a kind that has the status subresource",
            );
        }
    }
    if schema.json_type.is_none() {
        faults.error("must have `type: object`, because the kind has the status subresource");
    }
}

/// The schema at a path such as `.spec.size` or `.spec['a.b']`.
pub fn at_field_path<'s>(schema: &'s Schema, path: &str) -> Option<&'s Schema> {
    let (name, rest) = match path.strip_prefix("['") {
        Some(quoted) => quoted.split_once("']")?,
        None => {
            let dotted = path.strip_prefix('.')?;
            dotted.split_at(dotted.find(['.', '[']).unwrap_or(dotted.len()))
        }
    };
    let member = schema.property(name).or(schema.values.as_deref())?;
    if rest.is_empty() {
        Some(member)
    } else {
        at_field_path(member, rest)
    }
}

/// The first thing that the root's `metadata` specifies besides the object's name.
fn beyond_the_name(metadata: &Schema) -> Option<String> {
    let mut names = metadata.properties().iter().map(|property| &property.name);
    if let Some(name) = names.find(|name| *name != "name" && *name != "generateName") {
        return Some(format!("metadata.{name}"));
    }
    let parts = [
        (
            "description",
            metadata
                .description
                .as_deref()
                .is_some_and(|text| !text.is_empty()),
        ),
        ("additionalProperties", metadata.values.is_some()),
        ("items", metadata.items.is_some()),
    ];
    // The server's structural view of a schema lacks these two.
    let counts = |keyword: &Keyword| !matches!(keyword, Keyword::Example | Keyword::ExternalDocs);
    let keywords = metadata
        .keywords
        .iter()
        .map(|(keyword, _)| *keyword)
        .filter(counts);
    let keywords = keywords.map(|keyword| (keyword.as_str(), metadata.states(keyword)));
    let (key, _) = parts
        .into_iter()
        .chain(keywords)
        .find(|(_, is_stated)| *is_stated)?;
    Some(key.into())
}

fn has_a_default(schema: &Schema) -> bool {
    schema.has(Keyword::Default) || schema.children().any(has_a_default)
}

fn check_header(resource: &Schema, faults: &mut Faults) {
    for (name, json_type) in HEADER {
        if resource
            .property(name)
            .is_some_and(|own| own.json_type != Some(json_type))
        {
            faults.at("properties", |faults| {
                faults.error_at(name, format!("must have `type: {}`", json_type.as_str()))
            });
        }
    }
}

fn check(schema: &Schema, faults: &mut Faults) {
    if let Some(fault) = type_fault(schema).or_else(|| collections::fault(schema)) {
        faults.error(format!("is not structural: {fault}"));
    }
    if schema.is(Keyword::EmbeddedResource) {
        check_header(schema, faults);
    }
    if let Some(why) = schema
        .get(Keyword::Pattern)
        .as_str()
        .and_then(pattern::refusal)
    {
        faults.error_at("pattern", format!("is not RE2: {why}"));
    }
    for (index, rule) in schema.list_of(Keyword::Validations).iter().enumerate() {
        if let Some(fault) = rule_fault(rule, schema) {
            faults.at(Keyword::Validations.as_str(), |faults| {
                faults.error_at(&index.to_string(), fault)
            });
        }
    }
    junctors::check(schema, faults);

    if let Some(items) = &schema.items {
        faults.at("items", |faults| check(items, faults));
    }
    if let Some(values) = &schema.values {
        faults.at("additionalProperties", |faults| check(values, faults));
    }
    faults.at("properties", |faults| {
        for property in schema.properties() {
            faults.at(&property.name, |faults| check(&property.schema, faults));
        }
    });
}

/// Checks each default, apart from those inside a map's values, where the server does not look.
fn check_defaults(schema: &Schema, faults: &mut Faults) {
    if schema.has(Keyword::Default)
        && let Some(why) = admission::refusal(schema, schema.get(Keyword::Default))
    {
        faults.error_at("default", why);
    }
    if let Some(items) = &schema.items {
        faults.at("items", |faults| check_defaults(items, faults));
    }
    faults.at("properties", |faults| {
        for property in schema.properties() {
            faults.at(&property.name, |faults| {
                check_defaults(&property.schema, faults)
            });
        }
    });
}

fn type_fault(schema: &Schema) -> Option<String> {
    let is_closed = *schema.get(Keyword::AdditionalProperties) == false;
    let [is_embedded, is_int_or_string, keeps_unknown] = [
        Keyword::EmbeddedResource,
        Keyword::IntOrString,
        Keyword::PreserveUnknownFields,
    ]
    .map(|own| schema.is(own));
    Some(match schema.json_type {
        None if !is_int_or_string && !keeps_unknown => format!("it has no `type`; {FREE_FORM}"),
        Some(JsonType::Array) if schema.items.is_none() => {
            format!("an array needs `items`; {FREE_FORM} there")
        }
        _ if !schema.properties().is_empty() && (schema.values.is_some() || is_closed) => {
            "`properties` and `additionalProperties` exclude each other".into()
        }
        _ if *schema.get(Keyword::PreserveUnknownFields) == false => {
            "`x-kubernetes-preserve-unknown-fields` must be true or absent".into()
        }
        _ if is_int_or_string && (keeps_unknown || is_embedded) => {
            "an integer or a string has no fields to keep".into()
        }
        _ if !is_embedded => return None,
        own if own != Some(JsonType::Object) => "an embedded resource must be an object".into(),
        _ if schema.values.is_some() || schema.has(Keyword::AdditionalProperties) => {
            "an embedded resource cannot have `additionalProperties`".into()
        }
        _ if schema.properties().is_empty() && !keeps_unknown => {
            format!("an embedded resource needs `properties`; {FREE_FORM}")
        }
        _ => return None,
    })
}

fn rule_fault(rule: &Value, schema: &Schema) -> Option<String> {
    let text = |key: &str| rule[key].as_str().unwrap_or_default();
    let is_blank = |key: &str| !text(key).is_empty() && text(key).trim().is_empty();
    let has_lines = |key: &str| text(key).trim().contains(['\n', '\r']);
    Some(if text("rule").trim().is_empty() {
        "needs a `rule`".into()
    } else if is_blank("message") || is_blank("messageExpression") || has_lines("message") {
        "has a message that is blank, or longer than one line".into()
    } else if has_lines("rule") && text("message").is_empty() {
        "needs a `message`, because its rule has several lines".into()
    } else if rule["optionalOldSelf"].is_boolean() && !text("rule").contains("oldSelf") {
        "has `optionalOldSelf`, but its rule does not use `oldSelf`".into()
    } else if rule["reason"].is_string() && !Reason::WORDS.contains(&text("reason")) {
        format!("must have one of the reasons {}", Reason::WORDS.join(", "))
    } else if !text("fieldPath").is_empty() && at_field_path(schema, text("fieldPath")).is_none() {
        "has a `fieldPath` that names no field".into()
    } else {
        return None;
    })
}
