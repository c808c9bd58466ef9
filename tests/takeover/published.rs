//! What a takeover derives, against the published CRDs and a second reading of each checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use e2e::api_server::ApiServer;
use e2e::tofu::plugin_dir;
use e2e::{GeneratedKind, Project, assert_contains, files_in, kinds};
use serde_json::{Value, json};

use crate::{checkout, corpus, expected, take_over};

/// The report, and the project with the mappings. The AWS checkout's own schema is too large for some mirrors.
fn taken_over(name: &str) -> (Value, Project) {
    let schema = match name {
        "aws" => corpus("upjet-aws/mappings/schema.json.gz"),
        _ => checkout(name).join("config/schema.json"),
    };
    let (project, start) = (Project::empty(), Instant::now());
    let report = take_over(
        name,
        &project.path("mappings"),
        &["--schema", schema.to_str().unwrap()],
    );
    println!("{name}, in {:.1?}: {}", start.elapsed(), report["summary"]);
    (report, project)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Each field of a descriptor at any depth, with its Terraform path.
fn fields<'d>(holder: &'d Value, prefix: &str) -> Vec<(String, &'d Value)> {
    let with_members = |field: &'d Value| {
        let path = format!("{prefix}{}", field["name"].as_str().unwrap());
        [fields(field, &format!("{path}.")), vec![(path, field)]].concat()
    };
    items(&holder["fields"]).flat_map(with_members).collect()
}

/// The field that one of upjet's own extractors reads. `None` for a hand-written one.
fn stock_field(extractor: &str) -> Option<Value> {
    match extractor.split_once("ExtractParamPath(\"") {
        Some((_, rest)) => Some(
            rest.split('"')
                .next()?
                .replace("[0]", "")
                .replace(".0.", ".")
                .into(),
        ),
        None if extractor.ends_with("ExtractResourceID()") => Some("id".into()),
        None => extractor.is_empty().then_some(Value::Null),
    }
}

/// Gives the number of references, and the kinds that are not taken over.
fn compare_with_second_reading(name: &str, generated: &[GeneratedKind]) -> (usize, Vec<String>) {
    let by_name: BTreeMap<_, _> = generated
        .iter()
        .map(|it| ((&*it.group, &*it.kind), it))
        .collect();
    let (mut references, mut missing) = (0, Vec::new());
    for (crd, row) in expected(name) {
        let Some(descriptor) = &by_name[&(
            crd.split_once('.').unwrap().1,
            row["kind"].as_str().unwrap(),
        )]
            .descriptor
        else {
            missing.push(crd);
            continue;
        };
        let variant = &json!(descriptor)["variants"][0];
        assert_eq!(variant["terraformType"], row["terraformType"], "{crd}");
        let fields = fields(variant, "");
        let ours = fields.iter().filter_map(|(path, field)| {
            let link = field["link"].get("direct")?;
            let service = link["target"]["group"].as_str()?.split('.').next()?;
            Some((path.as_str(), (service, link)))
        });
        let ours: BTreeMap<_, _> = ours.collect();
        let theirs: BTreeMap<_, _> = items(&row["references"])
            .map(|it| (it["path"].as_str().unwrap(), it))
            .collect();
        assert_eq!(
            Vec::from_iter(ours.keys()),
            Vec::from_iter(theirs.keys()),
            "{crd}"
        );
        for (path, (service, link)) in ours {
            let (own, target) = (theirs[path], theirs[path]["target"].as_str().unwrap());
            assert_eq!(
                link["target"]["kind"],
                target.rsplit('.').next().unwrap(),
                "{crd} {path}"
            );
            assert!(
                target.split_once('/').is_none_or(|(it, _)| it == service),
                "{crd} {path}"
            );
            assert_eq!(
                (&link["refKey"], &link["selectorKey"]),
                (&own["ref"], &own["selector"]),
                "{crd} {path}"
            );
            assert_ne!(link["value"], "unsupported", "{crd} {path}");
            if let Some(field) = stock_field(own["extractor"].as_str().unwrap_or_default()) {
                assert_eq!(link["targetField"], field, "{crd} {path}");
            }
            references += 1;
        }
        let inputs: BTreeMap<_, _> = fields
            .iter()
            .filter(|(_, it)| it["presence"] != "readOnly" && it["source"].is_null())
            .cloned()
            .collect();
        for path in items(&row["notLateInitialized"]).filter_map(Value::as_str) {
            assert!(
                inputs.get(path).is_none_or(|it| it["skipLateInit"] == true),
                "{crd} {path}"
            );
        }
    }
    (references, missing)
}

