//! `diff` against behaviour: whenever an object is treated differently, it fails.

use std::collections::{BTreeMap, BTreeSet};

use codegen::cli::Status;
use e2e::admission::objection;
use e2e::project::object;
use e2e::random::Random;
use e2e::{GeneratedKind, Project, json_lines, yaml};
use fastrand::Rng;
use serde_json::{Value, json};
use support::glue::State;

const OBJECTS: u64 = 10;

/// Where an option goes: among the attributes, in `fields`, in the references or in the entry.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Attributes,
    Field(&'static str),
    References,
    Entry,
}
use Part::{Attributes, Entry, Field, References};

/// Each is a choice between options. Most projects take the first, and an empty one adds nothing.
#[rustfmt::skip]
const CHOICES: &[(Part, &[&str])] = &[
    (Attributes, &["name: required string", "name: optional string"]),
    (Attributes, &["size: optional number", "size: required number", "size: computed number", "size: optional string", ""]),
    (Attributes, &["force: optional bool", "force: required bool", ""]),
    (Attributes, &["tier: optional string", "tier: optional computed string", "tier: required string", ""]),
    (Attributes, &["project: optional string", "project: required string"]),
    (Attributes, &["owner: optional string", "owner: required string"]),
    (Attributes, &["labels: 'optional [map, string]'", ""]),
    (Attributes, &["zones: 'optional [list, string]'", "zones: 'optional [set, string]'", ""]),
    (Attributes, &["pin: optional sensitive string", "pin: optional string", "pin: optional write_only string", "pin: required sensitive string", ""]),
    (Attributes, &["seal: computed sensitive string", "seal: computed string", "seal: 'computed sensitive [list, string]'", ""]),
    (Attributes, &["", "fresh: optional string", "fresh: required string", "fresh: computed string"]),
    (Attributes, &[
        "disk: {_: list max=1, kind: optional string, code: computed sensitive string}",
        "disk: {_: list, kind: optional string, code: computed sensitive string}",
        "disk: {_: list max=1, kind: required string, code: computed sensitive string}",
        "disk: {_: list max=1, kind: optional string}",
    ]),
    (Attributes, &[
        "rule: {_: list, days: optional number, label: optional string}",
        "rule: {_: list, days: required number, label: optional string}",
        "rule: {_: list, days: optional number, label: required string}",
        "rule: {_: list, days: optional number, label: optional string, more: required bool}",
        "rule: {_: list min=1, days: optional number, label: optional string}",
    ]),
    (Field("size"), &["", "maximum: 50", "minimum: 50", "default: 7", "rename: count", "type: integer", "type: string", "required: true", "readOnly: true", "identifier: true"]),
    (Field("force"), &["", "default: true", "default: false", "removed: bool", "type: string", "lateInitialize: false"]),
    (Field("tier"), &["", "enum: [a, b]", "enum: [a]", "default: a", "maxLength: 6", "sensitive: true", "rename: fresh", "description: Text."]),
    (Field("fresh"), &["", "default: x", "rename: tier"]),
    (Field("zones"), &["", "maxItems: 1", "minItems: 1", "default: [z]"]),
    (Field("pin"), &["", "sensitive: false", "sensitive: true"]),
    (Field("seal"), &["", "sensitive: false", "sensitive: true"]),
    (Field("disk"), &["", "singleton: false", "singleton: true"]),
    (Field("disk.kind"), &["", "default: ssd", "required: true", "rename: sort"]),
    (Field("rule"), &["", "opaque: true", "listMapKeys: [label]", "maxItems: 1"]),
    (Field("rule.days"), &["", "default: 3", "required: true", "maximum: 30"]),
    (References, &[
        "", "{tfField: owner, gvk: TARGET}", "{tfField: owner, gvk: TARGET, targetField: url}",
        "{tfField: owner, gvk: TARGET, valueTemplate: 'o/{{value}}'}", "{tfField: owner, gvk: TARGET, key: bossRef}",
    ]),
    (References, &["", "{tfField: rule.label, gvk: TARGET}", "{tfField: rule.label, gvk: TARGET, targetField: url}"]),
    (Entry, &["", "directives: [force]", "directives: [tier]", "directives: [fresh]"]),
    (Entry, &["", "ignoredFields: [force]", "ignoredFields: [seal]", "ignoredFields: [disk]", "ignoredFields: [fresh]"]),
    (Entry, &["", "idTemplate: '{{project}}/{{name}}'", "idTemplate: '{{name}}'", "idTemplate: '[{{tier}}|x]/{{name}}'"]),
    (Entry, &["", "metadataMapping: {name: name}", "metadataMapping: {labels: labels}", "metadataMapping: {name: name, nameValueTemplate: 'n-{{value}}'}"]),
    (Entry, &["", "resourceID: {targetField: name}", "resourceID: {targetField: tier}", "serverGeneratedIDField: url"]),
    (Entry, &["", "containers: [{type: project, tfField: project}]", "containers: [{type: folder, tfField: project}]", "containers: [{type: project, tfField: project, valueTemplate: 'p/{{value}}'}]"]),
    (Entry, &["", "shortNames: [th]", "skipImport: true"]),
];

