//! The state of the world: a service in two places, and a cluster with two objects.

use lifecycle::{
    Age, Allowed, Decision, Ids, Outcome, Phase, Question, Situation, Standing, Stop, Whereabouts,
};

/// What stays the same through one exploration.
#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub ids: Ids,
    pub allowed: Allowed,
    pub start: Start,
    /// How many disturbances a history may have.
    pub budget: u8,
}

/// In each, a stranger has a resource of the first object's name, in the other place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// One new object, which leaves room for longer histories.
    Alone,
    /// The same, and its spec says that nothing can be read before a create.
    Blind,
    /// Two new objects with names of their own. The second refers to the first.
    Apart,
    /// Two new objects that want one name.
    OneName,
    /// Another controller has left the first object, with a resource. The second is new.
    Inherited,
}

/// The code under test.
#[derive(Clone, Copy)]
pub struct Rules {
    pub decide: fn(&mut Situation, Surroundings) -> Result<Decision, Question>,
    pub conclude: fn(Phase, Outcome) -> Phase,
    /// Otherwise a restart leaves no trace, which halves the states.
    pub heeds_restarts: bool,
}

/// What only faulty rules look at.
#[derive(Clone, Copy)]
pub struct Surroundings {
    pub has_restarted: bool,
    pub has_external_name: bool,
}

impl Rules {
    pub const REAL: Self = Self {
        decide: |situation, _| lifecycle::decide(situation),
        conclude: lifecycle::conclude,
        heeds_restarts: false,
    };
}

pub const STRANGERS_VALUE: u8 = 8;
pub const DRIFTED_VALUE: u8 = 9;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct World {
    pub resources: Vec<Resource>,
    /// By place. IDs count up in each, so the two places give the same ones.
    pub next_id: [u8; 2],
    pub objects: [Option<Object>; 2],
    pub has_restarted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub key: Key,
    pub name: u8,
    pub value: u8,
    pub visibility: Visibility,
    pub is_half_made: bool,
    /// The object that made it, or was told to take it.
    pub owner: Option<u8>,
    /// Both objects asked for this very resource, so whichever claims it first may have it.
    pub is_shared: bool,
    /// A person has been told that its owner may be leaving it behind.
    pub is_given_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub place: u8,
    pub id: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    Visible,
    /// It shows when the grace period is over.
    Lagging,
    /// It shows only some time after that.
    Late,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub manifest: Manifest,
    pub stored: Stored,
    /// What `status.plan` shows.
    pub shown: Option<Proposal>,
    pub pass: Option<Pass>,
}

/// What a person writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Manifest {
    pub config: Config,
    /// A new one needs a replacement.
    pub name: u8,
    pub value: u8,
    /// It has a value that cannot be sent, so that any apply would reset it.
    pub is_withheld: bool,
    pub external_name: Option<u8>,
    pub has_parent: bool,
    pub is_deleted: bool,
    pub approved: Option<Proposal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Config {
    First,
    /// Another address.
    Second,
    /// Other credentials for the first place.
    Rotated,
    /// Other credentials, which lead to the second place.
    Disguised,
}

/// What the provider writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stored {
    pub phase: Phase,
    pub age: Age,
    /// A claim is kept with the state, and is lost with it.
    pub has_claim: bool,
    /// The resource as it was last seen or, in doubt, as it was asked for.
    pub note: Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    pub config: Config,
    pub id: u8,
    pub name: u8,
    pub value: u8,
}

/// What a digest stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Proposal {
    pub stop: Stop,
    pub config: Config,
    pub wanted: (u8, u8),
    pub found: Option<(Key, u8)>,
}

/// A reconcile under way. A crash drops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    pub situation: Situation,
    pub manifest: Manifest,
    pub step: Step,
    /// What the sighting gave, or what was taken.
    pub own: Option<Resource>,
    pub in_the_way: Option<Resource>,
    pub has_reserved: bool,
    pub has_applied: bool,
    pub is_approved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Deciding,
    /// The approval has been spent.
    Running(lifecycle::Action),
    /// The object says that a create is pending. This is what it said before.
    Announced(Stored),
    /// The service has acted, and that is not saved yet.
    Concluding(Outcome, Stored),
}

impl Config {
    pub fn place(self) -> u8 {
        match self {
            Self::First | Self::Rotated => 0,
            Self::Second | Self::Disguised => 1,
        }
    }

