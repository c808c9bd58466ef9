//! Every rule on when a resource is created, taken, changed, deleted or let go.
//!
//! ```text
//! gather (reads) ──▶ Situation ──decide──▶ Action ──execute (writes)──▶ Outcome ──conclude──▶ Phase
//! ```
//!
//! Nothing here does I/O, reads a clock or sees JSON. Where [`decide`] needs to know more, it
//! returns a [`Question`], and is called again with the answer. So the rules also say what is read.
//!
//! The generator's repository has a model check that tries these on every state of a small world:
//! - A look that could not tell leads to no create, delete or release.
//! - A resource is changed only in [`Phase::Read`], which only [`Action::Take`] leads to.
//! - What waits for a person is a [`Stop`], and its approval runs the one action that it names.

mod conclude;
mod decide;
mod decision;
mod situation;

pub use conclude::{Created, Outcome, conclude};
pub use decide::decide;
pub use decision::{Action, Cause, Decision, Farewell, LastEdit, Stop, Taking, Wait};
pub use situation::{
    Age, Allowed, Answers, Approval, Change, Doubt, Holder, Ids, Intent, Likeness, Pace, Parent,
    Phase, Question, ReplacePolicy, Replacement, Retrial, Sighting, Situation, Standing,
    UpdatePolicy, Usage, Vacancy, Whereabouts,
};
