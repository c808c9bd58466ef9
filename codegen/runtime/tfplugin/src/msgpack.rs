//! Values to and from MessagePack, as their schema lays them out.

use std::collections::BTreeMap;

use rmp::Marker;
use rmp::decode;
use rmp::encode::{self, ByteBuf};

use super::diagnostic::Step;
use super::error::ValueError;
use super::layout::Layout;
use super::number::Number;
use super::schema::Block;
use super::types::Type;
use super::value::Value;

type Converted<T> = Result<T, ValueError>;

/// Extension 0, with one byte of nothing.
const UNKNOWN: [u8; 3] = [0xd4, 0, 0];

impl Block {
    /// Providers want every attribute and block, so those that `value` lacks are sent as unset.
    pub fn to_msgpack(&self, value: &Value) -> Converted<Vec<u8>> {
        let mut out = ByteBuf::with_capacity(1024);
        write(Layout::Block(self), value, &mut out)?;
        Ok(out.into_vec())
    }

    /// A list, set or map block that is null is read as an empty one, as Terraform does.
    pub fn value_from_msgpack(&self, mut bytes: &[u8]) -> Converted<Value> {
        read(Layout::Block(self), &mut bytes)
    }
}

// Writing to a `ByteBuf` cannot fail, so the results of `encode` are dropped.
fn write(layout: Layout, value: &Value, out: &mut ByteBuf) -> Converted<()> {
    match (layout, value) {
        (_, Value::Null) => _ = encode::write_nil(out),
        (_, Value::Unknown) => out.as_mut_vec().extend(UNKNOWN),
        (Layout::Dynamic, Value::Dynamic(ty, value)) => {
            _ = encode::write_array_len(out, 2);
            _ = encode::write_bin(out, ty.to_json().to_string().as_bytes());
            write(Layout::of_type(ty), value, out)?;
        }
        (_, Value::Dynamic(_, value)) => write(layout, value, out)?,
        (Layout::Bool, Value::Bool(flag)) => _ = encode::write_bool(out, *flag),
        (Layout::String, Value::String(text)) => _ = encode::write_str(out, text),
        (Layout::Number, Value::Number(number)) => match number.as_i64() {
            Some(integer) => _ = encode::write_sint(out, integer),
            None => _ = encode::write_str(out, &number.to_string()),
        },
        (Layout::List(element) | Layout::Set(element), Value::List(items) | Value::Set(items)) => {
            write_items(std::iter::repeat(element.layout()), items, out)?;
        }
        (Layout::Tuple(types), Value::List(items)) if types.len() == items.len() => {
            write_items(types.iter().map(Layout::of_type), items, out)?;
        }
        (Layout::Map(element), Value::Map(members)) => {
            _ = encode::write_map_len(out, members.len() as u32);
            for (key, member) in members {
                _ = encode::write_str(out, key);
                write(element.layout(), member, out)?;
            }
        }
        (Layout::Object(types), Value::Map(members)) => {
            if let Some(name) = members.keys().find(|name| !types.contains_key(*name)) {
                return Err(ValueError::no_such_attribute(name));
            }
            _ = encode::write_map_len(out, types.len() as u32);
            for (name, ty) in types {
                write_member(name, Layout::of_type(ty), members.get(name), out)?;
            }
        }
        (Layout::Block(block), Value::Map(members)) => write_block(block, members, out)?,
        _ => return Err(ValueError::expected(layout.noun())),
    }
    Ok(())
}

fn write_items<'a>(
    layouts: impl Iterator<Item = Layout<'a>>,
    items: &[Value],
    out: &mut ByteBuf,
) -> Converted<()> {
    _ = encode::write_array_len(out, items.len() as u32);
    for (index, (layout, item)) in layouts.zip(items).enumerate() {
        write(layout, item, out).map_err(|error| error.within(Step::Index(index)))?;
    }
    Ok(())
}

fn write_block(
    block: &Block,
    members: &BTreeMap<String, Value>,
    out: &mut ByteBuf,
) -> Converted<()> {
    if let Some(name) = members.keys().find(|name| !block.has(name)) {
        return Err(ValueError::no_such_attribute(name));
    }
    _ = encode::write_map_len(out, (block.attributes.len() + block.blocks.len()) as u32);
    for (name, attribute) in &block.attributes {
        write_member(name, Layout::of_type(&attribute.ty), members.get(name), out)?;
    }
    for (name, nested) in &block.blocks {
        let layout = Layout::of_nested(nested);
        match members.get(name) {
            None | Some(Value::Null) => {
                write_member(name, layout, Some(&nested.absent_value()), out)
            }
            member => write_member(name, layout, member, out),
        }?;
    }
    Ok(())
}

fn write_member(
    name: &str,
    layout: Layout,
    member: Option<&Value>,
    out: &mut ByteBuf,
) -> Converted<()> {
    _ = encode::write_str(out, name);
    write(layout, member.unwrap_or(&Value::Null), out).map_err(|error| error.in_attribute(name))
}

