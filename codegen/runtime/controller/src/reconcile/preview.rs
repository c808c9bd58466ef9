//! What a pass would do, found by the same rules and the same reads, and with no write.

use std::sync::Arc;

use serde_json::Value as Json;
use support::PlannedChange;
use support::glue::{EXTERNAL_NAME, JsonMap};

use super::connection;
use super::context::Context;
use super::describe::{self, Verb};
use super::execute::{self, Executing};
use super::failure::Outcome;
use super::gather::{self, Findings, Gathering, Planned, Reply, Session, identify};
use super::ledger::Ledger;
use super::marks::{Binding, has_our_marks, is_imported};
use super::report::{self, Ending};
use super::situation::{self, Start};
use crate::backend::{Resource, unknown};
use crate::catalog::ManagedKind;
use crate::cluster::{Address, annotate, remove_annotation, uid_of};
use crate::digest;
use crate::lifecycle::{
    self, Action, Answers, Decision, Farewell, Situation, Taking, Wait, conclude, decide,
};
use crate::memory::Memory;
use crate::redact::Secrets;
use crate::runtime::Runtime;

/// What would happen to one object's resource.
#[derive(Default)]
pub struct Preview {
    /// `None` if nothing would, or nothing can be told.
    pub verb: Option<Verb>,
    /// The existing resource that the object would take first.
    pub adopts: Option<String>,
    pub changes: Vec<PlannedChange>,
    /// Why it would happen.
    pub reason: Option<&'static str>,
    pub gate: Gate,
    /// The object as others would read it afterwards, if that differs.
    pub afterwards: Option<Json>,
    /// The entries that its connection Secret would have, in base64.
    pub connection: Option<JsonMap>,
    /// It fails for want of a reference's value, a Secret or its configuration.
    pub lacks_an_input: bool,
}

/// Whether it would happen by itself.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Gate {
    #[default]
    Open,
    /// The object has the approval that it needs.
    Approved,
    /// Only a person can help. The digest, if there is one, would approve it.
    Waits {
        why: String,
        digest: Option<String>,
    },
    /// The object's policies do not allow it, and that is no fault.
    NotAllowed,
    /// It lacks a value, which it may get once the other objects have changed.
    Later(String),
    Paused,
    Fails(String),
}

struct Previewing<'a> {
    cx: Context<'a>,
    ledger: Ledger<'a>,
    found: Findings,
    memory: Memory,
    preview: Preview,
    taken: Option<Resource>,
}

/// A resource that an object has, as it is now.
pub struct Holding {
    pub session: Arc<Session>,
    pub resource: Resource,
    /// What the spec asks for, and how the resource differs from that.
    pub planned: Arc<Planned>,
    pub secrets: Secrets,
}

/// What the object would reserve stays reserved, so that a second one for that name is seen to stop.
pub async fn preview(
    runtime: &Runtime,
    kind: &'static ManagedKind,
    address: &Address,
    object: Json,
) -> Preview {
    examine(runtime, kind, address, object).await.0
}

/// The same, with the object's resource if the rules got as far as to plan for it.
pub async fn examine(
    runtime: &Runtime,
    kind: &'static ManagedKind,
    address: &Address,
    object: Json,
) -> (Preview, Option<Holding>) {
    let cx = match Context::new(runtime, kind, address) {
        Ok(cx) => cx,
        Err(error) => {
            let gate = Gate::Fails(error);
            return (
                Preview {
                    gate,
                    ..Preview::default()
                },
                None,
            );
        }
    };
    let mut previewing = Previewing {
        cx,
        found: Findings::of(&object),
        memory: Memory::of(uid_of(&object)),
        ledger: Ledger::new(cx, object),
        preview: Preview::default(),
        taken: None,
    };
    if let Err(failure) = Box::pin(previewing.go()).await {
        previewing.preview = Preview {
            gate: Gate::Fails(failure.message(&previewing.found.secrets)),
            lacks_an_input: failure.lacks_an_input,
            ..Preview::default()
        };
    }
    let Previewing {
        found,
        taken,
        preview,
        ..
    } = previewing;
    let holding = || {
        Some(Holding {
            session: found.session?,
            resource: taken?,
            planned: found.change?,
            secrets: found.secrets,
        })
    };
    (preview, holding())
}

