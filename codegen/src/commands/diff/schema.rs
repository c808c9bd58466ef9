//! The differences between two schemas, field by field.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::change::Change;
use super::class::Class;
use super::edit::{Addition, Edit, Enforcer};
use super::published::PublishedVersion;
use super::shape::ValueShape;
use super::{keywords, rules};
use crate::lower::managed::cel::Demand;
use crate::lower::rust_types::{KindOrigin, is_same_sort};
use crate::model::schema::{Keyword, Schema};
use crate::text::child_path;

/// A change, with the schemas that it is about.
pub struct Finding<'s> {
    pub change: Change,
    pub old: Option<&'s Schema>,
    pub new: Option<&'s Schema>,
}

pub fn compare<'s>(
    old: &'s PublishedVersion,
    new: &'s PublishedVersion,
    origin: KindOrigin,
) -> Vec<Finding<'s>> {
    let mut walk = SchemaWalk {
        origin,
        old,
        new,
        own_rules_differ: old.demands != new.demands,
        findings: Vec::new(),
    };
    walk.schema("", &old.schema, &new.schema);
    walk.findings
}

struct SchemaWalk<'s> {
    origin: KindOrigin,
    old: &'s PublishedVersion<'s>,
    new: &'s PublishedVersion<'s>,
    /// Then even an unchanged subtree may hold a change.
    own_rules_differ: bool,
    findings: Vec<Finding<'s>>,
}

/// A member of an object on one side. A map can require a key that has no schema of its own.
#[derive(Clone, Copy)]
struct MemberSide<'s> {
    schema: Option<&'s Schema>,
    demand: Demand,
}

impl<'s> SchemaWalk<'s> {
    fn schema(&mut self, path: &str, old: &'s Schema, new: &'s Schema) {
        let (from, to) = (ValueShape::of(old), ValueShape::of(new));
        if from != to {
            let is_wider = from.widens_to(&to);
            let class = if is_wider {
                Class::Rust
            } else {
                Class::Breaking
            };
            let change = Change::at(path, class, Edit::Retyped { from, to });
            self.found(change, Some(old), Some(new));
            if !is_wider {
                return;
            }
        }
        self.contents(path, old, new);
    }

    fn contents(&mut self, path: &str, old: &'s Schema, new: &'s Schema) {
        let start = self.findings.len();
        if old.description != new.description {
            let change = Change::at(path, Class::Documentation, Edit::Reworded);
            self.found(change, None, None);
        }
        if old.keywords != new.keywords {
            let changes = [
                keywords::compare(path, old, new),
                rules::compare(path, old, new),
            ];
            for change in changes.into_iter().flatten() {
                self.found(change, Some(old), Some(new));
            }
        }
        for (old, new) in [(&old.items, &new.items), (&old.values, &new.values)] {
            if let (Some(old), Some(new)) = (old, new) {
                self.contents(path, old, new);
            }
        }
        self.members(path, old, new);
        if !is_same_sort(old, new) {
            self.note_new_rust_type(start);
        }
    }

    /// A change that is harmless to objects can still give the field another Rust type.
    fn note_new_rust_type(&mut self, start: usize) {
        let worst = self.findings[start..]
            .iter_mut()
            .map(|finding| &mut finding.change)
            .min_by_key(|change| change.class);
        if let Some(change) = worst.filter(|change| change.class == Class::Safe) {
            change.class = Class::Rust;
        }
    }

