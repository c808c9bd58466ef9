//! The plan of a create, and where that would put its resource.

use std::sync::Arc;

use serde_json::Value as Json;
use support::glue::descriptor::{Lookup, Naming};
use support::glue::{EXTERNAL_NAME, Error, Id, State, at_terraform_path};

use super::findings::{Aim, Gathering, Planned};
use super::identify::{expand, search_key};
use super::session::Session;
use crate::backend::{Desired, unknown};
use crate::cluster::{is_being_deleted, remove, remove_annotation};
use crate::lifecycle::Phase;
use crate::reconcile::context::Context;
use crate::reconcile::failure::{During, Outcome, Step};
use crate::state::Claim;

pub async fn creation(g: &mut Gathering<'_, '_>) -> Outcome<Arc<Planned>> {
    if let Some(planned) = &g.found.creation {
        return Ok(planned.clone());
    }
    let session = g.session().await?;
    // While an object looks for the resource that it names, this plan only says where to look.
    let step = match (g.now.phase, g.now.answers.sighting) {
        (Phase::Named | Phase::Restored(_), None) => Step::Observe,
        _ => Step::Create,
    };
    let mut desired = g.desired(step).await?;
    // What the glue makes up for a deleted object's missing Secret is never applied.
    desired.is_validated = is_being_deleted(&session.view);
    let plan = session.backend.plan(None, &desired).await.during(step)?;
    Ok(g.found
        .creation
        .insert(Arc::new(Planned { desired, plan }))
        .clone())
}

/// The values that a resource would have if it were made now. A plan shows those that the provider
/// would fill in, such as a default project.
pub async fn intended_values(g: &mut Gathering<'_, '_>) -> Outcome<Json> {
    let session = g.session().await?;
    if g.now.allowed.create {
        match creation(g).await {
            Ok(planned) => return Ok(planned.plan.values.clone()),
            Err(_) if is_being_deleted(&session.view) => {}
            Err(failure) => return Err(failure),
        }
    }
    let arguments = g.cx.subject(&session.view)?.arguments(&session.inputs);
    Ok(arguments.during(Step::Observe)?.expose().clone())
}

pub async fn aim(g: &mut Gathering<'_, '_>) -> Outcome<Arc<Aim>> {
    if let Some(aim) = &g.found.aim {
        return Ok(aim.clone());
    }
    let (session, values) = (g.session().await?, intended_values(g).await?);
    let (variant, config) = (session.variant, &session.config);
    let (mut id, mut sought) = (None, None);
    match &variant.identity.lookup {
        Lookup::ById(lookup) => {
            id = lookup
                .id
                .as_ref()
                .and_then(|it| expand(it, &values, &config.public));
            // The plan may not know a part that the object's metadata gives.
            if id.is_none() {
                id = new_import_id(g.cx, &session, &values)?;
            }
            sought.clone_from(&id);
        }
        Lookup::BySearch(search) => sought = search_key(search, &values),
        Lookup::Needless | Lookup::Unchecked => {}
    }
    if g.found
        .creation
        .as_ref()
        .is_some_and(|it| is_located_by_an_unknown(&variant.identity.lookup, &it.desired))
    {
        (id, sought) = (None, None);
    }
    let claim =
        sought.map(|it| Claim::new(variant, &it, &values, config, g.cx.runtime.store.key()));
    Ok(g.found
        .aim
        .insert(Arc::new(Aim { id, values, claim }))
        .clone())
}

/// Nothing exists yet inside a resource that is still to be made.
fn is_located_by_an_unknown(lookup: &Lookup, desired: &Desired) -> bool {
    let paths: Vec<&String> = match lookup {
        Lookup::ById(lookup) => lookup.key.iter().collect(),
        Lookup::BySearch(search) => search.arguments.values().collect(),
        Lookup::Needless | Lookup::Unchecked => Vec::new(),
    };
    let mut values = paths
        .into_iter()
        .filter_map(|it| at_terraform_path(&desired.arguments, it));
    desired.is_foreseen && values.any(unknown::is_in)
}

/// An object whose status shows these values.
pub fn showing(session: &Session, values: &Json) -> Outcome<Json> {
    let state = State::from_values(values.as_object().cloned().unwrap_or_default());
    let mut object = session.view.clone();
    remove(&mut object, "/status", "atProvider");
    object["status"]["atProvider"] = session
        .variant
        .observation(&state, None)
        .during(Step::Observe)?;
    Ok(object)
}

/// `None` if the provider will pick a part of it, so that no resource can have it yet.
fn new_import_id(cx: Context, session: &Session, values: &Json) -> Outcome<Option<String>> {
    let mut object = showing(session, values)?;
    if session.variant.identity.naming == Naming::Provider {
        remove_annotation(&mut object, EXTERNAL_NAME);
    }
    match cx.subject(&object)?.import_id(&session.inputs) {
        Ok(Id::Known(id)) => Ok(Some(id)),
        Ok(Id::NotCreated) | Err(Error::Missing(_)) => Ok(None),
        Err(error) => Err(error).during(Step::Observe),
    }
}
