//! The loop of one pass: ask the rules, answer their questions, and do what they decide.

use std::time::Duration;

use futures::future::join;
use serde_json::Value as Json;
use support::Condition;
use support::glue::descriptor::Variant;
use tokio::time::{Instant, timeout};

use super::context::Context;
use super::execute::{self, Executing, Progress};
use super::failure::{Failure, Outcome};
use super::gather::{self, Findings, Gathering};
use super::ledger::Ledger;

use super::report::{self, Ending};
use super::situation::{self, Start};
use crate::backoff::backoff;
use crate::catalog::ManagedKind;
use crate::cluster::{Address, ApiError, conditions, is_being_deleted, text_at, uid_of};
use crate::lifecycle::{
    self, Action, Answers, Decision, Phase, Question, Sighting, Situation, Standing, conclude,
    decide,
};
use crate::memory::Memory;
use crate::runtime::Runtime;
use crate::schedule::Next;

/// A look that takes longer than this shows in the status, if that says nothing of the spec yet.
const QUICK_LOOK: Duration = Duration::from_secs(5);
/// An update is checked at once, and may uncover another.
const UPDATES: u8 = 2;

struct Pass<'a> {
    cx: Context<'a>,
    ledger: Ledger<'a>,
    findings: Findings,
    memory: &'a mut Memory,
    has_created: bool,
    updates: u8,
    /// Why the create of this pass failed.
    setback: Option<Failure>,
}

pub async fn run(runtime: &Runtime, kind: &'static ManagedKind, address: &Address) -> Next {
    let mut memory = runtime.memories.recall(address);
    let lateness = memory.next_poll.take().map(|due| due.elapsed());
    if let Some(lateness) = lateness.filter(|it| !it.is_zero()) {
        runtime.metrics.delay.observe(&kind.definition, lateness);
    }
    let next = match read(runtime, kind, address).await {
        Ok(Some((cx, object))) => Box::pin(Pass::new(cx, object, &mut memory).run()).await,
        Ok(None) => Next::Forget,
        Err(error) => {
            tracing::warn!(object = %address, error, "cannot read an object");
            memory.failures += 1;
            Next::Retry(backoff(memory.failures))
        }
    };
    match next {
        Next::Forget => runtime.memories.forget(address),
        Next::Poll(_) | Next::Retry(_) => runtime.memories.keep(address, memory),
    }
    next
}

async fn read<'a>(
    runtime: &'a Runtime,
    kind: &'static ManagedKind,
    address: &'a Address,
) -> Result<Option<(Context<'a>, Json)>, String> {
    let object = match runtime.api.get(address).await {
        Ok(Some(object)) => object,
        // Its watch brings it back, if the kind is ever served again.
        Ok(None) | Err(ApiError::NotServed) => return Ok(None),
        Err(error) => return Err(error.to_string()),
    };
    let cx = Context::new(runtime, kind, address)?;
    cx.reader.saw(&object);
    Ok(Some((cx, object)))
}

impl<'a> Pass<'a> {
    fn new(cx: Context<'a>, object: Json, memory: &'a mut Memory) -> Self {
        if memory.uid != uid_of(&object) {
            *memory = Memory::of(uid_of(&object));
            let created = text_at(&object, "/metadata/creationTimestamp");
            let age = created.and_then(|it| cx.time_since(it));
            if let Some(age) = age.filter(|_| object["status"].is_null()) {
                cx.runtime
                    .metrics
                    .first_reconcile
                    .observe(&cx.kind.definition, age);
            }
        }
        let findings = Findings::of(&object);
        Self {
            cx,
            ledger: Ledger::new(cx, object),
            findings,
            memory,
            has_created: false,
            updates: 0,
            setback: None,
        }
    }

    async fn run(mut self) -> Next {
        let ending = Box::pin(self.go()).await;
        report::finish(
            self.cx,
            &mut self.ledger,
            &self.findings,
            self.memory,
            ending,
        )
        .await
    }

    async fn go(&mut self) -> Outcome<Ending> {
        let mut now = match situation::start(self.cx, &mut self.ledger, self.memory).await? {
            Start::From(now) => now,
            Start::Paused => return Ok(Ending::Paused),
            Start::Released => return Ok(Ending::Released),
        };
        let variant = self.cx.variant(&self.ledger.object)?;
        if variant.data_source().is_some() {
            return Box::pin(self.read_data_source(&now)).await;
        }
        // Later, a missing Secret must not change the password of a resource that is in use.
        if now.phase == Phase::Fresh && now.allowed.create && !is_being_deleted(&self.ledger.object)
        {
            execute::make_secrets(self.cx, &self.ledger.object).await?;
        }
        let ending = self.follow_the_rules(&mut now, variant).await;
        let is_usable = matches!(
            now.phase,
            Phase::Read(Standing::Whole | Standing::Inherited)
        );
        if !is_usable || is_being_deleted(&self.ledger.object) {
            return ending;
        }
        // A connection Secret that cannot be written does not hold up the resource.
        let published = execute::publish(self.executing(&now)).await;
        ending.and_then(|ending| match ending {
            Ending::Settled | Ending::Watching => published.map(|()| ending),
            _ => Ok(ending),
        })
    }

