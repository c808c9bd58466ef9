//! A cluster with its services, and the provider at work in it.

use std::ops::Deref;
use std::sync::LazyLock;

use e2e::running::{Generated, Postgres, Replica, Rights, Space, Stage, Things, Vault};
use serde_json::{Value, json};

pub struct Scene {
    pub stage: Stage,
    pub postgres: Postgres,
    pub things: Things,
    pub vault: Vault,
}

/// The same, with the provider running and a `default` configuration for each Terraform provider.
pub struct Running {
    pub replica: Replica,
    pub scene: Scene,
}

/// One test's use of the shared cluster. It ends with the checks that every test gets.
pub struct Turn(&'static Running);

impl Scene {
    pub fn new(rights: Rights) -> Self {
        Self::of(Generated::standard(), rights)
    }

    pub fn of(generated: &'static Generated, rights: Rights) -> Self {
        Self {
            stage: Stage::new(generated, rights),
            postgres: Postgres::start(),
            things: Things::start(),
            vault: Vault::start(),
        }
    }

    pub fn configure(&self) {
        let space = self.stage.space("credentials");
        let default = |provider: &str, spec| {
            space.create(
                &format!("{provider}:ClusterProviderConfig"),
                "default",
                spec,
            )
        };
        default("postgresql", self.postgres_config(&space));
        default("files", json!({}));
        default("random", json!({}));
        default(
            "restapi",
            json!({ "configuration": self.things.configuration() }),
        );
        default("tls", json!({}));
        default("vault", vault_config(&space, &self.vault.url));
        // This one has its password among Crossplane's credentials.
        let secret = space.set_shared_secret(
            "json",
            &json!({ "password": Postgres::PASSWORD }).to_string(),
        );
        let credentials = json!({ "source": "Secret", "secretRef": secret });
        let mut spec =
            json!({ "configuration": self.postgres.configuration(), "credentials": credentials });
        // The provider would refuse this argument, if it were sent.
        spec["configuration"]["legacyMode"] = true.into();
        default("named", spec);
    }

    pub fn postgres_config(&self, space: &Space) -> Value {
        let mut configuration = self.postgres.configuration();
        configuration["passwordSecretRef"] =
            space.set_shared_secret("superuser", Postgres::PASSWORD);
        json!({ "configuration": configuration })
    }
}

pub fn vault_config(space: &Space, url: &str) -> Value {
    let token = space.set_shared_secret("token", Vault::TOKEN);
    json!({ "configuration": { "address": url, "tokenSecretRef": token, "maxRetries": 0 } })
}

impl Running {
    /// For a test that stops the provider, gives it flags, or counts what it does.
    pub fn start(flags: &str) -> Self {
        let scene = Scene::new(Rights::Generated);
        let replica = Self::replica(&scene, flags);
        scene.configure();
        Self { replica, scene }
    }

    pub fn shared() -> Turn {
        static SHARED: LazyLock<Running> = LazyLock::new(|| Running::start(""));
        Turn(&SHARED)
    }

    pub fn finish(&self) {
        self.stage.assert_no_leak(&self.replica);
        assert_eq!(self.stage.gateway.denied(), [""; 0]);
    }

    /// Its pod has a password, which a tenant must not get.
    pub fn replica(Scene { stage, .. }: &Scene, flags: &str) -> Replica {
        let mut command = stage.command(&stage.generated.binary);
        command.args(["--install-crds", "--debug", "--creation-grace-period=0s"]);
        command
            .args(flags.split_whitespace())
            .env("PGPASSWORD", Postgres::PASSWORD);
        let replica = stage.spawn(&mut command);
        replica.logs("reconciling");
        replica
    }
}

impl Deref for Running {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl Deref for Turn {
    type Target = Running;

    fn deref(&self) -> &Running {
        self.0
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return self.finish();
        }
        let log = self.replica.log();
        let latest: Vec<_> = log
            .lines()
            .filter(|it| !it.contains("DEBUG"))
            .rev()
            .take(30)
            .collect();
        latest.iter().rev().for_each(|line| eprintln!("{line}"));
    }
}
