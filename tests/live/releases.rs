//! Upgrades and roll backs across a `freeze`, with Vault's token roles.
//!
//! The second release names roles by `resourceID`, and renames and limits one field. The third
//! retires the first version. Policies have one version throughout.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use e2e::api_server::eventually;
use e2e::releases::{self, deploy, readiness, stop};
use e2e::running::{Fault, Generated, Object, Replica, Rights, Space, Stage, Vault};
use e2e::running::{becomes, draft};
use e2e::{assert_contains, codegen, read};
use serde_json::{Value, json};

const ROLE: &str = "vault_token_auth_backend_role";
const CRD: &str = "authbackendroles.token.vault.example.org";
const MEMORY: &str = "vault.example.org/conversion";
const NEW_KEYS: &str = "      kind: AuthBackendRole
      resourceID: {targetField: role_name}
      idTemplate: 'auth/token/roles/{{role_name}}'
      fields: {token_period: {rename: period, maximum: 100}}
";
const HOOKS: &str = "struct Own;
impl runtime::Hooks for Own { type Kind = apis::vault::token::v1alpha1::AuthBackendRole; }
fn main() -> std::process::ExitCode { runtime::provider().with_hooks(Own).run() }";
const HOOKS_NEED: &str = r#"k8s-openapi = { version = "0.29", features = ["latest"] }
apis = { package = "upgrade-apis", path = "../out" }
runtime = { package = "upgrade-apis-runtime", path = "../out/runtime" }"#;

struct Releases {
    first: Generated,
    first_with_hooks: PathBuf,
    second: Generated,
    third: Generated,
}

static RELEASES: LazyLock<Releases> = LazyLock::new(|| {
    let drafts = |mappings: &Path| {
        draft(mappings, "vault", &[ROLE, "vault_policy"]);
        // In the first release, the provider names the role.
        let file = mappings.join("vault/token.yaml");
        let is_identity = |line: &&str| {
            ["resourceID:", "idTemplate:", "lookup:"]
                .iter()
                .any(|key| line.contains(key))
        };
        let text = read(&file);
        fs::write(
            file,
            String::from_iter(text.split_inclusive('\n').filter(|line| !is_identity(line))),
        )
        .unwrap();
    };
    let mut first_with_hooks = PathBuf::new();
    let first = releases::build("first", drafts, |release| {
        first_with_hooks = release.program("first-with-hooks", HOOKS, HOOKS_NEED);
    });
    let frozen = |mappings: &Path| {
        drafts(mappings);
        let file = mappings.join("vault/token.yaml");
        let text = read(&file).replace("      kind: AuthBackendRole\n", NEW_KEYS);
        fs::write(file, text).unwrap();
        let [old, mappings] = [&first.out, mappings].map(|path| path.to_str().unwrap());
        codegen(&["freeze", old, "--next", "v1alpha2", "--mappings", mappings]).ok();
    };
    let retired = |mappings: &Path| {
        frozen(mappings);
        fs::remove_dir_all(mappings.join("vault/frozen")).unwrap();
    };
    Releases {
        second: releases::build("second", frozen, |_| {}),
        third: releases::build("third", retired, |_| {}),
        first,
        first_with_hooks,
    }
});

struct Scene {
    stage: Stage,
    vault: Vault,
}

impl Scene {
    fn new() -> Self {
        Self {
            stage: Stage::new(&RELEASES.first, Rights::Generated),
            vault: Vault::start(),
        }
    }

    fn spawn(&self, binary: &Path) -> Replica {
        let mut command = self.stage.command(binary);
        let flags = "--install-crds --leader-election --debug --webhook-port=0";
        self.stage.spawn(command.args(flags.split(' ')))
    }

    fn run(&self, release: &Generated) -> Replica {
        deploy(&self.stage, release);
        let replica = self.spawn(&release.binary);
        replica.logs("reconciling");
        replica
    }

    /// Has the first release make the role `ci`, as the object `a`, and gives that release.
    fn begin(&self, period: u32) -> (Replica, Space<'_>, Object<'_>) {
        let (first, space) = (self.run(&RELEASES.first), self.stage.space("app"));
        let token = space.set_shared_secret("token", Vault::TOKEN);
        let configuration =
            json!({ "address": self.vault.url, "skipChildToken": true, "tokenSecretRef": token });
        let spec = json!({ "configuration": configuration });
        space.create("vault:ClusterProviderConfig", "default", spec);
        let role = new_role(&space, "a", "ci", period);
        role.ready();
        (first, space, role)
    }

