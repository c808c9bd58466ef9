//! The module of one version of a kind.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::{Emitted, docs, print};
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
    print(std::iter::once(quote!(#![doc = #summary])).chain(root.pieces()))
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
    fn pieces(&self) -> impl Iterator<Item = TokenStream> {
        self.module
            .items
            .iter()
            .map(|item| self.item(item))
            .chain(self.module.children.iter().map(|child| self.child(child)))
    }

    fn child(&self, child: &Child) -> TokenStream {
        let name = &child.name;
        let summary = format!(" The types of {}.", code(&child.json_name));
        match &child.content {
            Content::Own(module) => {
                let inner = Printer {
                    module,
                    names: type_names(module),
                    path: [&self.path[..], std::slice::from_ref(name)].concat(),
                    ..*self
                };
                let pieces = inner.pieces();
                quote!(#[doc = #summary] pub mod #name { #(#pieces)* })
            }
            Content::SameAs(path) if path.last() == Some(name) => {
                quote!(#[doc = #summary] pub use crate #(::#path)*;)
            }
            Content::SameAs(path) => quote!(#[doc = #summary] pub use crate #(::#path)* as #name;),
        }
    }

    fn item(&self, item: &Item) -> TokenStream {
        let (name, docs) = (&item.name, docs(item.description.as_deref()));
        let unknown = Ident::reserved("Unknown");
        match &item.body {
            Body::Resource(record) => {
                let (resource, fields) = (self.resource_attribute(), self.fields(record));
                quote!(#docs #[derive(Clone, Debug, Default, PartialEq, support::Resource)] #resource pub struct #name { #fields })
            }
            Body::List => {
                let kind = self.kind.names.rust_type();
                let summary = format!(" A list of [`{kind}`](struct@{kind}) objects.");
                quote!(#[doc = #summary] pub type #name = support::List<#kind>;)
            }
            Body::Struct(record) => {
                let fields = self.fields(record);
                quote!(#docs #[derive(Clone, Debug, Default, PartialEq, support::Object)] pub struct #name { #fields })
            }
            Body::Enum(variants) => {
                let (names, json): (Vec<_>, Vec<_>) = variants
                    .iter()
                    .map(|(name, text)| (name, json_attribute(name, text)))
                    .unzip();
                let string = self.std_type("String", "string");
                quote! {
                    #docs
                    #[derive(Clone, Debug, PartialEq, Eq, support::Enum)]
                    #[non_exhaustive]
                    pub enum #name {
                        #(#json #names,)*
                        #[doc = " A value that the CRD does not list."]
                        #[json(unknown)]
                        #unknown(#string),
                    }
                }
            }
            Body::Choice(members) => {
                let variants = members
                    .iter()
                    .map(|member| self.member(member, |name, rust_type| quote!(#name(#rust_type))));
                quote! {
                    #docs
                    #[derive(Clone, Debug, PartialEq, support::Choice)]
                    #[non_exhaustive]
                    pub enum #name {
                        #(#variants,)*
                        #[doc = " An object that does not have exactly one known member."]
                        #[json(unknown)]
                        #unknown(support::Json),
                    }
                }
            }
            Body::Alias(path) => match path.strip_prefix(&self.path[..]) {
                Some(below) => quote!(#docs pub type #name = #(#below)::*;),
                None => quote!(#docs pub type #name = crate #(::#path)*;),
            },
        }
    }

    fn resource_attribute(&self) -> TokenStream {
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
        quote! {
            #[resource(group = #group, version = #version, kind = #kind, plural = #plural #(, short_names = #short_names)*, scope = #scope, crd = #crd #(, descriptor = #descriptor)*)]
        }
    }

    fn fields(&self, record: &Record) -> TokenStream {
        let fields = record
            .members
            .iter()
            .map(|member| self.member(member, |name, rust_type| quote!(pub #name: #rust_type)));
        let unknown = record.unknown.iter();
        quote! {
            #(#fields,)*
            #(
                #[doc = " The members that the CRD keeps but does not name."]
                #[json(unknown)]
                pub #unknown: support::Map<support::Json>,
            )*
        }
    }

    fn member(
        &self,
        member: &Member,
        declare: impl Fn(&Ident, TokenStream) -> TokenStream,
    ) -> TokenStream {
        let mut tokens = docs(member.description.as_deref());
        tokens.extend([
            json_attribute(&member.name, &member.json_name),
            declare(&member.name, self.rust_type(&member.rust_type)),
        ]);
        tokens
    }

    fn rust_type(&self, rust_type: &RustType) -> TokenStream {
        let base = match &rust_type.base {
            Base::String => self.std_type("String", "string"),
            Base::Bool => quote!(bool),
            Base::I32 => quote!(i32),
            Base::I64 => quote!(i64),
            Base::Support(name) => {
                let name = proc_macro2::Ident::new(name.as_str(), Span::call_site());
                quote!(support::#name)
            }
            Base::Own(Some(module), name) => quote!(#module::#name),
            Base::Own(None, name) => quote!(#name),
        };
        rust_type.wrappers.iter().fold(base, |inner, wrapper| {
            let outer = match wrapper {
                Wrapper::Option => self.std_type("Option", "option"),
                Wrapper::Vec => self.std_type("Vec", "vec"),
                Wrapper::Nullable => quote!(support::Nullable),
                Wrapper::Map => quote!(support::Map),
            };
            quote!(#outer<#inner>)
        })
    }

    /// A type of the prelude, by its full path where a generated type has taken its name.
    fn std_type(&self, name: &str, module: &str) -> TokenStream {
        let is_taken = self.names.contains(name);
        let module = is_taken.then(|| Ident::module(module)).into_iter();
        let name = proc_macro2::Ident::new(name, Span::call_site());
        quote!(#(::std::#module::)* #name)
    }
}

fn json_attribute(name: &Ident, json_name: &str) -> TokenStream {
    if name.bare() == json_name {
        quote!()
    } else {
        quote!(#[json = #json_name])
    }
}
