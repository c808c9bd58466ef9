//! `codegen probe` and `init --source`, on small real providers.

use e2e::probed::{assert_isolated, facts, line, probed};
use e2e::tofu::plugin_dir;
use e2e::{Project, assert_contains, program, soundness, succeed};
use serde_json::json;

#[test]
#[ignore = "live"]
fn a_framework_provider_gives_its_rules_and_the_same_bytes_on_one_core() {
    let project = probed("tls", &[]);
    let learned = facts(&project, "facts.json");
    let curves = ["P224", "P256", "P384", "P521"];
    let key = json!({
        "importable": false,
        "lookup": "needless",
        "fields": {
            "algorithm": { "enum": ["ECDSA", "ED25519", "RSA"], "immutable": true },
            "ecdsa_curve": { "default": "P224", "enum": curves, "immutable": true },
            "rsa_bits": { "default": 2048, "immutable": true, "type": "integer" },
        },
    });
    assert_eq!(learned["tls_private_key"], key);
    let renewal = &learned["tls_self_signed_cert"]["fields"]["early_renewal_hours"];
    assert_eq!(*renewal, json!({ "minimum": 0, "type": "integer" }));

    let (many, one) = (probed("postgresql", &[]), Project::empty());
    let mut pinned = std::process::Command::new("taskset");
    pinned.args(["-c", "0"]).arg(program("codegen"));
    succeed(
        pinned
            .args(line("postgresql", &[]).split(' '))
            .current_dir(one.path("")),
    );
    assert_eq!(one.read("facts.json"), many.read("facts.json"));
}

#[test]
#[ignore = "live"]
fn relations_are_learned_from_both_kinds_of_resource() {
    let local = facts(&probed("local", &["local_file"]), "facts.json");
    let sources = ["content", "content_base64", "sensitive_content", "source"];
    let expected = json!([{ "rule": "exactlyOne", "fields": sources }]);
    assert_eq!(local["local_file"]["relations"], expected);

    let postgresql = facts(&probed("postgresql", &["postgresql_role"]), "facts.json");
    let expected = json!([
        { "rule": "conflict", "fields": ["password", "password_wo"] },
        { "rule": "conflict", "fields": ["password", "password_wo_version"] },
        { "rule": "requires", "fields": ["password_wo", "password_wo_version"] },
        { "rule": "requires", "fields": ["password_wo_version", "password_wo"] },
    ]);
    assert_eq!(postgresql["postgresql_role"]["relations"], expected);
}

#[test]
#[ignore = "live"]
fn a_provider_sees_none_of_the_environment_and_reaches_only_the_listener() {
    for (provider, glob) in [
        ("postgresql", "postgresql_role"),
        ("consul", "consul_acl_policy"),
        ("vault", "vault_policy"),
        ("kubernetes", "kubernetes_namespace_v1"),
    ] {
        assert!(
            assert_isolated(provider, &[glob]) > 0,
            "{provider} asked for nothing"
        );
    }
}

#[test]
#[ignore = "live"]
fn no_learned_rule_refuses_what_the_provider_accepts() {
    for (provider, glob) in [
        ("vault", "vault_*secret*"),
        ("kubernetes", "*_service*_v1"),
        ("tls", "*"),
    ] {
        let learned = facts(&probed(provider, &[glob]), "facts.json");
        soundness::check(provider, &learned, 1, 6).assert_sound(provider);
    }
    let too_narrow =
        json!({ "tls_private_key": { "fields": { "rsa_bits": { "maximum": 2048 } } } });
    assert!(
        !soundness::check("tls", &too_narrow, 1, 6)
            .accepted
            .is_empty()
    );
}

#[test]
#[ignore = "live"]
fn one_command_drafts_a_folder_whose_facts_probe_and_schema_keep_fresh() {
    let project = Project::empty();
    let place = format!("--mappings @mappings --plugin-dir {}", plugin_dir());
    let init = format!("init --source hashicorp/tls --name tls {place} --resource");
    project.run(&format!("{init} tls_private_key")).ok();
    assert_contains(&project.read("mappings/core.yaml"), &["skipImport: true"]);
    project.run(&format!("{init} tls_cert_request")).ok();
    project.generate().ok();
    let drafted = project.tree("mappings");
    assert_eq!(
        facts(&project, "mappings/facts.json")
            .as_object()
            .unwrap()
            .len(),
        2
    );

    for command in ["probe", "schema"] {
        project.edit("mappings/facts.json", "P224", "stale");
        project.run(&format!("{command} {place}")).ok();
        assert!(project.tree("mappings") == drafted, "{command}");
    }
    std::fs::remove_file(project.path("mappings/facts.json")).unwrap();
    project.edit("mappings/provider.yaml", "facts: facts.json\n", "");
    project.run(&format!("probe {place}")).ok();
    assert_contains(
        &project.read("mappings/provider.yaml"),
        &["facts: facts.json"],
    );

    let before = project.tree("mappings");
    project
        .run(&format!(
            "init --source hashicorp/random --version 3.9.0 --name tls {place}"
        ))
        .fails_with(&["this is the schema of registry.terraform.io/hashicorp/tls"]);
    project
        .run(&format!("probe --version 9 {place}"))
        .fails_with(&["has no version 9"]);
    assert!(project.tree("mappings") == before);
}

#[test]
#[ignore = "live"]
fn start_up_settings_come_from_the_provider_file() {
    let project = Project::empty();
    let place = format!("--mappings @mappings --plugin-dir {}", plugin_dir());
    project
        .run(&format!(
            "init --source hashicorp/restapi --name rest {place}"
        ))
        .ok();
    let file = project.read("mappings/provider.yaml");
    let probe_with = |settings: &str| {
        project.write(
            "mappings/provider.yaml",
            format!("{file}probe: {{configuration: {settings}}}\n"),
        );
        project.run(&format!("probe {place}"))
    };
    probe_with("{urii: x}").fails_with(&["`probe.configuration` does not fit: urii"]);
    let refused = probe_with("{test_path: /ready}").ok();
    assert_contains(&refused.err, &["could not be configured"]);
}
