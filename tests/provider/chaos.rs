//! Two replicas and 200 objects, while processes are killed and frozen, the API server fails, and
//! people edit specs and configurations.
//!
//! `SEED` picks the faults. Timing varies from run to run, and what is asserted does not.

use std::collections::BTreeMap;
use std::time::Duration;

use e2e::api_server::eventually;
use e2e::running::{Fault, Generated, Object, Postgres, Replica, Rights, Space, Stage, Things};
use fastrand::Rng;
use serde_json::{Value, json};

const OBJECTS: usize = 200;
/// Every fourth object is a PostgreSQL role, whose name is chosen. The server names the others.
const ROLE_EVERY: usize = 4;
const STEP: Duration = Duration::from_millis(400);
const FLAGS: &str = "--install-crds --service=restapi-core --service=named-core --poll=20s --creation-grace-period=2s";

#[test]
#[ignore = "needs tests/provider/run"]
fn with_leader_election() {
    run("--leader-election --leader-election-lease-duration=8s");
}

/// As during a rolling update with no Lease: the create guard alone keeps the replicas apart.
#[test]
#[ignore = "needs tests/provider/run"]
fn without_leader_election() {
    run("");
}

fn run(election: &str) {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    let (stage, things, postgres) = (
        Stage::new(Generated::standard(), Rights::Generated),
        Things::start(),
        Postgres::start(),
    );
    let start = || {
        let mut command = stage.command(&stage.generated.binary);
        command
            .args(FLAGS.split(' '))
            .args(election.split_whitespace());
        stage.spawn(command.env("PGPASSWORD", Postgres::PASSWORD))
    };
    let mut replicas = [start(), start()];
    let space = stage.space("chaos");
    let config = space.create(
        "restapi:ClusterProviderConfig",
        "default",
        json!({ "configuration": things.configuration() }),
    );
    // Another server, on which a stranger has every ID that ours gives out.
    let other = Things::start();
    (1..=2 * OBJECTS)
        .for_each(|number| other.put(json!({ "id": format!("t{number}"), "name": "theirs" })));
    space.create(
        "restapi:ClusterProviderConfig",
        "other",
        json!({ "configuration": other.configuration() }),
    );
    space.create(
        "named:ClusterProviderConfig",
        "default",
        json!({ "configuration": postgres.configuration() }),
    );

    let mut faults = rng.fork();
    stage.gateway.fail(move |_, _| match faults.u8(..100) {
        0..3 => Some(Fault::Refuse),
        3..6 => Some(Fault::LoseReply),
        _ => None,
    });
    let (mut objects, mut deleted) = (Vec::new(), Vec::new());
    let (mut versions, mut moved) = (vec![0; OBJECTS], Vec::new());
    let mut harms = BTreeMap::<_, usize>::new();
    for number in 0..OBJECTS {
        objects.push(create(&space, number, &mut rng));
        if rng.u8(..100) < 15 {
            let victim = rng.usize(..=number);
            _ = stage
                .api
                .send("DELETE", &objects[victim].path, &json!(null));
            deleted.push(victim);
        }
        let chosen = rng.usize(..=number);
        let patch = |spec: Value| {
            _ = stage
                .api
                .send("PATCH", &objects[chosen].path, &json!({ "spec": spec }))
        };
        let is_ready = stage
            .api
            .get(&objects[chosen].path)
            .is_ok_and(|it| Object::is_ready(&it));
        let edit = match rng.u8(..100) {
            // An edit during a doubtful create is a stop of its own, which the simulation covers.
            0..40 if is_ready => {
                versions[chosen] += 1;
                patch(json!({ "forProvider": fields(chosen, versions[chosen], &mut rng) }));
                "spec edits"
            }
            40..50 if is_ready && !chosen.is_multiple_of(ROLE_EVERY) => {
                patch(json!({ "providerConfigRef": { "name": "other" } }));
                moved.push(chosen);
                "moves"
            }
            50..60 => {
                config.patch(json!({ "spec": { "configuration": { "timeout": 100 + number } } }));
                "configuration edits"
            }
            _ => "steps with no edit",
        };
        *harms.entry(edit).or_default() += 1;
        *harms
            .entry(harm(&mut replicas[rng.usize(..2)], &start, &mut rng))
            .or_default() += 1;
        std::thread::sleep(STEP);
    }
    stage.gateway.heal();
    for number in moved {
        let back = json!({ "spec": { "providerConfigRef": { "name": "default" } } });
        _ = stage.api.send("PATCH", &objects[number].path, &back);
    }
    replicas.iter().for_each(|replica| replica.signal("CONT"));

    let mut outcomes = BTreeMap::<_, usize>::new();
    for (number, object) in objects.iter().enumerate() {
        let name = format!("o{number}");
        let outcome = eventually(|| {
            for replica in &mut replicas {
                if replica.has_exited() {
                    *replica = start();
                }
            }
            let ids = if number.is_multiple_of(ROLE_EVERY) {
                postgres
                    .role(&name, "rolname")
                    .lines()
                    .map(String::from)
                    .collect()
            } else {
                things
                    .named(&name)
                    .iter()
                    .map(|it| it["id"].as_str().unwrap().to_owned())
                    .collect::<Vec<_>>()
            };
            assert!(things.count("POST", &name) <= 1, "{name} was created twice");
            judge(&stage, object, &ids, deleted.contains(&number))
        });
        assert!(
            !number.is_multiple_of(ROLE_EVERY) || !outcome.starts_with("stopped"),
            "{name} has a chosen name, and stopped"
        );
        let version = match number.is_multiple_of(ROLE_EVERY) {
            true => postgres.role(&name, "rolconnlimit"),
            false => things
                .named(&name)
                .iter()
                .map(|it| it["version"].to_string())
                .collect(),
        };
        assert!(
            outcome != "ready" || version == versions[number].to_string(),
            "{name} is Ready at version {version}"
        );
        *outcomes.entry(outcome).or_default() += 1;
    }
    println!("seed {seed}: {harms:?}, {outcomes:?}");
    assert_eq!(other.writes(), 0);
    assert!(outcomes["ready"] > OBJECTS / 2);
}

