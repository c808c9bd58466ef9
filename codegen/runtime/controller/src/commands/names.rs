//! Valid names that no two things share, from any text.

use std::collections::HashMap;
use std::hash::Hash;

use crate::digest;

/// A name of this length also fits a label.
const LONGEST: usize = 63;
const SUFFIX: usize = 8;

pub struct Wish<Scope> {
    /// Names have to differ only within this.
    pub scope: Scope,
    pub text: String,
    /// What tells the thing from all others.
    pub identity: String,
}

/// Lower-case letters and digits, in words that `separator` joins.
///
/// All that would share a name get a suffix, so no name depends on the order of the wishes.
pub fn unique<Scope: Hash + Eq>(wishes: &[Wish<Scope>], separator: &str) -> Vec<String> {
    let plain = Vec::from_iter(wishes.iter().map(|it| words(&it.text, separator)));
    let mut uses = HashMap::<_, usize>::new();
    for (wish, name) in std::iter::zip(wishes, &plain) {
        *uses.entry((&wish.scope, name)).or_default() += 1;
    }
    let settle = |(wish, name): (&Wish<Scope>, &String)| {
        if uses[&(&wish.scope, name)] == 1 && (1..=LONGEST).contains(&name.len()) {
            return name.clone();
        }
        let start = &name[..name.len().min(LONGEST - SUFFIX - separator.len())];
        words(
            &format!("{start} {}", &digest::of(&wish.identity)[..SUFFIX]),
            separator,
        )
    };
    std::iter::zip(wishes, &plain).map(settle).collect()
}

pub fn words(text: &str, separator: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    Vec::from_iter(words.filter(|it| !it.is_empty()))
        .join(separator)
        .to_ascii_lowercase()
}

/// The name itself or, if that is taken, the name with the lowest number that is free.
pub fn numbered(name: &str, separator: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let others = (2..).map(|it| format!("{name}{separator}{it}"));
    std::iter::once(name.into())
        .chain(others)
        .find(|it| !is_taken(it))
        .unwrap_or_default()
}

/// The same as [`unique`], for Terraform, in which no name starts with a digit.
pub fn identifiers<Scope: Hash + Eq>(wishes: &[Wish<Scope>]) -> Vec<String> {
    let mended = |name: String| match name.starts_with(|c: char| c.is_ascii_digit()) {
        true => format!("_{name}"),
        false => name,
    };
    unique(wishes, "_").into_iter().map(mended).collect()
}

/// Whether Kubernetes takes it as the name of an object.
pub fn is_subdomain(name: &str) -> bool {
    let is_label = |label: &str| !label.contains(char::is_uppercase) && is_word(label, "-");
    name.len() <= 253 && name.split('.').all(is_label)
}

/// Whether it has only letters, digits and, not at its ends, these marks.
pub fn is_word(text: &str, marks: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || marks.contains(c))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn any_texts_get_valid_names_of_their_own_in_any_order() {
        let pieces = [
            "a",
            "A",
            "_",
            "-",
            ".",
            "0",
            "é",
            "日本",
            " ",
            &"long".repeat(15),
        ];
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut text = || {
                String::from_iter((0..rng.usize(..4)).map(|_| pieces[rng.usize(..pieces.len())]))
            };
            let texts: BTreeSet<String> = (0..30).map(|_| text()).collect();
            let mut wishes = Vec::from_iter(texts.iter().map(|it| Wish {
                scope: (),
                text: it.clone(),
                identity: it.clone(),
            }));
            let mut names = unique(&wishes, "-");
            assert!(
                names
                    .iter()
                    .all(|it| is_subdomain(it) && it.len() <= LONGEST),
                "seed {seed}"
            );
            assert_eq!(
                BTreeSet::from_iter(&names).len(),
                texts.len(),
                "seed {seed}"
            );
            wishes.reverse();
            names.reverse();
            assert_eq!(unique(&wishes, "-"), names, "seed {seed}");
        }
    }
}
