//! Reading the data source of an object. That changes nothing, so no rule has a say in it.

use super::findings::Gathering;
use crate::backend::{Clue, unknown};
use crate::reconcile::failure::{Failure, Outcome, Step};

#[derive(PartialEq)]
pub enum Reply {
    Known,
    /// In a preview, an argument comes from a resource that is still to be made.
    KnownAfterApply,
}

/// The result is in `own`, of the findings.
pub async fn query(mut g: Gathering<'_, '_>) -> Outcome<Reply> {
    // A Ref would take the name for the result.
    if g.ledger.external_name().is_some() {
        let text = "a data source is found by spec.forProvider alone, so remove the external name";
        return Err(Failure::new(Step::Observe, text).needs_a_person());
    }
    let desired = g.desired(Step::Observe).await?;
    g.found.own = g.look(Clue::Query(&desired)).await?;
    Ok(
        match desired.is_foreseen && unknown::is_in(&desired.arguments) {
            true => Reply::KnownAfterApply,
            false => Reply::Known,
        },
    )
}
