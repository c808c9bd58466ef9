//! The changes to what a field's references read. Keys that come and go show in the schema.

use super::change::{Change, ChangeList, KindId};
use super::class::Class;
use super::edit::Edit;
use super::fact::{Aspect, Fact, ValueOrigin};
use super::published::Kinds;
use crate::glue::ValueExpr;
use crate::glue::descriptor::{FieldReference, Gvk, Literal, ReferenceTarget};

pub fn compare(old: &FieldReference, new: &FieldReference, list: &mut ChangeList) {
    for before in old.targets() {
        let mut targets = new.targets().iter();
        if let Some(after) = targets.find(|after| after.ref_key == before.ref_key) {
            compare_target(before, after, list);
        }
    }
    for before in literals(old) {
        if let Some(after) = literals(new).iter().find(|after| after.key == before.key) {
            let (from, to) = (literal_fact(before), literal_fact(after));
            list.compare(Class::Behaviour, Aspect::Literal, from, to);
        }
    }
}

fn literals(reference: &FieldReference) -> &[Literal] {
    match reference {
        FieldReference::Direct(_) => &[],
        FieldReference::OneOf {
            key: _,
            targets: _,
            literals,
        } => literals,
    }
}

fn literal_fact(literal: &Literal) -> Fact {
    let Literal {
        key,
        value,
        leaf: _, // shows in the schema
    } = literal;
    Fact::Literal {
        key: key.clone(),
        wrapped: value.as_ref().map(ValueOrigin::of),
    }
}

fn compare_target(old: &ReferenceTarget, new: &ReferenceTarget, list: &mut ChangeList) {
    let (from, to) = (target_fact(old), target_fact(new));
    list.compare(Class::Behaviour, Aspect::Reference, from, to);

    let (from, to) = (&old.extract, &new.extract);
    list.compare_json(Class::Behaviour, Aspect::Extract, from, to);
    let [from, to] = [old, new].map(|own| own.value == ValueExpr::Unsupported);
    list.compare(Class::behaviour_if(to), Aspect::Unsupported, from, to);

    let [from, to] = [old, new].map(|own| Fact::json(own.companions.keys().collect::<Vec<_>>()));
    list.compare(Class::Behaviour, Aspect::Companions, from, to);

    let Gvk {
        group,
        version,
        kind,
    } = &new.target;
    if (kind, group) == (&old.target.kind, &old.target.group) && *version != old.target.version {
        let edit = Edit::TargetVersionChanged {
            kind: kind.clone(),
            group: group.clone(),
            from: old.target.version.clone(),
            to: version.clone(),
        };
        list.add(Class::Behaviour, edit);
    }
}

fn target_fact(target: &ReferenceTarget) -> Fact {
    let ReferenceTarget {
        extract: _,    // by `compare_target`
        companions: _, // likewise
        target,
        target_field,
        value_template,
        parent,
        ref_key: _,            // shows in the schema
        selector_key: _,       // likewise
        value: _,              // follows from the rest, and from changes reported for the target
        dcl_based_resource: _, // no run-time code of ours acts on it
    } = target;
    Fact::Target {
        kind: target.kind.clone(),
        group: target.group.clone(),
        target_field: target_field.clone(),
        template: value_template.as_ref().map(ToString::to_string),
        is_parent: *parent,
    }
}

/// A reference may follow a managed kind to its new version while the old one is still served:
/// both show the same objects, and the same Terraform attribute is read.
pub fn excuse_served_versions(changes: &mut [Change], changed_kinds: &Kinds) {
    for change in changes {
        let Edit::TargetVersionChanged {
            kind,
            group,
            from,
            to,
        } = &change.edit
        else {
            continue;
        };
        let (kind, group) = (kind.clone(), group.clone());
        if let Some(target) = changed_kinds.get(&KindId { kind, group })
            && target.descriptor().is_some()
            && target.serves(from)
            && target.serves(to)
        {
            change.class = Class::Safe;
        }
    }
}
