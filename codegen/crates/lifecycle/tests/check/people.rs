//! What happens around the provider: people, strangers, crashes and time.

use lifecycle::{Age, Ids, Phase, Standing};

use crate::world::{
    Config, DRIFTED_VALUE, Key, Object, STRANGERS_VALUE, Scenario, Visibility, World,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The grace period ends.
    TimePasses,
    /// A person approves what `status.plan` shows.
    Approve(u8),
    Edit(u8, Edit),
    Crash,
    /// The objects come back from a backup that lacks their state.
    Restore,
    DeletedByHand(Key),
    ChangedByHand(Key),
    /// In the first place.
    StrangerTakesName(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Value,
    Name,
    Config(Config),
    Withhold,
    /// Asks for the resource with ID 0.
    ExternalName,
    ParentGoes,
    Delete,
}

const EDITS: [Edit; 10] = [
    Edit::Value,
    Edit::Name,
    Edit::Config(Config::First),
    Edit::Config(Config::Second),
    Edit::Config(Config::Rotated),
    Edit::Config(Config::Disguised),
    Edit::Withhold,
    Edit::ExternalName,
    Edit::ParentGoes,
    Edit::Delete,
];

impl Event {
    /// Those that can happen now, and are no disturbance.
    pub fn ordinary(world: &World) -> Vec<Self> {
        let mut events = Vec::new();
        // A pass is far shorter than the grace period.
        if idle(world).count() == objects(world).count() {
            events.push(Self::TimePasses);
        }
        let waiting =
            idle(world).filter(|(_, it)| it.shown.is_some_and(|it| it.stop.way_out.is_some()));
        events.extend(waiting.map(|(who, _)| Self::Approve(who)));
        events
    }

    pub fn disturbances(world: &World, scenario: Scenario) -> Vec<Self> {
        let mut events = vec![Self::Crash, Self::Restore];
        for (who, object) in idle(world) {
            let edits = EDITS.into_iter().filter(|edit| edit.fits(object));
            events.extend(edits.map(|edit| Self::Edit(who, edit)));
        }
        for resource in world.resources.iter().filter(|it| it.owner.is_some()) {
            events.extend([Self::DeletedByHand, Self::ChangedByHand].map(|it| it(resource.key)));
        }
        let free = (0..2).filter(|name| is_open_to_a_stranger(world, scenario, *name));
        events.extend(free.map(Self::StrangerTakesName));
        events
    }

    pub fn happen(self, world: &mut World, scenario: Scenario) {
        match self {
            Self::TimePasses => {
                for object in world.objects.iter_mut().flatten() {
                    object.stored.age = Age::Old;
                }
                for resource in &mut world.resources {
                    resource.visibility = match resource.visibility {
                        Visibility::Late => Visibility::Lagging,
                        Visibility::Lagging | Visibility::Visible => Visibility::Visible,
                    };
                }
            }
            Self::Approve(who) => {
                let object = world.object(who);
                object.manifest.approved = object.shown;
            }
            Self::Edit(who, edit) => edit.apply(world.object(who)),
            Self::Crash => {
                world.has_restarted = true;
                world
                    .objects
                    .iter_mut()
                    .flatten()
                    .for_each(|it| it.pass = None);
            }
            Self::Restore => {
                Self::Crash.happen(world, scenario);
                for object in world.objects.iter_mut().flatten() {
                    (object.shown, object.manifest.approved) = (None, None);
                    object.stored.has_claim = false;
                    object.stored.phase = match object.stored.phase {
                        Phase::Owned(standing) => Phase::Restored(standing),
                        Phase::Unseen => Phase::Restored(Standing::Whole),
                        other => other,
                    };
                }
            }
            Self::DeletedByHand(key) => world.resources.retain(|it| it.key != key),
            Self::ChangedByHand(key) => world.at(key).unwrap().value = DRIFTED_VALUE,
            Self::StrangerTakesName(name) => {
                world.add(scenario.ids, 0, name, STRANGERS_VALUE, None);
            }
        }
    }
}

impl Edit {
    fn fits(self, object: &Object) -> bool {
        let manifest = object.manifest;
        match self {
            Self::Config(config) => manifest.config != config,
            Self::Value | Self::Name | Self::Delete => !manifest.is_deleted,
            Self::Withhold => !manifest.is_withheld && object.stored.key().is_some(),
            Self::ExternalName => {
                object.stored.phase == Phase::Fresh && manifest.external_name.is_none()
            }
            Self::ParentGoes => manifest.has_parent && manifest.is_deleted,
        }
    }

    pub fn apply(self, object: &mut Object) {
        let manifest = &mut object.manifest;
        match self {
            Self::Value => manifest.value ^= 1,
            Self::Name => manifest.name ^= 1,
            Self::Config(config) => manifest.config = config,
            Self::Withhold => manifest.is_withheld = true,
            Self::ExternalName => manifest.external_name = Some(0),
            Self::ParentGoes => manifest.has_parent = false,
            Self::Delete => manifest.is_deleted = true,
        }
    }
}

pub fn objects(world: &World) -> impl Iterator<Item = (u8, &Object)> {
    let numbered = (0..).zip(&world.objects);
    numbered.filter_map(|(who, object)| Some((who, object.as_ref()?)))
}

/// A pass works on the object as it read it. An edit meanwhile has the effect of a refused write and
/// a later edit, so only objects between passes are edited.
fn idle(world: &World) -> impl Iterator<Item = (u8, &Object)> {
    objects(world).filter(|(_, it)| it.pass.is_none())
}

fn is_open_to_a_stranger(world: &World, scenario: Scenario, name: u8) -> bool {
    let is_used = world
        .resources
        .iter()
        .any(|it| (it.key.place, it.name) == (0, name));
    let is_spoken_for = objects(world).any(|(_, object)| {
        let is_recorded = object.records().any(|it| it.note.name == name);
        let pass = object.pass.filter(|it| it.has_reserved);
        scenario.ids == Ids::OfInputs && is_recorded
            || pass.is_some_and(|it| it.manifest.name == name)
    });
    !is_used && !is_spoken_for
}
