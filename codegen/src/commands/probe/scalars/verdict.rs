//! From what a provider made of a field's values to the rules that are safe to state.

use std::cell::RefCell;
use std::collections::HashMap;

use regex::bytes::{Regex, RegexBuilder};
use serde_json::{Number, Value as Json};

use super::batch::{Complaint, Observation};
use super::wording::{Bounds, Listed, StatedRule, Unit, members};
use crate::commands::probe::fields::LeafType;
use crate::facts::{FieldFacts, NumberType};
use crate::tfplugin::{JsonForm, Value};

/// The most bytes that one character takes.
const WIDEST_CHARACTER: f64 = 4.0;

pub fn facts(leaf: LeafType, seen: &[Observation]) -> FieldFacts {
    let mut facts = FieldFacts::default();
    let (mut range, mut length) = (Bounds::default(), Bounds::default());
    for rule in binding_rules(seen) {
        let evidence = Evidence { rule, seen };
        match (rule, leaf) {
            (StatedRule::Integer, LeafType::Number) if evidence.bears_out(is_whole) => {
                facts.number_type = Some(NumberType::Integer);
            }
            (StatedRule::OneOf(listed), _) => facts.allowed = evidence.members(listed, leaf),
            (StatedRule::Range(bounds), LeafType::Number) => {
                range = range.narrowed(evidence.bounds(*bounds, magnitude));
            }
            (StatedRule::Length(bounds, unit), LeafType::String) => {
                let mut bounds = evidence.bounds(*bounds, |it| Some(it.as_str()?.len() as f64));
                // Kubernetes counts characters.
                if *unit == Unit::Bytes {
                    bounds.least = bounds.least.map(|it| (it / WIDEST_CHARACTER).ceil());
                }
                length = length.narrowed(bounds);
            }
            (StatedRule::Pattern(pattern), LeafType::String) if facts.pattern.is_none() => {
                facts.pattern = evidence.pattern(pattern);
            }
            _ => {}
        }
    }
    if facts.allowed.is_some() {
        facts.pattern = None;
    } else {
        facts.minimum = range.least.and_then(json_number);
        facts.maximum = range.most.and_then(json_number);
        facts.min_length = length.least.map(|it| it as u32).filter(|it| *it > 0);
        facts.max_length = length.most.map(|it| it as u32);
    }
    facts
}

pub fn accepted(seen: &[Observation]) -> impl Iterator<Item = &Value> {
    let accepted = seen.iter().filter(|it| it.complaints.is_empty());
    accepted.map(|it| &it.value)
}

pub fn guessed_rules(seen: &[Observation]) -> Vec<&StatedRule> {
    let mut rules = Vec::new();
    for complaint in seen.iter().flat_map(|it| &it.complaints) {
        if let Complaint::Rule(rule) = complaint
            && !rules.contains(&rule)
        {
            rules.push(rule);
        }
    }
    rules
}

/// The rules that every value must meet.
///
/// A validator that takes "a keyword or an ARN" always reports both failures. So a complaint binds
/// if it came alone, or beside only complaints that bind.
fn binding_rules(seen: &[Observation]) -> Vec<&StatedRule> {
    let mut binding: Vec<&Complaint> = Vec::new();
    while let Some(found) = seen.iter().find_map(|it| lone_complaint(it, &binding)) {
        binding.push(found);
    }
    let mut rules = guessed_rules(seen);
    rules.retain(|rule| binding.iter().any(|it| it.is(rule)));
    rules
}

fn lone_complaint<'o>(seen: &'o Observation, known: &[&Complaint]) -> Option<&'o Complaint> {
    let mut others = seen.complaints.iter().filter(|it| !known.contains(it));
    others.next().filter(|_| others.next().is_none())
}

impl Complaint {
    fn is(&self, rule: &StatedRule) -> bool {
        matches!(self, Self::Rule(own) if own == rule)
    }
}

struct Evidence<'a> {
    rule: &'a StatedRule,
    seen: &'a [Observation],
}

