//! The outline of an opaque field: each object type inside it, once.
//!
//! Opaque fields are the ones that repeat a few types thousands of times.

use std::collections::HashMap;

use crate::glue::descriptor::OutlineMember;
use crate::lower::managed::tree::FieldNode;

/// The position of each object type.
type Positions = HashMap<Vec<OutlineMember>, usize>;

/// The field's own object type comes last.
pub fn of(node: &FieldNode) -> Vec<Vec<OutlineMember>> {
    let mut positions = Positions::new();
    add_object(node, &mut positions);
    let mut objects: Vec<_> = positions.into_iter().collect();
    objects.sort_by_key(|(_, position)| *position);
    objects.into_iter().map(|(members, _)| members).collect()
}

fn add_object(node: &FieldNode, positions: &mut Positions) -> Option<usize> {
    if node.children.is_empty() {
        return None;
    }
    let children = node.children.iter();
    let members = children
        .map(|child| OutlineMember::of(&child.field, add_object(child, positions)))
        .collect();
    let next = positions.len();
    Some(*positions.entry(members).or_insert(next))
}
