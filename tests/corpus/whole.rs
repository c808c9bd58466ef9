//! Whole providers, built. These are too slow for CI.

use e2e::built::{Built, cargo};
use e2e::read;
use serde_json::Value;
use wait4::Wait4;

use crate::{corpus, drafted, examples, generated, install_check, manifests, versions};

#[test]
#[ignore = "corpus"]
fn all_of_aws_compiles_in_bounded_memory_and_every_example_round_trips() {
    let project = generated("upjet-aws");
    let built = Built::new(&project.path(""));
    let usage = cargo(&project.path("out"))
        .args(["build", "--quiet"])
        .spawn()
        .unwrap()
        .wait4()
        .unwrap();
    println!(
        "the largest rustc took {} MB",
        usage.rusage.maxrss / 1_000_000
    );
    assert!(usage.status.success() && usage.rusage.maxrss < 4_000_000_000);
    built
        .lint()
        .assert_round_trips(&manifests("upjet-aws/examples.jsonl.gz"));
}

#[test]
#[ignore = "corpus"]
fn config_connectors_kinds_compile() {
    Built::new(&generated("config-connector").path(""))
        .lint()
        .document();
}

#[test]
#[ignore = "corpus"]
fn every_schema_gives_a_crate_that_compiles_and_crds_that_admit_their_examples() {
    let files = e2e::files_in(&corpus("schemas"), "schemas")
        .into_iter()
        .map(|path| format!("schemas/{}", path.file_name().unwrap().display()));
    for schema in files.chain(["upjet-aws/mappings/schema.json.gz".into()]) {
        let project = drafted(&schema);
        let whole: Value = serde_json::from_str(&read(&corpus(&schema))).unwrap();
        let resources = whole["provider_schemas"]
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap()["resource_schemas"]
            .as_object()
            .unwrap()
            .len();
        let examples = examples(&project);
        assert_eq!(examples.len(), resources);
        print!("{schema}: ");
        install_check(&project, &examples, &[]);
        Built::new(&project.path("")).lint();
    }
}

/// Only the services with a frozen kind are compiled. The others are as in the test above.
#[test]
#[ignore = "corpus"]
fn frozen_upgrades_install_compile_and_convert_to_objects_that_the_server_admits() {
    for upgrade in versions::UPGRADES {
        let (project, kinds) = versions::frozen(upgrade);
        install_check(&project, &[], &[]);
        versions::check_on_server(&kinds);

        let out = project.path("out");
        let pages = e2e::files_in(&out, "docs").into_iter();
        let frozen = pages.filter(|page| page.to_string_lossy().ends_with(".v1alpha1.md"));
        let mut services: Vec<_> = frozen
            .map(|page| {
                page.ancestors()
                    .nth(2)
                    .unwrap()
                    .file_name()
                    .unwrap()
                    .display()
                    .to_string()
            })
            .collect();
        services.dedup();
        let features = services.join(",");
        let args = [
            "check",
            "--quiet",
            "--no-default-features",
            "--features",
            &features,
        ];
        assert_eq!(e2e::succeed(cargo(&out).args(args)).1, "");
        println!("{} services compile", services.len());
    }
}
