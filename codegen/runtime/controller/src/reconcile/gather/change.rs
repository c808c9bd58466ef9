//! The plan for a resource that exists.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value as Json;

use super::desired::{desired_of, write_only};
use super::findings::{Gathering, Planned};
use crate::backend::{Desired, Difference, Prior, Resource, Verdict};
use crate::cluster::{is_being_deleted, remove};
use crate::lifecycle::{Change, Pace, Phase, Replacement, UpdatePolicy};
use crate::reconcile::failure::{During, Failure, Outcome, Step};

pub async fn change(g: &mut Gathering<'_, '_>) -> Outcome<Change> {
    g.found.change = None;
    let (session, record) = (g.session().await?, g.ledger.record.as_ref());
    let mut desired = living_desired(g).await?;
    let is_applied = record.is_some_and(|it| it.applied.as_ref() == Some(&desired.digest));
    // Drift is no reason to update what is about to be deleted.
    if is_applied && is_being_deleted(&session.view) {
        return Ok(Change::Nothing);
    }
    // An object that may not update need not have every required input.
    desired.is_validated = is_applied || g.now.allowed.update == UpdatePolicy::Never;

    // A write-only value is sent again only when its twin changes, so the twin is made to.
    let sent = write_only(session.variant, &desired).into_iter();
    let has_changed = |path: &str, digest: &str| {
        record
            .and_then(|it| it.write_only.get(path))
            .is_some_and(|old| old != digest)
    };
    let unset: Vec<_> = sent
        .filter(|(path, it)| has_changed(path, &it.digest))
        .map(|(_, it)| it.twin)
        .collect();

    let own = g
        .found
        .own
        .as_ref()
        .ok_or_else(|| Failure::new(Step::Update, "the resource has not been read"))?;
    let prior = Prior {
        resource: &own.resource,
        stated: record.and_then(|it| it.stated.as_ref()),
        unset: &unset,
    };
    let plan = session
        .backend
        .plan(Some(prior), &desired)
        .await
        .during(Step::Update)?;

    let is_just_made =
        is_applied && (g.memory.is_newly_made || record.is_some_and(|it| it.is_endless));
    let change = match plan.verdict {
        Verdict::NoChange => Change::Nothing,
        Verdict::Create | Verdict::Update => Change::Update,
        Verdict::Replace
            if record.is_some_and(|it| it.is_partial)
                && plan.differences.iter().any(Difference::is_unfounded) =>
        {
            Change::Replace(Replacement::OfUnreadValue)
        }
        Verdict::Replace if is_just_made => Change::Replace(Replacement::Endless),
        Verdict::Replace => Change::Replace(Replacement::Needed),
    };
    g.found.change = Some(Arc::new(Planned { desired, plan }));
    Ok(change)
}

/// What would change if the object adopted this resource, which keeps what the spec leaves out.
pub async fn on_adoption(
    g: &mut Gathering<'_, '_>,
    resource: &Resource,
) -> Outcome<Vec<Difference>> {
    let session = g.session().await?;
    let mut desired = g.desired(Step::Observe).await?;
    desired.is_validated = true;
    let prior = Prior {
        resource,
        stated: Some(&BTreeSet::new()),
        unset: &[],
    };
    let plan = session.backend.plan(Some(prior), &desired).await;
    Ok(plan.during(Step::Observe)?.differences)
}

pub fn pace(g: &Gathering) -> Pace {
    let is_read = matches!(g.now.phase, Phase::Read(_));
    let planned = g
        .found
        .change
        .as_ref()
        .filter(|_| is_read)
        .or(g.found.creation.as_ref());
    let (poll, longest) = (
        g.cx.poll_interval(&g.ledger.object),
        g.cx.runtime.options.sync,
    );
    let is_backing_off = |it: &Arc<Planned>| {
        g.memory
            .is_backing_off(&it.desired.digest, &it.repaired_paths(), poll, longest)
    };
    match planned.is_some_and(is_backing_off) {
        true => Pace::BackingOff,
        false => Pace::Due,
    }
}

/// For a deleted object the glue makes up what a missing Secret held, which must not be sent.
async fn living_desired(g: &mut Gathering<'_, '_>) -> Outcome<Desired> {
    let session = g.session().await?;
    let living: Option<Json> = is_being_deleted(&session.view).then(|| {
        let mut living = session.view.clone();
        remove(&mut living, "/metadata", "deletionTimestamp");
        living
    });
    let object = living.as_ref().unwrap_or(&session.view);
    desired_of(g.cx, &session, object, &mut g.found.secrets, Step::Update).await
}