impl<'a> Previewing<'a> {
    async fn go(&mut self) -> Outcome<()> {
        let mut now = match situation::start(self.cx, &mut self.ledger, &self.memory).await? {
            Start::From(now) => now,
            Start::Released => return Ok(()),
            Start::Paused => {
                self.preview.gate = Gate::Paused;
                return Ok(());
            }
        };
        if self
            .cx
            .variant(&self.ledger.object)?
            .data_source()
            .is_some()
        {
            return self.read_data_source(now).await;
        }
        loop {
            let action = match decide(&now) {
                Err(question) => {
                    now.answers = gather::answer(self.gathering(now), question).await?;
                    continue;
                }
                Ok(Decision::Do(action)) => action,
                Ok(Decision::Approved(_, action)) => {
                    self.preview.gate = Gate::Approved;
                    execute::suppose_spent(&mut self.executing(now))?;
                    action
                }
                Ok(Decision::Stop(stop)) => return self.stop(now, stop).await,
                Ok(Decision::Wait(wait)) => return self.wait(wait),
                Ok(Decision::Retry) => return Err(self.found.obstacle()),
            };
            let Some(outcome) = self.suppose(now, action).await? else {
                return Ok(());
            };
            (now.phase, now.answers) = (conclude(now.phase, outcome), Answers::default());
            now.ids = situation::ids(
                now.phase,
                &self.ledger.object,
                self.cx.variant(&self.ledger.object)?,
            );
        }
    }

    async fn read_data_source(&mut self, now: Situation) -> Outcome<()> {
        let mut reply = gather::query(self.gathering(now)).await;
        if let Err(failure) = &mut reply {
            // What it looks for may be inside a resource that is still to be made.
            failure.lacks_an_input = true;
        }
        if reply? == Reply::KnownAfterApply {
            self.preview.gate = Gate::Later("it is read once its arguments are known".into());
        }
        execute::show_reply(&mut self.executing(now))?;
        // A secret of the reply may have changed, which the status would not show.
        if connection::address(self.cx.address, &self.ledger.object).is_some() {
            self.preview.connection = Some(execute::connection_entries(&self.executing(now))?);
        }
        self.look_ahead(now, Action::Watch).await
    }

    /// Gives the outcome of an action that only changes our notes. Any other ends the preview.
    async fn suppose(
        &mut self,
        now: Situation,
        action: Action,
    ) -> Outcome<Option<lifecycle::Outcome>> {
        match action {
            Action::Take(taking) => {
                let object = &self.ledger.object;
                let is_moving_in = is_imported(object) && !has_our_marks(object);
                execute::suppose_taken(&mut self.executing(now), taking)?;
                self.taken = self.found.own.as_ref().map(|it| it.resource.clone());
                if taking != Taking::Known || is_moving_in {
                    self.preview.adopts = self.found.own.as_ref().and_then(|it| it.name.clone());
                    self.preview.verb = Some(Verb::Adopt);
                }
                return Ok(Some(lifecycle::Outcome::Taken(taking)));
            }
            Action::EndDoubt => return Ok(Some(lifecycle::Outcome::DoubtEnded)),
            Action::Keep => return Ok(Some(lifecycle::Outcome::Accepted)),
            Action::Settle => {}
            Action::Watch => {
                self.show(Ending::Watching);
                self.preview.gate = Gate::NotAllowed;
            }
            Action::Release(Farewell::Clean) => {}
            Action::Destroy(_) | Action::Release(_) => self.preview.verb = Some(Verb::of(action)),
            Action::Create | Action::Update | Action::Replace | Action::Sweep => {
                self.preview.verb = Some(Verb::of(action));
                self.preview.changes = self.changes_of(action)?;
            }
        }
        self.look_ahead(now, action).await?;
        Ok(None)
    }

