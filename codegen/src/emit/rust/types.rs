//! The module of one version of a kind.

use std::collections::HashSet;

use quote::quote;
use syn::{Attribute, Type};

use super::Emitted;
use super::print::{parse, print, push_piece};
use super::syntax::{self, doc, docs, ident, list_attribute, type_of, word};
use crate::emit::layout;
use crate::glue::descriptor::Scope;
use crate::model::rust::{
    Base, Body, Child, Content, Item, Member, Module, Record, RustType, Wrapper,
};
use crate::model::{Kind, Version};
use crate::names::Ident;
use crate::text::markdown::code;

pub fn kind_module(kind: &Kind, version: &Version) -> Emitted<String> {
    let summary = format!(
        " `{}` in `{}/{}`.",
        kind.names.kind, kind.names.group, version.name
    );
    let root = Printer {
        kind,
        version,
        module: &version.types,
        names: type_names(&version.types),
        path: vec![Ident::module(&version.name), kind.names.rust_module()],
    };
    let mut out = print([quote!(#![doc = #summary])])?;
    let mut piece: syn::File = parse(quote!())?;
    for item in root.items() {
        piece.items = vec![item?];
        push_piece(&piece, &mut out);
    }
    Ok(out)
}

fn type_names(module: &Module) -> HashSet<&str> {
    module.items.iter().map(|item| item.name.bare()).collect()
}

struct Printer<'a> {
    kind: &'a Kind,
    version: &'a Version,
    module: &'a Module,
    /// The names of the module's types.
    names: HashSet<&'a str>,
    /// The module's path from the crate's root.
    path: Vec<Ident>,
}

impl Printer<'_> {
    fn items(&self) -> impl Iterator<Item = Emitted<syn::Item>> {
        let own = self.module.items.iter().map(|item| self.item(item));
        own.chain(self.module.children.iter().map(|child| self.child(child)))
    }

    fn child(&self, child: &Child) -> Emitted<syn::Item> {
        let name = &child.name;
        let summary = doc(&format!("The types of {}.", code(&child.json_name)));
        match &child.content {
            Content::Own(module) => {
                let inner = Printer {
                    module,
                    names: type_names(module),
                    path: [&self.path[..], std::slice::from_ref(name)].concat(),
                    ..*self
                };
                let items = inner.items().collect::<Emitted<_>>()?;
                Ok(syntax::module(vec![summary], name, items))
            }
            Content::SameAs(path) if path.last() == Some(name) => {
                parse(quote!(#summary pub use crate #(::#path)*;))
            }
            Content::SameAs(path) => parse(quote!(#summary pub use crate #(::#path)* as #name;)),
        }
    }

    fn item(&self, item: &Item) -> Emitted<syn::Item> {
        let (name, mut attributes) = (&item.name, docs(item.description.as_deref()));
        let mut derive = |traits| attributes.push(list_attribute("derive", traits));
        Ok(match &item.body {
            Body::Resource(record) => {
                derive(quote!(Clone, Debug, Default, PartialEq, support::Resource));
                attributes.push(self.resource_attribute());
                syntax::structure(attributes, name, self.fields(record))
            }
            Body::List => {
                let kind = self.kind.names.rust_type();
                let summary = format!(" A list of [`{kind}`](struct@{kind}) objects.");
                parse(quote!(#[doc = #summary] pub type #name = support::List<#kind>;))?
            }
            Body::Struct(record) => {
                derive(quote!(Clone, Debug, Default, PartialEq, support::Object));
                syntax::structure(attributes, name, self.fields(record))
            }
            Body::Enum(values) => {
                derive(quote!(Clone, Debug, PartialEq, Eq, support::Enum));
                let variants = values.iter().map(|(name, text)| {
                    syntax::variant(json_attribute(name, text).into_iter().collect(), name, None)
                });
                let string = type_of(self.std_type("String", "string"), None);
                let other = ("A value that the CRD does not list.", string);
                open_enum(attributes, name, variants, other)
            }
            Body::Choice(members) => {
                derive(quote!(Clone, Debug, PartialEq, support::Choice));
                let variants = members.iter().map(|member| {
                    let content = Some(self.rust_type(&member.rust_type));
                    syntax::variant(attributes_of(member), &member.name, content)
                });
                let json = type_of(support_type("Json"), None);
                let other = (
                    "An object that does not have exactly one known member.",
                    json,
                );
                open_enum(attributes, name, variants, other)
            }
            Body::Alias(path) => {
                let target = match path.strip_prefix(&self.path[..]) {
                    Some(below) => syntax::path(below.iter().map(ident)),
                    None => syntax::path([word("crate")].into_iter().chain(path.iter().map(ident))),
                };
                syntax::alias(attributes, name, type_of(target, None))
            }
        })
    }

    fn resource_attribute(&self) -> Attribute {
        let (names, version) = (&self.kind.names, &self.version.name);
        let (group, kind, plural) = (&names.group, &names.kind, &names.plural);
        let scope = match self.kind.scope {
            Scope::Namespaced => "Namespaced",
            Scope::Cluster => "Cluster",
        };
        let embedded =
            |folder, extension| format!("../../{}", layout::local(self.kind, folder, extension));
        let crd = embedded(crate::tree::CRDS, "yaml");
        let descriptor = self
            .kind
            .terraform()
            .into_iter()
            .map(|_| embedded(crate::tree::DESCRIPTORS, "json"));
        let short_names = Some(names.short_names.join(" "))
            .filter(|own| !own.is_empty())
            .into_iter();
        let arguments = quote! {
            group = #group, version = #version, kind = #kind, plural = #plural #(, short_names = #short_names)*, scope = #scope, crd = #crd #(, descriptor = #descriptor)*
        };
        list_attribute("resource", arguments)
    }

    fn fields(&self, record: &Record) -> impl Iterator<Item = syn::Field> {
        let named = record.members.iter().map(|member| {
            let rust_type = self.rust_type(&member.rust_type);
            syntax::field(attributes_of(member), &member.name, rust_type)
        });
        named.chain(record.unknown.iter().map(|name| {
            let attributes = catch_all("The members that the CRD keeps but does not name.");
            let json = type_of(support_type("Json"), None);
            syntax::field(attributes, name, type_of(support_type("Map"), Some(json)))
        }))
    }

    fn rust_type(&self, rust_type: &RustType) -> Type {
        let base = match &rust_type.base {
            Base::String => self.std_type("String", "string"),
            Base::Bool => word("bool").into(),
            Base::I32 => word("i32").into(),
            Base::I64 => word("i64").into(),
            Base::Support(name) => support_type(name.as_str()),
            Base::Own(module, name) => syntax::path(module.iter().chain([name]).map(ident)),
        };
        let wrap = |inner, wrapper: &Wrapper| {
            let outer = match wrapper {
                Wrapper::Option => self.std_type("Option", "option"),
                Wrapper::Vec => self.std_type("Vec", "vec"),
                Wrapper::Nullable => support_type("Nullable"),
                Wrapper::Map => support_type("Map"),
            };
            type_of(outer, Some(inner))
        };
        rust_type.wrappers.iter().fold(type_of(base, None), wrap)
    }

    /// A type of the prelude, by its full path where a generated type has taken its name.
    fn std_type(&self, name: &str, module: &str) -> syn::Path {
        if !self.names.contains(name) {
            return word(name).into();
        }
        syn::Path {
            leading_colon: Some(Default::default()),
            ..syntax::path(["std", module, name].map(word))
        }
    }
}

fn support_type(name: &str) -> syn::Path {
    syntax::path(["support", name].map(word))
}

/// An enum with one more variant, which has this summary and holds whatever is not known.
fn open_enum(
    mut attributes: Vec<Attribute>,
    name: &Ident,
    variants: impl Iterator<Item = syn::Variant>,
    (summary, content): (&str, Type),
) -> syn::Item {
    attributes.push(syntax::word_attribute("non_exhaustive"));
    let other = syntax::variant(
        catch_all(summary),
        &Ident::reserved("Unknown"),
        Some(content),
    );
    syntax::enumeration(attributes, name, variants.chain([other]))
}

fn catch_all(summary: &str) -> Vec<Attribute> {
    vec![doc(summary), list_attribute("json", quote!(unknown))]
}

fn attributes_of(member: &Member) -> Vec<Attribute> {
    let mut attributes = docs(member.description.as_deref());
    attributes.extend(json_attribute(&member.name, &member.json_name));
    attributes
}

fn json_attribute(name: &Ident, json_name: &str) -> Option<Attribute> {
    (name.bare() != json_name).then(|| syntax::text_attribute("json", json_name))
}
