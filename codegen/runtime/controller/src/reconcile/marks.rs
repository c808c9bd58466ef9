//! The annotations in which an object says what it has to do with a resource. They survive a
//! restore that loses the status and the state.

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use support::glue::EXTERNAL_NAME;
use support::glue::descriptor::Variant;

use crate::cluster::{annotate, annotation, format_time, remove_annotation};
use crate::config::Place;
use crate::digest;
use crate::lifecycle::Doubt;
use crate::state::{IMPORTED_FROM, StoredStanding, witnesses};

pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";
pub const PENDING: &str = "crossplane.io/external-create-pending";
pub const SUCCEEDED: &str = "crossplane.io/external-create-succeeded";
pub const FAILED: &str = "crossplane.io/external-create-failed";
/// The digest of the last plan that ran by approval. The next plan's digest depends on it, so no
/// approval fits twice.
pub const SPENT: &str = "provider.codegen/approved";
/// The UID of a deleted object that has nothing left to do but go. A restored copy has another UID.
pub const RELEASED: &str = "provider.codegen/released";
const ATTEMPT: &str = "provider.codegen/create-attempt";
const BINDING: &str = "provider.codegen/resource";

/// A create that has been announced, and whose outcome is not known.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    /// Format 1 was the ID, a dot and a digest, and gives none of the terms.
    format: u32,
    pub id: String,
    doubt: StoredDoubt,
    /// What the provider said, masked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub terms: Option<Terms>,
}

/// What a create asked for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    pub place: Place,
    /// A digest of what a look would be for. `None` if nothing can be looked for.
    pub aim: Option<String>,
    /// A keyed digest.
    pub arguments: String,
    /// The external name that the object had.
    pub name: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum StoredDoubt {
    CutShort,
    Unrecognised,
    Lapsed,
}

/// Says that the object has a resource, and where.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    pub format: u32,
    /// A digest of the external name that it goes with.
    pub name: String,
    /// The name is a person's, and is never rewritten.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_given: bool,
    /// As in [`Place`].
    pub location: String,
    /// The create of ours that made the resource.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<String>,
    pub standing: StoredStanding,
    /// A digest of each output that names the resource. Other credentials may lead to a namesake.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub witnesses: BTreeMap<String, String>,
}

impl Attempt {
    /// Until it is known to have ended otherwise, it counts as cut short.
    pub fn new(terms: Terms) -> Self {
        Self {
            format: 2,
            id: digest::unique(),
            doubt: StoredDoubt::CutShort,
            error: None,
            terms: Some(terms),
        }
    }

    /// The one that is still in doubt. Another controller's has no ID.
    pub fn of(object: &Json) -> Option<Self> {
        let text = annotation(object, ATTEMPT).unwrap_or_default();
        let attempt = serde_json::from_str(text).unwrap_or_else(|_| Self {
            format: 1,
            id: text.into(),
            doubt: StoredDoubt::CutShort,
            error: None,
            terms: None,
        });
        let has_lapsed = attempt.doubt() == Doubt::Lapsed && annotation(object, FAILED).is_some();
        (is_pending(object) || has_lapsed).then_some(attempt)
    }

    pub fn doubt(&self) -> Doubt {
        match self.doubt {
            StoredDoubt::CutShort => Doubt::CutShort,
            StoredDoubt::Unrecognised => Doubt::Unrecognised,
            StoredDoubt::Lapsed => Doubt::Lapsed,
        }
    }

    /// Earlier outcomes go, so that no clock can make one pass for this create's.
    pub fn announce(&self, object: &mut Json, now: Timestamp) {
        remove_annotation(object, SUCCEEDED);
        remove_annotation(object, FAILED);
        annotate(object, PENDING, &format_time(now));
        annotate(object, ATTEMPT, &json!(self).to_string());
    }

