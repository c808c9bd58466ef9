//! Saving what a pass has changed, and saying how it ended.

use std::time::Duration;

use serde_json::{Value as Json, json};
use support::Condition;
use tokio::time::Instant;

use super::ending::Ending;
use super::{plan, status, stops};
use crate::backoff::backoff;
use crate::cluster::{ApiError, annotation, conditions, is_being_deleted, remove};
use crate::lifecycle::{Cause, Stop, Wait};
use crate::memory::Memory;
use crate::reconcile::context::{Context, NEVER};
use crate::reconcile::events;
use crate::reconcile::failure::{During, Failure, Outcome, Retry, Step};
use crate::reconcile::gather::{Findings, Session};
use crate::reconcile::ledger::Ledger;
use crate::schedule::Next;

const LONGEST_MESSAGE: usize = 4000;
/// A hook's verdict on readiness is asked for again this soon.
const UNREADY_POLL: Duration = Duration::from_secs(10);
/// While a new resource reads as absent, it is looked for this often.
const LOOK_AGAIN: Duration = Duration::from_secs(2);
const REQUESTED_AT: &str = "crossplane.io/reconcile-requested-at";

struct Report<'p, 'a> {
    cx: Context<'a>,
    ledger: &'p mut Ledger<'a>,
    found: &'p Findings,
    memory: &'p mut Memory,
}

pub async fn finish<'a>(
    cx: Context<'a>,
    ledger: &mut Ledger<'a>,
    found: &Findings,
    memory: &mut Memory,
    ending: Outcome<Ending>,
) -> Next {
    let mut report = Report {
        cx,
        ledger,
        found,
        memory,
    };
    let ending = match ending {
        Ok(Ending::Released) => return Next::Forget,
        // The status would pass for that of the new spec.
        _ if report.ledger.was_edited => return Next::Retry(Duration::ZERO),
        Err(failure) if failure.retry == Retry::Silently => return report.after_conflict(),
        ending => {
            let saved = report.save(ending.as_ref().ok()).await;
            ending.and_then(|ending| saved.map(|()| ending))
        }
    };
    let next = match ending {
        Ok(ending) => report.ending(ending).await,
        Err(failure) if failure.retry == Retry::Silently => return report.after_conflict(),
        Err(failure) => report.failure(&failure).await,
    };
    report.save_status(next).await
}

impl Report<'_, '_> {
    async fn save(&mut self, ending: Option<&Ending>) -> Outcome<()> {
        // A restart must not make the replacement look new.
        if let (
            Some(Ending::Stopped(Stop {
                cause: Cause::ReplaceEndless,
                ..
            })),
            Some(record),
        ) = (ending, &mut self.ledger.record)
        {
            record.is_endless = true;
        }
        self.ledger.save_record().await?;
        self.ledger.save_object().await.during(Step::Save)
    }

    fn after_conflict(&mut self) -> Next {
        self.memory.conflicts += 1;
        self.count("requeue");
        Next::Retry(backoff(self.memory.conflicts) / 20)
    }

    async fn ending(&mut self, ending: Ending) -> Next {
        match plan::shown(ending, self.found) {
            Some(shown) => self.ledger.object["status"]["plan"] = json!(shown.for_status()),
            None => remove(&mut self.ledger.object, "/status", "plan"),
        }
        let poll = self.cx.poll_interval(&self.ledger.object);
        let complaint = match ending {
            Ending::Stopped(stop) => Some(stops::of_stop(stop, self.ledger, self.found)),
            Ending::Waiting(wait) => stops::of_wait(wait, self.ledger, self.found, self.memory),
            _ => None,
        };
        self.count(if complaint.is_some() {
            "error"
        } else {
            "success"
        });
        match (complaint, ending) {
            (Some((step, message)), _) => {
                self.complain(step, Condition::reconcile_error(message))
                    .await
            }
            (None, Ending::Paused) => {
                if self.set_synced(Condition::reconcile_paused()) {
                    events::tell(
                        self.cx,
                        &self.ledger.stored,
                        "ReconciliationPaused",
                        "Reconciliation is paused",
                    )
                    .await;
                }
            }
            (None, Ending::Unfinished) => {
                _ = self.set_synced(Condition::in_progress("Updating", "there is more to apply"))
            }
            (None, _) => _ = self.set_synced(Condition::reconcile_success()),
        }
        let is_foreign = matches!(
            ending,
            Ending::Stopped(Stop {
                cause: Cause::Moved | Cause::Rival,
                ..
            })
        );
        if is_foreign
            && conditions::find(&self.ledger.object, Condition::READY).is_some()
            && !is_being_deleted(&self.ledger.object)
        {
            conditions::set(&mut self.ledger.object, Condition::unavailable());
        }
        self.next_after(ending, poll)
    }

