//! An object that is being deleted. It needs neither its input Secrets nor its references.

use support::Condition;
use support::glue::descriptor::FieldSource;
use support::glue::{Action, Policies};
use tfplugin::{Instance, JsonForm, Value};

use super::failure::{During, Outcome, Step};
use super::object::{FINALIZER, time_since};
use super::{Pass, Progress, Session};
use crate::cluster::{ApiError, conditions, finalizers_of, set_finalizer, text_at};
use crate::config::usage;
use crate::record;
use crate::terraform::Verdict;

impl Pass<'_> {
    /// The cases that need no credentials. `None` if the provider has to be asked.
    pub(super) async fn release_without_provider(
        &mut self,
        policies: Policies,
    ) -> Outcome<Option<Progress>> {
        let finalizers = finalizers_of(&self.object.json);
        if !finalizers.contains(&FINALIZER) {
            return Ok(Some(Progress::Released));
        }
        if !policies.allow(Action::Delete) {
            return self.release().await.map(Some);
        }
        // Whoever holds another finalizer may still be using the resource.
        if finalizers.len() > 1 {
            return Ok(Some(Progress::Settled));
        }
        self.load_record().await?;
        let object = &self.object;
        let may_have_resource = self.records.current.is_some()
            || object.stored_name().is_some()
            || object.has_observation()
            || object.has_pending_create();
        if !may_have_resource {
            return self.release().await.map(Some);
        }
        let owners = self.resolve_references().await?.owners;
        if let Some(owner) = owners.iter().find(|owner| owner.gone) {
            let text = format!(
                "Left to its parent, {} {}, which is gone",
                owner.kind.kind, owner.name
            );
            self.tell("DeletedWithParent", &text).await;
            return self.release().await.map(Some);
        }
        Ok(None)
    }

    pub(super) async fn delete(&mut self, session: Session<'_>) -> Outcome<Progress> {
        conditions::set(&mut self.object.json, Condition::deleting());
        let observed = self.observe(session).await?;
        let Some(instance) = observed.instance else {
            return match self.doubt_about_absence(session).await? {
                Some(wait) => Ok(Progress::Waiting(wait)),
                None => self.release().await,
            };
        };
        let binding = self.bind(session, &instance)?;
        if !self.is_meant(observed.source)
            || self.rival_for(&binding, observed.source).await?.is_some()
        {
            return self.release().await;
        }
        let instance = self.catch_up(session, instance).await;
        self.destroy(session, &instance).await?;
        self.release().await
    }

    pub(super) async fn destroy(
        &mut self,
        session: Session<'_>,
        instance: &Instance,
    ) -> Outcome<()> {
        if let Some(hooks) = self.hooks {
            hooks
                .before_delete(&self.object.json)
                .await
                .during(Step::Delete)?;
        }
        let instance = self.with_directives(session, instance.clone());
        self.check_may_apply(Step::Delete)?;
        let destroyed = self
            .showing_progress(session.engine.destroy(&instance))
            .await;
        destroyed.during(Step::Delete)?;
        self.tell("DeletedExternalResource", "Deleted the external resource")
            .await;
        Ok(())
    }

    /// A delete reads switches such as `force_destroy` from the state. So a spec that was edited
    /// since the last apply is applied first, if that can be done in place.
    async fn catch_up(&mut self, session: Session<'_>, instance: Instance) -> Instance {
        let applied = self.records.current.as_ref().map(|it| it.applied.clone());
        let Some(applied) = applied.filter(|_| session.policies.allow(Action::Update)) else {
            return instance;
        };
        // For a deleted object the glue makes up what a missing Secret held, which must not be sent.
        let mut living = self.object.json.clone();
        living["metadata"]["deletionTimestamp"].take();
        let attempt = async {
            let desired = self.desired_of(session, &living, Step::Update).await.ok()?;
            if applied.as_ref() == Some(&desired.digest) {
                return None;
            }
            session.engine.validate(&desired.config).await.ok()?;
            let change = self.plan_change(session, &instance, &desired).await.ok()?;
            if !matches!(change.planned.verdict, Verdict::Update(_)) {
                return None;
            }
            _ = self.update(session, &instance, &desired, &change).await;
            session
                .engine
                .load(&self.records.current.as_ref()?.state)
                .await
                .ok()
        };
        attempt.await.unwrap_or(instance)
    }

    /// Directives are for the provider alone, so the annotations count as they are now.
    fn with_directives(&self, session: Session<'_>, mut instance: Instance) -> Instance {
        let Value::Map(attributes) = &mut instance.state else {
            return instance;
        };
        for field in &session.variant.fields {
            let name = &field.terraform_name;
            let (FieldSource::Directive(key), Some(attribute)) =
                (&field.source, session.engine.block().attributes.get(name))
            else {
                continue;
            };
            let given = self.object.annotation(key).map(Into::into);
            let given = given
                .or_else(|| field.default.as_deref().cloned())
                .unwrap_or_default();
            if let Ok(value) = attribute.ty.value_from_json(&given, JsonForm::Plain) {
                attributes.insert(name.clone(), value);
            }
        }
        instance
    }

    async fn release(&mut self) -> Outcome<Progress> {
        let api = &self.runtime.api;
        self.records = Default::default();
        api.delete(&record::address(self.runtime, self.address))
            .await
            .during(Step::Save)?;
        self.object.reset_to(self.object.stored.clone());
        match self
            .edit_object(&|object| set_finalizer(object, FINALIZER, false))
            .await
        {
            Err(ApiError::NotFound(_)) => {}
            outcome => outcome.during(Step::Save)?,
        }
        self.runtime.claims.evict(&self.holder());
        // Under Crossplane this is not allowed, and garbage collection does it.
        _ = api
            .delete(&usage::address_of(self.kind.plugin, &self.object.json))
            .await;
        if let Some(time) =
            text_at(&self.object.json, "/metadata/deletionTimestamp").and_then(time_since)
        {
            self.runtime
                .metrics
                .deletion
                .observe(&self.kind.definition, time);
        }
        Ok(Progress::Released)
    }
}
