//! Deleting a resource, and letting go of an object.

use serde_json::Value as Json;
use support::Condition;
use support::glue::JsonMap;
use support::glue::descriptor::FieldSource;

use super::executing::{Executing, Progress, gathered};
use super::take::as_hooks_see_it;
use super::update::update;
use crate::backend::Nature;
use crate::cluster::{ApiError, annotate, conditions, is_being_deleted, set_finalizer, text_at};
use crate::config::usage;
use crate::lifecycle::{Farewell, LastEdit, Outcome as Achieved, Phase};
use crate::reconcile::describe::{field_names, quoted};
use crate::reconcile::failure::{During, Outcome, Reason, Step};
use crate::reconcile::marks::{Binding, FINALIZER, RELEASED};
use crate::reconcile::report::Ending;

pub async fn destroy(x: &mut Executing<'_, '_>, last_edit: LastEdit) -> Outcome<Progress> {
    if last_edit == LastEdit::Apply {
        // The delete may well work without it.
        _ = update(x).await;
    }
    delete_resource(x).await?;
    x.tell("DeletedExternalResource", "Deleted the external resource")
        .await;
    Ok(Progress::Made(Achieved::Destroyed))
}

pub async fn replace(x: &mut Executing<'_, '_>) -> Outcome<Progress> {
    let (session, creation) = (x.session()?, gathered(x.found.creation.clone())?);
    let why = match x.found.change.take() {
        Some(planned) => {
            let forcing = planned
                .plan
                .differences
                .iter()
                .filter(|it| it.forces_replacement);
            format!(
                "which a change to {} requires",
                field_names(session.variant, forcing)
            )
        }
        None => "since its create failed half way".into(),
    };
    conditions::set(&mut x.ledger.object, Condition::unavailable());
    delete_resource(x).await?;
    let text = format!("Deleted the external resource in order to replace it, {why}");
    x.tell("DeletedExternalResource", &text).await;
    if x.ledger
        .record
        .as_ref()
        .is_some_and(|it| it.applied.as_ref() == Some(&creation.desired.digest))
    {
        let poll = x.cx.poll_interval(&x.ledger.object);
        x.memory.note_repair(&creation.desired.digest, &[], poll);
    }
    forget(x).await
}

/// What reads as absent may well be absent, so only an outage is a reason to try again.
pub async fn sweep(x: &mut Executing<'_, '_>) -> Outcome<Progress> {
    let (session, state) = (
        x.session()?,
        gathered(x.ledger.record.as_ref())?.state.clone(),
    );
    x.check_may_apply(Step::Delete)?;
    match session.backend.destroy(&state, &directives(x)?).await {
        Ok(()) => {}
        Err(fault) if matches!(fault.nature, Nature::CutShort | Nature::Busy) => {
            return Err(fault.at(Step::Delete));
        }
        Err(fault) => {
            let text = format!(
                "A create failed half way, and may have left something behind: {}",
                x.masked_and_cut(&fault.said)
            );
            x.warn("LeftExternalResource", &text).await;
        }
    }
    forget(x).await
}

pub async fn release(x: &mut Executing<'_, '_>, farewell: Farewell) -> Outcome<Progress> {
    if farewell == Farewell::Uncertain {
        let name = quoted(x.ledger.external_name());
        let text = match (&x.found.rival, x.now.phase) {
            (Some(rival), _) => format!(
                "The resource{name} is left to {}, which manages it",
                rival.holder.address
            ),
            (None, Phase::Doubtful(_)) => {
                "A create may have made a resource, which is left as it is".into()
            }
            (None, _) => {
                format!("The resource{name} was not found. If it exists, it is left as it is")
            }
        };
        x.warn("LeftExternalResource", &text).await;
    }
    // With its record gone and its finalizer still on, the object would seem to have lost its state.
    if x.ledger.stored_record().is_some() {
        let uid = x.ledger.uid().to_owned();
        let mark = |object: &mut Json| annotate(object, RELEASED, &uid);
        match x.ledger.edit_object(&mark).await {
            Err(ApiError::NotFound(_)) => {}
            outcome => outcome.during(Step::Save)?,
        }
    }
    x.ledger.delete_record().await?;
    match x
        .ledger
        .edit_object(&|object| set_finalizer(object, FINALIZER, false))
        .await
    {
        Err(ApiError::NotFound(_)) => {}
        outcome => outcome.during(Step::Save)?,
    }
    let (cx, object) = (x.cx, &x.ledger.stored);
    // Under Crossplane this is not allowed, and garbage collection does it.
    _ = cx
        .runtime
        .api
        .delete(&usage::address_of(cx.kind.plugin, object))
        .await;
    if let Some(time) =
        text_at(object, "/metadata/deletionTimestamp").and_then(|it| cx.time_since(it))
    {
        cx.runtime
            .metrics
            .deletion
            .observe(&cx.kind.definition, time);
    }
    Ok(Progress::Ended(Ending::Released))
}

async fn delete_resource(x: &mut Executing<'_, '_>) -> Outcome<()> {
    if let Some(hooks) = x.cx.hooks {
        hooks
            .before_delete(&as_hooks_see_it(x))
            .await
            .during(Step::Delete)?;
    }
    let (session, directives) = (x.session()?, directives(x)?);
    let state = gathered(x.ledger.record.as_ref())?.state.clone();
    x.check_may_apply(Step::Delete)?;
    let destroy = session.backend.destroy(&state, &directives);
    let destroyed = x.showing_progress("Deleting", "deleting the external resource", destroy);
    destroyed.await.during(Step::Delete)
}

/// Directives are for the provider alone, so the annotations count as they are now.
fn directives(x: &Executing) -> Outcome<JsonMap> {
    let mut directives = JsonMap::new();
    for field in &x.session()?.variant.fields {
        if let FieldSource::Directive(key) = &field.source {
            let given = x.ledger.annotation(key).map(Into::into);
            let value = given.or_else(|| field.default.as_deref().cloned());
            directives.insert(field.terraform_name.clone(), value.unwrap_or_default());
        }
    }
    Ok(directives)
}

/// Drops all that tells of a deleted resource. The record goes last, so that after a crash the
/// object finds its resource gone, and not its state lost.
async fn forget(x: &mut Executing<'_, '_>) -> Outcome<Progress> {
    if !is_being_deleted(&x.ledger.object) {
        x.ledger.remove_observation();
        x.ledger.save_record().await?;
        x.ledger.save_status().await.during(Step::Save)?;
        Binding::undo(&mut x.ledger.object);
        x.ledger.save_object().await.during(Step::Save)?;
        x.ledger.delete_record().await?;
    }
    x.found.own = None;
    Ok(Progress::Made(Achieved::Cleared))
}
