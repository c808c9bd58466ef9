//! Where a field stands in an object.

use crate::glue::{ValueExpr, pointer_token as token};
use crate::lower::managed::tree::{FieldNode, ResourceTree};

pub(super) fn observed(tree: &ResourceTree, path: &str) -> ValueExpr {
    let chain = tree.chain(path);
    if chain.iter().all(|node| node.field.in_observation()) {
        ValueExpr::Output(pointer(&chain))
    } else {
        ValueExpr::NotCreated
    }
}

pub(super) fn pointer(chain: &[&FieldNode]) -> String {
    chain
        .iter()
        .map(|node| token(&node.field.json_name))
        .collect()
}

/// An expression that only counts while neither input struct has a value at one of these pointers.
pub(super) fn unless_input(
    pointers: impl IntoIterator<Item = String>,
    then: ValueExpr,
) -> ValueExpr {
    let on_both_sides =
        |own| ["forProvider", "initProvider"].map(|side| format!("/spec/{side}{own}"));
    let set = Vec::from_iter(pointers.into_iter().flat_map(on_both_sides));
    if set.is_empty() {
        return then;
    }
    ValueExpr::Unless {
        set,
        then: Box::new(then),
    }
}
