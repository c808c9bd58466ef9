//! Enums. Both kinds are open, so that one odd stored object does not stop a watch.

use quote::quote;
use syn::{Data, DeriveInput, Ident};

use crate::{Expansion, Parts};

fn variants(input: &DeriveInput) -> syn::Result<(Parts<'_>, &Ident)> {
    let fault = || {
        syn::Error::new_spanned(
            &input.ident,
            "expected an enum with a `#[json(unknown)]` variant",
        )
    };
    let Data::Enum(data) = &input.data else {
        return Err(fault());
    };
    let parts = Parts::of(
        data.variants
            .iter()
            .map(|variant| (&variant.ident, &variant.attrs[..])),
    );
    let unknown = parts.unknown.ok_or_else(fault)?;
    Ok((parts, unknown))
}

pub(crate) fn expand_strings(input: &DeriveInput) -> Expansion {
    let (Parts { idents, names, .. }, unknown) = variants(input)?;
    let name = &input.ident;
    let first = names.first().map_or("", String::as_str);
    Ok(quote! {
        impl #name {
            /// The value as it is written in JSON.
            #[inline]
            pub fn as_str(&self) -> &str {
                match self {
                    #(Self::#idents => #names,)*
                    Self::#unknown(text) => text,
                }
            }
        }

        impl ::core::convert::From<&str> for #name {
            #[inline]
            fn from(text: &str) -> Self {
                match text {
                    #(#names => Self::#idents,)*
                    _ => Self::#unknown(text.into()),
                }
            }
        }

        impl ::core::default::Default for #name {
            #[inline]
            fn default() -> Self {
                Self::from(#first)
            }
        }

        impl ::support::reflect::Node for #name {
            #[inline]
            fn blank() -> Self {
                Self::default()
            }

            #[inline]
            fn view(&self) -> ::support::reflect::View<'_> {
                ::support::reflect::View::Text(self.as_str())
            }

            #[inline]
            fn slot(&mut self) -> ::support::reflect::Slot<'_> {
                ::support::reflect::Slot::Json(self)
            }
        }

        impl ::support::reflect::FromJson for #name {
            #[inline]
            fn set(&mut self, json: ::support::Json) -> ::support::serde_json::Result<()> {
                ::support::reflect::text(json).map(|text| *self = Self::from(text.as_str()))
            }
        }
    })
}

pub(crate) fn expand_choice(input: &DeriveInput) -> Expansion {
    let (Parts { idents, names, .. }, unknown) = variants(input)?;
    let name = &input.ident;
    Ok(quote! {
        impl ::core::default::Default for #name {
            #[inline]
            fn default() -> Self {
                Self::#unknown(::support::serde_json::json!({}))
            }
        }

        impl ::support::reflect::Node for #name {
            #[inline]
            fn blank() -> Self {
                Self::default()
            }

            #[inline]
            fn view(&self) -> ::support::reflect::View<'_> {
                match self {
                    #(Self::#idents(value) => ::support::reflect::View::Entry(#names, value),)*
                    Self::#unknown(json) => ::support::reflect::Node::view(json),
                }
            }

            #[inline]
            fn slot(&mut self) -> ::support::reflect::Slot<'_> {
                ::support::reflect::Slot::Choice(self)
            }
        }

        impl ::support::reflect::Choice for #name {
            #[inline]
            fn choose(&mut self, key: &str) -> ::core::option::Option<&mut dyn ::support::reflect::Node> {
                *self = match key {
                    #(#names => Self::#idents(::support::reflect::Node::blank()),)*
                    _ => return ::core::option::Option::None,
                };
                ::core::option::Option::Some(match self {
                    #(Self::#idents(value) => value,)*
                    Self::#unknown(json) => json,
                })
            }

            #[inline]
            fn set_other(&mut self, json: ::support::Json) {
                *self = Self::#unknown(json);
            }
        }
    })
}
