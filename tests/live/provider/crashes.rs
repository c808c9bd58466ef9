//! Creates that are cut short, by a signal or by the API server.

use e2e::running::{EXTERNAL_NAME, Fault, Gateway, Object, Space, becomes};
use serde_json::{Value, json};

use super::scene::vault_config;
use super::vault::policy;
use super::{Running, Scene, thing, using};

const PENDING: &str = "crossplane.io/external-create-pending";
const FLAGS: &str = "--shutdown-grace-period=1h";

/// An object whose create has reached the service, and has no reply yet.
fn mid_create<'a>(scene: &Scene, space: &Space<'a>, name: &str) -> Object<'a> {
    let object = space.create(
        "restapi_object",
        name,
        thing(json!({ "name": name, "held": true })),
    );
    becomes(|| scene.things.named(name).len(), 1);
    object
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_dead_provider_process_stops_the_object() {
    let running = Running::start(FLAGS);
    let space = running.scene.stage.space("crashes");
    let object = mid_create(&running.scene, &space, "panicked");
    running.replica.kill_provider_processes();
    object
        .fails_with(&["cannot determine creation result", PENDING])
        .reconcile();
    assert_eq!(running.things.count("POST", "panicked"), 1);

    running
        .things
        .remove(running.things.named("panicked")[0]["id"].as_str().unwrap());
    running.things.release("panicked");
    object.annotate(PENDING, Value::Null).ready();
    assert_eq!(running.things.named("panicked").len(), 1);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_service_that_breaks_down_stops_the_object() {
    let running = Running::shared();
    let space = running.scene.stage.space("broken");
    let data = json!({ "name": "broken", "broken": true });
    let object = space.create("restapi_object", "broken", thing(data));
    object
        .fails_with(&["cannot determine creation result"])
        .reconcile();
    assert_eq!(running.things.count("POST", "broken"), 1);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_delete_ends_although_its_last_write_fails() {
    let running = Running::start(FLAGS);
    let space = running.scene.stage.space("crashes");
    let object = space.create("restapi_object", "last", thing(json!({ "name": "last" })));
    object.ready();
    let mut refused = 0;
    running.stage.gateway.fail(move |line, body| {
        let drops_finalizer = line.starts_with("PUT")
            && line.ends_with("/last")
            && !body.contains(r#""finalizers":["finalizer"#);
        refused += usize::from(drops_finalizer);
        (drops_finalizer && refused <= 3).then_some(Fault::Refuse)
    });
    object.delete().gone();
    assert_eq!(running.things.named("last").len(), 0);
    assert_eq!(running.stage.records().len(), 0);
}

/// Each of a create's writes fails in turn, in both ways, twice.
#[test]
#[ignore = "needs tests/with-tools"]
fn a_failing_api_server_loses_nothing() {
    let running = Running::start(FLAGS);
    let space = running.scene.stage.space("crashes");
    for position in 0..5 {
        for fault in [Fault::Refuse, Fault::LoseReply] {
            let name = format!("write-{position}-{fault:?}").to_lowercase();
            let mut writes = 0;
            running.stage.gateway.fail(move |line, _| {
                let counts = !line.starts_with("GET") && !line.contains("providerconfigs/");
                writes += usize::from(counts);
                (counts && (position + 1..=position + 2).contains(&writes)).then_some(fault)
            });
            space
                .create("restapi_object", &name, thing(json!({ "name": name })))
                .ready();
            assert_eq!(running.things.count("POST", &name), 1, "{name}");
        }
    }
    running.stage.gateway.heal();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn sigterm_waits_for_the_apply() {
    let mut running = Running::start(FLAGS);
    let space = running.scene.stage.space("crashes");
    let object = mid_create(&running.scene, &space, "terminated");
    running.replica.signal("TERM");
    running.replica.logs("shutting down");
    running.things.release("terminated");
    assert!(running.replica.exit().success());
    assert_eq!(
        running.things.named("terminated")[0]["id"],
        object.external_name()
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn sigkill_adopts_or_stops() {
    let mut running = Running::start(FLAGS);
    let space = running.scene.stage.space("crashes");
    let vault = &running.scene.vault;
    // This one dies between its two writes: it has its state, and not its external name.
    running.stage.gateway.fail(|line, body| {
        (line.ends_with("/halfway") && body.contains("external-create-succeeded"))
            .then_some(Fault::Refuse)
    });
    let halfway = space.create(
        "restapi_object",
        "halfway",
        thing(json!({ "name": "halfway" })),
    );
    running.replica.logs("not saved yet");

    let assigned = mid_create(&running.scene, &space, "assigned");
    let front = Gateway::to(vault.api.clone());
    front.fail(|line, _| {
        (line.starts_with("PUT") && line.ends_with("/chosen")).then_some(Fault::HoldReply)
    });
    space.create(
        "vault:ClusterProviderConfig",
        "held",
        vault_config(&space, &front.url),
    );
    let chosen = space.create(
        "vault_policy",
        "chosen",
        using(policy("chosen", "# text"), "ClusterProviderConfig", "held"),
    );
    becomes(
        || vault.api.get("/v1/sys/policies/acl/chosen").is_ok(),
        true,
    );

    running.replica.kill();
    running.stage.gateway.heal();
    running.replica = Running::replica(&running.scene, FLAGS);
    chosen.ready();
    halfway.ready();
    assert_eq!(
        front
            .writes()
            .iter()
            .filter(|line| line.ends_with("/chosen"))
            .count(),
        1
    );

    // It stops for its deletion too, until a person says what it made.
    assigned
        .fails_with(&["cannot determine creation result"])
        .delete()
        .reconcile();
    let id = running.things.named("assigned")[0]["id"].take();
    assigned
        .annotate(EXTERNAL_NAME, format!("/things/{}", id.as_str().unwrap()))
        .gone();
    assert_eq!(
        ["assigned", "halfway"].map(|name| running.things.count("POST", name)),
        [1, 1]
    );
    assert_eq!(running.things.named("assigned").len(), 0);
    running.finish();
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_part_that_no_record_lists_goes_with_its_object() {
    let Running { mut replica, scene } = Running::start("");
    let space = scene.stage.space("stray-part");
    let object = space.create("vault_policy", "a", policy("stray-part", "# text"));
    object.ready();
    replica.kill();

    // What a kill leaves between the write of a large state's part and that of its record.
    let record = object.record();
    let (secrets, name) = record.path.rsplit_once('/').unwrap();
    let metadata = json!({ "name": format!("{name}-0123") });
    let part = json!({ "metadata": metadata, "type": record.get()["type"] });
    scene.stage.api.send("POST", secrets, &part).unwrap();
    assert_eq!(scene.stage.records().len(), 2);

    let _replica = Running::replica(&scene, "");
    object.delete().gone();
    assert_eq!(scene.stage.records().len(), 0);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_provider_waits_for_a_key_that_its_secret_has_lost() {
    let Running { mut replica, scene } = Running::start("");
    let stage = &scene.stage;
    replica.kill();
    let name = stage.generated.name.clone();
    let key = Space { stage, name }.secret("digest-key-v1");
    let data = key.get()["data"].take();
    key.patch(json!({ "data": null }));

    let replica = stage.spawn(&mut stage.command(&stage.generated.binary));
    replica.logs("has no entry `key`");
    assert!(!replica.log().contains("reconciling"));
    key.patch(json!({ "data": data }));
    replica.logs("reconciling");
}
