//! Pairs the attributes of two variants, and hands each pair what the schemas show about it.
//!
//! An attribute shows in three structs, with a Ref and a Selector or as a Secret reference.
//! Gathering the findings by attribute is what lets one change be reported once.

use std::collections::BTreeMap;

use super::attribute::AttributePair;
use super::change::{Change, keep_distinct};
use super::placed::PlacedField;
use super::schema::{self, Finding};
use super::structs::key_in_struct;
use crate::glue::descriptor::Field;
use crate::lower::managed::versions::pairing::same_fields;
use crate::text::child_path;

pub struct AttributeWalk<'f> {
    findings: &'f [Finding<'f>],
    /// Positions in `findings`, by [`key_in_struct`].
    by_key: BTreeMap<&'f str, Vec<usize>>,
    claimed: Vec<bool>,
    /// Whether conversion lies between the two sides, so that their schemas play no part.
    is_across_versions: bool,
}

impl<'f> AttributeWalk<'f> {
    pub fn new(findings: &'f [Finding<'f>]) -> Self {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for (position, finding) in findings.iter().enumerate() {
            if let Some(key) = key_in_struct(&finding.change.path) {
                by_key.entry(key).or_default().push(position);
            }
        }
        Self {
            findings,
            by_key,
            claimed: vec![false; findings.len()],
            is_across_versions: false,
        }
    }

    pub fn across_versions() -> Self {
        Self {
            is_across_versions: true,
            ..Self::new(&[])
        }
    }

    pub fn variant(&mut self, old: &[Field], new: &[Field]) -> Vec<Change> {
        let mut changes = Vec::new();
        for (before, after) in same_fields(old, new) {
            let (before, after) = (before.map(PlacedField::top), after.map(PlacedField::top));
            self.attribute(before.as_ref(), after.as_ref(), &mut changes);
        }
        changes
    }

    /// What no attribute accounts for, such as a change to the envelope.
    pub fn unclaimed(self) -> Vec<Change> {
        let findings = self.findings.iter().zip(self.claimed);
        let left = findings.filter(|(_, claimed)| !claimed);
        let mut changes = schema::by_path(left.map(|(finding, _)| finding));
        keep_distinct(&mut changes, |change| {
            let key = key_in_struct(&change.path).unwrap_or(&change.path);
            (key.to_owned(), change.edit.clone())
        });
        changes
    }

    pub fn attribute(
        &mut self,
        before: Option<&PlacedField>,
        after: Option<&PlacedField>,
        changes: &mut Vec<Change>,
    ) {
        let (mut own, mut of_references) = (Vec::new(), Vec::new());
        for side in before.into_iter().chain(after) {
            own.extend(
                self.by_key
                    .get(side.json_path.as_str())
                    .into_iter()
                    .flatten(),
            );
            for key in side.field.reference_keys() {
                of_references.extend(self.at_or_below(&child_path(&side.json_parent, key)));
            }
        }
        let pair = AttributePair {
            before,
            after,
            is_across_versions: self.is_across_versions,
            own: self.claim(own),
            of_references: self.claim(of_references),
        };
        let verdict = pair.judge();
        let terraform_path = after.or(before).map(|side| &side.terraform_path);
        changes.extend(verdict.changes.into_iter().map(|change| Change {
            terraform_path: terraform_path.cloned(),
            ..change
        }));
        if let (Some(before), Some(after)) = (before, after)
            && !verdict.covers_members
        {
            for (old, new) in same_fields(before.members(), after.members()) {
                let old = old.map(|field| before.member(field));
                let new = new.map(|field| after.member(field));
                self.attribute(old.as_ref(), new.as_ref(), changes);
            }
        }
    }

    fn at_or_below(&self, key: &str) -> Vec<usize> {
        // `/` is the character after `.`.
        let (first, end) = (format!("{key}."), format!("{key}/"));
        let below = self.by_key.range(first.as_str()..end.as_str());
        let lists = self
            .by_key
            .get(key)
            .into_iter()
            .chain(below.map(|(_, own)| own));
        lists.flatten().copied().collect()
    }

    fn claim(&mut self, mut positions: Vec<usize>) -> Vec<&'f Finding<'f>> {
        positions.sort_unstable();
        positions.dedup();
        for position in &positions {
            self.claimed[*position] = true;
        }
        positions.iter().map(|own| &self.findings[*own]).collect()
    }
}