    fn next_after(&mut self, ending: Ending, poll: Duration) -> Next {
        let is_fleeting = self.found.rival.as_ref().is_some_and(|it| it.is_passing)
            || self.found.obstacle.is_some();
        let last_repair = self.memory.repairs.as_ref().map(|it| it.last.elapsed());
        let wait = match ending {
            Ending::Paused | Ending::Released => return Next::Poll(NEVER),
            Ending::Waiting(Wait::ToAppear) => return Next::Retry(LOOK_AGAIN),
            // The service may only be slow to show the change.
            Ending::Waiting(Wait::BetweenRepairs) => {
                return Next::Retry(
                    last_repair
                        .unwrap_or(poll)
                        .max(Duration::from_secs(1))
                        .min(poll),
                );
            }
            Ending::Stopped(_) if !is_fleeting => return Next::Retry(poll),
            Ending::Stopped(_) | Ending::Unfinished => {
                self.memory.failures += 1;
                return Next::Retry(backoff(self.memory.failures));
            }
            Ending::Settled | Ending::Watching | Ending::Waiting(Wait::ForOtherFinalizers) => {
                poll.mul_f64(0.95 + fastrand::f64() / 10.0)
            }
        };
        let is_held_unready =
            self.cx.hooks.is_some() && !conditions::holds(&self.ledger.object, Condition::READY);
        let wait = if is_held_unready {
            wait.min(UNREADY_POLL)
        } else {
            wait
        };
        self.memory.failures = 0;
        self.memory.next_poll = Some(Instant::now() + wait);
        Next::Poll(wait)
    }

    async fn failure(&mut self, failure: &Failure) -> Next {
        self.memory.failures += 1;
        self.count("error");
        remove(&mut self.ledger.object, "/status", "plan");
        let mut message = failure.message(&self.found.secrets);
        // An error that differs only in its request ID is no news.
        let old = self.ledger.synced_at_start["message"].as_str();
        if let Some(old) = old.filter(|old| gist(old).eq(gist(cut(&message)))) {
            message = old.into();
        }
        let mut condition = Condition::reconcile_error(message);
        if failure.is_crash {
            condition.reason = Session::CRASHED.into();
        }
        self.complain(failure.step, condition).await;
        Next::Retry(match failure.retry {
            Retry::After(wait) => wait.mul_f64(0.5 + fastrand::f64()),
            Retry::AtNextPoll => self.cx.poll_interval(&self.ledger.object),
            Retry::WithBackoff | Retry::Silently => backoff(self.memory.failures),
        })
    }

    async fn complain(&mut self, step: Step, mut condition: Condition) {
        let message = cut(condition.message.as_deref().unwrap_or_default()).to_owned();
        condition.message = Some(message.clone());
        if !self.set_synced(condition) {
            return;
        }
        match self.memory.may_warn() {
            true => events::warn(self.cx, &self.ledger.stored, step.reason(), &message).await,
            false => events::log_warning(self.cx, &self.ledger.stored, step.reason(), &message),
        }
    }

    /// Says whether that is news.
    fn set_synced(&mut self, condition: Condition) -> bool {
        let is_same = |old: &Json| {
            old["reason"] == condition.reason && old["message"] == json!(condition.message)
        };
        let is_old = is_same(&self.ledger.synced_at_start);
        conditions::set(&mut self.ledger.object, condition);
        !is_old
    }

    async fn save_status(&mut self, next: Next) -> Next {
        let (cx, object) = (self.cx, &mut self.ledger.object);
        if is_being_deleted(object) {
            conditions::set(object, Condition::deleting());
        }
        // Nothing would ever bring upjet's own conditions up to date.
        for stale in ["AsyncOperation", "LastAsyncOperation"] {
            conditions::remove(object, stale);
        }
        let requested = annotation(object, REQUESTED_AT).map(String::from);
        if let Some(requested) = &requested {
            object["status"]["lastHandledReconcileAt"] = requested.as_str().into();
        }
        object["status"]["observedGeneration"] = object["metadata"]["generation"].clone();
        let next = match status::save(cx, self.ledger, self.memory, &self.found.secrets).await {
            Ok(()) => {
                self.memory.conflicts = 0;
                tracing::debug!(object = %cx.address, requested, ?next, "reconciled");
                next
            }
            Err(ApiError::Conflict(_) | ApiError::NotFound(_) | ApiError::Throttled) => {
                self.after_conflict()
            }
            Err(error) => {
                let error = self.found.secrets.redact(&error.to_string());
                tracing::warn!(object = %cx.address, error, "cannot save the status");
                self.memory.conflicts += 1;
                Next::Retry(backoff(self.memory.conflicts))
            }
        };
        self.memory.is_ready = conditions::holds(&self.ledger.stored, Condition::READY);
        self.memory.is_synced = conditions::holds(&self.ledger.stored, Condition::SYNCED);
        next
    }

    fn count(&self, result: &str) {
        self.cx
            .runtime
            .metrics
            .count_reconcile(&self.cx.kind.definition, result);
    }
}

fn cut(message: &str) -> &str {
    &message[..message.floor_char_boundary(LONGEST_MESSAGE)]
}

/// The words of a message, without those that look like a request's ID, a port or a time.
fn gist(message: &str) -> impl Iterator<Item = &str> {
    const SHORTEST_ID: usize = 12;
    let is_id =
        |word: &&str| word.len() >= SHORTEST_ID && word.contains(|c: char| c.is_ascii_digit());
    let mut is_labelled = false;
    message.split([' ', ',', '\n']).filter(move |word| {
        let follows_label =
            std::mem::replace(&mut is_labelled, word.to_lowercase().ends_with("id:"));
        let is_connection = word.contains("->");
        !(is_id(word) && (follows_label || is_connection))
    })
}
