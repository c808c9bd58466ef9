//! The Rust types of a kind, from the schemas of its versions.
//!
//! A type's name is its path: each field's types live in a module named after the field. So no
//! new field or kind can rename one. A shape that was seen before becomes an alias.

mod base;
mod builder;
mod exports;
mod site;
mod tree;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::model::crd::HEADER;
use crate::model::rust::{Base, Body, Item, Member, Record, RustType, Wrapper};
use crate::model::schema::{JsonType, Keyword, Property, Schema, SupportType};
use crate::model::{KindNames, Version};
use crate::names::{Ident, distinct};
pub use base::is_same_sort;
use base::{Definition, TypeNeed, base_of};
pub use builder::KindOrigin;
use builder::{BaseShape, MemberShape, Shape, TypeBuilder};
pub use exports::choose_exports;
use site::{MemberNaming, TypeSite};
use tree::ModuleTree;

const UNKNOWN_FIELDS: &str = "unknownFields";

pub fn versions(
    names: &KindNames,
    origin: KindOrigin,
    schemas: Vec<(String, Schema)>,
) -> Vec<Version> {
    let mut builder = TypeBuilder {
        kind: names.rust_type(),
        origin,
        root: Vec::new(),
        tree: ModuleTree::default(),
        shapes: HashMap::new(),
    };
    let mut seen_modules = HashMap::new();
    let version = |(name, schema): (String, Schema)| {
        builder.root = vec![Ident::module(&name), names.rust_module()];
        builder.resource(&schema);
        let tree = std::mem::take(&mut builder.tree);
        let types = tree.collapse(&mut builder.root, &mut seen_modules).module;
        Version {
            name,
            schema,
            types,
            terraform: None,
            exports: Vec::new(),
        }
    };
    schemas.into_iter().map(version).collect()
}

impl TypeBuilder {
    fn resource(&mut self, schema: &Schema) {
        let site = TypeSite {
            module: Vec::new(),
            name: self.kind.clone(),
            members: MemberNaming::OfRoot,
        };
        let list = Item {
            name: self.kind.with_suffix("List"),
            description: None,
            body: Body::List,
        };
        self.tree.names.insert(list.name.clone());
        // The first only keeps the place of the resource, which stands before the types of its members.
        self.tree.items.extend([(list.clone(), None), (list, None)]);
        // `support::Resource` writes the header.
        let properties: Vec<_> = schema
            .properties()
            .iter()
            .filter(|p| !HEADER.contains(&p.name.as_str()))
            .collect();
        let (mut record, _) = self.record(
            schema,
            &properties,
            &site,
            schema.keeps_unknown() || schema.values.is_some(),
        );
        let metadata = Member {
            name: Ident::field("metadata"),
            json_name: "metadata".into(),
            description: Some("The object's name, labels and annotations.".into()),
            rust_type: RustType {
                wrappers: Vec::new(),
                base: Base::Support(SupportType::ObjectMeta),
            },
        };
        record.members.insert(0, metadata);
        self.tree.items[0].0 = Item {
            name: site.name,
            description: schema.description.clone(),
            body: Body::Resource(record),
        };
    }

    fn record<'s>(
        &mut self,
        schema: &Schema,
        properties: &[&'s Property],
        site: &TypeSite<'s>,
        keeps_unknown: bool,
    ) -> (Record, Vec<MemberShape>) {
        let mut names: Vec<_> = properties
            .iter()
            .map(|property| property.name.as_str())
            .collect();
        // It takes part so that no property can take its identifier.
        if matches!(site.members, MemberNaming::OfRoot) {
            names.push("metadata");
        }
        let unknown = keeps_unknown.then(|| {
            let plain = Ident::field(UNKNOWN_FIELDS);
            if names.iter().any(|name| Ident::field(name) == plain) {
                Ident::reserved(plain.bare())
            } else {
                plain
            }
        });
        let fields = distinct(&names, Ident::field);
        let is_view = matches!(site.members, MemberNaming::View(_));
        let defining = properties.iter().filter(|property| {
            !is_view
                && matches!(
                    base_of(property.schema.element(), false),
                    TypeNeed::Defined(_)
                )
        });
        let defining: Vec<_> = defining.map(|property| property.name.as_str()).collect();
        let types: HashMap<_, _> =
            std::iter::zip(&defining, distinct(&defining, Ident::upper_camel)).collect();
        // The three structs stay all-optional, so that `Default` never invents a value.
        let required = if is_view {
            HashSet::new()
        } else {
            schema.required_names()
        };
        let (members, shapes) = std::iter::zip(properties, fields)
            .map(|(property, field)| {
                // A condition stays optional, so that its parent's `Default` does not invent one.
                let is_required = required.contains(property.name.as_str())
                    && !property.schema.has(Keyword::Default)
                    && property.schema.support_type != Some(SupportType::MetaCondition);
                self.member(
                    property,
                    site,
                    field,
                    types.get(&property.name.as_str()),
                    (!is_required).then_some(Wrapper::Option),
                )
            })
            .unzip();
        (Record { members, unknown }, shapes)
    }

