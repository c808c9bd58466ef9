//! Recording a resource as the object's own, and showing it in the status.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use support::Condition;

use super::bind::{bind, given_name, rename};
use super::executing::{Executing, Progress, gathered};
use crate::cluster::{conditions, finalizers_of, is_being_deleted, remove};
use crate::lifecycle::{Outcome as Achieved, Phase, Standing, Taking, conclude};
use crate::reconcile::failure::{During, Outcome, Step};
use crate::reconcile::gather::{Identified, Session};
use crate::reconcile::marks::{Attempt, FAILED, FINALIZER, SUCCEEDED, end_attempt, is_imported};
use crate::state::{Claim, Record, StoredStanding};

pub async fn take(x: &mut Executing<'_, '_>, taking: Taking) -> Outcome<Progress> {
    let left = x
        .ledger
        .stored_record()
        .filter(|it| it.uid == x.ledger.uid() && taking != Taking::Known);
    let left = left.and_then(|it| it.external_name.clone());
    x.guard(&*x.session()?).await?;
    // Without the finalizer, a deleted object would leave its record behind.
    if !finalizers_of(&x.ledger.stored).contains(&FINALIZER) {
        x.ledger.save_object().await.during(Step::Save)?;
    }
    let standing = note_in_record(x, taking)?;
    x.ledger.save_record().await?;
    note_in_object(x);
    x.ledger.save_object().await.during(Step::Save)?;
    set_readiness(x, standing)?;
    if x.found.is_handed_over {
        x.ledger.drop_handover().await;
    }
    tell_of(x, taking, left).await;
    Ok(Progress::Made(Achieved::Taken(taking)))
}

/// The same, with nothing saved.
pub fn suppose_taken(x: &mut Executing, taking: Taking) -> Outcome<()> {
    note_in_record(x, taking)?;
    note_in_object(x);
    Ok(())
}

fn note_in_record(x: &mut Executing, taking: Taking) -> Outcome<Standing> {
    if taking == Taking::InTheWay {
        x.found.own = x.found.in_the_way.take();
    }
    let (session, own) = (x.session()?, gathered(x.found.own.as_ref())?);
    let Phase::Read(standing) = conclude(x.now.phase, Achieved::Taken(taking)) else {
        return gathered(None);
    };
    let record = record_of(x, &session, own, taking, standing);
    x.ledger.object["status"]["atProvider"] = own.observation.clone()?;
    x.found.state_before = x
        .ledger
        .record
        .replace(record)
        .map(|it| it.state.attributes);
    Ok(standing)
}

fn note_in_object(x: &mut Executing) {
    if let Some(attempt) = Attempt::of(&x.ledger.object) {
        let made_by = x.ledger.record.as_ref().and_then(|it| it.attempt.as_ref());
        let outcome = if made_by == Some(&attempt.id) {
            SUCCEEDED
        } else {
            FAILED
        };
        end_attempt(&mut x.ledger.object, outcome, x.cx.now());
    }
    rebind(x);
}

/// Puts what a data source gave in the status. It gets no record and no finalizer.
pub fn show_reply(x: &mut Executing) -> Outcome<()> {
    x.ledger.object["status"]["atProvider"] =
        gathered(x.found.own.as_ref())?.observation.clone()?;
    set_readiness(x, Standing::Whole)
}

/// Counts an incomplete resource as whole.
pub async fn keep(x: &mut Executing<'_, '_>) -> Outcome<Progress> {
    let record = gathered(x.ledger.record.as_mut())?;
    (record.standing, record.create_error) = (StoredStanding::Whole, None);
    x.ledger.save_record().await?;
    rebind(x);
    set_readiness(x, Standing::Whole)?;
    Ok(Progress::Made(Achieved::Accepted))
}

pub fn rebind(x: &mut Executing) {
    let before = x.ledger.external_name().map(String::from);
    if let (Some(session), Some(record)) = (&x.found.session, &x.ledger.record) {
        bind(
            &mut x.ledger.object,
            session.variant,
            record,
            before.as_deref(),
        );
    }
}

