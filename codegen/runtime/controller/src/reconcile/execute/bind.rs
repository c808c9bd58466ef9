//! Keeping the external name and the binding in step with a record.

use serde_json::Value as Json;
use support::glue::EXTERNAL_NAME;
use support::glue::descriptor::Variant;

use crate::cluster::{annotate, annotation};
use crate::reconcile::ledger::Ledger;
use crate::reconcile::marks::Binding;
use crate::state::{Record, Seen};

/// The external name, if a person wrote it and not the provider.
pub fn given_name(ledger: &Ledger) -> Option<String> {
    let name = ledger.external_name()?;
    let record = ledger.stored_record().filter(|it| it.answers_to(name));
    let is_given = match (ledger.binding(), record) {
        (Some(binding), _) => binding.is_given,
        // It has come back after we had moved on from it, so something keeps it there.
        (None, Some(record)) if record.external_name.as_deref() != Some(name) => {
            let has_moved_on = |it: Binding| it.goes_with(record.external_name.as_deref());
            record.given_name.as_deref() == Some(name)
                || Binding::of(&ledger.object).is_some_and(has_moved_on)
        }
        (None, Some(record)) => {
            record.given_name.is_some() || record.is_of_first_format() && record.attempt.is_none()
        }
        (None, None) => true,
    };
    is_given.then(|| name.into())
}

/// Gives a record the name that its resource now has.
pub fn rename(record: &mut Record, name: Option<String>) {
    if name.is_some() && name != record.external_name {
        record.former_name = std::mem::replace(&mut record.external_name, name);
    }
}

/// Makes an object say that it has the resource of this record. A name of a person's own stays.
///
/// `before` is the external name that the object had when the action was decided.
pub fn bind(object: &mut Json, variant: &Variant, record: &Record, before: Option<&str>) {
    let now = annotation(object, EXTERNAL_NAME);
    let is_given = now.is_some() && now == record.given_name.as_deref();
    // A name that was set meanwhile asks for another resource, which the next pass sees to.
    let is_edited = now.is_some() && now != before && now != record.external_name.as_deref();
    let name = if is_given {
        &record.given_name
    } else {
        &record.external_name
    };
    if let Some(name) = name.as_deref().filter(|_| !is_edited) {
        annotate(object, EXTERNAL_NAME, name);
    }
    let Seen::At(place) = &record.last_seen else {
        return;
    };
    let binding = Binding {
        format: Binding::FORMAT,
        name: Binding::digest_of(name.as_deref()),
        is_given,
        location: place.location.clone(),
        attempt: record.attempt.clone(),
        standing: record.standing,
        witnesses: Binding::witnesses_of(variant, &record.state.attributes),
    };
    binding.write(object);
}
