//! What a pass has read so far. The rules see only the answers, and an action needs the rest.

use std::sync::Arc;

use serde_json::Value as Json;
use support::glue::AttributePath;

use super::identify::{Identified, identify};
use super::session::Session;
use crate::backend::{Clue, Desired, Difference, Plan, Verdict, unknown};
use crate::cluster::Address;
use crate::lifecycle::Situation;
use crate::memory::Memory;
use crate::reconcile::context::Context;
use crate::reconcile::failure::{During, Failure, Outcome, Step};
use crate::reconcile::ledger::Ledger;
use crate::redact::Secrets;
use crate::state::{Claim, Rival};

#[derive(Default)]
pub struct Findings {
    pub session: Option<Arc<Session>>,
    /// Those of the object, its resource and its configuration.
    pub secrets: Secrets,
    /// The resource that was sighted, or taken.
    pub own: Option<Identified>,
    /// Its attributes as the record had them before this pass.
    pub state_before: Option<Json>,
    /// It was read from the state that `provider import` handed over.
    pub is_handed_over: bool,
    /// The resource that a create would take over.
    pub in_the_way: Option<Identified>,
    pub aim: Option<Arc<Aim>>,
    pub creation: Option<Arc<Planned>>,
    /// The plan for the object's own resource.
    pub change: Option<Arc<Planned>>,
    pub rival: Option<Rival>,
    /// An object that refers to this one.
    pub referrer: Option<Address>,
    pub proposal: Option<Proposal>,
    /// Why something could not be told.
    pub obstacle: Option<Failure>,
}

pub struct Planned {
    pub desired: Desired,
    pub plan: Plan,
}

/// Where a create would put its resource.
pub struct Aim {
    /// The ID that it would get, if that is made of inputs.
    pub id: Option<String>,
    /// The planned values or, for an object that may not create, its arguments.
    pub values: Json,
    /// `None` if nothing can be looked for.
    pub claim: Option<Claim>,
}

/// What an approval would let run.
pub struct Proposal {
    pub digest: String,
    pub differences: Vec<Difference>,
}

/// All that is needed to answer a question.
pub struct Gathering<'p, 'a> {
    pub cx: Context<'a>,
    pub ledger: &'p Ledger<'a>,
    pub memory: &'p Memory,
    pub now: Situation,
    pub found: &'p mut Findings,
}

impl Planned {
    /// Empty where the whole resource is made again.
    pub fn repaired_paths(&self) -> Vec<AttributePath> {
        let in_place = self
            .plan
            .differences
            .iter()
            .filter(|_| self.plan.verdict == Verdict::Update);
        in_place.map(|it| it.path.clone()).collect()
    }
}

impl Aim {
    pub fn clue(&self) -> Clue<'_> {
        Clue::Aim {
            id: self.id.as_deref(),
            planned: &self.values,
        }
    }

    /// Stands for what a look is for, wherever that is.
    pub fn digest(&self) -> Option<String> {
        self.claim.as_ref().map(Claim::digest_without_place)
    }
}

impl Findings {
    pub fn of(object: &Json) -> Self {
        let mut findings = Self::default();
        findings.secrets.add_public(object);
        findings
    }

    pub fn obstacle(&mut self) -> Failure {
        let unknown = || {
            Failure::new(
                Step::Observe,
                "another object is looking at the same resource",
            )
        };
        self.obstacle.take().unwrap_or_else(unknown)
    }

    /// Turns a failure into the answer that says so.
    pub fn or_could_not_tell<T>(&mut self, outcome: Outcome<T>, could_not_tell: T) -> T {
        outcome.unwrap_or_else(|failure| {
            self.obstacle = Some(failure);
            could_not_tell
        })
    }
}

impl Gathering<'_, '_> {
    pub async fn session(&mut self) -> Outcome<Arc<Session>> {
        if let Some(session) = &self.found.session {
            return Ok(session.clone());
        }
        let session =
            Box::pin(Session::open(self.cx, self.ledger, &mut self.found.secrets)).await?;
        Ok(self.found.session.insert(Arc::new(session)).clone())
    }

    pub async fn look(&mut self, clue: Clue<'_>) -> Outcome<Option<Identified>> {
        let session = self.session().await?;
        let sent = match clue {
            Clue::State(state) => &state.attributes,
            Clue::Query(desired) => &desired.arguments,
            Clue::Rebuilt(values)
            | Clue::Id {
                arguments: values, ..
            }
            | Clue::Remembered { values, .. }
            | Clue::Aim {
                planned: values, ..
            } => values,
        };
        let id = match clue {
            Clue::Id { id, .. } | Clue::Remembered { id, .. } => Some(id),
            Clue::Aim { id, .. } => id,
            Clue::State(_) | Clue::Rebuilt(_) | Clue::Query(_) => None,
        };
        // Nothing exists yet inside a resource that is still to be made.
        if self.cx.runtime.overlay.is_some() && id.is_some_and(unknown::is_in_text) {
            return Ok(None);
        }
        let secrets = &mut self.found.secrets;
        secrets.add_from(session.variant, sent);
        let found = session.backend.look(clue).await.during(Step::Observe)?;
        Ok(found.map(|it| identify(self.cx, &session, it, secrets)))
    }
}
