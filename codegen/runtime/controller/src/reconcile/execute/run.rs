//! From an action to the writes that it needs.

use super::executing::{Executing, Progress, gathered};
use super::{create, delete, late_init, take, update};
use crate::cluster::{annotate, remove};
use crate::lifecycle::{Action, Cause, Outcome as Achieved};
use crate::reconcile::describe::Verb;
use crate::reconcile::failure::{During, Outcome, Step};
use crate::reconcile::marks::SPENT;
use crate::reconcile::report::Ending;

/// `approved` is the cause of the stop that an approval has ended.
pub async fn run(
    mut executing: Executing<'_, '_>,
    action: Action,
    approved: Option<Cause>,
) -> Outcome<Progress> {
    let x = &mut executing;
    if approved.is_some() {
        spend_approval(x, action).await?;
    }
    match action {
        Action::Take(taking) => take::take(x, taking).await,
        Action::Create => Box::pin(create::create(x, approved)).await,
        Action::EndDoubt => create::end_doubt(x).await,
        Action::Settle => {
            update::settle(x)?;
            late_init::late_initialize(x).await?;
            Ok(Progress::Ended(Ending::Settled))
        }
        Action::Watch => {
            late_init::late_initialize(x).await?;
            Ok(Progress::Ended(Ending::Watching))
        }
        Action::Update => Box::pin(update::update(x))
            .await
            .map(|()| Progress::Made(Achieved::Updated)),
        Action::Keep => take::keep(x).await,
        Action::Replace => delete::replace(x).await,
        Action::Sweep => delete::sweep(x).await,
        Action::Destroy(last_edit) => Box::pin(delete::destroy(x, last_edit)).await,
        Action::Release(farewell) => delete::release(x, farewell).await,
    }
}

/// It is spent before the action, with a version check. So no crash or second replica runs it twice.
async fn spend_approval(x: &mut Executing<'_, '_>, action: Action) -> Outcome<()> {
    x.check_may_apply(Step::Save)?;
    let digest = suppose_spent(x)?;
    x.ledger.save_object().await.during(Step::Save)?;
    remove(&mut x.ledger.object, "/status", "plan");
    x.ledger
        .record
        .iter_mut()
        .for_each(|it| it.spent_approval = Some(digest.clone()));
    let text = format!("Running the approved plan {digest}: {:?}", Verb::of(action));
    x.tell("ApprovedPlan", &text).await;
    Ok(())
}

/// Notes that the approval is spent, without saving that. It gives the digest.
pub fn suppose_spent(x: &mut Executing) -> Outcome<String> {
    let digest = gathered(x.found.proposal.take())?.digest;
    annotate(&mut x.ledger.object, SPENT, &digest);
    Ok(digest)
}
