//! Arguments as the body of a block, with an expression for each secret and each reference.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use support::glue::META_ARGUMENTS;
use support::glue::descriptor::{Field, FieldReference};
use tfplugin::Nesting;

use super::hcl::{Block, Expr};
use crate::commands::names;

/// The secret values, by the names of the variables that stand for them.
#[derive(Default)]
pub struct Variables(pub BTreeMap<String, Json>);

pub struct Body<'a> {
    /// Starts the name of each variable.
    pub owner: &'a str,
    /// The further names that Terraform reads itself in this kind of block.
    pub reserved: &'a [&'a str],
    pub variables: &'a mut Variables,
    /// Says so of a value that no schema marks.
    pub is_secret: &'a dyn Fn(&Json) -> bool,
    /// The attribute of another resource that has this secret.
    pub source_of_secret: &'a dyn Fn(&Json) -> Option<String>,
    /// The attribute of another resource that a reference took this value from.
    pub source_of_value: &'a mut dyn FnMut(&FieldReference, &Json) -> Option<String>,
}

/// Where among the arguments a value is.
#[derive(Clone, Copy)]
struct Place<'a> {
    field: Option<&'a Field>,
    /// How many of the field's collections have been entered.
    depth: usize,
    path: &'a str,
    /// The provider's schema marks it as sensitive.
    is_marked: bool,
}

impl Body<'_> {
    /// `fields` may be empty, and then only the schema and `is_secret` tell of secrets.
    pub fn write(
        &mut self,
        into: &mut Block,
        schema: &tfplugin::Block,
        fields: &[Field],
        arguments: &Json,
    ) {
        let is_taken = |name: &str| META_ARGUMENTS.contains(&name) || self.reserved.contains(&name);
        let (aside, plain): (Vec<_>, Vec<_>) =
            members(arguments).partition(|(name, _)| is_taken(name));
        self.members(into, schema, fields, plain, "");
        // Terraform reads those names itself, except in this block.
        let mut escape = Block::new("_", &[]);
        self.members(&mut escape, schema, fields, aside, "");
        into.blocks.extend(Some(escape).filter(|it| !it.is_empty()));
    }

    fn members(
        &mut self,
        into: &mut Block,
        schema: &tfplugin::Block,
        fields: &[Field],
        members: Vec<(&String, &Json)>,
        prefix: &str,
    ) {
        for (name, value) in members {
            let attribute = schema.attributes.get(name);
            let place = Place {
                field: field_of(fields, name),
                depth: 0,
                path: &format!("{prefix} {name}"),
                is_marked: attribute.is_some_and(|it| it.sensitive),
            };
            match schema.blocks.get(name) {
                Some(nested) => self.blocks(into, name, nested, place, value),
                None => into
                    .attributes
                    .push((name.clone(), self.value(place, value))),
            }
        }
    }

    fn blocks(
        &mut self,
        into: &mut Block,
        name: &str,
        nested: &tfplugin::Nested,
        place: Place,
        value: &Json,
    ) {
        let items: Vec<(Option<&str>, &Json)> = match (nested.nesting, value) {
            (Nesting::Map, Json::Object(entries)) => entries
                .iter()
                .map(|(key, it)| (Some(key.as_str()), it))
                .collect(),
            (_, Json::Array(items)) => items.iter().map(|it| (None, it)).collect(),
            (_, single) => vec![(None, single)],
        };
        for (label, item) in items {
            let mut block = Block::new(name, label.as_slice());
            let fields = place.field.map_or(&[][..], |it| &it.fields);
            // A block cannot be a variable, so each argument of a secret one is.
            let hidden = place
                .field
                .filter(|it| it.secret.is_some())
                .map(|it| all_secret(it, item));
            self.members(
                &mut block,
                &nested.block,
                hidden.as_deref().unwrap_or(fields),
                members(item).collect(),
                place.path,
            );
            into.blocks.push(block);
        }
    }

    fn value(&mut self, place: Place, value: &Json) -> Expr {
        let field = place.field;
        if value.is_null() {
            return value.into();
        }
        if place.is_marked || field.is_some_and(|it| it.secret.is_some()) {
            return self.secret(place, value);
        }
        let inner = Place {
            depth: place.depth + 1,
            ..place
        };
        match value {
            Json::Array(items) => {
                Expr::List(items.iter().map(|it| self.value(inner, it)).collect())
            }
            Json::Object(entries)
                if !entries
                    .keys()
                    .any(|key| (self.is_secret)(&key.as_str().into())) =>
            {
                let entry = |(key, value): (&String, &Json)| {
                    let inner = Place {
                        path: &format!("{} {key}", place.path),
                        ..inner
                    };
                    let expr = match field {
                        Some(map) if map.secret_keys.contains(key) => self.secret(inner, value),
                        Some(object) if place.depth >= object.terraform_depth() => {
                            let field = field_of(&object.fields, key);
                            self.value(
                                Place {
                                    field,
                                    depth: 0,
                                    ..inner
                                },
                                value,
                            )
                        }
                        _ => self.value(inner, value),
                    };
                    (key.clone(), expr)
                };
                Expr::Map(entries.iter().map(entry).collect())
            }
            _ if value.is_object() || (self.is_secret)(value) => self.secret(place, value),
            _ => {
                let source =
                    field.and_then(|it| (self.source_of_value)(it.reference.as_deref()?, value));
                source.map_or_else(|| value.into(), Expr::Code)
            }
        }
    }

    fn secret(&mut self, place: Place, value: &Json) -> Expr {
        let source = (self.source_of_secret)(value);
        Expr::Code(source.unwrap_or_else(|| {
            let wanted = names::words(&format!("{} {}", self.owner, place.path), "_");
            let name = names::numbered(&wanted, "_", |it| self.variables.0.contains_key(it));
            self.variables.0.insert(name.clone(), value.clone());
            format!("var.{name}")
        }))
    }
}

/// Those that are set.
fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, it)| !it.is_null())
}

fn field_of<'a>(fields: &'a [Field], name: &str) -> Option<&'a Field> {
    fields
        .iter()
        .find(|it| it.terraform_name == name && it.in_terraform())
}

fn all_secret(block: &Field, item: &Json) -> Vec<Field> {
    let member = |(name, _): (&String, &Json)| Field {
        terraform_name: name.clone(),
        secret: block.secret,
        ..Field::default()
    };
    members(item).map(member).collect()
}
