//! A conversion annotation that is not as it was written never lets a resource be reset.

use std::sync::LazyLock;

use e2e::project::object;
use e2e::round_trip::converted;
use e2e::{Project, assert_contains, upgrade, yaml};
use serde_json::{Value, json};
use support::glue::Descriptor;
use support::glue::conversion::Unsent;

const MEMORY: &str = "example.org/conversion";
/// What releases before 0.2.0 wrote for `tier: c`.
const WITHOUT_CHECKSUM: &str = r#"{"format":1,"versions":{"v1":{"in":{"spec":{"in":{"forProvider":{"in":{"tier":{"only":"c"}}}}}}}}}"#;

static THING: LazyLock<Descriptor> = LazyLock::new(|| upgrade::frozen().descriptor("things"));

fn stored(parameters: &str) -> Value {
    let spec = format!("spec: {{forProvider: {{{parameters}}}}}");
    converted(&THING, &object("Thing", "x", &spec), "v2")
}

fn memory_of(thing: &Value) -> &str {
    thing["metadata"]["annotations"][MEMORY].as_str().unwrap()
}

fn with_memory(thing: &Value, memory: impl Into<Value>) -> Value {
    let mut thing = thing.clone();
    thing["metadata"]["annotations"][MEMORY] = memory.into();
    thing
}

fn is_damaged(thing: &Value) -> bool {
    let unsent = THING.unsent(thing);
    unsent.iter().any(|it| matches!(it, Unsent::Damaged { .. }))
}

fn is_blocked(thing: &Value) -> bool {
    THING.unsent(thing).iter().any(Unsent::blocks_changes)
}

#[test]
fn each_form_of_damage_blocks_changes_until_the_annotation_is_removed() {
    let thing = stored("name: n, tier: c");
    let mut forms = ["", " ", "{", "{}", "null", "[]", "5", r#"{"v1": 5}"#]
        .map(String::from)
        .to_vec();
    forms.extend([r#"{"format": 1}"#.into(), "[".repeat(100_000)]);
    for good in [memory_of(&thing), WITHOUT_CHECKSUM] {
        forms.extend((0..good.len()).map(|length| good[..length].into()));
        for (from, to) in [
            (r#""c""#, "7"),
            (r#""c""#, "1e999"),
            (r#""c""#, "null"),
            (r#""format":1"#, r#""format":2"#),
            ("versions", "version"),
            ("only", "Only"),
            ("forProvider", "forprovider"),
            ("\"", "'"),
        ] {
            forms.push(good.replace(from, to));
        }
    }
    for form in forms {
        let damaged = with_memory(&thing, form.as_str());
        assert!(is_damaged(&damaged) && is_blocked(&damaged), "{form}");
        // A write through the old version does not launder it.
        let rewritten = converted(&THING, &converted(&THING, &damaged, "v1"), "v2");
        assert!(is_damaged(&rewritten), "{form}");
        assert_eq!(rewritten["spec"], thing["spec"]);
        assert!(!is_blocked(&with_memory(&rewritten, Value::Null)));
    }
    let advice = THING.unsent(&with_memory(&thing, ""))[0].to_string();
    assert_contains(&advice, &[MEMORY, "is damaged", "remove the annotation"]);
}

#[test]
fn an_annotation_that_was_only_saved_differently_is_read() {
    let thing = stored("name: n, tier: c");
    for good in [memory_of(&thing), WITHOUT_CHECKSUM] {
        let parsed: Value = serde_json::from_str(good).unwrap();
        let pretty = format!("{parsed:#}");
        for form in [
            json!(good),
            json!(format!("\u{feff}{good}\n")),
            json!(pretty.replace('\n', "\r\n")),
            json!(good.replace(r#""format":1"#, r#""format":1.0"#)),
            json!(good.replace(r#""c""#, r#""\u0063""#)),
            parsed,
        ] {
            let saved = with_memory(&thing, form);
            assert_eq!(THING.unsent(&saved), THING.unsent(&thing));
            let old = converted(&THING, &saved, "v1");
            assert_eq!(old["spec"]["forProvider"], yaml("{name: n, tier: c}"));
        }
    }
}

#[test]
fn the_readable_part_of_a_damaged_annotation_is_restored_and_its_text_is_kept() {
    let thing = stored("name: n, gone: g");
    let text = memory_of(&thing).replace(r#""versions":{"#, r#""versions":{"v0":7,"#);
    let old = converted(&THING, &with_memory(&thing, text.as_str()), "v1");
    assert_eq!(old["spec"]["forProvider"]["gone"], "g");
    let memory: Value = serde_json::from_str(memory_of(&old)).unwrap();
    assert_eq!(memory["damaged"], text);
}

#[test]
fn damage_on_the_way_in_through_the_old_version_blocks_too() {
    let mut new = stored("name: n");
    new["spec"]["forProvider"]["fresh"] = "f".into();
    let old = converted(&THING, &new, "v1");
    let cut = with_memory(&old, &memory_of(&old)[1..]);
    assert!(is_damaged(&converted(&THING, &cut, "v2")));
}

#[test]
fn a_random_edit_is_either_noticed_or_changes_nothing() {
    // None of these blocks changes by itself.
    let thing = stored("gone: g, zones: [a, a], rule: [{legacy: l, port: 50}], count: '7.0'");
    assert!(!is_blocked(&thing));
    let (good, original) = (memory_of(&thing), converted(&THING, &thing, "v1"));
    let mut noticed = 0;
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = good.as_bytes().to_vec();
        let start = random.usize(..text.len());
        let end = text
            .len()
            .min(start + random.usize(..12) * random.usize(..3));
        let inserted = random.choice(["", "", " ", "1", "x", "\"", "}", ","]);
        text.splice(start..end, inserted.unwrap().bytes());
        let edited = with_memory(&thing, String::from_utf8(text).unwrap());
        if is_blocked(&edited) {
            noticed += 1;
        } else {
            assert_eq!(converted(&THING, &edited, "v1"), original, "seed {seed}");
        }
    }
    assert!((2000..3000).contains(&noticed), "{noticed}");
}

#[test]
fn a_value_that_a_later_release_could_hold_still_blocks_until_it_is_set() {
    let project = Project::thing("size: optional number", "").kept_as_old();
    project.set_thing("size: optional number", "fields: {size: {maximum: 10}}");
    project
        .run("freeze @old --next v2 --mappings @mappings")
        .ok();
    let old = object("Thing", "x", "spec: {forProvider: {size: 50}}");
    let project = project.generated();
    let mut thing = converted(&project.descriptor("things"), &old, "v2");

    project.edit("mappings/things.yaml", "maximum: 10", "maximum: 100");
    let relaxed = project.generated().descriptor("things");
    let unsent = relaxed.unsent(&thing);
    assert!(unsent[0].blocks_changes());
    assert_contains(&unsent[0].to_string(), &["spec.forProvider.size of v2"]);
    thing["spec"]["forProvider"]["size"] = 50.into();
    assert_eq!(relaxed.unsent(&thing), []);
}
