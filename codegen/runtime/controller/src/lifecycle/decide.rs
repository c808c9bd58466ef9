//! From a situation to a decision, for live and deleted objects alike. No match has a catch-all arm.

use super::decision::Decision::{Do, Retry};
use super::decision::{Action, Cause, Decision, Farewell, LastEdit, Stop, Taking, Wait};
use super::situation::{
    Age, Approval, Change, Doubt, Holder, Ids, Intent, Likeness, Pace, Parent, Phase, Question,
    ReplacePolicy, Replacement, Retrial, Sighting, Situation, Standing, UpdatePolicy, Usage,
    Vacancy, Whereabouts,
};

/// A decision, or what has to be read first.
type Decided = Result<Decision, Question>;

pub fn decide(now: &Situation) -> Decided {
    if is_deleted(now) && !now.allowed.delete {
        return release(Farewell::Orphaned);
    }
    if now.intent == Intent::DeleteLater {
        return Ok(Decision::Wait(Wait::ForOtherFinalizers));
    }
    match now.phase {
        Phase::Fresh => start_over(now, Farewell::Clean),
        Phase::Named => named(now),
        Phase::Doubtful(doubt) => doubtful(now, doubt),
        Phase::Unseen => recorded(now, never_seen),
        Phase::Owned(standing) => recorded(now, |now| vanished(now, standing)),
        Phase::Restored(standing) => recorded(now, |now| not_restored(now, standing)),
        Phase::Read(standing) if is_deleted(now) => destroy(now, standing),
        Phase::Read(Standing::Incomplete) => incomplete(now),
        Phase::Read(standing @ (Standing::Whole | Standing::Inherited)) => converge(now, standing),
        Phase::Destroyed => release(Farewell::Clean),
    }
}

// Finding the resource.

fn named(now: &Situation) -> Decided {
    match (now.sighting()?, now.ids) {
        (Sighting::CouldNotTell, _) => could_not_tell(now),
        (Sighting::Found(_), _) => take(now, Taking::Named),
        (Sighting::Absent, _) if is_deleted(now) => release(Farewell::Clean),
        (Sighting::Absent, Ids::OfInputs) => create(now),
        (Sighting::Absent, Ids::Searchable | Ids::Assigned) => {
            once_approved(now, Cause::NoSuchId, create(now)?)
        }
    }
}

/// A resource belongs to the place where it was made. `absent` decides only for that place.
fn recorded(now: &Situation, absent: impl Fn(&Situation) -> Decided) -> Decided {
    let whereabouts = match now.whereabouts()? {
        _ if now.allowed.only_observes() => Whereabouts::Same,
        whereabouts => whereabouts,
    };
    match (now.sighting()?, whereabouts) {
        (Sighting::CouldNotTell, _) => could_not_tell(now),
        (Sighting::Found(_), _) if now.allowed.only_observes() => take(now, Taking::Known),
        (Sighting::Found(Likeness::Alike), Whereabouts::Same | Whereabouts::Unsure) => {
            take(now, Taking::Known)
        }
        (Sighting::Absent, Whereabouts::Same) => absent(now),
        _ if is_deleted(now) => give_up(now, Cause::Moved),
        (Sighting::Found(Likeness::Different), _)
        | (Sighting::Found(Likeness::Alike), Whereabouts::Elsewhere) => {
            once_approved(now, Cause::Moved, take(now, Taking::Moved)?)
        }
        (Sighting::Absent, Whereabouts::Unsure | Whereabouts::Elsewhere) => {
            give_up(now, Cause::Moved)
        }
    }
}

fn take(now: &Situation, taking: Taking) -> Decided {
    match now.holder()? {
        Holder::This => Ok(Do(Action::Take(taking))),
        Holder::Undecided => Ok(Retry),
        Holder::Another if is_deleted(now) => release(Farewell::Uncertain),
        Holder::Another => stop(Cause::Rival),
    }
}

fn could_not_tell(now: &Situation) -> Decided {
    if is_deleted(now) && now.parent()? == Parent::Missing {
        return give_up(now, Cause::ParentMissing);
    }
    Ok(Retry)
}

// A resource that is absent from the place where it should be.

fn never_seen(now: &Situation) -> Decided {
    match now.age {
        Age::Young => Ok(Decision::Wait(Wait::ToAppear)),
        Age::Old => give_up(now, Cause::NeverSeen),
    }
}

