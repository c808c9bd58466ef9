//! Rust identifiers for any text. Each is valid and passes rustc's naming lints.

use std::collections::HashMap;
use std::fmt;

use heck::{ToSnakeCase, ToUpperCamelCase};

/// An identifier as it is written, with `r#` where it needs one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Ident(String);

impl Ident {
    pub fn field(name: &str) -> Self {
        if !is_plain_camel_case(name) {
            return Self::escaped(spelled(name).to_snake_case());
        }
        let mut ident = String::with_capacity(name.len() + 4);
        for c in name.chars() {
            if c.is_ascii_uppercase() {
                ident.push('_');
            }
            ident.push(c.to_ascii_lowercase());
        }
        Self::escaped(ident)
    }

    /// Generated code reaches the support crate as `support`, so no module may take that name.
    pub fn module(name: &str) -> Self {
        Self::field(name).as_module()
    }

    pub fn as_module(&self) -> Self {
        Self(if self.0 == "support" {
            "support_".into()
        } else {
            self.0.clone()
        })
    }

    /// A type or an enum variant. `1.2` and `12` stay apart.
    pub fn upper_camel(name: &str) -> Self {
        if is_plain_camel_case(name) {
            let mut ident = name.to_owned();
            ident[..1].make_ascii_uppercase();
            return Self::escaped(ident);
        }
        let mut ident = String::new();
        for word in spelled(name).to_snake_case().split('_') {
            let is_digit = |c: char| c.is_ascii_digit();
            if ident.ends_with(is_digit) && word.starts_with(is_digit) {
                ident.push('_');
            }
            ident.push_str(&word.to_upper_camel_case());
        }
        // With an underscore, the type of `200` would have the name of its own module.
        if ident.starts_with(|c: char| c.is_ascii_digit()) {
            ident.insert(0, 'N');
        }
        Self::escaped(ident)
    }

    /// A kind keeps its acronyms, if it is a type name already.
    pub fn kind(name: &str) -> Self {
        let is_type_name = name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric());
        if is_type_name {
            Self::escaped(name.into())
        } else {
            Self::upper_camel(name)
        }
    }

    /// This type name with a capitalised word after it.
    pub fn with_suffix(&self, suffix: &str) -> Self {
        Self(format!(
            "{}{}",
            self.0.trim_end_matches('_'),
            suffix.trim_start_matches('_')
        ))
    }

    /// A name that no input can produce, because it ends in an underscore.
    pub fn reserved(name: &str) -> Self {
        Self(format!("{name}_"))
    }

    /// Without `r#`, as in a file name.
    pub fn bare(&self) -> &str {
        self.0.strip_prefix("r#").unwrap_or(&self.0)
    }

    pub fn is_raw(&self) -> bool {
        self.0.starts_with("r#")
    }

    fn escaped(name: String) -> Self {
        Self(match name.as_str() {
            "self" | "Self" | "super" | "crate" => name + "_",
            "abstract" | "as" | "async" | "await" | "become" | "box" | "break" | "const"
            | "continue" | "do" | "dyn" | "else" | "enum" | "extern" | "false" | "final" | "fn"
            | "for" | "gen" | "if" | "impl" | "in" | "let" | "loop" | "macro" | "match" | "mod"
            | "move" | "mut" | "override" | "priv" | "pub" | "ref" | "return" | "static"
            | "struct" | "trait" | "true" | "try" | "type" | "typeof" | "unsafe" | "unsized"
            | "use" | "virtual" | "where" | "while" | "yield" => {
                format!("r#{name}")
            }
            _ if name.starts_with(|c: char| c.is_ascii_digit()) => format!("_{name}"),
            _ => name,
        })
    }
}

impl fmt::Display for Ident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Whether a name is like `podName`, as nearly all are. Such a name needs no search for its words.
fn is_plain_camel_case(name: &str) -> bool {
    let has_acronym = |pair: &[u8]| !pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !name.as_bytes().windows(2).any(has_acronym)
}

