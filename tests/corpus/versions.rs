//! Freezing whole providers across real upgrades.

use std::collections::BTreeMap;

use e2e::api_server::ApiServer;
use e2e::{GeneratedKind, Project, round_trip};
use serde_json::Value;

use crate::drafts::upgraded;

pub const UPGRADES: [[&str; 2]; 2] = [
    [
        "schemas/aws-6.13.0.json.gz",
        "upjet-aws/mappings/schema.json.gz",
    ],
    [
        "schemas/google-4.84.0.json.gz",
        "schemas/google-7.33.0.json.gz",
    ],
];

/// The number of breaks for stored objects, by cause.
fn breaks(project: &Project) -> BTreeMap<String, usize> {
    let report = project.run("diff @old @out --format json").out;
    let report: Value = serde_json::from_str(&report).unwrap();
    println!("{}", report["summary"]);
    let mut counts = BTreeMap::new();
    for change in report["changes"].as_array().unwrap() {
        if change["class"] == "breaking" {
            *counts
                .entry(change["cause"].as_str().unwrap().into())
                .or_default() += 1;
        }
    }
    counts
}

/// The project after `freeze`, and its frozen kinds.
pub fn frozen([old, new]: [&str; 2]) -> (Project, Vec<GeneratedKind>) {
    let project = upgraded(old, new);
    println!("{old} to {new}, before: {:?}", breaks(&project));
    let run = project
        .run("freeze @old --next v1alpha2 --mappings @mappings")
        .ok();
    let kept = run.out.lines().filter(|line| line.contains("controller."));
    println!("{:#?}", Vec::from_iter(kept));
    project.generate().ok();
    let mut left = breaks(&project);
    let mut kinds = e2e::kinds(&project.path("mappings"));
    kinds.retain(|kind| kind.versions.len() > 1);
    println!("after freezing {} kinds: {left:?}", kinds.len());

    left.retain(|cause, _| cause != "became-secret" && cause != "kind-removed");
    assert_eq!(left, BTreeMap::new());
    (project, kinds)
}

#[test]
#[ignore = "corpus"]
fn after_freezing_only_secrets_and_removed_kinds_break_and_objects_convert_losslessly() {
    for upgrade in UPGRADES {
        let (_project, kinds) = frozen(upgrade);
        let trips = kinds
            .iter()
            .map(|kind| round_trip::check(kind, 0..20).len());
        let trips: Vec<usize> = trips.collect();
        println!("{} round trips", trips.iter().sum::<usize>());
        assert!(trips.iter().all(|count| *count > 0));
    }
}

/// Checks the frozen kinds on a real server, which also evaluates CEL.
pub fn check_on_server(kinds: &[GeneratedKind]) {
    let server = ApiServer::start();
    let admitted = kinds
        .iter()
        .map(|kind| round_trip::check_on_server(&server, kind, &round_trip::check(kind, 0..4)));
    let admitted: usize = admitted.sum();
    println!("the server admitted {admitted} objects, and what each was converted to");
    assert!(admitted > kinds.len());
}
