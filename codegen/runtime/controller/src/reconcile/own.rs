//! Whether a resource that was found is the object's own, and making it so.

use serde_json::{Value as Json, json};
use support::Condition;
use support::glue::descriptor::{Field, Naming, Presence};
use support::glue::{Action, EXTERNAL_NAME, Id, Policies, State, Subject, ValueExpr};
use tfplugin::Instance;

use super::failure::{During, Failure, Outcome, Step};
use super::object::{FINALIZER, SUCCEEDED, annotate, annotation, mark_outcome};
use super::observe::{Source, ends_in, plain};
use super::{Pass, Session};
use crate::claims::{Claim, Holder};
use crate::cluster::{conditions, set_finalizer, text_at, uid_of};
use crate::record::{FORMAT, Record};

/// An object as it is once it has a resource.
pub struct Binding {
    pub object: Json,
    pub name: Option<String>,
    /// `None` for a resource that has no ID.
    pub claim: Option<Claim>,
    /// Two resources of the type cannot have one ID. Some, as random values, all have the same.
    pub is_id_unique: bool,
}

impl Pass<'_> {
    /// Whether the object made the resource, or was told to take it.
    pub(super) fn is_meant(&self, source: Source) -> bool {
        source != Source::Name
            || self.object.stored_name().is_some()
            || self.object.has_pending_create()
    }

    /// Whether the object takes a resource that merely has its name.
    pub(super) fn may_adopt(&self, session: Session<'_>) -> bool {
        self.runtime.options.adopt_existing || !session.policies.allow(Action::Create)
    }

    /// Records a resource on the object, or stops if it is someone else's.
    pub(super) async fn take_ownership(
        &mut self,
        session: Session<'_>,
        instance: &Instance,
        source: Source,
    ) -> Outcome<()> {
        let binding = self.bind(session, instance)?;
        if !self.is_meant(source) && !self.may_adopt(session) {
            return Err(name_is_taken(binding.name));
        }
        let mut claim = None;
        if !only_observes(session.policies) {
            if let Some(rival) = self.rival_for(&binding, source).await? {
                conditions::set(&mut self.object.json, Condition::unavailable());
                return Err(has_another_object(&rival));
            }
            claim = binding.claim;
        }
        if claim.is_none() {
            self.runtime.claims.release(self.address);
        }

        self.object.json = binding.object;
        if self.object.has_pending_create() {
            mark_outcome(&mut self.object.json, SUCCEEDED);
        }
        let known = self.records.current.take();
        let is_new = known.is_none();
        let mut record = known.unwrap_or_else(|| self.record_of_found(session, instance));
        record.uid = self.object.uid().into();
        record.state = session.engine.store(instance);
        record.last_seen = session.config.place.clone();
        record.is_unseen = false;
        record.claim = claim;
        let is_renamed = self.rename(&mut record, binding.name);
        self.records.current = Some(record);

        self.guard(session).await?;
        if is_new || is_renamed {
            // Without the finalizer, a deleted object would leave its record behind.
            self.save_finalizer().await?;
            self.save_record().await?;
        }
        self.save_object().await.during(Step::Save)?;
        self.set_readiness()
    }

    /// Adds the finalizer, and keeps the configuration for as long as the object needs it.
    pub(super) async fn guard(&mut self, session: Session<'_>) -> Outcome<()> {
        set_finalizer(&mut self.object.json, FINALIZER, true);
        let (api, config) = (&self.runtime.api, &session.config.address);
        let usage = self
            .runtime
            .usages
            .record(api, self.kind.plugin, &self.object.json, config);
        usage.await.during(Step::Connect)
    }

    /// Saves the finalizer alone, and keeps the other changes for later.
    async fn save_finalizer(&mut self) -> Outcome<()> {
        let mut changed = std::mem::replace(&mut self.object.json, self.object.stored.clone());
        set_finalizer(&mut self.object.json, FINALIZER, true);
        self.save_object().await.during(Step::Save)?;
        for key in ["resourceVersion", "managedFields"] {
            changed["metadata"][key] = self.object.stored["metadata"][key].clone();
        }
        self.object.json = changed;
        Ok(())
    }

    /// Gives a record another name, and says whether the annotation has to follow.
    pub(super) fn rename(&self, record: &mut Record, name: Option<String>) -> bool {
        let stored = self.object.stored_name();
        let is_behind = stored.is_some() && stored != name.as_deref();
        if is_behind {
            record.former_name = stored.map(String::from);
        }
        record.external_name = name;
        is_behind
    }

    /// It cannot fail on a state's content, since a new resource's ID must be saved.
    pub(super) fn name_of(&self, session: Session<'_>, state: &State) -> Option<String> {
        let named = || match self.subject().ok()?.external_name().ok()? {
            Id::Known(name) => Some(name),
            Id::NotCreated => None,
        };
        let assigned = session.variant.assigned_name(state).ok().flatten();
        assigned
            .or_else(|| self.records.current.as_ref()?.external_name.clone())
            .or_else(named)
    }

    pub(super) fn bind(&mut self, session: Session<'_>, instance: &Instance) -> Outcome<Binding> {
        let (variant, state) = (session.variant, plain(&instance.state));
        self.learn_secrets_of(session, state.expose());
        let forms = &self.runtime.id_forms;
        forms.learn(&session.config.address, variant, state.expose());
        let name = self.name_of(session, &state);
        let mut object = self.object.json.clone();
        if let Some(name) = &name {
            annotate(&mut object, EXTERNAL_NAME, name);
        }
        let location = text_at(&object, "/spec/forProvider/location");
        let mut observation = variant
            .observation(&state, location)
            .during(Step::Observe)?;
        self.secrets.scrub(&mut observation, &self.public_part());
        object["status"]["atProvider"] = observation;

        let id = self.observed_id(session, &object).or_else(|| name.clone());
        let mut inputs = variant
            .fields
            .iter()
            .filter(|it| it.presence != Presence::ReadOnly && it.terraform_name != "id");
        let is_in_id = |field: &Field| match (&id, state.expose()[&field.terraform_name].as_str()) {
            (Some(id), Some(value)) => {
                id == value || field.presence == Presence::Required && ends_in(id, value)
            }
            _ => false,
        };
        let is_id_unique = variant.identity.naming == Naming::User
            || matches!(variant.identity.import_id, ValueExpr::Expand(..))
            || inputs.any(is_in_id);
        let claim = id.map(|id| {
            Claim::new(
                variant,
                &id,
                session.config.identity.clone(),
                state.expose(),
            )
        });
        Ok(Binding {
            object,
            name,
            claim,
            is_id_unique,
        })
    }

    /// The import ID that the resource has, whichever an edited spec asks for.
    fn observed_id(&self, session: Session<'_>, object: &Json) -> Option<String> {
        let mut as_observed = object.clone();
        for (key, value) in object["status"]["atProvider"].as_object()? {
            as_observed["spec"]["forProvider"][key] = value.clone();
        }
        match Subject::new(self.descriptor, &as_observed)
            .ok()?
            .import_id(session.inputs)
        {
            Ok(Id::Known(id)) => Some(id),
            Ok(Id::NotCreated) | Err(_) => None,
        }
    }

    /// What anyone who can read the object knows already.
    pub(super) fn public_part(&self) -> Json {
        let object = &self.object.json;
        json!([
            object["spec"],
            object["metadata"]["name"],
            annotation(object, EXTERNAL_NAME)
        ])
    }

    /// Claims a resource, and gives the object that has it already, if there is one.
    pub(super) async fn rival_for(
        &self,
        binding: &Binding,
        source: Source,
    ) -> Outcome<Option<Holder>> {
        let Some(claim) = &binding.claim else {
            return Ok(None);
        };
        let had_it = match (&self.records.current, source) {
            (Some(record), _) => record.claim.is_some() && record.uid == self.object.uid(),
            (None, source) => source == Source::Status && !binding.is_id_unique,
        };
        if had_it {
            self.runtime.claims.keep(&self.holder(), claim);
            return Ok(None);
        }
        self.claim(claim).await
    }

    pub(super) async fn claim(&self, claim: &Claim) -> Outcome<Option<Holder>> {
        while let Some(rival) = self.runtime.claims.take(&self.holder(), claim) {
            let object = self
                .reader
                .read(&rival.address)
                .await
                .during(Step::Observe)?;
            if object.is_some_and(|object| uid_of(&object) == rival.uid) {
                return Ok(Some(rival));
            }
            self.runtime.claims.evict(&rival);
        }
        Ok(None)
    }

    pub(super) fn holder(&self) -> Holder {
        Holder {
            address: self.address.clone(),
            uid: self.object.uid().into(),
        }
    }

    /// The record of a resource that has just been made.
    pub(super) fn new_record(&self, session: Session<'_>, instance: &Instance) -> Record {
        Record {
            format: FORMAT,
            uid: self.object.uid().into(),
            state: session.engine.store(instance),
            external_name: None,
            former_name: None,
            attempt: None,
            is_partial: false,
            is_unseen: false,
            stated: None,
            is_late_initialized: false,
            has_settled: false,
            applied: None,
            write_only: Default::default(),
            last_seen: session.config.place.clone(),
            claim: None,
        }
    }

    /// Whoever made the resource, what the spec leaves out is kept: its history is not known.
    fn record_of_found(&self, session: Session<'_>, instance: &Instance) -> Record {
        Record {
            is_partial: true,
            stated: Some(Default::default()),
            // Fields that were removed from the spec since then must not come back.
            is_late_initialized: conditions::holds(&self.object.stored, Condition::SYNCED)
                && self.object.stored["status"]["atProvider"]["id"]
                    == self.object.json["status"]["atProvider"]["id"]
                && self.object.annotation(SUCCEEDED).is_some(),
            ..self.new_record(session, instance)
        }
    }

    pub(super) fn set_readiness(&mut self) -> Outcome<()> {
        let is_ready = match self.hooks {
            Some(hooks) => hooks.is_ready(&self.object.json).during(Step::Observe)?,
            None => true,
        };
        let condition = if is_ready {
            Condition::available()
        } else {
            Condition::unavailable()
        };
        conditions::set(&mut self.object.json, condition);
        Ok(())
    }
}

/// Any number of objects may observe one resource.
fn only_observes(policies: Policies) -> bool {
    ![Action::Create, Action::Update, Action::Delete]
        .into_iter()
        .any(|it| policies.allow(it))
}

pub fn name_is_taken(name: Option<String>) -> Failure {
    let name = name.as_deref().unwrap_or("its ID");
    let text = format!(
        "a resource with this name already exists, and this object did not create it; to adopt it, \
         set the annotation {EXTERNAL_NAME} to `{name}`, or else choose another name"
    );
    Failure::new(Step::Create, text).needs_a_person()
}

pub fn has_another_object(rival: &Holder) -> Failure {
    let text = format!(
        "the resource is already managed by {}; choose another name, or set \
         spec.managementPolicies to [Observe], or have that object let go before this one adopts it",
        rival.address
    );
    Failure::new(Step::Observe, text).needs_a_person()
}
