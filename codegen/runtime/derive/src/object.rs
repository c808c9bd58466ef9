//! Structs.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::{Data, DeriveInput};

use crate::{Expansion, Parts};

/// Everything is `#[inline]`, so only the kinds that a program uses are turned into machine code.
pub(crate) fn expand(input: &DeriveInput, more_methods: &TokenStream) -> Expansion {
    let Data::Struct(data) = &input.data else {
        return Err(syn::Error::new_spanned(&input.ident, "expected a struct"));
    };
    let fields = data
        .fields
        .iter()
        .filter_map(|field| Some((field.ident.as_ref()?, &field.attrs[..])));
    let Parts {
        idents,
        names,
        unknown,
    } = Parts::of(fields);
    let indices: Vec<_> = (0..idents.len()).map(Literal::usize_unsuffixed).collect();
    let name = &input.ident;
    let unknown = unknown.map(|unknown| {
        quote! {
            #[inline]
            fn unknown(&self) -> ::core::option::Option<&::support::Map<::support::Json>> {
                ::core::option::Option::Some(&self.#unknown)
            }

            #[inline]
            fn unknown_mut(&mut self) -> ::core::option::Option<&mut ::support::Map<::support::Json>> {
                ::core::option::Option::Some(&mut self.#unknown)
            }
        }
    });
    Ok(quote! {
        #[automatically_derived]
        #[allow(unreachable_code)]
        impl ::support::reflect::Object for #name {
            #[inline]
            fn names(&self) -> &'static [&'static str] {
                &[#(#names),*]
            }

            #[inline]
            fn field(&self, index: usize) -> ::core::option::Option<&dyn ::support::reflect::Node> {
                ::core::option::Option::Some(match index {
                    #(#indices => &self.#idents,)*
                    _ => return ::core::option::Option::None,
                })
            }

            #[inline]
            fn field_mut(&mut self, index: usize) -> ::core::option::Option<&mut dyn ::support::reflect::Node> {
                ::core::option::Option::Some(match index {
                    #(#indices => &mut self.#idents,)*
                    _ => return ::core::option::Option::None,
                })
            }

            #unknown
            #more_methods
        }
    })
}
