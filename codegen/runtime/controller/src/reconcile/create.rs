//! A create, and the guard around it.

use std::time::Duration;

use futures::future::join;
use support::Condition;
use support::glue::descriptor::{Field, Naming, Variant};
use support::glue::{EXTERNAL_NAME, State};
use tfplugin::{Applied, Error, Instance, Value};
use tokio::time::timeout;

use super::desired::write_only_digests;
use super::failure::{Cause, During, Failure, Outcome, Step};
use super::object::{
    ATTEMPT, FAILED, SUCCEEDED, annotate, annotation, mark_outcome, mark_pending,
    remove_annotation, remove_observation,
};
use super::observe::plain;
use super::own::{has_another_object, name_is_taken};
use super::{Pass, Progress, Session};
use crate::claims::{Claim, locates};
use crate::cluster::{ApiError, conditions};
use crate::digest;
use crate::naming::Name;
use crate::record::Record;
use crate::terraform::{Desired, Planned, may_have_taken_effect, says_it_exists, verdict};

/// An apply that takes longer than this shows in the status.
const QUICK: Duration = Duration::from_secs(1);

impl Pass<'_> {
    /// The import ID that a new resource would have, if that is known in advance.
    pub(super) async fn chosen_id(&mut self, session: Session<'_>) -> Outcome<Option<String>> {
        let mut fresh = self.object.json.clone();
        remove_observation(&mut fresh);
        if session.variant.identity.naming == Naming::Provider {
            remove_annotation(&mut fresh, EXTERNAL_NAME);
        }
        self.import_id_of(session, fresh).await
    }

    pub(super) async fn plan_create(
        &mut self,
        session: Session<'_>,
    ) -> Outcome<(Desired, Planned)> {
        let desired = self.valid_desired(session, Step::Create).await?;
        let planned = session
            .engine
            .plan_create(&desired)
            .await
            .during(Step::Create)?;
        Ok((desired, planned))
    }

    /// Claims the ID that a new resource would have, and stops if that is taken.
    ///
    /// `outgoing` is the resource that it replaces, which may have that ID.
    pub(super) async fn reserve(
        &mut self,
        session: Session<'_>,
        planned: &Planned,
        outgoing: Option<&Instance>,
    ) -> Outcome<()> {
        let chosen = self.chosen_id(session).await?;
        let attributes = plain(&planned.instance.state);
        let name = Name::of(session.variant, attributes.expose()).filter(|_| chosen.is_none());
        let Some(id) = chosen.or_else(|| Some(name?.key())) else {
            return Ok(());
        };
        let identity = session.config.identity.clone();
        let claim = Claim::new(session.variant, &id, identity, attributes.expose());
        if let Some(rival) = self.claim(&claim).await? {
            return Err(has_another_object(&rival));
        }
        let found = match &name {
            Some(name) => self.find_namesake(session, name).await,
            // The recorded resource was read by its old ID, which says nothing of this one.
            None if self.records.current.is_some() => self.find(session, &id).await,
            None => Ok(None),
        };
        let is_outgoing = |found: &Instance| {
            outgoing
                .is_some_and(|outgoing| is_one_resource(session.variant, name, [outgoing, found]))
        };
        let failure = match found {
            Ok(Some(found)) if !is_outgoing(&found) => self.stands_in_the_way(session, &found),
            Ok(_) => return Ok(()),
            Err(failure) => failure,
        };
        self.undo_reservation();
        Err(failure)
    }

    /// Goes back to the claim on the recorded resource.
    pub(super) fn undo_reservation(&self) {
        match self
            .records
            .current
            .as_ref()
            .and_then(|it| it.claim.as_ref())
        {
            Some(former) => self.runtime.claims.keep(&self.holder(), former),
            None => self.runtime.claims.release(self.address),
        }
    }

    /// A digest of which resource a create would make.
    async fn aim(&mut self, session: Session<'_>) -> Outcome<String> {
        let id = self.chosen_id(session).await?;
        let arguments = self.subject()?.arguments(session.inputs);
        let arguments = arguments.during(Step::Observe)?;
        let name = Name::of(session.variant, arguments.expose()).map(|it| it.key());
        Ok(digest::of(&(
            id,
            name,
            self.location(session),
            &session.config.place,
        )))
    }

    /// Whether an edit has pointed the object away from what its pending create may have made.
    pub(super) async fn has_moved_during_create(&mut self, session: Session<'_>) -> Outcome<bool> {
        let attempt = self.object.annotation(ATTEMPT).unwrap_or_default();
        let Some(before) = attempt.split_once('.').map(|(_, aim)| aim.to_owned()) else {
            return Ok(false);
        };
        let is_open = self.object.has_pending_create() && self.object.stored_name().is_none();
        Ok(is_open && self.aim(session).await? != before)
    }

    fn stands_in_the_way(&self, session: Session<'_>, found: &Instance) -> Failure {
        if self.records.current.is_none() {
            return name_is_taken(self.name_of(session, &plain(&found.state)));
        }
        let text = format!(
            "a resource with this name already exists, and is not the one that this object had; \
             change the spec, or adopt it with a new object that sets {EXTERNAL_NAME}"
        );
        Failure::new(Step::Create, text).needs_a_person()
    }

    pub(super) async fn create(
        &mut self,
        session: Session<'_>,
        desired: &Desired,
        planned: &Planned,
    ) -> Outcome<Progress> {
        let attempt = format!("{}.{}", digest::unique(), self.aim(session).await?);
        let outcome = match self.announce_create(session, &attempt).await {
            Ok(()) => {
                conditions::set(&mut self.object.json, Condition::creating());
                let applied = self
                    .showing_progress(session.engine.apply(&Value::Null, planned))
                    .await;
                self.conclude_create(session, desired, &attempt, applied)
                    .await
            }
            Err(failure) => Err(failure),
        };
        if self.records.current.is_none() && !self.object.has_pending_create() {
            self.runtime.claims.release(self.address);
        }
        outcome.map(|()| Progress::Applied)
    }

    /// Of all who read this version of the object, one alone gets past this write.
    async fn announce_create(&mut self, session: Session<'_>, attempt: &str) -> Outcome<()> {
        self.check_may_apply(Step::Create)?;
        self.guard(session).await?;
        if session.variant.identity.naming == Naming::Provider {
            remove_annotation(&mut self.object.json, EXTERNAL_NAME);
        }
        remove_observation(&mut self.object.json);
        mark_pending(&mut self.object.json, attempt);
        let written = self.save_object().await;
        if let Err(ApiError::Unavailable(_)) = written {
            self.withdraw(attempt).await;
        }
        written.during(Step::Save)
    }

    /// Marks an attempt as failed, if the object has it. Otherwise the object would stop for nothing.
    async fn withdraw(&mut self, attempt: &str) {
        let edit = |object: &mut _| {
            if annotation(object, ATTEMPT) == Some(attempt) {
                mark_outcome(object, FAILED);
            }
        };
        for failures in 1.. {
            let outcome = match self.reload_object().await {
                Ok(()) => self.edit_object(&edit).await,
                Err(error) => Err(error),
            };
            if !matches!(
                outcome,
                Err(ApiError::Unavailable(_) | ApiError::Conflict(_))
            ) {
                return;
            }
            tokio::time::sleep(crate::queue::backoff(failures) / 8).await;
        }
    }

    async fn conclude_create(
        &mut self,
        session: Session<'_>,
        desired: &Desired,
        attempt: &str,
        applied: Result<Applied, Error>,
    ) -> Outcome<()> {
        let error = match applied {
            // The state may be that of someone else's resource, or the error that of a part of ours.
            Ok(applied) if has_resource(session, &applied) && is_taken(&applied) => {
                let name = self.name_of(session, &plain(&applied.instance.state));
                let text = format!(
                    "create failed, and may have made `{}`",
                    name.unwrap_or_default()
                );
                return verdict(&applied)
                    .map_err(|said| Failure::new(Step::Create, text).quoting(said));
            }
            Ok(applied) if has_resource(session, &applied) => {
                return self
                    .record_created(session, desired, attempt, &applied)
                    .await;
            }
            Ok(applied) => verdict(&applied)
                .err()
                .unwrap_or_else(|| Error::OutcomeUnknown {
                    call: "the create",
                    reason: "the provider returned neither a state nor an error".into(),
                }),
            Err(error) => error,
        };
        let is_certain = match &error {
            // Stopping a provider fails its calls in words of its own choosing.
            Error::Refused(said) => {
                !may_have_taken_effect(said) && !self.runtime.pool.was_stopped()
            }
            Error::Invalid(_) | Error::NotRunning | Error::Unimplemented(_) => true,
            Error::OutcomeUnknown { .. } => false,
        };
        if is_certain {
            self.withdraw(attempt).await;
        }
        let is_taken = matches!(&error, Error::Refused(said) if says_it_exists(said));
        let mut failure = error.at(Step::Create);
        if is_taken {
            failure.text +=
                &format!(" (to adopt what exists, set the annotation {EXTERNAL_NAME} to its ID)");
        }
        Err(failure)
    }

    /// A create that failed half way has made a resource too. The next pass reads and updates it.
    async fn record_created(
        &mut self,
        session: Session<'_>,
        desired: &Desired,
        attempt: &str,
        applied: &Applied,
    ) -> Outcome<()> {
        let instance = &applied.instance;
        let (previous, state) = (self.records.current.take(), plain(&instance.state));
        let mut record = Record {
            external_name: self
                .name_of(session, &state)
                .or_else(|| interim_name(session, &state)),
            attempt: Some(attempt.into()),
            is_unseen: !applied.failed(),
            is_late_initialized: previous.is_some_and(|it| it.is_late_initialized),
            applied: Some(desired.digest.clone()),
            write_only: write_only_digests(session, desired),
            ..self.new_record(session, instance)
        };
        if let Ok(binding) = self.bind(session, instance)
            && let Some(claim) = binding.claim
        {
            if !binding.is_id_unique {
                self.runtime.claims.keep(&self.holder(), &claim);
            }
            // With no claim, the next pass finds the object that was there first.
            if !binding.is_id_unique || self.runtime.claims.take(&self.holder(), &claim).is_none() {
                record.claim = Some(claim);
            }
        }
        let name = record.external_name.clone();
        self.records.current = Some(record);
        self.persist(|object| {
            mark_outcome(object, SUCCEEDED);
            name.iter()
                .for_each(|name| annotate(object, EXTERNAL_NAME, name));
        })
        .await?;
        verdict(applied).during(Step::Create)?;
        self.tell("CreatedExternalResource", "Created the external resource")
            .await;
        Ok(())
    }

    /// Runs an apply to its end, and writes the status meanwhile if that takes a while.
    pub(super) async fn showing_progress<T>(&mut self, apply: impl Future<Output = T>) -> T {
        let mut apply = Box::pin(apply);
        match timeout(QUICK, &mut apply).await {
            Ok(outcome) => outcome,
            Err(_) => join(apply, self.save_status()).await.0,
        }
    }
}

