//! Looking for the object's own resource, by whatever its phase has to go by.

use serde_json::Value as Json;
use support::ConnectionDetails;
use support::glue::descriptor::{Naming, Presence, Variant};
use support::glue::{EXTERNAL_NAME, Error, Id, State, Subject};

use super::aim::{aim, creation, intended_values, showing};
use super::change::on_adoption;
use super::findings::Gathering;
use super::handover::handed_state;
use super::identify::Identified;
use super::session::Session;
use super::vacancy::{is_empty, is_ours_for_the_asking};
use crate::backend::Clue;
use crate::lifecycle::{Likeness, Phase, Retrial, Sighting, Whereabouts};
use crate::reconcile::connection;
use crate::reconcile::context::Context;
use crate::reconcile::failure::{During, Failure, Outcome, Step};
use crate::reconcile::marks::{Attempt, SUCCEEDED, is_imported};
use crate::state::{IMPORTED_ID, witnesses};
use crate::values::{is_hollow, is_set};

/// A shorter name could be the same in two accounts by chance.
const DISTINCTIVE: usize = 12;

pub async fn whereabouts(g: &mut Gathering<'_, '_>) -> Outcome<Whereabouts> {
    let config = g.session().await?.config.clone();
    if !matches!(g.now.phase, Phase::Doubtful(_)) {
        let is_bound_here = g
            .ledger
            .binding()
            .is_none_or(|it| it.location == config.place.location);
        return Ok(match &g.ledger.record {
            Some(record) => record.last_seen.whereabouts_of(&config),
            None if is_bound_here => Whereabouts::Same,
            None => Whereabouts::Elsewhere,
        });
    }
    let Some(terms) = Attempt::of(&g.ledger.object).and_then(|it| it.terms) else {
        return Ok(Whereabouts::Unsure);
    };
    Ok(match aim(g).await?.digest() == terms.aim {
        true => config.place.compared_with(&terms.place),
        false => Whereabouts::Elsewhere,
    })
}

pub async fn retrial(g: &mut Gathering<'_, '_>) -> Outcome<Retrial> {
    let terms = Attempt::of(&g.ledger.object).and_then(|it| it.terms);
    let now = &creation(g).await?.desired.digest;
    Ok(match terms.is_some_and(|it| it.arguments != *now) {
        true => Retrial::Edited,
        false => Retrial::Unchanged,
    })
}

pub async fn sighting(g: &mut Gathering<'_, '_>) -> Outcome<Sighting> {
    let (session, ledger) = (g.session().await?, g.ledger);
    let mut likeness = Likeness::Alike;
    g.found.own = match (g.now.phase, &ledger.record) {
        (Phase::Doubtful(_), _) => return after_doubt(g, &session).await,
        (_, Some(record)) => {
            let mut found = g.look(Clue::State(&record.state)).await?;
            if g.now.answers.whereabouts == Some(Whereabouts::Elsewhere) {
                found.take_if(|it| is_empty(&session, it));
            }
            let is_other = |it: &Identified| {
                !is_like(
                    session.variant,
                    &it.resource.stored.attributes,
                    &record.state.attributes,
                )
            };
            if g.now.answers.whereabouts != Some(Whereabouts::Same)
                && found.as_ref().is_some_and(is_other)
            {
                likeness = Likeness::Different;
            }
            found
        }
        (Phase::Restored(_), None) if let Some(state) = handed_state(g).await? => {
            let found = g.look(Clue::State(&state)).await?;
            let is_other = |it: &Identified| {
                witnesses(session.variant, &state.attributes)
                    .any(|(name, value)| it.resource.value(name) != value)
            };
            if found.as_ref().is_some_and(is_other) {
                likeness = Likeness::Different;
            }
            g.found.is_handed_over = true;
            found
        }
        (Phase::Restored(_), None) => {
            let found = restored(g, &session).await?;
            if let (Some(binding), Some(found)) = (ledger.binding(), &found)
                && binding.is_contradicted_by(session.variant, &found.resource.stored.attributes)
            {
                likeness = Likeness::Different;
            }
            found
        }
        (_, None) => named(g, &session).await?,
    };
    Ok(g.found
        .own
        .as_ref()
        .map_or(Sighting::Absent, |_| Sighting::Found(likeness)))
}

