//! The `lib.rs` of each service and of the facade: the indexes of the output.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitted;
use super::print::print;
use crate::model::{Api, Kind, Service, Version};
use crate::names::Ident;

pub fn service_root(service: &Service) -> Emitted<String> {
    let summary = format!(" The kinds of `{}`.", service.id.package());
    let head = quote! {
        #![doc = #summary]
        #![cfg_attr(rustfmt, rustfmt::skip)]
        #![recursion_limit = "512"]
        #![allow(
            clippy::enum_variant_names,
            clippy::large_enum_variant,
            clippy::module_inception,
            clippy::type_complexity,
            reason = "names and shapes are the API's"
        )]
    };
    let served: Vec<_> = service
        .kinds
        .iter()
        .flat_map(|kind| kind.versions.iter().map(move |version| (kind, version)))
        .collect();
    let mut by_version = BTreeMap::<&str, Vec<(&Kind, &Version)>>::new();
    served.iter().for_each(|(kind, version)| {
        by_version
            .entry(&version.name)
            .or_default()
            .push((kind, version))
    });

    let path = |(kind, version): &(&Kind, &Version)| {
        let (module, name) = (Ident::module(&version.name), kind.names.rust_type());
        quote!(#module::#name)
    };
    let paths: Vec<_> = served.iter().map(path).collect();
    let methods = served.iter().map(|(kind, version)| {
        if kind.terraform().is_some() && !kind.is_frozen(version) {
            quote!(managed)
        } else {
            quote!(typed)
        }
    });
    let visitor = if served.is_empty() {
        quote!(_)
    } else {
        quote!(visitor)
    };
    let index = quote! {
        #[doc = " Every served version of every kind."]
        pub const KINDS: &[fn() -> &'static support::Kind] = &[#(<#paths as support::Typed>::info),*];
        #[doc = " Calls the visitor with each of [`KINDS`] as a type."]
        pub fn visit(#visitor: &mut impl support::Visitor) {
            #(visitor.#methods::<#paths>();)*
        }
    };
    let versions = by_version
        .into_iter()
        .map(|(name, kinds)| version_module(name, &kinds));
    print([head].into_iter().chain(versions).chain([index]))
}

fn version_module(name: &str, kinds: &[(&Kind, &Version)]) -> TokenStream {
    let modules = kinds.iter().map(|(kind, version)| {
        let (module, names) = (kind.names.rust_module(), &version.exports);
        quote!(pub mod #module; pub use self::#module::{#(#names),*};)
    });
    let (summary, name) = (format!(" The kinds at `{name}`."), Ident::module(name));
    // prettyplease and rustfmt disagree here and there, and rustfmt's style changes over time.
    quote!(#[doc = #summary] #[rustfmt::skip] pub mod #name { #(#modules)* })
}

pub fn facade_root(api: &Api) -> Emitted<String> {
    let head = quote! {
        #![doc = " Kubernetes kinds as Rust types, by provider, service and version."]
        #![doc = ""]
        #![doc = " Each service is behind the cargo feature `<provider>-<service>`."]
        #![cfg_attr(rustfmt, rustfmt::skip)]
    };
    let features: Vec<_> = api
        .services
        .iter()
        .map(|service| service.id.package())
        .collect();
    let crates: Vec<_> = api.services.iter().map(crate_name).collect();
    let providers = api
        .services
        .chunk_by(|a, b| a.id.provider == b.id.provider)
        .map(provider_module);
    let index = quote! {
        #[doc = " The kinds and CRDs of the services whose features are on."]
        pub const REGISTRY: support::Registry = support::Registry(&[#(#[cfg(feature = #features)] ::#crates::KINDS),*]);
        #[doc = " Calls the visitor with each kind of [`REGISTRY`] as a type."]
        #[allow(unused_variables, reason = "no feature may be on")]
        pub fn visit(visitor: &mut impl support::Visitor) {
            #(#[cfg(feature = #features)] { ::#crates::visit(visitor); })*
        }
    };
    print(
        [
            head,
            quote!(
                pub use support;
            ),
        ]
        .into_iter()
        .chain(providers)
        .chain([index]),
    )
}

fn provider_module(services: &[Service]) -> TokenStream {
    let provider = services
        .first()
        .map(|service| service.id.provider.as_str())
        .unwrap_or_default();
    let (summary, name) = (
        format!(" The services of `{provider}`."),
        Ident::module(provider),
    );
    let features = services.iter().map(|service| service.id.package());
    let crates = services.iter().map(crate_name);
    let modules = services
        .iter()
        .map(|service| Ident::module(&service.id.name));
    quote!(#[doc = #summary] pub mod #name { #(#[cfg(feature = #features)] pub use ::#crates as #modules;)* })
}

/// Cargo's rule. Two labels and a hyphen always give an identifier.
fn crate_name(service: &Service) -> proc_macro2::Ident {
    quote::format_ident!("{}", service.id.package().replace('-', "_"))
}
