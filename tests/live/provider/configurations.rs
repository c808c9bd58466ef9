//! Provider configurations: tenants, usage, and the processes behind them.

use std::time::Duration;

use e2e::running::{EXTERNAL_NAME, Object, Postgres, Space, Things, becomes};
use e2e::{assert_contains, read};
use serde_json::{Value, json};

use super::{Running, spec, thing, using};

#[test]
#[ignore = "needs tests/with-tools"]
fn a_mistyped_kind_is_an_error() {
    let running = Running::shared();
    let space = running.stage.space("mistyped");
    let role = space.create(
        "named:Role",
        "mistyped",
        using(spec(json!({})), "Providerconfig", "default"),
    );
    role.fails_with(&["must be ClusterProviderConfig or ProviderConfig"]);
    // A draft lists no tenant arguments.
    let role = space.create(
        "postgresql_role",
        "a",
        using(
            spec(json!({ "name": "mistyped" })),
            "ProviderConfig",
            "default",
        ),
    );
    role.fails_with(&["must be ClusterProviderConfig"]);
    assert_eq!(running.postgres.role("mistyped", "1"), "");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_tenant_gets_nothing_of_the_pod() {
    let running = Running::shared();
    let space = running.stage.space("tenant");
    let passwordless = json!({ "configuration": running.postgres.configuration() });
    space.create(
        "named:ClusterProviderConfig",
        "inheriting",
        passwordless.clone(),
    );
    space
        .create(
            "named:Role",
            "inheriting",
            using(spec(json!({})), "ClusterProviderConfig", "inheriting"),
        )
        .ready();

    let config = space.create("named:ProviderConfig", "own", passwordless);
    let role = space.create(
        "named:Role",
        "tenant",
        using(spec(json!({})), "ProviderConfig", "own"),
    );
    role.fails_with(&["password"]);
    let credentials = |text: Value| json!({ "source": "Secret", "secretRef": space.set_secret("own", &text.to_string()) });
    config.patch(
        json!({ "spec": { "credentials": credentials(json!({ "sslrootcert": "/etc/passwd" })) } }),
    );
    role.fails_with(&["a key that is not one of: host, password"]);
    credentials(json!({ "password": Postgres::PASSWORD }));
    role.ready();
    let crd = read(&running.stage.generated.kind("named:ProviderConfig").crd);
    assert!(crd.contains("sslmode") && !crd.contains("sslrootcert") && !crd.contains("Filesystem"));
}

/// A tenant's configuration, and a Ready role that uses it and is named like the namespace.
fn tenant_with_a_role<'a>(running: &Running, space: &Space<'a>) -> (Object<'a>, Object<'a>) {
    let mut configuration = running.postgres.configuration();
    configuration["passwordSecretRef"] = space.set_secret("superuser", Postgres::PASSWORD);
    let config = space.create(
        "named:ProviderConfig",
        "own",
        json!({ "configuration": configuration }),
    );
    let role = space.create(
        "named:Role",
        &space.name,
        using(spec(json!({})), "ProviderConfig", "own"),
    );
    role.ready();
    (config, role)
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_deleted_namespace_terminates() {
    let running = Running::start("");
    let _controllers = running.stage.server.start_controllers();
    tenant_with_a_role(&running, &running.stage.space("doomed"));
    let (api, path) = (&running.stage.api, "/api/v1/namespaces/doomed");
    api.send("DELETE", path, &Value::Null).unwrap();
    becomes(|| api.get(path).is_ok(), false);
    assert_eq!(running.postgres.role("doomed", "1"), "");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_namespace_can_be_emptied_in_any_order() {
    let running = Running::shared();
    let space = running.stage.space("emptied");
    let (config, role) = tenant_with_a_role(&running, &space);
    becomes(|| config.get()["status"]["users"].clone(), 1);

    let usages = running
        .stage
        .generated
        .kind("named:ProviderConfigUsage")
        .path("emptied");
    assert_eq!(
        running.stage.api.items(&usages)[0]["resourceRef"]["name"],
        "emptied"
    );
    running
        .stage
        .api
        .send("DELETE", &usages, &Value::Null)
        .unwrap();
    space.secret("superuser").delete();
    config.delete();
    becomes(
        || config.condition("Terminating")["reason"].clone(),
        "InUse",
    );
    role.fails_with(&["spec.configuration.passwordSecretRef needs Secret emptied/superuser"])
        .delete()
        .gone();
    config.gone();
    assert_eq!(running.postgres.role("emptied", "1"), "");
}

fn restapi_config(space: &Space, name: &str, things: &Things) {
    space.create(
        "restapi:ClusterProviderConfig",
        name,
        json!({ "configuration": things.configuration() }),
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn two_services_are_kept_apart() {
    let running = Running::shared();
    let (space, services) = (
        running.stage.space("apart"),
        [Things::start(), Things::start(), Things::start()],
    );
    let [east, west] = [("east", &services[0]), ("west", &services[1])].map(|(name, things)| {
        restapi_config(&space, name, things);
        space.create(
            "restapi_object",
            name,
            using(
                thing(json!({ "name": name })),
                "ClusterProviderConfig",
                name,
            ),
        )
    });
    east.polls(0);
    west.polls(3).ready();
    east.ready();
    assert_eq!(services.each_ref().map(Things::writes), [1, 1, 0]);

    // Where the resource cannot be seen, it is neither made again nor given up.
    restapi_config(&space, "empty", &services[2]);
    east.patch(json!({ "spec": { "providerConfigRef": { "name": "empty" } } }));
    east.fails_with(&["last seen through ClusterProviderConfig east"]);
    west.patch(json!({ "spec": { "providerConfigRef": { "name": "empty" } } }))
        .delete();
    west.fails_with(&["last seen through ClusterProviderConfig west"]);
    west.patch(json!({ "spec": { "providerConfigRef": { "name": "west" } } }))
        .gone();
    assert_eq!(services.each_ref().map(|it| it.all().len()), [1, 0, 0]);
    east.annotate(EXTERNAL_NAME, Value::Null).ready();
    assert_eq!(services[2].all().len(), 1);
    east.delete().gone();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn new_credentials_take_effect() {
    let running = Running::shared();
    let space = running.stage.space("rotation");
    let config = running.postgres_config(&space);
    space.set_secret("superuser", "M4RKER-wrong");
    space.create("postgresql:ClusterProviderConfig", "rotating", config);
    let role = space.create(
        "postgresql_role",
        "a",
        using(
            spec(json!({ "name": "rotating" })),
            "ClusterProviderConfig",
            "rotating",
        ),
    );
    role.fails_with(&["password authentication failed"]);
    space.set_secret("superuser", Postgres::PASSWORD);
    role.ready();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn credentials_may_change_during_a_create() {
    let running = Running::shared();
    let (space, things) = (running.stage.space("midway"), Things::start());
    let mut configuration = things.configuration();
    configuration["bearerTokenSecretRef"] = space.set_shared_secret("token", "M4RKER-old");
    let config = json!({ "configuration": configuration });
    space.create("restapi:ClusterProviderConfig", "midway", config);
    let create = |name, data| {
        let spec = using(thing(data), "ClusterProviderConfig", "midway");
        space.create("restapi_object", name, spec)
    };
    let slow = create("slow", json!({ "name": "slow", "held": true }));
    becomes(|| things.all().len(), 1);
    space.set_secret("token", "M4RKER-new");
    // This one replaces the process, while the old one still has the create.
    create("quick", json!({ "name": "quick" })).ready();
    assert_eq!(things.last_authorization(), "Bearer M4RKER-new");
    things.release("slow");
    slow.ready();
    assert_eq!(things.count("POST", "slow"), 1);
    becomes(|| things.last_authorization(), "Bearer M4RKER-new");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn processes_are_bounded_and_never_left_behind() {
    let running = Running::start("--max-provider-processes=4");
    let space = running.stage.space("many");
    let names: Vec<_> = (0..10).map(|number| format!("many-{number}")).collect();
    let create = |name: &String| {
        restapi_config(&space, name, &running.things);
        space.create(
            "restapi_object",
            name,
            using(
                thing(json!({ "name": name })),
                "ClusterProviderConfig",
                name,
            ),
        )
    };
    let objects: Vec<_> = names.iter().map(create).collect();
    objects.iter().for_each(|object| _ = object.ready());
    let is_bounded = || (1..=4).contains(&running.replica.provider_processes().len());
    becomes(is_bounded, true);
    assert_contains(
        &running.replica.metrics(),
        &[r#"upjet_terraform_running_processes{type="provider"}"#],
    );

    running.replica.kill_provider_processes();
    objects
        .iter()
        .for_each(|object| _ = object.reconcile().ready());
    becomes(is_bounded, true);
    assert!(
        names
            .iter()
            .all(|name| running.things.count("POST", name) == 1)
    );
    running.finish();
    running.replica.assert_children_die_with_it();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_unused_process_is_ended_and_one_that_applies_is_not() {
    let running = Running::start("--max-provider-idle=1s");
    let (space, things) = (running.stage.space("idle"), &running.things);
    let processes = || running.replica.provider_processes();
    let data = json!({ "name": "slow", "held": true });
    let slow = space.create("restapi_object", "slow", thing(data));
    becomes(|| things.all().len(), 1);
    let applying = processes();
    std::thread::sleep(Duration::from_secs(3));
    let create = |name| space.create("restapi_object", name, thing(json!({ "name": name })));
    create("beside").ready();
    assert_eq!(processes(), applying);

    things.release("slow");
    slow.ready();
    becomes(|| processes().len(), 0);
    create("later").ready();
    assert_eq!(things.count("POST", "slow"), 1);
    running.finish();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_process_that_keeps_growing_is_replaced() {
    let running = Running::start("--max-provider-memory=4 --max-provider-idle=20s");
    let space = running.stage.space("growing");
    let object = space.create("restapi_object", "read", thing(json!({ "name": "read" })));
    // These calls keep the process from ever being idle.
    let was_replaced = || {
        object.reconcile().ready();
        let log = running.replica.log();
        log.matches("started a provider process").count() > 1
    };
    becomes(was_replaced, true);
    assert_eq!(running.things.count("POST", "read"), 1);
    running.finish();
}
