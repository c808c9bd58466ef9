//! Objects as upjet leaves them, for resources that exist, under the provider that takes over.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use e2e::running::{
    AuditLog, Estate, Generated, Lost, Moto, Object, Postgres, Profile, Replica, Rights, Space,
    Stage, Vault, becomes,
};
use e2e::tofu::plugin_dir;
use e2e::upjet::Published;
use e2e::{files_in, read, yaml};
use serde_json::{Value, json};

use crate::{checkout, cloud, corpus, expected, take_over};

fn generated(name: &str, version: &str, edit: fn(&Path)) -> Generated {
    Generated::new(&format!("takeover-{name}"), Profile::Debug, |mappings| {
        let folder = mappings.join(name);
        let source = format!("hashicorp/{name}");
        let report = take_over(
            name,
            &folder,
            &[
                "--plugin-dir",
                &plugin_dir(),
                "--source",
                &source,
                "--version",
                version,
            ],
        );
        println!(
            "{name}: {}; {} kinds have no lookup",
            report["summary"], report["withoutLookup"]
        );
        edit(&folder);
    })
}

static VAULT: LazyLock<Generated> = LazyLock::new(|| generated("vault", "5.9.0", |_| {}));
static POSTGRESQL: LazyLock<Generated> =
    LazyLock::new(|| generated("postgresql", "1.26.0", |_| {}));
/// Its own ways to log in are not taken over, so its maintainer serves the pod's identity.
static AWS: LazyLock<Generated> = LazyLock::new(|| {
    generated("aws", "6.34.0", |folder| {
        let file = folder.join("provider.yaml");
        let served = "    credentials:\n      - sources: [IRSA]\n        arguments:\n          s3_use_path_style: {spec: s3_use_path_style}\n";
        fs::write(&file, read(&file).replacen("    credentials:\n", served, 1)).unwrap();
    })
});

fn cases(provider: &str) -> Value {
    serde_json::from_str::<Value>(&read(&corpus("takeover/live-cases.json"))).unwrap()[provider]
        .take()
}

/// One provider's published kinds of one scope, in a cluster of their own.
struct Swap<'a> {
    space: Space<'a>,
    name: &'a str,
    is_namespaced: bool,
    /// By Terraform type.
    kinds: BTreeMap<String, Published>,
    /// The names of the CRDs that are installed.
    crds: Vec<String>,
}

fn file_name(crd: &str) -> String {
    let (plural, group) = crd.split_once('.').unwrap();
    format!("{group}_{plural}.yaml")
}

impl<'a> Swap<'a> {
    fn new(stage: &'a Stage, name: &'a str, scope: &str, is_wanted: impl Fn(&str) -> bool) -> Self {
        let folder = checkout(name).join("package/crds");
        let texts = |list: &Value| {
            list.as_array()
                .unwrap()
                .iter()
                .map(|it| it.as_str().unwrap().to_owned())
                .collect()
        };
        let (mut kinds, mut crds) = (BTreeMap::new(), Vec::new());
        for (crd, row) in expected(name) {
            let terraform_type = row["terraformType"].as_str().unwrap();
            if row["scope"] == scope && is_wanted(terraform_type) {
                let published = Published {
                    crd: yaml(&read(&folder.join(file_name(&crd)))),
                    names_after_object: row["nameFromMetadata"] == true,
                    not_late_initialized: texts(&row["notLateInitialized"]),
                    secret_paths: texts(&row["secretPaths"]),
                };
                kinds.insert(terraform_type.to_owned(), published);
                crds.push(crd);
            }
        }
        let configs = files_in(&folder, "crds")
            .into_iter()
            .filter(|it| it.to_string_lossy().contains("providerconfig"));
        crds.extend(configs.map(|it| {
            yaml(&read(&it))["metadata"]["name"]
                .as_str()
                .unwrap()
                .to_owned()
        }));
        let swap = Self {
            space: stage.space("team"),
            name,
            is_namespaced: scope == "Namespaced",
            kinds,
            crds,
        };
        swap.space.install(swap.published_crds());
        swap
    }

    fn published_crds(&self) -> Vec<PathBuf> {
        self.crds
            .iter()
            .map(|it| checkout(self.name).join("package/crds").join(file_name(it)))
            .collect()
    }

