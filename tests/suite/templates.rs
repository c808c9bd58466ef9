//! The template language.

use std::convert::Infallible;

use e2e::{json_lines, read, repository};
use fastrand::Rng;
use serde_json::{Value, json};
use support::glue::template::Template;

fn expand(template: &Template, values: &Value) -> Option<String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map(String::from)
            .or(value.as_number().map(ToString::to_string))
    };
    template
        .expand(|name| Ok::<_, Infallible>(text(&values[name])))
        .ok()
}

/// The cases are model-written, from a reading of Config Connector's source.
#[test]
fn the_stated_cases_hold() {
    let cases = json_lines(&read(&repository("tests/fixtures/template-cases.jsonl")));
    assert_eq!(cases.len(), 125);
    for case in cases {
        let template = Template::parse(case["template"].as_str().unwrap()).ok();
        match case["input"].as_str() {
            Some(input) => assert_eq!(
                template.unwrap().extract(input),
                case["extracts"].as_str(),
                "{case}"
            ),
            None => assert_eq!(
                template
                    .and_then(|template| expand(&template, &case["values"]))
                    .as_deref(),
                case["expands"].as_str(),
                "{case}"
            ),
        }
    }
}

fn soup(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(1..=most))
        .map(|_| *rng.choice(pieces).unwrap())
        .collect()
}

const SYNTAX: [&str; 15] = [
    "\\",
    "{{",
    "}}",
    "{",
    "[",
    "]",
    "|",
    "?",
    "/",
    "a",
    "é",
    "{{a}}",
    "{{b?}}",
    "{{value}}",
    ".",
];

#[test]
fn any_text_parses_or_is_refused_and_values_stay_inert() {
    let mut rng = Rng::with_seed(1);
    let mut expanded = 0;
    for _ in 0..20_000 {
        let text = soup(&mut rng, &SYNTAX, 10);
        let Ok(template) = Template::parse(&text) else {
            continue;
        };
        assert_eq!(
            serde_json::from_value::<Template>(json!(template)).unwrap(),
            template
        );
        let hostile = soup(&mut rng, &SYNTAX, 4);
        let [plain, odd] =
            ["§", &hostile].map(|value| expand(&template, &json!({ "a": value, "value": value })));
        assert_eq!(
            odd,
            plain.map(|plain| plain.replace('§', &hostile)),
            "{text}"
        );
        expanded += usize::from(odd.is_some());
        assert!(
            template
                .extract(&hostile)
                .is_none_or(|part| hostile.contains(part))
        );
    }
    assert!(expanded > 1000);
}

#[test]
fn any_text_can_be_written_as_a_literal() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..5_000 {
        let text = soup(&mut rng, &["|", "[", "]", "\\", "a", "é"], 8);
        let template = Template::parse(&Template::literal(&text)).unwrap();
        assert_eq!(expand(&template, &json!({})), Some(text));
    }
}

#[test]
fn extraction_undoes_expansion() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..5_000 {
        let mut segments = Vec::from_iter(
            (0..rng.usize(..5))
                .map(|_| *rng.choice(&["{{a}}", "things", "x.{{a}}", "v1?q"]).unwrap()),
        );
        segments.retain(|_| rng.u8(..8) > 0);
        segments.insert(0, "root");
        segments.insert(rng.usize(1..=segments.len()), "{{value}}");
        let template = Template::parse(&segments.join("/")).unwrap();
        let [a, value] = [(); 2].map(|()| soup(&mut rng, &["a", "|", "[", ".", "é", "{{a}}"], 4));
        let id = expand(&template, &json!({ "a": a, "value": value })).unwrap();
        assert_eq!(template.extract(&id), Some(value.as_str()), "{template}");

        // With the other values known, any of them may hold the separator.
        let (a, value) = (format!("{a}/x"), format!("y/{value}"));
        let id = expand(&template, &json!({ "a": a, "value": value })).unwrap();
        assert_eq!(
            template.solve(&id, "value", |_| Some(a.clone())),
            Some(value.as_str()),
            "{template}"
        );
    }
}

#[test]
fn hostile_templates_are_refused_or_end() {
    assert!(Template::parse(&"[".repeat(100)).is_err());
    assert!(Template::parse(&"a".repeat(5000)).is_err());
    let ambiguous = Template::parse(&format!("x{}{{{{value}}}}!", "{{a}}".repeat(30))).unwrap();
    assert_eq!(ambiguous.extract(&"x".repeat(200)), None);
    let choices = Template::parse(&format!("{}{{{{value}}}}", "[a|b]".repeat(60))).unwrap();
    assert_eq!(choices.solve("c", "value", |_| None), None);
}
