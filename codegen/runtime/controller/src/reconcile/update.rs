//! Making a resource that exists agree with the spec.

use std::time::Duration;

use support::Condition;
use support::glue::{Action, EXTERNAL_NAME};
use tfplugin::{Instance, Path, Value};
use tokio::time::Instant;

use super::desired::{field_names, write_only_digests};
use super::failure::{During, Failure, Outcome, Retry, Step};
use super::memory::Unsettled;
use super::object::annotate;
use super::observe::plain;
use super::{Pass, Progress, Session};
use crate::cluster::conditions;
use crate::terraform::{Desired, Planned, Verdict, copy_at, stated_paths, verdict};

/// A plan, and the state that it starts from.
pub struct Change {
    pub prior: Instance,
    pub planned: Planned,
}

impl Pass<'_> {
    pub(super) async fn enforce(
        &mut self,
        session: Session<'_>,
        instance: &Instance,
    ) -> Outcome<Progress> {
        let mut desired = self.valid_desired(session, Step::Update).await?;
        let change = self.plan_change(session, instance, &desired).await?;
        let verdict = &change.planned.verdict;
        if let Verdict::Replace(paths) = verdict {
            return self.replace(session, instance, &desired, paths).await;
        }
        // It changes no plan, so this one stays good.
        if let Some(fuller) = self
            .late_initialize(session, instance, Some(verdict))
            .await?
        {
            desired = fuller;
        }
        let Verdict::Update(paths) = verdict else {
            self.note_applied(session, &desired);
            self.records
                .current
                .iter_mut()
                .for_each(|it| it.has_settled = true);
            self.memory.unsettled = None;
            self.memory.last_settled = Some(Instant::now());
            return Ok(Progress::Settled);
        };
        self.hold_back_if_futile(session, &desired, paths)?;
        self.update(session, instance, &desired, &change).await?;
        self.note_unsettled(&desired, paths);
        Ok(Progress::Applied)
    }

    pub(super) async fn plan_change(
        &self,
        session: Session<'_>,
        instance: &Instance,
        desired: &Desired,
    ) -> Outcome<Change> {
        let record = self.records.current.as_ref();
        let mut prior = instance.clone();
        // A write-only value is sent again only when its twin changes, so the twin is made to.
        for (name, digest) in write_only_digests(session, desired) {
            if record
                .and_then(|it| it.write_only.get(&name))
                .is_some_and(|old| *old != digest)
                && let Value::Map(attributes) = &mut prior.state
                && let Some(twin) = attributes.get_mut(&format!("{name}_version"))
            {
                *twin = Value::Null;
            }
        }
        let stated = record.and_then(|it| it.stated.as_ref());
        let planned = session.engine.plan_change(&prior, desired, stated).await;
        Ok(Change {
            prior,
            planned: planned.during(Step::Update)?,
        })
    }

    pub(super) async fn update(
        &mut self,
        session: Session<'_>,
        before: &Instance,
        desired: &Desired,
        change: &Change,
    ) -> Outcome<()> {
        self.check_may_apply(Step::Update)?;
        let applied = session
            .engine
            .apply(&change.prior.state, &change.planned)
            .await;
        let mut applied = applied.during(Step::Update)?;
        let outcome = verdict(&applied);
        let after = &mut applied.instance;
        match (&outcome, &change.planned.verdict) {
            (Ok(()), _) => self.note_applied(session, desired),
            // The old SDK reports what it was asked for as done, and what cannot be read back
            // would then never be tried again. A new ID shows that a rename did happen.
            (Err(_), Verdict::Update(paths)) if after.state.get("id") == before.state.get("id") => {
                paths
                    .iter()
                    .for_each(|path| copy_at(&mut after.state, &before.state, &path.0));
            }
            (Err(_), _) => {}
        }
        if !after.state.is_null() {
            self.record_updated(session, after).await?;
        }
        outcome.during(Step::Update)?;
        if let Some(settled) = self.memory.last_settled.take() {
            self.runtime
                .metrics
                .drift
                .observe(&self.kind.definition, settled.elapsed());
        }
        self.tell("UpdatedExternalResource", "Updated the external resource")
            .await;
        Ok(())
    }

    async fn record_updated(&mut self, session: Session<'_>, instance: &Instance) -> Outcome<()> {
        self.learn_secrets(session, &instance.state);
        let name = self.name_of(session, &plain(&instance.state));
        let Some(mut record) = self.records.current.take() else {
            return Ok(());
        };
        record.state = session.engine.store(instance);
        let is_renamed = self.rename(&mut record, name.clone());
        self.records.current = Some(record);
        let name = name.filter(|_| is_renamed);
        self.persist(|object| {
            name.iter()
                .for_each(|name| annotate(object, EXTERNAL_NAME, name))
        })
        .await
    }

    fn note_applied(&mut self, session: Session<'_>, desired: &Desired) {
        if let Some(record) = &mut self.records.current {
            record.applied = Some(desired.digest.clone());
            record.write_only = write_only_digests(session, desired);
            if let Some(stated) = &mut record.stated {
                stated.extend(stated_paths(session.engine.block(), &desired.arguments));
            }
        }
    }

    fn note_unsettled(&mut self, desired: &Desired, paths: &[Path]) {
        let earlier = self
            .memory
            .unsettled
            .take()
            .filter(|it| it.digest == desired.digest);
        let (mut all, updates) = earlier.map(|it| (it.paths, it.updates)).unwrap_or_default();
        all.retain(|path| !paths.contains(path));
        all.extend_from_slice(paths);
        self.memory.unsettled = Some(Box::new(Unsettled {
            digest: desired.digest.clone(),
            paths: all,
            updates: updates + 1,
            last_update: Instant::now(),
        }));
    }

    /// An update that did not close its difference is repeated at ever longer intervals.
    fn hold_back_if_futile(
        &self,
        session: Session<'_>,
        desired: &Desired,
        paths: &[Path],
    ) -> Outcome<()> {
        let was_tried = |it: &&Unsettled| {
            it.digest == desired.digest && paths.iter().all(|path| it.paths.contains(path))
        };
        let Some(unsettled) = self.memory.unsettled.as_deref().filter(was_tried) else {
            return Ok(());
        };
        let (poll, waited) = (self.poll_interval(), unsettled.last_update.elapsed());
        let pause = poll.saturating_mul(1 << unsettled.updates.min(16));
        if waited >= pause.min(self.runtime.options.sync.max(poll * 2)) {
            return Ok(());
        }
        let text = format!(
            "{} still differs after a successful update, so the service may be overriding it; state \
             the value that the service keeps, or move the field to spec.initProvider",
            field_names(&session.variant.fields, paths)
        );
        // The service may only be slow to show the change.
        let look_again = waited.max(Duration::from_secs(1)).min(poll);
        Err(Failure::new(Step::Update, text).retried(Retry::After(look_again)))
    }

    async fn replace(
        &mut self,
        session: Session<'_>,
        instance: &Instance,
        desired: &Desired,
        paths: &[Path],
    ) -> Outcome<Progress> {
        if let Some(obstacle) = self.obstacle_to_replacing(session, instance, desired, paths) {
            let fields = field_names(&session.variant.fields, paths);
            let text = format!(
                "refusing to replace the resource, which a change to {fields} requires; {obstacle}"
            );
            return Err(Failure::new(Step::Update, text).needs_a_person());
        }
        // Whatever can stop the create must do so while the old resource exists.
        let (desired, planned) = self.plan_create(session).await?;
        self.reserve(session, &planned, Some(instance)).await?;
        conditions::set(&mut self.object.json, Condition::unavailable());
        self.destroy(session, instance)
            .await
            .inspect_err(|_| self.undo_reservation())?;
        self.create(session, &desired, &planned).await
    }

    fn obstacle_to_replacing(
        &self,
        session: Session<'_>,
        instance: &Instance,
        desired: &Desired,
        paths: &[Path],
    ) -> Option<&'static str> {
        let Some(record) = &self.records.current else {
            return Some("its state is not saved");
        };
        let is_unknown = |path| instance.state.at(path).is_none_or(Value::is_null);
        if record.is_partial && paths.iter().any(is_unknown) {
            Some(
                "its present value cannot be read, so if the spec has that value, move it to spec.initProvider",
            )
        } else if !session.variant.replace {
            Some("change it back, or delete this object and create another")
        } else if !session.policies.allow(Action::Create) || !session.policies.allow(Action::Delete)
        {
            Some("the object's policies must allow both Create and Delete for that")
        } else if !record.has_settled && record.applied.as_ref() == Some(&desired.digest) {
            Some("it was just created from this spec, so state the value that the service keeps")
        } else {
            None
        }
    }
}
