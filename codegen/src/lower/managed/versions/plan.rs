//! The rewrite from one version to its neighbour, in one direction.

use std::collections::{HashMap, HashSet};

use super::pairing::FieldPair;
use super::slot::{Collection, Slot};
use super::values::{self, ValueEnd, is_total};
use crate::glue::conversion::{MemberMove, Rewrite};
use crate::glue::descriptor::{FieldReference, FieldSource, Presence};
use crate::model::schema::Schema;
use crate::text::child_path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

pub struct ConversionPlan {
    pub rewrite: Rewrite,
    pub arrivals: Arrivals,
}

/// What can be said about the inputs of a converted object, by dotted paths from `spec.forProvider`.
#[derive(Default)]
pub struct Arrivals {
    /// The inputs that are set whenever the one at this path of the source is.
    pub carried: HashMap<String, String>,
    /// The inputs that can be missing although their parent is there.
    pub uncertain: HashSet<String>,
}

pub fn plan(
    pairs: &[FieldPair],
    direction: Direction,
    from: &Schema,
    to: &Schema,
) -> ConversionPlan {
    let mut planner = ConversionPlanner {
        direction,
        arrivals: Arrivals::default(),
    };
    let mut parts = Vec::new();
    for (part, structs) in [
        ("spec", &["forProvider", "initProvider"][..]),
        ("status", &["atProvider"]),
    ] {
        let mut moves = Vec::new();
        for name in structs {
            let [from, to] = [from, to].map(|root| ObjectEnd {
                schema: root.property(part).and_then(|own| own.property(name)),
                path: String::new(),
            });
            let is_input = part == "spec";
            moves.push(in_place(name, planner.object(pairs, &from, &to, is_input)));
        }
        parts.push(in_place(part, members(moves)));
    }
    ConversionPlan {
        rewrite: members(parts),
        arrivals: planner.arrivals,
    }
}

fn in_place(key: &str, by: Rewrite) -> MemberMove {
    MemberMove {
        from: vec![key.into()],
        by,
        ..MemberMove::default()
    }
}

fn moved(from: Vec<String>, to: Vec<String>, by: Rewrite) -> MemberMove {
    let to = if to == from { Vec::new() } else { to };
    MemberMove {
        from,
        to,
        by,
        fills: None,
    }
}

/// Leaves out the members that stay as they are.
fn members(mut moves: Vec<MemberMove>) -> Rewrite {
    moves.retain(|own| own.by != Rewrite::Keep || !own.to.is_empty());
    if moves.is_empty() {
        return Rewrite::Keep;
    }
    moves.sort_by_key(|own| std::cmp::Reverse(own.from.len()));
    Rewrite::Members(moves)
}

/// An object on one side, in one of the three structs.
struct ObjectEnd<'s> {
    /// `None` for free-form JSON.
    schema: Option<&'s Schema>,
    path: String,
}

impl<'s> ObjectEnd<'s> {
    fn at(&self, path: &[String]) -> Option<&'s Schema> {
        path.iter()
            .try_fold(self.schema?, |own, key| own.property(key))
    }

    /// `None` if this struct does not show the field.
    fn value<'a>(&self, slot: &'a Slot) -> Option<ValueEnd<'a>>
    where
        's: 'a,
    {
        let schema = match self.schema {
            Some(_) => Some(self.at(&slot.path())?).filter(|_| slot.is_typed()),
            None if slot.field.in_terraform() => None,
            None => return None,
        };
        Some(ValueEnd { slot, schema })
    }

    fn path_of(&self, slot: &Slot) -> String {
        child_path(&self.path, &slot.path().join("."))
    }

    fn inside(&self, value: ValueEnd<'s>) -> Self {
        Self {
            schema: value.schema.map(Schema::element),
            path: self.path_of(value.slot),
        }
    }
}

struct ConversionPlanner {
    direction: Direction,
    arrivals: Arrivals,
}

