//! The pieces of syntax that a kind's module has by the thousand.
//!
//! They are made as syn's nodes, since parsing them from tokens took a fifth of a whole run.

use proc_macro2::{Span, TokenStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Field, Fields, Meta, Path, PathSegment, Type, Visibility};

use crate::names::Ident;
use crate::text::markdown::doc_lines;

pub fn ident(name: &Ident) -> syn::Ident {
    if name.is_raw() {
        syn::Ident::new_raw(name.bare(), Span::call_site())
    } else {
        word(name.bare())
    }
}

pub fn word(text: &str) -> syn::Ident {
    syn::Ident::new(text, Span::call_site())
}

fn public() -> Visibility {
    Visibility::Public(Default::default())
}

/// One attribute per line, since a longer one would print as a block comment.
pub fn docs(text: Option<&str>) -> Vec<Attribute> {
    let lines = text.map(doc_lines).unwrap_or_default();
    lines.iter().map(|line| doc(line)).collect()
}

/// `/// line`
pub fn doc(line: &str) -> Attribute {
    // Only its text is printed, so a raw string saves escaping each character and reading it back.
    let raw = ["r#\" ", line, "\"#"].concat().parse();
    let literal = raw.map_or_else(|_| string(&[" ", line].concat()), syn::Lit::new);
    literal_attribute("doc", literal)
}

/// `#[name = "text"]`
pub fn text_attribute(name: &str, text: &str) -> Attribute {
    literal_attribute(name, string(text))
}

fn literal_attribute(name: &str, lit: syn::Lit) -> Attribute {
    attribute(Meta::NameValue(syn::MetaNameValue {
        path: word(name).into(),
        eq_token: Default::default(),
        value: syn::Expr::Lit(syn::ExprLit {
            attrs: Vec::new(),
            lit,
        }),
    }))
}

fn string(text: &str) -> syn::Lit {
    syn::Lit::Str(syn::LitStr::new(text, Span::call_site()))
}

/// `#[name(tokens)]`
pub fn list_attribute(name: &str, tokens: TokenStream) -> Attribute {
    attribute(Meta::List(syn::MetaList {
        path: word(name).into(),
        delimiter: syn::MacroDelimiter::Paren(Default::default()),
        tokens,
    }))
}

/// `#[name]`
pub fn word_attribute(name: &str) -> Attribute {
    attribute(Meta::Path(word(name).into()))
}

fn attribute(meta: Meta) -> Attribute {
    Attribute {
        pound_token: Default::default(),
        style: syn::AttrStyle::Outer,
        bracket_token: Default::default(),
        meta,
    }
}

/// `a::b::C`
pub fn path(steps: impl IntoIterator<Item = syn::Ident>) -> Path {
    Path {
        leading_colon: None,
        segments: steps.into_iter().map(PathSegment::from).collect(),
    }
}

/// `path`, or `path<argument>`
pub fn type_of(mut path: Path, argument: Option<Type>) -> Type {
    if let (Some(last), Some(argument)) = (path.segments.last_mut(), argument) {
        last.arguments = syn::PathArguments::AngleBracketed(syn::AngleBracketedGenericArguments {
            colon2_token: None,
            lt_token: Default::default(),
            args: Punctuated::from_iter([syn::GenericArgument::Type(argument)]),
            gt_token: Default::default(),
        });
    }
    Type::Path(syn::TypePath {
        attrs: Vec::new(),
        qself: None,
        path,
    })
}

/// `pub name: Type`
pub fn field(attrs: Vec<Attribute>, name: &Ident, ty: Type) -> Field {
    Field {
        attrs,
        vis: public(),
        ident: Some(ident(name)),
        colon_token: Some(Default::default()),
        ..unnamed_field(ty)
    }
}

fn unnamed_field(ty: Type) -> Field {
    Field {
        attrs: Vec::new(),
        vis: Visibility::Inherited,
        modifiers: Default::default(),
        ident: None,
        colon_token: None,
        ty,
        default: None,
    }
}

/// `Name`, or `Name(Type)`
pub fn variant(attrs: Vec<Attribute>, name: &Ident, content: Option<Type>) -> syn::Variant {
    let tuple = |ty| syn::FieldsUnnamed {
        paren_token: Default::default(),
        unnamed: Punctuated::from_iter([unnamed_field(ty)]),
    };
    syn::Variant {
        attrs,
        ident: ident(name),
        fields: content.map_or(Fields::Unit, |ty| Fields::Unnamed(tuple(ty))),
        discriminant: None,
    }
}

/// `pub struct Name { fields }`
pub fn structure(
    attrs: Vec<Attribute>,
    name: &Ident,
    fields: impl Iterator<Item = Field>,
) -> syn::Item {
    syn::Item::Struct(syn::ItemStruct {
        attrs,
        vis: public(),
        struct_token: Default::default(),
        ident: ident(name),
        generics: Default::default(),
        fields: Fields::Named(syn::FieldsNamed {
            brace_token: Default::default(),
            named: fields.collect(),
        }),
        semi_token: None,
    })
}

/// `pub enum Name { variants }`
pub fn enumeration(
    attrs: Vec<Attribute>,
    name: &Ident,
    variants: impl Iterator<Item = syn::Variant>,
) -> syn::Item {
    syn::Item::Enum(syn::ItemEnum {
        attrs,
        vis: public(),
        enum_token: Default::default(),
        ident: ident(name),
        generics: Default::default(),
        brace_token: Default::default(),
        variants: variants.collect(),
    })
}

/// `pub type Name = Type;`
pub fn alias(attrs: Vec<Attribute>, name: &Ident, ty: Type) -> syn::Item {
    syn::Item::Type(syn::ItemType {
        attrs,
        vis: public(),
        modifiers: Default::default(),
        type_token: Default::default(),
        ident: ident(name),
        generics: Default::default(),
        eq_token: Default::default(),
        ty: ty.into(),
        semi_token: Default::default(),
        where_clause_placement: syn::WhereClausePlacement::Late,
    })
}

/// `pub mod name { items }`
pub fn module(attrs: Vec<Attribute>, name: &Ident, items: Vec<syn::Item>) -> syn::Item {
    syn::Item::Mod(syn::ItemMod {
        attrs,
        vis: public(),
        unsafety: None,
        mod_token: Default::default(),
        ident: ident(name),
        content: Some((Default::default(), items)),
        semi: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doc_line_is_printed_as_it_is() {
        for line in ["plain", r#"a "b" \n é"#, r##"ends a raw string: "#x"##] {
            let name = Ident::reserved("Empty");
            let mut file: syn::File = syn::parse_quote!();
            file.items = vec![structure(vec![doc(line)], &name, std::iter::empty())];
            let printed = prettyplease::unparse(&file);
            assert_eq!(printed.lines().next(), Some(&*format!("/// {line}")));
        }
    }
}
