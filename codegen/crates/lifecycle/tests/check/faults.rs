//! Faults that a controller of ours once had, each as a small change to the real rules.

use lifecycle::{
    Action, Change, Created, Decision, Doubt, Farewell, Intent, Likeness, Outcome, Parent, Phase,
    Question, Sighting, Situation, Vacancy, Whereabouts, conclude, decide,
};

use crate::promises::Broken;
use crate::world::{Rules, Surroundings};

type Decided = Result<Decision, Question>;

/// Each with the promise that it is first seen to break.
pub const ALL: [(&str, Rules, Broken); 9] = [
    (
        "a move is noticed only if nothing is found",
        deciding(ignores_a_move),
        Broken::TakesAForeignResource,
    ),
    (
        "a missing parent releases its child",
        deciding(trusts_the_parent),
        Broken::LostWithoutAWord,
    ),
    (
        "a refused lookup means that the name is free",
        deciding(trusts_a_refused_look),
        Broken::ChangesAForeignResource,
    ),
    (
        "an unrecognised error means that nothing was made",
        concluding(trusts_any_error),
        Broken::LostWithoutAWord,
    ),
    (
        "a restart weakens the name check",
        Rules {
            heeds_restarts: true,
            ..deciding(forgets_how_to_look)
        },
        Broken::ChangesAForeignResource,
    ),
    (
        "a second attempt erases the first one's doubt",
        concluding(drops_the_doubt),
        Broken::LostWithoutAWord,
    ),
    (
        "a deletion sends a withheld value",
        deciding(sends_what_is_withheld),
        Broken::WithheldValueIsReset,
    ),
    (
        "a deletion releases what was never seen",
        deciding(releases_the_unseen),
        Broken::LostWithoutAWord,
    ),
    (
        "an external name hides an edit during a create",
        deciding(ignores_a_new_aim),
        Broken::LostWithoutAWord,
    ),
];

const fn deciding(decide: fn(&mut Situation, Surroundings) -> Decided) -> Rules {
    Rules {
        decide,
        ..Rules::REAL
    }
}

const fn concluding(conclude: fn(Phase, Outcome) -> Phase) -> Rules {
    Rules {
        conclude,
        ..Rules::REAL
    }
}

fn ignores_a_move(now: &mut Situation, _: Surroundings) -> Decided {
    if let (Phase::Owned(_), Some(Sighting::Found(_))) = (now.phase, now.answers.sighting) {
        now.answers.whereabouts = Some(Whereabouts::Same);
        now.answers.sighting = Some(Sighting::Found(Likeness::Alike));
    }
    decide(now)
}

fn trusts_the_parent(now: &mut Situation, _: Surroundings) -> Decided {
    match (now.intent, now.answers.parent) {
        (Intent::Delete, None) => Err(Question::Parent),
        (Intent::Delete, Some(Parent::Missing)) => {
            Ok(Decision::Do(Action::Release(Farewell::Clean)))
        }
        _ => decide(now),
    }
}

fn trusts_a_refused_look(now: &mut Situation, _: Surroundings) -> Decided {
    if now.answers.vacancy == Some(Vacancy::CouldNotTell) {
        now.answers.vacancy = Some(Vacancy::Free);
    }
    decide(now)
}

fn trusts_any_error(phase: Phase, outcome: Outcome) -> Phase {
    match outcome {
        Outcome::Created(Created::Unrecognised) => {
            conclude(phase, Outcome::Created(Created::Refused))
        }
        _ => conclude(phase, outcome),
    }
}

fn forgets_how_to_look(now: &mut Situation, surroundings: Surroundings) -> Decided {
    if surroundings.has_restarted && now.answers.vacancy == Some(Vacancy::Taken) {
        now.answers.vacancy = Some(Vacancy::Free);
    }
    decide(now)
}

fn drops_the_doubt(phase: Phase, outcome: Outcome) -> Phase {
    match (phase, outcome) {
        (Phase::Doubtful(Doubt::Lapsed), Outcome::Created(Created::Refused)) => Phase::Fresh,
        _ => conclude(phase, outcome),
    }
}

fn sends_what_is_withheld(now: &mut Situation, _: Surroundings) -> Decided {
    if now.intent == Intent::Delete && now.answers.change == Some(Change::CouldNotTell) {
        now.answers.change = Some(Change::Update);
    }
    decide(now)
}

fn releases_the_unseen(now: &mut Situation, _: Surroundings) -> Decided {
    match decide(now)? {
        Decision::Stop(_) if now.phase == Phase::Unseen && now.intent == Intent::Delete => {
            Ok(Decision::Do(Action::Release(Farewell::Clean)))
        }
        decision => Ok(decision),
    }
}

fn ignores_a_new_aim(now: &mut Situation, surroundings: Surroundings) -> Decided {
    if surroundings.has_external_name && matches!(now.phase, Phase::Doubtful(_)) {
        now.answers.whereabouts = Some(Whereabouts::Same);
    }
    decide(now)
}
