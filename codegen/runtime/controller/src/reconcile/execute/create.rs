//! A create, and the guard around it.

use serde_json::Value as Json;
use support::Condition;

use super::bind::{bind, given_name};
use super::executing::{Executing, Progress, gathered};
use super::take::claim_of;
use crate::backend::{Applied, Fault, Nature, Resource};
use crate::cluster::{ApiError, conditions};
use crate::lifecycle::{
    Cause, Created, Doubt, Outcome as Achieved, Phase, Standing, Whereabouts, conclude,
};
use crate::reconcile::describe::quoted;
use crate::reconcile::failure::{During, Failure, Outcome, Reason, Step};
use crate::reconcile::gather::{Planned, Session, identify, write_only_digests};
use crate::reconcile::marks::{Attempt, FAILED, SPENT, SUCCEEDED, Terms, end_attempt};
use crate::state::Record;

pub async fn create(x: &mut Executing<'_, '_>, approved: Option<Cause>) -> Outcome<Progress> {
    let (session, planned) = (x.session()?, gathered(x.found.creation.clone())?);
    let mut attempt = Attempt::new(Terms {
        place: session.config.place.clone(),
        aim: gathered(x.found.aim.as_ref())?.digest(),
        arguments: planned.desired.digest.clone(),
        name: x.ledger.external_name().map(String::from),
    });
    x.check_may_apply(Step::Create)?;
    warn_of_what_is_left(x, approved).await;
    announce(x, &session, &attempt).await?;

    let apply = planned.plan.prepared.apply();
    let Applied { resource, fault } = x
        .showing_progress("Creating", "creating the external resource", apply)
        .await;
    let outcome = Achieved::Created(created(resource.is_some(), fault.as_ref()));
    attempt.error = fault.as_ref().map(|it| x.masked_and_cut(&it.said));
    let phase = conclude(x.now.phase, outcome);
    match resource {
        Some(resource) => record(x, &session, &planned, &attempt, resource, phase).await?,
        None => note_no_resource(x, &attempt, phase)
            .await
            .during(Step::Save)?,
    }
    let Some(fault) = fault else {
        x.tell("CreatedExternalResource", "Created the external resource")
            .await;
        return Ok(Progress::Made(outcome));
    };
    let failure = explained(fault);
    match outcome {
        Achieved::Created(Created::Refused) => Err(failure),
        _ => Ok(Progress::Setback(outcome, failure)),
    }
}

pub async fn end_doubt(x: &mut Executing<'_, '_>) -> Outcome<Progress> {
    let attempt = gathered(Attempt::of(&x.ledger.object))?;
    attempt.leave_in_doubt(&mut x.ledger.object, Doubt::Lapsed, x.cx.now());
    x.ledger.save_object().await.during(Step::Save)?;
    Ok(Progress::Made(Achieved::DoubtEnded))
}

fn created(has_resource: bool, fault: Option<&Fault>) -> Created {
    match (has_resource, fault.map(|it| it.nature)) {
        (true, None) => Created::Whole,
        (true, Some(_)) => Created::HalfWay,
        (false, Some(Nature::Refused | Nature::Exists | Nature::Unusable | Nature::Busy)) => {
            Created::Refused
        }
        (false, Some(Nature::Unrecognised)) => Created::Unrecognised,
        (false, Some(Nature::CutShort | Nature::Crashed) | None) => Created::CutShort,
    }
}

fn explained(fault: Fault) -> Failure {
    let exists = fault.nature == Nature::Exists;
    let mut failure = fault.at(Step::Create);
    if exists {
        failure.text +=
            " (to adopt what exists, set the annotation crossplane.io/external-name to its ID)";
    }
    failure
}

/// A create may follow one whose resource is still somewhere.
async fn warn_of_what_is_left(x: &Executing<'_, '_>, approved: Option<Cause>) {
    let answers = x.now.answers;
    let was_looked_for =
        answers.whereabouts == Some(Whereabouts::Same) && answers.sighting.is_some();
    let name = quoted(x.ledger.external_name());
    let text = match x.now.phase {
        Phase::Doubtful(_) if !was_looked_for => {
            "An earlier create may have made a resource, which is left as it is".into()
        }
        Phase::Named if Attempt::of(&x.ledger.object).is_some() => {
            "An earlier create may have made a resource, which is left as it is".into()
        }
        Phase::Restored(_) => format!(
            "The resource{name} was not found after its state was lost, so another is created"
        ),
        Phase::Owned(_) | Phase::Unseen if approved.is_some() => {
            format!("The resource{name} may still exist, and is left as it is")
        }
        _ => return,
    };
    x.warn("LeftExternalResource", &text).await;
}

