//! What an approval would let run, and whether it has been given.

use support::Plan;
use support::glue::EXTERNAL_NAME;

use super::change::on_adoption;

use super::findings::{Gathering, Planned, Proposal};
use crate::backend::Difference;
use crate::cluster::annotation;
use crate::lifecycle::{Action, Approval, Cause, Stop, Taking};
use crate::reconcile::describe::Verb;
use crate::reconcile::failure::{Outcome, Step};
use crate::reconcile::marks::{Attempt, Binding, SPENT, SUCCEEDED};

/// With a letter before it, which keeps YAML from reading a number.
const DIGEST_LENGTH: usize = 11;

pub async fn approval(g: &mut Gathering<'_, '_>, stop: Stop) -> Outcome<Approval> {
    let proposal = proposal(g, stop).await?;
    let is_given = g.ledger.annotation(Plan::APPROVE).map(str::trim) == Some(&proposal.digest);
    g.found.proposal = Some(proposal);
    Ok(match is_given || is_given_up_by_name(g, stop) {
        true => Approval::Given,
        false => Approval::Missing,
    })
}

/// The digest covers the action, the place, the arguments, the resource and each difference. So an
/// edit, a drift or a changed Secret voids an approval.
async fn proposal(g: &mut Gathering<'_, '_>, stop: Stop) -> Outcome<Proposal> {
    let session = g.session().await?;
    let subject = match stop.way_out {
        Some(Action::Take(Taking::InTheWay)) => g.found.in_the_way.clone(),
        _ => g.found.own.clone(),
    };
    let of = |planned: &Option<std::sync::Arc<Planned>>| {
        planned.as_ref().map(|it| it.plan.differences.clone())
    };
    let differences: Vec<Difference> = match (stop.way_out, &subject) {
        (Some(Action::Take(_)), Some(found)) => {
            on_adoption(g, &found.resource).await.unwrap_or_default()
        }
        (Some(Action::Create), _) => of(&g.found.creation).unwrap_or_default(),
        (Some(Action::Update | Action::Replace), _) => of(&g.found.change).unwrap_or_default(),
        _ => Vec::new(),
    };
    // Read anew, since what a pass has planned depends on how it came to this stop.
    let desired = g.desired(Step::Observe).await;
    let (ledger, arguments) = (g.ledger, desired.ok().map(|it| it.digest));
    let spent = ledger.annotation(SPENT).or(ledger
        .stored_record()
        .and_then(|it| it.spent_approval.as_deref()));
    let paths: Vec<String> = differences
        .iter()
        .map(|it| format!("{:?}", it.path))
        .collect();
    let digest = g.cx.runtime.store.key().digest(&(
        (
            ledger.uid(),
            spent,
            Attempt::of(&ledger.object).map(|it| it.id),
        ),
        (format!("{:?}", stop.cause), stop.way_out.map(Verb::of)),
        (&session.config.place.location, &session.config.place.access),
        (
            arguments,
            subject
                .as_ref()
                .map(|it| (&it.name, it.resource.value("id"))),
        ),
        (paths, &differences),
    ));
    Ok(Proposal {
        digest: format!("p{}", &digest[..DIGEST_LENGTH]),
        differences,
    })
}

/// Removing the external name, and nothing else, gives up a resource that cannot be found.
fn is_given_up_by_name(g: &Gathering, stop: Stop) -> bool {
    let object = &g.ledger.stored;
    let is_lost = matches!(stop.cause, Cause::Moved | Cause::NeverSeen)
        && matches!(stop.way_out, Some(Action::Create | Action::Release(_)));
    let had_a_name = match Binding::of(object) {
        Some(binding) => !binding.goes_with(None),
        None => annotation(object, SUCCEEDED).is_some(),
    };
    is_lost
        && had_a_name
        && annotation(object, EXTERNAL_NAME).is_none()
        && Attempt::of(object).is_none()
}