    /// The same, and then the second release takes over and migrates.
    fn upgraded(&self, period: u32) -> (Replica, Space<'_>, Object<'_>) {
        let (first, space, role) = self.begin(period);
        stop(first);
        let second = self.run(&RELEASES.second);
        becomes(|| self.stored_versions(), json!(["v1alpha2"]));
        (second, space, role)
    }

    fn stored_versions(&self) -> Value {
        let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{CRD}");
        self.stage.api.get(&path).unwrap()["status"]["storedVersions"].take()
    }

    fn period_of(&self, name: &str) -> Value {
        let role = self.vault.api.get(&format!("/v1/auth/token/roles/{name}"));
        role.unwrap_or_default()["data"]["token_period"].take()
    }

    fn role_names(&self) -> Value {
        self.vault
            .api
            .get("/v1/auth/token/roles?list=true")
            .unwrap()["data"]["keys"]
            .take()
    }

    /// The Secret in which the second release describes the kind.
    fn description(&self) -> (String, Value) {
        let secrets = format!("/api/v1/namespaces/{}/secrets", RELEASES.first.name);
        let of_type = format!("{secrets}?fieldSelector=type%3Dprovider.codegen/kind");
        let [secret] = <[Value; 1]>::try_from(self.stage.api.items(&of_type)).unwrap();
        let name = secret["metadata"]["name"].as_str().unwrap();
        (format!("{secrets}/{name}"), secret)
    }

    /// A replica that cannot serve roles says why, leaves them alone, and goes on with policies.
    fn assert_refuses(&self, binary: &Path, space: &Space, role: &Object, reason: &str) {
        let replica = self.spawn(binary);
        let (code, text) = readiness(&replica);
        assert_eq!(code, 503);
        assert_contains(&text, &[CRD, reason, "run a release that has v1alpha2"]);
        role.through("v1alpha2").set(json!({ "period": 99 }));
        let name = format!("p{}", replica.id());
        let spec = json!({ "forProvider": { "name": name, "policy": "#" } });
        space.create("vault_policy", &name, spec).ready();
        assert_eq!(self.period_of("ci"), 60);
        assert_eq!(self.stored_versions(), json!(["v1alpha2"]));
        stop(replica);
    }
}

