//! A breadth-first search, so that the history of a broken promise is a short one.

use std::fmt;

use indexmap::IndexSet;
use lifecycle::{Action, Cause, Decision, Stop};
use rustc_hash::FxBuildHasher;

use crate::pass::{self, Did, Luck};
use crate::people::{Edit, Event, objects};
use crate::promises::{self, Broken};
use crate::world::{Rules, Scenario, World};

/// With no faults, so many rounds of passes and time must bring every object to rest.
const ROUNDS: usize = 6;
/// So many approvals and remedies must get it out of any stop.
const REMEDIES: usize = 6;

#[derive(Clone, Copy, Debug)]
enum Move {
    Step(u8, Luck, Option<Did>),
    Event(Event),
    FaultsCease,
}

pub struct History {
    pub broken: Broken,
    moves: Vec<Move>,
}

struct Search {
    setting: (Scenario, Rules),
    seen: IndexSet<World, FxBuildHasher>,
    /// For each state but the first, the one before it and the move between.
    reached: Vec<(u32, Move)>,
}

/// The number of states. Each round adds one disturbance to the states that the last one found.
pub fn explore(scenario: Scenario, rules: Rules) -> Result<usize, History> {
    let mut search = Search {
        setting: (scenario, rules),
        seen: IndexSet::from_iter([World::new(scenario)]),
        reached: Vec::new(),
    };
    let mut next = 0;
    for disturbances in 0..=scenario.budget {
        let first = next;
        while next < search.seen.len() {
            search.go_on(next)?;
            next += 1;
        }
        if disturbances < scenario.budget {
            (first..next).try_for_each(|index| search.disturb(index))?;
        }
    }
    Ok(next)
}

impl Search {
    fn go_on(&mut self, index: usize) -> Result<(), History> {
        let world = self.seen[index].clone();
        if objects(&world).all(|(_, it)| it.pass.is_none()) {
            let outcome = check_way_out(world.clone(), self.setting);
            outcome.map_err(|broken| self.history(index, Move::FaultsCease, broken))?;
        }
        for who in movers(&world) {
            self.step(index, &world, who, Luck::Fine)?;
        }
        self.events(index, &world, Event::ordinary(&world))
    }

    fn disturb(&mut self, index: usize) -> Result<(), History> {
        let world = self.seen[index].clone();
        for who in movers(&world) {
            for luck in self.step(index, &world, who, Luck::Fine)?.misfortunes() {
                self.step(index, &world, who, *luck)?;
            }
        }
        self.events(index, &world, Event::disturbances(&world, self.setting.0))
    }

    fn events(&mut self, from: usize, world: &World, events: Vec<Event>) -> Result<(), History> {
        for event in events {
            let mut next = world.clone();
            event.happen(&mut next, self.setting.0);
            next.has_restarted &= self.setting.1.heeds_restarts;
            self.reach(from, Move::Event(event), next)?;
        }
        Ok(())
    }

    fn step(&mut self, from: usize, world: &World, who: u8, luck: Luck) -> Result<Did, History> {
        let mut next = world.clone();
        let did = pass::step(&mut next, self.setting, who, luck);
        let last = Move::Step(who, luck, did.ok());
        let did = did.map_err(|broken| self.history(from, last, broken))?;
        while let Some(further) = silent_step(&next, self.setting, who) {
            next = further;
        }
        self.reach(from, last, next).map(|()| did)
    }

    fn reach(&mut self, from: usize, last: Move, world: World) -> Result<(), History> {
        let kept = promises::check(&world, self.setting.0);
        kept.map_err(|broken| self.history(from, last, broken))?;
        if self.seen.insert(world) {
            self.reached.push((from.try_into().unwrap(), last));
        }
        Ok(())
    }

    fn history(&self, mut index: usize, last: Move, broken: Broken) -> History {
        let mut moves = vec![last];
        while index > 0 {
            let (before, between) = self.reached[index - 1];
            moves.push(between);
            index = before as usize;
        }
        moves.reverse();
        History { broken, moves }
    }
}

