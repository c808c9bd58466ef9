//! Tokens become source text.

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::syntax;
use crate::emit::Emitted;
use crate::names::Ident;

impl ToTokens for Ident {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        syntax::ident(self).to_tokens(tokens);
    }
}

pub(super) fn parse<T: syn::parse::Parse>(tokens: TokenStream) -> Emitted<T> {
    syn::parse2(tokens).map_err(|error| format!("generated Rust does not parse: {error}"))
}

/// Prints a file. Small pieces parse and print faster than one large one.
pub(super) fn print(pieces: impl IntoIterator<Item = TokenStream>) -> Emitted<String> {
    let mut out = String::new();
    for piece in pieces {
        push_piece(&parse(piece)?, &mut out);
    }
    Ok(out)
}

pub(super) fn push_piece(piece: &syn::File, out: &mut String) {
    if !out.is_empty() {
        out.push('\n');
    }
    push_spaced(&prettyplease::unparse(piece), out);
}

/// prettyplease prints no blank lines; this puts one before each type and each documented item.
pub(super) fn push_spaced(code: &str, out: &mut String) {
    let mut after_item = false;
    for line in code.split_inclusive('\n') {
        let content = line.trim_ascii_start();
        let starts_with = |start| content.starts_with(start);
        if after_item && ["///", "#[derive", "pub type"].into_iter().any(starts_with) {
            out.push('\n');
        }
        out.push_str(line);
        after_item = (line.ends_with("}\n") || line.ends_with(";\n")) && !starts_with("///");
    }
}
