//! Inputs that invite quadratic work, at one size and at ten times that, in CPU time.

use e2e::Project;
use e2e::project::object;
use serde_json::Value;

use crate::Bench;
use crate::measure::{cost_ending_in, growth, medians};

const SIZES: [usize; 2] = [800, 8000];
const CHECK: &str = "generate --check";
const RENDER: &str = "render objects.yaml";

struct Case {
    what: &'static str,
    project: fn(usize) -> Project,
    line: &'static str,
    status: i32,
}

const CASES: [Case; 9] = [
    Case {
        what: "unknown fields",
        project: unknown_fields,
        line: CHECK,
        status: 1,
    },
    Case {
        what: "unknown resource types",
        project: unknown_types,
        line: CHECK,
        status: 1,
    },
    Case {
        what: "faults in a CRD",
        project: faulty_crd,
        line: CHECK,
        status: 1,
    },
    Case {
        what: "unknown fields in a manifest",
        project: unknown_in_manifest,
        line: RENDER,
        status: 1,
    },
    Case {
        what: "enum values",
        project: |count| allowed(count * 5, ""),
        line: "generate",
        status: 0,
    },
    Case {
        what: "enum values under a pattern",
        project: |count| allowed(count, r"pattern: '^[\w.-]{1,128}$',"),
        line: "generate",
        status: 0,
    },
    Case {
        what: "required fields in a CRD",
        project: required_crd,
        line: "generate",
        status: 0,
    },
    Case {
        what: "Refs in a chain",
        project: |count| chain(count, "peerRef: {name: NEXT}"),
        line: RENDER,
        status: 0,
    },
    Case {
        what: "Selectors in a chain",
        project: |count| chain(count, "peerSelector: {matchLabels: {is: NEXT}}"),
        line: RENDER,
        status: 0,
    },
];

/// A text for each number, in which `#` stands for that number.
fn each(count: usize, text: &str) -> String {
    (0..count)
        .map(|number| text.replace('#', &format!("{number:06}")))
        .collect()
}

fn unknown_fields(count: usize) -> Project {
    let rules = each(count, "feild_#: {required: true}, ");
    Project::thing(
        &each(count, "field_#: optional string, "),
        &format!("fields: {{{rules}}}"),
    )
}

fn unknown_types(count: usize) -> Project {
    Project::new(
        &each(count, "demo_#: {x: optional string}\n"),
        &each(count, "- {name: dmeo_#, kind: Kind#}\n"),
    )
}

fn crd(spec: &str) -> Project {
    Project::of_crd(&format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: as.x.example.org}},
          spec: {{group: x.example.org, scope: Cluster, names: {{kind: A, plural: as}}, versions: [{{name: v1, served: true,
          storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {{type: object, {spec}}}}}}}}}}}]}}}}"
    ))
}

fn faulty_crd(count: usize) -> Project {
    crd(&format!(
        "properties: {{{}}}",
        each(count, "f#: {type: strnig},\n ")
    ))
}

fn required_crd(count: usize) -> Project {
    let properties = each(
        count,
        "f#: {type: object, properties: {a#: {type: string}}},\n ",
    );
    crd(&format!(
        "required: [{}], properties: {{{properties}}}",
        each(count, "f#, ")
    ))
}

fn unknown_in_manifest(count: usize) -> Project {
    let project = Project::thing(&each(count, "field_#: optional string, "), "");
    let manifest = object(
        "Thing",
        "a",
        &format!("spec: {{forProvider: {{{}}}}}", each(count, "feild#: a, ")),
    );
    project.write("objects.yaml", format!("{manifest:#}"));
    project
}

fn allowed(count: usize, more: &str) -> Project {
    Project::thing(
        "x: optional string",
        &format!("fields: {{x: {{{more} enum: [{}]}}}}", each(count, "v#, ")),
    )
}

/// Objects that each take their value from the next, so that only the last has one to start with.
fn chain(count: usize, reference: &str) -> Project {
    let gvk = "{group: demo.example.org, version: v1, kind: Thing}";
    let keys = format!("resourceReferences: [{{tfField: peer, targetField: peer, gvk: {gvk}}}]");
    let project = Project::thing("peer: optional string", &keys);
    let link = |number: usize| -> Value {
        let next = format!("o{}", number + 1);
        let spec = if number + 1 == count {
            "peer: end".into()
        } else {
            reference.replace("NEXT", &next)
        };
        let rest = format!(
            "{{metadata: {{labels: {{is: o{number}}}}}, spec: {{forProvider: {{{spec}}}}}}}"
        );
        object("Thing", &format!("o{number}"), &rest)
    };
    let objects: Vec<_> = (0..count).map(link).collect();
    assert_eq!(project.render(&objects)[0]["configuration"]["peer"], "end");
    project
}

pub fn run(bench: &Bench) {
    for case in CASES {
        let [small, large] = SIZES.map(case.project);
        let cost = |project: &Project| {
            cost_ending_in(
                &[case.status],
                bench.codegen(case.line).current_dir(project.path("")),
            )
        };
        let [small, large] = medians([&|| cost(&small), &|| cost(&large)]);
        growth(&format!("ten times the {}", case.what), small, large);
    }
}
