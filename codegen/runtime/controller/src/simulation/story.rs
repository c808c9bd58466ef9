//! One seed's story, and what must be true at its end.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value as Json, json};
use support::Condition;
use support::glue::EXTERNAL_NAME;
use tokio::time::sleep;

use super::people::name_of;
use super::provider::{self, POLL};
use super::world::{Shared, World, now, start_clock};
use crate::cluster::{conditions, is_being_deleted, remove};

/// With no faults, so many rounds of remedies must bring every object to rest.
const ROUNDS: usize = 40;
const ROUND: Duration = Duration::from_secs(15);

pub struct Story {
    pub told: Vec<String>,
    /// The promises that were not kept.
    pub broken: Vec<String>,
}

pub fn run(seed: u64) -> Story {
    let world = Shared::new(seed);
    fastrand::seed(seed);
    let mut time = life(&world, Timestamp::UNIX_EPOCH, async {
        world.get().set_up()
    });
    let lives = world.get().rng.u8(1..6);
    for _ in 0..lives {
        time = life(&world, time, with_faults(&world));
    }
    life(&world, time, without_faults(&world));
    let world = world.get();
    Story {
        told: world.told.clone(),
        broken: world.broken.clone(),
    }
}

/// Runs a part of the story on an executor of its own. Whatever is under way at its end is cut off.
fn life(world: &Shared, start: Timestamp, part: impl Future<Output = ()>) -> Timestamp {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let executor = builder.enable_time().start_paused(true).build().unwrap();
    executor.block_on(async {
        start_clock(start);
        part.await;
        world.get().check_no_duplicate();
        now()
    })
}

async fn with_faults(world: &Shared) {
    let acts = {
        let mut world = world.get();
        world.act_in_its_absence();
        world.fault_rate = world.rng.choice([0, 3, 10, 20]).unwrap();
        world.rng.u8(1..10)
    };
    tokio::spawn(provider::run(world.clone()));
    for _ in 0..acts {
        let millis = {
            let mut world = world.get();
            world.act();
            world.check_no_duplicate();
            let longest = world.rng.choice([1000, 2000, 5000, 45_000]).unwrap();
            world.rng.u64(..longest)
        };
        sleep(Duration::from_millis(millis)).await;
    }
    world.get().tell("the provider crashes".into());
}

async fn without_faults(world: &Shared) {
    world.get().fault_rate = 0;
    world.get().tell("faults cease".into());
    tokio::spawn(provider::run(world.clone()));
    sleep(ROUND).await;
    come_to_rest(world).await;
    // One more poll finds what changed by hand just before.
    sleep(POLL + ROUND).await;
    come_to_rest(world).await;
    world.get().check_resources_match();

    world.get().writes.clear();
    sleep(POLL + ROUND).await;
    let writes = std::mem::take(&mut world.get().writes);
    world.get().check(writes.is_empty(), || {
        format!("{writes:?} is written at rest")
    });

    let objects = world.get().managed();
    objects
        .iter()
        .for_each(|(path, _)| world.get().remove(path));
    come_to_rest(world).await;
    world.get().check_nothing_is_left();
}

/// Does what each stop says, until every object is Ready or gone.
async fn come_to_rest(world: &Shared) {
    for round in 0.. {
        {
            let mut world = world.get();
            let mut waiting = world.managed();
            waiting.retain(|(_, it)| !is_ready(it));
            let statuses = || {
                waiting
                    .iter()
                    .map(|(_, it)| format!("{}: {}", name_of(it), it["status"]["conditions"]))
            };
            world.check(round < ROUNDS || waiting.is_empty(), || {
                format!("no way out for {:#?}", statuses().collect::<Vec<_>>())
            });
            if waiting.is_empty() || round == ROUNDS {
                return;
            }
            waiting
                .iter()
                .for_each(|(path, object)| world.remedy(path, object));
        }
        sleep(ROUND).await;
    }
}

fn is_ready(object: &Json) -> bool {
    [Condition::READY, Condition::SYNCED]
        .iter()
        .all(|it| conditions::holds(object, it))
        && object["status"]["observedGeneration"] == object["metadata"]["generation"]
        && !is_being_deleted(object)
}

impl World {
    fn remedy(&mut self, path: &str, object: &Json) {
        let synced = conditions::find(object, Condition::SYNCED)
            .cloned()
            .unwrap_or_default();
        let says = |words: &str| {
            synced["message"]
                .as_str()
                .is_some_and(|it| it.contains(words))
        };
        if self.approve(path) {
        } else if says("spec.changePolicy.replace") {
            self.edit(path, |it| {
                it["spec"]["changePolicy"]["replace"] = json!("Approved")
            });
        } else if says("already managed by") || says("is not the one that this object has") {
            self.remove(path);
        } else if says("does not exist") {
            self.edit(path, |it| remove(it, "/spec/forProvider", "linkRef"));
        }
    }

    fn made_by(&self, object: &str) -> usize {
        // One that a second object was told to take is that object's to answer for.
        let is_its_own = |it: &&super::world::Resource| {
            it.maker.as_deref() == Some(object) && it.entitled.iter().all(|it| it == object)
        };
        self.resources.iter().filter(is_its_own).count()
    }

    fn check_no_duplicate(&mut self) {
        self.check_each_has_at_most(1, "has a duplicate");
    }

    fn check_nothing_is_left(&mut self) {
        self.check_each_has_at_most(0, "has left a resource behind");
        let records = self
            .objects
            .values()
            .filter(|it| it["type"] == crate::state::SECRET_TYPE)
            .count();
        self.check(records == 0, || "a record is left behind".into());
    }

    /// Each word of an object excuses one resource.
    fn check_each_has_at_most(&mut self, count: usize, fault: &str) {
        let over = self
            .accounts
            .iter()
            .filter(|(name, it)| self.made_by(name) > count + it.words);
        let over: Vec<String> = over.map(|(name, _)| name.clone()).collect();
        self.check(over.is_empty(), || {
            format!("{over:?} {fault}, without a word")
        });
    }

    fn check_resources_match(&mut self) {
        let mut had = Vec::new();
        for (_, object) in self.managed() {
            let (place, id) = (
                self.place_for(&object),
                &object["status"]["atProvider"]["id"],
            );
            let (inputs, password) = (&object["spec"]["forProvider"], self.secret("password"));
            let is_as_asked = self.resources.iter().any(|it| {
                let is_it =
                    object["kind"] == *it.kind && it.place == place && it.attributes["id"] == *id;
                is_it
                    && it.attributes["password"] == password
                    && ["value", "zone_name"]
                        .iter()
                        .all(|key| it.attributes[key] == inputs[key])
            });
            let name = name_of(&object);
            self.check(is_as_asked, || {
                format!("{name} is Ready, and its resource is not as its spec says")
            });
            let is_named = object["metadata"]["annotations"][EXTERNAL_NAME] == *id;
            self.check(is_named, || {
                format!("{name} does not have the external name {id}")
            });
            let key = (object["kind"].clone(), place, id.clone());
            self.check(!had.contains(&key), || {
                format!("two objects are Ready on {key:?}")
            });
            had.push(key);
        }
    }
}
