//! HCL's templates and constants. Operators, variables and directives are refused.

use std::collections::BTreeMap;

use super::constant::Constant;
use super::encode;

const MAX_DEPTH: usize = 64;
/// Encodings inside encodings grow quickly.
const MAX_RESULT_BYTES: usize = 4 << 20;

pub enum Fault {
    /// With quotes around it, the text is no HCL string.
    NoString,
    /// It may have a meaning, but not one that is known here.
    Unknown,
}

type Parsed<T> = Result<T, Fault>;

/// Where a template stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quotes {
    /// It is the whole text, and a backslash means nothing.
    None,
    /// It is the whole text, which is read as if it had quotes.
    Implied,
    Written,
}

pub struct Parser<'t> {
    rest: &'t str,
    depth: usize,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            rest: text,
            depth: 0,
        }
    }

    pub fn whole_template(mut self) -> Parsed<String> {
        self.template(Quotes::None).and_then(as_text)
    }

    pub fn whole_quoted(mut self) -> Parsed<String> {
        self.template(Quotes::Implied).and_then(as_text)
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest.trim_start_matches(test);
        let taken = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        taken
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    /// Skips spaces and comments, and says whether a line ended among them.
    fn skip_space(&mut self) -> bool {
        let mut has_newline = false;
        loop {
            has_newline |= self.take_while(|c| " \t\r\n".contains(c)).contains('\n');
            if self.eat("#") || self.eat("//") {
                self.take_while(|c| c != '\n');
            } else if let Some((_, rest)) = self
                .rest
                .strip_prefix("/*")
                .and_then(|it| it.split_once("*/"))
            {
                self.rest = rest;
            } else {
                return has_newline;
            }
        }
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        self.skip_space();
        self.eat(token).then_some(()).ok_or(Fault::Unknown)
    }

    /// A template that is one whole interpolation has that value, of whatever type.
    fn template(&mut self, quotes: Quotes) -> Parsed<Constant> {
        let malformed = || match quotes {
            Quotes::Implied => Fault::NoString,
            Quotes::None | Quotes::Written => Fault::Unknown,
        };
        let mut text = String::new();
        let start = self.rest.len();
        loop {
            let is_first = self.rest.len() == start;
            if self.eat("$${") {
                text += "${";
            } else if self.eat("%%{") {
                text += "%{";
            } else if self.eat("%{") || text.len() > MAX_RESULT_BYTES {
                return Err(Fault::Unknown);
            } else if self.eat("${") {
                let value = self.expression()?;
                self.expect("}")?;
                if is_first && quotes == Quotes::Written && self.eat("\"") {
                    return Ok(value);
                }
                text += &as_text(value)?;
            } else {
                match (self.next(), quotes) {
                    (None, Quotes::None | Quotes::Implied) | (Some('"'), Quotes::Written) => {
                        return Ok(Constant::Text(text));
                    }
                    // HCL misreads an escape after a lone carriage return.
                    (Some('\r'), Quotes::None) if self.rest.starts_with(['$', '%']) => {
                        return Err(Fault::Unknown);
                    }
                    (Some(other), Quotes::None) => text.push(other),
                    (None | Some('"' | '\n' | '\r'), _) => return Err(malformed()),
                    (Some('\\'), _) => text.push(self.escaped().ok_or_else(malformed)?),
                    (Some(other), _) => text.push(other),
                }
            }
        }
    }

    fn escaped(&mut self) -> Option<char> {
        let digits = match self.next()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            same @ ('"' | '\\') => return Some(same),
            'u' => 4,
            'U' => 8,
            _ => return None,
        };
        let (hex, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        let code = u32::from_str_radix(hex, 16)
            .ok()
            .filter(|_| !hex.starts_with('+'));
        char::from_u32(code?)
    }

    fn expression(&mut self) -> Parsed<Constant> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::Unknown);
        }
        self.depth += 1;
        self.skip_space();
        let value = if self.eat("\"") {
            self.template(Quotes::Written)
        } else if self.eat("[") {
            self.items("]").map(Constant::List)
        } else if self.eat("{") {
            self.entries().map(Constant::Map)
        } else if self
            .rest
            .starts_with(|c: char| c.is_ascii_digit() || c == '-')
        {
            self.number().map(Constant::Number)
        } else {
            self.word()
        };
        self.depth -= 1;
        value
    }

    fn name(&mut self) -> &'t str {
        self.take_while(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
    }

    fn word(&mut self) -> Parsed<Constant> {
        let function = match self.name() {
            "null" => return Ok(Constant::Null),
            word @ ("true" | "false") => return Ok(Constant::Bool(word == "true")),
            "jsonencode" => encode::json,
            "yamlencode" => encode::yaml,
            "base64encode" => encode::base64,
            _ => return Err(Fault::Unknown),
        };
        self.take_while(|c| c == ' ' || c == '\t');
        if !self.eat("(") {
            return Err(Fault::Unknown);
        }
        let result = match self.items(")")?.as_slice() {
            [only] => function(only).filter(|text| text.len() <= MAX_RESULT_BYTES),
            _ => None,
        };
        result.map(Constant::Text).ok_or(Fault::Unknown)
    }

    /// A plain decimal, without the zeros that say nothing.
    fn number(&mut self) -> Parsed<String> {
        const MOST_DIGITS: usize = 64;
        let sign = if self.eat("-") { "-" } else { "" };
        let written = self.take_while(|c| c.is_ascii_digit() || c == '.');
        let (whole, fraction) = written.split_once('.').unwrap_or((written, "0"));
        let is_plain = |part: &str| (1..MOST_DIGITS).contains(&part.len()) && !part.contains('.');
        if !is_plain(whole) || !is_plain(fraction) {
            return Err(Fault::Unknown);
        }
        match (
            whole.trim_start_matches('0'),
            fraction.trim_end_matches('0'),
        ) {
            ("", "") => Ok(format!("{sign}0")),
            (whole, "") => Ok(format!("{sign}{whole}")),
            (whole, fraction) => Ok(format!("{sign}{whole:0>1}.{fraction}")),
        }
    }

    fn items(&mut self, end: &str) -> Parsed<Vec<Constant>> {
        let mut items = Vec::new();
        loop {
            if self.expect(end).is_ok() {
                return Ok(items);
            }
            items.push(self.expression()?);
            if self.expect(",").is_err() {
                return self.expect(end).map(|()| items);
            }
        }
    }

    /// Entries end in a comma or with their line.
    fn entries(&mut self) -> Parsed<BTreeMap<String, Constant>> {
        let mut entries = BTreeMap::new();
        while self.expect("}").is_err() {
            let key = match self
                .rest
                .starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            {
                true => self.name().into(),
                false => as_text(self.expression()?)?,
            };
            let is_assigned =
                !self.skip_space() && (self.eat("=") || self.eat(":")) && !self.skip_space();
            if !is_assigned {
                return Err(Fault::Unknown);
            }
            entries.insert(key, self.expression()?);
            if !self.skip_space() && !self.eat(",") && !self.rest.starts_with('}') {
                return Err(Fault::Unknown);
            }
        }
        Ok(entries)
    }
}

fn as_text(value: Constant) -> Parsed<String> {
    value.text().ok_or(Fault::Unknown)
}