/// The option that each of the choices takes.
#[derive(Clone)]
struct Design(Vec<usize>);

impl Design {
    fn random(rng: &mut Rng) -> Self {
        let mut pick = |options: &[&str]| match rng.u8(..5) {
            0 => rng.usize(..options.len()),
            _ => 0,
        };
        Self(CHOICES.iter().map(|(_, options)| pick(options)).collect())
    }

    fn changed(&self, rng: &mut Rng) -> Self {
        let mut changed = self.clone();
        for _ in 0..rng.usize(1..=3) {
            let choice = rng.usize(..CHOICES.len());
            let count = CHOICES[choice].1.len();
            changed.0[choice] = (self.0[choice] + rng.usize(1..count)) % count;
        }
        changed
    }

    fn options(&self) -> impl Iterator<Item = (Part, &'static str)> {
        let chosen = CHOICES.iter().zip(&self.0);
        let chosen = chosen.map(|((part, options), option)| (*part, options[*option]));
        chosen.filter(|(_, text)| !text.is_empty())
    }

    fn joined(&self, wanted: Part) -> String {
        let own = self.options().filter(|(part, _)| *part == wanted);
        own.map(|(_, text)| format!("{text}, ")).collect()
    }

    fn entry(&self) -> String {
        let fields = self.options().filter_map(|(part, text)| match part {
            Field(path) => Some(format!("{path}: {{{text}}}, ")),
            _ => None,
        });
        let target = "{group: demo.example.org, version: v1, kind: Target}";
        format!(
            "- {{name: demo_thing, kind: Thing, {} fields: {{{}}}, resourceReferences: [{}]}}",
            self.joined(Entry),
            fields.collect::<String>(),
            self.joined(References).replace("TARGET", target)
        )
    }

    /// `None` if the choices contradict each other.
    fn generated(&self) -> Option<Side> {
        let project = Project::new(
            &format!(
                "{{demo_target: {{url: computed string}}, demo_thing: {{{} url: computed string}}}}",
                self.joined(Attributes)
            ),
            &format!("{}\n- {{name: demo_target, kind: Target}}", self.entry()),
        );
        if project.generate().status != Status::Success {
            return None;
        }
        let mut kinds = e2e::kinds(&project.path("mappings")).into_iter();
        let kind = kinds.find(|own| own.kind == "Thing")?;
        Some(Side { project, kind })
    }
}

struct Side {
    project: Project,
    kind: GeneratedKind,
}

impl Side {
    /// What Terraform is told about an object. `None` if the CRD or the run-time code refuses it.
    fn meaning(&self, thing: &Value) -> Option<Value> {
        if objection(&self.kind.versions[0].schema, thing).is_some() {
            return None;
        }
        let target = "{metadata: {annotations: {crossplane.io/external-name: t1}}, status: {atProvider: {url: u1}}}";
        let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: default}, data: {k: cA==}}";
        let objects = [thing.clone(), object("Target", "t", target), yaml(secret)];
        let run = self.project.try_render(&objects);
        (run.status == Status::Success).then(|| as_text(json_lines(&run.out).remove(0)))
    }

    /// The keys that are published for a state in which every attribute has a value.
    fn connection_keys(&self) -> BTreeSet<String> {
        let schema: Value =
            serde_json::from_str(&self.project.read("mappings/schema.json")).unwrap();
        let resources = &schema["provider_schemas"]["registry.terraform.io/test/demo"];
        let state = full_state(&resources["resource_schemas"]["demo_thing"]["block"]);
        let variant = &self.kind.descriptor.as_ref().unwrap().variants[0];
        let details =
            variant.connection_details(&State::from_values(serde_json::from_value(state).unwrap()));
        details.expose().keys().cloned().collect()
    }
}