    pub fn compared_with(self, earlier: Self) -> Whereabouts {
        if self == earlier {
            Whereabouts::Same
        } else if (self == Self::Second) == (earlier == Self::Second) {
            Whereabouts::Unsure
        } else {
            Whereabouts::Elsewhere
        }
    }
}

impl Object {
    /// Its record, and the one that it goes back to if its create is refused.
    pub fn records(&self) -> impl Iterator<Item = Stored> {
        let kept = self.pass.and_then(|pass| match pass.step {
            Step::Announced(kept) | Step::Concluding(_, kept) => Some(kept),
            Step::Deciding | Step::Running(_) => None,
        });
        [self.stored]
            .into_iter()
            .chain(kept)
            .filter(|it| it.key().is_some())
    }

    /// The names of the resources that a pass may read or write. `None` stands for any.
    pub fn may_touch(&self) -> impl Iterator<Item = Option<u8>> {
        let noted = (self.stored.phase != Phase::Fresh).then_some(Some(self.stored.note.name));
        let asked_for = self.manifest.external_name.map(|_| None);
        [Some(self.manifest.name)]
            .into_iter()
            .chain(noted)
            .chain(asked_for)
    }
}

impl Stored {
    pub const FRESH: Self = Self {
        phase: Phase::Fresh,
        age: Age::Old,
        has_claim: false,
        note: Note {
            config: Config::First,
            id: 0,
            name: 0,
            value: 0,
        },
    };

    /// The resource that the object knows it has.
    pub fn key(&self) -> Option<Key> {
        let has_one = matches!(
            self.phase,
            Phase::Unseen | Phase::Owned(_) | Phase::Restored(_)
        );
        has_one.then_some(Key {
            place: self.note.config.place(),
            id: self.note.id,
        })
    }

    pub fn claim(&self) -> Option<Key> {
        self.key().filter(|_| self.has_claim)
    }
}

impl World {
    pub fn new(scenario: Scenario) -> Self {
        let object = |name| {
            let manifest = Manifest {
                config: Config::First,
                name,
                value: 0,
                is_withheld: false,
                external_name: None,
                has_parent: true,
                is_deleted: false,
                approved: None,
            };
            Some(Object {
                manifest,
                stored: Stored::FRESH,
                shown: None,
                pass: None,
            })
        };
        let mut world = Self {
            resources: Vec::new(),
            next_id: [0; 2],
            objects: [
                object(0),
                object(u8::from(scenario.start != Start::OneName)),
            ],
            has_restarted: false,
        };
        if matches!(scenario.start, Start::Alone | Start::Blind) {
            world.objects[1] = None;
        }
        world.add(scenario.ids, 1, 0, STRANGERS_VALUE, None);
        if scenario.start == Start::Inherited {
            world.add(scenario.ids, 0, 0, 0, Some(0));
            world.object(0).stored.phase = Phase::Restored(Standing::Inherited);
        }
        world
    }

    #[track_caller]
    pub fn object(&mut self, who: u8) -> &mut Object {
        self.objects[usize::from(who)].as_mut().unwrap()
    }

    pub fn other(&self, who: u8) -> Option<&Object> {
        self.objects[usize::from(1 - who)].as_ref()
    }

    pub fn add(&mut self, ids: Ids, place: u8, name: u8, value: u8, owner: Option<u8>) -> Key {
        let mut id = name;
        if ids != Ids::OfInputs {
            id = self.next_id[usize::from(place)];
            self.next_id[usize::from(place)] += 1;
        }
        let key = Key { place, id };
        self.resources.push(Resource {
            key,
            name,
            value,
            visibility: Visibility::Visible,
            is_half_made: false,
            owner,
            is_shared: false,
            is_given_up: false,
        });
        self.resources.sort_by_key(|it| (it.key.place, it.key.id));
        key
    }

    pub fn at(&mut self, key: Key) -> Option<&mut Resource> {
        self.resources.iter_mut().find(|it| it.key == key)
    }

    pub fn named(&mut self, place: u8, name: u8) -> Option<&mut Resource> {
        let mut all = self.resources.iter_mut();
        all.find(|it| it.key.place == place && it.name == name)
    }

    /// A warning or an approval says that whatever the object has may be left behind.
    pub fn give_up(&mut self, who: u8) {
        let own = self.resources.iter_mut().filter(|it| it.owner == Some(who));
        own.for_each(|it| it.is_given_up = true);
    }
}
