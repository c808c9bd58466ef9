//! Late initialisation, for the fields whose mapping asks for it. It is the only write to a spec.
//!
//! It happens once, so a field that is removed stays away, and later drift is repaired and not copied.

use serde_json::Value as Json;
use support::glue::Action;

use super::executing::{Executing, gathered};
use super::take::set_readiness;
use crate::backend::{Prior, Verdict};
use crate::cluster::ApiError;
use crate::lifecycle::{Standing, UpdatePolicy};
use crate::reconcile::failure::{During, Outcome, Step};
use crate::reconcile::gather::{Session, desired_of};

pub async fn late_initialize(x: &mut Executing<'_, '_>) -> Outcome<()> {
    let session = x.session()?;
    let fields = session
        .variant
        .fields
        .iter()
        .filter(|it| it.asks_for_late_init());
    let wanted: Vec<&String> = fields.map(|it| &it.json_name).collect();
    let subject = x.cx.subject(&session.view)?;
    let is_done = x
        .ledger
        .record
        .as_ref()
        .is_none_or(|it| it.is_late_initialized);
    if wanted.is_empty()
        || is_done
        || !subject
            .policies()
            .during(Step::Policies)?
            .allow(Action::LateInitialize)
    {
        return Ok(());
    }
    let values = &gathered(x.found.own.as_ref())?.resource.values;
    let mut offered = subject.late_initialization(values).during(Step::Observe)?;
    let public = session.public_part();
    offered.retain(|key, value| {
        wanted.contains(&key) && !x.found.secrets.is_echoed_in(value, &public)
    });

    let mut view = session.view.clone();
    for (key, value) in offered {
        let mut fuller = view.clone();
        fuller["spec"]["forProvider"][&key] = value.clone();
        if changes_nothing(x, &session, &fuller).await? {
            x.ledger.object["spec"]["forProvider"][&key] = value;
            view = fuller;
        }
    }
    match x.ledger.save_object().await {
        // `kubectl wait` passes over a condition of an older generation.
        Ok(()) => set_readiness(x, Standing::Whole)?,
        Err(ApiError::Refused(_)) => {
            tracing::info!(object = %x.cx.address, "the API server refused the late-initialised spec");
        }
        Err(error) => return Err(error).during(Step::Save),
    }
    x.ledger
        .record
        .iter_mut()
        .for_each(|it| it.is_late_initialized = true);
    Ok(())
}

/// Whether the provider accepts this spec, and plans nothing for it.
async fn changes_nothing(
    x: &mut Executing<'_, '_>,
    session: &Session,
    object: &Json,
) -> Outcome<bool> {
    if x.now.allowed.update == UpdatePolicy::Never {
        return Ok(true);
    }
    let Ok(desired) = desired_of(x.cx, session, object, &mut x.found.secrets, Step::Observe).await
    else {
        return Ok(false);
    };
    let prior = Prior {
        resource: &gathered(x.found.own.as_ref())?.resource,
        stated: x.ledger.record.as_ref().and_then(|it| it.stated.as_ref()),
        unset: &[],
    };
    let plan = session.backend.plan(Some(prior), &desired).await;
    Ok(plan.is_ok_and(|it| it.verdict == Verdict::NoChange))
}
