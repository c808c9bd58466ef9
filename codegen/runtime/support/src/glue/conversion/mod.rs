//! Conversion between the versions of a kind.
//!
//! Versions form a chain from the oldest to the stored one, and an object moves along it one
//! [`Rewrite`] at a time. What a step cannot carry goes into one annotation, and comes back on
//! the way back. No object makes a conversion fail, since one failure would fail a whole list.

mod chain;
mod frozen;
mod memory;
mod names;
mod remainder;
mod review;
mod rewrite;
mod secrets;
mod shape;
mod trip;
mod unsent;
mod untouched;

pub use super::descriptor::FrozenVersion;
pub use chain::UnknownVersion;
pub use frozen::{NameMove, NewSecret};
pub use review::review;
pub use rewrite::{MemberMove, Rewrite};
pub use secrets::ANY_KEY;
pub use unsent::Unsent;