fn vanished(now: &Situation, standing: Standing) -> Decided {
    match (standing, now.age) {
        // Waiting would leave the name open to a stranger, whose resource would pass for ours.
        (Standing::Incomplete, _) if now.allowed.delete && now.ids == Ids::OfInputs => {
            Ok(Do(Action::Sweep))
        }
        (_, Age::Young) => Ok(Decision::Wait(Wait::ToAppear)),
        (Standing::Incomplete, Age::Old) if now.allowed.delete => Ok(Do(Action::Sweep)),
        (_, Age::Old) if is_deleted(now) => release(Farewell::Clean),
        (Standing::Inherited, Age::Old) => once_approved(now, Cause::Inherited, create(now)?),
        (Standing::Whole | Standing::Incomplete, Age::Old) => at_pace(now, create(now)?),
    }
}

/// With no state, an assigned ID was looked up from the external name alone, which proves less.
fn not_restored(now: &Situation, standing: Standing) -> Decided {
    match (now.age, now.ids, standing) {
        (Age::Young, ..) => Ok(Decision::Wait(Wait::ToAppear)),
        (Age::Old, ..) if is_deleted(now) => release(Farewell::Uncertain),
        (Age::Old, _, Standing::Inherited) => once_approved(now, Cause::Inherited, create(now)?),
        (Age::Old, Ids::OfInputs, Standing::Whole | Standing::Incomplete) => create(now),
        (Age::Old, Ids::Searchable | Ids::Assigned, Standing::Whole | Standing::Incomplete) => {
            once_approved(now, Cause::NoSuchId, create(now)?)
        }
    }
}

// A create that may have happened.

fn doubtful(now: &Situation, doubt: Doubt) -> Decided {
    if now.ids == Ids::Assigned || now.whereabouts()? == Whereabouts::Elsewhere {
        return beyond_looking(now, doubt);
    }
    let is_sure = now.whereabouts()? == Whereabouts::Same;
    match (now.sighting()?, doubt) {
        (Sighting::CouldNotTell, _) => could_not_tell(now),
        (Sighting::Found(Likeness::Alike), _) if is_sure => take(now, Taking::CutShort),
        (Sighting::Found(_) | Sighting::Absent, Doubt::Lapsed) => {
            start_over(now, Farewell::Uncertain)
        }
        (Sighting::Found(_), _) if is_deleted(now) => give_up(now, Cause::Lookalike),
        (Sighting::Found(_), Doubt::CutShort | Doubt::Unrecognised) => {
            once_approved(now, Cause::Lookalike, take(now, Taking::CutShort)?)
        }
        (Sighting::Absent, _) if !is_sure => beyond_looking(now, doubt),
        (Sighting::Absent, Doubt::CutShort | Doubt::Unrecognised) => match now.age {
            Age::Young => Ok(Decision::Wait(Wait::ToAppear)),
            Age::Old => Ok(Do(Action::EndDoubt)),
        },
    }
}

/// Terraform would go on after any error. We do only after a person's edit or delete, and only if
/// the service answered.
fn beyond_looking(now: &Situation, doubt: Doubt) -> Decided {
    match doubt {
        Doubt::Lapsed => start_over(now, Farewell::Uncertain),
        Doubt::Unrecognised if is_deleted(now) || now.retrial()? == Retrial::Edited => {
            start_over(now, Farewell::Uncertain)
        }
        Doubt::Unrecognised | Doubt::CutShort => give_up(now, Cause::Doubt),
    }
}

// Creating.

/// For an object that has no resource.
fn start_over(now: &Situation, farewell: Farewell) -> Decided {
    if is_deleted(now) {
        return release(farewell);
    }
    create(now)
}

/// For an object that may have a resource, and cannot get at it.
fn give_up(now: &Situation, cause: Cause) -> Decided {
    once_approved(now, cause, start_over(now, Farewell::Uncertain)?)
}

/// The only way to a create.
fn create(now: &Situation) -> Decided {
    let adopt = Do(Action::Take(Taking::InTheWay));
    match now.vacancy()? {
        Vacancy::CouldNotTell => Ok(Retry),
        Vacancy::Claimed => stop(Cause::Rival),
        Vacancy::Taken if now.allowed.adopt => Ok(adopt),
        Vacancy::Taken => once_approved(now, Cause::NameTaken, adopt),
        Vacancy::Free | Vacancy::Unreadable if !now.allowed.create => stop(Cause::Missing),
        Vacancy::Unreadable if !now.allowed.adopt => {
            once_approved(now, Cause::NameUnchecked, Do(Action::Create))
        }
        Vacancy::Free | Vacancy::Unreadable => Ok(Do(Action::Create)),
    }
}