    async fn read_data_source(&mut self, now: &Situation) -> Outcome<Ending> {
        let gathering = Gathering {
            cx: self.cx,
            ledger: &self.ledger,
            memory: self.memory,
            now: *now,
            found: &mut self.findings,
        };
        if let Err(failure) = gather::query(gathering).await {
            // The last reply may be to another question, so no new resource may be built on it.
            self.show_as_unavailable();
            self.ledger.remove_observation();
            return Err(failure);
        }
        execute::show_reply(&mut self.executing(now))?;
        execute::publish_reply(self.executing(now)).await?;
        Ok(Ending::Settled)
    }

    fn show_as_unavailable(&mut self) {
        if conditions::holds(&self.ledger.object, Condition::READY) {
            conditions::set(&mut self.ledger.object, Condition::unavailable());
        }
    }

    async fn follow_the_rules(
        &mut self,
        now: &mut Situation,
        variant: &Variant,
    ) -> Outcome<Ending> {
        loop {
            let (action, approved) = match decide(now) {
                Err(question) => {
                    self.ask(question, now).await?;
                    continue;
                }
                Ok(Decision::Do(action)) => (action, None),
                Ok(Decision::Approved(cause, action)) => (action, Some(cause)),
                Ok(Decision::Stop(stop)) => return Ok(Ending::Stopped(stop)),
                Ok(Decision::Wait(wait)) => return Ok(Ending::Waiting(wait)),
                Ok(Decision::Retry) => return Err(self.findings.obstacle()),
            };
            if self.is_once_too_often(action) {
                return self.setback.take().map_or(Ok(Ending::Unfinished), Err);
            }
            let outcome = match execute::run(self.executing(now), action, approved).await? {
                Progress::Made(outcome) => outcome,
                Progress::Setback(outcome, failure) => {
                    self.setback = Some(failure);
                    outcome
                }
                Progress::Ended(ending) => return Ok(ending),
            };
            if self.ledger.was_edited {
                return Ok(Ending::Unfinished);
            }
            now.phase = conclude(now.phase, outcome);
            now.ids = situation::ids(now.phase, &self.ledger.object, variant);
            now.age = situation::age(self.cx, now.phase, &self.ledger, self.memory);
            now.answers = still_true(now.answers, outcome);
        }
    }

    /// What would be tried again and again is left to the next pass, which waits its turn.
    fn is_once_too_often(&mut self, action: Action) -> bool {
        match action {
            Action::Create => std::mem::replace(&mut self.has_created, true),
            Action::Replace => self.has_created,
            Action::Update => {
                self.updates += 1;
                self.updates > UPDATES
            }
            _ => false,
        }
    }

    async fn ask(&mut self, question: Question, now: &mut Situation) -> Outcome<()> {
        let gathering = Gathering {
            cx: self.cx,
            ledger: &self.ledger,
            memory: self.memory,
            now: *now,
            found: &mut self.findings,
        };
        let mut answering = Box::pin(gather::answer(gathering, question));
        let (answers, written) = match timeout(QUICK_LOOK, &mut answering).await {
            Ok(answers) => (answers, None),
            Err(_) => {
                join(
                    &mut answering,
                    report::say_it_is_looking(self.cx, &self.ledger.stored),
                )
                .await
            }
        };
        drop(answering);
        written
            .into_iter()
            .for_each(|it| self.ledger.take_status_write(it));
        now.answers = answers?;
        if question == Question::Sighting {
            self.note_sighting(now);
        }
        Ok(())
    }

    /// The status stops showing a resource that is not there.
    fn note_sighting(&mut self, now: &Situation) {
        let is_absent = now.answers.sighting == Some(Sighting::Absent);
        let since = self.memory.absent_since.unwrap_or_else(Instant::now);
        self.memory.absent_since =
            (is_absent && matches!(now.phase, Phase::Doubtful(_))).then_some(since);
        if !is_absent {
            return;
        }
        self.show_as_unavailable();
        if let (Some(record), Phase::Owned(_)) = (&mut self.ledger.record, now.phase) {
            record.is_unseen = false;
        }
        // Without a mark of ours, the status may be all that tells of the resource.
        if now.phase != Phase::Restored(Standing::Inherited) {
            self.ledger.remove_observation();
        }
    }

    fn executing<'p>(&'p mut self, now: &Situation) -> Executing<'p, 'a> {
        Executing {
            cx: self.cx,
            ledger: &mut self.ledger,
            found: &mut self.findings,
            memory: self.memory,
            now: *now,
        }
    }
}

/// A reservation ends with its pass, however that ends.
impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.cx.runtime.store.index.end_pass(self.cx.address);
    }
}

/// The answers that an outcome has not made stale.
fn still_true(answers: Answers, outcome: lifecycle::Outcome) -> Answers {
    use lifecycle::Outcome::{Accepted, Cleared, Created, Destroyed, DoubtEnded, Taken, Updated};
    let none = Answers::default();
    match outcome {
        DoubtEnded => answers,
        // The look that made room for the create.
        Cleared => Answers {
            vacancy: answers.vacancy,
            ..none
        },
        Taken(_) | Created(_) | Accepted | Updated | Destroyed => none,
    }
}
