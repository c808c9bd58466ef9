//! From what an action achieved to the next phase.

use super::decision::Taking;
use super::situation::{Doubt, Phase, Standing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Taken(Taking),
    Created(Created),
    DoubtEnded,
    /// A plan came out empty, or a person said to keep the resource.
    Accepted,
    Updated,
    /// The resource was deleted to make room for another.
    Cleared,
    Destroyed,
}

/// What a provider said of a create.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Created {
    Whole,
    /// It gave an ID, and an error.
    HalfWay,
    /// Nothing was sent, or the error is known to be a plain refusal.
    Refused,
    /// It gave an error of some other kind.
    Unrecognised,
    /// No answer came, or the service broke down.
    CutShort,
}

/// `phase` is the one in which the action was decided. `Fresh` stands for no resource: where
/// something still names one, the next pass starts from that.
pub fn conclude(phase: Phase, outcome: Outcome) -> Phase {
    match outcome {
        Outcome::Taken(Taking::Known | Taking::Moved) => Phase::Read(standing_of(phase)),
        Outcome::Taken(Taking::CutShort | Taking::Named | Taking::InTheWay) => {
            Phase::Read(Standing::Whole)
        }
        Outcome::Created(Created::Whole) => Phase::Unseen,
        Outcome::Created(Created::HalfWay) => Phase::Owned(Standing::Incomplete),
        // The refusal may be because an earlier create has landed after all.
        Outcome::Created(Created::Refused) if phase == Phase::Doubtful(Doubt::Lapsed) => phase,
        Outcome::Created(Created::Refused) | Outcome::Cleared => Phase::Fresh,
        Outcome::Created(Created::Unrecognised) => Phase::Doubtful(Doubt::Unrecognised),
        Outcome::Created(Created::CutShort) => Phase::Doubtful(Doubt::CutShort),
        Outcome::DoubtEnded => Phase::Doubtful(Doubt::Lapsed),
        Outcome::Accepted => Phase::Read(Standing::Whole),
        Outcome::Updated => Phase::Owned(Standing::Whole),
        Outcome::Destroyed => Phase::Destroyed,
    }
}

fn standing_of(phase: Phase) -> Standing {
    match phase {
        Phase::Owned(standing) | Phase::Restored(standing) | Phase::Read(standing) => standing,
        Phase::Fresh | Phase::Named | Phase::Doubtful(_) | Phase::Unseen | Phase::Destroyed => {
            Standing::Whole
        }
    }
}
