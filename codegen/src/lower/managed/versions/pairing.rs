//! Which fields of two neighbouring versions are one field.
//!
//! `movedFrom` comes first, then the Terraform name, and last the JSON name, which a mapping can
//! keep when the provider renames an attribute.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::slot::{Slot, Spelling};
use crate::glue::Descriptor;
use crate::glue::descriptor::Field;
use crate::text::child_path;

pub struct FieldPair<'f> {
    pub older: Option<Slot<'f>>,
    pub newer: Option<Slot<'f>>,
    /// Empty unless both sides are objects.
    pub members: Vec<FieldPair<'f>>,
}

/// A `movedFrom` that joins nothing.
pub struct StrayMove {
    /// The Terraform path of the field that has the key.
    pub path: String,
    pub from: String,
    pub why: StrayReason,
}

pub enum StrayReason {
    NoSuchField,
    ClaimedTwice,
    CrossesCollection,
}

/// The fields of all variants together, as the kind's one schema has them.
pub fn united_fields(descriptor: &Descriptor) -> Vec<Field> {
    let mut united = Vec::new();
    for variant in &descriptor.variants {
        unite(&mut united, &variant.fields);
    }
    united
}

fn unite(united: &mut Vec<Field>, more: &[Field]) {
    let is_shown = |field: &Field| field.in_parameters() || field.in_observation();
    for field in more {
        match united.binary_search_by(|own| own.terraform_name.cmp(&field.terraform_name)) {
            Ok(position) if !is_shown(&united[position]) => united[position] = field.clone(),
            Ok(position) => unite(&mut united[position].fields, &field.fields),
            Err(position) => united.insert(position, field.clone()),
        }
    }
}

pub fn pair<'f>(older: &'f [Field], newer: &'f [Field]) -> (Vec<FieldPair<'f>>, Vec<StrayMove>) {
    let mut pairing = Pairing::default();
    let mut strays = Vec::new();
    for (path, from) in moves(newer) {
        let is_inherited =
            field_at(older, &path).is_some_and(|own| own.moved_from.as_ref() == Some(&from));
        let why = if is_inherited {
            continue;
        } else if field_at(older, &from).is_none() {
            StrayReason::NoSuchField
        } else if !pairing.moved_away.insert(from.clone()) {
            StrayReason::ClaimedTwice
        } else {
            pairing.moved_in.insert(path.clone());
            pairing.waiting.insert(path, from);
            continue;
        };
        strays.push(StrayMove { path, from, why });
    }
    let top = |fields| Level { fields, path: "" };
    let pairs = pairing.level(top(older), top(newer));
    for (path, from) in pairing.waiting {
        let why = StrayReason::CrossesCollection;
        strays.push(StrayMove { path, from, why });
    }
    (pairs, strays)
}

/// Each `movedFrom`, by the Terraform path of its field.
pub fn moves(fields: &[Field]) -> BTreeMap<String, String> {
    fn collect(fields: &[Field], parent: &str, moves: &mut BTreeMap<String, String>) {
        let may_hold_one = |field: &&Field| field.moved_from.is_some() || !field.fields.is_empty();
        for field in fields.iter().filter(may_hold_one) {
            let path = child_path(parent, &field.terraform_name);
            collect(&field.fields, &path, moves);
            if let Some(from) = &field.moved_from {
                moves.insert(path, from.clone());
            }
        }
    }
    let mut moves = BTreeMap::new();
    collect(fields, "", &mut moves);
    moves
}

fn named<'f>(fields: &'f [Field], name: &str) -> Option<&'f Field> {
    fields.iter().find(|own| own.terraform_name == name)
}

pub fn field_at<'f>(fields: &'f [Field], path: &str) -> Option<&'f Field> {
    match path.split_once('.') {
        Some((name, rest)) => field_at(&named(fields, name)?.fields, rest),
        None => named(fields, path),
    }
}

/// The members of one object, and its Terraform path.
#[derive(Clone, Copy)]
struct Level<'f, 'p> {
    fields: &'f [Field],
    path: &'p str,
}

impl<'f> Level<'f, '_> {
    /// The field at a whole path, if only single objects lie between this level and it.
    fn reach(self, path: &str) -> Option<Slot<'f>> {
        let below = match self.path {
            "" => path,
            own => path.strip_prefix(own)?.strip_prefix('.')?,
        };
        let mut names = below.split('.');
        let mut slot = Slot::new(named(self.fields, names.next()?)?, Spelling::Typed);
        for name in names {
            if !slot.field.is_single() || !slot.has_members() {
                return None;
            }
            slot.parents.push(&slot.field.json_name);
            slot.field = named(&slot.field.fields, name)?;
        }
        Some(slot)
    }

    fn path_of(self, field: &Field) -> String {
        child_path(self.path, &field.terraform_name)
    }
}

