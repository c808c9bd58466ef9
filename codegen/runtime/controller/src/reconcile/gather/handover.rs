//! The state that `provider import` has left for an object.

use super::findings::Gathering;
use crate::backend::StoredState;
use crate::reconcile::failure::{During, Failure, Outcome, Step};
use crate::reconcile::marks::{Binding, is_imported};
use crate::state::{Handover, IMPORTED_FROM, IMPORTED_STATE};

/// `None` if the object has none, and can do without.
pub async fn handed_state(g: &Gathering<'_, '_>) -> Outcome<Option<StoredState>> {
    let object = &g.ledger.object;
    if !is_imported(object) || Binding::of(object).is_some() {
        return Ok(None);
    }
    let address = Handover::address(&g.cx.runtime.namespace, g.cx.address);
    let secret = g.cx.reader.read(&address).await.during(Step::Observe)?;
    let text = match secret.as_ref().map(Handover::from_secret) {
        Some(Some(it)) if it.external_name.as_deref() == g.ledger.external_name() => {
            return Ok(Some(it.state));
        }
        Some(None) => {
            format!("{address} is damaged, or from a newer release; run `provider import` again")
        }
        _ if g.ledger.annotation(IMPORTED_STATE).is_none() => return Ok(None),
        _ => format!(
            "only Terraform's state has all of this resource, and {address} does not hold it. Apply the file that \
             `provider import --secrets-file` writes for this namespace. If the object is meant to make a new \
             resource, remove its external name and the annotation {IMPORTED_FROM}"
        ),
    };
    Err(Failure::new(Step::Observe, text).needs_a_person())
}
