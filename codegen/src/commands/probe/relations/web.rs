//! The relations guessed so far, and how to set many fields at once without breaking one.

use std::collections::{BTreeMap, BTreeSet};

use super::wording::{self, Guess};
use crate::commands::probe::fields::{Config, FieldId, Fields};
use crate::tfplugin::Diagnostic;

#[derive(Default)]
pub struct Web {
    pub guesses: BTreeSet<Guess>,
    excluded: BTreeMap<FieldId, BTreeSet<FieldId>>,
    needed: BTreeMap<FieldId, BTreeSet<FieldId>>,
}

/// Fields that can be set together.
#[derive(Default)]
pub struct Pack {
    pub members: Vec<FieldId>,
    /// The members, the objects around them, and what those require.
    present: BTreeSet<FieldId>,
    blocked: BTreeSet<FieldId>,
}

impl Web {
    /// Notes the relations among `errors`, and returns the other errors.
    pub fn absorb(&mut self, mut errors: Vec<Diagnostic>, fields: &Fields) -> Vec<Diagnostic> {
        errors.retain(|error| match wording::guesses(error, fields) {
            Some(guesses) => {
                guesses.into_iter().for_each(|guess| self.add(guess));
                false
            }
            None => true,
        });
        errors
    }

    pub fn excluded(&self, id: FieldId) -> impl Iterator<Item = FieldId> {
        self.excluded.get(&id).into_iter().flatten().copied()
    }

    /// Splits `wanted` into as few packs as first fit gives.
    pub fn packs(&self, wanted: impl IntoIterator<Item = FieldId>, fields: &Fields) -> Vec<Pack> {
        let mut packs: Vec<Pack> = Vec::new();
        for id in wanted {
            let company = self.company(id, fields);
            let fits = |pack: &Pack| pack.blocked.is_disjoint(&company);
            let position = packs.iter().position(fits).unwrap_or_else(|| {
                packs.push(Pack::default());
                packs.len() - 1
            });
            let pack = &mut packs[position];
            pack.members.push(id);
            for added in company {
                if pack.present.insert(added) {
                    pack.blocked.extend(self.excluded(added));
                }
            }
        }
        packs
    }

    /// The least that is set whenever `id` is.
    fn company(&self, id: FieldId, fields: &Fields) -> BTreeSet<FieldId> {
        let mut company = BTreeSet::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            for step in fields.lineage(id) {
                if company.insert(step) {
                    pending.extend(self.needed.get(&step).into_iter().flatten());
                }
            }
        }
        company
    }

    fn add(&mut self, guess: Guess) {
        if !self.guesses.insert(guess.clone()) {
            return;
        }
        match guess {
            Guess::AtLeastOne(_) => {}
            Guess::Requires(own, other) => _ = self.needed.entry(own).or_default().insert(other),
            Guess::AtMostOne(group) => {
                for own in &group {
                    let others = group.iter().filter(|other| *other != own);
                    self.excluded.entry(*own).or_default().extend(others);
                }
            }
        }
    }
}

impl Pack {
    /// Everything that is present, with fillers for values.
    pub fn config(&self, fields: &Fields) -> Config {
        let fillers = self.present.iter().map(|id| (*id, fields[*id].filler()));
        Config(fillers.collect())
    }
}
