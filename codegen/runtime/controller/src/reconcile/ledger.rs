//! All that is stored of one object: the object itself, and its record.
//!
//! The record is read after the object and written before it, so it is never the older. Nothing is
//! written that has not changed.

use serde_json::Value as Json;
use support::Condition;
use support::glue::EXTERNAL_NAME;
use support::glue::descriptor::{Identity, Naming};

use super::context::Context;
use super::failure::{During, Outcome, Reason, Step};
use super::marks::{Attempt, Binding};
use crate::backoff::backoff;
use crate::cluster::{ApiError, annotation, conditions, finalizers_of, remove, uid_of};
use crate::state::{Handover, Holder, IMPORTED_FROM, Loaded, Record};
use crate::values::is_hollow;

/// How often a write is redone on a newer version before it counts as failed.
const CONFLICTS: usize = 5;

pub struct Ledger<'a> {
    cx: Context<'a>,
    /// With this pass's changes to its metadata and status.
    pub object: Json,
    /// As the API server last gave it.
    pub stored: Json,
    /// The record of the resource that the object names, with this pass's changes.
    pub record: Option<Record>,
    /// The `Synced` condition that the object had when the pass began.
    pub synced_at_start: Json,
    /// Someone changed the object during the pass, which therefore did not act on what it now says.
    pub was_edited: bool,
    /// What the Secret holds, which may be of a resource that the object has left.
    loaded: Option<Loaded>,
}

impl<'a> Ledger<'a> {
    pub fn new(cx: Context<'a>, object: Json) -> Self {
        Self {
            cx,
            synced_at_start: conditions::find(&object, Condition::SYNCED)
                .cloned()
                .unwrap_or_default(),
            was_edited: false,
            stored: object.clone(),
            object,
            record: None,
            loaded: None,
        }
    }

    pub fn uid(&self) -> &str {
        uid_of(&self.stored)
    }

    pub fn holder(&self) -> Holder {
        Holder {
            address: self.cx.address.clone(),
            uid: self.uid().into(),
        }
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        annotation(&self.object, key)
    }

    pub fn external_name(&self) -> Option<&str> {
        self.annotation(EXTERNAL_NAME)
    }

    /// The binding, unless the external name has been edited since.
    pub fn binding(&self) -> Option<Binding> {
        Binding::of(&self.object).filter(|it| it.goes_with(self.external_name()))
    }

    pub fn has_observation(&self) -> bool {
        self.object["status"]["atProvider"].is_object()
    }

    pub fn remove_observation(&mut self) {
        remove(&mut self.object, "/status", "atProvider");
    }

    /// The record as this pass found it or last wrote it, whichever resource it is of.
    pub fn stored_record(&self) -> Option<&Record> {
        self.loaded.as_ref().map(|it| &it.record)
    }

    pub async fn load_record(&mut self) -> Outcome<()> {
        if self.is_untouched() {
            return Ok(());
        }
        let loaded = self.cx.runtime.store.load(self.cx.address).await;
        self.loaded = loaded.during(Step::Initialize)?;
        let attempt = Attempt::of(&self.object);
        let is_current = |record: &&Record| match (&attempt, self.external_name()) {
            // Any other is of the resource before the one whose outcome is unknown.
            (Some(attempt), _) => record.attempt.as_ref() == Some(&attempt.id),
            (None, Some(name)) => record.answers_to(name) || self.is_its_chosen_name(name, record),
            (None, None) => {
                let is_restored =
                    |it: Binding| it.attempt.is_some() && it.attempt == record.attempt;
                record.uid == self.uid() || self.binding().is_some_and(is_restored)
            }
        };
        self.record = self.stored_record().filter(is_current).cloned();
        Ok(())
    }

    /// A new API version may name a resource by its chosen name, where the last named it by its ID.
    fn is_its_chosen_name(&self, name: &str, record: &Record) -> bool {
        let identity = self.cx.variant(&self.object).map(|it| &it.identity);
        let has_it =
            |it: &Identity| it.naming == Naming::User && record.state.attributes[&it.field] == name;
        record.uid == self.uid() && identity.is_ok_and(has_it)
    }

