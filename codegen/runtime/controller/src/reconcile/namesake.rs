//! Looking for a resource by its name, where the mapping does not say how its ID is made.
//!
//! Many creates overwrite what has their name. Without this look, a drafted kind would take over
//! someone else's resource, and later delete it.

use serde_json::Value as Json;
use support::glue::JsonMap;
use tfplugin::{Error, Instance, Presence, Resource};

use super::failure::{During, Outcome, Step};
use super::observe::plain;
use super::{Pass, Session};
use crate::digest;
use crate::naming::{IdForm, Lookup, Name};
use crate::terraform::{Stub, is_internal_error, is_transient};

type Found = Result<Option<Instance>, Error>;

impl Pass<'_> {
    /// The namesake, if it could have been made from this spec.
    pub(super) async fn find_own_namesake(
        &mut self,
        session: Session<'_>,
    ) -> Outcome<Option<Instance>> {
        // A plan shows the parts of a name that the provider would fill in.
        let attributes = match self.plan_create(session).await {
            Ok((_, planned)) => plain(&planned.instance.state).expose().clone(),
            Err(_) => match self.subject()?.arguments(session.inputs) {
                Ok(arguments) => arguments.expose().clone(),
                Err(_) => return Ok(None),
            },
        };
        let Some(name) = Name::of(session.variant, &attributes) else {
            return Ok(None);
        };
        let found = self.find_namesake(session, &name).await?;
        Ok(found.filter(|it| name.is_wholly_in(plain(&it.state).expose())))
    }

    /// The resource that has this name, parent and location.
    pub(super) async fn find_namesake(
        &self,
        session: Session<'_>,
        name: &Name<'_>,
    ) -> Outcome<Option<Instance>> {
        let forms = &self.runtime.id_forms;
        for lookup in forms.lookups(&session.config.address, name) {
            let found = match &lookup {
                Lookup::Likely(form) | Lookup::LongShot(form) => {
                    self.find_in_form(session, name, form, &lookup).await
                }
                Lookup::DataSource => self.find_by_data_source(session, name).await,
            };
            if matches!(found, Err(Error::OutcomeUnknown { .. }))
                && session.engine.has_panicked().await
            {
                forms.note_crash(session.variant, lookup);
            }
            if let Some(found) = found.during(Step::Observe)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// An answer counts only if a name that nothing has gets another.
    async fn find_in_form(
        &self,
        session: Session<'_>,
        name: &Name<'_>,
        form: &IdForm,
        lookup: &Lookup,
    ) -> Found {
        let find = async |name: &Name<'_>| match form.fill(name.attributes) {
            Some(id) => self.find_named(session, name, &id, None).await,
            None => Ok(None),
        };
        // A service may break down on an ID that is nonsense to it.
        let may_be_nonsense = |found: &Found| matches!((lookup, found), (Lookup::LongShot(_), Err(Error::Refused(said))) if is_internal_error(said));
        let found = find(name).await;
        if !matches!(found, Ok(Some(_))) && !may_be_nonsense(&found) {
            return found;
        }
        let mut attributes = name.attributes.clone();
        let own = name.text(name.field).unwrap_or_default();
        attributes[&name.field.terraform_name] = digest::unused_like(own).into();
        let control = find(&Name {
            attributes: &attributes,
            ..*name
        })
        .await;
        match (&found, control) {
            (Err(_), control) if may_be_nonsense(&control) => Ok(None),
            (Ok(_), Ok(Some(_))) => Ok(None),
            (Ok(_), Err(error)) => Err(error),
            _ => found,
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
        let found = match stub {
            Some(stub) if session.variant.identity.skip_import => {
                session.engine.read_stub(stub.state).await
            }
            stub => session.engine.find(id, &self.location(session), stub).await,
        };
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
