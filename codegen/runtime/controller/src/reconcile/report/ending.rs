//! How a pass can end, if it does not fail.

use crate::lifecycle::{Stop, Wait};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The resource is as the spec says.
    Settled,
    /// The policies allow no update, so the resource may differ from the spec.
    Watching,
    Waiting(Wait),
    Stopped(Stop),
    /// There is more to apply, in a pass of its own.
    Unfinished,
    Paused,
    /// The object is no longer ours to hold.
    Released,
}
