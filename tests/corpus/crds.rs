//! Real operators' CRDs.

use e2e::built::Built;
use e2e::random::Random;
use e2e::{Project, read, yaml};
use serde_json::Value;

use crate::{corpus, generated, install_check, manifests};

/// Imports a corpus, and tries its examples and these other objects on the server and in Rust.
fn check(name: &str, kinds: usize, more: &[Value]) {
    let project = generated(name);
    let all = e2e::kinds(&corpus(name).join("mappings"));
    assert_eq!(all.len(), kinds);
    for file in e2e::files_in(&corpus(name), "mappings") {
        let mut input = yaml(&read(&file));
        if input["apiVersion"] == "apiextensions.k8s.io/v1" {
            input.as_object_mut().unwrap().remove("status");
            input["metadata"]
                .as_object_mut()
                .unwrap()
                .remove("creationTimestamp");
            let (group, plural) = (
                input["spec"]["group"].as_str().unwrap(),
                input["spec"]["names"]["plural"].as_str().unwrap(),
            );
            assert!(
                yaml(&project.output("crds", &format!("/{group}_{plural}.yaml"))) == input,
                "{}",
                file.display()
            );
        }
    }

    let mut objects = [&manifests(&format!("{name}/examples.jsonl.gz")), more].concat();
    install_check(&project, &objects, &[]);
    for kind in &all {
        objects.extend(
            kind.versions
                .iter()
                .flat_map(|version| (0..20).map(|seed| Random::new(seed).manifest(kind, version))),
        );
    }
    Built::new(&project.path(""))
        .lint()
        .document()
        .assert_round_trips(&objects);
}

#[test]
#[ignore = "corpus"]
fn the_seed_crds_and_two_service_mappings_round_trip() {
    check(
        "seed-crds",
        10,
        &Vec::from_iter(
            read(&corpus("cloudcontrol/mappings/services.yaml"))
                .split("---\n")
                .map(yaml),
        ),
    );
}

#[test]
#[ignore = "corpus"]
fn the_operator_crds_round_trip() {
    check("operator-crds", 17, &[]);
    let refused = Project::empty().run(&format!(
        "--mappings {} --out @out",
        corpus("operator-crds/not-structural").display()
    ));
    refused.fails_with(&[
        "tasks.items.properties.inline` is not structural",
        "steps.items` is not structural",
    ]);
}
