//! Finding the resource: from the record, else from the status, else by its import ID or its name.

use serde_json::Value as Json;
use support::glue::descriptor::{Field, FieldSource, Naming};
use support::glue::{Action, ConnectionDetails, Error, Id, JsonMap, State, Subject, ValueExpr};
use tfplugin::{Instance, JsonForm, Step as PathStep, Value};

use super::absence::unknown_outcome;
use super::failure::{During, Failure, Outcome, Step};
use super::object::{SUCCEEDED, annotation, remove_observation};
use super::{Pass, Session};
use crate::claims::LOCATORS;
use crate::cluster::is_being_deleted;

use crate::record::Record;
use crate::terraform::{Stub, copy_at};

pub struct Observed {
    /// `None` if the resource does not exist.
    pub instance: Option<Instance>,
    pub source: Source,
}

/// What said which resource to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Record,
    /// The record is lost, and the status shows that the object had the resource.
    Status,
    /// Only the name or ID, which someone else's resource may have.
    Name,
}

impl Pass<'_> {
    pub(super) async fn observe(&mut self, session: Session<'_>) -> Outcome<Observed> {
        // A restored object inherits a record only along with its configuration.
        let (uid, config) = (self.object.uid(), &session.config.place.config);
        self.records
            .current
            .take_if(|it| it.uid != uid && it.last_seen.config != *config);
        if let Some(record) = self.records.current.clone() {
            let instance = self.refresh(session, &record).await?;
            return Ok(Observed {
                instance,
                source: Source::Record,
            });
        }
        if self.has_moved_during_create(session).await? {
            return Err(unknown_outcome());
        }
        let mut source = Source::Name;
        if let Some(state) = self.state_from_status(session).await? {
            source = Source::Status;
            self.learn_secrets(session, &state);
            let known = Instance {
                state,
                ..Instance::default()
            };
            let instance = session.engine.read(&known).await.during(Step::Observe)?;
            if instance.is_some() {
                return Ok(Observed { instance, source });
            }
        } else {
            remove_observation(&mut self.object.json);
        }
        let object = self.object.json.clone();
        let instance = match self.import_id_of(session, object).await? {
            Some(id) => self.find(session, &id).await?,
            None if self.object.has_pending_create() || self.may_adopt(session) => {
                self.find_own_namesake(session).await?
            }
            // The create looks for a namesake, once it has claimed the name.
            None => None,
        };
        Ok(Observed { instance, source })
    }

    async fn refresh(
        &mut self,
        session: Session<'_>,
        record: &Record,
    ) -> Outcome<Option<Instance>> {
        let (engine, stored) = (session.engine, &record.state);
        let refused = |text: String| Err(Failure::new(Step::Observe, text).needs_a_person());
        if stored.terraform_type != engine.resource.name {
            return refused(format!(
                "spec.forProvider.location now picks `{}`, and the resource is a `{}`; change it back",
                engine.resource.name, stored.terraform_type
            ));
        }
        if stored.schema_version > engine.resource.schema.version {
            return refused(format!(
                "the state has schema version {}, which is newer than this provider's {}; \
                 run the release that wrote it, or a later one",
                stored.schema_version, engine.resource.schema.version
            ));
        }
        self.learn_secrets_of(session, &stored.attributes);
        let known = engine.load(stored).await.during(Step::Observe)?;
        if session.variant.hints.unreadable {
            return Ok(Some(known));
        }
        let mut now = engine.read(&known).await.during(Step::Observe)?;
        if let Some(now) = &mut now {
            keep_unreadable(
                &session.variant.fields,
                &mut now.state,
                &known.state,
                &mut Vec::new(),
            );
            // The same sets in another order are no reason to write.
            if now.state == known.state {
                now.state = known.state;
            }
        }
        Ok(now)
    }

    /// The state that the status stands for, if that is of the resource that the object names.
    async fn state_from_status(&mut self, session: Session<'_>) -> Outcome<Option<Value>> {
        if !self.object.has_observation() || self.object.has_pending_create() {
            return Ok(None);
        }
        let details = self.published_details().await?;
        let subject = self.subject()?;
        let state = subject
            .recovered_state(session.inputs, &details)
            .during(Step::Observe)?;
        let state = state.filter(|state| is_named(subject, session, state));
        Ok(state.and_then(|state| session.engine.value(state.expose()).ok()))
    }

    /// The import ID of `object`, if it has one yet.
    pub(super) async fn import_id_of(
        &mut self,
        session: Session<'_>,
        mut object: Json,
    ) -> Outcome<Option<String>> {
        let descriptor = self.descriptor;
        let id_of = |object: &Json| Subject::new(descriptor, object)?.import_id(session.inputs);
        let mut id = id_of(&object);
        // A plan shows the parts that the provider would fill in, such as a default project.
        let is_template = matches!(session.variant.identity.import_id, ValueExpr::Expand(..));
        if is_template && session.policies.allow(Action::Create) && !matches!(id, Ok(Id::Known(_)))
        {
            match self.plan_create(session).await {
                Ok((_, planned)) => {
                    let observation = session
                        .variant
                        .observation(&plain(&planned.instance.state), None);
                    object["status"]["atProvider"] = observation.during(Step::Observe)?;
                    id = id_of(&object);
                }
                Err(_) if is_being_deleted(&object) => {}
                Err(failure) => return Err(failure),
            }
        }
        let must_look = annotation(&object, support::glue::EXTERNAL_NAME).is_some()
            || !session.policies.allow(Action::Create);
        match id {
            Ok(Id::Known(id)) => Ok(Some(id)),
            Ok(Id::NotCreated) => Ok(None),
            Err(Error::Missing(_)) if !must_look => Ok(None),
            Err(Error::Missing(part)) => {
                let text =
                    format!("the resource cannot be looked up: its ID needs a value for `{part}`");
                Err(Failure::new(Step::Observe, text))
            }
            Err(error) => Err(error).during(Step::Observe),
        }
    }

    pub(super) async fn find(
        &mut self,
        session: Session<'_>,
        id: &str,
    ) -> Outcome<Option<Instance>> {
        let stub = self.stub(session, id);
        stub.iter()
            .for_each(|stub| self.learn_secrets(session, stub));
        let found = match stub {
            Some(stub) if session.variant.identity.skip_import => {
                session.engine.read_stub(stub).await
            }
            stub => {
                let has_own_id = session.variant.identity.field == "id"
                    && self.object.annotation(SUCCEEDED).is_some()
                    && self.object.stored_name() == Some(id)
                    && !self.records.has_stored();
                let stub = stub.map(|state| Stub { state, has_own_id });
                session.engine.find(id, &self.location(session), stub).await
            }
        };
        found.during(Step::Observe)
    }

    /// Where the spec says that the resource is.
    pub(super) fn location(&self, session: Session<'_>) -> JsonMap {
        let mut location = JsonMap::new();
        for field in session
            .variant
            .fields
            .iter()
            .filter(|it| it.source == FieldSource::Spec)
        {
            let value = &self.object.json["spec"]["forProvider"][&field.json_name];
            if LOCATORS.contains(&field.terraform_name.as_str()) && value.is_string() {
                location.insert(field.terraform_name.clone(), value.clone());
            }
        }
        location
    }

    /// The state that the resource would have if it were as the spec says, less its secrets.
    pub(super) fn stub(&self, session: Session<'_>, id: &str) -> Option<Value> {
        let arguments = self.subject().ok()?.arguments(session.inputs).ok()?;
        let mut attributes = arguments.expose().as_object()?.clone();
        let block = session.engine.block();
        // A secret must show as a change later, unless the read cannot do without it.
        attributes.retain(|name, _| {
            let is_hidden = |it: &tfplugin::Attribute| {
                it.write_only || it.sensitive && it.presence != tfplugin::Presence::Required
            };
            !block.attributes.get(name).is_some_and(is_hidden)
        });
        if block.attributes.contains_key("id") {
            attributes.insert("id".into(), id.into());
        }
        session.engine.value(&attributes.into()).ok()
    }

    pub(super) fn learn_secrets(&mut self, session: Session<'_>, value: &Value) {
        self.learn_secrets_of(session, &value.to_json(JsonForm::Plain));
    }

    pub(super) fn learn_secrets_of(&mut self, session: Session<'_>, attributes: &Json) {
        for secret in session.variant.expose_secrets(attributes) {
            self.secrets.add(&secret);
        }
    }

    async fn published_details(&self) -> Outcome<ConnectionDetails> {
        let Some(address) = self.connection_address() else {
            return Ok(ConnectionDetails::default());
        };
        let secret = self.runtime.api.get(&address).await.during(Step::Observe)?;
        let secret = secret.filter(|secret| self.may_write(secret));
        Ok(secret
            .as_ref()
            .map(ConnectionDetails::from_secret)
            .unwrap_or_default())
    }
}

