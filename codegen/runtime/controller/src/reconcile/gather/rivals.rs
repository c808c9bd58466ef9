//! The other objects that a decision depends on.

use super::findings::Gathering;
use crate::cluster::uid_of;
use crate::lifecycle::{self, Parent, Phase, Usage, Whereabouts};
use crate::reconcile::failure::{During, Outcome, Step};
use crate::state::{Claim, Holder};

/// Reserves a resource for this pass. It says no if another object has it, and notes which.
pub async fn reserve(g: &mut Gathering<'_, '_>, claim: Option<&Claim>) -> Outcome<bool> {
    let Some(claim) = claim.filter(|_| !g.now.allowed.only_observes()) else {
        return Ok(true);
    };
    let index = &g.cx.runtime.store.index;
    while let Some(rival) = index.reserve(&g.ledger.holder(), claim) {
        if rival.is_passing || exists(g, &rival.holder).await? {
            g.found.rival = Some(rival);
            return Ok(false);
        }
        index.evict(&rival.holder);
    }
    Ok(true)
}

pub async fn holder(g: &mut Gathering<'_, '_>) -> Outcome<lifecycle::Holder> {
    let record = g
        .ledger
        .record
        .as_ref()
        .filter(|it| it.uid == g.ledger.uid());
    let has_not_moved = g.now.answers.whereabouts == Some(Whereabouts::Same);
    if record.is_some_and(|it| it.claim.is_some()) && has_not_moved {
        return Ok(lifecycle::Holder::This);
    }
    let aim = g
        .found
        .aim
        .clone()
        .filter(|_| matches!(g.now.phase, Phase::Doubtful(_)));
    let claim = g.found.own.as_ref().and_then(|it| it.claim.clone());
    if reserve(g, aim.as_ref().and_then(|it| it.claim.as_ref())).await?
        && reserve(g, claim.as_ref()).await?
    {
        return Ok(lifecycle::Holder::This);
    }
    Ok(
        match g.found.rival.as_ref().is_some_and(|it| it.is_passing) {
            true => lifecycle::Holder::Undecided,
            false => lifecycle::Holder::Another,
        },
    )
}

pub async fn usage(g: &mut Gathering<'_, '_>) -> Outcome<Usage> {
    for referrer in g.cx.runtime.store.index.referrers(g.cx.address) {
        if exists(g, &referrer).await? {
            g.found.referrer = Some(referrer.address);
            return Ok(Usage::InUse);
        }
    }
    Ok(Usage::Unused)
}

pub async fn parent(g: &mut Gathering<'_, '_>) -> Outcome<Parent> {
    use support::Cluster;
    let session = g.session().await?;
    for target in session.links.targets().filter(|it| it.parent) {
        let found =
            g.cx.reader
                .get(&target.kind, target.namespace.as_deref(), &target.name)
                .await;
        if let Ok(None) = found {
            return Ok(Parent::Missing);
        }
    }
    Ok(Parent::Present)
}

/// An object whose finalizer was taken off by hand leaves its record behind.
async fn exists(g: &Gathering<'_, '_>, holder: &Holder) -> Outcome<bool> {
    let object =
        g.cx.reader
            .read(&holder.address)
            .await
            .during(Step::Observe)?;
    Ok(object.is_some_and(|object| uid_of(&object) == holder.uid))
}
