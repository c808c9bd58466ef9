//! The other commands, against `generate` on the same kinds.

use e2e::{files_in, read, succeed};

use crate::Bench;
use crate::generate::fresh;
use crate::measure::{cost, cost_ending_in, medians, within};

pub fn run(bench: &Bench) {
    let provider = e2e::yaml(&read(&bench.mappings.join("provider.yaml")));
    let schema = provider["schema"].as_str();
    let schema = bench
        .mappings
        .join(schema.expect("this section needs a schema"));
    let init = |folder: &str| {
        let mut command =
            bench.codegen(&format!("init --name drafted --mappings {folder} --schema"));
        cost(command.arg(&schema))
    };
    // The rest works on the draft, which has every resource of the provider.
    init("whole");
    succeed(&mut bench.codegen("--mappings whole --out before"));
    let examples = Vec::from_iter(
        files_in(&bench.work.path("before"), "examples")
            .iter()
            .map(|path| read(path)),
    );
    bench.work.write("objects.yaml", examples.join("---\n"));
    let example = e2e::yaml(&examples[0]);
    let subject = format!(
        "{}/{}.id",
        example["apiVersion"]
            .as_str()
            .unwrap()
            .split('/')
            .next()
            .unwrap(),
        example["kind"].as_str().unwrap()
    );
    // A field in every kind, so that no file is the same on both sides.
    bench.work.write(
        "whole/provider.yaml",
        bench.work.read("whole/provider.yaml") + "injectedFields: {benchmark: {type: string}}\n",
    );
    succeed(&mut bench.codegen("--mappings whole --out after"));

    let [generate, init, diff, explain, render] = medians([
        &|| fresh(bench, "release", "whole"),
        &|| init(&bench.unused_folder()),
        &|| cost_ending_in(&[0, 1], &bench.codegen("diff before after")),
        &|| cost(&bench.codegen(&format!("explain --mappings whole {subject}"))),
        &|| cost(&bench.codegen("render --mappings whole objects.yaml")),
    ]);
    let works = [
        (format!("`init` of all {} resources", examples.len()), init),
        ("`diff` with every kind changed".into(), diff),
        ("`explain`".into(), explain),
        ("`render` of an object per kind".into(), render),
    ];
    works
        .iter()
        .for_each(|(work, ours)| within(work, *ours, ("generate", generate), 2.0));
}
