//! Looking for a resource by its name, where the mapping does not say how its ID is made.
//!
//! Many creates overwrite what has their name. Without this look, a drafted kind would take over
//! someone else's resource, and later delete it.

use serde_json::Value as Json;
use support::glue::JsonMap;
use tfplugin::{Error, Instance, Presence, Resource};

use super::failure::{Cause, Outcome, Step};
use super::observe::plain;
use super::{Pass, Session};
use crate::digest;
use crate::naming::{Candidate, Name};
use crate::terraform::{Stub, is_transient};

type Found = Result<Option<Instance>, Error>;

impl Pass<'_> {
    /// The resource that has this name, parent and location.
    pub(super) async fn find_namesake(
        &self,
        session: Session<'_>,
        name: &Name<'_>,
    ) -> Outcome<Option<Instance>> {
        if session.variant.identity.skip_import {
            return Ok(None);
        }
        let forms = &self.runtime.id_forms;
        for candidate in forms.candidates(&session.config.address, name) {
            let found = self.find_in_form(session, name, &candidate).await;
            if found.is_err() && session.engine.has_panicked().await {
                forms.note_crash(session.variant);
            }
            if let Some(found) = found.map_err(|it| it.at(Step::Observe))? {
                return Ok(Some(found));
            }
        }
        let found = self.find_by_data_source(session, name).await;
        found.map_err(|it| it.at(Step::Observe))
    }

    /// An answer counts only if a name that nothing has gets another.
    async fn find_in_form(
        &self,
        session: Session<'_>,
        name: &Name<'_>,
        candidate: &Candidate,
    ) -> Found {
        let find = async |name: &Name<'_>| match candidate.form.fill(name.attributes) {
            Some(id) => self.find_named(session, name, &id, None).await,
            None => Ok(None),
        };
        let found = find(name).await;
        let is_doubtful = match &found {
            Ok(found) => found.is_some(),
            Err(error) => candidate.is_long_shot && matches!(error, Error::Refused(_)),
        };
        if !is_doubtful {
            return found;
        }
        let mut unused = name.attributes.clone();
        let own = name.text(name.field).unwrap_or_default();
        unused[&name.field.terraform_name] = format!("{own}{}", &digest::unique()[..8]).into();
        let control = Name {
            attributes: &unused,
            ..*name
        };
        match (found, find(&control).await) {
            (Ok(_), Ok(Some(_))) | (Err(_), Err(Error::Refused(_))) => Ok(None),
            (found, _) => found,
        }
    }

    /// A data source of the type's name is the provider's own way from a name to an ID.
    async fn find_by_data_source(&self, session: Session<'_>, name: &Name<'_>) -> Found {
        let source = session.engine.data_source();
        let Some((source, query)) = source.and_then(|it| Some((it, query_for(it, name)?))) else {
            return Ok(None);
        };
        let Some(id) = unless_refused(session.engine.search(source, query).await)? else {
            return Ok(None);
        };
        let stub = self.stub(session, &id).map(|state| Stub {
            state,
            has_own_id: true,
        });
        self.find_named(session, name, &id, stub).await
    }

    async fn find_named(
        &self,
        session: Session<'_>,
        name: &Name<'_>,
        id: &str,
        stub: Option<Stub>,
    ) -> Found {
        let found = session.engine.find(id, &self.location(session), stub).await;
        Ok(unless_refused(found)?.filter(|it| name.is_in(plain(&it.state).expose())))
    }
}

/// Providers refuse an ID of the wrong form, and a search that finds nothing.
fn unless_refused<T>(found: Result<Option<T>, Error>) -> Result<Option<T>, Error> {
    match found {
        Err(Error::Refused(said)) if !is_transient(&said) => Ok(None),
        found => found,
    }
}

/// The arguments of a data source. `None` if it does not take the name, or needs more than we have.
fn query_for(source: Resource, name: &Name) -> Option<JsonMap> {
    let inputs = &source.schema.block.attributes;
    let links = name
        .variant
        .fields
        .iter()
        .filter(|it| it.reference.is_some());
    let mut query = JsonMap::new();
    for field in name.parts().chain(links) {
        let is_taken = inputs
            .get(&field.terraform_name)
            .is_some_and(|it| it.presence.is_input() && matches!(it.ty, tfplugin::Type::String));
        if let Some(text) = name.text(field).filter(|_| is_taken) {
            query.insert(field.terraform_name.clone(), Json::from(text));
        }
    }
    let mut required = inputs
        .iter()
        .filter(|(_, it)| it.presence == Presence::Required);
    let is_complete = query.contains_key(&name.field.terraform_name)
        && required.all(|(name, _)| query.contains_key(name));
    is_complete.then_some(query)
}
