//! Terraform's numbers, which have more digits than a float.

use std::fmt;

/// Beyond this power of ten a number is refused, since its digits are written out.
const LARGEST_EXPONENT: i64 = 4096;

/// An exact decimal. Equal numbers compare equal, however they were written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(Digits);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Digits {
    Integer(i64),
    /// Any other number, with no exponent and no needless zero.
    Decimal(Box<str>),
}

impl Number {
    /// Reads a decimal such as `-12`, `0.10` or `1e30`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(integer) = text.parse::<i64>() {
            return Some(integer.into());
        }
        let plain = plain_decimal(text)?;
        Some(match plain.parse::<i64>() {
            Ok(integer) => integer.into(),
            Err(_) => Self(Digits::Decimal(plain.into())),
        })
    }

    /// The shortest decimal that reads back as `float`, if that is finite.
    pub fn from_f64(float: f64) -> Option<Self> {
        Self::parse(&float.to_string())
    }

    pub fn as_i64(&self) -> Option<i64> {
        match self.0 {
            Digits::Integer(integer) => Some(integer),
            Digits::Decimal(_) => None,
        }
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Digits::Integer(integer) => *integer as f64,
            Digits::Decimal(text) => text.parse().unwrap_or_default(),
        }
    }
}

fn plain_decimal(text: &str) -> Option<String> {
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent: i64 = exponent.parse().ok()?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let is_decimal = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    if !is_decimal || !(-LARGEST_EXPONENT..=LARGEST_EXPONENT).contains(&exponent) {
        return None;
    }

    // With zeros on both sides, the moved point still falls within the digits.
    let zeros = "0".repeat(exponent.unsigned_abs() as usize);
    let padded = format!("{zeros}{digits}{zeros}");
    let point = (zeros.len() + whole.len()).checked_add_signed(exponent as isize)?;
    let (whole, fraction) = padded.split_at_checked(point)?;
    let whole = match whole.trim_start_matches('0') {
        "" => "0",
        trimmed => trimmed,
    };
    Some(match fraction.trim_end_matches('0') {
        "" => format!("{sign}{whole}"),
        fraction => format!("{sign}{whole}.{fraction}"),
    })
}

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self(Digits::Integer(integer))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Digits::Integer(integer) => integer.fmt(out),
            Digits::Decimal(text) => text.fmt(out),
        }
    }
}

/// It shows no digits, as a number may be a secret too.
impl fmt::Debug for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("<number>")
    }
}