    /// Whether nothing has ever been done for the object, so that no record can be its own.
    fn is_untouched(&self) -> bool {
        let object = &self.object;
        object["status"].is_null()
            && finalizers_of(object).is_empty()
            && self.external_name().is_none()
            && Attempt::of(object).is_none()
            && Binding::of(object).is_none()
            && !self.cx.runtime.store.index.knows(self.cx.address)
    }

    /// Writes the record if it changed, and unless someone else has.
    pub async fn save_record(&mut self) -> Outcome<()> {
        let Some(record) = &self.record else {
            return Ok(());
        };
        // A write whose reply is lost may have landed, so the claim counts from here on.
        self.note_in_index();
        if !self
            .stored_record()
            .is_some_and(|stored| self.says_no_more(record, stored))
        {
            let saved = self
                .cx
                .runtime
                .store
                .save(self.cx.address, record, self.loaded.as_ref());
            self.loaded = Some(saved.await.during(Step::Save)?);
        }
        Ok(())
    }

    /// A first read changes little, and the status shows that it happened.
    fn says_no_more(&self, record: &Record, stored: &Record) -> bool {
        if record == stored {
            return true;
        }
        let mut as_stored = record.clone();
        as_stored.is_unseen |= stored.is_unseen && self.has_observation();
        if are_alike(&record.state.attributes, &stored.state.attributes) {
            as_stored
                .state
                .attributes
                .clone_from(&stored.state.attributes);
        }
        as_stored == *stored
    }

    fn note_in_index(&self) {
        let store = &self.cx.runtime.store;
        if let Some(record) = self.record.as_ref().filter(|it| it.uid == self.uid()) {
            store.index.keep(
                &self.holder(),
                record.claim.as_ref(),
                &store.targets_of(record),
            );
        }
    }

    pub async fn delete_record(&mut self) -> Outcome<()> {
        let store = &self.cx.runtime.store;
        self.record = None;
        let deleted = store.delete(self.cx.address).await;
        deleted.during(Step::Save)?;
        self.loaded = None;
        store.index.evict(&self.holder());
        if self.annotation(IMPORTED_FROM).is_some() {
            self.drop_handover().await;
        }
        Ok(())
    }

    /// One that stays is only litter: an object that has taken its resource never reads it.
    pub async fn drop_handover(&self) {
        let address = Handover::address(&self.cx.runtime.namespace, self.cx.address);
        _ = self.cx.runtime.api.delete(&address).await;
    }

    /// Writes the object's metadata and spec if they changed, and unless someone else has written.
    ///
    /// After a failure the changes are gone.
    pub async fn save_object(&mut self) -> Result<(), ApiError> {
        if ["metadata", "spec"]
            .iter()
            .all(|part| self.object[part] == self.stored[part])
        {
            return Ok(());
        }
        // The server would drop the status, which may be large.
        let status = self.object["status"].take();
        let written = self
            .cx
            .runtime
            .api
            .replace(self.cx.address, &self.object)
            .await;
        self.object["status"] = status;
        match written {
            Ok(stored) => self.reset_to(stored),
            Err(error) => {
                self.reset_to(self.stored.clone());
                return Err(error);
            }
        }
        Ok(())
    }

    /// Makes an edit to the latest version of the object, whoever wrote that.
    pub async fn edit_object(
        &mut self,
        edit: &(impl Fn(&mut Json) + Sync),
    ) -> Result<(), ApiError> {
        let mut conflicts = 0;
        loop {
            edit(&mut self.object);
            match self.save_object().await {
                Err(ApiError::Conflict(_)) if conflicts < CONFLICTS => conflicts += 1,
                outcome => return outcome,
            }
            self.reload_object().await?;
        }
    }

