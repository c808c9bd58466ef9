//! The `format` keyword, as the API server checks it.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::pattern::Pattern;
use crate::model::schema::JsonType;

/// A format of strings that the server checks.
pub struct StringFormat {
    pub name: &'static str,
    /// A value that passes.
    pub sample: &'static str,
    /// A pattern that every value matches.
    pub shape: &'static str,
    /// What a pattern cannot say, for a value that has the shape.
    check: fn(&str) -> bool,
}

impl StringFormat {
    const fn new(name: &'static str, sample: &'static str, shape: &'static str) -> Self {
        Self {
            name,
            sample,
            shape,
            check: |_| true,
        }
    }

    const fn and(self, check: fn(&str) -> bool) -> Self {
        Self { check, ..self }
    }

    pub fn admits(&self, text: &str) -> bool {
        Pattern::new(self.shape).is_ok_and(|shape| shape.matches(text)) && (self.check)(text)
    }
}

const BASE64: &str = "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{4})$";
const CARD: &str = r"^(4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11})$";
const DURATION: &str = r"(?i)^[+-]?0$|\d\s*(ns|us|µs|ms|s|m|h|hr|d|w|wk|(nano|micro|milli|sec|min|hour|day|week)[a-z]*)([^a-zµ]|$)";
const EMAIL: &str = concat!(
    r#"^ *([^\x00- "(),.:;<>@\[\\\]\x7f]+\.)*[^\x00- "(),.:;<>@\[\\\]\x7f]+"#,
    r#"@([^\x00- "(),.:;<>@\[\\\]\x7f]+\.)*[^\x00- "(),.:;<>@\[\\\]\x7f]+ *$"#,
);
/// A name with no dot may have a hyphen only in second place. The server also takes other scripts.
const HOSTNAME: &str =
    r"(?i)^([a-z0-9]-?[a-z0-9]{0,62}|([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]{2,63})$";
const MAC: &str =
    r"(?i)^([0-9a-f]{2}(:[0-9a-f]{2})+|[0-9a-f]{2}(-[0-9a-f]{2})+|[0-9a-f]{4}(\.[0-9a-f]{4})+)$";
const RGB: &str = r"^rgb\((\s*(0|[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])\s*,){2}\s*(0|[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])\s*\)$";
const TIME: &str =
    r"(?i)^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d)$";
/// An opaque URI; or else a host, a path or both, and then a query.
const URI: &str = concat!(
    r"(?i)^(\*|[a-z][a-z0-9+.-]*:([^/\x00-\x1f\x7f][^\x00-\x1f\x7f]*)?|(",
    r"[a-z][a-z0-9+.-]*://([\w.~!$&'()*+,;=:-]*@)?([\w.~!$&'()*+,;=\x{80}-\x{10ffff}-]*|\[[0-9a-f:.]+\])(:\d*)?",
    r"(/([^%?\x00-\x1f\x7f]|%[0-9a-f]{2})*)?",
    r"|/([^%?\x00-\x1f\x7f]|%[0-9a-f]{2})*",
    r"|[a-z][a-z0-9+.-]*:/(([^/%?\x00-\x1f\x7f]|%[0-9a-f]{2})([^%?\x00-\x1f\x7f]|%[0-9a-f]{2})*)?",
    r")(\?[^\x00-\x1f\x7f]*)?)$",
);
const UUID: &str = "(?i)^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$";
const UUID3: &str = "(?i)^[0-9a-f]{8}-?[0-9a-f]{4}-?3[0-9a-f]{3}-?[0-9a-f]{4}-?[0-9a-f]{12}$";
const UUID4: &str = "(?i)^[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}$";
const UUID5: &str = "(?i)^[0-9a-f]{8}-?[0-9a-f]{4}-?5[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}$";

