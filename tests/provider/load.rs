//! Many objects, configurations and Secrets at once.

use e2e::running::{Generated, Object, Rights, Stage, Things, becomes};
use serde_json::json;

const MOST_PROCESSES: usize = 8;

#[test]
#[ignore = "needs tests/provider/run"]
fn processes_and_memory_stay_bounded() {
    let (stage, things) = (
        Stage::new(Generated::standard(), Rights::Generated),
        Things::start(),
    );
    let replica = stage.start(&format!(
        "--service=restapi-core --max-provider-processes={MOST_PROCESSES}"
    ));
    let space = stage.space("load");
    for number in 0..20 {
        let config = json!({ "configuration": things.configuration() });
        space.create(
            "restapi:ClusterProviderConfig",
            &format!("c{number}"),
            config,
        );
    }
    let create = |number: usize| {
        let data = json!({ "name": format!("o{number}") }).to_string();
        let spec = json!({
            "forProvider": { "path": "/things", "data": data, "ignoreServerAdditions": true },
            "providerConfigRef": { "kind": "ClusterProviderConfig", "name": format!("c{}", number % 20) },
        });
        space.create("restapi_object", &format!("o{number}"), spec)
    };
    let objects: Vec<Object> = (0..500).map(create).collect();
    let is_bounded = || replica.provider_processes().len() <= MOST_PROCESSES;
    for object in &objects {
        object.ready();
        // One that was killed may not have been reaped yet.
        becomes(is_bounded, true);
    }
    replica.kill_provider_processes();
    objects[..40]
        .iter()
        .for_each(|it| _ = it.reconcile().ready());
    becomes(is_bounded, true);
    assert_eq!((things.all().len(), things.writes()), (500, 500));

    let before = replica.memory("RssAnon");
    (0..4000).for_each(|number| _ = space.set_secret(&format!("s{number}"), &"x".repeat(10_000)));
    objects[0].reconcile();
    let growth = replica.memory("RssAnon") - before;
    println!("40 MB of Secrets added {growth:.1} MB to {before:.0} MB");
    assert!(growth < 4.0);

    replica.assert_children_die_with_it();
}
