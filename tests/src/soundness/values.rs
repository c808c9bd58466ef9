//! Seeded values that a field's learned rules refuse, as Kubernetes would apply them.

use fastrand::Rng;
use regex::Regex;
use serde_json::{Value, json};

/// What validators most often let pass beside their stated rule.
const EXCEPTIONS: [&str; 14] = [
    "",
    " ",
    "*",
    "-",
    "-1",
    "0",
    "ALL",
    "all",
    "auto",
    "default",
    "NONE",
    "arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab",
    "projects/example/locations/global",
    "alias/example",
];

pub fn refused_by(rules: &Value, rng: &mut Rng, most: usize) -> Vec<Value> {
    let is_number = ["type", "minimum", "maximum"]
        .iter()
        .any(|key| !rules[key].is_null());
    let mut values = if is_number || rules["enum"][0].is_number() {
        numbers(rules, rng)
    } else {
        strings(rules, rng)
    };
    rng.shuffle(&mut values);
    values.truncate(most);
    values
}

fn numbers(rules: &Value, rng: &mut Rng) -> Vec<Value> {
    let least = rules["minimum"].as_f64().unwrap_or(f64::MIN);
    let most = rules["maximum"].as_f64().unwrap_or(f64::MAX);
    let near = least.max(0.0).min(most);
    let mut numbers = vec![0.0, -1.0, near + rng.f64(), near + f64::from(rng.u16(..))];
    for step in [1.0, f64::from(rng.u8(2..)), f64::from(rng.u32(..1 << 30))] {
        numbers.extend([least - step, most + step]);
    }
    let is_listed =
        |number: f64, members: &Vec<Value>| members.iter().any(|it| it.as_f64() == Some(number));
    numbers.retain(|number| {
        let is_refused = !(least..=most).contains(number)
            || rules["type"] == "integer" && number.fract() != 0.0
            || rules["enum"]
                .as_array()
                .is_some_and(|it| !is_listed(*number, it));
        is_refused && number.abs() < 1e15
    });
    numbers.into_iter().map(|it| json!(it)).collect()
}

fn strings(rules: &Value, rng: &mut Rng) -> Vec<Value> {
    let least = rules["minLength"].as_u64().unwrap_or(0) as usize;
    let most = rules["maxLength"].as_u64().map(|it| it as usize);
    let members = rules["enum"].as_array();
    // Go's classes are ASCII, so these strings are too where there is a pattern.
    let pattern = rules["pattern"].as_str().and_then(|it| Regex::new(it).ok());

    let mut texts = EXCEPTIONS.map(String::from).to_vec();
    for _ in 0..4 {
        texts.push((0..rng.usize(1..12)).map(|_| rng.char(' '..='~')).collect());
    }
    let alphabet = if pattern.is_some() {
        "aZ7"
    } else {
        "aZ7é語𝄞"
    };
    for letter in alphabet.chars().map(String::from) {
        texts.push(letter.repeat(least.saturating_sub(1)));
        texts.extend(most.map(|most| letter.repeat(most + rng.usize(1..9))));
    }
    for _ in 0..members.map_or(0, |_| 3) {
        let member = rng.choice(members.unwrap()).unwrap().as_str().unwrap();
        let mixed = |it: char| {
            if rng.bool() {
                it.to_ascii_lowercase()
            } else {
                it.to_ascii_uppercase()
            }
        };
        texts.push(member.chars().map(mixed).collect());
        texts.extend([
            member.to_lowercase(),
            member.to_uppercase(),
            member.replace('_', "-"),
        ]);
        texts.extend([format!("{member}2"), format!("{member},{member}")]);
    }
    texts.sort();
    texts.dedup();
    texts.retain(|text| {
        !(least..=most.unwrap_or(usize::MAX)).contains(&text.chars().count())
            || members.is_some_and(|members| !members.contains(&json!(text)))
            || pattern.as_ref().is_some_and(|it| !it.is_match(text))
    });
    texts.into_iter().map(Value::from).collect()
}