fn new_role<'a>(space: &Space<'a>, name: &str, role_name: &str, period: u32) -> Object<'a> {
    let parameters = json!({ "roleName": role_name, "tokenPeriod": period });
    space.create(ROLE, name, json!({ "forProvider": parameters }))
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_kind_that_gains_a_resource_id_keeps_its_resources_and_adopts_no_others() {
    let scene = Scene::new();
    let (_second, space, old) = scene.upgraded(60);
    let new = old.through("v1alpha2");
    new.reconcile().ready();
    assert_eq!(new.external_name(), "ci");
    assert_eq!(new.condition("FullySent"), Value::Null);
    assert_eq!(old.external_name(), "auth/token/roles/ci");
    old.set(json!({ "tokenPeriod": 70 })).ready();
    new.annotate(MEMORY, Value::Null).reconcile().ready();
    assert_eq!(scene.period_of("ci"), 70);

    new_role(&space, "b", "fresh", 5).ready();
    let by_hand = json!({ "token_period": 1 });
    let theirs = "/v1/auth/token/roles/theirs";
    scene.vault.api.send("POST", theirs, &by_hand).unwrap();
    new_role(&space, "c", "theirs", 5)
        .fails_with(&["already"])
        .delete()
        .gone();
    assert_eq!(scene.period_of("theirs"), 1);
    assert_eq!(scene.role_names(), json!(["ci", "fresh", "theirs"]));
    new.delete().gone();
    assert_eq!(scene.role_names(), json!(["fresh", "theirs"]));
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_damaged_conversion_annotation_does_not_reset_the_resource() {
    let scene = Scene::new();
    let (_second, _, old) = scene.upgraded(500);
    let new = old.through("v1alpha2");
    let good = new.get()["metadata"]["annotations"][MEMORY].take();
    let good = good.as_str().unwrap();
    for text in [
        "",
        "null",
        &good[..good.len() - 3],
        &good.replace("500", "\"x\""),
    ] {
        new.annotate(MEMORY, text).reconcile();
        new.fails_with(&["is damaged"]);
        // Nor does a write through the old version, which no longer shows the value.
        old.set(json!({ "pathSuffix": format!("s{}-x", text.len()) }))
            .fails_with(&["is damaged"]);
        assert_eq!(scene.period_of("ci"), 500);
    }
    new.set(json!({ "period": 90 }))
        .annotate(MEMORY, Value::Null);
    becomes(|| scene.period_of("ci"), 90);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_earlier_release_serves_the_later_one_s_versions_after_a_roll_back() {
    let scene = Scene::new();
    let (second, space, old) = scene.upgraded(60);
    let (_, description) = scene.description();
    stop(second);

    let first = scene.run(&RELEASES.first);
    assert_eq!(readiness(&first), (200, "ok".into()));
    old.through("v1alpha2").set(json!({ "period": 70 }));
    becomes(|| scene.period_of("ci"), 70);
    let list = RELEASES.first.kind(ROLE).path_of_all();
    let listed = eventually(|| scene.stage.api.get(&list));
    assert_eq!(listed["items"][0]["spec"]["forProvider"]["tokenPeriod"], 70);
    let late = new_role(&space, "b", "late", 5);
    late.ready();
    assert_eq!(scene.description().1, description);
    stop(first);

    let _second = scene.run(&RELEASES.second);
    late.through("v1alpha2").set(json!({ "period": 6 })).ready();
    assert_eq!(scene.period_of("late"), 6);
    assert_eq!(scene.role_names(), json!(["ci", "late"]));
    assert_eq!(scene.stage.gateway.denied(), [""; 0]);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_replica_of_the_earlier_release_stops_once_its_version_is_frozen() {
    let scene = Scene::new();
    let (first, _, _) = scene.begin(60);
    stop(first);
    // The second release leads, and cannot install its CRD yet.
    let installing = |line: &str, _: &str| line.starts_with("PATCH") && line.ends_with(CRD);
    (scene.stage.gateway).fail(move |line, body| {
        (installing(line, body) && body.contains("v1alpha2")).then_some(Fault::Refuse)
    });
    let _second = scene.run(&RELEASES.second);
    let mut follower = scene.spawn(&RELEASES.first.binary);
    follower.logs("waiting to lead");
    scene.stage.gateway.heal();
    follower.logs("stored API versions have changed");
    assert!(follower.exit().success());
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_release_that_cannot_serve_the_stored_version_is_not_ready_and_says_why() {
    let scene = Scene::new();
    let (second, space, role) = scene.upgraded(60);
    stop(second);
    let hooks = "its hooks are written for v1alpha1";
    scene.assert_refuses(&RELEASES.first_with_hooks, &space, &role, hooks);

    let (path, _) = scene.description();
    let (newer, mut zipped) = (br#"{"format": 2}"#, Vec::new());
    let mut encoder = flate2::read::GzEncoder::new(&newer[..], flate2::Compression::fast());
    encoder.read_to_end(&mut zipped).unwrap();
    let patch = json!({ "data": { "kind.json.gz": BASE64_STANDARD.encode(zipped) } });
    scene.stage.api.send("PATCH", &path, &patch).unwrap();
    scene.assert_refuses(&RELEASES.first.binary, &space, &role, "a newer format");

    scene.stage.api.send("DELETE", &path, &Value::Null).unwrap();
    scene.assert_refuses(&RELEASES.first.binary, &space, &role, "no description");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_release_that_retires_a_version_too_early_finishes_the_migration_first() {
    let scene = Scene::new();
    let (first, _, role) = scene.begin(60);
    stop(first);
    let is_rewrite = |line: &str| line.starts_with("PUT") && line.ends_with("/a/status");
    (scene.stage.gateway).fail(move |line, _| is_rewrite(line).then_some(Fault::Refuse));
    let second = scene.run(&RELEASES.second);
    second.logs("cannot migrate");
    stop(second);
    scene.stage.gateway.heal();
    assert_eq!(scene.stored_versions(), json!(["v1alpha1", "v1alpha2"]));

    // The second release's role stays, since it lets the provider record the migration.
    let mut third = scene.spawn(&RELEASES.third.binary);
    third.logs("stored API versions have changed");
    assert!(third.exit().success());
    assert_eq!(scene.stored_versions(), json!(["v1alpha2"]));
    let _third = scene.run(&RELEASES.third);
    let role = role.through("v1alpha2");
    eventually(|| scene.stage.api.get(&role.path));
    role.set(json!({ "period": 70 })).ready();
    assert_eq!(scene.period_of("ci"), 70);
}