    fn member<'s>(
        &mut self,
        property: &'s Property,
        parent: &TypeSite<'s>,
        name: Ident,
        type_name: Option<&Ident>,
        outer: Option<Wrapper>,
    ) -> (Member, MemberShape) {
        let mut wrappers: Vec<_> = outer.into_iter().collect();
        let mut schema = &property.schema;
        // An array that keeps unknown fields keeps those of its items.
        let mut inherits_unknown = false;
        let base = loop {
            if schema.is(Keyword::Nullable) {
                wrappers.push(Wrapper::Nullable);
            }
            match (schema.json_type, &schema.items, &schema.values) {
                (Some(JsonType::Array), Some(items), _) => {
                    wrappers.push(Wrapper::Vec);
                    inherits_unknown |= schema.is(Keyword::PreserveUnknownFields);
                    schema = items;
                }
                (Some(JsonType::Object), _, Some(values)) if schema.properties().is_empty() => {
                    wrappers.push(Wrapper::Map);
                    inherits_unknown = false;
                    schema = values;
                }
                (Some(JsonType::Object), ..)
                    if schema.properties().is_empty() && self.origin == KindOrigin::Imported =>
                {
                    wrappers.push(Wrapper::Map);
                    break TypeNeed::ReadyMade(Base::Support(SupportType::Json));
                }
                _ => break base_of(schema, inherits_unknown),
            }
        };
        wrappers.reverse();
        let (base, identity) = match base {
            TypeNeed::ReadyMade(base) => (base.clone(), BaseShape::ReadyMade(base)),
            TypeNeed::Defined(definition) => {
                let site = self.site(parent, property, &name, type_name, definition);
                let number = self.define(schema, property, &site, definition, inherits_unknown);
                (
                    Base::Own(
                        site.module
                            .get(parent.module.len())
                            .map(|(module, _)| module.clone()),
                        site.name,
                    ),
                    BaseShape::Defined(number),
                )
            }
        };
        let shape = MemberShape {
            json_name: property.name.clone(),
            wrappers: wrappers.clone(),
            base: identity,
        };
        let description = property.schema.description.clone();
        (
            Member {
                name,
                json_name: property.name.clone(),
                description,
                rust_type: RustType { wrappers, base },
            },
            shape,
        )
    }

    /// Adds the type at a site, or an alias, and gives its shape's number.
    fn define<'s>(
        &mut self,
        schema: &'s Schema,
        property: &Property,
        site: &TypeSite<'s>,
        definition: Definition,
        inherits_unknown: bool,
    ) -> usize {
        // A type stands before the types of its members.
        let position = self.tree.at(&site.module).items.len();
        let properties: Vec<_> = schema.properties().iter().collect();
        let (body, shape) = match definition {
            Definition::Struct => {
                let keeps_unknown = inherits_unknown || schema.keeps_unknown();
                let (record, shapes) = self.record(schema, &properties, site, keeps_unknown);
                (Body::Struct(record), Shape::Struct(shapes, keeps_unknown))
            }
            Definition::Choice => {
                let names: Vec<_> = properties
                    .iter()
                    .map(|property| property.name.as_str())
                    .collect();
                let variants = std::iter::zip(
                    distinct(&names, Ident::field),
                    distinct(&names, Ident::upper_camel),
                );
                let (members, shapes) = std::iter::zip(properties, variants)
                    .map(|(property, (field, name))| {
                        let (member, shape) = self.member(property, site, field, Some(&name), None);
                        (Member { name, ..member }, shape)
                    })
                    .unzip();
                (Body::Choice(members), Shape::Choice(shapes))
            }
            Definition::Enum => {
                let mut seen = HashSet::new();
                let values = schema
                    .list_of(Keyword::Enum)
                    .iter()
                    .filter_map(Value::as_str);
                let values: Vec<_> = values.filter(|value| seen.insert(*value)).collect();
                let texts: Vec<_> = values.iter().map(ToString::to_string).collect();
                (
                    Body::Enum(
                        std::iter::zip(distinct(&values, Ident::upper_camel), texts.clone())
                            .collect(),
                    ),
                    Shape::Enum(texts),
                )
            }
        };
        let next = self.shapes.len();
        let own_path = || {
            self.root
                .iter()
                .chain(site.module.iter().map(|(module, _)| module))
                .chain([&site.name])
                .cloned()
                .collect()
        };
        let (number, path) = self
            .shapes
            .entry(shape)
            .or_insert_with(|| (next, own_path()));
        let body = if *number == next {
            body
        } else {
            Body::Alias(path.clone())
        };
        let module = self.tree.at(&site.module);
        // The two input structs share a field's enum.
        if module.names.insert(site.name.clone()) {
            let description = property
                .schema
                .description
                .clone()
                .or_else(|| schema.description.clone());
            module.items.insert(
                position,
                (
                    Item {
                        name: site.name.clone(),
                        description,
                        body,
                    },
                    Some(*number),
                ),
            );
        }
        *number
    }
}