    async fn stop(&mut self, now: Situation, stop: lifecycle::Stop) -> Outcome<()> {
        let mut digest = self.show(Ending::Stopped(stop));
        // The digest covers the object's UID and its arguments, so both have to be final.
        let has_unknowns = [&self.found.creation, &self.found.change]
            .into_iter()
            .flatten()
            .any(|it| unknown::is_in(&it.desired.arguments));
        if self.ledger.stored["metadata"]["resourceVersion"].is_null() || has_unknowns {
            (digest, self.found.proposal) = (None, None);
        }
        let (_, why) = report::of_stop(stop, &self.ledger, &self.found);
        self.preview.gate = Gate::Waits { why, digest };
        match stop.way_out {
            Some(action) => self.look_ahead(now, action).await,
            None => Ok(()),
        }
    }

    fn wait(&mut self, wait: Wait) -> Outcome<()> {
        let said = report::of_wait(wait, &self.ledger, &self.found, &self.memory);
        let why = match (said, wait) {
            (Some((_, why)), _) => why,
            (None, Wait::ForOtherFinalizers) => {
                "the resource is deleted once the object's other finalizers are gone".into()
            }
            (None, Wait::ToAppear | Wait::BetweenRepairs) => {
                "the resource is being created, or has not appeared yet".into()
            }
        };
        self.preview.gate = Gate::Waits { why, digest: None };
        Ok(())
    }

    /// Takes what `status.plan` would show, and gives its digest.
    fn show(&mut self, ending: Ending) -> Option<String> {
        let shown = report::shown(ending, &self.found)?;
        (self.preview.verb, self.preview.changes) = (Some(shown.verb), shown.changes);
        shown.digest
    }

    fn changes_of(&self, action: Action) -> Outcome<Vec<PlannedChange>> {
        let planned = match action {
            Action::Create => &self.found.creation,
            _ => &self.found.change,
        };
        let (session, differences) = (
            self.session()?,
            planned.iter().flat_map(|it| &it.plan.differences),
        );
        let differences: Vec<_> = differences.cloned().collect();
        Ok(describe::changes(
            session.variant,
            &differences,
            &self.found.secrets,
            &session.public_part(),
        ))
    }

    /// Works out the object and its connection Secret as they would be after the action.
    async fn look_ahead(&mut self, now: Situation, action: Action) -> Outcome<()> {
        let planned = match action {
            Action::Create | Action::Replace => self.found.creation.clone(),
            Action::Update => self.found.change.clone(),
            Action::Settle | Action::Watch => None,
            _ => return Ok(()),
        };
        if let Some(planned) = planned {
            if action == Action::Update {
                self.preview.reason = Some(execute::who_moved(&self.executing(now), &planned));
            }
            self.suppose_applied(&planned)?;
        } else if self.preview.adopts.is_none()
            && self.ledger.stored["status"]["atProvider"]
                == self.ledger.object["status"]["atProvider"]
        {
            return Ok(());
        }
        if connection::address(self.cx.address, &self.ledger.object).is_some() {
            self.preview.connection = Some(execute::connection_entries(&self.executing(now))?);
        }
        self.preview.afterwards = Some(self.ledger.object.clone());
        Ok(())
    }

    fn suppose_applied(&mut self, planned: &Planned) -> Outcome<()> {
        let (session, unknown) = (
            self.session()?,
            unknown::text(&digest::of(&self.cx.address.key())),
        );
        let resource = planned.plan.prepared.foresee(&unknown);
        let own = identify(self.cx, &session, resource, &mut self.found.secrets);
        let object = &mut self.ledger.object;
        Binding::undo(object);
        object["status"]["atProvider"] = own.observation.clone()?;
        match &own.name {
            Some(name) => annotate(object, EXTERNAL_NAME, name),
            None => remove_annotation(object, EXTERNAL_NAME),
        }
        self.found.own = Some(own);
        Ok(())
    }

    fn session(&self) -> Outcome<Arc<Session>> {
        execute::gathered(self.found.session.clone())
    }

    fn gathering<'p>(&'p mut self, now: Situation) -> Gathering<'p, 'a> {
        Gathering {
            cx: self.cx,
            ledger: &self.ledger,
            memory: &self.memory,
            now,
            found: &mut self.found,
        }
    }

    fn executing<'p>(&'p mut self, now: Situation) -> Executing<'p, 'a> {
        Executing {
            cx: self.cx,
            ledger: &mut self.ledger,
            found: &mut self.found,
            memory: &mut self.memory,
            now,
        }
    }
}
