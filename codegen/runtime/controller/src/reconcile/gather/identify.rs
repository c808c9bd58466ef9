//! A resource in the object's terms: its external name, its observation and its claim.

use std::convert::Infallible;

use serde_json::{Value as Json, json};
use support::glue::descriptor::{Field, IdLookup, Lookup, Naming, Search};
use support::glue::template::{DATA_PREFIX, PROVIDER_PREFIX, Template};
use support::glue::{EXTERNAL_NAME, Id, at_terraform_path};

use super::session::Session;
use crate::backend::{LOCATORS, Resource};
use crate::cluster::{annotate, text_at};
use crate::reconcile::context::Context;
use crate::reconcile::failure::{During, Outcome, Step};
use crate::redact::Secrets;
use crate::state::Claim;

#[derive(Clone)]
pub struct Identified {
    pub resource: Resource,
    pub name: Option<String>,
    /// For `status.atProvider`.
    pub observation: Outcome<Json>,
    /// `None` for a resource that has no ID.
    pub claim: Option<Claim>,
}

/// It cannot fail on a state's content, since a new resource's ID must be saved.
pub fn identify(
    cx: Context,
    session: &Session,
    resource: Resource,
    secrets: &mut Secrets,
) -> Identified {
    let (variant, values) = (session.variant, resource.values.expose());
    let own_secrets = variant.expose_secrets(values);
    own_secrets.iter().for_each(|it| secrets.add(it));
    let name = name_of(cx, session, &resource);
    let location = text_at(&session.view, "/spec/forProvider/location");
    let mut observation = variant
        .observation(&resource.values, location)
        .during(Step::Observe);
    let id = match &variant.identity.lookup {
        Lookup::ById(IdLookup {
            id: Some(template), ..
        }) => expand(template, values, &session.config.public),
        // A search may not show a new resource yet, so another object has to find the claim by the name.
        Lookup::BySearch(search) if has_a_name(search, values) => search_key(search, values),
        _ => None,
    };
    let id = id.or_else(|| observed_id(cx, session, name.as_deref(), observation.as_ref().ok()?));
    let key = cx.runtime.store.key();
    let claim = id
        .or_else(|| name.clone())
        .map(|id| Claim::new(variant, &id, values, &session.config, key));
    if let Ok(observation) = &mut observation {
        secrets.scrub(observation, &session.public_part());
    }
    Identified {
        claim: claim.map(|it| it.with_secrets(&own_secrets, key)),
        resource,
        name,
        observation,
    }
}

/// What a search asks for, from a plan or a state. `None` if no argument has a value.
pub fn search_key(search: &Search, values: &Json) -> Option<String> {
    let paths = search.arguments.values();
    let arguments: Vec<_> = paths.map(|path| filled(values, path)).collect();
    let has_any = arguments.iter().any(Option::is_some);
    has_any.then(|| json!(arguments).to_string())
}

/// A region or a namespace alone is shared with other resources.
fn has_a_name(search: &Search, values: &Json) -> bool {
    let mut paths = search.arguments.values();
    paths.any(|path| !LOCATORS.contains(&path.as_str()) && filled(values, path).is_some())
}

/// The old SDK stores an unset text as an empty one.
fn filled<'v>(values: &'v Json, path: &str) -> Option<&'v Json> {
    at_terraform_path(values, path).filter(|it| !it.is_null() && *it != "")
}

/// `None` if a placeholder has no value.
pub fn expand(template: &Template, values: &Json, provider: &Json) -> Option<String> {
    let text = |name: &str| {
        // Only the backend can read a data source, and it gives the same for all of one service.
        if name.starts_with(DATA_PREFIX) {
            return Ok(Some(format!("{{{{{name}}}}}")));
        }
        let value = match name.strip_prefix(PROVIDER_PREFIX) {
            Some(argument) => provider.get(argument),
            None => at_terraform_path(values, name),
        };
        Ok::<_, Infallible>(match value {
            Some(Json::String(text)) => Some(text.clone()),
            Some(scalar @ (Json::Number(_) | Json::Bool(_))) => Some(scalar.to_string()),
            _ => None,
        })
    };
    template.expand(text).ok()
}

fn name_of(cx: Context, session: &Session, resource: &Resource) -> Option<String> {
    let (variant, identity) = (session.variant, &session.variant.identity);
    if identity.naming == Naming::User && variant.name_in_spec().is_none() {
        return match cx.subject(&session.view).ok()?.external_name().ok()? {
            Id::Known(name) => Some(name),
            Id::NotCreated => None,
        };
    }
    // A create that failed half way has its `id`, and may lack the attribute that gives its name.
    let is_secret = |field: &Field| {
        field.secret.is_some() && [&identity.field, "id"].contains(&&*field.terraform_name)
    };
    let id = || {
        let id = resource.value("id").as_str().filter(|id| !id.is_empty());
        id.filter(|_| !variant.fields.iter().any(is_secret))
            .map(String::from)
    };
    variant
        .assigned_name(&resource.values)
        .ok()
        .flatten()
        .or_else(id)
}

/// The import ID that the resource has, whichever an edited spec asks for.
fn observed_id(
    cx: Context,
    session: &Session,
    name: Option<&str>,
    observation: &Json,
) -> Option<String> {
    let mut object = session.view.clone();
    name.into_iter()
        .for_each(|name| annotate(&mut object, EXTERNAL_NAME, name));
    for (key, value) in observation.as_object()? {
        object["spec"]["forProvider"][key] = value.clone();
    }
    object["status"]["atProvider"] = observation.clone();
    match cx.subject(&object).ok()?.import_id(&session.inputs) {
        Ok(Id::Known(id)) => Some(id),
        Ok(Id::NotCreated) | Err(_) => None,
    }
}
