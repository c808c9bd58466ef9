//! Mappings with random `fields`.

use e2e::Project;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{Judge, assert_none, generate, merge, pick, runs};

const ATTRIBUTES: &str = "text: optional string, count: required number, flag: optional bool, any: optional dynamic,
    texts: 'optional [list, string]', counts: 'optional [set, number]', tags: 'optional [map, string]',
    one: {_: list max=1, text: required string, texts: 'optional [list, string]'},
    many: {_: list min=2, text: optional string, count: required number, inner: {_: set, text: required string}}";
const ANYWHERE: &str = "[{immutable: true}, {immutable: true}, {required: true}, {required: false}, {identifier: true}, {readOnly: true},
    {sensitive: true}, {rename: in}, {rename: a-b}, {description: text}]";
const ON_TEXT: &str = r"[{pattern: '^[\w-.]+$'}, {pattern: '^\p{Alphabetic}'}, {pattern: '^\w{1,1000}$'}, {format: duration}, {format: hostname},
    {format: byte}, {format: date-time}, {format: date}, {minLength: 2}, {maxLength: 0}, {maxLength: 64}, {maxLength: 3000000},
    {maxLength: 2147483647}, {enum: [a, b]}, {enum: ['']}, {default: a}, {default: '30'}, {default: [a]}, {type: integer}, {type: boolean}]";
const ON_NUMBERS: &str = "[{type: integer}, {type: integer}, {type: string}, {format: int32}, {format: float}, {minimum: 2}, {minimum: 0.5},
    {maximum: 1}, {maximum: 9223372036854775807}, {minimum: -9223372036854775808}, {enum: [1, 2.0]}, {default: 1}, {default: 1.5}]";
const ON_LISTS: &str = "[{minItems: 1}, {minItems: 3}, {maxItems: 0}, {maxItems: 1}, {maxItems: 1000}, {maxItems: 2147483647}, {itemLimits: false}]";
const ON_BLOCKS: &str = "[{singleton: true}, {singleton: false}, {opaque: true}, {listMapKeys: [text]}, {listMapKeys: [count, text]}]";
const FIELDS: [(&str, &[&str]); 14] = [
    ("text", &[ON_TEXT]),
    ("count", &[ON_NUMBERS]),
    ("flag", &[]),
    ("any", &[]),
    ("texts", &[ON_TEXT, ON_LISTS]),
    ("counts", &[ON_NUMBERS, ON_LISTS]),
    ("tags", &[ON_TEXT]),
    ("one", &[ON_LISTS, ON_BLOCKS]),
    ("one.text", &[ON_TEXT]),
    ("one.texts", &[ON_TEXT, ON_LISTS]),
    ("many", &[ON_LISTS, ON_BLOCKS]),
    ("many.text", &[ON_TEXT]),
    ("many.count", &[ON_NUMBERS]),
    ("many.inner", &[ON_LISTS, ON_BLOCKS]),
];

fn fields(rng: &mut Rng) -> Value {
    let mut fields = json!({});
    for _ in 0..rng.u8(1..4) {
        let (path, fitting) = rng.choice(FIELDS).unwrap();
        for _ in 0..rng.u8(1..4) {
            let keys = rng.choice([fitting, &[ANYWHERE]].concat()).unwrap();
            merge(&mut fields[path], pick(rng, keys));
        }
    }
    fields
}

#[test]
#[ignore = "live"]
fn every_mapping_that_we_accept_gives_a_crd_that_installs() {
    let judge = Judge::start();
    let (mut accepted, mut not_installed) = (0, Vec::new());
    for seed in 0..runs() {
        let fields = fields(&mut Rng::with_seed(seed));
        if let Ok(crd) = generate(&Project::thing(ATTRIBUTES, &format!("fields: {fields}"))) {
            accepted += 1;
            if let Err(complaint) = judge.install(&crd) {
                not_installed.push(format!("seed {seed}: {fields}\n    {complaint:.300}"));
            }
        }
    }
    println!(
        "overrides: {} tried, {accepted} accepted, {} of those not installed",
        runs(),
        not_installed.len()
    );
    assert_none(&not_installed);
    assert!(accepted > runs() / 4);
}
