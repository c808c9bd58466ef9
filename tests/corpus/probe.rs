//! `codegen probe` on the large providers: samples here, and all of each in [`whole`].

use std::process::Command;

use e2e::probed::{assert_isolated, facts, probed};
use e2e::{Project, read, soundness, succeed};
use serde_json::Value;

use crate::{corpus, shared};

const TRUTH: &str = "google-facts/truth.json";

#[test]
#[ignore = "corpus"]
fn googles_facts_agree_with_config_connectors() {
    let truth: Value = serde_json::from_str(&read(&corpus(TRUTH))).unwrap();
    let types: Vec<&str> = truth
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    let project = probed("google", &types);
    let mut score = Command::new(shared("tools/score_facts.py"));
    print!(
        "{}",
        succeed(score.arg(project.path("facts.json")).arg(corpus(TRUTH))).0
    );
}

#[test]
#[ignore = "corpus"]
fn the_clouds_reach_only_the_listener() {
    assert!(
        assert_isolated(
            "google",
            &["google_pubsub_topic", "google_compute_instance"]
        ) > 0
    );
    assert!(assert_isolated("aws", &["aws_s3_bucket", "aws_vpc"]) > 0);
}

#[test]
#[ignore = "corpus"]
fn a_type_that_crashes_is_named_and_the_others_are_probed() {
    let project = Project::empty();
    let line = e2e::probed::line(
        "google",
        &["google_storage_notification", "google_storage_hmac_key"],
    );
    let run = project.run(&line.replace("--out ", "--out @")).ok();
    e2e::assert_contains(&run.err, &["crashed", "google_storage_notification (read)"]);
    let key = &facts(&project, "facts.json")["google_storage_hmac_key"];
    assert_eq!(key["serviceHost"], "storage.googleapis.com");
}

mod whole {
    use super::*;

    /// Probes and drafts a whole provider, checks its facts, and returns the project.
    fn drafted_and_sound(provider: &str) -> Project {
        let project = Project::empty();
        let plugins = e2e::tofu::plugin_dir();
        let origin = format!("--source hashicorp/{provider} --plugin-dir {plugins}");
        project
            .run(&format!(
                "init {origin} --name {provider} --mappings @mappings"
            ))
            .ok();
        let learned = facts(&project, "mappings/facts.json");
        soundness::check(provider, &learned, 1, 6).assert_sound(provider);
        project.generated()
    }

    /// How many were right, and of how many, in each line that the outside check prints.
    fn score(project: &Project, written: &str) -> impl Fn(&str) -> (f64, f64) + use<> {
        let mut score = Command::new(shared("tools/score_drafts.py"));
        let (lines, _) = succeed(score.arg(project.path("mappings")).arg(corpus(written)));
        print!("{lines}");
        move |figure| {
            let mut words = lines
                .split_once(&format!("{figure}: "))
                .unwrap()
                .1
                .split(' ');
            let mut number = |skipped| words.nth(skipped).unwrap().parse().unwrap();
            (number(0), number(1))
        }
    }

    #[test]
    #[ignore = "corpus"]
    fn google_is_sound_and_its_drafts_have_config_connectors_names() {
        let score = score(&drafted_and_sound("google"), "config-connector/mappings");
        let (found, all) = score("user-chosen name found");
        assert!(found >= 0.65 * all);
        assert!(score("references found").0 >= 202.0);
    }

    #[test]
    #[ignore = "corpus"]
    fn aws_is_sound_and_its_drafts_have_upjets_services_and_references() {
        let score = score(&drafted_and_sound("aws"), "upjet-aws/mappings");
        let (same, all) = score("same service");
        assert!(same >= 0.86 * all);
        assert!(score("references found").0 >= 1086.0);
    }

    #[test]
    #[ignore = "corpus"]
    fn vault_and_kubernetes_are_sound() {
        drafted_and_sound("vault");
        drafted_and_sound("kubernetes");
    }
}
