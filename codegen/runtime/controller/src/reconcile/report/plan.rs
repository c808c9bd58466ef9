//! `status.plan`: what would happen next, for an object that waits.

use serde_json::Value as Json;
use support::{Plan, PlannedChange};

use super::ending::Ending;
use crate::backend::Verdict;
use crate::lifecycle::{Cause, Stop, Wait};
use crate::reconcile::describe::{self, Verb};
use crate::reconcile::gather::Findings;

const MOST_CHANGES: usize = 50;
/// In bytes of JSON.
const LONGEST_VALUE: usize = 2000;

pub struct Shown {
    pub verb: Verb,
    pub digest: Option<String>,
    pub changes: Vec<PlannedChange>,
}

pub fn shown(ending: Ending, found: &Findings) -> Option<Shown> {
    let (verb, digest, differences) = match ending {
        Ending::Stopped(Stop {
            way_out: Some(action),
            ..
        }) => {
            let proposal = found.proposal.as_ref()?;
            (
                Verb::of(action),
                Some(proposal.digest.clone()),
                &proposal.differences,
            )
        }
        Ending::Watching
        | Ending::Waiting(Wait::BetweenRepairs)
        | Ending::Stopped(Stop {
            cause: Cause::ReplaceRefused | Cause::ReplaceForbidden | Cause::ReplaceBlocked,
            ..
        }) => {
            let plan = &found.change.as_ref()?.plan;
            let verb = if plan.verdict == Verdict::Replace {
                Verb::Replace
            } else {
                Verb::Update
            };
            (verb, None, &plan.differences)
        }
        _ => return None,
    };
    let session = found.session.as_ref()?;
    let changes = describe::changes(
        session.variant,
        differences,
        &found.secrets,
        &session.public_part(),
    );
    Some(Shown {
        verb,
        digest,
        changes,
    })
}

impl Shown {
    pub fn for_status(mut self) -> Plan {
        shorten(&mut self.changes);
        Plan {
            action: Some(format!("{:?}", self.verb)),
            digest: self.digest,
            changes: Some(self.changes).filter(|it| !it.is_empty()),
        }
    }
}

fn shorten(changes: &mut Vec<PlannedChange>) {
    if changes.len() > MOST_CHANGES {
        changes.sort_by_key(|it| it.forces_replacement.is_none());
        let more = changes.drain(MOST_CHANGES..).count();
        changes.push(PlannedChange {
            path: Some(format!("(and {more} more)")),
            ..PlannedChange::default()
        });
    }
    for value in changes
        .iter_mut()
        .flat_map(|it| [&mut it.from, &mut it.to])
        .flatten()
    {
        let size = value.to_string().len();
        if size > LONGEST_VALUE {
            *value = Json::from(format!("({size} bytes)"));
        }
    }
}