pub fn set_readiness(x: &mut Executing, standing: Standing) -> Outcome<()> {
    let condition = if is_being_deleted(&x.ledger.object) {
        Condition::deleting()
    } else if standing == Standing::Incomplete {
        Condition::new(Condition::READY, false, "Incomplete")
    } else if x
        .cx
        .hooks
        .map_or(Ok(true), |it| it.is_ready(&as_hooks_see_it(x)))
        .during(Step::Observe)?
    {
        Condition::available()
    } else {
        Condition::unavailable()
    };
    conditions::set(&mut x.ledger.object, condition);
    Ok(())
}

/// The object with the values of its references.
pub fn as_hooks_see_it(x: &Executing) -> Json {
    let mut object = x.ledger.object.clone();
    if let Some(session) = &x.found.session {
        object["spec"] = session.view["spec"].clone();
    }
    if object["status"].is_null() {
        remove(&mut object, "", "status");
    }
    object
}

fn record_of(
    x: &Executing,
    session: &Session,
    own: &Identified,
    taking: Taking,
    standing: Standing,
) -> Record {
    let (ledger, state) = (&*x.ledger, own.resource.stored.clone());
    let known = ledger
        .record
        .clone()
        .filter(|_| matches!(taking, Taking::Known | Taking::Moved));
    let mut record = known.unwrap_or_else(|| Record {
        // Whoever made the resource, what the spec leaves out is kept: its history is not known.
        is_partial: !x.found.is_handed_over,
        stated: Some(BTreeSet::new()),
        attempt: match taking {
            Taking::Known | Taking::Moved => ledger.binding().and_then(|it| it.attempt),
            Taking::CutShort => Attempt::of(&ledger.object).map(|it| it.id),
            Taking::Named | Taking::InTheWay => None,
        },
        external_name: ledger.external_name().map(String::from),
        ..Record::new(ledger.uid(), state.clone(), &session.config.place)
    });
    if taking == Taking::Moved {
        (record.stated, record.applied, record.attempt) = (Some(BTreeSet::new()), None, None);
    }
    // What an earlier release late-initialised was never stated by anyone.
    if let Some(stated) = &mut record.stated {
        let is_late = |path: &str| {
            session
                .left_alone
                .iter()
                .any(|name| path.split(['.', '[']).next() == Some(name))
        };
        stated.retain(|path| !is_late(path));
    }
    record.given_name =
        given_name(ledger).or(record.given_name.filter(|_| taking == Taking::Known));
    rename(&mut record, own.name.clone());
    (record.uid, record.state, record.links) = (ledger.uid().into(), state, session.links.clone());
    (record.is_unseen, record.standing) = (false, standing.into());
    record.see_at(&session.config.place);
    record.claim = claim_of(session, own, record.attempt.as_deref())
        .filter(|_| !x.now.allowed.only_observes());
    record
}

pub fn claim_of(session: &Session, own: &Identified, attempt: Option<&str>) -> Option<Claim> {
    let (claim, values) = (own.claim.clone()?, own.resource.values.expose());
    Some(match attempt {
        Some(attempt) => claim.made_by(attempt, session.variant, own.name.as_deref(), values),
        None => claim,
    })
}

async fn tell_of(x: &Executing<'_, '_>, taking: Taking, left: Option<String>) {
    match (taking, x.now.phase) {
        (Taking::Known, Phase::Restored(Standing::Whole | Standing::Incomplete)) => {
            let text = "The state was lost, and has been rebuilt. What cannot be read back is taken to be as the spec says";
            x.tell("RebuiltState", text).await;
        }
        (Taking::Known, Phase::Restored(Standing::Inherited)) if is_imported(&x.ledger.object) => {
            x.tell(
                "AdoptedExternalResource",
                "Adopted the resource that Terraform made",
            )
            .await;
        }
        (Taking::Known, _) => {}
        (Taking::CutShort, _) => {
            let text = "The create was cut short, and its resource has been found. A step that only a create takes may be missing";
            x.warn("CreateWasCutShort", text).await;
        }
        (Taking::Moved | Taking::Named | Taking::InTheWay, _) => match left {
            Some(left) => {
                let text = format!("Took a resource in place of `{left}`, which is left as it is");
                x.warn("LeftExternalResource", &text).await;
            }
            None => {
                x.tell("AdoptedExternalResource", "Adopted the external resource")
                    .await
            }
        },
    }
}