/// Terraform converts between scalars, so `7` and `"7"` say the same.
fn as_text(value: Value) -> Value {
    match value {
        Value::Object(members) => members
            .into_iter()
            .map(|(key, own)| (key, as_text(own)))
            .collect(),
        Value::Array(items) => items.into_iter().map(as_text).collect(),
        Value::Bool(_) | Value::Number(_) => value.to_string().into(),
        Value::String(_) | Value::Null => value,
    }
}

fn full_state(block: &Value) -> Value {
    let mut state = json!({});
    for (name, attribute) in block["attributes"].as_object().into_iter().flatten() {
        state[name] = match attribute["type"][0].as_str() {
            Some("map") => json!({ "k": "1" }),
            Some(_) => json!(["1"]),
            None => json!("1"),
        };
    }
    for (name, nested) in block["block_types"].as_object().into_iter().flatten() {
        state[name] = json!([full_state(&nested["block"])]);
    }
    state
}

fn random_thing(seed: u64, kind: &GeneratedKind) -> Value {
    let mut rng = Rng::with_seed(seed);
    let mut thing = object("Thing", "x", "{status: {atProvider: {url: u2}}}");
    let mut parameters = Random::parameters(seed, rng.f64(), kind);
    for (key, value) in parameters.as_object_mut().unwrap() {
        if key.ends_with("SecretRef") {
            *value = json!({ "name": "s", "key": "k" });
        }
    }
    let schema = &kind.versions[0].schema["properties"]["spec"]["properties"]["forProvider"];
    for key in ["ownerRef", "bossRef"] {
        if schema["properties"][key].is_object() && rng.bool() {
            parameters[key] = json!({ "name": "t" });
            parameters.as_object_mut().unwrap().remove("owner");
        }
    }
    thing["spec"]["forProvider"] = parameters;
    for (key, value) in [
        ("example.org/force", "true"),
        ("example.org/tier", "a"),
        ("example.org/fresh", "f"),
        ("example.org/project-id", "p1"),
        ("example.org/folder-id", "f1"),
        ("crossplane.io/external-name", "e1"),
    ] {
        if rng.bool() {
            thing["metadata"]["annotations"][key] = value.into();
        }
    }
    thing["metadata"]["labels"] = json!({ "team": "a" });
    thing
}

/// How the new side treats something differently, if it does.
fn effect(seed: u64, old: &Side, new: &Side) -> Option<(&'static str, Value)> {
    if !old.connection_keys().is_subset(&new.connection_keys()) {
        return Some(("loses a key", Value::Null));
    }
    (0..OBJECTS).find_map(|number| {
        let thing = random_thing(seed * OBJECTS + number, &old.kind);
        let before = old.meaning(&thing)?;
        match new.meaning(&thing) {
            None => Some(("is refused", thing)),
            Some(after) if after != before => Some(("renders differently", json!([before, after]))),
            Some(_) => None,
        }
    })
}

/// `DIFF_SEEDS` tries more.
#[test]
fn diff_fails_whenever_an_object_renders_differently_is_refused_or_loses_a_connection_key() {
    let seeds = std::env::var("DIFF_SEEDS").map_or(150, |seeds| seeds.parse().unwrap());
    let mut counts = BTreeMap::<&str, u64>::new();
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let design = Design::random(&mut rng);
        let changed = design.changed(&mut rng);
        let Some((old, new)) = design
            .generated()
            .and_then(|old| Some((old, changed.generated()?)))
        else {
            continue;
        };
        let old_out = old.project.path("out");
        let run = new.project.run(&format!("diff {} @out", old_out.display()));
        assert!(run.err.is_empty(), "seed {seed}: {}", run.err);
        let outcome = match (effect(seed, &old, &new), run.status) {
            (Some((effect, witness)), Status::Success) => panic!(
                "seed {seed}: an object {effect}: {witness}\n{}\n{}\n{}\n{}\n{}",
                design.joined(Attributes),
                design.entry(),
                changed.joined(Attributes),
                changed.entry(),
                run.out
            ),
            (Some((effect, _)), _) => effect,
            (None, Status::Success) => "passes",
            (None, _) => "fails with no effect seen",
        };
        *counts.entry(outcome).or_default() += 1;
    }
    println!("{counts:?}");
    for outcome in ["renders differently", "is refused", "loses a key", "passes"] {
        assert!(counts[outcome] > seeds / 50, "{counts:?}");
    }
}
