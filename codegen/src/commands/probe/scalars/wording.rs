//! The rule on one value that a provider's error seems to state.

/// A rule that is not yet confirmed.
#[derive(Clone, Debug, PartialEq)]
pub enum StatedRule {
    Integer,
    OneOf(Listed),
    Range(Bounds),
    Length(Bounds, Unit),
    Pattern(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Listed {
    Quoted(Vec<String>),
    /// Split at spaces, so a member with a space in it is several words.
    Words(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub least: Option<f64>,
    pub most: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Bytes,
    Characters,
}

/// From here on a float skips integers, and a bound only means "none".
const HUGE: f64 = 9e15;
const NOT_EMPTY: StatedRule = StatedRule::Length(
    Bounds {
        least: Some(1.0),
        most: None,
    },
    Unit::Bytes,
);

pub fn rule(text: &str) -> Option<StatedRule> {
    let after = |start: &str| Some(text.split_once(start)?.1);
    let after_any = |starts: &[&str]| starts.iter().find_map(|start| after(start));
    if after_any(&["must be a whole number", "is not an integer"]).is_some() {
        return Some(StatedRule::Integer);
    }
    if let Some(list) = after_any(&["to be one of [", "must be one of: [", "Valid Values: ["]) {
        return listed(list).map(StatedRule::OneOf);
    }
    if let Some(quoted) = after_any(&["doesn't match regexp ", " to match regular expression "]) {
        return Some(StatedRule::Pattern(go_quoted(quoted)?.0));
    }
    if let Some(quoted) = after("must match regular expression '") {
        return Some(StatedRule::Pattern(quoted.rsplit_once("', got")?.0.into()));
    }
    if after_any(&["to not be an empty string", "must not be empty"]).is_some() {
        return Some(NOT_EMPTY);
    }
    if let Some(limits) = after("UTF-8 character count must be ") {
        return Some(StatedRule::Length(bounds(limits)?, Unit::Characters));
    }
    if let Some(limits) = after("string length must be ") {
        return Some(StatedRule::Length(bounds(limits)?, Unit::Bytes));
    }
    let limits = bounds(after_any(&[" value must be ", " to be "])?)?;
    if text.contains("expected length of ") {
        Some(StatedRule::Length(limits, Unit::Bytes))
    } else {
        Some(StatedRule::Range(limits))
    }
}

/// Reads `A B], got …` and `"A" "B"], got …`. A list that is followed by more, such as "or an
/// ARN", is not the whole rule.
fn listed(mut text: &str) -> Option<Listed> {
    if !text.starts_with('"') {
        let whole = text.trim_end().strip_suffix(']');
        let words = text
            .split_once("], got")
            .map(|(words, _)| words)
            .or(whole)?;
        return Some(Listed::Words(words.split(' ').map(String::from).collect()));
    }
    let mut members = Vec::new();
    while let Some((member, rest)) = go_quoted(text) {
        members.push(member);
        text = rest.trim_start();
    }
    (text == "]" || text.starts_with("], got")).then_some(Listed::Quoted(members))
}

/// The string at the start of `text`, and the rest. Go's common escapes are JSON's.
fn go_quoted(text: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let string = strings.next()?.ok()?;
    Some((string, &text[strings.byte_offset()..]))
}

/// Reads `in the range (1 - 9)`, `between 1 and 9`, `at least (1)` and `at most 9`, before `, got`.
fn bounds(text: &str) -> Option<Bounds> {
    let text = text.split_once(", got")?.0.replace(['(', ')'], "");
    let number = |word: &str| word.parse::<f64>().ok();
    let (least, most) = match text.split(' ').collect::<Vec<_>>()[..] {
        ["in", "the", "range", least, "-", most] | ["between", least, "and", most] => {
            (number(least)?, number(most)?)
        }
        ["at", "least", least] => (number(least)?, HUGE),
        ["at", "most", most] => (-HUGE, number(most)?),
        _ => return None,
    };
    let real = |bound: f64| Some(bound).filter(|bound| bound.abs() < HUGE);
    Some(Bounds {
        least: real(least),
        most: real(most),
    })
}

impl Bounds {
    pub fn contains(self, number: f64) -> bool {
        self.least.is_none_or(|least| least <= number)
            && self.most.is_none_or(|most| number <= most)
    }

    /// What both allow.
    pub fn narrowed(self, other: Self) -> Self {
        Self {
            least: self.least.into_iter().chain(other.least).reduce(f64::max),
            most: self.most.into_iter().chain(other.most).reduce(f64::min),
        }
    }
}

pub fn members(listed: &Listed) -> &[String] {
    let (Listed::Quoted(members) | Listed::Words(members)) = listed;
    members
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_that_is_negated_or_goes_on_is_not_read() {
        for text in [
            "expected a to be one of [A B] or an ARN, got x",
            r#"expected a to be one of ["A"] or an ARN, got x"#,
            r#"expected value of a to not match regular expression "x", got x"#,
            "expected a to be at least (1) or -1, got 0",
            "Attribute a value must be at least sum of b, got: 0",
        ] {
            assert_eq!(rule(text), None, "{text}");
        }
    }
}