/// The world after an object's next step, if that neither asks the service nor changes anything but
/// the pass. Nobody can tell when such a step ran, so it needs no state of its own.
fn silent_step(world: &World, setting: (Scenario, Rules), who: u8) -> Option<World> {
    let before = world.objects[usize::from(who)].filter(|it| it.pass.is_some())?;
    let mut next = world.clone();
    let did = pass::step(&mut next, setting, who, Luck::Fine).ok()?;
    let is_silent = matches!(did, Did::End(_) | Did::Run(Action::Take(_)))
        && next.resources == world.resources
        && next.object(who).stored == before.stored;
    is_silent.then_some(next)
}

/// The objects that may take a step. Passes that cannot touch one resource give the same result in
/// any order, so they take turns. The others interleave freely.
fn movers(world: &World) -> Vec<u8> {
    let may_meet = match &world.objects {
        [Some(first), Some(second)] => first.may_touch().any(|it| {
            second
                .may_touch()
                .any(|other| it.is_none() || other.is_none() || it == other)
        }),
        _ => false,
    };
    let may_move = |who: &u8| {
        may_meet
            || world.other(*who).is_none_or(|it| it.pass.is_none())
            || world.objects[usize::from(*who)].is_some_and(|it| it.pass.is_some())
    };
    objects(world)
        .map(|(who, _)| who)
        .filter(may_move)
        .collect()
}

/// Once faults cease, each object settles or stops, and doing what a stop says ends it.
fn check_way_out(mut world: World, setting: (Scenario, Rules)) -> Result<(), Broken> {
    for object in world.objects.iter_mut().flatten() {
        object.manifest.is_withheld = false;
    }
    for _ in 0..=REMEDIES {
        let Some((who, stop)) = come_to_rest(&mut world, setting)? else {
            return Ok(());
        };
        let object = world.object(who);
        match (stop.way_out, stop.cause) {
            (Some(_), _) => Event::Approve(who).happen(&mut world, setting.0),
            (None, Cause::ReplaceRefused | Cause::ReplaceBlocked) => Edit::Name.apply(object),
            (None, Cause::Rival) if !object.manifest.is_deleted => Edit::Delete.apply(object),
            (None, _) => break,
        }
    }
    Err(Broken::NoWayOut)
}

/// Gives an object that has stopped, if there is one.
fn come_to_rest(
    world: &mut World,
    setting: (Scenario, Rules),
) -> Result<Option<(u8, Stop)>, Broken> {
    for _ in 0..ROUNDS {
        let (before, mut stopped, mut is_busy) = (world.clone(), None, false);
        for who in 0..2 {
            match run_pass(world, setting, who)? {
                None | Some(Did::End(Decision::Do(Action::Settle))) => {}
                Some(Did::End(Decision::Stop(stop))) => stopped = Some((who, stop)),
                Some(_) => is_busy = true,
            }
        }
        Event::TimePasses.happen(world, setting.0);
        if !is_busy && *world == before {
            return Ok(stopped);
        }
    }
    Err(Broken::NeverSettles)
}

/// Gives its last step, unless the object is gone.
fn run_pass(world: &mut World, setting: (Scenario, Rules), who: u8) -> Result<Option<Did>, Broken> {
    while world.objects[usize::from(who)].is_some() {
        let did = pass::step(world, setting, who, Luck::Fine)?;
        promises::check(world, setting.0)?;
        if world.objects[usize::from(who)].is_some_and(|it| it.pass.is_none()) {
            return Ok(Some(did));
        }
    }
    Ok(None)
}

impl fmt::Display for History {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for each in &self.moves {
            match each {
                Move::Step(who, luck, Some(did)) => {
                    writeln!(out, "  object {who}: {did:?}, {luck:?}")
                }
                Move::Step(who, luck, None) => {
                    writeln!(out, "  object {who}: its next step, {luck:?}")
                }
                Move::FaultsCease => writeln!(out, "  faults cease, and each stop gets its remedy"),
                Move::Event(event) => writeln!(out, "  {event:?}"),
            }?;
        }
        writeln!(out, "  => {:?}", self.broken)
    }
}