// A resource that has been read, and is the object's own.

fn converge(now: &Situation, standing: Standing) -> Decided {
    let update = Do(Action::Update);
    match (now.change()?, now.allowed.update) {
        (Change::Nothing, _) => Ok(Do(Action::Settle)),
        (_, UpdatePolicy::Never) => Ok(Do(Action::Watch)),
        (Change::CouldNotTell, _) => Ok(Retry),
        (Change::Replace(replacement), _) => replace(now, standing, replacement),
        (Change::Update, _) if standing == Standing::Inherited => {
            once_approved(now, Cause::Inherited, update)
        }
        (Change::Update, UpdatePolicy::Approved) => once_approved(now, Cause::Held, update),
        (Change::Update, UpdatePolicy::Automatic) => at_pace(now, update),
    }
}

/// It is replaced like any other. Where that is not allowed, a person may say to keep it.
fn incomplete(now: &Situation) -> Decided {
    let may_replace = now.allowed.replace != ReplacePolicy::Refused;
    if may_replace && now.allowed.create && now.allowed.delete {
        return replace(now, Standing::Incomplete, Replacement::Needed);
    }
    once_approved(now, Cause::Incomplete, Do(Action::Keep))
}

fn replace(now: &Situation, standing: Standing, replacement: Replacement) -> Decided {
    let hold = match (now.allowed.replace, replacement, standing) {
        (ReplacePolicy::Refused, ..) => return stop(Cause::ReplaceRefused),
        _ if !now.allowed.create || !now.allowed.delete => return stop(Cause::ReplaceForbidden),
        (_, Replacement::OfUnreadValue, _) => Some(Cause::ReplaceUnfounded),
        (_, Replacement::Endless, _) => Some(Cause::ReplaceEndless),
        (_, Replacement::Needed, Standing::Inherited) => Some(Cause::Inherited),
        (ReplacePolicy::Approved, Replacement::Needed, Standing::Incomplete) => {
            Some(Cause::Incomplete)
        }
        (ReplacePolicy::Approved, Replacement::Needed, Standing::Whole) => Some(Cause::Held),
        (ReplacePolicy::Automatic, Replacement::Needed, Standing::Whole | Standing::Incomplete) => {
            None
        }
    };
    // Whatever can stop the create must do so while the old resource exists.
    match (now.vacancy()?, hold) {
        (Vacancy::CouldNotTell, _) => Ok(Retry),
        (Vacancy::Taken | Vacancy::Claimed, _) => stop(Cause::ReplaceBlocked),
        (Vacancy::Unreadable, _) => once_approved(now, Cause::NameUnchecked, Do(Action::Replace)),
        (Vacancy::Free, Some(cause)) => once_approved(now, cause, Do(Action::Replace)),
        (Vacancy::Free, None) => at_pace(now, Do(Action::Replace)),
    }
}

fn destroy(now: &Situation, standing: Standing) -> Decided {
    let may_update = now.allowed.update == UpdatePolicy::Automatic && standing == Standing::Whole;
    let last_edit = match may_update && now.change()? == Change::Update {
        true => LastEdit::Apply,
        false => LastEdit::Skip,
    };
    let destroy = Do(Action::Destroy(last_edit));
    match now.usage()? {
        Usage::Unused => Ok(destroy),
        Usage::InUse => once_approved(now, Cause::InUse, destroy),
    }
}

// Holding an action back.

fn at_pace(now: &Situation, decision: Decision) -> Decided {
    if matches!(decision, Do(_)) && now.pace()? == Pace::BackingOff {
        return Ok(Decision::Wait(Wait::BetweenRepairs));
    }
    Ok(decision)
}

/// Makes an action wait for a person. A decision that runs nothing by itself stays as it is.
fn once_approved(now: &Situation, cause: Cause, decision: Decision) -> Decided {
    let Do(action) = decision else {
        return Ok(decision);
    };
    let stop = Stop {
        cause,
        way_out: Some(action),
    };
    Ok(match now.approval(stop)? {
        Approval::Given => Decision::Approved(cause, action),
        Approval::Missing => Decision::Stop(stop),
    })
}

fn stop(cause: Cause) -> Decided {
    let way_out = None;
    Ok(Decision::Stop(Stop { cause, way_out }))
}

fn release(farewell: Farewell) -> Decided {
    Ok(Do(Action::Release(farewell)))
}

fn is_deleted(now: &Situation) -> bool {
    now.intent != Intent::Keep
}
