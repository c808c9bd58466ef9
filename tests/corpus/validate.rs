//! Real providers judge the structure of our configurations.

use std::collections::BTreeSet;
use std::path::Path;

use e2e::random::Random;
use e2e::tofu::{module, tofu};
use e2e::{Project, Run, json_lines};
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

/// Runs `render` on objects.
fn render(mappings: &Path, objects: &[Value]) -> Run {
    let project = Project::empty();
    let documents = objects.iter().map(|object| format!("---\n{object}\n"));
    project.write("objects.yaml", String::from_iter(documents));
    let mappings = mappings.display();
    project.run(&format!(
        "render --format json --mappings {mappings} @objects.yaml"
    ))
}

/// What the provider says against the objects' configurations. Object number N is the resource `rN`.
fn provider_errors(
    mappings: &Path,
    provider: &str,
    version: &str,
    objects: &[Value],
) -> Vec<Value> {
    let meanings = json_lines(&render(mappings, objects).ok().out);
    assert_eq!(meanings.len(), objects.len());
    let mut document = json!({ "variable": { "unknown": {} } });
    for (number, meaning) in meanings.iter().enumerate() {
        document["resource"][meaning["terraformType"].as_str().unwrap()][format!("r{number}")] =
            with_unknowns(&meaning["configuration"]);
    }
    let folder = module(provider, version, document);
    let output = tofu(&folder.path(""), "validate -json").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let diagnostics = report["diagnostics"].as_array().unwrap().iter();
    diagnostics
        .filter(|diagnostic| diagnostic["severity"] == "error")
        .cloned()
        .collect()
}

/// The Terraform type and the object's number that an error is about.
fn subject(error: &Value) -> (&str, usize) {
    let address = error["snippet"]["context"]
        .as_str()
        .or(error["address"].as_str())
        .unwrap();
    let mut parts = address.trim_start_matches("resource.").split('.');
    let (terraform_type, name) = (parts.next().unwrap(), parts.next().unwrap());
    (terraform_type, name[1..].parse().unwrap())
}

/// The AWS examples, apart from those whose entries hide a required input and feed it from nowhere.
pub fn aws_examples() -> (Vec<Value>, Vec<Value>) {
    const HIDING: [&str; 4] = [
        "APIKeyCredentialProvider",
        "Oauth2CredentialProvider",
        "WorkloadIdentity",
        "IdentityProviderConfig",
    ];
    let examples = manifests("upjet-aws/examples.jsonl.gz").into_iter();
    examples.partition(|example| !HIDING.contains(&example["kind"].as_str().unwrap()))
}

/// The numbers of the objects that the AWS provider refuses.
pub fn refused_by_aws(objects: &[Value]) -> BTreeSet<usize> {
    let errors = provider_errors(&corpus("upjet-aws/mappings"), "aws", "6.34.0", objects);
    errors.iter().map(|error| subject(error).1).collect()
}

/// The structural faults, sorted.
fn validate(mappings: &Path, provider: &str, version: &str, objects: &[Value]) -> Vec<String> {
    let errors = provider_errors(mappings, provider, version, objects);
    let (structural, others): (Vec<_>, Vec<_>) = errors.iter().partition(|error| {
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
        objects.len(),
        others.len()
    );
    let mut faults = Vec::from_iter(structural.iter().map(|error| {
        let (terraform_type, _) = subject(error);
        format!("{terraform_type}: {}", error["detail"].as_str().unwrap())
    }));
    faults.sort();
    faults
}

#[test]
#[ignore = "corpus"]
fn the_aws_provider_takes_every_example_that_its_mapping_lets_be_whole() {
    let mappings = corpus("upjet-aws/mappings");
    let (whole, hiding) = aws_examples();
    assert_eq!(validate(&mappings, "aws", "6.34.0", &whole), [""; 0]);

    // `generate` warns of these entries, and their objects never reach the provider.
    let refused = render(&mappings, &hiding);
    assert_eq!(refused.out, "");
    assert_eq!(
        refused.err.matches("the provider requires").count(),
        hiding.len(),
        "{}",
        refused.err
    );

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
    assert_eq!(
        validate(&mended.path(""), "aws", "6.34.0", &hiding),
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
