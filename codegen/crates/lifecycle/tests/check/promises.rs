//! What must hold in every state. A step checks the rest as it acts, in `pass.rs`.

use lifecycle::{Ids, Phase};

use crate::world::{Object, Resource, Scenario, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Broken {
    /// An object has two resources, and nobody was told.
    Duplicate,
    /// No object knows of a resource that one made or took, and nobody was told.
    LostWithoutAWord,
    TakesAForeignResource,
    ChangesAForeignResource,
    /// It lacked an approval, or its policy refuses it.
    ActsWithoutConsent,
    HalfMadeIsReady,
    WithheldValueIsReset,
    /// With no more faults, an object goes on acting or waiting for ever.
    NeverSettles,
    /// Neither approvals nor the remedy that a stop names get an object out of it.
    NoWayOut,
}

pub fn check(world: &World, scenario: Scenario) -> Result<(), Broken> {
    for (who, object) in (0..).zip(&world.objects) {
        let is_own = |it: &&Resource| it.owner == Some(who) && !it.is_given_up;
        let mut own = world.resources.iter().filter(is_own);
        let Some(resource) = own.next() else {
            continue;
        };
        if own.next().is_some() {
            return Err(Broken::Duplicate);
        }
        if !object.is_some_and(|it| can_find(&it, resource, scenario)) {
            return Err(Broken::LostWithoutAWord);
        }
    }
    Ok(())
}

/// Whether what is stored would lead to the resource, or to a person, after a crash.
fn can_find(object: &Object, resource: &Resource, scenario: Scenario) -> bool {
    let (stored, note) = (object.stored, object.stored.note);
    let is_aimed_at = (note.config.place(), note.name) == (resource.key.place, resource.name);
    match stored.phase {
        Phase::Doubtful(_) => is_aimed_at || scenario.ids == Ids::Assigned,
        _ => stored.key() == Some(resource.key),
    }
}
