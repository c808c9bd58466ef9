//! `init` against upjet's references, and `diff` against a count of two schemas' differences.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use e2e::{Project, json_lines, read, yaml};
use serde_json::Value;
use support::glue::descriptor::Field;

use crate::{corpus, drafted};

const AWS: &str = "upjet-aws/mappings/schema.json.gz";

/// The target type of each reference, by type and path, and all the types that are mapped.
fn references(mappings: &Path) -> (BTreeMap<(String, String), String>, BTreeSet<String>) {
    fn collect<'f>(fields: &'f [Field], prefix: &str, found: &mut Vec<(String, &'f Field)>) {
        for field in fields {
            found.extend(
                field
                    .reference
                    .is_some()
                    .then(|| (format!("{prefix}{}", field.terraform_name), field)),
            );
            collect(
                &field.fields,
                &format!("{prefix}{}.", field.terraform_name),
                found,
            );
        }
    }
    let all = e2e::kinds(mappings);
    let managed = all.iter().filter_map(|kind| {
        Some((
            (&kind.group, &kind.kind),
            &kind.descriptor.as_ref()?.variants[0],
        ))
    });
    let variants: HashMap<_, _> = managed.collect();
    let mut references = BTreeMap::new();
    for variant in variants.values() {
        let mut found = Vec::new();
        collect(&variant.fields, "", &mut found);
        for (path, field) in found {
            let target = &field.reference.as_ref().unwrap().targets()[0].target;
            references.insert(
                (variant.terraform_type.clone(), path),
                variants[&(&target.group, &target.kind)]
                    .terraform_type
                    .clone(),
            );
        }
    }
    (
        references,
        variants
            .values()
            .map(|variant| variant.terraform_type.clone())
            .collect(),
    )
}

#[test]
#[ignore = "corpus"]
fn proposed_references_name_upjets_targets() {
    let (theirs, mapped) = references(&corpus("upjet-aws/mappings"));
    let (mut ours, _) = references(&drafted(AWS).path("mappings"));
    ours.retain(|(terraform_type, _), _| mapped.contains(terraform_type));
    let judged = ours
        .keys()
        .filter(|site| theirs.contains_key(*site))
        .count();
    let same = ours
        .iter()
        .filter(|(site, target)| theirs.get(*site) == Some(target))
        .count();
    println!(
        "{} active proposals; {judged} on fields that upjet links too; {same} name its target; it has {}",
        ours.len(),
        theirs.len()
    );
    assert!(same * 10 >= judged * 9 && same * 3 >= theirs.len() * 2);
}

/// Every path of a raw schema, with its type. This shares no code with the generator.
fn paths(block: &Value, prefix: &str, found: &mut BTreeMap<String, String>) {
    fn of_type(expression: &Value, path: &str, found: &mut BTreeMap<String, String>) -> String {
        match expression[0].as_str() {
            None => expression.as_str().unwrap().into(),
            Some("object") => {
                for (name, member) in expression[1].as_object().unwrap() {
                    let shape = of_type(member, &format!("{path}.{name}"), found);
                    found.insert(format!("{path}.{name}"), shape);
                }
                "object".into()
            }
            Some(collection) => format!(
                "{} {}",
                collection.replace("set", "list"),
                of_type(&expression[1], path, found)
            ),
        }
    }
    let nested = |nesting: &Value| match nesting["nesting_mode"].as_str().unwrap() {
        "list" | "set" if nesting["max_items"] != 1 => "list object".to_owned(),
        "map" => "map object".into(),
        _ => "object".into(),
    };
    for (name, attribute) in block["attributes"].as_object().into_iter().flatten() {
        let path = format!("{prefix}{name}");
        let shape = match attribute.get("nested_type") {
            _ if attribute["sensitive"] == true
                && attribute["optional"] != true
                && attribute["required"] != true =>
            {
                "secret output".into()
            }
            _ if attribute["sensitive"] == true => "secret".into(),
            Some(nesting) => {
                paths(nesting, &format!("{path}."), found);
                nested(nesting)
            }
            None => of_type(&attribute["type"], &path, found),
        };
        found.insert(path, shape);
    }
    for (name, nesting) in block["block_types"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !prefix.is_empty() || *name != "timeouts")
    {
        found.insert(format!("{prefix}{name}"), nested(nesting));
        paths(&nesting["block"], &format!("{prefix}{name}."), found);
    }
}

/// Removes the lines of the entries and rules that the errors point at, as a person would.
fn follow_the_errors(project: &Project) {
    let run = project.run("--message-format json --check --mappings @mappings --out @old");
    let mut lines = BTreeMap::<_, BTreeSet<usize>>::new();
    for error in json_lines(&run.err)
        .iter()
        .filter(|error| error["severity"] == "error" && !error["file"].is_null())
    {
        lines
            .entry(error["file"].as_str().unwrap().to_owned())
            .or_default()
            .insert(error["line"].as_u64().unwrap() as usize - 1);
    }
    for (file, faulty) in lines {
        let text = read(Path::new(&file));
        let mut kept = Vec::from_iter(text.lines().map(Some));
        let all = Vec::from_iter(text.lines());
        let indent = |index: usize| all[index].len() - all[index].trim_start().len();
        for line in faulty {
            let start = if indent(line) > 8 {
                (0..line).rev().find(|index| indent(*index) == 8).unwrap()
            } else {
                line
            };
            let end = (start + 1..all.len())
                .find(|index| indent(*index) <= indent(start))
                .unwrap_or(all.len());
            kept[start..end].fill(None);
        }
        std::fs::write(
            file,
            String::from_iter(kept.into_iter().flatten().flat_map(|line| [line, "\n"])),
        )
        .unwrap();
    }
}

