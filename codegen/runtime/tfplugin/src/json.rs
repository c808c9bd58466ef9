//! Values to and from JSON.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json, json};

use super::diagnostic::Step;
use super::error::ValueError;
use super::layout::Layout;
use super::number::Number;
use super::schema::{Block, Nested, Nesting};
use super::types::Type;
use super::value::Value;

type Converted<T> = Result<T, ValueError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonForm {
    /// As people write it. A `dynamic` value is itself, and a number is at worst the nearest float.
    Plain,
    /// As Terraform stores it, with nothing lost. A `dynamic` value is `{"value", "type"}`, and a
    /// number with too many digits for a float is a string.
    State,
}

impl Block {
    /// Converts as Terraform does a configuration: what is absent is filled in, scalars take their
    /// attribute's type, a set loses its repeats, and a lone object is a block list of one.
    pub fn value_from_json(&self, json: &Json, form: JsonForm) -> Converted<Value> {
        read(Layout::Block(self), json, form)
    }
}

impl Type {
    pub fn value_from_json(&self, json: &Json, form: JsonForm) -> Converted<Value> {
        read(Layout::of_type(self), json, form)
    }
}

impl Value {
    /// An unknown becomes null.
    pub fn to_json(&self, form: JsonForm) -> Json {
        match self {
            Self::Null | Self::Unknown => Json::Null,
            Self::Bool(flag) => Json::Bool(*flag),
            Self::Number(number) => number_to_json(number, form),
            Self::String(text) => Json::String(text.clone()),
            Self::List(items) | Self::Set(items) => {
                items.iter().map(|item| item.to_json(form)).collect()
            }
            Self::Map(members) => {
                let members = members.iter();
                let members = members.map(|(name, member)| (name.clone(), member.to_json(form)));
                Json::Object(members.collect())
            }
            Self::Dynamic(ty, value) => match form {
                JsonForm::Plain => value.to_json(form),
                JsonForm::State => json!({ "type": ty.to_json(), "value": value.to_json(form) }),
            },
        }
    }
}

fn number_to_json(number: &Number, form: JsonForm) -> Json {
    if let Some(integer) = number.as_i64() {
        return integer.into();
    }
    let text = number.to_string();
    if let Ok(large) = text.parse::<u64>() {
        return large.into();
    }
    let float = number.to_f64();
    let is_exact = Number::from_f64(float).as_ref() == Some(number);
    if is_exact || form == JsonForm::Plain {
        float.into()
    } else {
        text.into()
    }
}

fn read(layout: Layout, json: &Json, form: JsonForm) -> Converted<Value> {
    let misfit = || ValueError::expected(layout.noun());
    let number = |text: &str| Number::parse(text).ok_or_else(misfit);
    Ok(match (layout, json) {
        (_, Json::Null) => Value::Null,
        (Layout::Dynamic, _) => read_dynamic(json, form)?,
        (Layout::Bool, Json::Bool(flag)) => Value::Bool(*flag),
        (Layout::Bool, Json::String(text)) => Value::Bool(text.parse().map_err(|_| misfit())?),
        (Layout::Number, Json::Number(given)) => Value::Number(number(&given.to_string())?),
        (Layout::Number, Json::String(text)) => Value::Number(number(text)?),
        (Layout::String, Json::String(text)) => Value::String(text.clone()),
        (Layout::String, Json::Bool(flag)) => Value::String(flag.to_string()),
        (Layout::String, Json::Number(given)) => {
            Value::String(number(&given.to_string())?.to_string())
        }
        (Layout::List(element), Json::Array(items)) => Value::List(read_items(
            std::iter::repeat(element.layout()),
            items,
            form,
        )?),
        (Layout::Set(element), Json::Array(items)) => Value::set(read_items(
            std::iter::repeat(element.layout()),
            items,
            form,
        )?),
        (Layout::Tuple(types), Json::Array(items)) if types.len() == items.len() => {
            Value::List(read_items(types.iter().map(Layout::of_type), items, form)?)
        }
        (Layout::Map(element), Json::Object(members)) => {
            let member = |(key, json): (&String, &Json)| {
                Ok((key.clone(), read(element.layout(), json, form)?))
            };
            Value::Map(members.iter().map(member).collect::<Converted<_>>()?)
        }
        (Layout::Object(types), Json::Object(members)) => {
            if let Some(name) = members.keys().find(|name| !types.contains_key(*name)) {
                return Err(ValueError::no_such_attribute(name));
            }
            Value::Map(read_attributes(types.iter(), members, form)?)
        }
        (Layout::Block(block), Json::Object(members)) => read_block(block, members, form)?,
        _ => return Err(misfit()),
    })
}

fn read_items<'a>(
    layouts: impl Iterator<Item = Layout<'a>>,
    items: &[Json],
    form: JsonForm,
) -> Converted<Vec<Value>> {
    let item = |(index, (layout, json))| {
        read(layout, json, form).map_err(|error| error.within(Step::Index(index)))
    };
    layouts.zip(items).enumerate().map(item).collect()
}

fn read_attributes<'a>(
    types: impl Iterator<Item = (&'a String, &'a Type)>,
    members: &Map<String, Json>,
    form: JsonForm,
) -> Converted<BTreeMap<String, Value>> {
    let attribute = |(name, ty): (&String, &Type)| {
        let value = ty.value_from_json(members.get(name).unwrap_or(&Json::Null), form);
        Ok((name.clone(), value.map_err(|it| it.in_attribute(name))?))
    };
    types.map(attribute).collect()
}

fn read_block(block: &Block, members: &Map<String, Json>, form: JsonForm) -> Converted<Value> {
    if let Some(name) = members.keys().find(|name| !block.has(name)) {
        return Err(ValueError::no_such_attribute(name));
    }
    let types = block.attributes.iter().map(|(name, it)| (name, &it.ty));
    let mut values = read_attributes(types, members, form)?;
    for (name, nested) in &block.blocks {
        let value = read_nested(nested, members.get(name).unwrap_or(&Json::Null), form);
        values.insert(name.clone(), value.map_err(|it| it.in_attribute(name))?);
    }
    Ok(Value::Map(values))
}

fn read_nested(nested: &Nested, json: &Json, form: JsonForm) -> Converted<Value> {
    let lone = || nested.block.value_from_json(json, form);
    match (nested.nesting, json) {
        (_, Json::Null) => Ok(nested.absent_value()),
        (Nesting::List, Json::Object(_)) => Ok(Value::List(vec![lone()?])),
        (Nesting::Set, Json::Object(_)) => Ok(Value::Set(vec![lone()?])),
        _ => read(Layout::of_nested(nested), json, form),
    }
}

fn read_dynamic(json: &Json, form: JsonForm) -> Converted<Value> {
    let (ty, json) = match form {
        JsonForm::Plain => (Some(type_of(json)), json),
        JsonForm::State => (Type::from_json(&json["type"]), &json["value"]),
    };
    let ty = ty.ok_or_else(|| ValueError::expected(Layout::Dynamic.noun()))?;
    let value = ty.value_from_json(json, form)?;
    Ok(Value::Dynamic(ty.into(), value.into()))
}

/// The type that Terraform gives a literal.
fn type_of(json: &Json) -> Type {
    match json {
        Json::Null => Type::Dynamic,
        Json::Bool(_) => Type::Bool,
        Json::Number(_) => Type::Number,
        Json::String(_) => Type::String,
        Json::Array(items) => Type::Tuple(items.iter().map(type_of).collect()),
        Json::Object(members) => {
            let members = members.iter().map(|(name, it)| (name.clone(), type_of(it)));
            Type::Object(members.collect())
        }
    }
}