/// Of all who read this version of the object, one alone gets past this write.
async fn announce(x: &mut Executing<'_, '_>, session: &Session, attempt: &Attempt) -> Outcome<()> {
    x.guard(session).await?;
    // A status that still showed the last resource would vouch for the next before any read has.
    x.ledger.remove_observation();
    conditions::set(&mut x.ledger.object, Condition::creating());
    if x.ledger.stored["status"]["atProvider"].is_object() {
        x.ledger.save_status().await.during(Step::Save)?;
    }
    x.ledger.save_record().await?;
    attempt.announce(&mut x.ledger.object, x.cx.now());
    let written = x.ledger.save_object().await;
    if let Err(ApiError::Unavailable(_)) = written {
        // If that was written after all, the object would stop for nothing.
        let phase = conclude(x.now.phase, Achieved::Created(Created::Refused));
        while let Err(ApiError::Unavailable(_) | ApiError::Throttled) =
            x.ledger.reload_object().await
        {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
        if Attempt::of(&x.ledger.object).is_some_and(|it| it.id == attempt.id) {
            _ = note_no_resource(x, attempt, phase).await;
        }
    }
    written.during(Step::Save)
}

/// The record that the object had stays in its Secret, and counts again if the create was refused.
async fn note_no_resource(
    x: &mut Executing<'_, '_>,
    attempt: &Attempt,
    phase: Phase,
) -> Result<(), ApiError> {
    let now = x.cx.now();
    x.ledger.record = None;
    x.memory.absent_since = None;
    let edit = |object: &mut Json| match phase {
        Phase::Doubtful(doubt) => attempt.clone().leave_in_doubt(object, doubt, now),
        _ => end_attempt(object, FAILED, now),
    };
    x.ledger.insist(&edit).await
}

async fn record(
    x: &mut Executing<'_, '_>,
    session: &Session,
    planned: &Planned,
    attempt: &Attempt,
    resource: Resource,
    phase: Phase,
) -> Outcome<()> {
    let own = identify(x.cx, session, resource, &mut x.found.secrets);
    let (ledger, is_whole) = (&*x.ledger, phase == Phase::Unseen);
    let before = attempt.terms.as_ref().and_then(|it| it.name.clone());
    let is_renamed = before.is_some() && before != own.name;
    // With no claim, the next look finds the object that was there first.
    let claim = claim_of(session, &own, Some(&attempt.id));
    let claim = claim.filter(|it| {
        x.cx.runtime
            .store
            .index
            .reserve(&ledger.holder(), it)
            .is_none()
    });
    let record = Record {
        external_name: own.name.clone(),
        former_name: before.clone().filter(|_| is_renamed),
        given_name: given_name(ledger),
        attempt: Some(attempt.id.clone()),
        standing: if is_whole {
            Standing::Whole
        } else {
            Standing::Incomplete
        }
        .into(),
        create_error: attempt.error.clone(),
        is_unseen: is_whole,
        is_late_initialized: ledger
            .record
            .as_ref()
            .is_some_and(|it| it.is_late_initialized),
        applied: is_whole.then(|| planned.desired.digest.clone()),
        write_only: write_only_digests(session.variant, &planned.desired),
        claim,
        links: session.links.clone(),
        spent_approval: ledger.annotation(SPENT).map(String::from),
        ..Record::new(ledger.uid(), own.resource.stored, &session.config.place)
    };
    if is_whole && ledger.record.is_some() {
        let poll = x.cx.poll_interval(&ledger.object);
        x.memory.note_repair(&planned.desired.digest, &[], poll);
    }
    x.memory.is_newly_made = true;
    x.ledger.record = Some(record.clone());
    let now = x.cx.now();
    let edit = |object: &mut Json| {
        end_attempt(object, SUCCEEDED, now);
        bind(object, session.variant, &record, before.as_deref());
    };
    x.ledger.persist(edit).await
}