    fn configure(&self, spec: Value) -> Object<'a> {
        let plural = if self.is_namespaced {
            "clusterproviderconfigs."
        } else {
            "providerconfigs."
        };
        let name = self
            .crds
            .iter()
            .find(|it| it.starts_with(plural) && it.contains(".m.") == self.is_namespaced)
            .unwrap();
        let crd = yaml(&read(
            &checkout(self.name)
                .join("package/crds")
                .join(file_name(name)),
        ));
        let api_version = format!("{}/v1beta1", crd["spec"]["group"].as_str().unwrap());
        let object = json!({ "apiVersion": api_version, "kind": crd["spec"]["names"]["kind"], "metadata": { "name": "default" }, "spec": spec });
        self.space.publish(&crd, &object)
    }

    fn credentials(&self, json: Value) -> Value {
        json!({ "source": "Secret", "secretRef": self.space.set_shared_secret("credentials", &json.to_string()) })
    }

    /// Each object, with what it was before the swap.
    fn leave(&self, estate: &Estate, lost: Lost) -> Vec<(Object<'a>, Value)> {
        let leave = |((terraform_type, label), resource): (&(String, String), _)| {
            let object = self.space.leave(
                &self.kinds[terraform_type],
                &name_of(terraform_type, label),
                resource,
                lost,
            );
            let before = object.get();
            (object, before)
        };
        estate.resources.iter().map(leave).collect()
    }

    /// Replaces the CRDs by the generated ones, as Crossplane does, and starts the provider.
    fn start(&self, isolate: impl Fn(&mut Command)) -> Replica {
        let stage = self.space.stage;
        let is_installed =
            |path: &&PathBuf| self.crds.iter().any(|it| path.ends_with(file_name(it)));
        self.space.install(
            stage
                .generated
                .kinds()
                .iter()
                .map(|it| &it.crd)
                .filter(is_installed),
        );
        let mut command = stage.command(&stage.generated.binary);
        isolate(
            command.args(
                [
                    "--debug",
                    "--max-reconcile-rate=100",
                    "--enable-external-secret-stores=false",
                ]
                .iter()
                .take(if self.name == "aws" { 2 } else { 3 }),
            ),
        );
        stage.spawn(&mut command)
    }

    /// With the published CRDs back, each object must pass strict validation as it is.
    fn go_back(&self, objects: &[(Object, Value)]) {
        self.space.install(self.published_crds());
        for (object, _) in objects {
            let path = format!("{}?fieldValidation=Strict&dryRun=All", object.path);
            self.space
                .stage
                .api
                .send("PUT", &path, &object.get())
                .unwrap();
        }
    }
}

fn name_of(terraform_type: &str, label: &str) -> String {
    format!("{terraform_type}-{label}").replace('_', "-")
}

/// Lets each object be reconciled three times, and gives the names of those that are not synced.
fn held(objects: &[(Object, Value)]) -> Vec<String> {
    objects
        .iter()
        .for_each(|(object, _)| drop(object.taken_over()));
    for _ in 0..2 {
        objects
            .iter()
            .for_each(|(object, _)| _ = object.reconcile());
    }
    let mut held = Vec::new();
    for (object, before) in objects {
        let (now, synced) = (object.get(), object.condition("Synced"));
        assert_eq!(now["spec"], before["spec"], "{}", object.path);
        assert_eq!(
            object.external_name(),
            before["metadata"]["annotations"]["crossplane.io/external-name"]
        );
        assert_eq!(object.condition("LastAsyncOperation"), Value::Null);
        let events = object.events();
        assert!(
            !events.iter().any(|it| ["Created", "Updated", "Deleted"]
                .iter()
                .any(|word| it.starts_with(word))),
            "{}: {events:?}",
            object.path
        );
        if synced["status"] != "True" {
            println!(
                "  held {}: {} {}",
                now["metadata"]["name"], synced["message"], now["status"]["plan"]
            );
            held.push(now["metadata"]["name"].as_str().unwrap().to_owned());
        }
    }
    println!(
        "  {} of {} are synced",
        objects.len() - held.len(),
        objects.len()
    );
    held
}

