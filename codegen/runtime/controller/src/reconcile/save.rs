//! Reading the record, and writing it and the object.

use serde_json::Value as Json;
use support::glue::EXTERNAL_NAME;
use support::glue::descriptor::Naming;

use super::Pass;
use super::failure::{Cause, During, Failure, Outcome, Step};
use super::object::{ATTEMPT, SUCCEEDED, annotate, mark_outcome, remove_observation};
use crate::cluster::{ApiError, uid_of, version_of};
use crate::queue::backoff;
use crate::record::{self, Record};

/// How often a write is redone on a newer version before it counts as failed.
const CONFLICTS: usize = 5;

#[derive(Default)]
pub struct Records {
    /// The record of the resource that the object names, with this pass's changes.
    pub current: Option<Record>,
    /// What the Secret holds, which may be of a resource that the object has left.
    stored: Option<Record>,
    /// The Secret's, if it exists.
    version: Option<String>,
}

impl Pass<'_> {
    /// The record is read after the object and written before it, so it is never the older.
    pub(super) async fn load_record(&mut self) -> Outcome<()> {
        let address = record::address(self.runtime, self.address);
        let Some(secret) = self
            .runtime
            .api
            .get(&address)
            .await
            .during(Step::Initialize)?
        else {
            return Ok(());
        };
        let record = Record::from_secret(&secret).map_err(|fault| {
            Failure::new(Step::Initialize, format!("the state in {address} {fault}"))
        })?;
        self.records = Records {
            current: None,
            stored: Some(record.clone()),
            version: Some(version_of(&secret).into()),
        };
        let is_own = record.uid == self.object.uid();
        let names_it = match self.object.stored_name() {
            None => is_own,
            name => {
                name == record.external_name.as_deref() || name == record.former_name.as_deref()
            }
        };
        if !names_it {
            if is_own {
                // The external name was edited, so the status too is of another resource.
                remove_observation(&mut self.object.json);
            }
            return Ok(());
        }
        let attempt = self.object.annotation(ATTEMPT);
        if self.object.has_pending_create() {
            if attempt.is_none() || attempt != record.attempt.as_deref() {
                // The record is of the resource before the one whose outcome is unknown.
                return Ok(());
            }
            mark_outcome(&mut self.object.json, SUCCEEDED);
        }
        let mut variants = self.descriptor.variants.iter();
        if let Some(name) = &record.external_name
            && variants.all(|variant| variant.identity.naming == Naming::User)
        {
            annotate(&mut self.object.json, EXTERNAL_NAME, name);
        }
        self.records.current = Some(record);
        Ok(())
    }

    /// Writes the record if it changed, and unless someone else has.
    pub(super) async fn save_record(&mut self) -> Outcome<()> {
        let stored_name = self.object.stored_name();
        let Some(record) = &mut self.records.current else {
            return Ok(());
        };
        if record.external_name.as_deref() == stored_name {
            record.former_name = None;
        }
        if self.records.stored.as_ref() == Some(record) {
            return Ok(());
        }
        let address = record::address(self.runtime, self.address);
        let mut secret = record.to_secret(self.runtime, self.address);
        let written = match &self.records.version {
            Some(version) => {
                secret["metadata"]["resourceVersion"] = version.as_str().into();
                self.runtime.api.replace(&address, &secret).await
            }
            None => self.runtime.api.create(&address, &secret).await,
        };
        self.records.note_written(&written.during(Step::Save)?);
        Ok(())
    }

    /// Writes the object's metadata and spec if they changed, and unless someone else has written.
    ///
    /// After a failure the changes are gone.
    pub(super) async fn save_object(&mut self) -> Result<(), ApiError> {
        if !self.object.has_unsaved_changes() {
            return Ok(());
        }
        let written = self
            .runtime
            .api
            .replace(self.address, &self.object.json)
            .await;
        let stored = written.as_ref().unwrap_or(&self.object.stored).clone();
        self.reader.saw(&stored);
        self.object.reset_to(stored);
        written.map(drop)
    }

    /// Makes an edit to the latest version of the object, whoever wrote that.
    pub(super) async fn edit_object(
        &mut self,
        edit: &(impl Fn(&mut Json) + Sync),
    ) -> Result<(), ApiError> {
        let mut conflicts = 0;
        loop {
            edit(&mut self.object.json);
            match self.save_object().await {
                Err(ApiError::Conflict(_)) if conflicts < CONFLICTS => conflicts += 1,
                outcome => return outcome,
            }
            self.reload_object().await?;
        }
    }

    pub(super) async fn reload_object(&mut self) -> Result<(), ApiError> {
        let latest = self.runtime.api.get(self.address).await?;
        let latest = latest.filter(|latest| uid_of(latest) == self.object.uid());
        let gone = || ApiError::NotFound(format!("{} no longer exists", self.address));
        self.object.reset_to(latest.ok_or_else(gone)?);
        Ok(())
    }

    /// Saves what an apply returned: the record, and an edit to the object.
    ///
    /// Either is enough to find the resource again. So this returns only when one is written, and
    /// the other is written or refused.
    pub(super) async fn persist(&mut self, edit: impl Fn(&mut Json) + Sync) -> Outcome<()> {
        let is_open = |outcome: &Result<(), ApiError>| {
            matches!(
                outcome,
                Err(ApiError::Unavailable(_) | ApiError::Conflict(_))
            )
        };
        let mut record = self.put_record().await;
        let mut object = self.edit_object(&edit).await;
        let mut failures = 0;
        while is_open(&record) || is_open(&object) || record.is_err() && object.is_err() {
            failures += 1;
            let name = self
                .records
                .current
                .as_ref()
                .and_then(|it| it.external_name.as_deref());
            tracing::warn!(object = %self.address, external_name = name, "the result of an apply is not saved yet");
            tokio::time::sleep(backoff(failures) / 8).await;
            if record.is_err() {
                record = self.put_record().await;
            }
            if object.is_err() {
                object = self.edit_object(&edit).await;
            }
        }
        record.and(object).map_err(|error| error.at(Step::Save))
    }

    /// Writes the record over whatever is there.
    async fn put_record(&mut self) -> Result<(), ApiError> {
        let Some(record) = &self.records.current else {
            return Ok(());
        };
        let (api, address) = (
            &self.runtime.api,
            record::address(self.runtime, self.address),
        );
        let secret = record.to_secret(self.runtime, self.address);
        let created = match self.records.version {
            None => Some(api.create(&address, &secret).await),
            Some(_) => None,
        };
        let written = match created {
            None | Some(Err(ApiError::Conflict(_))) => api.put(&address, &secret).await?,
            Some(created) => created?,
        };
        self.records.note_written(&written);
        Ok(())
    }
}

impl Records {
    pub fn has_stored(&self) -> bool {
        self.stored.is_some()
    }

    fn note_written(&mut self, secret: &Json) {
        self.stored = self.current.clone();
        self.version = Some(version_of(secret).into());
    }
}
