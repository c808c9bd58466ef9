//! Which object is reconciled when.

mod agenda;
mod queue;

pub use agenda::{Lane, Limits};
pub use queue::{Next, Queue};