/// Whether a resource that was read with other credentials is the one recorded.
fn is_like(variant: &Variant, now: &Json, recorded: &Json) -> bool {
    let inputs = || {
        variant
            .fields
            .iter()
            .filter(|it| it.presence != Presence::ReadOnly && it.in_terraform())
    };
    let is_of_inputs = |value: &str| {
        let texts = inputs().filter_map(|it| recorded[&it.terraform_name].as_str());
        let rest = texts
            .filter(|it| !it.is_empty())
            .fold(value.to_owned(), |rest, text| rest.replace(text, " "));
        let is_distinctive =
            |word: &str| word.len() >= DISTINCTIVE && word.contains(|c: char| c.is_ascii_digit());
        !rest
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(is_distinctive)
    };
    let mut is_vouched_for = false;
    for (name, value) in witnesses(variant, recorded) {
        if now[name] != value {
            return false;
        }
        is_vouched_for |= !is_of_inputs(value);
    }
    let agrees = |name: &String| {
        now[name] == recorded[name] || is_hollow(&now[name]) && is_hollow(&recorded[name])
    };
    is_vouched_for || inputs().all(|it| agrees(&it.terraform_name))
}

/// What is there counts as the create's only if nothing in it contradicts what that asked for.
async fn after_doubt(g: &mut Gathering<'_, '_>, session: &Session) -> Outcome<Sighting> {
    let aim = aim(g).await?;
    if aim.claim.is_none() {
        return Err(Failure::new(
            Step::Observe,
            "the resource cannot be looked up from this spec",
        ));
    }

    let Some(found) = g
        .look(aim.clue())
        .await?
        .filter(|it| !is_empty(session, it))
    else {
        return Ok(Sighting::Absent);
    };
    let is_alike =
        retrial(g).await? == Retrial::Unchanged && is_as_asked(g, &aim.values, &found).await?;
    if !is_alike && is_ours_for_the_asking(g, session, &found) {
        return Ok(Sighting::Absent);
    }
    g.found.own = Some(found);
    Ok(Sighting::Found(if is_alike {
        Likeness::Alike
    } else {
        Likeness::Different
    }))
}

async fn is_as_asked(g: &mut Gathering<'_, '_>, asked: &Json, found: &Identified) -> Outcome<bool> {
    // Some providers can check a secret only against the value that the state has.
    let mut values = found.resource.values.expose().clone();
    for (name, value) in asked
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, it)| !it.is_null())
    {
        values[name] = value.clone();
    }
    let Some(again) = g.look(Clue::Rebuilt(&values)).await? else {
        return Ok(false);
    };
    Ok(on_adoption(g, &again.resource)
        .await?
        .iter()
        .all(|it| !is_set(&it.from)))
}

async fn named(g: &mut Gathering<'_, '_>, session: &Session) -> Outcome<Option<Identified>> {
    let id = import_id(g, session).await?;
    let arguments = g.cx.subject(&session.view)?.arguments(&session.inputs);
    // A spec that cannot be applied yet can still name its resource.
    let arguments =
        arguments
            .map(|it| it.expose().clone())
            .or_else(|error| match g.now.allowed.create {
                true => Err(error).during(Step::Observe),
                false => Ok(Json::Object(Default::default())),
            })?;
    let arguments = &arguments;
    // An importer may take from the rest of such a name what no read can give, such as a canned ACL.
    let name = g.ledger.external_name();
    if let Some(id) = name.filter(|name| goes_on_from(session.variant, name, &id))
        && let Ok(Some(found)) = g.look(Clue::Id { id, arguments }).await
    {
        return Ok(Some(found));
    }
    g.look(Clue::Id { id: &id, arguments }).await
}

/// Whether the external name is a whole ID that has more parts than the one made from the spec.
fn goes_on_from(variant: &Variant, name: &str, id: &str) -> bool {
    let identity = &variant.identity;
    identity.naming == Naming::Provider
        && identity.field == "id"
        && name
            .strip_prefix(id)
            .is_some_and(|rest| rest.starts_with([',', '|']))
}