impl ConversionPlanner {
    fn object<'a>(
        &mut self,
        pairs: &'a [FieldPair],
        from: &ObjectEnd<'a>,
        to: &ObjectEnd<'a>,
        is_input: bool,
    ) -> Rewrite {
        let mut moves = Vec::new();
        for pair in pairs {
            let (source, target) = match self.direction {
                Direction::Up => (pair.older.as_ref(), pair.newer.as_ref()),
                Direction::Down => (pair.newer.as_ref(), pair.older.as_ref()),
            };
            let target_end = target.and_then(|slot| to.value(slot));
            let Some(source_end) = source.and_then(|slot| from.value(slot)) else {
                if let Some(end) = target_end.filter(|_| is_input) {
                    self.note_unfilled(to.path_of(end.slot));
                }
                continue;
            };
            let Some(target_end) = target_end else {
                moves.extend(left_behind(source_end.slot, target));
                if let Some(target) = target.filter(|_| is_input) {
                    self.arrivals.uncertain.insert(to.path_of(target));
                }
                continue;
            };
            let inner =
                (source_end.slot.has_members() && target_end.slot.has_members()).then(|| {
                    let (from, to) = (from.inside(source_end), to.inside(target_end));
                    self.object(&pair.members, &from, &to, is_input)
                });
            let (source, target) = (source_end.slot, target_end.slot);
            let start = moves.len();
            // A Ref goes before the value that it fills, which it must still be able to see.
            if is_input {
                moves.extend(reference_moves(source, target, from, to));
            }
            let by = values::rewrite(source_end, target_end, inner);
            moves.push(moved(source.path(), target.path(), by));
            if is_input {
                self.note_arrival(&moves[start..], (source, from), (target, to));
            }
        }
        if from.schema.is_some() {
            return members(moves);
        }
        Rewrite::OnlyMembers(moves)
    }

    /// `initProvider` is planned second, and a field that only its source lacks is still carried.
    fn note_unfilled(&mut self, path: String) {
        if !self.arrivals.carried.contains_key(&path) {
            self.arrivals.uncertain.insert(path);
        }
    }

    fn note_arrival(
        &mut self,
        moves: &[MemberMove],
        (source, from): (&Slot, &ObjectEnd),
        (target, to): (&Slot, &ObjectEnd),
    ) {
        let is_certain = moves.iter().all(|own| is_total(&own.by));
        if is_certain && source.parents.is_empty() && target.parents.is_empty() {
            let (path, origin) = (to.path_of(target), from.path_of(source));
            self.arrivals.carried.insert(path, origin);
        } else {
            self.arrivals.uncertain.insert(to.path_of(target));
        }
        // A move brings the objects around it into being, without their other members.
        let mut path = to.path.clone();
        let mut schema = to.schema;
        for parent in &target.parents {
            path = child_path(&path, parent);
            schema = schema.and_then(|own| own.property(parent));
            for sibling in schema.map_or(&[][..], Schema::properties) {
                self.arrivals
                    .uncertain
                    .insert(child_path(&path, &sibling.name));
            }
        }
    }
}

/// The moves for a field that the other version's struct does not show.
fn left_behind(source: &Slot, target: Option<&Slot>) -> Vec<MemberMove> {
    let is_still_sent = target.is_some_and(|target| {
        let field = target.field;
        field.presence != Presence::ReadOnly
            && field.in_terraform()
            && field.source != FieldSource::Ignored
    });
    let by = if is_still_sent {
        Rewrite::Refuse
    } else {
        Rewrite::Retire
    };
    let mut paths = vec![source.path()];
    if source.reference().is_some() {
        paths.extend(source.field.reference_keys().map(|key| source.path_to(key)));
    }
    let dropped = |from| moved(from, Vec::new(), by.clone());
    paths.into_iter().map(dropped).collect()
}

fn reference_moves(
    source: &Slot,
    target: &Slot,
    from: &ObjectEnd,
    to: &ObjectEnd,
) -> Vec<MemberMove> {
    let between = |old: &str, new: &str| {
        let (old, new) = (source.path_to(old), target.path_to(new));
        let by = match (from.at(&old), to.at(&new)) {
            (Some(old), Some(new)) => stand_in(old, new),
            _ => Rewrite::Refuse,
        };
        moved(old, new, by)
    };
    let mut moves = match (source.reference(), target.reference()) {
        (None, _) => Vec::new(),
        (Some(FieldReference::Direct(old)), Some(FieldReference::Direct(new))) => vec![
            between(&old.ref_key, &new.ref_key),
            between(&old.selector_key, &new.selector_key),
        ],
        (
            Some(FieldReference::OneOf { key: old, .. }),
            Some(FieldReference::OneOf { key: new, .. }),
        ) => {
            vec![between(old, new)]
        }
        _ => {
            let keys = source.field.reference_keys();
            keys.map(|key| moved(source.path_to(key), Vec::new(), Rewrite::Refuse))
                .collect()
        }
    };
    for own in moves.iter_mut().filter(|own| own.by != Rewrite::Keep) {
        own.fills = Some(source.field.json_name.clone());
    }
    moves
}

/// A Ref, a Selector or an `xFrom`, each of which can be one or a list.
fn stand_in(from: &Schema, to: &Schema) -> Rewrite {
    let collections = |schema: &Schema| match schema.items {
        Some(_) => vec![Collection::List],
        None => Vec::new(),
    };
    let leaf = if holds_all_of(to.element(), from.element()) {
        Rewrite::Keep
    } else {
        Rewrite::Refuse
    };
    values::collections(&collections(from), &collections(to), leaf)
}

fn holds_all_of(to: &Schema, from: &Schema) -> bool {
    to.type_label() == from.type_label()
        && from.element().properties().iter().all(|own| {
            let other = to.element().property(&own.name);
            other.is_some_and(|other| holds_all_of(other, &own.schema))
        })
}
