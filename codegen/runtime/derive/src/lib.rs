//! The derives of generated types. Each lists a type's parts for the support crate's `reflect`
//! module, and adds `Serialize` and `Deserialize` on top of it.
//!
//! `#[json = "name"]` gives a part's JSON name where it is not the Rust name, and
//! `#[json(unknown)]` marks the part that holds what the schema does not name.

mod enums;
mod kube_traits;
mod object;
mod parts;
mod resource;

use proc_macro::TokenStream;
use quote::quote;
use syn::DeriveInput;

use parts::{Expansion, Parts};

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
