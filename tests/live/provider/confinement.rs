//! What a provider's process can read, and what one namespace can get of another's.

use e2e::Project;
use e2e::running::{Object, Rights, Space};
use serde_json::json;

use super::scene::vault_config;
use super::vault::policy;
use super::{Running, Scene, spec, using, with};

fn copy_of<'a>(space: &Space<'a>, config_kind: &str, source: &str) -> Object<'a> {
    let name = format!("copy-{}", fastrand::u64(..));
    let fields = json!({ "source": source, "filename": name });
    space.create(
        "files:Copy",
        &name,
        using(spec(fields), config_kind, "default"),
    )
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_process_reads_only_what_is_named_for_it() {
    let (scene, files) = (Scene::new(Rights::Generated), Project::empty());
    let [identity, by_flag, of_another] = ["identity", "by-flag", "of-another"].map(|name| {
        files.write(name, "M4RKER-in-a-file");
        files.path(name).display().to_string()
    });
    let mut command = scene.stage.command(&scene.stage.generated.binary);
    command
        .args(["--install-crds", "--provider-file", &by_flag])
        .env("AWS_WEB_IDENTITY_TOKEN_FILE", &identity);
    let kubeconfig = command.get_envs().find(|(name, _)| *name == "KUBECONFIG");
    let kubeconfig = kubeconfig.unwrap().1.unwrap().display().to_string();
    let replica = scene.stage.spawn(&mut command);
    let space = scene.stage.space("app");
    let mut config = scene.postgres_config(&space);
    config["configuration"]["sslrootcert"] = of_another.as_str().into();
    space.create("postgresql:ClusterProviderConfig", "default", config);
    space
        .create("postgresql_role", "a", spec(json!({ "name": "a" })))
        .ready();
    for kind in ["files:ClusterProviderConfig", "files:ProviderConfig"] {
        space.create(kind, "default", json!({}));
    }

    let environment = format!("/proc/{}/environ", replica.id());
    for source in [&kubeconfig, &of_another, &environment] {
        for kind in ["ClusterProviderConfig", "ProviderConfig"] {
            copy_of(&space, kind, source).fails_with(&["permission denied"]);
        }
    }
    for source in [&identity, &by_flag, "/proc/version"] {
        copy_of(&space, "ClusterProviderConfig", source).ready();
        copy_of(&space, "ProviderConfig", source).fails_with(&["permission denied"]);
    }
    scene.stage.assert_no_leak(&replica);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_tenant_cannot_use_an_external_account() {
    let running = Running::shared();
    let space = running.stage.space("external-account");
    let mut configuration = running.postgres.configuration();
    configuration["passwordSecretRef"] =
        space.set_secret("document", r#"{"type": "external_account"}"#);
    space.create(
        "named:ProviderConfig",
        "own",
        json!({ "configuration": configuration }),
    );
    let role = space.create(
        "named:Role",
        "borrower",
        using(spec(json!({})), "ProviderConfig", "own"),
    );
    role.fails_with(&["external-account document"]);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_cluster_configuration_can_be_limited_to_namespaces() {
    let running = Running::shared();
    let [inside, outside] = ["team-inside", "outside"].map(|name| running.stage.space(name));
    let limited = with(
        vault_config(&inside, &running.vault.url),
        "allowedNamespaces",
        json!(["team-*"]),
    );
    let config = inside.create("vault:ClusterProviderConfig", "limited", limited);
    let create = |space: &Space| {
        let name = space.name.clone();
        space.create(
            "vault_policy",
            "a",
            using(policy(&name, "# text"), "ClusterProviderConfig", "limited"),
        );
    };
    [&inside, &outside].into_iter().for_each(create);
    inside.object("vault_policy", "a").ready();
    let refused = outside.object("vault_policy", "a");
    refused.fails_with(&["not for this namespace"]);
    assert_eq!(running.policy("outside"), json!(null));
    config.patch(json!({ "spec": { "allowedNamespaces": ["outside"] } }));
    refused.ready();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_observer_gets_no_secret_of_another_namespace_s_resource() {
    let running = Running::shared();
    let [owner, other] = ["secret-owner", "onlooker"].map(|name| running.stage.space(name));
    running.write("sys/mounts/private", json!({ "type": "kv" }));
    let data = owner.set_secret("data", r#"{"k":"M4RKER-of-the-owner"}"#);
    owner
        .create(
            "vault_generic_secret",
            "a",
            spec(json!({ "path": "private/a", "dataJsonSecretRef": data })),
        )
        .ready();
    let observing = json!({ "forProvider": {}, "managementPolicies": ["Observe"], "writeConnectionSecretToRef": { "name": "seen" } });
    for (name, path) in [("plain", "private/a"), ("respelled", "private/a/")] {
        let mut spec = observing.clone();
        spec["writeConnectionSecretToRef"]["name"] = name.into();
        other
            .adopt("vault_generic_secret", name, path, spec)
            .fails_with(&["another namespace"]);
        assert_eq!(other.secret(name).get()["data"], json!(null));
    }
    owner
        .adopt("vault_generic_secret", "b", "private/a", observing)
        .ready();
    assert!(
        owner
            .secret("seen")
            .entry("attribute.data_json")
            .contains("of-the-owner")
    );
}
