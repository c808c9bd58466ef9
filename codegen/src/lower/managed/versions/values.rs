//! The rewrite of one field's value.

use super::checks;
use super::slot::{Collection, Slot};
use crate::glue::conversion::Rewrite;
use crate::glue::descriptor::{Constraints, Leaf, SecretForm};
use crate::model::schema::{JsonType, Keyword, Schema};

/// One side of a rewrite. The schema is `None` for free-form JSON.
#[derive(Clone, Copy)]
pub struct ValueEnd<'a> {
    pub slot: &'a Slot<'a>,
    pub schema: Option<&'a Schema>,
}

/// `members` is the rewrite of the objects inside, if both sides have some.
pub fn rewrite(from: ValueEnd, to: ValueEnd, members: Option<Rewrite>) -> Rewrite {
    match (from.slot.secret_form(), to.slot.secret_form()) {
        (None, None) => {}
        (Some(from), Some(to)) => return secret_reference(from, to),
        _ => return Rewrite::Refuse,
    }
    let leaf = members.unwrap_or_else(|| scalar(from, to));
    let items_change = leaf != Rewrite::Keep;
    let mut rewrite = collections(&from.slot.collections(), &to.slot.collections(), leaf);
    let Some(schema) = to.schema.filter(|_| rewrite != Rewrite::Refuse) else {
        return rewrite;
    };
    let is_set = |schema: &Schema| schema.get(Keyword::ListType) == "set";
    if is_set(schema) && (items_change || !from.schema.is_some_and(is_set)) {
        rewrite = Rewrite::Distinct(Box::new(rewrite));
    }
    let rules = checks::unimplied(from.schema, schema, to.slot.field, items_change);
    if rules != Constraints::default() {
        rewrite = Rewrite::Checked(Box::new(rules), Box::new(rewrite));
    }
    rewrite
}

fn secret_reference(from: SecretForm, to: SecretForm) -> Rewrite {
    use SecretForm::{Json, Text, TextList};
    match (from, to) {
        _ if from == to => Rewrite::Keep,
        (Text | Json, Text | Json) => Rewrite::Keep,
        (Text, TextList) => Rewrite::Wrap(Box::default()),
        (TextList, Text) => Rewrite::First(Box::default()),
        _ => Rewrite::Refuse,
    }
}

fn scalar(from: ValueEnd, to: ValueEnd) -> Rewrite {
    let (old, new) = (leaf(from), leaf(to));
    let is_trusted = from.slot.is_typed();
    match (old, new) {
        (_, Leaf::Dynamic | Leaf::Opaque) => Rewrite::Keep,
        (Leaf::Integer, Leaf::Number) if is_trusted => Rewrite::Keep,
        _ if old == new && is_trusted => Rewrite::Keep,
        _ if old.is_scalar() && new.is_scalar() => Rewrite::Scalar(new),
        _ => Rewrite::Refuse,
    }
}

/// An input can be an integer where its status is any number, so the schema has the last word.
fn leaf(end: ValueEnd) -> Leaf {
    match end.schema.and_then(|schema| schema.element().json_type) {
        Some(JsonType::Integer) => Leaf::Integer,
        Some(JsonType::Number) => Leaf::Number,
        _ => end.slot.leaf(),
    }
}

pub fn collections(from: &[Collection], to: &[Collection], leaf: Rewrite) -> Rewrite {
    use Collection::{List, Map};
    let around = |inner: Rewrite, wrap: fn(Box<Rewrite>) -> Rewrite| match inner {
        Rewrite::Refuse => inner,
        _ => wrap(Box::new(inner)),
    };
    match (from, to) {
        _ if from == to && leaf == Rewrite::Keep => leaf,
        ([], []) => leaf,
        ([List, from @ ..], [List, to @ ..]) => around(collections(from, to, leaf), Rewrite::Items),
        ([Map, from @ ..], [Map, to @ ..]) => around(collections(from, to, leaf), Rewrite::Entries),
        (_, [List, to @ ..]) => around(collections(from, to, leaf), Rewrite::Wrap),
        ([List, from @ ..], _) => around(collections(from, to, leaf), Rewrite::First),
        _ => Rewrite::Refuse,
    }
}

/// Whether every value that its own version admits comes out as some value.
pub fn is_total(rewrite: &Rewrite) -> bool {
    match rewrite {
        Rewrite::Keep | Rewrite::Members(_) | Rewrite::Scalar(Leaf::String) => true,
        Rewrite::Items(inner)
        | Rewrite::Entries(inner)
        | Rewrite::Wrap(inner)
        | Rewrite::Distinct(inner) => is_total(inner),
        Rewrite::Retire
        | Rewrite::Refuse
        | Rewrite::Scalar(_)
        | Rewrite::OnlyMembers(_)
        | Rewrite::First(_)
        | Rewrite::Checked(..) => false,
    }
}
