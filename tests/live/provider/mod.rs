//! The generated provider, under its generated RBAC, with real Terraform providers and services.
//!
//! Starting a cluster is dear, so each test runs many scenarios at once, a namespace to each.
//! Objects are polled every ten minutes unless they ask otherwise, so whatever a scenario waits for
//! has to come from a watch.

mod adoption;
mod configurations;
mod crashes;
mod deletion;
mod lifecycle;
mod operation;
mod state;
mod updates;
mod upgrade;
mod vault;

use e2e::running::{Generated, Postgres, Replica, Rights, Space, Stage, Things};
use serde_json::{Value, json};

/// A cluster with a `default` configuration for each provider but Vault.
struct Scene {
    stage: Stage,
    postgres: Postgres,
    things: Things,
}

/// The same, with the provider running.
struct Running {
    replica: Replica,
    scene: Scene,
}

impl Scene {
    fn new(rights: Rights) -> Self {
        Self {
            stage: Stage::new(Generated::standard(), rights),
            postgres: Postgres::start(),
            things: Things::start(),
        }
    }

    fn configure(&self) {
        let space = self.stage.space("credentials");
        space.create(
            "postgresql:ClusterProviderConfig",
            "default",
            self.postgres_config(&space),
        );
        space.create("random:ClusterProviderConfig", "default", json!({}));
        space.create(
            "restapi:ClusterProviderConfig",
            "default",
            json!({ "configuration": self.things.configuration() }),
        );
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
        space.create("named:ClusterProviderConfig", "default", spec);
    }

    fn postgres_config(&self, space: &Space) -> Value {
        let mut configuration = self.postgres.configuration();
        configuration["passwordSecretRef"] =
            space.set_shared_secret("superuser", Postgres::PASSWORD);
        json!({ "configuration": configuration })
    }
}

impl Running {
    fn start(flags: &str) -> Self {
        let scene = Scene::new(Rights::Generated);
        let replica = scene
            .stage
            .start(&format!("--creation-grace-period=0s {flags}"));
        scene.configure();
        Self { replica, scene }
    }

    fn finish(&self) {
        self.stage.assert_no_leak(&self.replica);
        assert_eq!(self.stage.gateway.denied(), [""; 0]);
    }
}

impl std::ops::Deref for Running {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

fn spec(for_provider: Value) -> Value {
    json!({ "forProvider": for_provider })
}

/// The spec of a restapi object that sends this thing.
fn thing(data: Value) -> Value {
    spec(json!({ "path": "/things", "data": data.to_string(), "ignoreServerAdditions": true }))
}

fn using(spec: Value, kind: &str, name: &str) -> Value {
    with(
        spec,
        "providerConfigRef",
        json!({ "kind": kind, "name": name }),
    )
}

/// A spec with one more member.
fn with(mut spec: Value, key: &str, value: Value) -> Value {
    spec[key] = value;
    spec
}
