//! What real OpenTofu makes of our configurations, and `codegen schema`.

use e2e::tofu::{module, plugin_dir, tofu};
use e2e::{Project, assert_contains, read, repository, succeed};
use fastrand::Rng;
use serde_json::{Value, json};
use support::glue::{ConnectionDetails, Descriptor, Inputs, State, Subject};

#[test]
#[ignore = "live"]
fn any_text_reaches_the_provider_as_it_is_and_a_rebuilt_state_plans_no_change() {
    let descriptor: Descriptor = serde_json::from_str(&read(&repository(
        "generated/services/random-core/descriptors/random.example.org_pets.json",
    )))
    .unwrap();
    let mut rng = Rng::with_seed(3);
    let mut text = || {
        String::from_iter((0..rng.usize(1..7)).map(|_| {
            *rng.choice(&[
                "$", "%", "{", "}", "${", "%{", "\r", "\n", "\\", "\"", "a", "~", "//",
            ])
            .unwrap()
        }))
    };
    let own = Value::from_iter((0..3000).map(|number| (format!("{}{number}", text()), text())));
    let init = Value::from_iter((0..300).map(|number| (format!("{}init{number}", text()), text())));
    let mut pet = json!({ "metadata": { "name": "x" }, "spec": { "forProvider": { "keepers": own }, "initProvider": { "keepers": init, "length": 3 } } });
    let document = |pet: &Value| {
        Subject::new(&descriptor, pet)
            .unwrap()
            .configuration(&Inputs::default())
            .unwrap()
            .expose_document()
    };

    let folder = module("random", "3.9.0", document(&pet));
    succeed(&mut tofu(&folder.path(""), "apply -auto-approve"));
    let state = State::from_file(
        &descriptor.variants[0],
        &serde_json::from_str(&folder.read("terraform.tfstate")).unwrap(),
    )
    .unwrap();
    let observed = descriptor.variants[0].observation(&state, None).unwrap();
    for (key, value) in own
        .as_object()
        .unwrap()
        .iter()
        .chain(init.as_object().unwrap())
    {
        assert_eq!(&observed["keepers"][key], value, "{key:?}");
    }

    // `ignore_changes` must name each of these exactly.
    pet["spec"]["initProvider"]["keepers"]
        .as_object_mut()
        .unwrap()
        .values_mut()
        .for_each(|value| *value = "changed".into());
    pet["status"]["atProvider"] = observed;
    let rebuilt = Subject::new(&descriptor, &pet)
        .unwrap()
        .expose_state_file(&Inputs::default(), &ConnectionDetails::default())
        .unwrap()
        .unwrap();
    let folder = module("random", "3.9.0", document(&pet));
    folder.write("terraform.tfstate", rebuilt.to_string());
    succeed(&mut tofu(&folder.path(""), "plan -detailed-exitcode"));
}

#[test]
#[ignore = "live"]
fn snapshots_are_stable_and_the_checked_in_ones_are_the_providers_own() {
    let project = Project::empty();
    let plugins = format!("--plugin-dir {}", plugin_dir());
    for provider in ["tls", "random", "local"] {
        let clean = e2e::project::tree(&repository("mappings").join(provider));
        clean
            .iter()
            .for_each(|(path, bytes)| project.write(&format!("mappings/{provider}/{path}"), bytes));
        project.edit(
            &format!("mappings/{provider}/schema.json"),
            "\"id\"",
            "\"stale\"",
        );
        project
            .run(&format!("schema --mappings @mappings/{provider} {plugins}"))
            .ok();
        assert!(project.tree(&format!("mappings/{provider}")) == clean);
    }
    project
        .run(&format!(
            "schema --source hashicorp/random --version 3.9.0 --out @whole.json.gz {plugins}"
        ))
        .ok();
    assert_contains(
        &project.read("whole.json.gz"),
        &["random_shuffle", "\"description\""],
    );
    project
        .run(&format!(
            "schema --source hashicorp/random --version 0.1.0 --out @none.json {plugins}"
        ))
        .fails_with(&["has no version 0.1.0"]);
    assert!(!project.path("none.json").exists());
}

#[test]
#[ignore = "live"]
fn a_snapshot_holds_what_tofu_prints() {
    for (name, version) in [
        ("tls", "4.3.0"),
        ("restapi", "3.0.0"),
        ("kubernetes", "3.1.0"),
    ] {
        let folder = module(name, version, json!({}));
        let printed = succeed(&mut tofu(&folder.path(""), "providers schema -json")).0;
        let line = format!(
            "schema --source {name} --plugin-dir {} --out @ours.json",
            plugin_dir()
        );
        folder.run(&line).ok();
        let [theirs, mut ours] = [printed, folder.read("ours.json")].map(|text| {
            let mut whole: Value = serde_json::from_str(&text).unwrap();
            whole["provider_schemas"][format!("registry.terraform.io/hashicorp/{name}")].take()
        });
        let identities = ours
            .as_object_mut()
            .unwrap()
            .remove("resource_identity_schemas");
        assert_eq!(identities.is_some(), name == "kubernetes");
        assert!(ours == theirs, "{name}");
    }
}

#[test]
#[ignore = "live"]
fn tofu_is_needed_only_to_download() {
    let project = Project::empty();
    let mirror = format!("filesystem_mirror {{ path = {:?} }}", plugin_dir());
    project.write(
        "tofurc",
        format!("provider_installation {{\n{mirror}\n}}\n"),
    );
    let schema = |more: &str| {
        let mut command = std::process::Command::new(e2e::program("codegen"));
        let line = format!("schema --source registry.terraform.io/hashicorp/random {more}");
        command.args(line.split(' ')).current_dir(project.path(""));
        command
    };
    succeed(schema("--out downloaded.json").env("TF_CLI_CONFIG_FILE", project.path("tofurc")));
    succeed(schema(&format!("--out found.json --plugin-dir {}", plugin_dir())).env("PATH", ""));
    assert_eq!(project.read("downloaded.json"), project.read("found.json"));
}