impl Evidence<'_> {
    fn drew(&self, seen: &Observation) -> bool {
        seen.complaints.iter().any(|it| it.is(self.rule))
    }

    /// Whether the provider took nothing that `admits` refuses, stated the rule for two such
    /// values, and did not state it for one that `admits` takes.
    fn bears_out(&self, admits: impl Fn(&Value) -> bool) -> bool {
        let (inside, outside): (Vec<&Observation>, Vec<&Observation>) =
            self.seen.iter().partition(|it| admits(&it.value));
        outside.iter().all(|it| !it.complaints.is_empty())
            && outside.iter().filter(|it| self.drew(it)).count() >= 2
            && inside.iter().any(|it| !self.drew(it))
    }

    fn takes(&self, text: &str) -> bool {
        accepted(self.seen).any(|value| value.as_str() == Some(text))
    }

    /// Each side is judged alone, as a provider may let `""` or `-1` pass. It counts if the bound
    /// itself drew no such complaint, and the value next beyond it did.
    fn bounds(&self, stated: Bounds, measure: impl Fn(&Value) -> Option<f64>) -> Bounds {
        let holds = |bound: f64, is_beyond: fn(f64, f64) -> bool| {
            let measured = self
                .seen
                .iter()
                .filter_map(|it| Some((measure(&it.value)?, it)));
            let (beyond, within): (Vec<_>, Vec<_>) =
                measured.partition(|(size, _)| is_beyond(*size, bound));
            let is_stated_twice = self.seen.iter().filter(|it| self.drew(it)).count() >= 2;
            is_stated_twice
                && beyond.iter().all(|(_, it)| !it.complaints.is_empty())
                && beyond
                    .iter()
                    .any(|(size, it)| (size - bound).abs() <= 1.0 && self.drew(it))
                && within
                    .iter()
                    .any(|(size, it)| *size == bound && !self.drew(it))
        };
        Bounds {
            least: stated
                .least
                .filter(|it| holds(*it, |size, bound| size < bound)),
            most: stated
                .most
                .filter(|it| holds(*it, |size, bound| size > bound)),
        }
    }

    fn members(&self, listed: &Listed, leaf: LeafType) -> Option<Vec<Json>> {
        let mut allowed: Vec<Value> = match (listed, leaf) {
            (_, LeafType::Number) => {
                let numbers = members(listed)
                    .iter()
                    .map(|it| crate::tfplugin::Number::parse(it));
                numbers
                    .map(|it| it.map(Value::Number))
                    .collect::<Option<_>>()?
            }
            (Listed::Quoted(members), _) => members.iter().map(|it| it.as_str().into()).collect(),
            (Listed::Words(words), _) => self.spelled_out(words)?,
        };
        if self.takes("") {
            allowed.push("".into());
        }
        if !self.bears_out(|value| allowed.contains(value)) {
            return None;
        }
        // Providers list a map's keys in any order.
        allowed.sort_by(|a, b| {
            let by_size = magnitude(a).partial_cmp(&magnitude(b));
            a.as_str()
                .cmp(&b.as_str())
                .then(by_size.unwrap_or(std::cmp::Ordering::Equal))
        });
        allowed.dedup();
        Some(
            allowed
                .iter()
                .map(|it| it.to_json(JsonForm::Plain))
                .collect(),
        )
    }

    /// The runs of words that the provider took, if the whole list is made of them.
    fn spelled_out(&self, words: &[String]) -> Option<Vec<Value>> {
        let mut members = Vec::new();
        let mut covered: Vec<bool> = words.iter().map(String::is_empty).collect();
        for member in accepted(self.seen).filter_map(Value::as_str) {
            let parts: Vec<&str> = member.split(' ').collect();
            for (start, run) in words.windows(parts.len()).enumerate() {
                if run == parts {
                    covered[start..start + parts.len()].fill(true);
                    members.push(member.into());
                }
            }
        }
        covered.into_iter().all(|it| it).then_some(members)
    }

    fn pattern(&self, stated: &str) -> Option<String> {
        let regex = compiled(stated)?;
        let pattern = match self.takes("") && !regex.is_match(b"") {
            true => format!("^$|(?:{stated})"),
            false => stated.into(),
        };
        let admits = |value: &Value| {
            let text = value.as_str().unwrap_or_default();
            regex.is_match(text.as_bytes()) || text.is_empty() && self.takes("")
        };
        self.bears_out(admits).then_some(pattern)
    }
}

/// Many fields share a pattern, and compiling one costs more than all of a field's calls.
fn compiled(pattern: &str) -> Option<Regex> {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default();
    }
    // Go's classes, such as `\w`, are ASCII.
    let build = |unicode| RegexBuilder::new(pattern).unicode(unicode).build().ok();
    COMPILED.with_borrow_mut(|known| {
        let entry = known.entry(pattern.into());
        entry
            .or_insert_with(|| build(false).or_else(|| build(true)))
            .clone()
    })
}

fn magnitude(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => Some(number.to_f64()),
        _ => None,
    }
}

fn is_whole(value: &Value) -> bool {
    magnitude(value).is_some_and(|it| it.fract() == 0.0)
}

fn json_number(float: f64) -> Option<Number> {
    if float.fract() == 0.0 {
        Some((float as i64).into())
    } else {
        Number::from_f64(float)
    }
}
