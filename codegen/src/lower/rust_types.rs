//! The Rust types of a kind, from the schemas of its versions.
//!
//! A type's name is its path: each field's types live in a module named after the field. So no
//! new field or kind can rename one. A shape that was seen before becomes an alias.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::model::rust::{
    Base, Body, Child, Content, Item, Member, Module, Record, RustType, Wrapper,
};
use crate::model::schema::{JsonType, Keyword, Property, Schema, SupportType};
use crate::model::{KindNames, Version};
use crate::names::{Ident, distinct};

const UNKNOWN_FIELDS: &str = "unknownFields";
/// The root's other properties are written by `support::Resource`.
const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Terraform,
    Imported,
}

pub fn versions(names: &KindNames, origin: Origin, schemas: Vec<(String, Schema)>) -> Vec<Version> {
    let mut builder = Builder {
        kind: names.rust_type(),
        origin,
        root: Vec::new(),
        tree: Tree::default(),
        shapes: HashMap::new(),
    };
    let mut seen_modules = HashMap::new();
    let version = |(name, schema): (String, Schema)| {
        builder.root = vec![Ident::module(&name), names.rust_module()];
        builder.resource(&schema);
        let (types, ..) =
            std::mem::take(&mut builder.tree).collapse(&mut builder.root, &mut seen_modules);
        Version {
            name,
            schema,
            types,
        }
    };
    schemas.into_iter().map(version).collect()
}

struct Builder {
    kind: Ident,
    origin: Origin,
    /// The kind's module, from the crate's root.
    root: Vec<Ident>,
    tree: Tree,
    /// Each shape's number, and the path of the type that defines it.
    shapes: HashMap<Shape, (usize, Vec<Ident>)>,
}

/// A module below the kind's: each step is a module's name and its field's JSON name.
type ModulePath<'s> = Vec<(Ident, &'s str)>;

/// Where a type goes, and where the types of its members go.
struct Site<'s> {
    module: ModulePath<'s>,
    name: Ident,
    members: Members<'s>,
}