    /// The same, for an edit that must not be lost. It is tried for as long as it may succeed.
    pub async fn insist(&mut self, edit: &(impl Fn(&mut Json) + Sync)) -> Result<(), ApiError> {
        let (mut outcome, mut failures) = (self.edit_object(edit).await, 0);
        while is_open(&outcome) {
            failures += 1;
            tokio::time::sleep(backoff(failures) / 8).await;
            outcome = match self.reload_object().await {
                Ok(()) => self.edit_object(edit).await,
                Err(error) => Err(error),
            };
        }
        outcome
    }

    pub async fn reload_object(&mut self) -> Result<(), ApiError> {
        let latest = self.cx.runtime.api.get(self.cx.address).await?;
        let latest = latest.filter(|latest| uid_of(latest) == self.uid());
        let gone = || ApiError::NotFound(format!("{} no longer exists", self.cx.address));
        let latest = latest.ok_or_else(gone)?;
        self.was_edited |= asked_of(&latest) != asked_of(&self.stored);
        self.reset_to(latest);
        Ok(())
    }

    /// Saves what an apply returned: the record, and an edit to the object.
    ///
    /// Either is enough to find the resource again. So this returns only when one is written, and
    /// the other is written or refused.
    pub async fn persist(&mut self, edit: impl Fn(&mut Json) + Sync) -> Outcome<()> {
        self.note_in_index();
        let mut record = self.put_record().await;
        let mut object = self.edit_object(&edit).await;
        let mut failures = 0;
        while is_open(&record) || is_open(&object) || record.is_err() && object.is_err() {
            failures += 1;
            let external_name = self
                .record
                .as_ref()
                .and_then(|it| it.external_name.as_deref());
            tracing::warn!(object = %self.cx.address, external_name, "the result of an apply is not saved yet");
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

    async fn put_record(&mut self) -> Result<(), ApiError> {
        if let Some(record) = &self.record {
            let written =
                self.cx
                    .runtime
                    .store
                    .overwrite(self.cx.address, record, self.loaded.as_ref());
            self.loaded = Some(written.await?);
        }
        Ok(())
    }

    /// Writes the status if it changed, and unless someone else has written the object.
    pub async fn save_status(&mut self) -> Result<(), ApiError> {
        if self.object["status"] == self.stored["status"] {
            return Ok(());
        }
        let mut wanted = self.stored.clone();
        wanted["status"] = self.object["status"].clone();
        let written = self
            .cx
            .runtime
            .api
            .replace_status(self.cx.address, &wanted)
            .await?;
        self.take_status_write(written);
        Ok(())
    }

    /// Goes on from a write of the status alone, and keeps this pass's changes.
    pub fn take_status_write(&mut self, written: Json) {
        for key in ["resourceVersion", "managedFields"] {
            if let Some(value) = written["metadata"].get(key) {
                self.object["metadata"][key] = value.clone();
            }
        }
        self.stored = written;
    }

    /// Takes what the API server has, and keeps this pass's status.
    fn reset_to(&mut self, stored: Json) {
        self.cx.reader.saw(&stored);
        let status = self.object["status"].take();
        self.object = stored.clone();
        self.object["status"] = status;
        self.stored = stored;
    }
}

/// The parts of an object that a pass acts on.
fn asked_of(object: &Json) -> [&Json; 5] {
    let metadata = &object["metadata"];
    let of_metadata =
        ["annotations", "labels", "finalizers", "deletionTimestamp"].map(|it| &metadata[it]);
    let [annotations, labels, finalizers, deleted] = of_metadata;
    [&object["spec"], annotations, labels, finalizers, deleted]
}

fn is_open(outcome: &Result<(), ApiError>) -> bool {
    matches!(
        outcome,
        Err(ApiError::Unavailable(_) | ApiError::Throttled | ApiError::Conflict(_))
    )
}

/// Whether two states differ only where one has null and the other something empty.
fn are_alike(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| are_alike(a, b)))
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && std::iter::zip(a, b).all(|(a, b)| are_alike(a, b))
        }
        (Json::Null, other) | (other, Json::Null) => is_hollow(other),
        _ => a == b,
    }
}
