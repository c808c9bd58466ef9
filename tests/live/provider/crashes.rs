//! Creates that are cut short, by a signal or by the API server.

use e2e::running::{EXTERNAL_NAME, Fault, Gateway, Object, Replica, Rights, Space, Vault, becomes};
use serde_json::{Value, json};

use super::{Scene, spec, thing};

const PENDING: &str = "crossplane.io/external-create-pending";
const FLAGS: &str = "--creation-grace-period=0s --shutdown-grace-period=1h";

#[test]
#[ignore = "needs tests/with-tools"]
fn no_crash_makes_a_second_resource() {
    let scene = Scene::new(Rights::Generated);
    let mut replica = scene.stage.start(FLAGS);
    scene.configure();
    let space = scene.stage.space("crashes");
    a_dead_provider_process_stops_the_object(&scene, &space, &replica);
    a_service_that_breaks_down_stops_the_object(&scene, &space);
    a_failing_api_server_loses_nothing(&scene, &space);
    sigterm_waits_for_the_apply(&scene, &space, &mut replica);
    sigkill_adopts_or_stops(&scene, &space);
}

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

fn a_dead_provider_process_stops_the_object(scene: &Scene, space: &Space, replica: &Replica) {
    let object = mid_create(scene, space, "panicked");
    replica.kill_provider_processes();
    object
        .fails_with(&["cannot determine creation result", PENDING])
        .reconcile();
    assert_eq!(scene.things.count("POST", "panicked"), 1);

    scene
        .things
        .remove(scene.things.named("panicked")[0]["id"].as_str().unwrap());
    scene.things.release("panicked");
    object.annotate(PENDING, Value::Null).ready();
    assert_eq!(scene.things.named("panicked").len(), 1);
}

fn a_service_that_breaks_down_stops_the_object(scene: &Scene, space: &Space) {
    let data = json!({ "name": "broken", "broken": true });
    let object = space.create("restapi_object", "broken", thing(data));
    object
        .fails_with(&["cannot determine creation result"])
        .reconcile();
    assert_eq!(scene.things.count("POST", "broken"), 1);
}

/// Each of a create's writes fails in turn, in both ways, twice.
fn a_failing_api_server_loses_nothing(scene: &Scene, space: &Space) {
    for position in 0..5 {
        for fault in [Fault::Refuse, Fault::LoseReply] {
            let name = format!("write-{position}-{fault:?}").to_lowercase();
            let mut writes = 0;
            scene.stage.gateway.fail(move |line, _| {
                let counts = !line.starts_with("GET") && !line.contains("providerconfigs/");
                writes += usize::from(counts);
                (counts && (position + 1..=position + 2).contains(&writes)).then_some(fault)
            });
            space
                .create("restapi_object", &name, thing(json!({ "name": name })))
                .ready();
            assert_eq!(scene.things.count("POST", &name), 1, "{name}");
        }
    }
    scene.stage.gateway.heal();
}

fn sigterm_waits_for_the_apply(scene: &Scene, space: &Space, replica: &mut Replica) {
    let object = mid_create(scene, space, "terminated");
    replica.signal("TERM");
    replica.logs("shutting down");
    scene.things.release("terminated");
    assert!(replica.exit().success());
    assert_eq!(
        scene.things.named("terminated")[0]["id"],
        object.external_name()
    );
}

fn sigkill_adopts_or_stops(scene: &Scene, space: &Space) {
    let (replica, vault) = (scene.stage.start(FLAGS), Vault::start());
    // This one dies between its two writes: it has its state, and not its external name.
    scene.stage.gateway.fail(|line, body| {
        (line.ends_with("/halfway") && body.contains("external-create-succeeded"))
            .then_some(Fault::Refuse)
    });
    let halfway = space.create(
        "restapi_object",
        "halfway",
        thing(json!({ "name": "halfway" })),
    );
    replica.logs("not saved yet");

    let assigned = mid_create(scene, space, "assigned");
    let front = Gateway::to(vault.api.clone());
    front.fail(|line, _| {
        (line.starts_with("PUT") && line.ends_with("/chosen")).then_some(Fault::HoldReply)
    });
    space.create(
        "vault:ClusterProviderConfig",
        "default",
        super::vault::config(space, &front.url),
    );
    let chosen = space.create(
        "vault_policy",
        "chosen",
        spec(json!({ "name": "chosen", "policy": "# text" })),
    );
    becomes(
        || vault.api.get("/v1/sys/policies/acl/chosen").is_ok(),
        true,
    );

    drop(replica);
    scene.stage.gateway.heal();
    let replica = scene.stage.start(FLAGS);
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
    let id = scene.things.named("assigned")[0]["id"].take();
    assigned
        .annotate(EXTERNAL_NAME, format!("/things/{}", id.as_str().unwrap()))
        .gone();
    assert_eq!(
        ["assigned", "halfway"].map(|name| scene.things.count("POST", name)),
        [1, 1]
    );
    assert_eq!(scene.things.named("assigned").len(), 0);
    scene.stage.assert_no_leak(&replica);
}
