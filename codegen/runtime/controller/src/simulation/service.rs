//! A backend whose service is in memory. It knows who may change what, and notes each breach.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value as Json, json};
use support::glue::{JsonMap, PathStep, State};

use super::kinds::{ASSIGNED, KEYED, NAMED};
use super::world::{self, Luck, Shared, World, now};
use crate::backend::{
    Applied, Backend, Clue, Connector, Desired, Difference, Fault, Nature, Plan, Prepared, Prior,
    Request, Resource, StoredState, Verdict,
};

const INPUTS: [&str; 5] = ["link", "name", "password", "value", "zone_name"];
/// Shorter than the grace period.
const LAG: Duration = Duration::from_secs(20);

pub struct Service(pub Shared);

#[derive(Clone)]
struct Session {
    world: Shared,
    actor: String,
    kind: String,
    place: String,
}

struct Change {
    session: Session,
    /// `None` for a create.
    id: Option<Json>,
    arguments: Json,
    differences: Vec<Difference>,
}

/// Tokens that start alike are of one account.
pub fn place_of(address: &str, token: &str) -> String {
    format!("{address}/{}", &token[..1])
}

#[async_trait]
impl Connector for Service {
    async fn connect(&self, request: Request) -> Result<Box<dyn Backend>, Fault> {
        let argument = |name: &str| request.config.arguments[name].as_str().unwrap();
        Ok(Box::new(Session {
            world: self.0.clone(),
            actor: request.object.name.to_string(),
            kind: request.variant.terraform_type.clone(),
            place: place_of(argument("address"), argument("token")),
        }))
    }
}

#[async_trait]
impl Backend for Session {
    async fn look(&self, clue: Clue<'_>) -> Result<Option<Resource>, Fault> {
        self.world.delay().await;
        let mut world = self.world.get();
        if world.luck() != Luck::Fine {
            return Err(Fault::new(Nature::Refused, "403"));
        }
        let (key, value) = match clue {
            Clue::State(state) => ("id", state.attributes["id"].clone()),
            Clue::Rebuilt(values) => ("id", values["id"].clone()),
            Clue::Id { id, .. } | Clue::Remembered { id, .. } => ("id", id.into()),
            Clue::Aim { planned, .. } => ("name", planned["name"].clone()),
            Clue::Query(desired) => ("name", desired.arguments["name"].clone()),
        };
        let found = self
            .find(&world, key, &value)
            .map(|index| &world.resources[index]);
        Ok(found
            .filter(|it| it.visible_at <= now())
            .map(|it| self.resource(&it.attributes)))
    }

    async fn plan(&self, prior: Option<Prior<'_>>, desired: &Desired) -> Result<Plan, Fault> {
        let before = prior.map_or(&Json::Null, |it| it.resource.values.expose());
        let is_kept = |name: &str| {
            desired.arguments[name].is_null()
                && prior
                    .and_then(|it| it.stated)
                    .is_some_and(|it| !it.contains(name))
        };
        let changed = INPUTS
            .into_iter()
            .filter(|name| before[name] != desired.arguments[name] && !is_kept(name));
        let difference = |name: &str| Difference {
            path: vec![PathStep::Attribute(name.into())],
            from: before[name].clone(),
            to: Some(desired.arguments[name].clone()),
            forces_replacement: prior.is_some() && ["name", "zone_name"].contains(&name),
        };
        let differences: Vec<_> = changed.map(difference).collect();
        let verdict = match prior {
            None => Verdict::Create,
            Some(_) if differences.iter().any(|it| it.forces_replacement) => Verdict::Replace,
            Some(_) if differences.is_empty() => Verdict::NoChange,
            Some(_) => Verdict::Update,
        };
        let stated: BTreeSet<String> = desired
            .arguments
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect();
        let change = Change {
            session: self.clone(),
            id: prior.map(|_| before["id"].clone()),
            arguments: desired.arguments.clone(),
            differences: differences.clone(),
        };
        Ok(Plan {
            verdict,
            values: desired.arguments.clone(),
            differences,
            stated,
            prepared: Box::new(change),
        })
    }

