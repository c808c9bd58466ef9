//! The ways in which a text can be read: as it is, and with escapes and encodings undone.

use std::ops::Range;

/// Escapes inside escapes, as in a URL inside JSON inside a quoted string.
const DEEPEST: usize = 3;
/// Enough for any two decodings in a row, and for more in all but contrived texts.
const MOST_READINGS: usize = 64;

/// Undoes one kind of encoding wherever the bytes have it.
pub type Decoder = fn(&Reading) -> Reading;

pub const ESCAPES: [Decoder; 4] = [
    |text| text.unescaped(percent),
    |text| text.unescaped(backslash),
    |text| text.unescaped(entity),
    |text| text.unescaped(doubled),
];
pub const ENCODINGS: [Decoder; 2] = [
    |text| text.in_radix(6, base64_digit),
    |text| text.in_radix(4, |byte| char::from(byte).to_digit(16)),
];

#[derive(Default)]
pub struct Reading {
    pub bytes: Vec<u8>,
    /// For each byte, the part of the text that gave it.
    origins: Vec<Range<usize>>,
}

/// The text itself, and each different result of the decoders, alone and in a row.
pub fn readings(text: &str, decoders: &[Decoder]) -> Vec<Reading> {
    let mut all = vec![Reading::of(text)];
    let mut level = 0..1;
    for _ in 0..DEEPEST {
        for (position, decode) in level
            .clone()
            .flat_map(|it| decoders.iter().map(move |d| (it, d)))
        {
            if all.len() == MOST_READINGS {
                return all;
            }
            let next = decode(&all[position]);
            if !next.bytes.is_empty() && all.iter().all(|known| known.bytes != next.bytes) {
                all.push(next);
            }
        }
        level = level.end..all.len();
    }
    all
}

/// The same as texts, for escapes alone.
pub fn unescaped(text: &str) -> impl Iterator<Item = String> {
    let all = readings(text, &ESCAPES).into_iter();
    all.map(|reading| String::from_utf8_lossy(&reading.bytes).into_owned())
}

/// Whether a byte is kept by every way of escaping that leaves words alone.
pub fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Whether a word starts or ends before this position.
pub fn is_edge(bytes: &[u8], position: usize) -> bool {
    let is_continuation = |byte: u8| byte & 0xC0 == 0x80;
    match (
        position.checked_sub(1).map(|it| bytes[it]),
        bytes.get(position),
    ) {
        (Some(before), Some(&after)) => {
            let is_within = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
            !is_within && !is_continuation(after)
        }
        _ => true,
    }
}

impl Reading {
    fn of(text: &str) -> Self {
        Self {
            bytes: text.into(),
            origins: (0..text.len()).map(|at| at..at + 1).collect(),
        }
    }

    /// Without spaces and punctuation, which is where unknown escapes and line breaks go.
    pub fn letters(&self) -> Self {
        let each = self.bytes.iter().zip(&self.origins);
        let letters = each.filter(|(byte, _)| is_letter(**byte));
        let (bytes, origins) = letters.map(|(byte, at)| (*byte, at.clone())).unzip();
        Self { bytes, origins }
    }

    /// The part of the text that gave these bytes.
    pub fn origin(&self, bytes: Range<usize>) -> Range<usize> {
        let (first, last) = (&self.origins[bytes.start], &self.origins[bytes.end - 1]);
        first.start.min(last.start)..first.end.max(last.end)
    }

    /// Like [`is_edge`], and also where something was left out.
    pub fn is_edge(&self, position: usize) -> bool {
        is_edge(&self.bytes, position)
            || self.origins[position - 1].end < self.origins[position].start
    }

    fn push(&mut self, bytes: &[u8], origin: &Range<usize>) {
        self.bytes.extend(bytes);
        self.origins.resize(self.bytes.len(), origin.clone());
    }

    fn unescaped(&self, escape: fn(&[u8]) -> Option<Escape>) -> Self {
        let (mut plain, mut at) = (Self::default(), 0);
        while at < self.bytes.len() {
            let (length, meaning) =
                escape(&self.bytes[at..]).unwrap_or((1, Meaning::Byte(self.bytes[at])));
            let origin = self.origin(at..at + length);
            match meaning {
                Meaning::Byte(byte) => plain.push(&[byte], &origin),
                Meaning::Char(own) => plain.push(own.encode_utf8(&mut [0; 4]).as_bytes(), &origin),
            }
            at += length;
        }
        plain
    }

