//! The fields that a step leaves alone. They are set aside, so that only the rest is copied.

use serde_json::Value;

use super::remainder::Remainder;
use super::rewrite::{MemberMove, Rewrite};
use super::shape::{STRUCTS, struct_in};
use crate::glue::JsonMap;

/// The members of each of the three structs.
pub(super) struct Untouched([JsonMap; 3]);

impl Untouched {
    /// Takes the fields that neither rewrite names, and of which nothing is remembered.
    pub fn take(
        content: &mut Value,
        rewrites: [&Rewrite; 2],
        remembered: Option<&Remainder>,
    ) -> Self {
        Self(STRUCTS.map(|(part, name)| {
            let Some(Value::Object(object)) = struct_in(content, part, name) else {
                return JsonMap::new();
            };
            let mut untouched = std::mem::take(object);
            let moves = rewrites
                .iter()
                .flat_map(|own| moves_in(moves_in(moves(own), part), name));
            let moved = moves.flat_map(|own| own.from.first().into_iter().chain(own.to.first()));
            let remembered =
                remembered.and_then(|own| members(members(members(own)?.get(part)?)?.get(name)?));
            for key in moved.chain(remembered.into_iter().flat_map(|own| own.keys())) {
                object.extend(untouched.remove_entry(key));
            }
            untouched
        }))
    }

    pub fn put_back(self, content: &mut Value) {
        for ((part, name), mut untouched) in STRUCTS.into_iter().zip(self.0) {
            if let Some(Value::Object(object)) = struct_in(content, part, name) {
                untouched.extend(std::mem::take(object));
                *object = untouched;
            }
        }
    }
}

fn moves(rewrite: &Rewrite) -> &[MemberMove] {
    match rewrite {
        Rewrite::Members(moves) => moves,
        _ => &[],
    }
}

/// The moves inside one member.
fn moves_in<'r>(outer: &'r [MemberMove], key: &str) -> &'r [MemberMove] {
    let own = outer.iter().find(|own| own.from == [key]);
    own.map_or(&[], |own| moves(&own.by))
}

fn members(remainder: &Remainder) -> Option<&std::collections::BTreeMap<String, Remainder>> {
    match remainder {
        Remainder::In(members) => Some(members),
        _ => None,
    }
}