    pub fn leave_in_doubt(mut self, object: &mut Json, doubt: Doubt, now: Timestamp) {
        self.doubt = match doubt {
            Doubt::CutShort => StoredDoubt::CutShort,
            Doubt::Unrecognised => StoredDoubt::Unrecognised,
            Doubt::Lapsed => StoredDoubt::Lapsed,
        };
        if doubt == Doubt::Lapsed {
            end_attempt(object, FAILED, now);
        } else if !is_pending(object) {
            self.announce(object, now);
        }
        annotate(object, ATTEMPT, &json!(self).to_string());
    }
}

/// `outcome` is [`SUCCEEDED`] or [`FAILED`].
pub fn end_attempt(object: &mut Json, outcome: &str, now: Timestamp) {
    let time = time_of(object, PENDING).map_or(now, |pending| pending.max(now));
    remove_annotation(object, ATTEMPT);
    annotate(object, outcome, &format_time(time));
}

impl Binding {
    pub const FORMAT: u32 = 1;

    pub fn of(object: &Json) -> Option<Self> {
        serde_json::from_str(annotation(object, BINDING)?).ok()
    }

    pub fn digest_of(name: Option<&str>) -> String {
        digest::of(&name)[..8].into()
    }

    pub fn goes_with(&self, name: Option<&str>) -> bool {
        self.name == Self::digest_of(name)
    }

    pub fn witnesses_of(variant: &Variant, values: &Json) -> BTreeMap<String, String> {
        let all = witnesses(variant, values);
        all.map(|(name, value)| (name.into(), Self::digest_of(Some(value))))
            .collect()
    }

    pub fn is_contradicted_by(&self, variant: &Variant, values: &Json) -> bool {
        let differs = |(name, now)| self.witnesses.get(name).is_some_and(|it| it != now);
        Self::witnesses_of(variant, values).iter().any(differs)
    }

    pub fn write(&self, object: &mut Json) {
        annotate(object, BINDING, &json!(self).to_string());
    }

    /// Takes away all that says that the object has a resource. A person's name for it stays.
    pub fn undo(object: &mut Json) {
        let name = annotation(object, EXTERNAL_NAME);
        if Self::of(object).is_some_and(|it| it.goes_with(name) && !it.is_given) {
            remove_annotation(object, EXTERNAL_NAME);
        }
        for key in [BINDING, PENDING, SUCCEEDED, FAILED, ATTEMPT] {
            remove_annotation(object, key);
        }
    }
}

/// Whether the object came from `provider import`, and has not tried to create a resource since.
pub fn is_imported(object: &Json) -> bool {
    annotation(object, IMPORTED_FROM).is_some() && annotation(object, PENDING).is_none()
}

pub fn has_our_marks(object: &Json) -> bool {
    annotation(object, BINDING).is_some()
}

/// Whether a create was announced, and neither success nor failure followed.
fn is_pending(object: &Json) -> bool {
    let time = |key| time_of(object, key);
    time(PENDING) > time(SUCCEEDED).max(time(FAILED))
}

/// In whole seconds.
fn time_of(object: &Json, key: &str) -> Option<Timestamp> {
    let time: Timestamp = annotation(object, key)?.parse().ok()?;
    Timestamp::from_second(time.as_second()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_create_stays_in_doubt_until_its_own_outcome_whatever_the_clocks_say() {
        let (now, future) = (Timestamp::now(), "2999-01-01T00:00:00Z");
        let mut object = json!({ "metadata": { "annotations": { FAILED: future } } });
        assert!(Attempt::of(&object).is_none());

        annotate(&mut object, ATTEMPT, "first.format");
        annotate(&mut object, PENDING, "3000-01-01T00:00:00Z");
        let attempt = Attempt::of(&object).unwrap();
        assert_eq!(
            (attempt.id.as_str(), attempt.doubt()),
            ("first.format", Doubt::CutShort)
        );

        attempt.announce(&mut object, now);
        attempt
            .clone()
            .leave_in_doubt(&mut object, Doubt::Lapsed, now);
        assert_eq!(Attempt::of(&object).unwrap().doubt(), Doubt::Lapsed);

        attempt.announce(&mut object, now);
        annotate(&mut object, PENDING, future);
        end_attempt(&mut object, SUCCEEDED, now);
        assert!(Attempt::of(&object).is_none());
    }
}
