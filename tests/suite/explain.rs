//! `codegen explain`, and the JSON Schemas for editors.

use e2e::{assert_contains, codegen, read, repository};

fn explain(subject: &str) -> e2e::Run {
    codegen(&[
        "explain",
        "--mappings",
        &repository("mappings").display().to_string(),
        subject,
    ])
}

#[test]
fn a_field_shows_its_attribute_and_mapping_line_or_why_it_is_absent() {
    let cases: [(&str, &[&str]); 7] = [
        (
            "Resource.spec.forProvider.roleArnRef",
            &[
                "role_arn of aws_cloudcontrolapi_resource",
                "arn of Role.iam.aws.example.org",
                "cloudcontrol.yaml:",
                "tfField: role_arn",
            ],
        ),
        (
            "Bucket.versioning.enabled",
            &[
                "none of the three structs",
                "the mapping leaves it out",
                "- versioning",
            ],
        ),
        (
            "Bucket.region",
            &["initProvider lacks it", "provider.yaml:"],
        ),
        (
            "s3/Bucket.force_destroy",
            &["aws.example.org/force-destroy"],
        ),
        (
            "PrivateKey.privateKeyPem",
            &["only the connection Secret holds it"],
        ),
        (
            "ComputeAddress",
            &["google_compute_address", "google_compute_global_address"],
        ),
        (
            "ProviderConfig.providers.version",
            &["A version constraint", "providerconfig.yaml:"],
        ),
    ];
    cases
        .into_iter()
        .for_each(|(subject, parts)| assert_contains(&explain(subject).ok().out, parts));
    explain("Buckit").fails_with(&["did you mean `Bucket`?"]);
    explain("Bucket.regoin").fails_with(&["has no such attribute", "did you mean `region`?"]);
}

#[test]
fn the_published_json_schemas_are_the_loaders() {
    for file in ["provider", "mapping", "settings"] {
        let published = read(&repository(&format!("docs/schemas/{file}.json")));
        assert!(
            codegen(&["json-schema", file]).ok().out == published,
            "run `codegen json-schema {file} > docs/schemas/{file}.json`"
        );
    }
}

#[test]
fn the_mapping_reference_names_every_key() {
    let pages = read(&repository("docs/mappings.md"));
    let [mapping, provider] =
        ["mapping", "provider"].map(|file| e2e::yaml(&codegen(&["json-schema", file]).out));
    let entry = &mapping["properties"]["spec"]["properties"]["resources"]["items"];
    for record in [
        &provider,
        entry,
        &entry["properties"]["fields"]["additionalProperties"],
        &entry["properties"]["resourceReferences"]["items"],
    ] {
        for key in record["properties"].as_object().unwrap().keys() {
            assert!(
                pages.contains(&format!("`{key}`")),
                "docs/mappings.md lacks `{key}`"
            );
        }
    }
}

#[test]
fn a_field_of_the_envelope_is_explained_too() {
    let explained = explain("Bucket.spec.providerConfigRef").ok();
    assert_contains(&explained.out, &["every managed kind has it"]);
}
