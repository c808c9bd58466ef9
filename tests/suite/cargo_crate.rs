//! The generated crate as Cargo sees it: its name, version and licence, and where it builds.

use e2e::built::cargo;
use e2e::{Project, repository, succeed};
use serde_json::{Value, json};

fn thing() -> Project {
    Project::thing("x: optional string", "")
}

#[test]
fn the_settings_reach_every_manifest() {
    let project = thing();
    let settings = "crate: {name: our_kinds, version: 2.1.0-rc.1, license: MIT OR Apache-2.0}";
    project.write("mappings/codegen.yaml", settings);
    project.generate().ok();
    project.write(
        "Cargo.toml",
        "[workspace]\nresolver = '3'\nmembers = ['out']",
    );
    let (metadata, _) =
        succeed(cargo(&project.path("")).args(["metadata", "--no-deps", "--format-version=1"]));
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let mut names = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        assert_eq!(
            json!([package["version"], package["license"]]),
            json!(["2.1.0-rc.1", "MIT OR Apache-2.0"])
        );
        names.push(package["name"].as_str().unwrap());
    }
    names.sort();
    assert_eq!(
        names,
        [
            "demo-things",
            "our_kinds",
            "our_kinds-derive",
            "our_kinds-support"
        ]
    );
}

#[test]
fn what_cargo_would_refuse_is_an_error() {
    for (settings, expected) in [
        ("version: v1.2.3", "not a valid crate version"),
        ("version: '1.2'", "not a valid crate version"),
        ("name: My Crate", "not a valid crate name"),
        ("name: type", "not a valid crate name"),
        ("name: kube", "`kube` is taken"),
        ("name: demo_things", "`demo-things` is taken"),
        ("license: 'a\"b'", "not an SPDX expression"),
        ("licence: MIT", "did you mean `license`?"),
    ] {
        let project = thing();
        project.write("mappings/codegen.yaml", format!("crate: {{{settings}}}"));
        project.generate().fails_with(&[expected]);
    }
    let project = thing();
    project.edit("mappings/provider.yaml", "name: demo", "name: k8s");
    project.edit("mappings/things.yaml", "name: Things", "name: OpenAPI");
    project
        .generate()
        .fails_with(&["the crate name `k8s-openapi` is taken"]);
}

#[test]
fn a_template_for_a_manifest_is_refused_with_what_to_do() {
    for name in ["version", "facade.toml", "support.toml"] {
        let project = thing();
        project.write(&format!("own/{name}.hbs"), "v1.2.3");
        project
            .run("--mappings @mappings --out @out --templates @own")
            .fails_with(&["cannot be replaced", "codegen.yaml"]);
    }
}

/// Two folders of providers, as members of one workspace that picks an older Kubernetes.
#[test]
fn two_outputs_build_in_a_workspace_of_another_kubernetes_version_and_with_the_variable() {
    let project = Project::empty();
    for name in ["one", "two"] {
        for (path, text) in thing().tree("mappings") {
            project.write(&format!("{name}/demo/{path}"), text);
        }
        project.edit(
            &format!("{name}/demo/provider.yaml"),
            "name: demo",
            &format!("name: {name}"),
        );
        project.write(
            &format!("{name}/codegen.yaml"),
            format!("crate: {{name: {name}-kinds}}"),
        );
        project
            .run(&format!("--mappings @{name} --out @both/{name}"))
            .ok();
    }
    project.write(
        "both/Cargo.toml",
        "[workspace]\n[package]\nname = 'both'\nedition = '2024'\n[dependencies]
         one-kinds.path = 'one'\ntwo-kinds.path = 'two'\nk8s-openapi = { version = '0.29', features = ['v1_33'] }",
    );
    project.write(
        "both/src/lib.rs",
        "pub type Both = (one_kinds::one::things::v1::Thing, two_kinds::two::things::v1::Thing);",
    );
    project.write("both/Cargo.lock", e2e::read(&repository("Cargo.lock")));
    // A target folder for this version, so that the others' k8s-openapi is not built again.
    let older = |folder: &str| {
        let mut command = cargo(&project.path(folder));
        command.env("CARGO_TARGET_DIR", repository("target/older-kubernetes"));
        command.env("K8S_OPENAPI_ENABLED_VERSION", "1.33");
        command.args(["check", "--quiet", "--workspace", "--all-targets"]);
        command
    };
    assert_eq!(succeed(&mut older("both")).1, "");

    // Alone, nothing in the crate may pick a version that the variable would contradict.
    std::fs::remove_file(project.path("both/Cargo.toml")).unwrap();
    project.write("both/one/Cargo.lock", project.read("both/Cargo.lock"));
    let line = "tree --invert k8s-openapi --edges all --depth 0 --format {f}";
    assert_eq!(
        succeed(cargo(&project.path("both/one")).args(line.split(' ')))
            .0
            .trim(),
        "default,std"
    );
}