const STRING_FORMATS: [StringFormat; 25] = [
    StringFormat::new(
        "bsonobjectid",
        "507f1f77bcf86cd799439011",
        "(?i)^[0-9a-f]{24}$",
    ),
    StringFormat::new("byte", "ZXhhbXBsZQ==", BASE64),
    StringFormat::new("cidr", "192.0.2.0/24", r"^[0-9a-fA-F:.]+/\d+$").and(is_cidr),
    StringFormat::new("creditcard", "4111111111111111", r"^[\d -]{13,}$").and(is_card),
    StringFormat::new("date", "2030-01-01", r"^\d{4}-\d\d-\d\d$").and(starts_with_date),
    StringFormat::new("date-time", "2030-01-01T00:00:00Z", TIME).and(starts_with_date),
    StringFormat::new("datetime", "2030-01-01T00:00:00Z", TIME).and(starts_with_date),
    StringFormat::new("duration", "1h", DURATION),
    StringFormat::new("email", "user@example.org", EMAIL),
    StringFormat::new("hexcolor", "#ffffff", "(?i)^#?([0-9a-f]{3}){1,2}$"),
    StringFormat::new("hostname", "example.org", HOSTNAME).and(has_short_labels),
    StringFormat::new("ipv4", "192.0.2.1", r"^[0-9a-fA-F:]*\d+(\.\d+){3}$")
        .and(|text| address_bits(text).is_some()),
    StringFormat::new("ipv6", "2001:db8::1", "^[0-9a-fA-F.]*:[0-9a-fA-F:.]+$")
        .and(|text| text.parse::<Ipv6Addr>().is_ok()),
    StringFormat::new("isbn", "0321751043", r"^[\dX\s-]{10,}$")
        .and(|text| is_isbn10(text) || is_isbn13(text)),
    StringFormat::new("isbn10", "0321751043", r"^[\dX\s-]{10,}$").and(is_isbn10),
    StringFormat::new("isbn13", "978-0321751041", r"^[\d\s-]{13,}$").and(is_isbn13),
    StringFormat::new("mac", "00:00:5e:00:53:01", MAC)
        .and(|text| [12, 16, 40].contains(&digits(text, 16).len())),
    StringFormat::new("password", "example", ""),
    StringFormat::new("rgbcolor", "rgb(0,0,0)", RGB),
    StringFormat::new("ssn", "000-00-0000", r"^\d{3}[- ]\d\d[- ]\d{4}$"),
    StringFormat::new("uri", "https://example.org", URI).and(has_sound_host),
    StringFormat::new("uuid", "00000000-0000-4000-8000-000000000000", UUID),
    StringFormat::new("uuid3", "00000000-0000-3000-8000-000000000000", UUID3),
    StringFormat::new("uuid4", "00000000-0000-4000-8000-000000000000", UUID4),
    StringFormat::new("uuid5", "00000000-0000-5000-8000-000000000000", UUID5),
];

/// Servers before 1.34 warn of these, so only an imported CRD may have them.
const NEWER_FORMATS: [StringFormat; 2] = [
    StringFormat::new(
        "k8s-short-name",
        "example",
        "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$",
    ),
    StringFormat::new(
        "k8s-long-name",
        "example",
        r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
    )
    .and(|text| text.len() <= 253),
];

/// The formats that draw no warning on a type.
pub fn formats_of(json_type: Option<JsonType>) -> Vec<&'static str> {
    match json_type {
        Some(JsonType::String) => STRING_FORMATS.iter().map(|format| format.name).collect(),
        Some(JsonType::Integer) => vec!["int32", "int64"],
        Some(JsonType::Number) => vec!["float", "double"],
        _ => Vec::new(),
    }
}

/// The format of a name. As for the server, hyphens in the name make no difference.
pub fn string_format(name: &str) -> Option<&'static StringFormat> {
    let is_same = |own: &str| {
        own.split('-')
            .flat_map(str::bytes)
            .eq(name.split('-').flat_map(str::bytes))
    };
    let all = || STRING_FORMATS.iter().chain(&NEWER_FORMATS);
    all()
        .find(|own| own.name == name)
        .or_else(|| all().find(|own| is_same(own.name)))
}

