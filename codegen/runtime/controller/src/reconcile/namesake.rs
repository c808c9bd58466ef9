//! Looking for a resource by its name, where the mapping does not say how its ID is made.
//!
//! Many IDs are simply a name, and many creates overwrite what has that name. Without this look, a
//! drafted kind would take over someone else's resource, and later delete it.

use serde_json::Value as Json;
use support::glue::descriptor::{Field, FieldSource, Leaf, Presence, Variant};
use tfplugin::{Error, Instance};

use super::failure::{Cause, Outcome, Step};
use super::observe::plain;
use super::{Pass, Session};
use crate::claims::locates;
use crate::terraform::is_transient;

/// An argument whose value may be the ID.
pub struct Guess {
    pub id: String,
    field: &'static Field,
    arguments: Json,
}

impl Pass<'_> {
    pub(super) fn guess_id(&self, session: Session<'_>) -> Option<Guess> {
        let arguments = self.subject().ok()?.arguments(session.inputs).ok()?;
        let arguments = arguments.expose();
        let mut fields = name_fields(session.variant).into_iter();
        fields.find_map(|field| {
            let id = arguments[&field.terraform_name]
                .as_str()
                .filter(|id| !id.is_empty())?;
            Some(Guess {
                id: id.into(),
                field,
                arguments: arguments.clone(),
            })
        })
    }

    /// The resource that has the guessed ID, that name, and the spec's location.
    pub(super) async fn find_namesake(
        &self,
        session: Session<'_>,
        guess: &Guess,
    ) -> Outcome<Option<Instance>> {
        let (pool, variant) = (&self.runtime.pool, session.variant);
        if pool.crashes_on_guesses(&variant.terraform_type) {
            return Ok(None);
        }
        let found = match session
            .engine
            .find(&guess.id, &self.location(session), None)
            .await
        {
            Ok(found) => found,
            // Most providers refuse an ID of the wrong form.
            Err(Error::Refused(said)) if !is_transient(&said) => None,
            Err(error) => {
                if session.engine.has_panicked().await {
                    pool.note_crash_on_guess(&variant.terraform_type);
                }
                return Err(error.at(Step::Observe));
            }
        };
        let agrees = |found: &Instance| {
            let state = plain(&found.state);
            let mut telling = variant
                .fields
                .iter()
                .filter(|it| locates(it))
                .chain([guess.field]);
            telling.all(|field| {
                let wanted = &guess.arguments[&field.terraform_name];
                wanted.is_null() || *wanted == state.expose()[&field.terraform_name]
            })
        };
        Ok(found.filter(agrees))
    }
}

/// The likeliest first. A resource that must have a parent has more than its name in its ID.
fn name_fields(variant: &'static Variant) -> Vec<&'static Field> {
    let needs_parent =
        |field: &Field| field.presence == Presence::Required && field.reference.is_some();
    if variant.identity.skip_import || variant.fields.iter().any(needs_parent) {
        return Vec::new();
    }
    let noun = variant
        .terraform_type
        .rsplit('_')
        .next()
        .unwrap_or_default();
    let is_text = |field: &&Field| {
        field.source == FieldSource::Spec
            && field.leaf == Leaf::String
            && field.layers.is_empty()
            && field.secret.is_none()
            && field.reference.is_none()
    };
    // A path names a thing only where nothing else does: beside an ID, it is that of a collection.
    let has_own_id = variant
        .fields
        .iter()
        .any(|it| it.terraform_name == format!("{noun}_id"));
    let mut names = vec![
        "name".into(),
        format!("{noun}_name"),
        format!("{noun}_id"),
        "bucket".into(),
    ];
    if !has_own_id {
        names.push("path".into());
    }
    let field = |name: String| {
        variant
            .fields
            .iter()
            .filter(is_text)
            .find(|it| it.terraform_name == name)
    };
    names.into_iter().filter_map(field).collect()
}
