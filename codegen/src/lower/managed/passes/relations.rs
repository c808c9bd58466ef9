//! Which fields are set together: as the provider was seen to demand or, failing that, as their names suggest.

use crate::glue::descriptor::{Presence, Relation, RelationRule};
use crate::lower::managed::tree::{FieldNode, ResourceTree};

/// `x` and `x` with one of these are two ways to give one value, of which providers take one.
const RIVAL_ENDINGS: [&str; 2] = ["_id", "_prefix"];

pub fn apply(tree: &mut ResourceTree) {
    let mut relations = if tree.spec.has_facts {
        tree.spec.relations.clone()
    } else {
        guessed(tree)
    };
    relations.retain(|relation| relation.paths().all(|path| tree.node(&path).is_some()));
    tree.relations = relations;
}

/// The conflicts that names suggest. They only keep late initialisation from copying both fields.
fn guessed(tree: &ResourceTree) -> Vec<Relation> {
    let is_optional = |node: &&FieldNode| {
        matches!(
            node.field.presence,
            Presence::Optional | Presence::Defaulted
        )
    };
    let mut relations = Vec::new();
    for node in tree.nodes.iter().filter(is_optional) {
        let name = &node.field.terraform_name;
        let stem = RIVAL_ENDINGS
            .iter()
            .find_map(|ending| name.strip_suffix(ending));
        if let Some(rival) = stem.and_then(|stem| tree.node(stem)).filter(is_optional) {
            relations.push(Relation {
                within: String::new(),
                rule: RelationRule::Conflict,
                fields: vec![rival.field.terraform_name.clone(), name.clone()],
                confirmed: false,
            });
        }
    }
    relations
}
