//! Whole kinds.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Ident, LitStr};

use crate::{Expansion, kube_traits, object};

pub(crate) fn expand(input: &DeriveInput) -> Expansion {
    let mut keys = BTreeMap::new();
    for attribute in input
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("resource"))
    {
        attribute.parse_nested_meta(|meta| {
            keys.insert(
                meta.path.require_ident()?.to_string(),
                meta.value()?.parse::<LitStr>()?,
            );
            Ok(())
        })?;
    }
    let name = &input.ident;
    let key = |key: &str| {
        keys.get(key)
            .ok_or_else(|| syn::Error::new_spanned(name, format!("`#[resource]` lacks `{key}`")))
    };
    let (group, version, kind, plural, crd) = (
        key("group")?,
        key("version")?,
        key("kind")?,
        key("plural")?,
        key("crd")?,
    );
    let api_version = format!("{}/{}", group.value(), version.value());
    let scope: Ident = key("scope")?.parse()?;
    let kube_scope = format_ident!(
        "{}ResourceScope",
        if scope == "Cluster" {
            "Cluster"
        } else {
            "Namespace"
        }
    );

    let object = object::expand(
        input,
        &quote! {
            #[inline]
            fn header(&self) -> ::core::option::Option<(&'static str, &'static str)> {
                ::core::option::Option::Some((#api_version, #kind))
            }
        },
    )?;
    let (descriptor, managed) = match keys.get("descriptor") {
        Some(path) => (
            quote!(::core::option::Option::Some(&DESCRIPTOR)),
            managed(name, path),
        ),
        None => (quote!(::core::option::Option::None), quote!()),
    };
    let names = [
        ("kind", kind),
        ("group", group),
        ("version", version),
        ("plural", plural),
    ]
    .map(|(method, text)| {
        let method = format_ident!("{method}");
        quote! {
            #[inline]
            fn #method(_: &()) -> ::std::borrow::Cow<'_, str> {
                ::std::borrow::Cow::Borrowed(#text)
            }
        }
    });
    let short_names = keys
        .get("short_names")
        .map(LitStr::value)
        .unwrap_or_default();
    let short_names: Vec<_> = short_names.split_whitespace().collect();
    let crd_name = format!("{}.{}", plural.value(), group.value());
    let kube_traits = kube_traits::expand(input, &crd_name, &short_names);
    Ok(quote! {
        #object
        #kube_traits
        #managed

        impl #name {
            /// The API group.
            pub const GROUP: &'static str = #group;
            /// The API version.
            pub const VERSION: &'static str = #version;
            /// The group and version, as in a manifest.
            pub const API_VERSION: &'static str = #api_version;
            /// The kind.
            pub const KIND: &'static str = #kind;
            /// The name in URLs.
            pub const PLURAL: &'static str = #plural;
            /// The CRD as YAML.
            pub const CRD: &'static str = ::core::include_str!(#crd);
        }

        impl ::support::Typed for #name {
            #[inline]
            fn info() -> &'static ::support::Kind {
                static INFO: ::support::Kind = ::support::Kind {
                    group: #group,
                    version: #version,
                    kind: #kind,
                    plural: #plural,
                    scope: ::support::Scope::#scope,
                    crd: #name::CRD,
                    descriptor: #descriptor,
                };
                &INFO
            }
        }

        impl ::support::kube::Resource for #name {
            type DynamicType = ();
            type Scope = ::support::k8s_openapi::#kube_scope;

            #(#names)*

            #[inline]
            fn meta(&self) -> &::support::ObjectMeta {
                &self.metadata
            }

            #[inline]
            fn meta_mut(&mut self) -> &mut ::support::ObjectMeta {
                &mut self.metadata
            }
        }
    })
}

fn managed(name: &Ident, descriptor: &LitStr) -> TokenStream {
    quote! {
        static DESCRIPTOR: ::std::sync::LazyLock<::support::Descriptor> =
            ::std::sync::LazyLock::new(|| ::support::reflect::descriptor(::core::include_str!(#descriptor)));

        impl ::support::Managed for #name {
            #[inline]
            fn descriptor() -> &'static ::support::Descriptor {
                DESCRIPTOR.of_version(Self::VERSION)
            }

            #[inline]
            fn conditions(&self) -> &[::support::Condition] {
                match &self.status {
                    ::core::option::Option::Some(status) => status.conditions.as_deref().unwrap_or_default(),
                    ::core::option::Option::None => &[],
                }
            }

            #[inline]
            fn conditions_mut(&mut self) -> &mut ::std::vec::Vec<::support::Condition> {
                self.status.get_or_insert_default().conditions.get_or_insert_default()
            }
        }
    }
}
