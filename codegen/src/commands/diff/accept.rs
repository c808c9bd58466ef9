//! Marking the changes that people have accepted.

use std::collections::HashMap;

use super::Comparison;
use crate::load::accepted::Acceptance;

impl Comparison {
    pub fn accept(&mut self, acceptances: &[Acceptance]) {
        let reasons: HashMap<_, _> = acceptances
            .iter()
            .map(|own| (own.change.trim(), own.reason.trim()))
            .collect();
        for change in self
            .changes
            .iter_mut()
            .filter(|change| change.class.needs_acceptance())
        {
            change.accepted = reasons.get(change.id().as_str()).map(ToString::to_string);
        }
    }
}
