//! What kube's own `CustomResource` derive gives a kind: `new`, `HasSpec`, `HasStatus` and its CRD.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, GenericArgument, PathArguments, Type};

/// Everything is `#[inline]`, so what a program does not call is never turned into machine code.
pub(crate) fn expand(input: &DeriveInput, crd_name: &str, short_names: &[&str]) -> TokenStream {
    let name = &input.ident;
    let spec = field(input, "spec").map(|spec| with_spec(input, spec));
    let status = field(input, "status")
        .and_then(inside_option)
        .map(|status| {
            quote! {
                impl ::support::kube::core::object::HasStatus for #name {
                    type Status = #status;

                    #[inline]
                    fn status(&self) -> ::core::option::Option<&#status> {
                        self.status.as_ref()
                    }

                    #[inline]
                    fn status_mut(&mut self) -> &mut ::core::option::Option<#status> {
                        &mut self.status
                    }
                }
            }
        });
    quote! {
        #spec
        #status

        impl ::support::kube::CustomResourceExt for #name {
            #[inline]
            fn crd() -> ::support::CustomResourceDefinition {
                <Self as ::support::Typed>::info().definition()
            }

            #[inline]
            fn crd_name() -> &'static str {
                #crd_name
            }

            #[inline]
            fn api_resource() -> ::support::kube::core::ApiResource {
                <Self as ::support::Typed>::info().api_resource()
            }

            #[inline]
            fn shortnames() -> &'static [&'static str] {
                &[#(#short_names),*]
            }
        }
    }
}

fn with_spec(input: &DeriveInput, spec: &Type) -> TokenStream {
    let name = &input.ident;
    let (argument, value) = match inside_option(spec) {
        Some(inner) => (inner, quote!(::core::option::Option::Some(spec))),
        None => (spec, quote!(spec)),
    };
    quote! {
        impl #name {
            /// An object with this name and spec.
            #[inline]
            pub fn new(name: &str, spec: #argument) -> Self {
                let mut object = <Self as ::core::default::Default>::default();
                object.metadata.name = ::core::option::Option::Some(name.into());
                object.spec = #value;
                object
            }
        }

        impl ::support::kube::core::object::HasSpec for #name {
            type Spec = #spec;

            #[inline]
            fn spec(&self) -> &#spec {
                &self.spec
            }

            #[inline]
            fn spec_mut(&mut self) -> &mut #spec {
                &mut self.spec
            }
        }
    }
}

/// The type of the field that has this name in both Rust and JSON.
fn field<'a>(input: &'a DeriveInput, name: &str) -> Option<&'a Type> {
    let Data::Struct(data) = &input.data else {
        return None;
    };
    let mut fields = data.fields.iter();
    let field = fields.find(|field| field.ident.as_ref().is_some_and(|own| own == name))?;
    let is_renamed = field.attrs.iter().any(|own| own.path().is_ident("json"));
    (!is_renamed).then_some(&field.ty)
}

/// The `T` of an `Option<T>`.
fn inside_option(outer: &Type) -> Option<&Type> {
    let Type::Path(path) = outer else {
        return None;
    };
    let last = path
        .path
        .segments
        .last()
        .filter(|own| own.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
