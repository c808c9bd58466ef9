//! The classes of characters that Go knows by name.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// The scripts of Unicode 15 whose names are one word. Go 1.25 finds no others.
const SCRIPTS: &str = "\
    adlam ahom arabic armenian avestan balinese bamum batak bengali bhaiksuki bopomofo brahmi braille buginese \
    buhid carian chakma cham cherokee chorasmian common coptic cuneiform cypriot cyrillic deseret devanagari dogra \
    duployan elbasan elymaic ethiopic georgian glagolitic gothic grantha greek gujarati gurmukhi han hangul hanunoo \
    hatran hebrew hiragana inherited javanese kaithi kannada katakana kawi kharoshthi khmer khojki khudawadi lao \
    latin lepcha limbu lisu lycian lydian mahajani makasar malayalam mandaic manichaean marchen medefaidrin miao \
    modi mongolian mro multani myanmar nabataean nandinagari newa nko nushu ogham oriya osage osmanya palmyrene \
    phoenician rejang runic samaritan saurashtra sharada shavian siddham sinhala sogdian soyombo sundanese syriac \
    tagalog tagbanwa takri tamil tangsa tangut telugu thaana thai tibetan tifinagh tirhuta toto ugaritic vai \
    vithkuqi wancho yezidi yi";

/// The code points from one to another, less the surrogates, which no text holds.
pub fn range(first: u32, last: u32) -> ClassUnicode {
    let first = char::from_u32(first).unwrap_or('\u{e000}');
    let last = char::from_u32(last).unwrap_or('\u{d7ff}');
    if first > last {
        return ClassUnicode::empty();
    }
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}

/// A class from the first and the last character of each range, such as `azAZ`.
pub fn of_ascii(ends: &str) -> ClassUnicode {
    let (pairs, _) = ends.as_bytes().as_chunks();
    ClassUnicode::new(
        pairs
            .iter()
            .map(|&[first, last]| ClassUnicodeRange::new(first.into(), last.into())),
    )
}

/// The class `[:name:]`.
pub fn posix(name: &str) -> Option<ClassUnicode> {
    Some(of_ascii(match name {
        "alnum" => "09AZaz",
        "alpha" => "AZaz",
        "ascii" => "\0\x7f",
        "blank" => "\t\t  ",
        "cntrl" => "\0\x1f\x7f\x7f",
        "digit" => "09",
        "graph" => "!~",
        "lower" => "az",
        "print" => " ~",
        "punct" => "!/:@[`{~",
        "space" => "\t\r  ",
        "upper" => "AZ",
        "word" => "09AZ__az",
        "xdigit" => "09AFaf",
        _ => return None,
    }))
}

/// The class `\p{name}`: a general category or a script.
pub fn unicode(name: &str) -> Option<ClassUnicode> {
    let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    let property = match name.as_str() {
        "cs" | "surrogate" => return Some(ClassUnicode::empty()),
        // Rust skips a leading `is`, and Go does not.
        _ if name.starts_with("is") || !name.chars().all(|c| c.is_ascii_lowercase()) => {
            return None;
        }
        _ if SCRIPTS.split(' ').any(|script| script == name) => "Script",
        _ => "General_Category",
    };
    let parsed = regex_syntax::parse(&format!(r"\p{{{property}={name}}}")).ok()?;
    match parsed.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(one) => {
            let only = std::str::from_utf8(&one.0).ok()?.chars().next()?.into();
            Some(range(only, only))
        }
        _ => None,
    }
}