/// ASCII words for a name. Symbols are spelled out only where the name has nothing else.
fn spelled(name: &str) -> std::borrow::Cow<'_, str> {
    let has_words = name.contains(|c: char| c.is_ascii_alphanumeric());
    if has_words && name.is_ascii() {
        return name.into();
    }
    let word = |c: char| match c {
        _ if has_words && c.is_ascii() => c.to_string(),
        '=' => " equals ".into(),
        '!' => " not ".into(),
        '~' => " tilde ".into(),
        '<' => " less ".into(),
        '>' => " greater ".into(),
        '*' => " star ".into(),
        '+' => " plus ".into(),
        '-' => " minus ".into(),
        '/' => " slash ".into(),
        '.' => " dot ".into(),
        '_' => " underscore ".into(),
        _ => format!(" u{:x} ", u32::from(c)),
    };
    if name.is_empty() {
        "empty".into()
    } else {
        name.chars().map(word).collect::<String>().into()
    }
}

/// One identifier per name, all different.
///
/// Where several names case alike, one that is plain camel case keeps the identifier. The others
/// get a suffix that depends on their own text alone, so the order of names never matters.
pub fn distinct(names: &[&str], case: fn(&str) -> Ident) -> Vec<Ident> {
    let mut idents: Vec<_> = names.iter().map(|name| case(name)).collect();
    let mut users: HashMap<&Ident, Vec<usize>> = HashMap::with_capacity(idents.len());
    idents
        .iter()
        .enumerate()
        .for_each(|(index, ident)| users.entry(ident).or_default().push(index));
    let clashes: Vec<Vec<usize>> = users
        .into_values()
        .filter(|users| users.len() > 1)
        .collect();
    for clash in clashes {
        let is_camel =
            |index: &usize| super::json_name(&names[*index].to_snake_case()) == names[*index];
        let mut keepers: Vec<usize> = clash.iter().copied().filter(is_camel).collect();
        // Both `1` and `n1` are camel case, and only the second spells its identifier.
        if keepers.len() > 1 {
            keepers.retain(|index| names[*index].starts_with(|c: char| c.is_ascii_lowercase()));
        }
        for index in clash.into_iter().filter(|index| keepers != [*index]) {
            let name = names[index];
            let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
                (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
            });
            idents[index] = case(&format!("{} x{hash:08x}", spelled(name)));
        }
    }
    idents
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_names_become_identifiers() {
        let fields = ["type", "self", "3dModel", "podIP", "$ref", "größe", ""]
            .map(|name| Ident::field(name).to_string());
        assert_eq!(
            fields,
            [
                "r#type",
                "self_",
                "_3d_model",
                "pod_ip",
                "r#ref",
                "gr_uf6_udf_e",
                "empty"
            ]
        );
        let variants =
            ["!=", "=~", "", "1.2", "12", "self"].map(|name| Ident::upper_camel(name).to_string());
        assert_eq!(
            variants,
            ["NotEquals", "EqualsTilde", "Empty", "N1_2", "N12", "Self_"]
        );
    }

    #[test]
    fn a_plain_name_has_the_words_that_heck_finds() {
        for number in 0..3_usize.pow(6) {
            let letters = (0..6).map(|place| ['a', 'B', '1'][number / 3_usize.pow(place) % 3]);
            let name: String = letters.collect();
            // A leading space changes no word, and makes the name not plain.
            let spaced = format!(" {name}");
            assert_eq!(Ident::field(&name), Ident::field(&spaced));
            assert_eq!(Ident::upper_camel(&name), Ident::upper_camel(&spaced));
        }
    }

    #[test]
    fn names_that_are_spelled_out_stay_apart_from_their_spelling() {
        for names in [["", "empty"], ["1", "n1"], ["=", "equals"]] {
            let idents = distinct(&names, Ident::upper_camel);
            assert_ne!(idents[0], idents[1]);
        }
    }

    #[test]
    fn clashes_do_not_depend_on_order() {
        let forward = distinct(&["foo_bar", "fooBar", "foo-bar"], Ident::field);
        let mut backward = distinct(&["foo-bar", "fooBar", "foo_bar"], Ident::field);
        backward.reverse();
        assert_eq!(forward, backward);
        assert_eq!(forward[1].bare(), "foo_bar");
        assert_ne!(forward[0], forward[2]);
    }
}