    async fn destroy(&self, state: &StoredState, _: &JsonMap) -> Result<(), Fault> {
        self.world.delay().await;
        let luck = {
            let mut world = self.world.get();
            let luck = self.begin(&mut world, "delete", &state.attributes["id"]);
            if let Some(index) = self
                .find(&world, "id", &state.attributes["id"])
                .filter(|_| luck != Luck::Refused)
            {
                self.check_entitled(&mut world, index);
                world.resources.remove(index);
            }
            luck
        };
        self.world.delay().await;
        fault_of(luck, &Json::Null).map_or(Ok(()), Err)
    }
}

#[async_trait]
impl Prepared for Change {
    fn foresee(&self, _: &str) -> Resource {
        self.session.resource(&self.arguments)
    }

    async fn apply(&self) -> Applied {
        let world = &self.session.world;
        world.delay().await;
        let applied = match &self.id {
            Some(id) => self.update(&mut world.get(), id),
            None => self.create(&mut world.get()),
        };
        world.delay().await;
        applied
    }
}

impl Change {
    fn create(&self, world: &mut World) -> Applied {
        let (session, name) = (&self.session, &self.arguments["name"]);
        let luck = session.begin(world, "create", name);
        let namesake = session
            .find(world, "name", name)
            .filter(|_| session.kind != ASSIGNED);
        let is_hidden = namesake.is_some_and(|index| world.resources[index].visible_at > now());
        if luck == Luck::Refused || is_hidden {
            // Some refusals sound like an outage.
            let natures = [Nature::Refused, Nature::Unrecognised, Nature::CutShort];
            let fault = Fault::new(world.rng.choice(natures).unwrap(), &self.arguments);
            return Applied {
                resource: None,
                fault: Some(fault),
            };
        }
        let index = match namesake {
            Some(index) => index,
            None => world.add(&session.kind, &session.place, name, Some(&session.actor)),
        };
        session.check_entitled(world, index);
        if world.fault_rate > 0 && world.rng.u8(..8) == 0 {
            world.resources[index].visible_at = now() + LAG;
        }
        let resource = self.write(world, index);
        let fault = |nature| Some(Fault::new(nature, &self.arguments));
        let (resource, fault) = match (luck, world.rng.u8(..3)) {
            (Luck::Fine, _) => (Some(resource), None),
            (_, 0) => (Some(resource), fault(Nature::Refused)),
            (_, 1) => (None, fault(Nature::Unrecognised)),
            _ => (None, fault(Nature::CutShort)),
        };
        Applied { resource, fault }
    }

    fn update(&self, world: &mut World, id: &Json) -> Applied {
        let mut luck = self.session.begin(world, "update", id);
        self.check_approved(world);
        let mut resource = None;
        match self
            .session
            .find(world, "id", id)
            .filter(|_| luck != Luck::Refused)
        {
            Some(index) => {
                self.session.check_entitled(world, index);
                resource = Some(self.write(world, index)).filter(|_| luck == Luck::Fine);
            }
            None => luck = Luck::Refused,
        }
        Applied {
            resource,
            fault: fault_of(luck, &self.arguments),
        }
    }

    fn write(&self, world: &mut World, index: usize) -> Resource {
        let attributes = &mut world.resources[index].attributes;
        for difference in &self.differences {
            let [PathStep::Attribute(name)] = &difference.path[..] else {
                unreachable!()
            };
            attributes[name] = difference.to.clone().unwrap();
        }
        self.session.resource(attributes)
    }

    /// An object whose name says so has its updates approved. Each must be one that was shown.
    fn check_approved(&self, world: &mut World) {
        let actor = &self.session.actor;
        if !actor.starts_with("careful") {
            return;
        }
        let shown = |it: &Difference| match &it.path[..] {
            [PathStep::Attribute(name)] if name == "password" => json!(["passwordSecretRef"]),
            [PathStep::Attribute(name)] => json!([name, it.from, it.to]),
            _ => unreachable!(),
        };
        let seen = |it: &Json| match it["path"] == "passwordSecretRef" {
            true => json!([it["path"]]),
            false => json!([it["path"], it["from"], it["to"]]),
        };
        let applied: Vec<_> = self.differences.iter().map(shown).collect();
        let password: u32 = self.arguments["password"]
            .as_str()
            .unwrap()
            .rsplit('-')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        let approvals = &mut world.account(actor).approvals;
        let found = approvals.iter().position(|it| {
            let changes = it.plan["changes"].as_array().into_iter().flatten();
            it.plan["action"] == "Update"
                && password <= it.serial
                && changes.map(seen).eq(applied.iter().cloned())
        });
        let was_approved = found.map(|index| approvals.remove(index)).is_some();
        world.check(was_approved, || {
            format!("{actor} applies {applied:?}, which nobody approved")
        });
    }
}

