//! What follows when no resource is found. A wrong "it is gone" makes a duplicate, or a leak.

use std::time::Duration;

use support::Condition;
use support::glue::descriptor::Naming;
use support::glue::{Action, EXTERNAL_NAME};

use super::failure::{Failure, Outcome, Step};
use super::object::{PENDING, SUCCEEDED};
use super::observe::Source;
use super::{Pass, Progress, Session};
use crate::cluster::conditions;
use crate::record::Record;

/// While a new resource reads as absent, it is looked for this often.
const LOOK_AGAIN: Duration = Duration::from_secs(2);

impl Pass<'_> {
    pub(super) async fn handle_absence(
        &mut self,
        session: Session<'_>,
        source: Source,
    ) -> Outcome<Progress> {
        if conditions::holds(&self.object.json, Condition::READY) {
            conditions::set(&mut self.object.json, Condition::unavailable());
        }
        if let Some(wait) = self.doubt_about_absence(session).await? {
            return Ok(Progress::Waiting(wait));
        }
        let stop = |text: String| Err(Failure::new(Step::Observe, text).needs_a_person());
        let is_assigned = session.variant.identity.naming == Naming::Provider;
        let is_unseen = self.records.current.as_ref().is_some_and(|it| it.is_unseen);
        match self.object.stored_name() {
            _ if !session.policies.allow(Action::Create) => stop(
                "the external resource does not exist, and spec.managementPolicies do not allow Create".into(),
            ),
            Some(name) if is_assigned && source == Source::Name => stop(format!(
                "the external resource `{name}` does not exist; correct the annotation \
                 {EXTERNAL_NAME}, or remove it to create a new resource"
            )),
            Some(name) if is_assigned && is_unseen => stop(format!(
                "the provider created `{name}` and has never found it; check that it is really gone, \
                 then remove the annotation {EXTERNAL_NAME} to create another"
            )),
            _ if session.config.is_being_deleted => {
                stop(format!("{} is being deleted, so nothing is created with it", session.config.address))
            }
            _ => {
                let (desired, planned) = self.plan_create(session).await?;
                self.reserve(session, &planned, None).await?;
                self.create(session, &desired, &planned).await
            }
        }
    }

    /// Fails if a resource that was not found may exist all the same, or says how long to wait.
    pub(super) async fn doubt_about_absence(
        &mut self,
        session: Session<'_>,
    ) -> Outcome<Option<Duration>> {
        let mut started = SUCCEEDED;
        if self.object.has_pending_create() {
            if self.chosen_id(session).await?.is_none() {
                return Err(unknown_outcome());
            }
            // A second create under the same ID cannot make a second resource.
            started = PENDING;
        }
        if let Some(record) = &self.records.current
            && record.last_seen != session.config.place
            && self.object.stored_name().is_some()
        {
            return Err(moved(record, session));
        }
        let grace = self.runtime.options.creation_grace_period;
        let left = self
            .object
            .since(started)
            .and_then(|since| grace.checked_sub(since));
        Ok(left.map(|left| left.min(LOOK_AGAIN)))
    }
}

pub fn unknown_outcome() -> Failure {
    let text = format!(
        "cannot determine creation result: a create was interrupted, so the resource may exist. \
         If it does, set the annotation {EXTERNAL_NAME} to its ID; if not, remove the annotation {PENDING}"
    );
    Failure::new(Step::Initialize, text).needs_a_person()
}

fn moved(record: &Record, session: Session) -> Failure {
    let (before, now) = (&record.last_seen.config, &session.config.place.config);
    let change = if before == now {
        format!("{now} has changed since it was last seen")
    } else {
        format!("it was last seen through {before}, not {now}")
    };
    let text = format!(
        "the resource is not found, and {change}; change that back, \
         or remove the annotation {EXTERNAL_NAME} to give the old resource up"
    );
    Failure::new(Step::Observe, text).needs_a_person()
}