/// A whole provider drafted into `old`, and generated into `out` from a later schema.
pub fn upgraded(old: &str, new: &str) -> Project {
    let project = drafted(old);
    std::fs::rename(project.path("out"), project.path("old")).unwrap();
    std::fs::copy(corpus(new), project.path("mappings/schema.json.gz")).unwrap();
    // An error about a new secret points at its entry, which must stay.
    project.edit(
        "mappings/provider.yaml",
        "scope:",
        "unmarkedSecrets: plain\nscope:",
    );
    follow_the_errors(&project);
    project.generated()
}

fn upgrade(old: &str, new: &str) {
    let project = upgraded(old, new);
    let report: Value =
        serde_json::from_str(&project.run("diff @old @out --format json").out).unwrap();
    let text = project.run("diff @old @out").out;
    let summary = text.rsplit("\n\n").next().unwrap();
    println!("{old} to {new}:\n{summary}");
    assert!(
        summary
            .lines()
            .map(|line| line.len().div_ceil(80))
            .sum::<usize>()
            <= 24
    );

    let [old, new] = [old, new].map(|file| {
        let mut whole: Value = serde_json::from_str(&read(&corpus(file))).unwrap();
        whole["provider_schemas"]
            .as_object_mut()
            .unwrap()
            .values_mut()
            .next()
            .unwrap()["resource_schemas"]
            .take()
    });
    let entries = e2e::files_in(&project.path(""), "mappings")
        .into_iter()
        .filter(|path| path.extension().unwrap() == "yaml");
    let entries = Vec::from_iter(entries.flat_map(|path| {
        yaml(&read(&path))["spec"]["resources"]
            .as_array()
            .cloned()
            .unwrap_or_default()
    }));
    let mut counted = BTreeSet::new();
    for (name, before) in old.as_object().unwrap() {
        let Some(after) = new.get(name) else {
            counted.insert(format!("kind-removed {name} "));
            continue;
        };
        let overrides = &entries.iter().find(|entry| entry["name"] == *name).unwrap()["fields"];
        let [before, after] = [before, after].map(|schema| {
            let mut found = BTreeMap::new();
            paths(&schema["block"], "", &mut found);
            found.insert("id".into(), "string".into());
            found
        });
        let stays = |path: &str| {
            before.contains_key(path)
                && before.get(path) == after.get(path)
                && overrides[path]["opaque"] != true
        };
        for path in before
            .keys()
            .chain(after.keys())
            .filter(|path| path.match_indices('.').all(|(end, _)| stays(&path[..end])))
        {
            counted.extend(match (before.get(path), after.get(path)) {
                (None, Some(only)) | (Some(only), None) if only == "secret output" => None,
                (None, _) => Some(format!("added {name} {path}")),
                (_, None) => Some(format!("removed {name} {path}")),
                (Some(a), Some(b)) => {
                    (a != b && !a.starts_with("secret") && !b.starts_with("secret"))
                        .then(|| format!("type-changed {name} {path}"))
                }
            });
        }
    }

    let reported = BTreeSet::from_iter(report["changes"].as_array().unwrap().iter().filter_map(
        |change| {
            let text = |key: &str| change[key].as_str().unwrap_or_default();
            let what = match (text("cause"), text("detail").split([',', ';']).next()?) {
                (cause @ ("kind-removed" | "type-changed"), _) => cause,
                (_, what @ ("added" | "removed")) => what,
                _ => return None,
            };
            // The configuration kinds and the names of Rust types are not in the resources' schemas.
            if what != "kind-removed" && text("terraformPath").is_empty() {
                return None;
            }
            Some(format!(
                "{what} {} {}",
                text("terraformType"),
                text("terraformPath")
            ))
        },
    ));
    println!(
        "{} removals, additions and changes of type in the report, and {} in the schemas",
        reported.len(),
        counted.len()
    );
    let apart = |a: &BTreeSet<String>, b| Vec::from_iter(a.difference(b).cloned());
    assert_eq!(
        (apart(&reported, &counted), apart(&counted, &reported)),
        (vec![], vec![])
    );
}

#[test]
#[ignore = "corpus"]
fn the_report_on_an_aws_upgrade_agrees_with_the_schemas() {
    upgrade("schemas/aws-6.13.0.json.gz", AWS);
}

#[test]
#[ignore = "corpus"]
fn the_report_on_a_google_upgrade_agrees_with_the_schemas() {
    upgrade(
        "schemas/google-4.84.0.json.gz",
        "schemas/google-7.33.0.json.gz",
    );
}
