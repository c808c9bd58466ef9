//! Which names the module of a version re-exports from the modules of its kinds.

use std::collections::HashMap;

use crate::model::Kind;

/// Fills in the exports of one service's kinds: each name that only one of them has at a version.
pub fn choose_exports(kinds: &mut [Kind]) {
    let mut users = HashMap::<_, usize>::new();
    for version in kinds.iter().flat_map(|kind| &kind.versions) {
        for item in &version.types.items {
            *users
                .entry((version.name.clone(), item.name.clone()))
                .or_default() += 1;
        }
    }
    for kind in kinds {
        let kind_name = kind.names.rust_type();
        for version in &mut kind.versions {
            let names = version.types.items.iter().map(|item| item.name.clone());
            // The kind `FooStatus` keeps its name, and the status of `Foo` stays in its module.
            version.exports = names
                .filter(|name| {
                    *name == kind_name || users[&(version.name.clone(), name.clone())] == 1
                })
                .collect();
        }
    }
}
