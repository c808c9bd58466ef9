//! Rust source. All of it is built as tokens, parsed by syn and printed by prettyplease.

mod catalog;
mod roots;
mod types;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::Emitted;
use crate::names::Ident;
use crate::text::markdown::doc_lines;
pub use catalog::{CatalogPlugin, catalog, provider_main};
pub use roots::{facade_root, service_root};
pub use types::kind_module;

impl ToTokens for Ident {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let new = if self.is_raw() {
            proc_macro2::Ident::new_raw
        } else {
            proc_macro2::Ident::new
        };
        tokens.extend([proc_macro2::TokenTree::from(new(
            self.bare(),
            Span::call_site(),
        ))]);
    }
}

/// One attribute per line, since a longer one would print as a block comment.
fn docs(text: Option<&str>) -> TokenStream {
    let lines = text
        .map(doc_lines)
        .unwrap_or_default()
        .into_iter()
        .map(|line| format!(" {line}"));
    quote!(#(#[doc = #lines])*)
}

/// Prints a file. Small pieces parse and print faster than one large one.
fn print(pieces: impl IntoIterator<Item = TokenStream>) -> Emitted<String> {
    let mut out = String::new();
    for piece in pieces {
        let file = syn::parse2(piece)
            .map_err(|error| format!("generated Rust does not parse: {error}"))?;
        if !out.is_empty() {
            out.push('\n');
        }
        push_spaced(&prettyplease::unparse(&file), &mut out);
    }
    Ok(out)
}

/// prettyplease prints no blank lines; this puts one before each type and each documented item.
fn push_spaced(code: &str, out: &mut String) {
    let mut after_item = false;
    for line in code.split_inclusive('\n') {
        let starts_with = |start| line.trim_start().starts_with(start);
        if after_item && ["///", "#[derive", "pub type"].into_iter().any(starts_with) {
            out.push('\n');
        }
        out.push_str(line);
        after_item = (line.ends_with("}\n") || line.ends_with(";\n")) && !starts_with("///");
    }
}
