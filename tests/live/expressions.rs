//! Expressions in strings give the very bytes that OpenTofu gives. Any other would be an update.

use e2e::tofu::tofu;
use e2e::{Project, succeed};
use fastrand::Rng;
use serde_json::{Value, json};
use support::glue::descriptor::Strings;

const PIECES: [&str; 16] = [
    "a",
    "long words ",
    " ",
    "  ",
    "\\n",
    "\\t",
    "\\\"",
    "\\\\",
    "<&>",
    ": ",
    "#",
    "$${x}",
    "%%{",
    "-",
    "1",
    "é",
];

fn text(rng: &mut Rng) -> String {
    let length = if rng.u8(..8) == 0 { 60 } else { rng.usize(..5) };
    let pieces = if rng.u8(..8) == 0 {
        &PIECES[..]
    } else {
        &PIECES[..15]
    };
    format!(
        "\"{}\"",
        String::from_iter((0..length).map(|_| *rng.choice(pieces).unwrap()))
    )
}

fn constant(rng: &mut Rng, depth: u8) -> String {
    let items = 0..rng.usize(..4);
    match rng.u8(..if depth == 0 { 2 } else { 6 }) {
        0 => text(rng),
        1 => rng
            .choice([
                "null",
                "true",
                "0",
                "-3",
                "1.50",
                "1e3",
                "12345678901234567890",
            ])
            .unwrap()
            .into(),
        2 | 3 => format!(
            "[{}]",
            Vec::from_iter(items.map(|_| constant(rng, depth - 1))).join(", ")
        ),
        _ => {
            let entry = |at| format!("{}{at} = {}", rng.lowercase(), constant(rng, depth - 1));
            format!("{{{}}}", Vec::from_iter(items.map(entry)).join(", "))
        }
    }
}

#[test]
#[ignore = "live"]
fn what_is_evaluated_equals_tofu_s_result() {
    let mut rng = Rng::with_seed(1);
    let template = |at: usize| match at % 3 {
        0 => format!("${{jsonencode({})}}", constant(&mut rng, 3)),
        1 => format!("${{yamlencode({})}}", constant(&mut rng, 3)),
        _ => format!("$${{a}} ${{base64encode({})}}", text(&mut rng)),
    };
    let evaluated = |text: String| Some((Strings::Templates.evaluate(&text)?, text));
    let (ours, templates): (Vec<_>, Vec<_>) = (0..600).map(template).filter_map(evaluated).unzip();
    assert!(ours.len() > 400, "only {} were evaluated", ours.len());

    let module = Project::empty();
    module.write(
        "main.tf.json",
        json!({ "output": { "all": { "value": templates } } }).to_string(),
    );
    succeed(&mut tofu(&module.path(""), "apply -auto-approve"));
    let state: Value = serde_json::from_str(&module.read("terraform.tfstate")).unwrap();
    for (at, template) in templates.iter().enumerate() {
        assert_eq!(state["outputs"]["all"]["value"][at], ours[at], "{template}");
    }
}
