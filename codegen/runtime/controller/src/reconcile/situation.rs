//! The situation that an object's annotations, status and record stand for.

use serde_json::Value as Json;
use support::Condition;
use support::glue::descriptor::{Lookup, Naming, Variant};
use support::glue::{Action, Policies};

use super::context::Context;
use super::failure::{During, Failure, Outcome, Step};
use super::gather::has_values_of_references;
use super::ledger::Ledger;
use super::marks::{Attempt, Binding, FINALIZER, RELEASED, SUCCEEDED, is_imported};
use crate::cluster::{conditions, finalizers_of, is_being_deleted};
use crate::lifecycle::{
    Age, Allowed, Answers, Doubt, Ids, Intent, Phase, ReplacePolicy, Situation, Standing,
    UpdatePolicy,
};
use crate::memory::Memory;

pub enum Start {
    From(Situation),
    Paused,
    /// The object is being deleted, and is not ours to hold.
    Released,
}

/// Reads the object's record, unless nothing is to be done.
pub async fn start(cx: Context<'_>, ledger: &mut Ledger<'_>, memory: &Memory) -> Outcome<Start> {
    let object = &ledger.object;
    if ledger.annotation("crossplane.io/paused") == Some("true") {
        return Ok(Start::Paused);
    }
    let (subject, variant) = (cx.subject(object)?, cx.variant(object)?);
    let policies = subject
        .policies()
        .during(Step::Policies)
        .map_err(Failure::needs_a_person)?;
    if policies.is_paused() {
        return Ok(Start::Paused);
    }
    if is_being_deleted(object) && !finalizers_of(object).contains(&FINALIZER) {
        return Ok(Start::Released);
    }
    let (intent, allowed) = (intent(object), allowed(cx, object, variant, policies));
    // A damaged record must not hold an object that leaves its resource anyway.
    if !is_being_deleted(object) || allowed.delete {
        ledger.load_record().await?;
    }
    let phase = phase(cx, ledger, variant);
    Ok(Start::From(Situation {
        phase,
        intent,
        allowed,
        ids: ids(phase, &ledger.object, variant),
        age: age(cx, phase, ledger, memory),
        answers: Answers::default(),
    }))
}

fn phase(cx: Context, ledger: &Ledger, variant: &Variant) -> Phase {
    if is_being_deleted(&ledger.object) && ledger.annotation(RELEASED) == Some(ledger.uid()) {
        return Phase::Destroyed;
    }
    if let Some(record) = &ledger.record {
        if record.is_unseen && !ledger.has_observation() {
            return Phase::Unseen;
        }
        // Its references were resolved once. Following them now must not change anything unasked.
        let may_be_stale = record.is_of_first_format()
            && conditions::holds(&ledger.object, Condition::SYNCED)
            && ledger.object["status"]["observedGeneration"]
                == ledger.object["metadata"]["generation"]
            && has_values_of_references(cx, &ledger.object);
        return Phase::Owned(if may_be_stale {
            Standing::Inherited
        } else {
            record.standing.into()
        });
    }
    let name = ledger.external_name();
    if let Some(attempt) = Attempt::of(&ledger.object) {
        // A name that was set since is a person's answer to the doubt.
        let is_answered = match &attempt.terms {
            Some(terms) => name.is_some() && name != terms.name.as_deref(),
            None => name.is_some() && variant.identity.naming == Naming::Provider,
        };
        return if is_answered {
            Phase::Named
        } else {
            Phase::Doubtful(attempt.doubt())
        };
    }
    let has_left_its_record = ledger
        .stored_record()
        .is_some_and(|it| it.uid == ledger.uid());
    let was_created = ledger.annotation(SUCCEEDED).is_some();
    match (Binding::of(&ledger.object), name) {
        (_, Some(_)) if has_left_its_record => Phase::Named,
        (Some(binding), _) if binding.goes_with(name) => Phase::Restored(binding.standing.into()),
        (Some(_), Some(_)) => Phase::Named,
        (Some(binding), None) if ledger.has_observation() => {
            Phase::Restored(binding.standing.into())
        }
        (Some(_), None) => Phase::Fresh,
        // The rest has no mark of ours, so whatever else it has is another controller's.
        (None, _) if ledger.has_observation() || is_imported(&ledger.object) => {
            Phase::Restored(Standing::Inherited)
        }
        (None, Some(_)) if was_created => Phase::Restored(Standing::Inherited),
        (None, Some(_)) => Phase::Named,
        // upjet writes that a create succeeded as soon as it has started.
        (None, None) if was_created => Phase::Doubtful(Doubt::CutShort),
        (None, None) => Phase::Fresh,
    }
}

fn intent(object: &Json) -> Intent {
    match (is_being_deleted(object), &finalizers_of(object)[..]) {
        (false, _) => Intent::Keep,
        (true, [] | [FINALIZER]) => Intent::Delete,
        (true, _) => Intent::DeleteLater,
    }
}

fn allowed(cx: Context, object: &Json, variant: &Variant, policies: Policies) -> Allowed {
    let stated = |name: &str| object["spec"]["changePolicy"][name].as_str();
    let create = policies.allow(Action::Create);
    Allowed {
        create,
        delete: policies.allow(Action::Delete),
        adopt: cx.runtime.options.adopt_existing || !create,
        update: match stated("update") {
            _ if !policies.allow(Action::Update) => UpdatePolicy::Never,
            None | Some("Automatic") => UpdatePolicy::Automatic,
            Some(_) => UpdatePolicy::Approved,
        },
        replace: match stated("replace") {
            Some("Automatic") => ReplacePolicy::Automatic,
            None if variant.replace => ReplacePolicy::Automatic,
            Some("Approved") => ReplacePolicy::Approved,
            None | Some(_) => ReplacePolicy::Refused,
        },
    }
}

pub fn ids(phase: Phase, object: &Json, variant: &Variant) -> Ids {
    let identity = &variant.identity;
    let had_no_aim = || {
        Attempt::of(object)
            .and_then(|it| it.terms)
            .is_some_and(|it| it.aim.is_none())
    };
    match (phase, &identity.lookup) {
        // Creating what the name asks for is safe only if the create would give that very name.
        (Phase::Named, _)
            if identity.naming == Naming::User && !variant.has_stated_name(object) =>
        {
            Ids::OfInputs
        }
        (Phase::Named, _) => Ids::Assigned,
        (Phase::Doubtful(_), _) if had_no_aim() => Ids::Assigned,
        (_, Lookup::ById(_)) => Ids::OfInputs,
        (_, Lookup::BySearch(_)) => Ids::Searchable,
        (_, Lookup::Needless | Lookup::Unchecked) => Ids::Assigned,
    }
}

/// A doubtful create may have run for long, so there the time counts from the first absence.
pub fn age(cx: Context, phase: Phase, ledger: &Ledger, memory: &Memory) -> Age {
    let since = match phase {
        Phase::Doubtful(_) => Some(
            memory
                .absent_since
                .map(|it| it.elapsed())
                .unwrap_or_default(),
        ),
        _ => ledger
            .annotation(SUCCEEDED)
            .and_then(|it| cx.time_since(it)),
    };
    match since.is_some_and(|it| it < cx.runtime.options.creation_grace_period) {
        true => Age::Young,
        false => Age::Old,
    }
}
