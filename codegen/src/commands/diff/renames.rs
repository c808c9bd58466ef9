//! Points each removed field at a new sibling of the same type and a similar name.

use std::collections::HashMap;

use super::change::{Change, Hint};
use super::edit::Edit;
use super::hints;
use super::schema::Finding;
use super::shape::ValueShape;

/// How alike two names must be, from 0 to 1, to suggest a rename.
const ALIKE: f64 = 0.5;
/// How many names on each side of the removed one are tried, in each of two orders.
const NEIGHBOURS: usize = 8;

struct NewSibling {
    name: String,
    terraform_path: Option<String>,
}

/// The new fields of one object and one shape.
///
/// A rename mostly keeps a name's start or its end, so sorting both ways puts it nearby, and
/// thousands of fields need not be tried against each other.
#[derive(Default)]
struct NewSiblings {
    all: Vec<NewSibling>,
    /// Sort keys, each with its position in `all`.
    by_start: Vec<(String, usize)>,
    by_end: Vec<(String, usize)>,
}

pub fn suggest(changes: &mut [Change], findings: &[Finding]) {
    if !changes.iter().any(|own| own.edit == Edit::FieldRemoved) {
        return;
    }
    let schemas: HashMap<&str, _> = findings
        .iter()
        .filter_map(|own| Some((own.change.path.as_str(), own.old.or(own.new)?)))
        .collect();
    let family = |path: &str| {
        let shape = ValueShape::of(schemas.get(path)?);
        Some((split(path).0.to_owned(), shape))
    };
    let mut added = HashMap::<_, NewSiblings>::new();
    for change in changes.iter() {
        if matches!(change.edit, Edit::FieldAdded { .. })
            && let Some(family) = family(&change.path)
        {
            added.entry(family).or_default().add(change);
        }
    }
    for siblings in added.values_mut() {
        siblings.by_start.sort();
        siblings.by_end.sort();
    }
    for removed in changes
        .iter_mut()
        .filter(|own| own.edit == Edit::FieldRemoved)
    {
        let name = split(&removed.path).1;
        let siblings = family(&removed.path).and_then(|family| added.get(&family));
        if let Some(successor) = siblings.and_then(|siblings| siblings.most_like(name)) {
            removed.hint = Some(hint(name, successor));
        }
    }
}

/// A path's parent and its last name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

fn reversed(name: &str) -> String {
    name.chars().rev().collect()
}

impl NewSiblings {
    fn add(&mut self, change: &Change) {
        let name = split(&change.path).1;
        let lower = name.to_lowercase();
        self.by_end.push((reversed(&lower), self.all.len()));
        self.by_start.push((lower, self.all.len()));
        self.all.push(NewSibling {
            name: name.into(),
            terraform_path: change.terraform_path.clone(),
        });
    }

    fn most_like(&self, name: &str) -> Option<&NewSibling> {
        let lower = name.to_lowercase();
        let near = around(&self.by_start, &lower).chain(around(&self.by_end, &reversed(&lower)));
        let scored = near.map(|position| {
            let sibling = &self.all[position];
            let score = strsim::sorensen_dice(&lower, &sibling.name.to_lowercase());
            (score, sibling)
        });
        let (score, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (score >= ALIKE).then_some(best)
    }
}

fn around<'s>(sorted: &'s [(String, usize)], key: &str) -> impl Iterator<Item = usize> + use<'s> {
    let middle = sorted.partition_point(|(own, _)| own.as_str() < key);
    let near = &sorted[middle.saturating_sub(NEIGHBOURS)..sorted.len().min(middle + NEIGHBOURS)];
    near.iter().map(|(_, position)| *position)
}

fn hint(old_name: &str, successor: &NewSibling) -> Hint {
    let advice = format!("likely renamed to {}", successor.name);
    let Some(terraform_path) = &successor.terraform_path else {
        let lines = String::new();
        return Hint { advice, lines };
    };
    let old_name = old_name.strip_suffix("SecretRef").unwrap_or(old_name);
    let keep = hints::keep_name(terraform_path, old_name);
    Hint {
        advice: format!("{advice}; {}", keep.advice),
        lines: keep.lines,
    }
}