#[derive(Default)]
struct Pairing {
    /// The Terraform paths at the two ends of every move.
    moved_away: HashSet<String>,
    moved_in: HashSet<String>,
    /// The moves that no level has placed yet: the old path by the new.
    waiting: BTreeMap<String, String>,
}

impl Pairing {
    fn level<'f>(&mut self, older: Level<'f, '_>, newer: Level<'f, '_>) -> Vec<FieldPair<'f>> {
        let mut pairs = self.moves_within(older, newer);
        let stayed = |level: Level<'f, '_>, moved: &HashSet<String>| -> Vec<&'f Field> {
            let fields = level.fields.iter();
            fields
                .filter(|own| !moved.contains(&level.path_of(own)))
                .collect()
        };
        let (old, new) = (
            stayed(older, &self.moved_away),
            stayed(newer, &self.moved_in),
        );
        let typed = |field| Slot::new(field, Spelling::Typed);
        for pair in same_fields(old, new) {
            pairs.push(match pair {
                (Some(old), Some(new)) => self.joined(
                    (typed(old), &older.path_of(old)),
                    (typed(new), &newer.path_of(new)),
                ),
                (old, new) => FieldPair {
                    older: old.map(typed),
                    newer: new.map(typed),
                    members: Vec::new(),
                },
            });
        }
        pairs
    }

    /// A move is placed at the outermost level that reaches both of its ends.
    fn moves_within<'f>(
        &mut self,
        older: Level<'f, '_>,
        newer: Level<'f, '_>,
    ) -> Vec<FieldPair<'f>> {
        let is_placed = |path: &String, from: &mut String| {
            newer.reach(path).is_some() && older.reach(from).is_some()
        };
        let placed: Vec<_> = self.waiting.extract_if(.., is_placed).collect();
        let mut pairs = Vec::new();
        for (path, from) in placed {
            if let (Some(old), Some(new)) = (older.reach(&from), newer.reach(&path)) {
                pairs.push(self.joined((old, &from), (new, &path)));
            }
        }
        pairs
    }

    /// Each side comes with its Terraform path.
    fn joined<'f>(
        &mut self,
        (mut older, older_path): (Slot<'f>, &str),
        (mut newer, newer_path): (Slot<'f>, &str),
    ) -> FieldPair<'f> {
        match (older.field.is_free_form(), newer.field.is_free_form()) {
            (true, false) => older.spelling = Spelling::FreeForm(newer.field),
            (false, true) => newer.spelling = Spelling::FreeForm(older.field),
            _ => {}
        }
        if !older.is_typed() || !newer.is_typed() || !older.has_members() || !newer.has_members() {
            return with_free_form_members(older, newer);
        }
        let level = |slot: &Slot<'f>, path| Level {
            fields: &slot.field.fields,
            path,
        };
        FieldPair {
            members: self.level(level(&older, older_path), level(&newer, newer_path)),
            older: Some(older),
            newer: Some(newer),
        }
    }
}

/// Free-form JSON is taken to have the members of the typed side.
fn with_free_form_members<'f>(older: Slot<'f>, newer: Slot<'f>) -> FieldPair<'f> {
    let member = |parent: &Slot, field| match parent.spelling {
        Spelling::Typed => Slot::new(field, Spelling::Typed),
        Spelling::FreeForm(_) | Spelling::InFreeForm => Slot::new(field, Spelling::InFreeForm),
    };
    let mut members = Vec::new();
    if older.has_members() && newer.has_members() {
        for field in &older.shape().fields {
            let (old, new) = (member(&older, field), member(&newer, field));
            members.push(with_free_form_members(old, new));
        }
    }
    FieldPair {
        older: Some(older),
        newer: Some(newer),
        members,
    }
}

/// Pairs the fields of one object by Terraform name, and the rest by JSON name.
pub fn same_fields<'f>(
    old: impl IntoIterator<Item = &'f Field>,
    new: impl IntoIterator<Item = &'f Field> + Clone,
) -> Vec<(Option<&'f Field>, Option<&'f Field>)> {
    let new_names: HashSet<&String> = new
        .clone()
        .into_iter()
        .map(|own| &own.terraform_name)
        .collect();
    let mut by_name = HashMap::new();
    let mut left_by_json_name = BTreeMap::new();
    let mut pairs = Vec::new();
    for field in old {
        if new_names.contains(&field.terraform_name) {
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
