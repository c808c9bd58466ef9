//! Real providers judge the structure of our configurations.

use std::path::Path;

use e2e::random::Random;
use e2e::tofu::{module, tofu};
use e2e::{Project, json_lines};
use serde_json::{Value, json};

use crate::{corpus, manifests};

/// The titles of complaints about arguments, types and nesting. Any other is about a value.
const STRUCTURAL: [&str; 11] = [
    "Unsupported",
    "Extraneous",
    "Missing required",
    "Incorrect",
    "Insufficient",
    "Too many",
    "Duplicate",
    "Invalid or unknown key",
    "Value for unconfigurable",
    "Invalid Configuration for Read-Only",
    "Invalid resource type",
];

/// Values that `render` cannot know become values that Terraform does not know either.
fn with_unknowns(value: &Value) -> Value {
    match value {
        Value::String(text) if text == "(unresolved)" || text == support::glue::MASK => {
            "${var.unknown}".into()
        }
        Value::Array(items) => items.iter().map(with_unknowns).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key, with_unknowns(member)))
            .collect(),
        _ => value.clone(),
    }
}

/// The structural faults, sorted.
fn validate(mappings: &Path, provider: &str, version: &str, objects: &[Value]) -> Vec<String> {
    let project = Project::empty();
    project.write(
        "objects.yaml",
        String::from_iter(objects.iter().map(|object| format!("---\n{object}\n"))),
    );
    let meanings = json_lines(
        &project
            .run(&format!(
                "render --format json --mappings {} @objects.yaml",
                mappings.display()
            ))
            .ok()
            .out,
    );
    assert_eq!(meanings.len(), objects.len());
    let mut document = json!({ "variable": { "unknown": {} } });
    for (number, meaning) in meanings.iter().enumerate() {
        document["resource"][meaning["terraformType"].as_str().unwrap()][format!("r{number}")] =
            with_unknowns(&meaning["configuration"]);
    }
    let folder = module(provider, version, document);
    let report: Value = serde_json::from_slice(
        &tofu(&folder.path(""), "validate -json")
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();

    let errors = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|diagnostic| diagnostic["severity"] == "error");
    let (structural, others): (Vec<_>, Vec<_>) = errors.partition(|error| {
        // "All of a, b must be specified" is a rule between values, which no schema shows.
        let is_between_values = error["detail"]
            .as_str()
            .unwrap()
            .contains("must be specified");
        // Nor does a schema show the item limits of an attribute, only those of a block.
        let is_length = error["summary"] == "Too many list items";
        STRUCTURAL
            .iter()
            .any(|title| error["summary"].as_str().unwrap().starts_with(title))
            && !is_between_values
            && !is_length
    });
    println!(
        "{provider}: {} configurations, {} complaints about values",
        meanings.len(),
        others.len()
    );
    let mut faults = Vec::from_iter(structural.iter().map(|error| {
        let terraform_type = error["snippet"]["context"]
            .as_str()
            .unwrap()
            .split('.')
            .nth(1)
            .unwrap();
        format!("{terraform_type}: {}", error["detail"].as_str().unwrap())
    }));
    faults.sort();
    faults
}

#[test]
#[ignore = "corpus"]
fn the_aws_provider_takes_every_example_that_its_mapping_lets_be_whole() {
    // These entries hide a required input and feed it from nowhere, and `generate` warns of each.
    let hidden = [
        ("aws_bedrockagentcore_api_key_credential_provider", "name"),
        ("aws_bedrockagentcore_oauth2_credential_provider", "name"),
        ("aws_bedrockagentcore_workload_identity", "name"),
        (
            "aws_eks_identity_provider_config",
            "identity_provider_config_name",
        ),
    ];
    let expected = hidden.map(|(resource, name)| {
        format!("{resource}: The argument \"{name}\" is required, but no definition was found.")
    });
    let (mappings, mut examples) = (
        corpus("upjet-aws/mappings"),
        manifests("upjet-aws/examples.jsonl.gz"),
    );
    assert_eq!(validate(&mappings, "aws", "6.34.0", &examples), expected);

    // Once the entries say that the input is the external name, all pass.
    let mended = Project::empty();
    for (path, bytes) in e2e::project::tree(&mappings) {
        mended.write(&path, bytes);
    }
    mended.edit(
        "bedrockagentcore.yaml",
        "    fields:\n      name:\n        readOnly: true\n",
        "    metadataMapping: {name: name}\n    fields:\n",
    );
    mended.edit(
        "eks.yaml",
        "ignoredFields:\n    - oidc.identity_provider_config_name",
        "metadataMapping: {name: oidc.identity_provider_config_name}",
    );
    examples.retain(|example| {
        let version = example["apiVersion"].as_str().unwrap();
        version.starts_with("bedrockagentcore.") || version.starts_with("eks.")
    });
    assert_eq!(
        validate(&mended.path(""), "aws", "6.34.0", &examples),
        [""; 0]
    );
}

#[test]
#[ignore = "corpus"]
fn the_google_provider_takes_a_filled_in_object_of_every_kind() {
    let all = e2e::kinds(&corpus("config-connector/mappings"));
    let filled = all.iter().map(|kind| {
        let mut parameters = Random::parameters(1, 1.0, kind);
        let (mut object, descriptor) = (kind.example.clone(), kind.descriptor.as_ref().unwrap());
        let variant = &descriptor.variants[0];
        keep_own(
            &variant.fields,
            &mut parameters,
            &object["spec"]["forProvider"],
        );
        for rival in variant.fields.iter().filter(|field| {
            variant
                .parents
                .iter()
                .skip(1)
                .any(|name| *name == field.terraform_name)
        }) {
            parameters.as_object_mut().unwrap().remove(&rival.json_name);
        }
        if variant.locality.is_some() {
            parameters["location"] = object["spec"]["forProvider"]["location"].take();
        }
        object["spec"]["forProvider"] = parameters;
        object
    });
    assert_eq!(
        validate(
            &corpus("config-connector/mappings"),
            "google",
            "4.84.0",
            &Vec::from_iter(filled)
        ),
        [""; 0]
    );
}

/// The CRD is the union of the variants, and an object may only use its own variant's fields.
fn keep_own(fields: &[support::glue::descriptor::Field], value: &mut Value, example: &Value) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| keep_own(fields, item, &example[0])),
        Value::Object(members) => {
            members.retain(|key, _| {
                fields
                    .iter()
                    .any(|field| field.json_name == *key && field.in_parameters())
            });
            for field in fields.iter().filter(|field| field.in_parameters()) {
                match members.get_mut(&field.json_name) {
                    Some(member) if field.leaf.is_object() && field.secret.is_none() => {
                        keep_own(&field.fields, member, &example[&field.json_name])
                    }
                    Some(_) => {}
                    None => members.extend(
                        example
                            .get(&field.json_name)
                            .map(|own| (field.json_name.clone(), own.clone())),
                    ),
                }
            }
        }
        _ => {}
    }
}
