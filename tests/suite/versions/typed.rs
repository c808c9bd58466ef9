//! The Rust types of a kind with a frozen version.

use e2e::built::{Built, cargo};
use e2e::random::Random;
use e2e::{succeed, upgrade};

const MAIN: &str = r#"
use provider_apis::demo::things::{v1, v2};
use provider_apis::support::{Managed, Reference, serde_json};

fn main() {
    let mut old = v1::Thing::default();
    old.spec.for_provider.old_name = Some("a".into());
    old.spec.for_provider.gone = Some("g".into());
    old.spec.for_provider.owner_ref = Some(Reference::default());

    let new: v2::Thing = old.convert().unwrap();
    assert_eq!(new.spec.for_provider.new_name.as_deref(), Some("a"));
    assert_eq!(new.spec.for_provider.owner_refs, Some(vec![Reference::default()]));
    assert_eq!(new.convert::<v1::Thing>().unwrap(), old);

    let has_gone = |fields: &[provider_apis::support::glue::descriptor::Field]| {
        fields.iter().any(|field| field.terraform_name == "gone")
    };
    assert!(has_gone(&v1::Thing::descriptor().variants[0].fields));
    assert!(!has_gone(&v2::Thing::descriptor().variants[0].fields));

    let request = serde_json::json!({ "desiredAPIVersion": v2::Thing::API_VERSION, "objects": [old] });
    let review = provider_apis::REGISTRY.convert(serde_json::json!({ "request": request }));
    assert_eq!(review["response"]["convertedObjects"][0], serde_json::json!(new));
}
"#;

#[test]
fn each_version_compiles_reads_its_objects_and_converts_to_the_other() {
    let project = upgrade::frozen();
    let built = Built::new(&project.path(""));
    let kind = e2e::kinds(&project.path("mappings")).remove(0);
    let of_version = |version| {
        (0..20)
            .map(|seed| Random::new(seed).manifest(&kind, version))
            .collect::<Vec<_>>()
    };
    let objects: Vec<_> = kind.versions.iter().flat_map(of_version).collect();
    built.lint().assert_round_trips(&objects);

    project.write("src/main.rs", MAIN);
    succeed(cargo(&project.path("")).args(["run", "--quiet"]));
}