    fn members(&mut self, parent: &str, old: &'s Schema, new: &'s Schema) {
        let (old_required, new_required) = (old.required_names(), new.required_names());
        let properties = old.properties().iter().chain(new.properties());
        let mut names: BTreeSet<&str> = properties.map(|own| own.name.as_str()).collect();
        names.extend(old_required.iter().chain(&new_required));

        for name in names {
            let path = child_path(parent, name);
            let side =
                |object: &'s Schema, required: &HashSet<&str>, version: &PublishedVersion| {
                    let demand = if required.contains(name) {
                        Demand::Itself
                    } else {
                        version.demands.get(&path).copied().unwrap_or(Demand::Never)
                    };
                    let schema = object.property(name);
                    MemberSide { schema, demand }
                };
            let before = side(old, &old_required, self.old);
            let after = side(new, &new_required, self.new);
            // The root's unknown members are not kept for clients to rely on.
            let was_free_form = old.keeps_unknown() && !parent.is_empty();
            if let Some((class, edit)) = self.membership(before, after, was_free_form) {
                self.found(Change::at(&path, class, edit), before.schema, after.schema);
            }
            if let (Some(before), Some(after)) = (before.schema, after.schema)
                && (self.own_rules_differ || before != after)
            {
                self.schema(&path, before, after);
            }
        }
    }

    /// Whether a member came, went, or changed in being required.
    fn membership(
        &self,
        before: MemberSide,
        after: MemberSide,
        was_free_form: bool,
    ) -> Option<(Class, Edit)> {
        let default = after
            .schema
            .map(|schema| schema.get(Keyword::Default))
            .filter(|default| !default.is_null());
        let is_stricter = after.demand > before.demand && default.is_none();
        let by = match (before.demand, after.demand) {
            (Demand::UnlessObserving, Demand::Always) => Enforcer::ServerForObservers,
            _ => Enforcer::Server,
        };
        match (before.schema, after.schema) {
            (Some(_), None) => Some((Class::Breaking, Edit::FieldRemoved)),
            (None, Some(schema)) => {
                let takes_anything = schema.keywords == Schema::any().keywords
                    && ValueShape::of(schema) == ValueShape::Any;
                let (class, how) = if is_stricter {
                    (Class::Breaking, Addition::Required(by))
                } else if was_free_form && !takes_anything {
                    (Class::Breaking, Addition::OverFreeForm)
                } else if let Some(default) = default {
                    (Class::Behaviour, Addition::Defaulted(default.clone()))
                } else {
                    (Class::Safe, Addition::Optional)
                };
                Some((class, Edit::FieldAdded { how }))
            }
            _ if is_stricter => Some((Class::Breaking, Edit::NowRequired { by })),
            _ if before.demand != Demand::Never && after.demand == Demand::Never => {
                // An imported kind's field gains an `Option`; a managed kind's has one anyway.
                let gains_option = self.origin == KindOrigin::Imported && after.schema.is_some();
                let class = if gains_option {
                    Class::Rust
                } else {
                    Class::Safe
                };
                Some((class, Edit::NoLongerRequired))
            }
            _ => None,
        }
    }

    fn found(&mut self, change: Change, old: Option<&'s Schema>, new: Option<&'s Schema>) {
        self.findings.push(Finding { change, old, new });
    }
}

/// Each different thing that was found at one field, once.
pub fn distinct(findings: &[&Finding]) -> Vec<Change> {
    let changes = || findings.iter().map(|it| &it.change);
    let now_required = changes().find(|it| matches!(it.edit, Edit::NowRequired { .. }));
    // A block is required through its `minItems`, so the two come and go together.
    let only_follows_demand = |edit: &Edit| match edit {
        Edit::Keyword {
            keyword: Keyword::MinItems,
            from,
            to,
        } => {
            from.is_null() && now_required.is_some_and(|it| *to == 1 || it.class == Class::Breaking)
                || to.is_null() && changes().any(|it| it.edit == Edit::NoLongerRequired)
        }
        _ => false,
    };
    let mut changes: Vec<Change> = findings
        .iter()
        .map(|finding| finding.change.clone())
        .filter(|change| !only_follows_demand(&change.edit))
        .collect();
    super::change::keep_distinct(&mut changes, |change| change.edit.clone());
    super::change::drop_rewording(&mut changes);
    changes
}

/// The paths of `served` that the server prunes when it stores an object as `stored`.
pub fn pruned_paths(served: &Schema, stored: &Schema, path: &str, pruned: &mut BTreeSet<String>) {
    if let Some(items) = &served.items {
        if let Some(stored_items) = &stored.items {
            pruned_paths(items, stored_items, path, pruned);
        }
        return;
    }
    for property in served.properties() {
        let path = child_path(path, &property.name);
        match stored.property(&property.name).or(stored.values.as_deref()) {
            Some(kept) => pruned_paths(&property.schema, kept, &path, pruned),
            None if stored.keeps_unknown() || is_object_header(&path) => {}
            None => {
                pruned.insert(path);
            }
        }
    }
    let has_free_keys = served.values.is_some() || served.keeps_unknown();
    match (&served.values, &stored.values) {
        (Some(values), Some(kept)) => pruned_paths(values, kept, path, pruned),
        (_, None) if has_free_keys && !stored.keeps_unknown() => {
            pruned.insert(child_path(path, "*"));
        }
        _ => {}
    }
}

/// The server keeps these whatever a schema says.
fn is_object_header(path: &str) -> bool {
    matches!(path, "apiVersion" | "kind") || path.split('.').next() == Some("metadata")
}

/// With no descriptor, each path stands for itself.
pub fn by_path<'f>(findings: impl IntoIterator<Item = &'f Finding<'f>>) -> Vec<Change> {
    let mut paths = BTreeMap::<&str, Vec<&Finding>>::new();
    for finding in findings {
        paths.entry(&finding.change.path).or_default().push(finding);
    }
    paths.values().flat_map(|own| distinct(own)).collect()
}