/// By the status, else by the external name.
async fn restored(g: &mut Gathering<'_, '_>, session: &Session) -> Outcome<Option<Identified>> {
    let details = connection::published(g.cx, &g.ledger.object).await?;
    if g.ledger.has_observation() {
        let subject = g.cx.subject(&session.view)?;
        let state = recovered(subject, session, &details)?
            .filter(|it| g.ledger.binding().is_some() || is_named(subject, session, it));
        if let Some(state) = state
            && let Some(found) = g.look(Clue::Rebuilt(state.expose())).await?
        {
            return Ok(Some(found));
        }
    }
    if is_imported(&g.ledger.object) {
        return imported(g, session, &details).await;
    }
    let binding = g.ledger.binding();
    let is_made = binding
        .as_ref()
        .map_or(g.ledger.annotation(SUCCEEDED).is_some(), |it| {
            it.attempt.is_some()
        });
    if !is_made {
        return named(g, session).await;
    }
    let (identity, mut values) = (&session.variant.identity, intended_values(g).await?);
    let is_own_id = identity.naming == Naming::Provider
        && identity.field == "id"
        && identity.template.is_none();
    let name = g
        .ledger
        .external_name()
        .filter(|_| is_own_id && binding.is_none_or(|it| !it.is_given));
    values["id"] = name.into();
    let object = showing(session, &values)?;
    let state = recovered(g.cx.subject(&object)?, session, &details)?;
    let id = import_id(g, session).await?;
    let values = state.as_ref().map_or(&values, State::expose);
    g.look(Clue::Remembered { id: &id, values }).await
}

/// Terraform made the resource from what the spec says, so that and its `id` stand for its state.
async fn imported(
    g: &mut Gathering<'_, '_>,
    session: &Session,
    details: &ConnectionDetails,
) -> Outcome<Option<Identified>> {
    let (identity, name) = (&session.variant.identity, g.ledger.external_name());
    let own_id = g.ledger.annotation(IMPORTED_ID).or(name);
    let mut values = intended_values(g).await?;
    if identity.naming == Naming::Provider && identity.template.is_none() {
        values[&identity.field] = name.into();
    }
    values["id"] = own_id.into();
    let state = recovered(g.cx.subject(&showing(session, &values)?)?, session, details)?;
    let values = state.as_ref().map_or(&values, State::expose);
    let id = import_id(g, session).await?;
    match g.look(Clue::Remembered { id: &id, values }).await? {
        // The manifest is a copy of another's, with a new external name.
        Some(found) if name.is_some() && found.name.as_deref() != name => named(g, session).await,
        found => Ok(found),
    }
}

fn recovered(
    subject: Subject,
    session: &Session,
    details: &ConnectionDetails,
) -> Outcome<Option<State>> {
    subject
        .recovered_state(&session.inputs, details)
        .during(Step::Observe)
}

/// The import ID that the external name stands for. A status may be of another resource.
async fn import_id(g: &mut Gathering<'_, '_>, session: &Session) -> Outcome<String> {
    let id_of = |cx: Context, values: &Json| {
        Ok::<_, Failure>(
            cx.subject(&showing(session, values)?)?
                .import_id(&session.inputs),
        )
    };
    let mut id = id_of(g.cx, &Json::Null)?;
    if !matches!(id, Ok(Id::Known(_))) {
        let values = intended_values(g).await?;
        id = id_of(g.cx, &values)?;
    }
    let part = match id {
        Ok(Id::Known(id)) => return Ok(id),
        Ok(Id::NotCreated) => EXTERNAL_NAME.into(),
        Err(Error::Missing(part)) => part,
        Err(error) => return Err(error).during(Step::Observe),
    };
    let text = format!("the resource cannot be looked up: its ID needs a value for `{part}`");
    Err(Failure::new(Step::Observe, text))
}

/// Whether a state is of the resource that the object names. A chosen name is not observed, so
/// only the ID can tell.
fn is_named(subject: Subject, session: &Session, state: &State) -> bool {
    let (variant, id) = (session.variant, state.expose()["id"].as_str());
    let Ok(Id::Known(name)) = subject.external_name() else {
        return variant.identity.naming == Naming::Provider;
    };
    if variant.identity.naming == Naming::Provider {
        return variant
            .assigned_name(state)
            .is_ok_and(|own| own == Some(name));
    }
    let ends_in_name = |id: &str| {
        id.strip_suffix(&name)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ':']))
    };
    id.is_some_and(|id| {
        ends_in_name(id)
            || subject
                .import_id(&session.inputs)
                .is_ok_and(|own| own == Id::Known(id.into()))
    })
}
