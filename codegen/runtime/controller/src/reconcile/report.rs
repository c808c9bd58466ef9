//! The end of a pass: conditions, events, logs and metrics, and when to look again.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::json;
use support::Condition;
use tokio::time::Instant;

use super::failure::{During, Failure, Outcome, Retry, Step};
use super::object::SUCCEEDED;
use super::{Pass, Progress};
use crate::cluster::{Address, ApiError, EVENTS, conditions, format_time, version_of};
use crate::digest;
use crate::queue::{Next, backoff};

const LONGEST_MESSAGE: usize = 4000;
const SHORTEST_POLL: Duration = Duration::from_secs(1);
const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);
/// A hook's verdict on readiness is asked for again this soon.
const UNREADY_POLL: Duration = Duration::from_secs(10);

impl Pass<'_> {
    /// `None` asks for another pass at once.
    pub(super) async fn report(&mut self, outcome: Outcome<Progress>) -> Option<Next> {
        match outcome {
            Ok(Progress::Applied) => return None,
            Ok(Progress::Released) => return Some(Next::Forget),
            Err(Failure {
                retry: Retry::Silently,
                ..
            }) => return Some(self.after_conflict()),
            _ => {}
        }
        let saved = match self.save_record().await {
            Ok(()) => self.save_object().await.during(Step::Save),
            failed => failed,
        };
        let mut next = match outcome.and_then(|progress| saved.map(|()| progress)) {
            Ok(progress) => self.report_success(progress).await,
            Err(Failure {
                retry: Retry::Silently,
                ..
            }) => return Some(self.after_conflict()),
            Err(failure) => self.report_failure(&failure).await,
        };
        match self.save_status_or_say_why().await {
            Ok(()) => {
                self.memory.conflicts = 0;
                let requested = self
                    .object
                    .annotation("crossplane.io/reconcile-requested-at");
                tracing::debug!(object = %self.address, requested, ?next, "reconciled");
            }
            Err(ApiError::Conflict(_) | ApiError::NotFound(_)) => next = self.after_conflict(),
            Err(error) => {
                let error = self.redacted(&error.to_string());
                tracing::warn!(object = %self.address, error, "cannot save the status");
                self.memory.conflicts += 1;
                next = Next::Retry(backoff(self.memory.conflicts));
            }
        }
        self.memory.is_ready = conditions::holds(&self.object.stored, Condition::READY);
        self.memory.is_synced = conditions::holds(&self.object.stored, Condition::SYNCED);
        Some(next)
    }

    fn after_conflict(&mut self) -> Next {
        self.memory.conflicts += 1;
        self.runtime
            .metrics
            .count_reconcile(&self.kind.definition, "requeue");
        Next::Retry(backoff(self.memory.conflicts) / 20)
    }

    async fn report_success(&mut self, progress: Progress) -> Next {
        self.memory.failures = 0;
        self.runtime
            .metrics
            .count_reconcile(&self.kind.definition, "success");
        if progress == Progress::Paused {
            if self.set_synced(Condition::reconcile_paused()) {
                self.tell("ReconciliationPaused", "Reconciliation is paused")
                    .await;
            }
            return Next::Poll(NEVER);
        }
        self.set_synced(Condition::reconcile_success());
        if let Progress::Waiting(wait) = progress {
            return Next::Retry(wait);
        }
        let mut wait = self.poll_interval().mul_f64(0.95 + fastrand::f64() / 10.0);
        if self.hooks.is_some() && !conditions::holds(&self.object.json, Condition::READY) {
            wait = wait.min(UNREADY_POLL);
        }
        self.memory.next_poll = Some(Instant::now() + wait);
        Next::Poll(wait)
    }

    async fn report_failure(&mut self, failure: &Failure) -> Next {
        self.memory.failures += 1;
        self.runtime
            .metrics
            .count_reconcile(&self.kind.definition, "error");
        let mut message = failure.text.clone();
        if !failure.quoted.is_empty() {
            message = format!("{message}: {}", self.redacted(&failure.quoted));
        }
        message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        if self.set_synced(Condition::reconcile_error(&message)) {
            self.emit("Warning", failure.step.reason(), &message).await;
        }
        Next::Retry(match failure.retry {
            Retry::After(wait) => wait,
            Retry::AtNextPoll => self.poll_interval(),
            Retry::WithBackoff | Retry::WithNewProcess | Retry::Silently => {
                backoff(self.memory.failures)
            }
        })
    }

    /// Says whether that is news.
    fn set_synced(&mut self, condition: Condition) -> bool {
        let object = &mut self.object;
        let old = conditions::find(&object.json, Condition::SYNCED);
        let is_old = old.is_some_and(|old| {
            old["reason"] == condition.reason && old["message"] == json!(condition.message)
        });
        conditions::set(&mut object.json, condition);
        object.json["status"]["observedGeneration"] = object.json["metadata"]["generation"].clone();
        if conditions::find(&object.json, Condition::READY).is_none()
            && object.annotation(SUCCEEDED).is_some()
        {
            conditions::set(&mut object.json, Condition::creating());
        }
        !is_old
    }

    fn redacted(&self, text: &str) -> String {
        let mut secrets = self.secrets.clone();
        secrets.extend(&self.credentials);
        secrets.add_public(&self.object.stored);
        secrets.redact(text)
    }

    /// The object's own interval, else its mapping's, else the flag's.
    pub(super) fn poll_interval(&self) -> Duration {
        let own = self.object.annotation("crossplane.io/poll-interval");
        let own = own.and_then(|text| crate::options::duration(text).ok());
        let hints = self.subject().ok().map(|subject| &subject.variant().hints);
        let options = &self.runtime.options;
        match (
            own,
            hints.and_then(|it| it.reconciliation_interval_in_seconds),
        ) {
            (Some(own), _) => own.max(SHORTEST_POLL).min(options.sync),
            (None, Some(0)) => NEVER,
            (None, Some(seconds)) => Duration::from_secs(seconds.into()),
            (None, None) => options.poll.min(options.sync),
        }
    }

    /// An observation that the CRD refuses must not hide the conditions too.
    async fn save_status_or_say_why(&mut self) -> Result<(), ApiError> {
        let said = match self.save_status().await {
            Err(ApiError::Refused(said)) => said,
            outcome => return outcome,
        };
        let message = format!("cannot save status.atProvider: {}", self.redacted(&said));
        self.object.json["status"] = self.object.stored["status"].clone();
        self.set_synced(Condition::reconcile_error(message));
        self.save_status().await
    }

    pub(super) async fn save_status(&mut self) -> Result<(), ApiError> {
        let object = &mut self.object;
        let fingerprint = |object: &super::Object| {
            Some(digest::of(&(
                &object.json["status"],
                version_of(&object.stored),
            )))
        };
        if object.json["status"] == object.stored["status"]
            || fingerprint(object) == self.memory.written_status
        {
            return Ok(());
        }
        let mut wanted = object.stored.clone();
        wanted["status"] = object.json["status"].clone();
        let written = self
            .runtime
            .api
            .replace_status(self.address, &wanted)
            .await?;
        let ready_before = conditions::find(&object.stored, Condition::READY);
        if ready_before.is_none_or(|it| it["reason"] == "Creating")
            && conditions::holds(&written, Condition::READY)
            && let Some(age) = object.age()
        {
            self.runtime
                .metrics
                .first_readiness
                .observe(&self.kind.definition, age);
        }
        object.reset_to(written);
        self.memory.written_status = fingerprint(object);
        Ok(())
    }

    pub(super) async fn tell(&self, reason: &str, message: &str) {
        self.emit("Normal", reason, message).await;
    }

    /// Logs an event, and sends it. One that is lost is no reason to fail.
    async fn emit(&self, r#type: &str, reason: &str, message: &str) {
        let (object, external_name) = (self.address, self.object.stored_name());
        if r#type == "Warning" {
            tracing::warn!(%object, external_name, reason, "{message}");
        } else {
            tracing::info!(%object, external_name, reason, "{message}");
        }
        let namespace = if object.namespace.is_empty() {
            "default"
        } else {
            &object.namespace
        };
        let prefix =
            object.name[..object.name.floor_char_boundary(200)].trim_end_matches(['.', '-']);
        let address = Address::new(
            &EVENTS,
            namespace,
            &format!("{prefix}.{}", digest::unique()),
        );
        let (mut event, now) = (address.blank(), format_time(Timestamp::now()));
        event["involvedObject"] = json!({
            "apiVersion": object.definition.api_version(),
            "kind": object.definition.kind,
            "namespace": &*object.namespace,
            "name": &*object.name,
            "uid": self.object.uid(),
        });
        event["source"] = json!({ "component": self.runtime.catalog.name });
        event["count"] = 1.into();
        let texts = [("type", r#type), ("reason", reason), ("message", message)];
        for (key, text) in texts
            .into_iter()
            .chain([("firstTimestamp", &*now), ("lastTimestamp", &now)])
        {
            event[key] = text.into();
        }
        _ = self.runtime.api.create(&address, &event).await;
    }
}
