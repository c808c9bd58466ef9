//! The provider's own Rust: a table of its kinds, which embeds their files, and its `main`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::print::print;
use crate::emit::{Emitted, layout};
use crate::glue::descriptor::Scope;
use crate::model::Kind;
use crate::model::controller::Plugin;

/// A plugin with its kinds.
pub struct CatalogPlugin<'a> {
    pub plugin: &'a Plugin,
    pub cluster_config: &'a Kind,
    pub tenant_config: Option<&'a Kind>,
    pub usage: &'a Kind,
    pub managed: Vec<&'a Kind>,
}

/// `version` is what `--version` prints.
pub fn catalog(name: &str, version: &str, plugins: &[CatalogPlugin]) -> Emitted<String> {
    let mut pieces = vec![quote! {
        //! The provider as a library. A `main` calls [`provider`], adds [`Hooks`], and runs it.
        #![cfg_attr(rustfmt, rustfmt::skip)]

        use controller::catalog::*;
        pub use controller::{HookResult, Hooks, Provider, support};

        /// The provider of all the kinds, with no hooks.
        pub fn provider() -> Provider {
            Provider::new(&CATALOG).with_version(#version)
        }

        static CATALOG: Catalog = Catalog { name: #name, kinds: &KINDS };
    }];
    let mut kinds = Vec::new();
    for plugin in plugins {
        let is_twin = plugins.iter().any(|it| {
            it.plugin.name == plugin.plugin.name && it.plugin.scope < plugin.plugin.scope
        });
        let ident = format_ident!(
            "{}PLUGIN_{}",
            if is_twin { "CLUSTER_" } else { "" },
            plugin.plugin.name.to_uppercase().replace('-', "_")
        );
        let value = plugin_value(plugin);
        pieces.push(quote!(static #ident: Plugin = #value;));
        kinds.extend(plugin.managed.iter().map(|kind| managed_kind(kind, &ident)));
    }
    let count = proc_macro2::Literal::usize_unsuffixed(kinds.len());
    pieces.push(quote!(static KINDS: [ManagedKind; #count] = [#(#kinds),*];));
    print(pieces)
}

pub fn provider_main() -> Emitted<String> {
    print([quote! {
        fn main() -> std::process::ExitCode {
            runtime::provider().run()
        }
    }])
}

fn plugin_value(plugin: &CatalogPlugin) -> TokenStream {
    let Plugin {
        name,
        source,
        version,
        files,
        ..
    } = plugin.plugin;
    let config = |kind: &Kind| {
        let (definition, descriptor) = (
            definition(kind),
            embed(&layout::config_descriptor(&kind.names)),
        );
        quote!(ConfigKind { definition: #definition, descriptor: EmbeddedDescriptor::new(#descriptor) })
    };
    let version = optional(version.as_ref().map(|version| quote!(#version)));
    let (cluster_config, tenant_config) = (
        config(plugin.cluster_config),
        optional(plugin.tenant_config.map(config)),
    );
    let usage = definition(plugin.usage);
    quote! {
        Plugin {
            name: #name,
            source: #source,
            version: #version,
            files: &[#(#files),*],
            cluster_config: #cluster_config,
            tenant_config: #tenant_config,
            usage: #usage,
        }
    }
}

fn managed_kind(kind: &Kind, plugin: &proc_macro2::Ident) -> TokenStream {
    let (definition, descriptor) = (definition(kind), embed(&layout::descriptor(kind)));
    let service = &kind.service.name;
    let variants = kind
        .terraform()
        .into_iter()
        .flat_map(|terraform| &terraform.descriptor.variants);
    let data_sources = variants.clone().flat_map(|it| it.identity.data_sources());
    let types = variants.map(|variant| &variant.terraform_type);
    quote! {
        ManagedKind {
            definition: #definition,
            service: #service,
            plugin: &#plugin,
            terraform_types: &[#(#types),*],
            data_sources: &[#(#data_sources),*],
            descriptor: EmbeddedDescriptor::new(#descriptor),
        }
    }
}

fn definition(kind: &Kind) -> TokenStream {
    let (group, name, plural) = (&kind.names.group, &kind.names.kind, &kind.names.plural);
    let versions = |is_stored| {
        let all = kind.crd.spec.versions.iter();
        all.filter(move |version| version.storage == is_stored)
            .map(|version| &version.name)
    };
    let (stored, others) = (versions(true).next(), versions(false));
    let scope = match kind.scope {
        Scope::Namespaced => quote!(Namespaced),
        Scope::Cluster => quote!(Cluster),
    };
    let crd = embed(&layout::crd(kind));
    quote! {
        Definition {
            group: #group,
            version: #stored,
            other_versions: &[#(#others),*],
            kind: #name,
            plural: #plural,
            scope: Scope::#scope,
            crd: #crd,
        }
    }
}

/// `path` is from the top of the output.
fn embed(path: &str) -> TokenStream {
    let from_source = format!("../../{path}");
    quote!(include_str!(#from_source))
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}
