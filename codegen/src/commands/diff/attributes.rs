//! Pairs the attributes of two variants, and hands each pair what the schemas show about it.
//!
//! An attribute shows in three structs, with a Ref and a Selector or as a Secret reference.
//! Gathering the findings by attribute is what lets one change be reported once.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::attribute::{Attribute, AttributePair};
use super::change::keep_distinct;
use super::schema::{Finding, child_path};
use super::{Change, version};
use crate::glue::descriptor::Field;

pub const FOR_PROVIDER: &str = "spec.forProvider";
pub const INIT_PROVIDER: &str = "spec.initProvider";
pub const AT_PROVIDER: &str = "status.atProvider";

/// The part of a path below one of the three structs.
pub fn key_in_struct(path: &str) -> Option<&str> {
    [FOR_PROVIDER, INIT_PROVIDER, AT_PROVIDER]
        .iter()
        .find_map(|root| path.strip_prefix(root)?.strip_prefix('.'))
}

pub struct AttributeWalk<'f> {
    findings: &'f [Finding<'f>],
    /// Positions in `findings`, by [`key_in_struct`].
    by_key: BTreeMap<&'f str, Vec<usize>>,
    claimed: Vec<bool>,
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
        }
    }

    pub fn variant(&mut self, old: &[Field], new: &[Field]) -> Vec<Change> {
        let mut changes = Vec::new();
        for (before, after) in paired(old, new) {
            let (before, after) = (before.map(Attribute::top), after.map(Attribute::top));
            self.attribute(before.as_ref(), after.as_ref(), &mut changes);
        }
        changes
    }

    /// What no attribute accounts for, such as a change to the envelope.
    pub fn unclaimed(self) -> Vec<Change> {
        let findings = self.findings.iter().zip(self.claimed);
        let left = findings.filter(|(_, claimed)| !claimed);
        let mut changes = version::by_path(left.map(|(finding, _)| finding));
        keep_distinct(&mut changes, |change| {
            let key = key_in_struct(&change.path).unwrap_or(&change.path);
            (key.to_owned(), change.edit.clone())
        });
        changes
    }

    fn attribute(
        &mut self,
        before: Option<&Attribute>,
        after: Option<&Attribute>,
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
            for (old, new) in paired(before.members(), after.members()) {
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

/// Pairs by Terraform name, and the rest by JSON name, which a mapping can keep through a rename.
fn paired<'d>(old: &'d [Field], new: &'d [Field]) -> Vec<(Option<&'d Field>, Option<&'d Field>)> {
    let new_names: HashSet<&str> = new.iter().map(|own| own.terraform_name.as_str()).collect();
    let mut by_name = HashMap::new();
    let mut left_by_json_name = BTreeMap::new();
    let mut pairs = Vec::new();
    for field in old {
        if new_names.contains(field.terraform_name.as_str()) {
            by_name.insert(&field.terraform_name, field);
        } else if let Some(namesake) = left_by_json_name.insert(&field.json_name, field) {
            pairs.push((Some(namesake), None));
        }
    }
    for field in new {
        let before = by_name.get(&field.terraform_name).copied();
        let before = before.or_else(|| left_by_json_name.remove(&field.json_name));
        pairs.push((before, Some(field)));
    }
    pairs.extend(left_by_json_name.into_values().map(|own| (Some(own), None)));
    pairs
}
