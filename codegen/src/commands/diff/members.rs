//! The changes inside a value that users write in Terraform's own form: an opaque field, or a
//! secret given as JSON. The CRD shows nothing of its members.

use std::collections::{BTreeMap, HashSet};

use super::change::ChangeList;
use super::class::Class;
use super::edit::{Addition, Edit, Enforcer};
use super::shape::ValueShape;
use crate::glue::descriptor::{Field, OutlineMember, Presence};
use crate::text::child_path;

type Outline = [Vec<OutlineMember>];

pub fn compare(old: &Field, new: &Field, list: &mut ChangeList) {
    let (old, new) = (outline(old), outline(new));
    // A descriptor of format 1 has no outline.
    if old.is_empty() || new.is_empty() || old == new {
        return;
    }
    let mut walk = OutlineWalk {
        old: &old,
        new: &new,
        seen: HashSet::new(),
        list,
    };
    walk.object("", old.len() - 1, new.len() - 1);
}

fn outline(field: &Field) -> Vec<Vec<OutlineMember>> {
    let mut objects = field.outline.clone();
    if field.secret.is_some() && !field.fields.is_empty() {
        add_object(&field.fields, &mut objects);
    }
    objects
}

fn add_object(fields: &[Field], objects: &mut Vec<Vec<OutlineMember>>) -> usize {
    let mut members = Vec::new();
    for field in fields {
        let object = (!field.fields.is_empty()).then(|| add_object(&field.fields, objects));
        members.push(OutlineMember::of(field, object));
    }
    objects.push(members);
    objects.len() - 1
}

struct OutlineWalk<'a, 'p> {
    old: &'a Outline,
    new: &'a Outline,
    /// An object type that is used in many places is compared once.
    seen: HashSet<(usize, usize)>,
    list: &'a mut ChangeList<'p>,
}

impl OutlineWalk<'_, '_> {
    fn object(&mut self, parent: &str, old: usize, new: usize) {
        if !self.seen.insert((old, new)) {
            return;
        }
        let members = self.new.get(new).into_iter().flatten();
        let mut added: BTreeMap<_, _> = members.map(|own| (&own.name, own)).collect();
        for before in self.old.get(old).into_iter().flatten() {
            let path = child_path(parent, &before.name);
            match added.remove(&before.name) {
                Some(after) => self.member(&path, before, after),
                None => self.found(&path, Class::Behaviour, Edit::FieldRemoved),
            }
        }
        for after in added.into_values() {
            let (class, how) = match after.presence {
                Presence::Required => (Class::Behaviour, Addition::Required(Enforcer::Controller)),
                _ => (Class::Safe, Addition::Optional),
            };
            let path = child_path(parent, &after.name);
            self.found(&path, class, Edit::FieldAdded { how });
        }
    }

    fn member(&mut self, path: &str, old: &OutlineMember, new: &OutlineMember) {
        let OutlineMember {
            name: _,
            layers,
            leaf,
            presence,
            object,
        } = new;
        let from = ValueShape::in_terraform(&old.layers, old.leaf);
        let to = ValueShape::in_terraform(layers, *leaf);
        if from != to {
            return self.found(path, Class::Behaviour, Edit::Retyped { from, to });
        }
        if old.presence != *presence {
            let by = Enforcer::Controller;
            match presence {
                Presence::Required => self.found(path, Class::Behaviour, Edit::NowRequired { by }),
                Presence::ReadOnly => self.found(path, Class::Behaviour, Edit::FieldWithdrawn),
                Presence::Optional | Presence::Defaulted => {}
            }
        }
        if let (Some(old), Some(new)) = (old.object, *object) {
            self.object(path, old, new);
        }
    }

    fn found(&mut self, member: &str, class: Class, edit: Edit) {
        let (member, edit) = (member.into(), Box::new(edit));
        self.list.add(class, Edit::Member { member, edit });
    }
}
