//! The derives of generated types. Each lists a type's parts for the support crate's `reflect`
//! module, and adds `Serialize` and `Deserialize` on top of it.
//!
//! `#[json = "name"]` gives a part's JSON name where it is not the Rust name, and
//! `#[json(unknown)]` marks the part that holds what the schema does not name.

mod enums;
mod kube_traits;
mod object;
mod resource;

use proc_macro::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, DeriveInput, Expr, ExprLit, Ident, Lit, Meta};

/// For a struct.
#[proc_macro_derive(Object, attributes(json))]
pub fn derive_object(input: TokenStream) -> TokenStream {
    derive(input, |input| object::expand(input, &quote!()))
}

/// For the struct of a whole kind, which `#[resource(...)]` names. Implements kube's traits.
#[proc_macro_derive(Resource, attributes(json, resource))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    derive(input, resource::expand)
}

/// For an open enum of strings. Its default is its first variant.
#[proc_macro_derive(Enum, attributes(json))]
pub fn derive_enum(input: TokenStream) -> TokenStream {
    derive(input, enums::expand_strings)
}

/// For an object that has exactly one of several members.
#[proc_macro_derive(Choice, attributes(json))]
pub fn derive_choice(input: TokenStream) -> TokenStream {
    derive(input, enums::expand_choice)
}

type Expansion = syn::Result<proc_macro2::TokenStream>;

fn derive(input: TokenStream, expand: impl Fn(&DeriveInput) -> Expansion) -> TokenStream {
    let input = syn::parse_macro_input!(input as DeriveInput);
    let name = &input.ident;
    let own = expand(&input).unwrap_or_else(syn::Error::into_compile_error);
    quote! {
        #own

        impl ::support::serde::Serialize for #name {
            fn serialize<S: ::support::serde::Serializer>(&self, to: S) -> ::core::result::Result<S::Ok, S::Error> {
                ::support::reflect::serialize(self, to)
            }
        }

        impl<'de> ::support::serde::Deserialize<'de> for #name {
            fn deserialize<D: ::support::serde::Deserializer<'de>>(from: D) -> ::core::result::Result<Self, D::Error> {
                ::support::reflect::deserialize(from)
            }
        }
    }
    .into()
}

/// The fields or variants of a type.
struct Parts<'a> {
    idents: Vec<&'a Ident>,
    names: Vec<String>,
    unknown: Option<&'a Ident>,
}

impl<'a> Parts<'a> {
    fn of(parts: impl Iterator<Item = (&'a Ident, &'a [Attribute])>) -> Self {
        let mut found = Self {
            idents: Vec::new(),
            names: Vec::new(),
            unknown: None,
        };
        for (ident, attributes) in parts {
            let name = match attributes
                .iter()
                .find(|a| a.path().is_ident("json"))
                .map(|a| &a.meta)
            {
                Some(Meta::NameValue(pair)) => match &pair.value {
                    Expr::Lit(ExprLit {
                        lit: Lit::Str(name),
                        ..
                    }) => name.value(),
                    _ => ident.unraw().to_string(),
                },
                Some(_) => {
                    found.unknown = Some(ident);
                    continue;
                }
                None => ident.unraw().to_string(),
            };
            found.idents.push(ident);
            found.names.push(name);
        }
        found
    }
}
