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
