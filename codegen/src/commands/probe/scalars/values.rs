//! The values that are tried on a field, round by round.

use super::batch::{Complaint, Observation, odd_number, odd_text};
use super::verdict::{accepted, guessed_rules};
use super::wording::{Bounds, Listed, StatedRule, members};
use crate::commands::probe::fields::{FieldId, LeafType};
use crate::tfplugin::{Number, Value};

/// Above nearly every limit that is worth stating.
const LONG: usize = 4200;
/// No longer string is sent, so a greater limit is never confirmed.
const LONGEST: f64 = 70_000.0;
const LARGE: f64 = 2e9;
/// Providers print a float's bounds with six decimals.
const FLOAT_STEP: f64 = 1e-6;
const MOST_WORDS_IN_A_MEMBER: usize = 6;

/// Two words of no special form. What holds for one is confirmed with the other.
pub const PLAIN: [&str; 2] = ["probeone", "probetwo"];
const ARNS: [&str; 2] = [
    "arn:aws:iam::123456789012:role/example",
    "arn:aws:iam::123456789012:role/other",
];
/// Two of each common form. The names and addresses are those reserved for documentation. The
/// first that a field takes counts, so one that gets as far as ARNs takes nothing simpler.
pub const FORMS: [[&str; 2]; 14] = [
    ["one", "two"],
    [
        "example-with-a-longer-name-than-usual",
        "another-with-a-longer-name-than-usual",
    ],
    [r#"{"example":"a"}"#, r#"{"example":"b"}"#],
    ["192.0.2.0/24", "198.51.100.0/24"],
    ["192.0.2.1", "192.0.2.2"],
    ["2030-01-01T00:00:00Z", "2031-01-01T00:00:00Z"],
    ["3600s", "7200s"],
    ["https://example.org/a", "https://example.org/b"],
    ["123456789012", "210987654321"],
    ["10", "20"],
    ["01:00", "02:00"],
    ["user@example.org", "other@example.org"],
    [
        "00000000-0000-4000-8000-000000000001",
        "00000000-0000-4000-8000-000000000002",
    ],
    ARNS,
];

/// Values that draw a complaint from nearly any rule.
pub fn provoking(id: FieldId, leaf: LeafType) -> Vec<Value> {
    match leaf {
        LeafType::String => vec![odd_text(id), "".into(), letters(LONG as f64)],
        LeafType::Number => [odd_number(id), LARGE, -LARGE].map(number).into(),
        _ => Vec::new(),
    }
}

/// Values on both sides of each rule that was stated, and those that a rule often lets pass.
pub fn confirming(id: FieldId, leaf: LeafType, seen: &[Observation]) -> Vec<Value> {
    let mut values = Vec::new();
    let rules = guessed_rules(seen);
    let is_integer = rules.contains(&&StatedRule::Integer);
    for rule in rules {
        match (rule, leaf) {
            (StatedRule::Integer, LeafType::Number) => {
                values.extend([odd_number(id) + 1.0, 1.0].map(number))
            }
            (StatedRule::Range(bounds), LeafType::Number) => {
                let step = if is_integer { 1.0 } else { FLOAT_STEP };
                values.extend(around(*bounds, step).chain([0.0, -1.0]).map(number));
            }
            (StatedRule::OneOf(listed), LeafType::Number) => {
                let members = members(listed).iter().filter_map(|it| it.parse().ok());
                values.extend(members.take(2).chain([0.0, -1.0]).map(number));
            }
            (StatedRule::OneOf(listed), LeafType::String) => {
                values.extend(members_and_near_misses(listed))
            }
            (StatedRule::Length(bounds, _), LeafType::String) => {
                let lengths = around(*bounds, 1.0).filter(|it| (0.0..=LONGEST).contains(it));
                values.extend(lengths.map(letters));
            }
            (StatedRule::Pattern(pattern), LeafType::String) => {
                let samples = [1, 2].map(|extra| crate::lower::pattern::sample(pattern, extra));
                values.extend(samples.into_iter().flatten().map(Value::String));
                values.extend(["*", "-", ARNS[0]].map(Value::from));
            }
            _ => {}
        }
    }
    if leaf == LeafType::String && seen.iter().any(|it| !it.complaints.is_empty()) {
        values.push(PLAIN[0].into());
    }
    distinct(values)
}

/// For a list whose words are not all members, the words joined; and for a field that has taken
/// nothing yet, the common forms.
pub fn searching(leaf: LeafType, seen: &[Observation]) -> Vec<Value> {
    if leaf != LeafType::String {
        return Vec::new();
    }
    for rule in guessed_rules(seen) {
        match rule {
            StatedRule::OneOf(Listed::Words(words)) => return joined(words, seen),
            StatedRule::OneOf(Listed::Quoted(_)) => return Vec::new(),
            _ => {}
        }
    }
    let plain = Value::from(PLAIN[0]);
    let refuses_plain = seen
        .iter()
        .any(|it| it.value == plain && !it.complaints.is_empty());
    if let Some(path) = offered_path(seen).filter(|_| refuses_plain) {
        return vec![path.into()];
    }
    let forms = FORMS.iter().filter(|_| refuses_plain);
    forms.map(|[first, _]| Value::from(*first)).collect()
}

/// The path that the field's errors show as an example, if they show just one.
pub fn offered_path(seen: &[Observation]) -> Option<&str> {
    let complaints = seen.iter().flat_map(|it| &it.complaints);
    let texts = complaints.filter_map(|complaint| match complaint {
        Complaint::Other(text) => Some(text),
        Complaint::Rule(_) => None,
    });
    let mut paths = texts.flat_map(|text| example_paths(text));
    let first = paths.next()?;
    paths.all(|other| other == first).then_some(first)
}

/// The paths that stand alone on a line of an error, after any mark of quotation.
pub fn example_paths(error: &str) -> impl Iterator<Item = &str> {
    let lines = error
        .lines()
        .map(|line| line.trim_start_matches(['>', ' ']).trim_end());
    lines.filter(|line| {
        line.starts_with('/') && line.matches('/').count() > 1 && !line.contains(' ')
    })
}

pub fn number(float: f64) -> Value {
    Number::from_f64(float).map_or(Value::Null, Value::Number)
}

pub fn letters(length: f64) -> Value {
    Value::String("a".repeat(length as usize))
}

fn around(bounds: Bounds, step: f64) -> impl Iterator<Item = f64> {
    let low = bounds.least.into_iter().flat_map(move |it| [it, it - step]);
    low.chain(bounds.most.into_iter().flat_map(move |it| [it, it + step]))
}

fn members_and_near_misses(listed: &Listed) -> Vec<Value> {
    let members = members(listed);
    // Quotes leave no doubt about the members, but each word has to prove that it is one.
    let tried = match listed {
        Listed::Quoted(_) => 2,
        Listed::Words(_) => usize::MAX,
    };
    let real = members.iter().filter(|member| !member.is_empty());
    let mut texts: Vec<String> = real.take(tried).cloned().collect();
    for flip in [str::to_lowercase, str::to_uppercase] {
        let mut flipped = members.iter().map(|member| flip(member));
        texts.extend(flipped.find(|text| !members.contains(text)));
    }
    texts.into_iter().map(Value::String).collect()
}

/// The runs of words around each one that was refused, or that is there twice.
fn joined(words: &[String], seen: &[Observation]) -> Vec<Value> {
    let taken: Vec<&str> = accepted(seen).filter_map(Value::as_str).collect();
    let is_fragment = |word: &String| {
        let is_repeated = words.iter().filter(|other| *other == word).count() > 1;
        !word.is_empty() && (is_repeated || !taken.contains(&word.as_str()))
    };
    let runs = (2..=MOST_WORDS_IN_A_MEMBER).flat_map(|length| words.windows(length));
    let runs = runs.filter(|run| run.iter().any(is_fragment));
    // If many words are refused, the list is about something else, such as a map's keys.
    distinct(
        runs.take(150)
            .map(|run| Value::String(run.join(" ")))
            .collect(),
    )
}

fn distinct(values: Vec<Value>) -> Vec<Value> {
    Value::set(values).items().to_vec()
}