fn swap_vault(scope: &str, lost: Lost, least_synced: usize) {
    let (stage, vault) = (Stage::new(&VAULT, Rights::Generated), Vault::start());
    let database = Postgres::start();
    database.sql("CREATE ROLE vault LOGIN SUPERUSER PASSWORD 'testing'");
    let bodies = cases("vault")
        .to_string()
        .replace("127.0.0.1:5432", &format!("127.0.0.1:{}", database.port));
    let mut bodies: Value = serde_json::from_str(
        &bodies
            .replace("postgres:testing@", "vault:testing@")
            .replace(r#""username":"postgres""#, r#""username":"vault""#),
    )
    .unwrap();
    let tune = &mut bodies["vault_auth_backend"]["tuned"]["tune"][0];
    for unset in [
        "allowed_response_headers",
        "audit_non_hmac_request_keys",
        "audit_non_hmac_response_keys",
        "default_lease_ttl",
        "passthrough_request_headers",
        "token_type",
    ] {
        tune[unset] = Value::Null;
    }
    let arguments =
        json!({ "address": vault.url, "token": Vault::TOKEN, "skip_child_token": true });
    let mut estate = Estate::make("vault", "5.9.0", &arguments, &bodies, |_| {});
    estate
        .resources
        .values_mut()
        .for_each(|(written, _)| without_nulls(written));
    let swap = Swap::new(&stage, "vault", scope, |it| bodies.get(it).is_some());
    let credentials = swap.credentials(json!({ "token": Vault::TOKEN, "unlisted": "ignored" }));
    let config = swap.configure(
        json!({ "address": vault.url, "skip_child_token": true, "credentials": credentials }),
    );
    let (config_before, objects, drifted) =
        (config.get(), swap.leave(&estate, lost), estate.drifted());
    let audit = AuditLog::start(&vault);

    let plan = stage
        .plan_command()
        .args(["--format", "json"])
        .output()
        .unwrap();
    assert!(
        objects
            .iter()
            .all(|(object, before)| object.get() == *before)
    );

    let replica = swap.start(|_| {});
    let held = held(&objects);
    println!("  {} requests in the audit log", audit.requests().len());
    assert_eq!(audit.writes(), [""; 0]);
    assert_eq!(estate.drifted(), drifted);
    assert!(objects.len() - held.len() >= least_synced);
    assert_eq!(config.get()["spec"], config_before["spec"]);
    // No usages of upjet's are written here, and an object may stop before it has its own.
    let least_users = Some((objects.len() - held.len()) as u64);
    becomes(
        || config.get()["status"]["users"].as_u64() >= least_users,
        true,
    );
    assert_eq!(waiting(&plan), held, "`provider plan` foresaw others");
    stage.assert_no_leak(&replica);
    drop(replica);
    swap.go_back(&objects);
}

/// The names of the objects for which `provider plan` says that they would wait or fail.
fn waiting(plan: &Output) -> Vec<String> {
    let plan: Value = serde_json::from_slice(&plan.stdout).unwrap_or_else(|_| panic!("{plan:?}"));
    let objects = plan["objects"].as_array().unwrap().iter();
    let mut names: Vec<_> = objects
        .filter(|it| it["state"] == "waits" || it["state"] == "failed")
        .map(|it| it["name"].as_str().unwrap().to_owned())
        .collect();
    names.sort();
    names
}

fn without_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, it| !it.is_null());
            members.values_mut().for_each(without_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(without_nulls),
        _ => {}
    }
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn vault_namespaced() {
    swap_vault("Namespaced", Lost::Nothing, 92);
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn vault_cluster_scoped() {
    swap_vault("Cluster", Lost::Nothing, 92);
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn vault_without_connection_secrets() {
    swap_vault("Namespaced", Lost::ConnectionSecrets, 86);
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn vault_without_statuses() {
    swap_vault("Namespaced", Lost::Status, 88);
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn postgresql() {
    let (stage, server) = (
        Stage::new(&POSTGRESQL, Rights::Generated),
        Postgres::start(),
    );
    let mut arguments = server.configuration();
    arguments["password"] = Postgres::PASSWORD.into();
    let estate = Estate::make(
        "postgresql",
        "1.26.0",
        &arguments,
        &cases("postgresql"),
        |_| {},
    );
    let swap = Swap::new(&stage, "postgresql", "Cluster", |_| true);
    arguments["port"] = server.port.to_string().into();
    swap.configure(json!({ "credentials": swap.credentials(arguments) }));
    let (objects, drifted) = (swap.leave(&estate, Lost::Nothing), estate.drifted());
    let replica = swap.start(|_| {});
    assert!(held(&objects).len() <= 1);
    assert_eq!(estate.drifted(), drifted);
    stage.assert_no_leak(&replica);
}

fn swap_aws(lost: Lost, least_synced: usize) {
    let (stage, moto) = (Stage::new(&AWS, Rights::Generated), Moto::start());
    let mut bodies = cases("aws");
    let swap = Swap::new(&stage, "aws", "Namespaced", |it| bodies.get(it).is_some());
    for (terraform_type, labelled) in bodies.as_object_mut().unwrap() {
        let spec = &swap.kinds[terraform_type].crd["spec"];
        let inputs = &spec["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
            ["forProvider"]["properties"];
        let kind = format!(
            "{}.{}",
            spec["names"]["singular"].as_str().unwrap(),
            spec["group"].as_str().unwrap()
        );
        for (label, body) in labelled.as_object_mut().unwrap() {
            if !inputs["region"].is_null() {
                body["region"] = "us-east-1".into();
            }
            if !inputs["tags"].is_null() {
                body["tags"] = json!({ "crossplane-kind": kind, "crossplane-name": name_of(terraform_type, label), "crossplane-providerconfig": "default" });
            }
        }
    }
    let (url, arguments) = (
        moto.url.clone(),
        json!({ "skip_metadata_api_check": "true", "s3_use_path_style": true }),
    );
    let estate = Estate::make("aws", "6.34.0", &arguments, &bodies, move |it| {
        cloud::point_at(it, &url)
    });
    swap.configure(json!({ "credentials": { "source": "IRSA" }, "s3_use_path_style": true }));
    let (objects, drifted) = (swap.leave(&estate, lost), estate.drifted());
    println!("  tofu itself would change {drifted:?}");
    let replica = swap.start(|it| cloud::point_at(it, &moto.url));
    assert!(objects.len() - held(&objects).len() >= least_synced);
    assert_eq!(estate.drifted(), drifted);
    drop(replica);
    swap.go_back(&objects);
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn aws() {
    swap_aws(Lost::Nothing, 27);
}

#[test]
#[ignore = "needs tests/takeover/run"]
fn aws_without_statuses() {
    swap_aws(Lost::Status, 23);
}

/// Each of these names its resource, and the ID has more than the name.
const EXAMPLES: [&str; 8] = [
    "iam/namespaced/v1beta1/policy.yaml",
    "iam/namespaced/v1beta1/rolepolicy.yaml",
    "kms/namespaced/v1beta1/alias.yaml",
    "sfn/namespaced/v1beta1/activity.yaml",
    "sns/namespaced/v1beta1/topic-fifo.yaml",
    "sns/namespaced/v1beta1/topic.yaml",
    "sns/namespaced/v1beta1/topicpolicy.yaml",
    "sns/namespaced/v1beta1/topicsubscription.yaml",
];

#[test]
#[ignore = "needs tests/takeover/run"]
fn aws_examples_become_ready() {
    let (stage, moto) = (Stage::new(&AWS, Rights::Generated), Moto::start());
    let types = [
        "aws_iam_policy",
        "aws_iam_role",
        "aws_iam_role_policy",
        "aws_kms_alias",
        "aws_kms_key",
        "aws_sfn_activity",
        "aws_sqs_queue",
    ];
    let swap = Swap::new(&stage, "aws", "Namespaced", |it| {
        types.contains(&it) || it.starts_with("aws_sns_topic")
    });
    swap.configure(json!({ "credentials": { "source": "IRSA" } }));
    let _replica = swap.start(|it| cloud::point_at(it, &moto.url));
    for file in EXAMPLES {
        let text = read(&checkout("aws").join("examples").join(file));
        let apply = |mut manifest: Value| {
            manifest["metadata"]["namespace"] = swap.space.name.as_str().into();
            let mut crds = swap.kinds.values().map(|it| &it.crd);
            let crd = crds
                .find(|it| it["spec"]["names"]["kind"] == manifest["kind"])
                .unwrap();
            swap.space.publish(crd, &manifest)
        };
        let manifests = text.split("\n---").map(yaml).filter(|it| it.is_object());
        let objects: Vec<_> = manifests.map(apply).collect();
        for object in &objects {
            let ready = object.ready();
            println!(
                "  {file}: {} {}",
                ready["kind"], ready["status"]["atProvider"]["id"]
            );
            if let Some(tags) = ready["status"]["atProvider"]["tags"].as_object() {
                assert_eq!(tags["crossplane-name"], ready["metadata"]["name"]);
            }
            let events = object.reconcile().reconcile().events();
            assert!(
                !events.iter().any(|it| it.starts_with("Updated")),
                "{events:?}"
            );
        }
        objects.iter().for_each(|it| _ = it.delete());
        // The Terraform provider waits for over two minutes after it deletes a queue.
        let is_quick = |it: &&Object| !it.path.contains("/queues/");
        objects.iter().filter(is_quick).for_each(Object::gone);
    }
}