fn digits(text: &str, radix: u32) -> Vec<u32> {
    text.chars().filter_map(|c| c.to_digit(radix)).collect()
}

fn has_short_labels(name: &str) -> bool {
    name.len() <= 255 && name.split('.').all(|label| label.len() <= 63)
}

/// Whether a URI's host, if it is in brackets, is an IPv6 address.
fn has_sound_host(uri: &str) -> bool {
    let authority = uri
        .split_once("://")
        .and_then(|(_, rest)| rest.split(['/', '?']).next());
    let bracketed = authority.and_then(|own| own.split(['[', ']']).nth(1));
    bracketed.is_none_or(|host| host.parse::<Ipv6Addr>().is_ok())
}

/// The length of an IP address. The server lets the parts of an IPv4 address start with zeros.
fn address_bits(text: &str) -> Option<u32> {
    let parts: Option<Vec<u8>> = text.split('.').map(|part| part.parse().ok()).collect();
    if parts.is_some_and(|parts| parts.len() == 4) {
        return Some(Ipv4Addr::BITS);
    }
    text.parse::<Ipv6Addr>().ok().map(|_| Ipv6Addr::BITS)
}

fn is_cidr(text: &str) -> bool {
    let fits = |(address, prefix): (&str, &str)| {
        Some(prefix.parse::<u32>().ok()? <= address_bits(address)?)
    };
    text.split_once('/').and_then(fits) == Some(true)
}

fn starts_with_date(text: &str) -> bool {
    let [year, month, day] = [0..4, 5..7, 8..10].map(|part| text[part].parse::<u32>().unwrap_or(0));
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

/// Whether a number has an issuer's prefix, and passes Luhn's check.
fn is_card(text: &str) -> bool {
    let number = text.replace([' ', '-'], "");
    let weighted = digits(text, 10)
        .into_iter()
        .rev()
        .zip([1, 2].into_iter().cycle());
    let sum: u32 = weighted
        .map(|(digit, weight)| digit * weight % 10 + digit * weight / 10)
        .sum();
    sum.is_multiple_of(10) && Pattern::new(CARD).is_ok_and(|issuers| issuers.matches(&number))
}

fn is_isbn10(text: &str) -> bool {
    // `X` is ten, and may only be the check digit.
    let digits = digits(&text.replace('X', "a"), 11);
    let sum: u32 = digits
        .iter()
        .zip(1..=10)
        .map(|(digit, weight)| digit * weight)
        .sum();
    digits.len() == 10 && !digits[..9].contains(&10) && sum.is_multiple_of(11)
}

fn is_isbn13(text: &str) -> bool {
    let digits = digits(text, 10);
    let sum: u32 = digits
        .iter()
        .zip([1, 3].into_iter().cycle())
        .map(|(digit, weight)| digit * weight)
        .sum();
    digits.len() == 13 && !text.contains('X') && sum.is_multiple_of(10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_admits_its_sample() {
        for format in STRING_FORMATS.iter().chain(&NEWER_FORMATS) {
            assert!(format.admits(format.sample), "{}", format.name);
            // A controller matches the shape as it is written.
            assert!(
                regex_lite::Regex::new(format.shape)
                    .unwrap()
                    .is_match(format.sample)
            );
        }
    }

    #[test]
    fn a_value_of_the_right_look_can_still_be_wrong() {
        for (name, text) in [
            ("duration", "30"),
            ("hostname", "my_host"),
            ("date", "2030-02-29"),
            ("ipv4", "256.0.0.1"),
            ("cidr", "10.0.0.0/33"),
            ("isbn10", "0321751044"),
            ("uri", "https://a b/"),
        ] {
            assert!(!string_format(name).unwrap().admits(text), "{name}: {text}");
        }
    }
}
