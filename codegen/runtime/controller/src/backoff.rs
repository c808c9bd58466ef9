//! How long to wait after failures.

use std::time::Duration;

const LONGEST: Duration = Duration::from_secs(60);

/// The wait after this many failures in a row: it doubles from a second to a minute.
pub fn backoff(failures: u32) -> Duration {
    Duration::from_secs(1 << failures.saturating_sub(1).min(6)).min(LONGEST)
}
