//! How a run ended, as its exit code says it.

use std::process::ExitCode;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The command did its job.
    Success,
    /// Faults in the input, stale output or a breaking change.
    Failure,
    /// The command line itself is wrong.
    WrongUsage,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}