fn create<'a>(space: &Space<'a>, number: usize, rng: &mut Rng) -> Object<'a> {
    let kind = if number.is_multiple_of(ROLE_EVERY) {
        "named:Role"
    } else {
        "restapi_object"
    };
    space.create(
        kind,
        &format!("o{number}"),
        json!({ "forProvider": fields(number, 0, rng) }),
    )
}

fn fields(number: usize, version: u32, rng: &mut Rng) -> Value {
    if number.is_multiple_of(ROLE_EVERY) {
        return json!({ "login": true, "connectionLimit": version });
    }
    let data = json!({ "name": format!("o{number}"), "version": version, "delay": rng.u64(..600) });
    json!({ "path": "/things", "data": data.to_string(), "ignoreServerAdditions": true })
}

fn harm(replica: &mut Replica, start: &dyn Fn() -> Replica, rng: &mut Rng) -> &'static str {
    // One that lost its Lease has exited, and its pod would be restarted.
    if replica.has_exited() {
        *replica = start();
        return "restarts";
    }
    match rng.u8(..100) {
        0..7 => {
            *replica = start();
            "SIGKILLs"
        }
        7..15 => {
            replica.kill_provider_processes();
            "provider kills"
        }
        15..18 => {
            replica.signal("STOP");
            "freezes"
        }
        18..30 => {
            replica.signal("CONT");
            "thaws"
        }
        _ => "quiet steps",
    }
}

/// `ids` are those of the resources that were made for the object.
fn judge(
    stage: &Stage,
    object: &Object,
    ids: &[String],
    was_deleted: bool,
) -> Result<&'static str, String> {
    let Ok(json) = stage.api.get(&object.path) else {
        return if was_deleted && ids.is_empty() {
            Ok("deleted")
        } else {
            Err(format!("{} left {ids:?}", object.path))
        };
    };
    let (conditions, annotations) = (
        &json["status"]["conditions"],
        &json["metadata"]["annotations"],
    );
    let is_pending = annotations["provider.codegen/create-attempt"].is_string();
    match ids {
        [id] if !was_deleted
            && Object::is_ready(&json)
            && annotations["crossplane.io/external-name"] == **id =>
        {
            Ok("ready")
        }
        _ if !is_pending
            || !conditions
                .to_string()
                .contains("cannot determine creation result") =>
        {
            Err(format!("{} has {ids:?}, and {conditions}", object.path))
        }
        [] => Ok("stopped with no resource"),
        _ => Ok("stopped with a resource"),
    }
}
