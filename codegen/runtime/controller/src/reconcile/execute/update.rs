//! Making a resource that exists agree with the spec.

use serde_json::Value as Json;
use support::glue::PathStep;
use tokio::time::Instant;

use super::bind::{bind, rename};
use super::executing::{Executing, gathered};
use super::take::rebind;
use crate::backend::{Applied, Difference};
use crate::lifecycle::UpdatePolicy;
use crate::reconcile::describe::field_names;
use crate::reconcile::failure::{Outcome, Reason, Step};
use crate::reconcile::gather::{Planned, Session, identify, write_only_digests};
use crate::state::{Record, StoredStanding};

/// Notes that a plan has come out empty.
pub fn settle(x: &mut Executing) -> Outcome<()> {
    let (session, planned) = (x.session()?, gathered(x.found.change.clone())?);
    let may_update = x.now.allowed.update != UpdatePolicy::Never;
    let record = gathered(x.ledger.record.as_mut())?;
    // Arguments that were not validated must not pass for applied.
    if may_update {
        note_applied(record, &session, &planned);
    }
    record.is_endless = false;
    if std::mem::take(&mut record.standing) != StoredStanding::Whole {
        rebind(x);
    }
    x.memory.is_newly_made = false;
    x.memory.last_settled = Some(Instant::now());
    x.memory
        .repairs
        .iter_mut()
        .for_each(|it| it.has_held = true);
    Ok(())
}

pub async fn update(x: &mut Executing<'_, '_>) -> Outcome<()> {
    let (session, planned) = (x.session()?, gathered(x.found.change.take())?);
    let fields = field_names(session.variant, &planned.plan.differences);
    let mover = who_moved(x, &planned);
    x.check_may_apply(Step::Update)?;
    let (apply, doing) = (planned.plan.prepared.apply(), format!("updating {fields}"));
    let Applied { resource, fault } = x.showing_progress("Updating", &doing, apply).await;

    if let Some(resource) = resource {
        let own = identify(x.cx, &session, resource, &mut x.found.secrets);
        let before = x.ledger.external_name().map(String::from);
        let record = gathered(x.ledger.record.as_mut())?;
        record.state = own.resource.stored.clone();
        rename(record, own.name.clone());
        if fault.is_none() {
            note_applied(record, &session, &planned);
            record.standing = StoredStanding::Whole;
        }
        let record = record.clone();
        x.ledger
            .persist(|object| bind(object, session.variant, &record, before.as_deref()))
            .await?;
    }
    if let Some(fault) = fault {
        return Err(fault.at(Step::Update));
    }
    let poll = x.cx.poll_interval(&x.ledger.object);
    x.memory
        .note_repair(&planned.desired.digest, &planned.repaired_paths(), poll);
    if let Some(settled) = x.memory.last_settled.take() {
        x.cx.runtime
            .metrics
            .drift
            .observe(&x.cx.kind.definition, settled.elapsed());
    }
    x.tell(
        "UpdatedExternalResource",
        &format!("Updated {fields}, because {mover}"),
    )
    .await;
    Ok(())
}

fn note_applied(record: &mut Record, session: &Session, planned: &Planned) {
    record.applied = Some(planned.desired.digest.clone());
    record.write_only = write_only_digests(session.variant, &planned.desired);
    if let Some(stated) = &mut record.stated {
        stated.extend(planned.plan.stated.iter().cloned());
    }
}

pub fn who_moved(x: &Executing, planned: &Planned) -> &'static str {
    let applied = x.ledger.record.as_ref().and_then(|it| it.applied.as_ref());
    let has_drifted = |it: &Difference| {
        let before = x
            .found
            .state_before
            .as_ref()
            .and_then(|state| value_at(state, &it.path));
        before.is_some_and(|before| !before.is_null() && *before != it.from)
    };
    match applied {
        None => "the resource differed from the spec",
        Some(applied) if *applied == planned.desired.digest => "the service changed",
        Some(_) if planned.plan.differences.iter().any(has_drifted) => {
            "both the spec and the service changed"
        }
        Some(_) => "the spec changed",
    }
}

fn value_at<'a>(value: &'a Json, path: &[PathStep]) -> Option<&'a Json> {
    path.iter().try_fold(value, |value, step| match step {
        PathStep::Attribute(name) | PathStep::Key(name) => value.get(name),
        PathStep::Index(index) => value.get(index),
    })
}