impl Session {
    fn begin(&self, world: &mut World, operation: &str, subject: &Json) -> Luck {
        // An apply is where faults matter most.
        let luck = [world.luck(), world.luck(), world.luck()]
            .into_iter()
            .find(|it| *it != Luck::Fine);
        let luck = luck.unwrap_or(Luck::Fine);
        world.writes.push(format!("{operation} {subject}"));
        world.tell(format!(
            "{}: {operation} {subject} at {}: {luck:?}",
            self.actor, self.place
        ));
        luck
    }

    fn find(&self, world: &World, key: &str, value: &Json) -> Option<usize> {
        let is_it = |it: &world::Resource| {
            it.kind == self.kind && it.place == self.place && it.attributes[key] == *value
        };
        world.resources.iter().position(is_it)
    }

    /// A resource that another object made anew, under a name that this one has had, passes for its own.
    fn check_entitled(&self, world: &mut World, index: usize) {
        let resource = &world.resources[index];
        let name = (resource.place.clone(), resource.attributes["name"].clone());
        let is_remade = resource.maker.is_some() && [NAMED, KEYED].contains(&&*self.kind);
        let is_entitled = resource.entitled.contains(&self.actor);
        let is_entitled =
            is_entitled || is_remade && world.account(&self.actor).names.contains(&name);
        world.check(is_entitled, || {
            format!("{} changes {name:?}, which is not its own", self.actor)
        });
    }

    fn resource(&self, attributes: &Json) -> Resource {
        let stored = StoredState {
            terraform_type: self.kind.clone(),
            provider_version: None,
            schema_version: 0,
            attributes: attributes.clone(),
            private: String::new(),
            identity: None,
        };
        let values = State::from_values(attributes.as_object().cloned().unwrap());
        Resource { stored, values }
    }
}

impl World {
    /// Makes a resource, and gives its index. Assigned IDs are short, and repeat from place to place.
    pub fn add(&mut self, kind: &str, place: &str, name: &Json, maker: Option<&str>) -> usize {
        let count = self.made.entry(place.into()).or_default();
        *count += 1;
        let id = if [NAMED, KEYED].contains(&kind) {
            name.clone()
        } else {
            format!("r{count}").into()
        };
        // Two addresses can have the same ARN, and two accounts cannot.
        let account = u32::from(place.chars().last().unwrap());
        let arn = format!("arn:{account:012}:{}", id.as_str().unwrap());
        let mut attributes = json!({ "id": id, "arn": arn, "name": name });
        for input in INPUTS.into_iter().filter(|it| *it != "name") {
            attributes[input] = Json::Null;
        }
        self.resources.push(world::Resource {
            kind: kind.into(),
            place: place.into(),
            attributes,
            visible_at: now(),
            maker: maker.map(String::from),
            entitled: Vec::new(),
        });
        maker
            .into_iter()
            .for_each(|it| self.entitle(it, self.resources.len() - 1));
        self.resources.len() - 1
    }

    pub fn entitle(&mut self, object: &str, index: usize) {
        let resource = &mut self.resources[index];
        resource.entitled.push(object.into());
        let name = (resource.place.clone(), resource.attributes["name"].clone());
        self.account(object).names.push(name);
    }
}

/// The error quotes what was sent, secrets and all.
fn fault_of(luck: Luck, arguments: &Json) -> Option<Fault> {
    match luck {
        Luck::Fine => None,
        Luck::Refused => Some(Fault::new(Nature::Refused, arguments)),
        Luck::ReplyLost => Some(Fault::new(Nature::CutShort, arguments)),
    }
}
