//! `status.plan`: what would happen next, for an object that waits.

use serde_json::Value as Json;
use support::{Plan, PlannedChange};

use super::ending::Ending;
use crate::backend::Verdict;
use crate::lifecycle::{Cause, Stop, Wait};
use crate::reconcile::describe;
use crate::reconcile::gather::{Findings, action_name};

const MOST_CHANGES: usize = 50;
/// In bytes of JSON.
const LONGEST_VALUE: usize = 2000;

pub fn of(ending: Ending, found: &Findings) -> Option<Plan> {
    let (action, digest, differences) = match ending {
        Ending::Stopped(Stop {
            way_out: Some(action),
            ..
        }) => {
            let proposal = found.proposal.as_ref()?;
            (
                action_name(action),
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
            let action = if plan.verdict == Verdict::Replace {
                "Replace"
            } else {
                "Update"
            };
            (action, None, &plan.differences)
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
    Some(Plan {
        action: Some(action.into()),
        digest,
        changes: Some(changes).filter(|it| !it.is_empty()),
    })
}

/// The same, small enough for a status.
pub fn shortened(mut plan: Plan) -> Plan {
    let Some(changes) = &mut plan.changes else {
        return plan;
    };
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
    plan
}
