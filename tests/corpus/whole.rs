//! Whole providers, built. These are too slow for CI.

use std::collections::BTreeSet;
use std::path::Path;

use e2e::api_server::{ApiServer, eventually};
use e2e::built::{Built, cargo};
use e2e::{Project, read};
use serde_json::{Value, json};
use wait4::Wait4;

use crate::validate::{aws_examples, refused_by_aws};
use crate::{corpus, drafted, examples, generated, install_check, manifests, versions};

#[test]
#[ignore = "corpus"]
fn all_of_aws_compiles_in_bounded_memory_and_every_example_round_trips() {
    let project = aws_with_facts();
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
        let is_managed = |it: &&Value| {
            !["ClusterProviderConfig", "ProviderConfigUsage"]
                .contains(&it["kind"].as_str().unwrap())
        };
        assert_eq!(examples.iter().filter(is_managed).count(), resources);
        print!("{schema}: ");
        install_check(&project, &examples, &[]);
        Built::new(&project.path("")).lint();
    }
}

#[test]
#[ignore = "corpus"]
fn frozen_upgrades_install_compile_and_convert_to_objects_that_the_server_admits() {
    for upgrade in versions::UPGRADES {
        let (project, kinds) = versions::frozen(upgrade);
        install_check(&project, &[], &[]);
        versions::check_on_server(&kinds);
        Built::new(&project.path("")).lint();
    }
}

/// upjet's AWS mappings with facts, generated. `AWS_FACTS` may name the file of an earlier probe.
fn aws_with_facts() -> Project {
    let project = Project::empty();
    for (path, bytes) in e2e::project::tree(&corpus("upjet-aws/mappings")) {
        project.write(&format!("mappings/{path}"), bytes);
    }
    if let Ok(facts) = std::env::var("AWS_FACTS") {
        project.write("mappings/facts.json", read(Path::new(&facts)));
        project.edit(
            "mappings/provider.yaml",
            "scope:",
            "facts: facts.json\nscope:",
        );
    } else {
        let plugins = e2e::tofu::plugin_dir();
        project
            .run(&format!(
                "probe --mappings @mappings --plugin-dir {plugins}"
            ))
            .ok();
    }
    project.generated()
}

#[test]
#[ignore = "corpus"]
fn with_facts_aws_installs_and_refuses_only_examples_that_the_provider_refuses() {
    let project = aws_with_facts();
    let (mut examples, hiding) = aws_examples();
    let by_provider = refused_by_aws(&examples);
    examples.extend(hiding);

    let server = ApiServer::start();
    let crds = e2e::files_in(&project.path("out"), "crds");
    let all = Vec::from_iter(crds.iter().map(|path| read(path))).join("---\n");
    server
        .kubectl("create --validate=false -f -", &all)
        .unwrap();
    // Only established kinds are listed.
    eventually(|| {
        let served = server.kubectl("api-resources -o name", "")?;
        match served.matches(".upbound.io").count() {
            count if count == crds.len() => Ok(()),
            count => Err(format!("{count} kinds are served")),
        }
    });

    let mut documents = String::new();
    for (number, example) in examples.iter_mut().enumerate() {
        example["metadata"] = json!({ "name": format!("example-{number}") });
        documents.push_str(&format!("---\n{example}\n"));
    }
    let errors = server
        .kubectl("create --dry-run=server --validate=false -f -", &documents)
        .unwrap_err();
    let is_refused = |number: &usize| errors.contains(&format!("\"example-{number}\" is invalid"));
    let at_admission = BTreeSet::from_iter((0..examples.len()).filter(is_refused));
    let failures = errors
        .lines()
        .filter(|line| line.starts_with("Error from") || line.starts_with("The "));
    assert_eq!(failures.count(), at_admission.len(), "{errors}");
    println!(
        "{} CRDs, {} examples: the provider refuses {}, and admission {}",
        crds.len(),
        examples.len(),
        by_provider.len(),
        at_admission.len()
    );
    let wrongly = Vec::from_iter(at_admission.difference(&by_provider));
    assert!(wrongly.is_empty(), "{wrongly:?}\n{errors}");
}