/// The kinds with a break, by `diff` on the generated folder. The report must name each of its breaks.
fn broken(name: &str, project: &Project, report: &Value) -> BTreeSet<String> {
    project.generate().ok();
    let line = format!(
        "diff {} @out --format json",
        checkout(name).join("package/crds").display()
    );
    let diff: Value = serde_json::from_str(&project.run(&line).out).unwrap();
    let reported: BTreeSet<_> = items(&report["kinds"])
        .flat_map(|it| items(&it["breaks"]))
        .map(|it| it["id"].to_string())
        .collect();
    // AWS adds its conversion webhook while it is packaged.
    let is_break = |it: &&Value| {
        (it["class"] == "breaking" || it["class"] == "behaviour")
            && it["key"]["aspect"] != "conversion"
    };
    let breaks: Vec<_> = items(&diff["changes"]).filter(is_break).collect();
    assert_eq!(
        BTreeSet::from_iter(breaks.iter().map(|it| it["id"].to_string())),
        reported
    );
    breaks
        .iter()
        .map(|it| {
            it["id"]
                .as_str()
                .unwrap()
                .split([' ', '/', ':'])
                .next()
                .unwrap()
                .to_owned()
        })
        .collect()
}

fn assert_all_install(project: &Project) {
    let (server, crds) = (ApiServer::start(), files_in(&project.path("out"), "crds"));
    for some in crds.chunks(100) {
        let files = Vec::from_iter(some.iter().map(|it| format!("-f {}", it.display()))).join(" ");
        server
            .kubectl(
                &format!("create --dry-run=server --validate=false {files}"),
                "",
            )
            .unwrap();
    }
    println!("  all {} CRDs install", crds.len());
}

/// The share of top-level arguments whose description is more than the generator's own words.
fn described(generated: &[GeneratedKind]) -> f64 {
    let (mut all, mut real) = (0, 0);
    for kind in generated {
        let inputs = &kind.versions[0].schema["properties"]["spec"]["properties"]["forProvider"]["properties"];
        for field in kind
            .descriptor
            .iter()
            .flat_map(|it| &it.variants[0].fields)
            .filter(|it| it.in_parameters())
        {
            let text = inputs[&field.json_name]["description"]
                .as_str()
                .unwrap_or_default();
            all += 1;
            real += usize::from(!text.is_empty() && !text.starts_with("Terraform's `"));
        }
    }
    println!("  {real} of {all} top-level arguments are described");
    real as f64 / all as f64
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn single_packages_come_across_with_no_break() {
    for name in ["vault", "github", "template", "postgresql", "mysql"] {
        let (report, project) = taken_over(name);
        let (references, missing) =
            compare_with_second_reading(name, &kinds(&project.path("mappings")));
        println!(
            "  {} managed kinds, {references} references",
            expected(name).len()
        );
        assert_eq!(
            (missing, broken(name, &project, &report)),
            Default::default()
        );
        assert_all_install(&project);
    }
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn aws_keeps_its_kinds_and_their_prose() {
    let (report, project) = taken_over("aws");
    let generated = kinds(&project.path("mappings"));
    let (references, missing) = compare_with_second_reading("aws", &generated);
    println!(
        "  {} managed kinds, {references} references; not taken over: {missing:?}",
        expected("aws").len()
    );
    let broken = broken("aws", &project, &report);
    for (root, least) in [(".aws.m.upbound.io", 1005), (".aws.upbound.io", 997)] {
        let count = |names: &mut dyn Iterator<Item = &String>| {
            names.filter(|it| it.ends_with(root)).count()
        };
        let taken = count(&mut expected("aws").keys()) - count(&mut missing.iter());
        let whole = taken - count(&mut broken.iter());
        println!("  {root}: {whole} of {taken} have no break");
        assert!(whole >= least);
    }
    assert!(described(&generated) >= 0.85);
    assert_all_install(&project);
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn azurerm_is_described_by_its_docs() {
    let project = Project::empty();
    project
        .run(&format!(
            "schema --source hashicorp/azurerm --plugin-dir {} --out @schema.json.gz",
            plugin_dir()
        ))
        .ok();
    let docs = checkout("azurerm-docs");
    let run = project.run(&format!(
        "init --schema @schema.json.gz --name azurerm --mappings @mappings --docs {}",
        docs.display()
    ));
    print!("{}", run.ok().err);
    assert!(described(&kinds(&project.path("mappings"))) >= 0.85);
    assert_all_install(&project.generated());
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn a_taken_over_provider_is_upgraded_like_any_other() {
    let project = taken_over("postgresql").1;
    // conda-forge files every provider under HashiCorp's name.
    for file in ["mappings/provider.yaml", "mappings/schema.json"] {
        project.edit(file, "cyrilgdn/postgresql", "hashicorp/postgresql");
    }
    let project = project.kept_as_old();
    project
        .run(&format!(
            "schema --mappings @mappings --version 1.26.0 --plugin-dir {}",
            plugin_dir()
        ))
        .ok();
    project.generate().ok();
    let diff = project.run("diff @old @out").ok().out;
    assert_contains(&diff, &["alterObjectOwnership: added", "0 breaking"]);
    project
        .run("freeze @old --next v1alpha2 --mappings @mappings Database")
        .ok();
    let crd = project.generated().crd("databases");
    assert_eq!(
        Vec::from_iter(items(&crd["spec"]["versions"]).map(|it| &it["name"])),
        ["v1alpha2", "v1alpha1"]
    );
}
