//! The output for awkward input, built as its users would build it.

use e2e::built::{Built, cargo};
use e2e::random::Random;
use e2e::{Project, succeed};
use serde_json::json;

#[test]
fn awkward_names_and_texts_compile_without_a_warning_and_objects_round_trip() {
    let project = Project::awkward().generated();
    let built = Built::new(&project.path(""));
    built.lint().document();

    // Built by itself, a service has no dependent to pick a Kubernetes version.
    succeed(cargo(&project.path("out/services/demo-things")).arg("check"));

    let all = e2e::kinds(&project.path("mappings"));
    let served = Vec::from_iter(
        all.iter()
            .flat_map(|kind| kind.versions.iter().map(move |version| (kind, version))),
    );
    let random = (0..40).flat_map(|seed| {
        served
            .iter()
            .map(move |(kind, version)| Random::new(seed).manifest(kind, version))
    });
    let objects = Vec::from_iter(random.chain(all.iter().map(|kind| kind.example.clone())));
    // These have nulls only where they mean something, so even those must stay.
    std::iter::zip(built.through_types(&objects), &objects)
        .for_each(|(result, object)| assert_eq!(&result, object));

    // One odd stored object must not stop a watch.
    let odd = |spec| json!({ "apiVersion": "odd.example.org/v1", "kind": "Gadget", "metadata": {}, "spec": spec });
    let stored = odd(
        json!({ "size": 3.000_000_000_000_000_4, "mode": "new", "maybe": null, "count": 99_999_999_999_i64, "ratio": null, "source": {}, "extra": 1 }),
    );
    let expected = odd(
        json!({ "size": 3, "mode": "new", "maybe": null, "count": 99_999_999_999_i64, "source": {} }),
    );
    assert_eq!(built.through_types(&[stored]), [expected]);
}