/// An ID alone does not tell, since another region or parent may have the same one.
fn is_one_resource(variant: &Variant, name: Option<Name>, both: [&Instance; 2]) -> bool {
    let naming = name
        .into_iter()
        .flat_map(|it| it.parent.into_iter().chain([it.field]));
    let fields = variant.fields.iter().filter(|it| locates(it)).chain(naming);
    let names = fields.map(|it| it.terraform_name.as_str());
    names
        .chain(["id", &variant.identity.field])
        .all(|name| both[0].state.get(name) == both[1].state.get(name))
}

/// A create that was cut short has its `id`, and may lack the attribute that gives its name.
fn interim_name(session: Session, state: &State) -> Option<String> {
    let variant = session.variant;
    let is_secret = |field: &Field| {
        field.secret.is_some() && [&variant.identity.field, "id"].contains(&&*field.terraform_name)
    };
    let id = state.expose()["id"].as_str().filter(|id| !id.is_empty());
    id.filter(|_| !variant.fields.iter().any(is_secret))
        .map(String::from)
}

fn is_taken(applied: &Applied) -> bool {
    matches!(verdict(applied), Err(Error::Refused(said)) if says_it_exists(&said))
}

/// After an error, a state counts only if it says which resource it is of.
fn has_resource(session: Session, applied: &Applied) -> bool {
    let state = &applied.instance.state;
    let has_id = || match state.get("id") {
        Some(Value::String(id)) => !id.is_empty(),
        Some(Value::Null | Value::Unknown) => session
            .variant
            .assigned_name(&plain(state))
            .is_ok_and(|it| it.is_some()),
        Some(_) | None => true,
    };
    !state.is_null() && (!applied.failed() || has_id())
}
