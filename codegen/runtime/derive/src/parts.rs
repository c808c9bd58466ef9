//! The parts of a type that a derive lists.

use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, Meta};

pub(super) type Expansion = syn::Result<proc_macro2::TokenStream>;

/// The fields or variants of a type.
pub(super) struct Parts<'a> {
    pub(super) idents: Vec<&'a Ident>,
    pub(super) names: Vec<String>,
    pub(super) unknown: Option<&'a Ident>,
}

impl<'a> Parts<'a> {
    pub(super) fn of(parts: impl Iterator<Item = (&'a Ident, &'a [Attribute])>) -> Self {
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