/// A state as the glue takes it.
pub fn plain(state: &Value) -> State {
    match state.to_json(JsonForm::Plain) {
        Json::Object(attributes) => State::from_values(attributes),
        _ => State::from_values(Default::default()),
    }
}

/// Whether a state is of the resource that the object names. A chosen name is not observed, so
/// only the ID can tell.
fn is_named(subject: Subject, session: Session, state: &State) -> bool {
    let Ok(Id::Known(name)) = subject.external_name() else {
        return session.variant.identity.naming == Naming::Provider;
    };
    if session.variant.identity.naming == Naming::Provider {
        return session
            .variant
            .assigned_name(state)
            .is_ok_and(|own| own == Some(name));
    }
    let Some(id) = state.expose()["id"].as_str() else {
        return false;
    };
    ends_in(id, &name)
        || subject
            .import_id(session.inputs)
            .is_ok_and(|own| own == Id::Known(id.into()))
}

/// Whether `name` is the last part of an ID.
pub fn ends_in(id: &str, name: &str) -> bool {
    let rest = id.strip_suffix(name).filter(|_| !name.is_empty());
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ':']))
}

/// Puts back what the provider cannot read, so that an edit to it shows as a change.
fn keep_unreadable(fields: &[Field], now: &mut Value, known: &Value, at: &mut Vec<PathStep>) {
    for field in fields
        .iter()
        .filter(|it| it.unreadable || it.is_single() && it.leaf.is_object())
    {
        let depth = at.len();
        at.push(PathStep::Attribute(field.terraform_name.clone()));
        if field.unreadable {
            copy_at(now, known, at);
        } else {
            at.extend(field.layers.iter().map(|_| PathStep::Index(0)));
            keep_unreadable(&field.fields, now, known, at);
        }
        at.truncate(depth);
    }
}
