//! The classes of `codegen diff` are true of a real API server.

use e2e::Project;
use e2e::api_server::ApiServer;
use e2e::mutations::{ATTRIBUTES, KEYS, MUTATIONS, SPEC};
use e2e::project::{GROUP, object};
use serde_json::Value;

/// Each variant of the kind gets a group of its own, so that all are installed at once.
fn crd(attributes: &str, keys: &str, group: &str) -> String {
    Project::thing(attributes, keys)
        .generated()
        .output("crds", "_things.yaml")
        .replace(GROUP, group)
}

#[test]
#[ignore = "live"]
fn a_breaking_change_refuses_prunes_or_alters_an_object_and_no_other_does() {
    let server = ApiServer::start();
    let project = Project::empty();
    project.write("crds/old.yaml", crd(ATTRIBUTES, KEYS, GROUP));
    for (number, mutation) in MUTATIONS.iter().enumerate() {
        let [attributes, keys] = mutation.applied();
        project.write(
            &format!("crds/{number}.yaml"),
            crd(&attributes, &keys, &format!("m{number}.example.org")),
        );
    }
    server.install(&project.path(""));

    let thing = object("Thing", "x", &format!("spec: {SPEC}"));
    let stored = server.dry_run(&thing).unwrap();
    // Without strict validation, so that an unknown field is pruned as it would be in storage.
    let spec_under = |group: &str| {
        let object = thing.to_string().replace(GROUP, group);
        server
            .json("create --dry-run=server --validate=false -f -", &object)
            .map(|mut object: Value| object["spec"].take())
    };
    for (number, mutation) in MUTATIONS.iter().enumerate() {
        let now = spec_under(&format!("m{number}.example.org"));
        assert!(
            !now.as_ref()
                .is_err_and(|error| !error.contains("is invalid")),
            "{now:?}"
        );
        assert_eq!(
            now.as_ref() != Ok(&stored["spec"]),
            mutation.class == "breaking",
            "{} -> {}: {now:?}",
            mutation.from,
            mutation.to
        );
    }
}

#[test]
#[ignore = "live"]
fn a_new_kind_name_version_plural_or_scope_strands_clients() {
    let server = ApiServer::start();
    let old = crd(ATTRIBUTES, KEYS, GROUP);
    let changes = [
        ("kind: Thing\n", "kind: Item\n"),
        ("- name: v1\n", "- name: v2\n"),
        ("things", "stuff"),
        ("scope: Namespaced", "scope: Cluster"),
        ("Old.", "New."),
    ];
    let project = Project::empty();
    for (number, (from, to)) in changes.iter().enumerate() {
        e2e::assert_contains(&old, &[from]);
        project.write(
            &format!("crds/{number}.yaml"),
            old.replace(from, to)
                .replace(GROUP, &format!("m{number}.example.org")),
        );
    }
    server.install(&project.path(""));
    let works = [0, 1, 2, 3, 4].map(|number| {
        let group = format!("m{number}.example.org");
        let thing = object("Thing", "x", &format!("spec: {SPEC}"))
            .to_string()
            .replace(GROUP, &group);
        server
            .kubectl(
                &format!("create --raw /apis/{group}/v1/namespaces/default/things -f -"),
                &thing,
            )
            .is_ok()
    });
    assert_eq!(works, [false, false, false, false, true]);
}
