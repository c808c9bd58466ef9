//! Late initialisation. It happens once, so a field that is removed stays away, and later drift is
//! repaired and not copied.

use serde_json::Value as Json;
use support::glue::descriptor::Presence;
use support::glue::{Action, JsonMap};
use tfplugin::{Error, Instance};

use super::failure::{During, Outcome, Step};
use super::observe::plain;
use super::{Pass, Session};
use crate::cluster::ApiError;
use crate::terraform::{Desired, Verdict};

/// What additions are tried against.
#[derive(Clone, Copy)]
struct Trial<'a> {
    session: Session<'a>,
    instance: &'a Instance,
    /// The plan without them, which they must not change. `None` if nothing is planned.
    verdict: Option<&'a Verdict>,
}

impl Pass<'_> {
    /// Adds to the spec what the provider accepts there, and gives the new arguments if it did.
    pub(super) async fn late_initialize(
        &mut self,
        session: Session<'_>,
        instance: &Instance,
        verdict: Option<&Verdict>,
    ) -> Outcome<Option<Desired>> {
        let is_done = self
            .records
            .current
            .as_ref()
            .is_none_or(|it| it.is_late_initialized);
        if is_done || !session.policies.allow(Action::LateInitialize) {
            return Ok(None);
        }
        let offered = self.subject()?.late_initialization(&plain(&instance.state));
        let mut offered = offered.during(Step::Observe)?;
        let public = self.public_part();
        offered.retain(|_, value| !self.secrets.is_echoed_in(value, &public));

        let trial = Trial {
            session,
            instance,
            verdict,
        };
        let mut desired = None;
        if let Some((additions, fuller)) = self.acceptable_part(trial, offered).await? {
            self.object.json = self.with_additions(&additions);
            match self.save_object().await {
                Ok(()) => {
                    desired = Some(fuller);
                    // `kubectl wait` passes over a condition of an older generation.
                    self.set_readiness()?;
                }
                Err(ApiError::Refused(_)) => {
                    tracing::info!(object = %self.address, "the API server refused the late-initialised spec");
                }
                Err(error) => return Err(error).during(Step::Save),
            }
        }
        self.records
            .current
            .iter_mut()
            .for_each(|it| it.is_late_initialized = true);
        Ok(desired)
    }

    /// All that is offered or, failing that, each addition that agrees with those before it.
    async fn acceptable_part(
        &mut self,
        trial: Trial<'_>,
        offered: JsonMap,
    ) -> Outcome<Option<(JsonMap, Desired)>> {
        if offered.is_empty() {
            return Ok(None);
        }
        if let Some(desired) = self.try_additions(trial, &offered).await? {
            return Ok(Some((offered, desired)));
        }
        // An object that only observes may lack required fields, without which nothing is valid.
        let fields = &trial.session.variant.fields;
        let is_required = |key: &str| {
            fields
                .iter()
                .any(|it| it.json_name == key && it.presence == Presence::Required)
        };
        let (mut accepted, optional): (JsonMap, JsonMap) =
            offered.into_iter().partition(|(key, _)| is_required(key));
        let mut best = self.try_additions(trial, &accepted).await?;
        for (key, value) in optional {
            accepted.insert(key.clone(), value);
            match self.try_additions(trial, &accepted).await? {
                Some(desired) => best = Some(desired),
                None => _ = accepted.remove(&key),
            }
        }
        Ok(best.map(|desired| (accepted, desired)))
    }

    async fn try_additions(
        &mut self,
        trial: Trial<'_>,
        additions: &JsonMap,
    ) -> Outcome<Option<Desired>> {
        let Trial {
            session,
            instance,
            verdict,
        } = trial;
        let object = self.with_additions(additions);
        let Ok(desired) = self.desired_of(session, &object, Step::Observe).await else {
            return Ok(None);
        };
        match session.engine.validate(&desired.config).await {
            Err(Error::Refused(_)) => return Ok(None),
            outcome => outcome.during(Step::Observe)?,
        }
        let Some(verdict) = verdict else {
            return Ok(Some(desired));
        };
        let change = self.plan_change(session, instance, &desired).await;
        Ok(change
            .is_ok_and(|it| it.planned.verdict == *verdict)
            .then_some(desired))
    }

    fn with_additions(&self, additions: &JsonMap) -> Json {
        let mut object = self.object.json.clone();
        for (key, value) in additions {
            object["spec"]["forProvider"][key] = value.clone();
        }
        object
    }
}
