//! "Did you mean", at a cost that does not grow with the square of the input.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Enough for some hundred slips against the largest provider's names.
const MAX_COMPARISONS: usize = 400_000;

/// How many names a run has compared so far. Its threads share it.
#[derive(Clone, Debug, Default)]
pub(super) struct Effort(Arc<AtomicUsize>);

impl Effort {
    /// The same as [`closest`], until the run has compared too many names.
    pub fn closest<S: AsRef<str>>(
        &self,
        wrong: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Option<S> {
        if self.is_spent() {
            return None;
        }
        let mut compared = 0;
        let best = closest(wrong, candidates.into_iter().inspect(|_| compared += 1));
        self.0.fetch_add(compared, Ordering::Relaxed);
        best
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Ordering::Relaxed) > MAX_COMPARISONS
    }
}

/// The candidate that `wrong` is most likely a slip for.
pub fn closest<S: AsRef<str>>(wrong: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    const MAX_SLIPS: usize = 4;
    let wrong = wrong.to_lowercase();
    let allowed = (wrong.len() / 3).clamp(1, MAX_SLIPS);
    let scored = candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(wrong.len()) <= allowed);
    let scored = scored.map(|candidate| {
        (
            strsim::osa_distance(&wrong, &candidate.as_ref().to_lowercase()),
            candidate,
        )
    });
    scored
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, best)| best)
}
