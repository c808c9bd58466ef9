//! A kind's modules while they are filled, and the folding of those that repeat.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::model::rust::{Body, Child, Content, Item, Module};
use crate::names::Ident;

/// A module that is being filled. Each item has its shape's number.
#[derive(Default)]
pub struct ModuleTree {
    pub items: Vec<(Item, Option<usize>)>,
    /// The names of the items.
    pub names: HashSet<Ident>,
    children: BTreeMap<Ident, (String, ModuleTree)>,
}

/// The names and shapes in a module, with the numbers of its children's signatures.
type Signature = (Vec<(Ident, Option<usize>)>, Vec<(Ident, usize)>);
type SeenModules = HashMap<Signature, (usize, Vec<Ident>)>;

/// A finished module.
pub struct Collapsed {
    pub module: Module,
    signature: Signature,
    /// Whether it holds more than aliases.
    defines: bool,
}

impl ModuleTree {
    pub fn at(&mut self, path: &[(Ident, &str)]) -> &mut Self {
        path.iter().fold(self, |tree, (name, json_name)| {
            &mut tree
                .children
                .entry(name.clone())
                .or_insert_with(|| (json_name.to_string(), Self::default()))
                .1
        })
    }

    /// Turns each module that only repeats an earlier one into a re-export.
    pub fn collapse(self, path: &mut Vec<Ident>, seen: &mut SeenModules) -> Collapsed {
        let mut defines = self
            .items
            .iter()
            .any(|(item, _)| !matches!(item.body, Body::Alias(_)));
        let mut signature = (
            self.items
                .iter()
                .map(|(item, number)| (item.name.clone(), *number))
                .collect(),
            Vec::new(),
        );
        let mut children = Vec::new();
        for (name, (json_name, tree)) in self.children {
            path.push(name.clone());
            let child = tree.collapse(path, seen);
            let next = seen.len();
            let (number, first) = seen
                .entry(child.signature)
                .or_insert_with(|| (next, path.clone()));
            let content = if *number == next || child.defines {
                Content::Own(child.module)
            } else {
                Content::SameAs(first.clone())
            };
            path.pop();
            defines |= child.defines;
            signature.1.push((name.clone(), *number));
            children.push(Child {
                name,
                json_name,
                content,
            });
        }
        let items = self.items.into_iter().map(|(item, _)| item).collect();
        Collapsed {
            module: Module { items, children },
            signature,
            defines,
        }
    }
}
