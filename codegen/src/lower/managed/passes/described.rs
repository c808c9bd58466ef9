//! The folder's descriptions. They come last, so that prose changes no decision.

use crate::load::Provider;
use crate::lower::managed::tree::ResourceTree;

pub fn apply(tree: &mut ResourceTree, provider: &Provider) {
    let spec = tree.spec.clone();
    let own = provider
        .descriptions
        .resources
        .get(spec.terraform_type.as_str());
    for (path, text) in own.into_iter().flatten() {
        let by_rule = spec
            .fields
            .get(path)
            .is_some_and(|it| it.description.is_some());
        let mut references = spec.references.iter().filter(|it| it.description.is_some());
        if by_rule || references.any(|it| it.tf_field.as_deref() == Some(path)) {
            continue;
        }
        if path.is_empty() {
            tree.description = Some(text.clone());
        } else if let Some(node) = tree.node_mut(path).filter(|it| it.field.in_terraform()) {
            node.description = Some(text.clone());
        }
    }
}
