//! What every action needs.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join;
use support::Condition;
use tokio::time::timeout;

use crate::cluster::{conditions, remove, set_finalizer};
use crate::lifecycle::{self, Situation};
use crate::memory::Memory;
use crate::reconcile::context::Context;
use crate::reconcile::events;
use crate::reconcile::failure::{During, Failure, Outcome, Step};
use crate::reconcile::gather::{Findings, Session};
use crate::reconcile::ledger::Ledger;
use crate::reconcile::marks::FINALIZER;
use crate::reconcile::report::Ending;

/// An apply that takes longer than this shows in the status.
const QUICK: Duration = Duration::from_secs(1);
/// An error that is kept in an annotation or a record is cut here.
const LONGEST_KEPT_ERROR: usize = 1500;

pub struct Executing<'p, 'a> {
    pub cx: Context<'a>,
    pub ledger: &'p mut Ledger<'a>,
    pub found: &'p mut Findings,
    pub memory: &'p mut Memory,
    /// In which the action was decided.
    pub now: Situation,
}

pub enum Progress {
    Made(lifecycle::Outcome),
    /// The action failed, and the rules have to be asked what it left behind.
    Setback(lifecycle::Outcome, Failure),
    Ended(Ending),
}

/// The rules ask for whatever an action needs before they decide on it.
pub fn gathered<T>(finding: Option<T>) -> Outcome<T> {
    finding.ok_or_else(|| {
        Failure::new(
            Step::Observe,
            "an action was decided before what it needs was read",
        )
    })
}

impl Executing<'_, '_> {
    pub fn session(&self) -> Outcome<Arc<Session>> {
        gathered(self.found.session.clone())
    }

    /// The last check before an external resource is changed.
    pub fn check_may_apply(&self, step: Step) -> Outcome<()> {
        match self.cx.runtime.may_apply() {
            true => Ok(()),
            false => Err(Failure::new(step, "this replica is stopping").silent()),
        }
    }

    /// Adds the finalizer, and keeps the configuration for as long as the object needs it.
    pub async fn guard(&mut self, session: &Session) -> Outcome<()> {
        let (runtime, config) = (self.cx.runtime, &session.config);
        // A namespace that is being deleted takes no new usage. The record keeps the configuration then.
        if self.now.intent == lifecycle::Intent::Keep {
            let (plugin, object) = (self.cx.kind.plugin, &mut self.ledger.object);
            let usage = runtime
                .usages
                .record(&runtime.api, plugin, object, &config.address);
            usage.await.during(Step::Connect)?;
            set_finalizer(object, FINALIZER, true);
        }
        let copy = runtime.configurations.keep_copy(&runtime.api, config);
        copy.await.during(Step::Connect)
    }

    /// Runs an apply to its end. If that takes a while, the status says what is going on.
    pub async fn showing_progress<T>(
        &mut self,
        reason: &str,
        message: &str,
        apply: impl Future<Output = T>,
    ) -> T {
        let mut apply = Box::pin(apply);
        if let Ok(outcome) = timeout(QUICK, &mut apply).await {
            return outcome;
        }
        remove(&mut self.ledger.object, "/status", "plan");
        conditions::set(
            &mut self.ledger.object,
            Condition::in_progress(reason, message),
        );
        join(apply, self.ledger.save_status()).await.0
    }

    pub fn masked_and_cut(&self, said: &str) -> String {
        let mut text = self.found.secrets.redact(said);
        text.truncate(text.floor_char_boundary(LONGEST_KEPT_ERROR));
        text
    }

    pub async fn tell(&self, reason: &str, message: &str) {
        events::tell(self.cx, &self.ledger.stored, reason, message).await;
    }

    pub async fn warn(&self, reason: &str, message: &str) {
        events::warn(self.cx, &self.ledger.stored, reason, message).await;
    }
}
