//! Whether a create would take over something.

use serde_json::Value as Json;
use support::glue::EXTERNAL_NAME;
use support::glue::descriptor::{Field, IdLookup, Lookup, Presence, Setting};

use super::aim::aim;
use super::findings::Gathering;
use super::identify::Identified;
use super::rivals::reserve;
use super::session::Session;
use crate::backend::LOCATORS;
use crate::lifecycle::{Phase, Vacancy};
use crate::reconcile::failure::{Failure, Outcome, Step};
use crate::state::{Claim, Name};

/// An argument for credentials that may not read. A provider that has it may take a refusal for absence.
const TURNS_READING_OFF: &str = "disable_read";

pub async fn vacancy(g: &mut Gathering<'_, '_>) -> Outcome<Vacancy> {
    let (session, may_create) = (g.session().await?, g.now.allowed.create);
    if may_create && session.config.is_being_deleted {
        let text = format!(
            "{} is being deleted, so nothing is created with it",
            session.config.address
        );
        return Err(Failure::new(Step::Create, text).needs_a_person());
    }
    let aim = aim(g).await?;
    let Some(claim) = &aim.claim else {
        if may_create || g.now.phase != Phase::Fresh {
            return Ok(Vacancy::Free);
        }
        let text = format!(
            "the resource cannot be looked up from this spec; set the annotation {EXTERNAL_NAME} to its ID"
        );
        return Err(Failure::new(Step::Observe, text).needs_a_person());
    };
    let outgoing = g
        .found
        .own
        .as_ref()
        .filter(|_| matches!(g.now.phase, Phase::Read(_)));
    let outgoing = outgoing.and_then(|it| it.claim.clone());
    let is_outgoing = |claim: &Claim| outgoing.as_ref().is_some_and(|it| it.overlaps(claim));
    if !reserve(g, Some(claim)).await? {
        return Ok(Vacancy::Claimed);
    }
    if is_outgoing(claim) {
        return Ok(Vacancy::Free);
    }

    let Some(found) = g
        .look(aim.clue())
        .await?
        .filter(|it| !it.claim.as_ref().is_some_and(is_outgoing))
    else {
        let is_unreadable = aim.values[TURNS_READING_OFF] == true;
        return Ok(if is_unreadable {
            Vacancy::Unreadable
        } else {
            Vacancy::Free
        });
    };
    if !reserve(g, found.claim.as_ref()).await? {
        return Ok(Vacancy::Claimed);
    }
    if may_create && is_ours_for_the_asking(g, &session, &found) {
        return Ok(Vacancy::Free);
    }
    g.found.in_the_way = Some(found);
    Ok(Vacancy::Taken)
}

/// A setting reads as present on every parent. It is ours if it is empty, if this provider created
/// the parent, or if the mapping says so.
pub fn is_ours_for_the_asking(g: &Gathering, session: &Session, found: &Identified) -> bool {
    let Lookup::ById(lookup) = &session.variant.identity.lookup else {
        return false;
    };
    match lookup.setting {
        None => false,
        Some(Setting::Ours) => true,
        Some(Setting::IfEmpty) => is_empty(session, found),
        Some(Setting::Asks) => {
            is_empty(session, found) || is_on_our_parent(g, session, lookup, found)
        }
    }
}

/// Whether it is a setting that holds nothing but what was used to look it up.
pub fn is_empty(session: &Session, found: &Identified) -> bool {
    let Lookup::ById(
        lookup @ IdLookup {
            setting: Some(_), ..
        },
    ) = &session.variant.identity.lookup
    else {
        return false;
    };
    let key = locating_paths(session, lookup);
    !holds_a_value(
        &session.variant.fields,
        found.resource.values.expose(),
        "",
        &key,
    )
}

fn is_on_our_parent(
    g: &Gathering,
    session: &Session,
    lookup: &IdLookup,
    found: &Identified,
) -> bool {
    let (runtime, key) = (g.cx.runtime, locating_paths(session, lookup));
    let fields = session
        .variant
        .fields
        .iter()
        .filter(|it| key.contains(&it.terraform_name.as_str()));
    let mut names = fields.flat_map(|field| {
        // The look was made with the planned value, which an importer need not give back.
        let aimed = g
            .found
            .aim
            .as_ref()
            .and_then(|it| it.values[&field.terraform_name].as_str());
        let value = aimed.or(found.resource.value(&field.terraform_name).as_str());
        let value = value.unwrap_or_default();
        let targets = field.reference.iter().flat_map(|it| it.targets());
        let kinds =
            targets.filter_map(|to| runtime.catalog.find(&to.target.group, &to.target.kind));
        let types = kinds.flat_map(|kind| kind.terraform_types.iter().copied());
        types
            .chain(lookup.parent_types.iter().map(String::as_str))
            .map(move |it| Name::new(it, value))
            .chain([Name::of_any_type(value)])
    });
    let near = found.claim.as_ref();
    names.any(|name| near.is_some_and(|near| runtime.store.index.is_made(&name, near)))
}

fn locating_paths<'a>(session: &Session, lookup: &'a IdLookup) -> Vec<&'a str> {
    let in_id = lookup.id.iter().flat_map(|it| it.placeholders());
    let named = [session.variant.identity.field.as_str()];
    lookup
        .key
        .iter()
        .map(String::as_str)
        .chain(in_id)
        .chain(named)
        .chain(LOCATORS)
        .collect()
}

fn holds_a_value(fields: &[Field], value: &Json, prefix: &str, key: &[&str]) -> bool {
    match value {
        Json::Array(items) => items
            .iter()
            .any(|item| holds_a_value(fields, item, prefix, key)),
        Json::Object(members) if fields.is_empty() => !members.is_empty(),
        Json::Object(_) => fields
            .iter()
            .filter(|it| it.presence != Presence::ReadOnly)
            .any(|field| {
                let path = format!("{prefix}{}", field.terraform_name);
                !key.contains(&path.as_str())
                    && holds_a_value(
                        &field.fields,
                        &value[&field.terraform_name],
                        &format!("{path}."),
                        key,
                    )
            }),
        Json::String(text) => !text.is_empty(),
        Json::Number(number) => number.as_f64() != Some(0.0),
        Json::Bool(flag) => *flag,
        Json::Null => false,
    }
}
