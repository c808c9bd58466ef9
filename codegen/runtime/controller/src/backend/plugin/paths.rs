//! Places in a resource's values: copying at one, finding where two values differ, and telling
//! what arguments state from what they leave out.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use tfplugin::{Block, Nested, Nesting, Path, Presence, Step, Value};

use super::propose::member;

/// Gives `target` the value that `source` has at `path`, as `ignore_changes` does.
///
/// Nothing happens unless both have the place. Only a map's entry may be added or removed.
pub fn copy_at(target: &mut Value, source: &Value, path: &[Step]) {
    match (path, target) {
        ([], target) => *target = source.clone(),
        (_, Value::Dynamic(_, inner)) => copy_at(inner, source, path),
        ([Step::Key(key)], target) => match (source.get(key), target) {
            (Some(entry), Value::Map(entries)) => _ = entries.insert(key.clone(), entry.clone()),
            (Some(entry), absent @ Value::Null) => {
                *absent = Value::Map([(key.clone(), entry.clone())].into())
            }
            (None, Value::Map(entries)) => _ = entries.remove(key),
            _ => {}
        },
        ([Step::Attribute(name) | Step::Key(name), rest @ ..], Value::Map(members)) => {
            if let (Some(target), Some(source)) = (members.get_mut(name), source.get(name)) {
                copy_at(target, source, rest);
            }
        }
        ([Step::Index(index), rest @ ..], Value::List(items)) => {
            if let (Some(target), Some(source)) =
                (items.get_mut(*index), source.items().get(*index))
            {
                copy_at(target, source, rest);
            }
        }
        _ => {}
    }
}

/// The deepest places at which two objects of a block differ.
pub fn differences(block: &Block, before: &Value, after: &Value) -> Vec<Path> {
    let mut found = Vec::new();
    differences_in(block, before, after, &Path::default(), &mut found);
    found
}

fn differences_in(block: &Block, before: &Value, after: &Value, at: &Path, found: &mut Vec<Path>) {
    for Member { name, nested, .. } in members(block) {
        let (before, after) = (member(before, name), member(after, name));
        if before == after {
            continue;
        }
        let path = below(at, Step::Attribute(name.into()));
        match (nested.map(|it| (it.nesting, &it.block)), before, after) {
            (Some((Nesting::Single | Nesting::Group, block)), Value::Map(_), Value::Map(_)) => {
                differences_in(block, before, after, &path, found);
            }
            (Some((Nesting::List, block)), Value::List(old), Value::List(new))
                if old.len() == new.len() =>
            {
                for (index, (old, new)) in std::iter::zip(old, new).enumerate() {
                    differences_in(block, old, new, &below(&path, Step::Index(index)), found);
                }
            }
            _ => found.push(path),
        }
    }
}

/// An input that some arguments leave out.
pub struct Unstated {
    pub path: Path,
    pub is_computed: bool,
}

/// The places that the arguments give a value.
pub fn stated_paths(block: &Block, arguments: &Json) -> BTreeSet<String> {
    let mut survey = Survey::default();
    survey.walk(block, arguments, &Path::default());
    survey.stated.iter().map(Path::to_string).collect()
}

/// The inputs that the arguments leave out, beside and below those that they state.
pub fn unstated(block: &Block, arguments: &Json) -> Vec<Unstated> {
    let mut survey = Survey::default();
    survey.walk(block, arguments, &Path::default());
    survey.unstated
}

#[derive(Default)]
struct Survey {
    stated: Vec<Path>,
    unstated: Vec<Unstated>,
}

impl Survey {
    fn walk(&mut self, block: &Block, arguments: &Json, at: &Path) {
        for Member {
            name,
            nested,
            presence,
        } in members(block).filter(|it| it.presence.is_input())
        {
            let (path, value) = (below(at, Step::Attribute(name.into())), &arguments[name]);
            match (nested.map(|it| (it.nesting, &it.block)), value) {
                (_, Json::Null) => {
                    let is_computed = presence.is_computed();
                    self.unstated.push(Unstated { path, is_computed });
                    continue;
                }
                (Some((Nesting::Single | Nesting::Group, block)), _) => {
                    self.walk(block, value, &path)
                }
                (Some((Nesting::List, block)), Json::Array(items)) => {
                    for (index, item) in items.iter().enumerate() {
                        self.walk(block, item, &below(&path, Step::Index(index)));
                    }
                }
                // A set or a map is stated whole.
                _ => {}
            }
            self.stated.push(path);
        }
    }
}

/// An attribute or a block.
struct Member<'a> {
    name: &'a str,
    nested: Option<&'a Nested>,
    presence: Presence,
}

fn members(block: &Block) -> impl Iterator<Item = Member<'_>> {
    let attributes = block.attributes.iter().map(|(name, attribute)| Member {
        name,
        nested: attribute.nested.as_deref(),
        presence: attribute.presence,
    });
    attributes.chain(block.blocks.iter().map(|(name, nested)| Member {
        name,
        nested: Some(nested),
        presence: Presence::Optional,
    }))
}

fn below(path: &Path, step: Step) -> Path {
    let mut longer = path.clone();
    longer.0.push(step);
    longer
}
