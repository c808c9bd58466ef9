//! The outcome of a comparison.

use std::collections::BTreeSet;

use super::change::{Change, KindId};
use super::format1;
use super::runtime::RuntimeChange;
use crate::commands::acceptances::Reasons;
use crate::load::accepted::Acceptance;

pub struct Comparison {
    /// Sorted by class, kind and path. Changes to documentation alone are not among them.
    pub changes: Vec<Change>,
    pub documentation: usize,
    pub runtime: Option<RuntimeChange>,
}

impl Comparison {
    /// Marks the changes that people have accepted.
    pub fn accept(&mut self, acceptances: &[Acceptance]) {
        let reasons = Reasons::new(acceptances);
        for change in &mut self.changes {
            if change.class.needs_acceptance() {
                let sentences = [change.to_string(), format1::sentence(change)];
                change.accepted = reasons.find(&change.key(), &sentences);
            }
        }
    }

    /// The kinds with a break that keeping their old version would mend.
    pub fn kinds_to_freeze(&self) -> BTreeSet<KindId> {
        let breaks = self.blocking().filter(|change| change.freezing_helps);
        breaks.filter_map(|change| change.kind.clone()).collect()
    }

    /// The changes that fail the run.
    pub fn blocking(&self) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|change| change.class.needs_acceptance() && change.accepted.is_none())
    }
}
