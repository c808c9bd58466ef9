//! Finding the field that each entry of a page is about. An entry never describes a field of the
//! same name in another block: where the block cannot be told, the name must be the only one.

use std::collections::{BTreeMap, HashMap};

use super::page::{About, Entry, Page, Section};
use crate::load::terraform::{Attribute, ResourceSchema};
use crate::text::child_path;

/// The text for each path. The empty one stands for the resource.
pub fn texts(page: &Page, resource: &ResourceSchema) -> BTreeMap<String, String> {
    let mut fields = Fields {
        resource,
        by_name: HashMap::new(),
    };
    fields.index(&resource.attributes, "");
    let mut texts = BTreeMap::from([(String::new(), page.summary.clone())]);
    for section in page.sections.iter().filter(|it| it.about != About::Nothing) {
        let blocks = fields.blocks_of(section);
        for entry in section.entries.iter().filter(|it| !it.text.is_empty()) {
            for path in entry
                .names
                .iter()
                .flat_map(|name| fields.place(name, entry, &blocks))
            {
                texts.entry(path).or_insert_with(|| entry.text.clone());
            }
        }
    }
    texts.retain(|_, text| !text.is_empty());
    texts
}

struct Fields<'s> {
    resource: &'s ResourceSchema,
    /// The paths of all fields, by their last names.
    by_name: HashMap<&'s str, Vec<String>>,
}

impl<'s> Fields<'s> {
    fn index(&mut self, attributes: &'s [Attribute], parent: &str) {
        for attribute in attributes
            .iter()
            .filter(|it| !parent.is_empty() || it.name != "timeouts")
        {
            let path = child_path(parent, &attribute.name);
            self.index(&attribute.members, &path);
            self.by_name.entry(&attribute.name).or_default().push(path);
        }
    }

    /// The paths that end in a name, which may itself be a path.
    fn ending_in<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a String> {
        let all = self.by_name.get(name.rsplit('.').next().unwrap_or(name));
        all.into_iter().flatten().filter(move |path| {
            path.strip_suffix(name)
                .is_some_and(|it| it.is_empty() || it.ends_with('.'))
        })
    }

    fn has(&self, block: &str, name: &str) -> bool {
        self.resource.attribute(&child_path(block, name)).is_some()
    }

    /// Of the blocks that a section names, those that have the most of its entries. The empty path is
    /// the resource, which is what is left for a section that names none.
    fn blocks_of(&self, section: &Section) -> Vec<String> {
        let own = || {
            section
                .entries
                .iter()
                .filter(|it| it.under.is_empty())
                .flat_map(|it| &it.names)
        };
        let About::Named(names) = &section.about else {
            return vec![String::new()];
        };
        let score = |block: &str| own().filter(|name| self.has(block, name)).count();
        let scored = |name: &String| -> Vec<(usize, String)> {
            let all: Vec<_> = self
                .ending_in(name)
                .map(|it| (score(it), it.clone()))
                .collect();
            let best = all
                .iter()
                .map(|(score, _)| *score)
                .max()
                .unwrap_or(0)
                .max(1);
            // With "`a` in `b`", the other names may say which of the namesakes is meant.
            let is_inside = |path: &str| {
                names.iter().any(|other| {
                    other != name && path.split('.').rev().skip(1).any(|it| it == other)
                })
            };
            let fitting: Vec<_> = all
                .into_iter()
                .filter(|(score, _)| *score == best)
                .collect();
            let is_told = fitting.iter().any(|(_, path)| is_inside(path));
            fitting
                .into_iter()
                .filter(|(_, path)| !is_told || is_inside(path))
                .collect()
        };
        let candidates: Vec<_> = names.iter().flat_map(scored).collect();
        match candidates.iter().map(|(score, _)| *score).max() {
            Some(best) => candidates
                .into_iter()
                .filter(|(score, _)| *score == best)
                .map(|(_, it)| it)
                .collect(),
            None if own().count() > 1 && score("") == own().count() => vec![String::new()],
            None => Vec::new(),
        }
    }

    fn place(&self, name: &str, entry: &Entry, blocks: &[String]) -> Vec<String> {
        let inside = |blocks: Vec<&String>| {
            Vec::from_iter(
                blocks
                    .into_iter()
                    .filter(|it| self.has(it, name))
                    .map(|it| child_path(it, name)),
            )
        };
        if !entry.under.is_empty() {
            // An item under a scalar is one of its values, which may be spelled like a field.
            let is_near = |path: &&String| {
                blocks
                    .iter()
                    .any(|block| block.is_empty() || crate::text::is_within(path, block))
            };
            return inside(
                entry
                    .under
                    .iter()
                    .flat_map(|it| self.ending_in(it))
                    .filter(is_near)
                    .collect(),
            );
        }
        let placed = inside(blocks.iter().collect());
        let mut namesakes = self.ending_in(name);
        match (namesakes.next(), namesakes.next()) {
            (Some(only), None) if placed.is_empty() => vec![only.clone()],
            _ => placed,
        }
    }
}