fn read(layout: Layout, input: &mut &[u8]) -> Converted<Value> {
    let misfit = || ValueError::expected(layout.noun());
    let marker = Marker::from_u8(*input.first().ok_or_else(misfit)?);
    if marker == Marker::Null {
        take(input, 1);
        return Ok(Value::Null);
    }
    if is_extension(marker) {
        let extension = decode::read_ext_meta(input).map_err(|_| misfit())?;
        take(input, extension.size).ok_or_else(misfit)?;
        return Ok(Value::Unknown);
    }
    let scalar = match layout {
        Layout::Bool => decode::read_bool(input).ok().map(Value::Bool),
        Layout::Number => read_number(marker, input).map(Value::Number),
        Layout::String => read_text(input).map(Value::String),
        Layout::Dynamic => {
            let ty = read_type(input).ok_or_else(misfit)?;
            let value = read(Layout::of_type(&ty), input)?;
            Some(Value::Dynamic(ty.into(), value.into()))
        }
        Layout::List(element) => Some(Value::List(read_items(|_| Some(element.layout()), input)?)),
        Layout::Set(element) => Some(Value::Set(read_items(|_| Some(element.layout()), input)?)),
        Layout::Tuple(types) => {
            let layout_of = |index: usize| types.get(index).map(Layout::of_type);
            Some(Value::List(read_items(layout_of, input)?))
        }
        Layout::Map(_) | Layout::Object(_) | Layout::Block(_) => Some(read_members(layout, input)?),
    };
    scalar.ok_or_else(misfit)
}

fn read_items<'a>(
    layout_of: impl Fn(usize) -> Option<Layout<'a>>,
    input: &mut &[u8],
) -> Converted<Vec<Value>> {
    let misfit = || ValueError::expected("a list");
    let length = decode::read_array_len(input).map_err(|_| misfit())?;
    let item = |index| {
        let layout = layout_of(index).ok_or_else(misfit)?;
        read(layout, input).map_err(|error| error.within(Step::Index(index)))
    };
    (0..length as usize).map(item).collect()
}

fn read_members(layout: Layout, input: &mut &[u8]) -> Converted<Value> {
    let misfit = || ValueError::expected(layout.noun());
    let length = decode::read_map_len(input).map_err(|_| misfit())?;
    let mut members = Vec::with_capacity(input.len().min(length as usize));
    for _ in 0..length {
        let name = read_text(input).ok_or_else(misfit)?;
        let member = match layout {
            Layout::Map(element) => read(element.layout(), input)?,
            _ => read_attribute(layout, &name, input).map_err(|error| error.in_attribute(&name))?,
        };
        members.push((name, member));
    }
    Ok(Value::Map(members.into_iter().collect()))
}

fn read_attribute(parent: Layout, name: &str, input: &mut &[u8]) -> Converted<Value> {
    let ty = match parent {
        Layout::Block(block) => {
            if let Some(nested) = block.blocks.get(name) {
                return Ok(match read(Layout::of_nested(nested), input)? {
                    Value::Null => nested.absent_value(),
                    value => value,
                });
            }
            block.attributes.get(name).map(|attribute| &attribute.ty)
        }
        Layout::Object(types) => types.get(name),
        _ => None,
    };
    let ty = ty.ok_or_else(|| ValueError::expected("no such attribute"))?;
    read(Layout::of_type(ty), input)
}

fn read_number(marker: Marker, input: &mut &[u8]) -> Option<Number> {
    match marker {
        Marker::F32 => Number::from_f64(decode::read_f32(input).ok()?.into()),
        Marker::F64 => Number::from_f64(decode::read_f64(input).ok()?),
        Marker::U64 => Number::parse(&decode::read_u64(input).ok()?.to_string()),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            Number::parse(&read_text(input)?)
        }
        _ => decode::read_int::<i64, _>(input).ok().map(Number::from),
    }
}

/// Go's strings need not be UTF-8, and one odd byte must not cost a whole state.
fn read_text(input: &mut &[u8]) -> Option<String> {
    let length = decode::read_str_len(input).ok()?;
    Some(String::from_utf8_lossy(take(input, length)?).into_owned())
}

fn read_type(input: &mut &[u8]) -> Option<Type> {
    decode::read_array_len(input).ok().filter(|it| *it == 2)?;
    let length = decode::read_bin_len(input).ok()?;
    Type::parse(take(input, length)?)
}

fn take<'a>(input: &mut &'a [u8], length: u32) -> Option<&'a [u8]> {
    input.split_off(..length as usize)
}

fn is_extension(marker: Marker) -> bool {
    use Marker::{Ext8, Ext16, Ext32, FixExt1, FixExt2, FixExt4, FixExt8, FixExt16};
    matches!(
        marker,
        FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32
    )
}
