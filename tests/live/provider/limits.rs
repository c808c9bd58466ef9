//! Large resources, a throttling API server, services that hang and providers that crash.

use e2e::running::{Fault, Gateway, Things, becomes};
use serde_json::{Value, json};

use super::scene::vault_config;
use super::vault::policy;
use super::{Running, spec, thing, using};

#[test]
#[ignore = "needs tests/with-tools"]
fn a_state_that_no_secret_can_hold_is_split() {
    let running = Running::shared();
    let space = running.stage.space("large-state");
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: String = std::iter::repeat_with(|| rng.alphanumeric())
        .take(900_000)
        .collect();
    let store = |version: &str| {
        space.set_secret(
            "data",
            &json!({ "noise": noise, "version": version }).to_string(),
        )
    };
    running.write("sys/mounts/large", json!({ "type": "kv" }));
    let object = space.create(
        "vault_generic_secret",
        "a",
        spec(json!({ "path": "large/a", "dataJsonSecretRef": store("first") })),
    );
    object.ready();
    let name = object.record().get()["metadata"]["name"].take();
    let is_a_part = |it: &Value| {
        it["metadata"]["name"]
            .as_str()
            .unwrap()
            .starts_with(name.as_str().unwrap())
    };
    let parts = || {
        running
            .stage
            .records()
            .into_iter()
            .filter(is_a_part)
            .count()
    };
    assert_eq!(parts(), 2);
    store("second");
    becomes(|| running.read("large/a")["version"].take(), "second");
    object.reconcile().delete().gone();
    assert_eq!((running.read("large/a"), parts()), (Value::Null, 0));
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_status_that_would_be_too_large_says_what_it_lacks() {
    let running = Running::shared();
    let data = json!({ "name": "bulky", "text": "x".repeat(330_000) });
    let object = running
        .stage
        .space("large-status")
        .create("restapi_object", "a", thing(data));
    object.ready();
    assert_eq!(object.condition("FullyObserved")["reason"], "TooLarge");
    object.delete().gone();
    assert_eq!(running.things.named("bulky").len(), 0);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn throttling_is_no_failure_and_an_error_is_told_once() {
    let running = Running::start("");
    let space = running.stage.space("throttled");
    let mut requests = 0;
    running.stage.gateway.fail(move |line, _| {
        requests += usize::from(line.contains("throttled") || line.contains("state-"));
        (requests % 3 == 1)
            .then(|| requests += 1)
            .map(|()| Fault::Throttle)
    });
    let object = space.create("restapi_object", "a", thing(json!({ "name": "patient" })));
    object.ready();
    assert_eq!(
        (object.events(), running.things.count("POST", "patient")),
        (vec!["CreatedExternalResource".into()], 1)
    );

    running.stage.gateway.heal();
    object
        .set(json!({ "data": r#"{"refused":true}"# }))
        .fails_with(&["update failed"]);
    (0..5).for_each(|_| _ = object.reconcile());
    assert_eq!(
        object
            .events()
            .iter()
            .filter(|it| it.starts_with("Cannot"))
            .count(),
        1
    );
}

/// More objects hang than may be reconciled at once, and they have more configurations than there may be processes.
#[test]
#[ignore = "needs tests/with-tools"]
fn a_namespace_whose_service_hangs_stops_no_other() {
    let running = Running::start("--workers=2 --max-provider-processes=4");
    let (good, bad) = (running.stage.space("good"), running.stage.space("bad"));
    let object = good.create("restapi_object", "a", thing(json!({ "name": "good" })));
    object.ready();
    let hanging = Things::start();
    for number in 0..60 {
        let (name, config) = (format!("hung-{number}"), format!("own-{}", number % 6));
        if number < 6 {
            bad.create(
                "restapi:ProviderConfig",
                &config,
                json!({ "configuration": hanging.configuration() }),
            );
        }
        bad.create(
            "restapi_object",
            &name,
            using(
                thing(json!({ "name": name, "held": true })),
                "ProviderConfig",
                &config,
            ),
        );
    }
    becomes(|| hanging.all().is_empty(), false);
    object
        .set(json!({ "data": r#"{"name":"good","colour":"red"}"# }))
        .ready();
    good.create("named:Role", "good", spec(json!({}))).ready();
    assert_eq!(running.things.named("good")[0]["colour"], "red");
}

#[test]
#[ignore = "needs tests/with-tools"]
fn an_apply_that_never_ends_is_given_up_and_is_not_repeated() {
    let running = Running::start("--apply-timeout=2s");
    let object = running.stage.space("endless").create(
        "restapi_object",
        "a",
        thing(json!({ "name": "endless", "held": true })),
    );
    object
        .fails_with(&["cannot determine creation result", "no answer in 2s"])
        .reconcile();
    assert_eq!(running.things.count("POST", "endless"), 1);
}

/// Vault's provider panics on a policy that is not text.
#[test]
#[ignore = "needs tests/with-tools"]
fn an_object_that_crashes_its_provider_gets_a_process_of_its_own() {
    let running = Running::shared();
    let (space, front) = (
        running.stage.space("crashing"),
        Gateway::to(running.vault.api.clone()),
    );
    space.create(
        "vault:ClusterProviderConfig",
        "crashing",
        vault_config(&space, &front.url),
    );
    let through = |spec| using(spec, "ClusterProviderConfig", "crashing");
    front.fail(|line, _| match line.split_once(" /v1/sys/policies/acl/") {
        Some(("GET", "crashing")) => Some(Fault::Reply(r#"{"data": {"policy": 1}}"#)),
        Some(("PUT", "neighbour")) => Some(Fault::HoldReply),
        _ => None,
    });
    let crashing = space.create("vault_policy", "a", through(policy("crashing", "# text")));
    crashing.fails_with(&["ProviderCrashed", "panic: "]);
    running.replica.logs("the provider crashed: panic: ");

    let neighbour = space.create("vault_policy", "b", through(policy("neighbour", "# text")));
    becomes(
        || neighbour.condition("Synced")["reason"].take(),
        "Creating",
    );
    crashing
        .reconcile()
        .reconcile()
        .fails_with(&["ProviderCrashed"]);
    assert_eq!(neighbour.condition("Synced")["reason"], "Creating");
    crashing.annotate("crossplane.io/paused", "true");
}