    /// Each run of digits, decoded from each of the places where its first byte can start.
    fn in_radix(&self, bits: usize, digit: fn(u8) -> Option<u32>) -> Self {
        let digits_in_group = (1..8)
            .find(|count| (count * bits).is_multiple_of(8))
            .unwrap_or(8);
        let (mut decoded, mut start) = (Self::default(), 0);
        for run in self.bytes.split(|byte| digit(*byte).is_none()) {
            for skipped in (0..digits_in_group).filter(|it| run.len() >= it + 4) {
                let origin = self.origin(start..start + run.len());
                let (mut held, mut count) = (0_u32, 0);
                for value in run[skipped..].iter().filter_map(|byte| digit(*byte)) {
                    (held, count) = (held << bits | value, count + bits);
                    if count >= 8 {
                        count -= 8;
                        decoded.push(&[(held >> count).to_le_bytes()[0]], &origin);
                    }
                }
                decoded.push(b"\0", &origin);
            }
            start += run.len() + 1;
        }
        decoded
    }
}

/// The length of the escape that some bytes start with, and what it stands for.
type Escape = (usize, Meaning);

enum Meaning {
    Byte(u8),
    Char(char),
}

fn percent(text: &[u8]) -> Option<Escape> {
    byte_escape(3, text.strip_prefix(b"%")?.get(..2)?, 16)
}

/// As in JSON, Go, Rust, YAML and the shell.
fn backslash(text: &[u8]) -> Option<Escape> {
    let (&letter, rest) = text.strip_prefix(b"\\")?.split_first()?;
    let control = b"abtnvfr".iter().zip(7..).find(|(own, _)| **own == letter);
    match (letter, control) {
        (_, Some((_, byte))) => Some((2, Meaning::Byte(byte))),
        (b'x', _) => byte_escape(4, rest.get(..2)?, 16),
        (b'0'..=b'3', _) => byte_escape(4, text.get(1..4)?, 8),
        (b'U', _) => char_escape(10, number(rest.get(..8)?, 16)?),
        (b'u', _) if rest.starts_with(b"{") => {
            let digits = before(b'}', &rest[1..])?;
            char_escape(digits.len() + 4, number(digits, 16)?)
        }
        (b'u', _) => {
            let unit = |at: usize| u16::try_from(number(rest.get(at..at + 4)?, 16)?).ok();
            let low = unit(6).filter(|_| rest[4..].starts_with(b"\\u"));
            let own = char::decode_utf16([unit(0)?].into_iter().chain(low)).next()?;
            own.ok()
                .map(|own| (6 * own.len_utf16(), Meaning::Char(own)))
        }
        _ => (!is_letter(letter)).then_some((2, Meaning::Byte(letter))),
    }
}

/// As in XML and HTML.
fn entity(text: &[u8]) -> Option<Escape> {
    let name = before(b';', text.strip_prefix(b"&")?)?;
    let code = match name {
        b"amp" => '&'.into(),
        b"apos" => '\''.into(),
        b"gt" => '>'.into(),
        b"lt" => '<'.into(),
        b"quot" => '"'.into(),
        [b'#', b'x' | b'X', digits @ ..] => number(digits, 16)?,
        [b'#', digits @ ..] => number(digits, 10)?,
        _ => return None,
    };
    char_escape(name.len() + 2, code)
}

/// As in SQL's quotes, and Terraform's `$${`.
fn doubled(text: &[u8]) -> Option<Escape> {
    match text {
        [b'\'', b'\'', ..] | [b'"', b'"', ..] | [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => {
            Some((2, Meaning::Byte(text[0])))
        }
        _ => None,
    }
}

/// Of both alphabets.
fn base64_digit(byte: u8) -> Option<u32> {
    Some(u32::from(match byte {
        b'A'..=b'Z' => byte - b'A',
        b'a'..=b'z' => byte - b'a' + 26,
        b'0'..=b'9' => byte - b'0' + 52,
        b'+' | b'-' => 62,
        b'/' | b'_' => 63,
        _ => return None,
    }))
}

/// The few bytes before `end`.
fn before(end: u8, text: &[u8]) -> Option<&[u8]> {
    let length = text.iter().take(10).position(|byte| *byte == end)?;
    Some(&text[..length])
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    let digits = std::str::from_utf8(digits).ok();
    u32::from_str_radix(digits.filter(|it| !it.starts_with('+'))?, radix).ok()
}

fn byte_escape(length: usize, digits: &[u8], radix: u32) -> Option<Escape> {
    Some((
        length,
        Meaning::Byte(number(digits, radix)?.try_into().ok()?),
    ))
}

fn char_escape(length: usize, code: u32) -> Option<Escape> {
    Some((length, Meaning::Char(char::from_u32(code)?)))
}
