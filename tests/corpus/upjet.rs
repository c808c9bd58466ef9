//! Our output against upjet's.

use std::collections::BTreeSet;
use std::process::Command;

use e2e::{Project, assert_contains, program, read, succeed, yaml};
use serde_json::Value;

use crate::{corpus, generated, install_check, manifests, shared};

fn shapes_match(name: &str, project: &Project) -> String {
    succeed(
        Command::new(shared("tools/shape.py"))
            .arg(corpus(name).join("expected-shapes.json.gz"))
            .arg(project.path("out")),
    )
    .0
}

#[test]
#[ignore = "corpus"]
fn cloud_control_has_the_shape_and_the_items_of_the_go_file() {
    let project = generated("cloudcontrol");
    assert_contains(
        &shapes_match("cloudcontrol", &project),
        &["1 of 1 kinds match"],
    );
    let (go, rust) = (
        read(&corpus("cloudcontrol/zz_resource_types.go.txt")),
        project.output("v1beta1", "resource.rs"),
    );
    for item in go.split("\ntype ").skip(1) {
        let (name, body) = item.split("\n}").next().unwrap().split_once(' ').unwrap();
        if name.ends_with("Parameters") || name.ends_with("Observation") {
            let tags = BTreeSet::from_iter(
                body.split("`json:\"")
                    .skip(1)
                    .map(|tag| tag.split([',', '"']).next().unwrap().to_lowercase()),
            );
            let own = rust
                .split(&format!("pub struct {name} {{"))
                .nth(1)
                .unwrap()
                .split("\n}")
                .next()
                .unwrap();
            let fields = own.lines().filter_map(|line| {
                Some(
                    line.trim()
                        .strip_prefix("pub ")?
                        .split(':')
                        .next()?
                        .replace('_', ""),
                )
            });
            assert_eq!(BTreeSet::from_iter(fields), tags);
        } else {
            assert!(
                rust.contains(&format!("pub struct {name} "))
                    || rust.contains(&format!("pub type {name} ")),
                "{name}"
            );
        }
    }
}

/// A CRD without the three structs, its prose, and the bounds and rules that we add.
fn envelope(value: &Value) -> Value {
    const LEFT_OUT: [&str; 7] = [
        "description",
        "annotations",
        "maxItems",
        "x-kubernetes-validations",
        "forProvider",
        "initProvider",
        "atProvider",
    ];
    match value {
        Value::Array(items) => items.iter().map(envelope).collect(),
        Value::Object(members) => members
            .iter()
            .filter(|(key, _)| !LEFT_OUT.contains(&key.as_str()))
            .map(|(key, own)| (key, envelope(own)))
            .collect(),
        _ => value.clone(),
    }
}

#[test]
#[ignore = "corpus"]
fn both_envelopes_are_upjets() {
    for (scope, domain) in [
        ("Cluster", "aws.upbound.io"),
        ("Namespaced", "aws.m.upbound.io"),
    ] {
        let project = Project::empty();
        for file in ["provider.yaml", "services.yaml", "schema.json"] {
            let text = read(&corpus("cloudcontrol/mappings").join(file));
            project.write(
                &format!("mappings/{file}"),
                text.replace("aws.upbound.io", domain)
                    .replace("scope: Cluster", &format!("scope: {scope}")),
            );
        }
        let (ours, theirs) = (
            project.generated().crd("resources"),
            yaml(&read(&corpus(&format!(
                "envelopes/cloudcontrol.{domain}_resources.yaml"
            )))),
        );
        assert_eq!(envelope(&ours), envelope(&theirs));
        let rules = |crd| e2e::project::schema_at(crd, "spec")["x-kubernetes-validations"].clone();
        assert_eq!(rules(&ours), rules(&theirs));
    }
}

#[test]
#[ignore = "corpus"]
fn all_of_aws_has_upjets_shapes_installs_and_judges_every_manifest() {
    let project = generated("upjet-aws");
    assert_contains(
        &shapes_match("upjet-aws", &project),
        &["1011 of 1011 kinds match"],
    );
    let mut on_one_thread = Command::new(program("codegen"));
    succeed(
        on_one_thread
            .env("RAYON_NUM_THREADS", "1")
            .args(["--check", "--mappings"])
            .arg(corpus("upjet-aws/mappings"))
            .arg("--out")
            .arg(project.path("out")),
    );
    install_check(
        &project,
        &manifests("upjet-aws/examples.jsonl.gz"),
        &manifests("upjet-aws/incomplete.jsonl.gz"),
    );
}