enum Members<'s> {
    /// `spec` and `status` take the kind's name.
    OfRoot,
    /// `forProvider` and its two siblings do too.
    OfEnvelope,
    /// Each goes in a module of its own, as `Parameters`, `InitParameters` or `Observation`.
    View(&'static str),
    /// All go in this module, named after their fields.
    Named(ModulePath<'s>),
}

/// What makes two types the same. Descriptions play no part.
#[derive(PartialEq, Eq, Hash)]
enum Shape {
    Struct(Vec<MemberShape>, bool),
    Choice(Vec<MemberShape>),
    Enum(Vec<String>),
}

type MemberShape = (String, Vec<Wrapper>, Result<usize, Base>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Definition {
    Struct,
    Choice,
    Enum,
}

impl Builder {
    fn resource(&mut self, schema: &Schema) {
        let site = Site {
            module: Vec::new(),
            name: self.kind.clone(),
            members: Members::OfRoot,
        };
        let list = Item {
            name: self.kind.with_suffix("List"),
            description: None,
            body: Body::List,
        };
        self.tree.items.extend([(list.clone(), None), (list, None)]);
        let properties = Vec::from_iter(
            schema
                .properties()
                .iter()
                .filter(|p| !HEADER.contains(&p.name.as_str())),
        );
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
        site: &Site<'s>,
        keeps_unknown: bool,
    ) -> (Record, Vec<MemberShape>) {
        let mut names = Vec::from_iter(properties.iter().map(|property| property.name.as_str()));
        // It takes part so that no property can take its identifier.
        names.extend(matches!(site.members, Members::OfRoot).then_some("metadata"));
        let unknown = keeps_unknown.then(|| {
            let plain = Ident::field(UNKNOWN_FIELDS);
            if names.iter().any(|name| Ident::field(name) == plain) {
                Ident::reserved(plain.bare())
            } else {
                plain
            }
        });
        let fields = distinct(&names, Ident::field);
        let types = if matches!(site.members, Members::View(_)) {
            Vec::new()
        } else {
            distinct(&names, Ident::upper_camel)
        };
        // The three structs stay all-optional, so that `Default` never invents a value.
        let may_require = !matches!(site.members, Members::View(_));
        let (members, shapes) = std::iter::zip(properties, fields)
            .enumerate()
            .map(|(index, (property, field))| {
                let is_required = may_require
                    && schema.requires(&property.name)
                    && !property.schema.has(Keyword::Default)
// It has no `Default`, which its parent needs.
&& property.schema.support_type != Some(SupportType::MetaCondition);
                self.member(
                    property,
                    site,
                    field,
                    types.get(index),
                    (!is_required).then_some(Wrapper::Option),
                )
            })
            .unzip();
        (Record { members, unknown }, shapes)
    }

    fn member<'s>(
        &mut self,
        property: &'s Property,
        parent: &Site<'s>,
        name: Ident,
        type_name: Option<&Ident>,
        outer: Option<Wrapper>,
    ) -> (Member, MemberShape) {
        let mut wrappers = Vec::from_iter(outer);
        let mut schema = &property.schema;
        // An array that keeps unknown fields keeps those of its items.
        let mut inherits_unknown = false;
        let base = loop {
            wrappers.extend(schema.is(Keyword::Nullable).then_some(Wrapper::Nullable));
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
                    if schema.properties().is_empty() && self.origin == Origin::Imported =>
                {
                    wrappers.push(Wrapper::Map);
                    break Ok(Base::Support(SupportType::Json));
                }
                _ => break base_of(schema, inherits_unknown),
            }
        };
        wrappers.reverse();
        let (base, identity) = match base {
            Ok(base) => (base.clone(), Err(base)),
            Err(definition) => {
                let site = self.site(parent, property, &name, type_name, definition);
                let number = self.define(schema, property, &site, definition, inherits_unknown);
                (
                    Base::Own(
                        site.module
                            .get(parent.module.len())
                            .map(|(module, _)| module.clone()),
                        site.name,
                    ),
                    Ok(number),
                )
            }
        };
        let shape = (property.name.clone(), wrappers.clone(), identity);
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

    fn site<'s>(
        &self,
        parent: &Site<'s>,
        property: &'s Property,
        field: &Ident,
        type_name: Option<&Ident>,
        definition: Definition,
    ) -> Site<'s> {
        let own_module = |outer: &ModulePath<'s>| {
            [&outer[..], &[(field.as_module(), property.name.as_str())]].concat()
        };
        let type_name = || type_name.unwrap_or(field).clone();
        let at_root = |name, members| Site {
            module: Vec::new(),
            name,
            members,
        };
        let view = |view| at_root(self.kind.with_suffix(view), Members::View(view));
        match (&parent.members, property.name.as_str()) {
            (Members::OfEnvelope, "forProvider") => view("Parameters"),
            (Members::OfEnvelope, "initProvider") => view("InitParameters"),
            (Members::OfEnvelope, _) => view("Observation"),
            (Members::OfRoot, _) => {
                let suffix = if type_name().bare() == "List" {
                    Ident::reserved("List")
                } else {
                    type_name()
                };
                let members = if self.origin == Origin::Terraform {
                    Members::OfEnvelope
                } else {
                    Members::Named(own_module(&Vec::new()))
                };
                at_root(self.kind.with_suffix(suffix.bare()), members)
            }
            (Members::View(view), _) => {
                let name = if definition == Definition::Enum {
                    "Value"
                } else {
                    view
                };
                Site {
                    module: own_module(&parent.module),
                    name: Ident::kind(name),
                    members: Members::View(view),
                }
            }
            (Members::Named(module), _) => Site {
                module: module.clone(),
                name: type_name(),
                members: Members::Named(own_module(module)),
            },
        }
    }

    /// Adds the type at a site, or an alias, and gives its shape's number.
    fn define<'s>(
        &mut self,
        schema: &'s Schema,
        property: &Property,
        site: &Site<'s>,
        definition: Definition,
        inherits_unknown: bool,
    ) -> usize {
        // A type stands before the types of its members.
        let position = self.tree.at(&site.module).items.len();
        let properties = Vec::from_iter(schema.properties());
        let (body, shape) = match definition {
            Definition::Struct => {
                let keeps_unknown = inherits_unknown || schema.keeps_unknown();
                let (record, shapes) = self.record(schema, &properties, site, keeps_unknown);
                (Body::Struct(record), Shape::Struct(shapes, keeps_unknown))
            }
            Definition::Choice => {
                let names =
                    Vec::from_iter(properties.iter().map(|property| property.name.as_str()));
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
                let mut values: Vec<&str> = Vec::new();
                for value in schema
                    .list_of(Keyword::Enum)
                    .iter()
                    .filter_map(Value::as_str)
                {
                    values.extend((!values.contains(&value)).then_some(value));
                }
                let texts = Vec::from_iter(values.iter().map(ToString::to_string));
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
        let items = &mut self.tree.at(&site.module).items;
        // The two input structs share a field's enum.
        if items.iter().all(|(item, _)| item.name != site.name) {
            let description = property
                .schema
                .description
                .clone()
                .or_else(|| schema.description.clone());
            items.insert(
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

/// Whether two schemas of one JSON type give the same sort of Rust type.
pub fn is_same_sort(a: &Schema, b: &Schema) -> bool {
    let sort = |schema: &Schema| (schema.is(Keyword::Nullable), base_of(schema, false));
    sort(a) == sort(b)
}

/// A ready-made type, or the kind of type that must be defined.
fn base_of(schema: &Schema, inherits_unknown: bool) -> Result<Base, Definition> {
    let support = |support_type| Ok(Base::Support(support_type));
    let fits_i32 = |keyword| {
        schema
            .get(keyword)
            .as_i64()
            .is_some_and(|bound| i32::try_from(bound).is_ok())
    };
    let format = schema.get(Keyword::Format).as_str();
    match (schema.support_type, schema.json_type) {
        (Some(support_type), _) => support(support_type),
        // A pattern marks a quantity, which may not fit `IntOrString`.
        _ if schema.is(Keyword::IntOrString) && schema.has(Keyword::Pattern) => {
            support(SupportType::Quantity)
        }
        _ if schema.is(Keyword::IntOrString) => support(SupportType::IntOrString),
        (_, None | Some(JsonType::Array)) => support(SupportType::Json),
        (_, Some(JsonType::Boolean)) => Ok(Base::Bool),
        (_, Some(JsonType::Number)) => support(SupportType::Number),
        // The server does not enforce `int32`, so only bounds make 32 bits enough.
        (_, Some(JsonType::Integer))
            if format == Some("int32")
                && fits_i32(Keyword::Minimum)
                && fits_i32(Keyword::Maximum) =>
        {
            Ok(Base::I32)
        }
        (_, Some(JsonType::Integer)) => Ok(Base::I64),
        (_, Some(JsonType::String))
            if schema.list_of(Keyword::Enum).iter().any(Value::is_string) =>
        {
            Err(Definition::Enum)
        }
        (_, Some(JsonType::String)) if format == Some("date-time") => {
            support(SupportType::DateTime)
        }
        (_, Some(JsonType::String)) if format == Some("byte") => support(SupportType::Base64),
        (_, Some(JsonType::String)) => Ok(Base::String),
        (_, Some(JsonType::Object)) if !inherits_unknown && is_choice(schema) => {
            Err(Definition::Choice)
        }
        (_, Some(JsonType::Object)) => Err(Definition::Struct),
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

/// A module that is being filled. Each item has its shape's number.
#[derive(Default)]
struct Tree {
    items: Vec<(Item, Option<usize>)>,
    children: BTreeMap<Ident, (String, Tree)>,
}

/// The names and shapes in a module, with the numbers of its children's signatures.
type Signature = (Vec<(Ident, Option<usize>)>, Vec<(Ident, usize)>);
type SeenModules = HashMap<Signature, (usize, Vec<Ident>)>;

impl Tree {
    fn at(&mut self, path: &[(Ident, &str)]) -> &mut Self {
        path.iter().fold(self, |tree, (name, json_name)| {
            &mut tree
                .children
                .entry(name.clone())
                .or_insert_with(|| (json_name.to_string(), Self::default()))
                .1
        })
    }

    /// Turns each module that only repeats an earlier one into a re-export.
    ///
    /// Gives the module, its signature, and whether it defines anything.
    fn collapse(self, path: &mut Vec<Ident>, seen: &mut SeenModules) -> (Module, Signature, bool) {
        let mut defines = self
            .items
            .iter()
            .any(|(item, _)| !matches!(item.body, Body::Alias(_)));
        let mut signature = (
            self.items
                .iter()
                .map(|(item, number)| (item.name.clone(), *number))
                .collect(),
            Vec::new(),
        );
        let mut children = Vec::new();
        for (name, (json_name, tree)) in self.children {
            path.push(name.clone());
            let (module, own, child_defines) = tree.collapse(path, seen);
            let next = seen.len();
            let (number, first) = seen.entry(own).or_insert_with(|| (next, path.clone()));
            let content = if *number == next || child_defines {
                Content::Own(module)
            } else {
                Content::SameAs(first.clone())
            };
            path.pop();
            defines |= child_defines;
            signature.1.push((name.clone(), *number));
            children.push(Child {
                name,
                json_name,
                content,
            });
        }
        (
            Module {
                items: self.items.into_iter().map(|(item, _)| item).collect(),
                children,
            },
            signature,
            defines,
        )
    }
}
