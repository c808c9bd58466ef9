//! The connection Secret.

use serde_json::{Value as Json, json};
use support::ConnectionDetails;
use support::glue::{Action, JsonMap};
use tfplugin::Instance;

use super::failure::{During, Failure, Outcome, Step};
use super::observe::plain;
use super::{Pass, Session};
use crate::cluster::{Address, SECRETS, controlled_by, secret, text_at};

impl Pass<'_> {
    pub(super) fn connection_address(&self) -> Option<Address> {
        let reference = |key| text_at(&self.object.json["spec"]["writeConnectionSecretToRef"], key);
        let namespace = match &*self.address.namespace {
            "" => reference("/namespace")?,
            own => own,
        };
        Some(Address::new(&SECRETS, namespace, reference("/name")?))
    }

    /// Whether a Secret is this object's, a namesake's from before a restore, or nobody's.
    pub(super) fn may_write(&self, secret: &Json) -> bool {
        let mut owners = secret["metadata"]["ownerReferences"]
            .as_array()
            .into_iter()
            .flatten();
        let is_namesake = |owner: &Json| {
            let group = text_at(owner, "/apiVersion").and_then(|it| it.split('/').next());
            group == Some(self.kind.definition.group)
                && owner["kind"] == self.kind.definition.kind
                && owner["name"] == *self.address.name
        };
        match owners.find(|owner| owner["controller"] == true) {
            Some(owner) => is_namesake(owner),
            None => secret["type"] == ConnectionDetails::SECRET_TYPE,
        }
    }

    /// An importer may make secrets up, so its state is published only once a plan has accepted it.
    pub(super) fn is_vetted(&self, session: Session<'_>) -> bool {
        let was_planned = self
            .records
            .current
            .as_ref()
            .is_some_and(|it| it.applied.is_some());
        was_planned || !session.policies.allow(Action::Update)
    }

    pub(super) async fn publish(
        &mut self,
        session: Session<'_>,
        instance: &Instance,
    ) -> Outcome<()> {
        let Some(address) = self
            .connection_address()
            .filter(|_| self.is_vetted(session))
        else {
            return Ok(());
        };
        let mut data = self.connection_data(session, instance)?;
        let stored = self.reader.read(&address).await.during(Step::Publish)?;
        if stored
            .as_ref()
            .is_some_and(|stored| !self.may_write(stored))
        {
            let text = format!(
                "{address} belongs to something else; name another in spec.writeConnectionSecretToRef"
            );
            return Err(Failure::new(Step::Publish, text));
        }
        let mut wanted = stored.clone().unwrap_or_else(|| address.blank());
        // An imported state lacks what only the create returned, and the Secret may still have it.
        if self
            .records
            .current
            .as_ref()
            .is_some_and(|it| it.is_partial)
        {
            for (key, value) in wanted["data"].as_object().into_iter().flatten() {
                if data.get(key).is_none_or(|new| new == "") {
                    data.insert(key.clone(), value.clone());
                }
            }
        }
        if !data.is_empty() || !wanted["data"].is_null() {
            wanted["data"] = data.into();
        }
        let owners = wanted["metadata"]["ownerReferences"]
            .as_array()
            .into_iter()
            .flatten();
        if !owners
            .clone()
            .any(|owner| owner["uid"] == self.object.uid())
        {
            let others = owners.filter(|owner| owner["controller"] != true).cloned();
            let all: Vec<Json> = others.chain([controlled_by(&self.object.json)]).collect();
            wanted["metadata"]["ownerReferences"] = all.into();
        }
        let written = match stored {
            Some(stored) if stored == wanted => return Ok(()),
            Some(_) => self.runtime.api.replace(&address, &wanted).await,
            None => {
                wanted["type"] = ConnectionDetails::SECRET_TYPE.into();
                self.runtime.api.create(&address, &wanted).await
            }
        };
        self.reader.saw(&written.during(Step::Publish)?);
        Ok(())
    }

    /// In base64.
    fn connection_data(&self, session: Session<'_>, instance: &Instance) -> Outcome<JsonMap> {
        let state = plain(&instance.state);
        let details = session
            .variant
            .connection_details_with(&state, &session.config.public);
        let mut details = details.expose().clone();
        if let Some(hooks) = self.hooks {
            hooks
                .connection_details(&self.object.json, &state, &mut details)
                .during(Step::Publish)?;
        }
        Ok(details
            .into_iter()
            .map(|(key, value)| (key, json!(secret::encode(value))))
            .collect())
    }
}
